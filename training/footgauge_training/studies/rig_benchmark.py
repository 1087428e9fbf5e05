"""FootGait3D's benchmark: how near a network's cloud comes to the complete one, by the number of views."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure

from footgauge.shape.model import read_model
from footgauge_export.sampling import sample_farthest
from footgauge_training.evaluation.tables import _table as table
from footgauge_training.manifest import MIN_POINTS, Pair, load_pairs, name_skipped
from footgauge_training.run import in_parallel
from footgauge_training.studies.metrics import SAMPLED_POINTS, Gaps, network_cloud
from footgauge_training.studies.results import Row, fingerprint, kept, mean_of, shown, where, write_rows

INPUT, NETWORK, MERGED, RESAMPLED = "input alone", "network", "network and input", "truth, sampled again"
DENSE_POINTS = 16_384  # The paper's complete clouds, before they are thinned for scoring.

_model = cache(read_model)


@dataclass(frozen=True)
class Benchmark:
    model: Path | None
    thresholds_percent: tuple[float, ...]  # Of the diagonal of the complete cloud's bounding box.
    top_mm: float
    seed: int

    @property
    def columns(self) -> dict[str, str]:
        """Each metric's name in the CSV file, and in print."""
        f1 = {f"f1_at_{percent:g}_percent": f"F1 at {percent:g}%" for percent in self.thresholds_percent}
        return {"cd_l1_mm": "CD-L1, mm", "cd_l2_mm2": "CD-L2, mm²"} | f1


def run_benchmark(benchmark: Benchmark, pairs: list[Pair], out: Path, workers: int) -> list[str]:
    """Write scores.csv and scores.png, and return the summary's paragraphs."""
    model, frames = _model(benchmark.model, "cpu"), defaultdict(list)
    for pair in pairs:
        frames[pair.complete, pair.unit, pair.up].append(pair)
    jobs = [(benchmark, frame, out / "scored") for frame in frames.values()]
    if not (rows := [row for each in in_parallel(_kept_frame, jobs, workers, "score") for row in each]):
        raise ValueError("no pair could be scored")
    write_rows(out / "scores.csv", rows)
    counts = sorted({row["views"] for row in rows}, key=lambda views: -(views or 0))
    _plot(out / "scores.png", benchmark, rows, counts)
    groups = [(route, views) for route in (INPUT, NETWORK, MERGED) for views in counts] + [(RESAMPLED, "any")]
    lines = []
    for route, views in groups:
        group = where(rows, route=route) if views == "any" else where(rows, route=route, views=views)
        means = (shown(mean_of(group, name), ".3f" if name.startswith("f1") else ".2f") for name in benchmark.columns)
        lines.append([route, views or "unstated", len(group), *means])
    return [
        f"Model: {model.summary.name} ({model.summary.sha256[:8]}), with {model.completer.contract.output_points} "
        f"output points. Clouds are cut at {benchmark.top_mm:g} mm; the mean diagonal is "
        f"{mean_of(rows, 'diagonal_mm'):.0f} mm.",
        table(["Cloud", "Views", "Pairs", *benchmark.columns.values()], lines),
    ]


def _kept_frame(benchmark: Benchmark, pairs: list[Pair], folder: Path) -> list[Row]:
    settings = benchmark.thresholds_percent, benchmark.top_mm, benchmark.seed
    files = [(pair.partial, pair.complete, pair.person, pair.views, pair.unit, pair.up) for pair in pairs]
    inputs = _model(benchmark.model, "cpu").summary.sha256, settings, files
    return kept(
        folder / f"{fingerprint(str(pairs[0].complete.resolve()))}.json", inputs, _score_frame, benchmark, pairs
    )


def _score_frame(benchmark: Benchmark, pairs: list[Pair]) -> list[Row]:
    """Score pairs that share a complete cloud."""
    truth, rows = None, []
    for pair, *clouds in load_pairs(pairs):
        partial, whole = (cloud[cloud[:, 2] < benchmark.top_mm] for cloud in clouds)
        if min(len(partial), len(whole)) < MIN_POINTS:
            name_skipped(f"{pair.partial} has fewer than {MIN_POINTS} points under {benchmark.top_mm:g} mm")
            continue
        if truth is None:
            rng = np.random.default_rng(benchmark.seed)
            truth, again = (_thinned(rng.permutation(whole)[:DENSE_POINTS]) for _ in range(2))
        given = np.random.default_rng([benchmark.seed, 1]).permutation(partial)[:SAMPLED_POINTS]
        completed = network_cloud(_model(benchmark.model, "cpu"), given)
        diagonal_mm = float(np.linalg.norm(np.ptp(whole, axis=0)))
        about = {"partial": str(pair.partial), "person": pair.person, "views": pair.views, "diagonal_mm": diagonal_mm}
        for route, cloud in {
            INPUT: given,
            NETWORK: completed,
            MERGED: np.r_[completed, given],
            RESAMPLED: again,
        }.items():
            gaps = Gaps.between(_thinned(cloud), truth)
            f1 = (gaps.f1(percent / 100 * diagonal_mm) for percent in benchmark.thresholds_percent)
            scores = zip(benchmark.columns, (gaps.chamfer_l1, gaps.chamfer_l2, *f1), strict=True)
            rows.append(about | {"route": route} | dict(scores))
    return rows


def _thinned(points: np.ndarray) -> np.ndarray:
    """The paper's farthest-point sample. A smaller cloud stays as it is."""
    if len(points) <= SAMPLED_POINTS:
        return points
    return sample_farthest(torch.from_numpy(points[None].astype(np.float32)), SAMPLED_POINTS)[0].numpy()


def _plot(path: Path, benchmark: Benchmark, rows: list[Row], counts: list[int | None]) -> None:
    figure = Figure(figsize=(3 * len(benchmark.columns), 3.2), layout="constrained")
    labels = [str(views or "unstated") for views in counts]
    for axes, (column, title) in zip(
        figure.subplots(1, len(benchmark.columns)), benchmark.columns.items(), strict=True
    ):
        for route in (INPUT, NETWORK, MERGED, RESAMPLED):
            axes.plot(labels, [mean_of(where(rows, route=route, views=v), column) for v in counts], "o-", label=route)
        axes.set(title=title, xlabel="views", ylim=(0, None))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=90)
