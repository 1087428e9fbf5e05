"""The camera-position study as pictures."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from footgauge_training.studies.position_tables import FITTED, METRICS, PAPER
from footgauge_training.studies.position_trials import ROOM
from footgauge_training.studies.positions import ROTATIONS_DEG, SIDES
from footgauge_training.studies.results import Row, mean_of, shown, where

# For each heat map: the column and the label of its x axis, then of its y axis.
AXES = {
    "grid": (("forward_mm", "mm toward the toes"), ("up_mm", "mm above the foot's centre")),
    ROOM: (("azimuth_deg", "degrees from the toes"), ("elevation_deg", "degrees above the floor")),
}
FILES = ("rotation.png", *(f"{data_set}.png" for data_set in AXES))
DPI = 80


def write_plots(out: Path, rows: list[Row]) -> None:
    _rotation(out / "rotation.png", where(rows, data_set="rotation"))
    for data_set in AXES:
        _heat_maps(out / f"{data_set}.png", data_set, where(rows, data_set=data_set))


def _title(metric: str, data_set: str) -> str:
    title = METRICS[metric] + (", mm" if metric.endswith("_mm") else "")
    stated = PAPER.get(data_set, {}).get(metric)
    return f"{title} (paper's mean {stated})" if stated else title


def _rotation(path: Path, rows: list[Row]) -> None:
    figure = Figure(figsize=(15, 8), layout="constrained")
    for place, metric in enumerate(METRICS, start=1):
        axes = figure.add_subplot(3, 4, place)
        for side in SIDES:
            means = [mean_of(where(rows, side=side, rotation_deg=angle), metric) for angle in ROTATIONS_DEG]
            axes.plot(ROTATIONS_DEG, means, ".-", label=f"{side} side")
        axes.set(title=_title(metric, "rotation"), ylim=(0, 1.1 * axes.get_ylim()[1]))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    figure.supxlabel("Degrees of rotation; positive turns the forefoot toward the camera")
    figure.savefig(path, dpi=DPI)


def _heat_maps(path: Path, data_set: str, rows: list[Row]) -> None:
    """A pair of maps for each metric, on one colour scale. A blank cell had no answer."""
    (across, x_label), (up, y_label) = AXES[data_set]
    xs, ys = (sorted({row[column] for row in rows}) for column in (across, up))
    metrics = FITTED if data_set == ROOM else METRICS
    lines = -(-len(metrics) // 2)
    figure = Figure(figsize=(12, 2.3 * lines), layout="constrained")
    for panel, metric in zip(figure.subfigures(lines, 2, squeeze=False).flat, metrics, strict=False):
        panel.suptitle(_title(metric, data_set), fontweight="bold")
        cells = [[[where(rows, side=side, **{across: x, up: y}) for x in xs] for y in ys] for side in SIDES]
        means = np.ma.masked_invalid([[[mean_of(cell, metric) for cell in line] for line in each] for each in cells])
        low, high = means.filled(np.inf).min(initial=means.filled(0).max()), means.filled(0).max()
        for axes, side, values in zip(panel.subplots(1, 2, sharey=True), SIDES, means, strict=True):
            axes.imshow(
                values, origin="lower", cmap="YlOrRd", vmin=low, vmax=low + 1.4 * (high - low or 1), aspect="auto"
            )
            for (row, column), value in np.ndenumerate(values.filled(np.nan)):
                axes.text(column, row, shown(value, ".0%" if metric == "refused" else ".1f"), ha="center", va="center")
            axes.set_xticks(range(len(xs)), xs)
            axes.set_yticks(range(len(ys)), ys)
            axes.set_title(f"{side} side", fontsize="medium")
    figure.supxlabel(x_label)
    figure.supylabel(y_label)
    figure.savefig(path, dpi=DPI)
