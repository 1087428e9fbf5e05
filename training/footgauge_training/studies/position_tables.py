"""The camera-position study as tables."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product

import numpy as np
from scipy import stats

from footgauge_training.evaluation.tables import markdown_table
from footgauge_training.studies.position_trials import AZIMUTHS_DEG, ELEVATIONS_DEG, ROOM
from footgauge_training.studies.positions import DATA_SETS, GRID_MM, ROTATIONS_DEG, SIDES
from footgauge_training.studies.results import Row, mean_of, shown, where

MIN_PEOPLE = 5  # With fewer, a difference is given no interval.
FITTED = {
    "refused": "Refused",
    "length_error_mm": "Length",
    "width_error_mm": "Width",
    "instep_height_error_mm": "Instep",
    "instep_peak_height_error_mm": "Peak",
    "ball_girth_error_mm": "Girth",
    "heel_width_error_mm": "Heel",
    "chamfer_mm": "Chamfer",
}
METRICS = FITTED | {
    "network_length_error_mm": "Network length",
    "network_width_error_mm": "Network width",
    "network_cd": "Network CD",
}
# What the paper's text and its Table 2 state. It gives the rest as charts only.
PAPER = {
    "central": {
        "length_error_mm": "1.82",
        "width_error_mm": "2.43",
        "instep_peak_height_error_mm": "3.01",
        "ball_girth_error_mm": "11.10",
        "network_cd": "5.024",
    },
    "rotation": {"network_cd": "6.395"},
    "grid": {"length_error_mm": "1.31", "width_error_mm": "1.64", "network_cd": "3.860"},
}
# For each comparison: the data set, the column that tells the views apart, and which values go on each side.
Choice = Callable[[float], bool]
COMPARISONS: dict[str, tuple[str, str, Choice, Choice]] = {
    "rotation: forefoot less heel": ("rotation", "rotation_deg", lambda deg: deg >= 15, lambda deg: deg <= -15),
    "grid: forefoot less heel": ("grid", "forward_mm", lambda mm: mm > 0, lambda mm: mm < 0),
    "grid: below less above": ("grid", "up_mm", lambda mm: mm < 0, lambda mm: mm > 0),
    "grid: level less above": ("grid", "up_mm", lambda mm: mm == 0, lambda mm: mm > 0),
    "room: 50-70° less 110-130° from the toes": (ROOM, "azimuth_deg", (50, 70).__contains__, lambda deg: deg > 90),
    "room: 20-30° less 50-60° high": (ROOM, "elevation_deg", lambda deg: deg <= 30, (50, 60).__contains__),
    "room: outer less inner side": (ROOM, "side", "outer".__eq__, "inner".__eq__),
}
# Degrees from the toes, and above the floor. The capture guide asks for the first, on the outer side.
ZONES = {
    "square on, 50-60° high": ((90, 110), (50, 60)),
    "square on, 20-30° high": ((90, 110), (20, 30)),
    "square on, 70° high": ((90, 110), (70,)),
    "toward the toes, 50-60° high": ((30, 50), (50, 60)),
}


def summary(rows: list[Row]) -> list[str]:
    beside = []
    for name in DATA_SETS:
        beside.append([name, *_means(where(rows, data_set=name))])
        beside.append([f"*paper, {name}*", "", *(PAPER[name].get(metric, "") for metric in METRICS)])
    grid, room = where(rows, data_set="grid"), where(rows, data_set=ROOM)
    beside_foot = [row for row in room if 50 <= row["azimuth_deg"] <= 110]
    middling = [row for row in room if 30 <= row["elevation_deg"] <= 60]
    return [
        "## Beside the paper",
        markdown_table(["Data set", "Views", *METRICS.values()], beside),
        "## Differences",
        "Negative favours the first. ± is a 95% interval over people, and bold ones exclude zero.",
        markdown_table(
            ["Views", *METRICS.values()], ([title, *_differences(rows, *how)] for title, how in COMPARISONS.items())
        ),
        "## Rooms, within the capture guide and outside it",
        markdown_table(["Camera", "Views", *FITTED.values()], _zones(room)),
        "## Rotation, with positive angles toward the forefoot",
        _by(where(rows, data_set="rotation"), "rotation_deg", ROTATIONS_DEG, "°"),
        "## The grid, by the paper's position numbers",
        _by(grid, "position", range(len(GRID_MM) ** 2), ""),
        "## The grid, by height over the foot's centre",
        _by(grid, "up_mm", GRID_MM, " mm"),
        "## Rooms, by angle from the toes, at 30-60° above the floor",
        _by(middling, "azimuth_deg", AZIMUTHS_DEG, "°"),
        "## Rooms, by angle above the floor, at 50-110° from the toes",
        _by(beside_foot, "elevation_deg", ELEVATIONS_DEG, "°"),
    ]


def _zones(room: list[Row]) -> Iterator[list[object]]:
    for side, (title, (azimuths, elevations)) in product(SIDES, ZONES.items()):
        rows = [row for row in room if row["azimuth_deg"] in azimuths and row["elevation_deg"] in elevations]
        yield [f"{side}, {title}", *_means(where(rows, side=side), FITTED)]


def _means(rows: list[Row], columns: Iterable[str] = METRICS) -> list[object]:
    return [len(rows), *(shown(mean_of(rows, name), ".0%" if name == "refused" else ".2f") for name in columns)]


def _by(rows: list[Row], column: str, values: Iterable[int], unit: str) -> str:
    lines = (
        [f"{side}, {value}{unit}", *_means(where(rows, side=side, **{column: value}), FITTED)]
        for side in SIDES
        for value in values
    )
    return markdown_table(["Camera", "Views", *FITTED.values()], lines)


def _differences(rows: list[Row], data_set: str, column: str, first: Choice, second: Choice) -> list[str]:
    """Views of one person's feet are not independent, so each person gives one difference."""
    rows = where(rows, data_set=data_set)
    people = [where(rows, person=person) for person in dict.fromkeys(row["person"] for row in rows)]
    groups = [[[row for row in own if chosen(row[column])] for chosen in (first, second)] for own in people]
    return [
        difference([mean_of(a, name) - mean_of(b, name) for a, b in groups], ".0%" if name == "refused" else ".2f")
        for name in METRICS
    ]


def difference(samples: list[float], form: str = ".2f") -> str:
    if len(known := [sample for sample in samples if np.isfinite(sample)]) < MIN_PEOPLE:
        return f"{np.mean(known):+{form}}" if known else ""
    mean, margin = np.mean(known), stats.t.ppf(0.975, len(known) - 1) * stats.sem(known)
    text = f"{mean:+{form}} ±{margin:{form}}"
    return f"**{text}**" if abs(mean) > margin else text
