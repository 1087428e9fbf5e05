"""Trials as a figure."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from footgauge_training.evaluation.suites import HAZARDS
from footgauge_training.evaluation.tables import HEADINGS, SCORED, answered, grouped
from footgauge_training.evaluation.trials import Trial


def write_plots(path: Path, trials: list[Trial]) -> None:
    """For each measurement: its error by suite, by view and by foot length."""
    given = [trial for trial in answered(trials) if trial.suite not in HAZARDS]
    if not given:
        return
    suites = grouped(given, lambda trial: trial.suite)
    azimuth, elevation, length = np.array([(t.azimuth_deg, t.elevation_deg, t.truth_mm[0]) for t in given]).T
    figure = Figure(figsize=(18, 10), layout="constrained")
    figure.suptitle("Errors on simulated captures, in mm")
    for (by_suite, by_view, by_length), index, name in zip(figure.subplots(3, 5).T, SCORED, HEADINGS, strict=True):
        errors = np.array([trial.errors_mm[index] for trial in given])
        by_suite.boxplot([[t.errors_mm[index] for t in group] for group in suites.values()], showfliers=False)
        by_suite.set_xticklabels(suites, rotation=60, ha="right")
        by_suite.set(title=name, ylabel="error")
        figure.colorbar(
            by_view.hexbin(azimuth, elevation, np.abs(errors), gridsize=(12, 5)), label="mean absolute error"
        )
        by_view.set(xlabel="azimuth (0 toes, 90 inner side)", ylabel="elevation")
        by_length.scatter(length, errors, s=4, alpha=0.4)
        by_length.set(xlabel="foot length", ylabel="error")
    figure.savefig(path, dpi=80)
