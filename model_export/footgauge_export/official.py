"""Loading a checkpoint written by the SnowflakeNet authors' code (github.com/AllenXiangX/SnowflakeNet)."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from footgauge.errors import ModelError
from footgauge_export.checkpoint import checked_tensor, refuse_unknown
from footgauge_export.config import AttentionConfig, LevelConfig, NetworkConfig, OfficialOptions
from footgauge_export.network import SnowflakeNet

# Fixed in the authors' code, and not to be seen in any tensor.
CENTRES = (512, 128)
NEIGHBOURS = 16
BATCH_NORM_EPSILON = 1e-5

ENCODER = "feat_extractor"
SEEDS = "decoder.decoder_coarse"
STEPS = "decoder.uppers"
# Stored by the authors' code, but never applied.
UNUSED = re.compile(r".*\.num_batches_tracked|feat_extractor\.sa_module_\d\.mlp_conv\.\d\.bn\.\w+")


@dataclass(frozen=True)
class _Source:
    """The convolution behind one of our linear layers."""

    name: str
    kernel: tuple[int, ...] = (1,)
    batch_norm: str | None = None
    transposed: bool = False


def load_official(content: Mapping[str, Any], options: OfficialOptions) -> SnowflakeNet:
    """The network in a training checkpoint or a bare state dict, with or without the `module.` prefix."""
    state = content.get("model", content)
    if not isinstance(state, Mapping):
        raise ModelError(f"The checkpoint's model is a {type(state).__name__}, not a dict of tensors.")
    tensors = {str(name).removeprefix("module."): tensor for name, tensor in state.items()}
    if not any(name.startswith((ENCODER, SEEDS, STEPS)) for name in tensors):
        raise ModelError(f"This is no SnowflakeNet checkpoint: its first keys are {list(tensors)[:3]}.")
    config = _read_config(tensors, options)
    with torch.device("meta"):  # No memory is spent before the tensors have proved the sizes right.
        network = SnowflakeNet(config)
    unread = dict(tensors)
    weights: dict[str, Tensor] = {}
    for name, source in _sources(config).items():
        layer = network.get_submodule(name)
        assert isinstance(layer, nn.Linear)
        weights |= {f"{name}.{kind}": tensor for kind, tensor in _convert(unread, source, layer).items()}
    refuse_unknown({name for name in unread if not UNUSED.fullmatch(name)})
    network.load_state_dict(weights, assign=True)
    return network.eval()


def _read_config(tensors: Mapping[str, Any], options: OfficialOptions) -> NetworkConfig:
    def shape(name: str, rank: int | None = None) -> tuple[int, ...]:
        found = tuple(checked_tensor(tensors, name).shape)
        if not found or 0 in found or rank not in (None, len(found)):
            raise ModelError(f"The tensor {name} has shape {found}, which is no convolution's.")
        return found

    def outputs(layer: str) -> int:
        weight, bias = shape(f"{layer}.weight"), shape(f"{layer}.bias")
        if weight[:1] != bias:
            raise ModelError(f"The tensor {layer}.weight has shape {weight}, but {layer}.bias has {bias}.")
        return bias[0]

    def attention(block: str) -> AttentionConfig:
        widths = (outputs(f"{block}.{layer}") for layer in ("conv_key", "pos_mlp.0", "attn_mlp.0"))
        return AttentionConfig(NEIGHBOURS, *widths)

    def abstraction(number: int) -> tuple[int, int]:
        block = f"{ENCODER}.sa_module_{number}.mlp_conv"
        return outputs(f"{block}.0.conv"), outputs(f"{block}.1.conv")

    levels = tuple(
        LevelConfig(centres, NEIGHBOURS, *abstraction(number), attention(f"{ENCODER}.transformer_{number}"))
        for number, centres in enumerate(CENTRES, 1)
    )
    code_hidden, code_width = abstraction(len(levels) + 1)
    steps = {match[1] for name in tensors if (match := re.match(rf"{STEPS}\.(\d+)\.", name))}
    return NetworkConfig(
        levels=levels,
        code_hidden=code_hidden,
        code_width=code_width,
        seed_count=shape(f"{SEEDS}.ps.weight", rank=3)[2],
        decoder_width=outputs(f"{SEEDS}.mlp_1.conv_2"),
        decoder_attention=attention(f"{STEPS}.0.skip_transformer"),
        up_factors=tuple(shape(f"{STEPS}.{step}.ps.weight", rank=3)[2] for step in range(len(steps))),
        merged_count=options.num_p0,
        radius=options.radius if options.bounding else None,
    )


def _sources(config: NetworkConfig) -> dict[str, _Source]:
    """Every linear layer of ours, by name."""
    sources: dict[str, _Source] = {}

    def mlp(ours: str, first: str, second: str, kernel: tuple[int, ...] = (1,), batch_norm: str | None = None) -> None:
        sources[f"{ours}.first"] = _Source(first, kernel, batch_norm)
        sources[f"{ours}.second"] = _Source(second, kernel)

    def residual(ours: str, theirs: str) -> None:
        mlp(ours, f"{theirs}.conv_1", f"{theirs}.conv_2")
        sources[f"{ours}.shortcut"] = _Source(f"{theirs}.conv_shortcut")

    def abstraction(ours: str, number: int) -> None:
        theirs = f"{ENCODER}.sa_module_{number}.mlp_conv"
        mlp(ours, f"{theirs}.0.conv", f"{theirs}.1.conv", (1, 1))

    def attention(ours: str, theirs: str, end: str) -> None:
        for role in ("query", "key", "value"):
            sources[f"{ours}.{role}"] = _Source(f"{theirs}.conv_{role}")
        for role, block in (("position", f"{theirs}.pos_mlp"), ("weighting", f"{theirs}.attn_mlp")):
            mlp(f"{ours}.{role}", f"{block}.0", f"{block}.3", (1, 1), batch_norm=f"{block}.1")
        sources[f"{ours}.end"] = _Source(f"{theirs}.{end}")

    for level in range(len(config.levels)):
        transformer = f"{ENCODER}.transformer_{level + 1}"
        abstraction(f"levels.{level}.group", level + 1)
        sources[f"levels.{level}.start"] = _Source(f"{transformer}.linear_start")
        attention(f"levels.{level}.attention", transformer, "linear_end")
    abstraction("summary", len(config.levels) + 1)

    sources["seeds.split"] = _Source(f"{SEEDS}.ps", (config.seed_count,), transposed=True)
    for number, name in enumerate(("mix", "refine", "remix"), 1):
        residual(f"seeds.{name}", f"{SEEDS}.mlp_{number}")
    mlp("seeds.place", f"{SEEDS}.mlp_4.0", f"{SEEDS}.mlp_4.2")

    for step, factor in enumerate(config.up_factors):
        ours, theirs = f"steps.{step}", f"{STEPS}.{step}"
        for name, block in (("embed", "mlp_1"), ("query", "mlp_2"), ("narrow", "mlp_ps"), ("offset", "mlp_delta")):
            mlp(f"{ours}.{name}", f"{theirs}.{block}.mlp.0", f"{theirs}.{block}.mlp.2")
        residual(f"{ours}.value", f"{theirs}.skip_transformer.mlp_v")
        attention(f"{ours}.attention", f"{theirs}.skip_transformer", "conv_end")
        sources[f"{ours}.split"] = _Source(f"{theirs}.ps", (factor,), transposed=True)
        residual(f"{ours}.inherit", f"{theirs}.mlp_delta_feature")
    return sources


def _convert(unread: dict[str, Any], source: _Source, layer: nn.Linear) -> dict[str, Tensor]:
    """Take a convolution and its batch norm out of `unread`, as the parameters of one linear layer."""

    def take(name: str, *shape: int) -> Tensor:
        tensor = checked_tensor(unread, name, shape)
        del unread[name]
        return tensor

    if source.transposed:  # Each position of the kernel makes one child, and all share the bias.
        (children,) = source.kernel
        width = layer.out_features // children
        weight = take(f"{source.name}.weight", layer.in_features, width, children).permute(2, 1, 0).flatten(0, 1)
        if layer.bias is None:
            return {"weight": weight}
        return {"weight": weight, "bias": take(f"{source.name}.bias", width).repeat(children)}

    weight = take(f"{source.name}.weight", layer.out_features, layer.in_features, *source.kernel).flatten(1)
    bias = take(f"{source.name}.bias", layer.out_features)
    if source.batch_norm is not None:
        gain, shift, mean, variance = (
            take(f"{source.batch_norm}.{kind}", layer.out_features)
            for kind in ("weight", "bias", "running_mean", "running_var")
        )
        if (variance < 0).any():
            raise ModelError(f"The tensor {source.batch_norm}.running_var holds a negative variance.")
        scale = gain / (variance + BATCH_NORM_EPSILON).sqrt()
        weight, bias = weight * scale[:, None], (bias - mean) * scale + shift
    return {"weight": weight, "bias": bias}
