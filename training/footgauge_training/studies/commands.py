"""What `prepare-rig` and each study do."""

from argparse import Namespace
from pathlib import Path

from footgauge.scene.footprints import TOP_MM
from footgauge.shape.model import read_model
from footgauge_training.manifest import Pair, read_manifest
from footgauge_training.rig.prepare import prepare_recording
from footgauge_training.rig.rehearsal import against_truth, rehearse
from footgauge_training.run import in_parallel
from footgauge_training.scans import Foot, read_feet
from footgauge_training.studies import position_plots, position_tables
from footgauge_training.studies.people import STRANGERS, split_people, strangers
from footgauge_training.studies.position_trials import ROOM, foot_rows
from footgauge_training.studies.positions import DATA_SETS
from footgauge_training.studies.results import write_rows, write_summary

# The full size, and the quick one.
WALKERS, POSITION_FEET, TRAINING_FEET = (8, 1), (18, 2), (853, 3)
QUICK_FRAMES, QUICK_STEPS = 10, 3
BENCHMARK_SEEDS = 1_000_000  # Added to the seed, so that a model trained on `prepare-rig --simulate` meets other feet.


def prepare_rig(args: Namespace) -> None:
    if args.simulate:
        prepared, steps = rehearse(args.out, args.people or WALKERS[args.quick], args.seed, args.workers)
        write_summary(args.out, "# A simulated rig", *prepared.report(), against_truth(prepared, steps))
    else:
        people = args.people or (1 if args.quick else None)
        prepared = prepare_recording(args.recording, args.out, args.seed, args.workers, people)
        write_summary(args.out, f"# {args.recording}", *prepared.report())


def rig_benchmark(args: Namespace) -> None:
    from footgauge_training.studies.rig_benchmark import Benchmark, run_benchmark

    read_model(args.model, "cpu")  # A wrong path should not wait for the simulation.
    if args.manifest:
        pairs, source = _chosen_split(args.manifest, args.split)
    else:
        people = args.people or WALKERS[args.quick]
        pairs = rehearse(args.out / "rig", people, args.seed + BENCHMARK_SEEDS, args.workers)[0].pairs
        source = f"Simulated walks of {people} feet {STRANGERS}."
    if args.quick:
        frames = list(dict.fromkeys(pair.complete for pair in pairs))
        chosen = set(frames[:: -(-len(frames) // QUICK_FRAMES)])
        pairs = [pair for pair in pairs if pair.complete in chosen]
    benchmark = Benchmark(args.model, tuple(dict.fromkeys(args.threshold)), args.top_mm or TOP_MM, args.seed)
    write_summary(args.out, "# Rig benchmark", source, *run_benchmark(benchmark, pairs, args.out, args.workers))


def _chosen_split(manifest: Path, split: str | None) -> tuple[list[Pair], str]:
    pairs = read_manifest(manifest)
    split = split or ("test" if any(pair.split == "test" for pair in pairs) else "all")
    if split == "all":
        return pairs, f"All pairs of {manifest}, whether or not the model was trained on them."
    if not (pairs := [pair for pair in pairs if pair.split == split]):
        raise ValueError(f"{manifest} has no row whose split is {split}")
    return pairs, f"The {split} split of {manifest}."


def camera_position(args: Namespace) -> None:
    count = args.people or POSITION_FEET[args.quick]
    feet = read_feet(args.feet) if args.feet else strangers(count, args.seed)
    models = dict.fromkeys([*DATA_SETS, ROOM], args.model)
    if args.train:
        feet, trained = _train(args, feet)
        models |= trained
    if args.people or args.quick:
        chosen = list(dict.fromkeys(foot.person for foot in feet))[:count]
        feet = [foot for foot in feet if foot.person in chosen]
    summaries = {name: read_model(path, "cpu").summary for name, path in models.items()}
    jobs = [
        (path, name, foot, index, args.seed, args.out / "measured")
        for index, foot in enumerate(feet)
        for name, path in models.items()
    ]
    rows = [row for each in in_parallel(foot_rows, jobs, args.workers, "measure") for row in each]
    write_rows(args.out / "views.csv", rows)
    position_plots.write_plots(args.out, rows)
    source = f"from {args.feet}" if args.feet else STRANGERS
    write_summary(
        args.out,
        "# Camera position",
        f"Simulated views of {len(feet)} feet {source}. "
        "Errors are mean absolute ones in mm, over the views that were answered.",
        "Models: " + "; ".join(f"{name}, {each.name} ({each.sha256[:8]})" for name, each in summaries.items()) + ".",
        *position_tables.summary(rows),
    )


def _train(args: Namespace, feet: list[Foot]) -> tuple[list[Foot], dict[str, Path]]:
    """The feet that are left to score, and each data set's model."""
    from footgauge_training.studies.position_training import TEST_SHARE, VALIDATION_SHARE, generated_feet, train_models

    pool = feet if args.feet else generated_feet(args.train_feet or TRAINING_FEET[args.quick], args.seed)
    splits = split_people((foot.person for foot in pool), VALIDATION_SHARE, TEST_SHARE * bool(args.feet), args.seed)
    if args.feet and not (feet := [foot for foot in pool if splits[foot.person] == "test"]):
        raise ValueError("--train needs the feet of two people or more: one to train on, and one to score")
    pool = [foot for foot in pool if splits[foot.person] != "test"]
    steps = args.steps or (QUICK_STEPS if args.quick else None)
    return feet, train_models(pool, splits, args.out / "training", args.train, steps, args.seed, args.workers)
