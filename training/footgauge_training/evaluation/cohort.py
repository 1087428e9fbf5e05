"""Whose feet are scored, and with which shape model."""

from collections.abc import Iterable
from pathlib import Path

from footgauge_training.evaluation.trials import Protocol, Trial, run_trials
from footgauge_training.population.generate import ARTIST_TEMPLATE, Population, save_template
from footgauge_training.population.modes import shape_space
from footgauge_training.population.pooling import pooled_surface
from footgauge_training.population.remesh import remeshed
from footgauge_training.run import in_parallel
from footgauge_training.scans import Foot

Cohort = list[tuple[Foot, Path | None]]  # Each foot, and the shape model to use in place of the model's own.


def artist_foot() -> Foot:
    """MakeHuman's foot, which no part of the model was made from."""
    template = Population(ARTIST_TEMPLATE).template
    return Foot(template.vertices_mm, template.faces, "makehuman")


def left_out(standing: list[Foot], pressed: list[Foot], folder: Path, workers: int) -> Cohort:
    """Pair each foot with a shape model pooled from everyone else. The models are kept in `folder` for reuse."""
    feet = standing + pressed
    paths = {foot.person: folder / f"without_{foot.person}.npz" for foot in feet}
    if len(paths) < 2:
        raise ValueError("leaving each person out needs the feet of two people or more")
    folder.mkdir(parents=True, exist_ok=True)
    jobs = [
        (path, *([foot for foot in group if foot.person != person] for group in (standing, pressed)))
        for person, path in paths.items()
        if not path.exists()
    ]
    in_parallel(_pool_shapes, jobs, workers, "leave out")
    return [(foot, paths[foot.person]) for foot in feet]


def _pool_shapes(path: Path, standing: list[Foot], pressed: list[Foot]) -> None:
    partial = path.with_suffix(".partial.npz")
    save_template(partial, remeshed(pooled_surface(standing, pressed)))
    shape_space(Population(partial)).save(partial)
    partial.replace(path)


def run_cohort(protocol: Protocol, suites: Iterable[str], cohort: Cohort, workers: int) -> list[Trial]:
    jobs = [(protocol, suite, foot, shapes) for suite in suites for foot, shapes in cohort]
    return [trial for trials in in_parallel(run_trials, jobs, workers, "measure") for trial in trials]
