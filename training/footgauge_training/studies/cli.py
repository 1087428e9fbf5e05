"""The arguments of `footgauge-train prepare-rig` and `footgauge-train study`."""

import argparse
import math
import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

MODEL_HELP = "an ONNX file or a model folder (default: the shipped one)"


def _runner(name: str) -> Callable[[argparse.Namespace], None]:
    """The commands are imported late, so that `--help` is quick and needs no extra."""

    def run(args: argparse.Namespace) -> None:
        args.out = args.out or Path("runs", name + "-quick" * args.quick)
        getattr(import_module("footgauge_training.studies.commands"), name.replace("-", "_"))(args)

    return run


def _count(text: str) -> int:
    if (value := int(text)) <= 0:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return value


def _percent(text: str) -> float:
    if not 0 < (value := float(text.removesuffix("%"))) < math.inf:
        raise argparse.ArgumentTypeError("must be over 0")
    return value


def _command(group: argparse._SubParsersAction, name: str, about: str) -> argparse.ArgumentParser:
    parser = group.add_parser(name, help=about, description=f"{about}; run it again to carry on")
    parser.set_defaults(run=_runner(name))
    parser.add_argument("--out", type=Path, metavar="DIR", help=f"default: runs/{name}, or runs/{name}-quick")
    parser.add_argument("--quick", action="store_true", help="a small size, to try it out")
    parser.add_argument("--people", type=_count, metavar="N", help="how many to simulate, or to take from your files")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=_count, default=os.cpu_count() or 1, help="processes (default: all cores)")
    return parser


def add_commands(commands: argparse._SubParsersAction) -> None:
    rig = _command(commands, "prepare-rig", "turn multi-camera recordings of walks into training pairs")
    source = rig.add_mutually_exclusive_group(required=True)
    source.add_argument("recording", nargs="?", type=Path, help="a folder with rig.json; see docs/studies.md")
    source.add_argument("--simulate", action="store_true", help="make a recording in --out, and prepare that")

    about = "repeat an experiment of the papers"
    studies = commands.add_parser("study", help=about, description=about).add_subparsers(dest="study", required=True)

    position = _command(studies, "camera-position", "measure how the error depends on where the camera is")
    position.add_argument("--model", type=Path, help=MODEL_HELP)
    position.add_argument("--feet", type=Path, metavar="DIR", help="complete meshes (default: simulated people)")
    position.add_argument("--train", choices=["slim", "paper"], help="train a model of this preset for each data set")
    position.add_argument("--train-feet", type=_count, metavar="N", help="to generate without --feet (default: 853)")
    position.add_argument("--steps", type=_count, help="for each model, in place of the preset's epochs")

    benchmark = _command(studies, "rig-benchmark", "score a network's clouds by the number of views")
    benchmark.add_argument("--model", type=Path, help=MODEL_HELP)
    benchmark.add_argument("--manifest", type=Path, metavar="FILE", help="default: simulate a rig")
    benchmark.add_argument(
        "--split", choices=["train", "validation", "test", "all"], help="of the manifest (default: test, or else all)"
    )
    benchmark.add_argument(
        "--threshold",
        type=_percent,
        nargs="+",
        default=[0.1, 1.0],
        metavar="PERCENT",
        help="for F1, of the bounding box's diagonal (default: 0.1 1)",
    )
    benchmark.add_argument("--top-mm", type=_count, metavar="MM", help="cut the clouds here (default: as the library)")
