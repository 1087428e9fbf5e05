"""The preparation, run on a simulated recording and set against what is known of it."""

from pathlib import Path

import numpy as np

from footgauge_training.evaluation.tables import markdown_table
from footgauge_training.rig.extrinsics import apart_mm
from footgauge_training.rig.gait import Step
from footgauge_training.rig.prepare import Prepared, prepare_recording
from footgauge_training.rig.recording import RIG_FILE
from footgauge_training.rig.simulate import simulate_rig, simulate_walk, true_pose
from footgauge_training.run import Run, in_parallel
from footgauge_training.studies.people import strangers
from footgauge_training.studies.results import shown


def rehearse(out: Path, people: int, seed: int, workers: int) -> tuple[Prepared, dict[str, Step]]:
    """Simulate one walk for each person into `out`/recording, and prepare it. Returns the true steps too."""
    Run(recording := out / "recording").claim({"seed": seed, "number of people": people})
    if not (recording / RIG_FILE).exists():
        simulate_rig(recording, np.random.default_rng(seed))
    rngs = np.random.default_rng(seed).spawn(people)
    walkers = {
        foot.person: (Step.draw(foot, rng), rng) for foot, rng in zip(strangers(people, seed), rngs, strict=True)
    }
    in_parallel(simulate_walk, [(recording, person, *each) for person, each in walkers.items()], workers, "simulate")
    return prepare_recording(recording, out, seed, workers), {person: step for person, (step, _) in walkers.items()}


def against_truth(prepared: Prepared, steps: dict[str, Step]) -> str:
    errors = {
        f"{label} poses, mm": [apart_mm(rig, name, true_pose(name)) for name in rig.cameras]
        for label, rig in (("Coarse", prepared.coarse), ("Refined", prepared.refined))
    }
    for label, event in (("Heel strike, ms", "heel_strike_ms"), ("Toe-off, ms", "toe_off_ms")):
        errors[label] = [abs(walk[event] - getattr(steps[walk["person"]], event)) for walk in prepared.walks]
    rows = ([label, shown(float(np.mean(each)), ".1f"), shown(max(each), ".1f")] for label, each in errors.items())
    return markdown_table(["Error against the simulation", "Mean", "Worst"], rows)
