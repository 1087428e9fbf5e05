"""What each `footgauge-train` command does."""

from argparse import Namespace
from pathlib import Path

from footgauge.shape.model import NETWORK_FILE, SHAPES_FILE, read_model
from footgauge_training.evaluation.calibrate import fit_calibration
from footgauge_training.evaluation.cohort import Cohort, artist_foot, left_out, run_cohort
from footgauge_training.evaluation.plots import write_plots
from footgauge_training.evaluation.suites import HAZARDS, SUITES
from footgauge_training.evaluation.tables import answered, summary, write_csv
from footgauge_training.evaluation.trials import Protocol
from footgauge_training.population.generate import POOLED_TEMPLATE, Population, save_template
from footgauge_training.population.modes import shape_space
from footgauge_training.population.pooling import pooled_surface
from footgauge_training.population.remesh import remeshed
from footgauge_training.population.strangers import makehuman_foot
from footgauge_training.run import Run, digest
from footgauge_training.samples import write_samples
from footgauge_training.scans import Foot, pressed, read_feet

CALIBRATION_SEEDS = 1_000_000  # Added to the seed, so that evaluating with the same one gives other captures.


def _scans(args: Namespace) -> tuple[list[Foot], list[Foot]]:
    standing = read_feet(args.feet) if args.feet else []
    return standing, [pressed(foot) for foot in read_feet(args.unloaded)] if args.unloaded else []


def _cohort(args: Namespace) -> Cohort:
    standing, unloaded = _scans(args)
    if args.leave_out:
        return [*left_out(standing, unloaded, args.leave_out, args.workers), (artist_foot(), None)]
    return [(foot, None) for foot in standing + unloaded or [artist_foot()]]


def _network_file(model: Path) -> Path:
    return model / NETWORK_FILE if model.is_dir() else model


def train(args: Namespace) -> None:
    from footgauge_training.loop import Plan
    from footgauge_training.train import first_network, simulate_and_train

    run, population, cohort = Run(args.out), Population(args.template or POOLED_TEMPLATE), _cohort(args)
    plan = Plan(args.steps, args.minutes, args.seed, args.device, args.start and _network_file(args.start))
    first = first_network(population, plan, ordered=not args.unordered)
    recipe = {"template": population.topology.name, "seed": args.seed, "unordered": args.unordered}
    run.claim(recipe | {"from": plan.start and digest(plan.start)})
    simulate_and_train(run, population, first, plan, args.examples, args.workers)
    shape_space(population, args.seed, args.prior_feet).save(run.model / SHAPES_FILE)
    try:
        _calibrate(run.model, cohort, args)
    except ValueError as error:
        print(f"The intervals are left uncalibrated: {error}.")
    print(f"Score it with: footgauge-train evaluate --model {run.model}")


def train_pairs(args: Namespace) -> None:
    from footgauge_training.pairs import train_on_pairs

    start = args.start and _network_file(args.start)
    model = train_on_pairs(
        args.manifest, args.out, args.preset, args.steps, args.minutes, args.seed, args.device, start
    )
    print(f"Its intervals are uncalibrated. Fit them with: footgauge-train calibrate {model}")


def calibrate(args: Namespace) -> None:
    _calibrate(args.model, _cohort(args), args)


def _calibrate(model: Path, cohort: Cohort, args: Namespace) -> None:
    from footgauge_export import write_contract

    protocol = Protocol(model, args.views, args.seed + CALIBRATION_SEEDS, calibrating=True)
    suites = [name for name, suite in SUITES.items() if not suite.without_up]
    given = answered(run_cohort(protocol, suites, cohort, args.workers))
    contract = read_model(model).completer.contract.model_copy(update={"calibration": fit_calibration(given)})
    write_contract(_network_file(model), contract)
    print(f"Calibrated the intervals on {len(given)} captures")


def evaluate(args: Namespace) -> None:
    known = [*SUITES, *HAZARDS]
    if unknown := {*(args.suite or ()), *args.ablate} - {*known}:
        raise ValueError(f"no suite is called {min(unknown)}; choose from {', '.join(known)}")
    protocol = Protocol(args.model, args.views, args.seed, args.bent, tuple(args.ablate))
    trials = run_cohort(protocol, args.suite or known, _cohort(args), args.workers)
    args.out.mkdir(parents=True, exist_ok=True)
    write_csv(args.out / "captures.csv", trials)
    write_plots(args.out / "errors.png", trials)
    (args.out / "summary.md").write_text(text := f"# Simulated captures\n\n{summary(trials)}", encoding="utf-8")
    print(text)


def pool(args: Namespace) -> None:
    save_template(args.out, remeshed(pooled_surface(*_scans(args))))


def makehuman(args: Namespace) -> None:
    save_template(args.out, makehuman_foot(args.base_obj))


def samples(args: Namespace) -> None:
    write_samples(args.out)
