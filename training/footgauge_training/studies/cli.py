"""The arguments of `footgauge-train prepare-rig` and `footgauge-train study`."""

import argparse
import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path


def _runner(name: str) -> Callable[[argparse.Namespace], None]:
    return lambda args: getattr(import_module("footgauge_training.studies.commands"), name)(args)


def _count(text: str) -> int:
    if (value := int(text)) <= 0:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return value


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    def command(
        group: "argparse._SubParsersAction[argparse.ArgumentParser]", name: str, about: str
    ) -> argparse.ArgumentParser:
        parser = group.add_parser(name, help=about, description=about)
        parser.set_defaults(run=_runner(name.replace("-", "_")))
        parser.add_argument("--out", type=Path, default=Path("runs", name), metavar="DIR")
        parser.add_argument("--quick", action="store_true", help="a small size, to try it out")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument(
            "--workers", type=_count, default=os.cpu_count() or 1, help="processes (default: all cores)"
        )
        return parser

    command(commands, "prepare-rig", "turn multi-camera recordings of walks into training pairs")
    about = "repeat an experiment of the papers"
    studies = commands.add_parser("study", help=about, description=about).add_subparsers(dest="study", required=True)
    command(studies, "camera-position", "how the error depends on where the camera is")
    command(studies, "rig-benchmark", "Chamfer distance and F1 by the number of views")
