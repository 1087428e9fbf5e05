"""The training loop: seeded, resumable, and finished within its time budget."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from footgauge.shape.contract import Contract, FixedScale
from footgauge.shape.subjects import SCORES
from footgauge_export import SLIM, SnowflakeNet, load_checkpoint, restore_network, save_checkpoint
from footgauge_export.config import SLIM_INPUT_POINTS
from footgauge_training.batches import SCALE_MM, Examples
from footgauge_training.losses import chamfer_loss, correspondence_loss

UNORDERED = replace(SLIM, merged_count=128, radius=1.0, score_count=0)
BATCH_SIZE = 48
PEAK_RATE = 2e-3
TUNING_RATE = 3e-4  # From a trained model, whose knowledge the full rate would shake out first.
WEIGHT_DECAY = 0.02
WARM_UP_STEPS = 100
DECAY_SHARE = 0.7  # The last part of the run, over which the rate falls to zero.
SAVE_EVERY_S = 60.0
MIN_MUON_SIDE = 16  # Coordinate and score layers are too thin to orthogonalise.


@dataclass(frozen=True)
class Plan:
    """The run ends at `steps` or after `minutes` of training, whichever comes first."""

    steps: int
    minutes: float
    seed: int = 0
    device: str = "auto"
    ordered: bool = True
    start: Path | None = None  # An ONNX file to fine-tune, in place of random weights.


def _new_network(plan: Plan, template: str, landmarks: dict) -> tuple[SnowflakeNet, Contract]:
    if plan.start:
        network, contract = restore_network(plan.start)
        name = f"{contract.name.removesuffix('-tuned')}-tuned"
        return network, contract.model_copy(update={"name": name, "calibration": None})
    torch.manual_seed(plan.seed)
    config = SLIM if plan.ordered else UNORDERED
    contract = Contract(
        name="footgauge-slim" if plan.ordered else "footgauge-unordered",
        input_points=SLIM_INPUT_POINTS,
        output_points=config.output_points,
        normalization=FixedScale(scale_mm=SCALE_MM),
        **({"landmarks": landmarks, "template": template, "scores": list(SCORES)} if plan.ordered else {}),
    )
    return SnowflakeNet(config), contract


def _optimizers(network: SnowflakeNet) -> list[torch.optim.Optimizer]:
    matrices = [weight for weight in network.parameters() if weight.ndim == 2 and min(weight.shape) >= MIN_MUON_SIDE]
    rest = [weight for weight in network.parameters() if not any(weight is matrix for matrix in matrices)]
    return [
        torch.optim.Muon(matrices, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, weight_decay=0, betas=(0.9, 0.98), fused=True),
    ]


def train_network(checkpoint: Path, shards: list[Path], plan: Plan, template: str, landmarks: dict) -> float:
    """Train, or carry on from `checkpoint`. Returns the recent mean error on the training examples, in mm."""
    device = torch.device(("cuda" if torch.cuda.is_available() else "cpu") if plan.device == "auto" else plan.device)
    if checkpoint.exists():
        network, contract, state = load_checkpoint(checkpoint)
    else:
        (network, contract), state = _new_network(plan, template, landmarks), {}
    optimizers = _optimizers(network.to(device).train())
    for optimizer, saved in zip(optimizers, state.get("optimizers", []), strict=False):
        optimizer.load_state_dict(saved)
    examples = Examples(shards, landmarks, contract.input_points)
    rate = TUNING_RATE if plan.start else PEAK_RATE
    loss_of = correspondence_loss if contract.landmarks else chamfer_loss
    # Without the hardware for it, bfloat16 is many times slower than float32.
    half = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.ops.mkldnn._is_mkldnn_bf16_supported()
    step, error_mm = state.get("step", 0), state.get("error_mm", 0.0)
    started, saved_at = time.monotonic() - state.get("seconds", 0.0), time.monotonic()

    def save() -> None:
        progress = {"step": step, "seconds": time.monotonic() - started, "error_mm": error_mm}
        save_checkpoint(
            checkpoint, network, contract, optimizers=[each.state_dict() for each in optimizers], **progress
        )

    with tqdm(total=100, desc="train", mininterval=2, bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}") as bar:
        while (done := max(step / plan.steps, (time.monotonic() - started) / 60 / plan.minutes)) < 1:
            batch = examples.draw(BATCH_SIZE, np.random.default_rng([plan.seed, step]), device)
            with torch.autocast(device.type, torch.bfloat16, enabled=half):
                completion = network(batch.points)
            loss, errors_mm = loss_of(completion, batch)
            network.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            step += 1
            for optimizer in optimizers:
                optimizer.param_groups[0]["lr"] = rate * min(step / WARM_UP_STEPS, 1, (1 - done) / DECAY_SHARE)
                optimizer.step()
            error_mm += (errors_mm.detach().mean().item() - error_mm) / min(step, 100)
            bar.set_postfix_str(f"step {step}, error {error_mm:.2f} mm", refresh=False)
            bar.update(100 * done - bar.n)
            if time.monotonic() - saved_at > SAVE_EVERY_S:
                save()
                saved_at = time.monotonic()
    save()
    return float(error_mm)
