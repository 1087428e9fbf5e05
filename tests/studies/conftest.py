import csv

import pytest

from footgauge_training.cli import main
from footgauge_training.rig.rehearsal import rehearse


@pytest.fixture(scope="session")
def walk(tmp_path_factory):
    """One simulated five-camera walk: its folder, what was prepared from it, and the true step."""
    out = tmp_path_factory.mktemp("walk")
    prepared, steps = rehearse(out, people=1, seed=0, workers=1)
    return out, prepared, steps["stranger000"]


@pytest.fixture
def command(capsys):
    """Runs `footgauge-train`, and returns its status, its output and its messages."""

    def run(*words):
        return main([*map(str, words), "--workers", "1"]), *capsys.readouterr()

    return run


@pytest.fixture
def rows_of():
    return lambda path: list(csv.DictReader(path.read_text().splitlines()))
