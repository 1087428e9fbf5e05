"""The shipped model and the new one, on the same captures of people whom the new one has not met."""

from pathlib import Path

import numpy as np
from scipy import stats

from footgauge.tape.measure import Tape
from footgauge_training.evaluation.cohort import Cohort, run_cohort
from footgauge_training.evaluation.tables import markdown_table
from footgauge_training.evaluation.trials import Protocol
from footgauge_training.studies.results import Row, counted, mean_of, shown

SUITES = ("tof", "stereo", "lidar", "any_view", "isolated")
MEASUREMENTS = [name for name in Tape._fields if name != "instep_peak_height"]
CONFIDENCE = 0.9


def score(model: Path, cohort: Cohort, views: int, seed: int, workers: int) -> list[Row]:
    """A row for each capture. The feet are resized but not bent, since their own shapes are what is to be tested."""
    rows = []
    for trial in run_cohort(Protocol(model, views, seed, bent_share=0), SUITES, cohort, workers):
        row: Row = {"suite": trial.suite, "person": trial.person, "refusal": trial.refusal}
        for kind, values in (("true", trial.truth_mm), ("error", trial.errors_mm), ("margin", trial.margins_mm)):
            row |= {f"{name}_{kind}_mm": float(value) for name, value in zip(Tape._fields, values, strict=True)}
        rows.append(row)
    return rows


def comparison(shipped: list[Row], new: list[Row]) -> str:
    """A table over the captures that both models answered."""
    refused = [sum(bool(row["refusal"]) for row in rows) for rows in (shipped, new)]
    counts = f"Of {counted(len(new), 'capture')}, the shipped model refused {refused[0]} and the new one {refused[1]}."
    if not (pairs := [pair for pair in zip(shipped, new, strict=True) if not any(row["refusal"] for row in pair)]):
        return counts
    headings = ["Measurement", "Error, shipped", "Error, new", "Change", "Covered, shipped", "Covered, new"]
    rows = []
    for name in MEASUREMENTS:
        error, margin, both = f"{name}_error_mm", f"{name}_margin_mm", list(zip(*pairs, strict=True))
        covered = (f"{np.mean([abs(row[error]) <= row[margin] for row in each]):.0%}" for each in both)
        rows.append([f"`{name}`", *(shown(mean_of(each, error)) for each in both), _change(pairs, error), *covered])
    legend = (
        f"Mean absolute errors in mm, and how often the 90% interval held the truth, on the {len(pairs)} that both "
        f"answered. The change is a mean over people, with its {CONFIDENCE:.0%} confidence interval."
    )
    return f"{counts} {legend}\n\n{markdown_table(headings, rows)}"


def _change(pairs: list[tuple[Row, Row]], column: str) -> str:
    """One person's captures err together, so each person counts once."""
    by_person = dict[str, list[float]]()
    for shipped, new in pairs:
        by_person.setdefault(new["person"], []).append(abs(new[column]) - abs(shipped[column]))
    changes = [np.mean(each) for each in by_person.values()]
    if len(changes) < 2:
        return f"{changes[0]:+.2f}, of one person"
    margin = stats.t.ppf((1 + CONFIDENCE) / 2, len(changes) - 1) * stats.sem(changes)
    return f"{np.mean(changes):+.2f} ± {margin:.2f}"
