from dataclasses import replace

import numpy as np
import pytest

from footgauge_training.manifest import Pair, write_cloud, write_manifest
from footgauge_training.studies import rig_scores
from footgauge_training.studies.results import mean_of, where


def numbers(rows, column, **wanted):
    return mean_of([{column: float(row[column])} for row in where(rows, **wanted)], column)


@pytest.fixture
def pairs(walk):
    """The subsets of two frames in which the foot is flat on the plate."""
    return walk[1].pairs[11 * 8 : 11 * 10]


def test_scores_come_by_the_number_of_views(pairs, tmp_path, command, rows_of):
    (broken := tmp_path / "broken.ply").write_text("ply\n")
    held_out = [replace(pair, split="test") for pair in [*pairs[:11], replace(pairs[0], partial=broken)]]
    write_manifest(manifest := tmp_path / "pairs.csv", held_out + pairs[11:])
    for _ in range(2):
        status, summary, messages = command("study", "rig-benchmark", "--manifest", manifest, "--out", tmp_path)
        assert status == 0
        assert "Scored 11 of 12 pairs" in summary
        assert "broken.ply" in messages
    assert all(part in summary for part in ("| network | 3 | 4 |", "F1 at 0.1% | F1 at 1%"))
    rows = rows_of(tmp_path / "scores.csv")
    alone = [numbers(rows, "cd_l1_mm", route="input alone", views=views) for views in "432"]
    assert alone == sorted(alone)
    assert numbers(rows, "cd_l1_mm", route="truth, sampled again") < alone[0]
    assert numbers(rows, "cd_l1_mm", route="network", views="2") < min(alone[2], 5)
    assert (tmp_path / "scores.png").read_bytes().startswith(b"\x89PNG")


def test_the_threshold_is_a_share_of_the_true_clouds_diagonal(tmp_path, command, rows_of):
    """A box of 240 by 120 by 80 mm has a diagonal of 280, so a shift of 2 mm lies between 0.7% and 0.72%."""
    lattice = np.mgrid[10:251:20, 0:121:20, 0:81:20].reshape(3, -1).T.astype(float)
    pair = Pair(tmp_path / "shifted.ply", tmp_path / "lattice.ply", person="=1+1")
    write_cloud(pair.partial, lattice + np.array([2, 0, 0]))
    write_cloud(pair.complete, lattice)
    write_manifest(manifest := tmp_path / "pairs.csv", [pair])
    flags = ["study", "rig-benchmark", "--manifest", manifest, "--out", tmp_path]
    status, summary, _ = command(*flags, "--threshold", "0.7", "0.72%")
    assert status == 0
    assert "| input alone | unstated | 1 | 2.00 | 8.00 | 0.000 | 1.000 |" in summary
    assert rows_of(tmp_path / "scores.csv")[0]["person"] == "'=1+1"

    status, _, messages = command(*flags)
    assert (status, (tmp_path / "summary.md").read_text().strip()) == (1, summary.strip())
    assert "differs in: threshold" in messages


def test_an_interrupted_run_scores_only_what_is_left(pairs, tmp_path, command, monkeypatch):
    write_manifest(manifest := tmp_path / "pairs.csv", [pairs[0], pairs[11]])
    flags, score, scored = ["study", "rig-benchmark", "--manifest", manifest, "--out"], rig_scores._score_frame, []
    unbroken = command(*flags, tmp_path / "unbroken")

    def interrupted_once(benchmark, frame):
        scored.append(frame[0].complete.resolve())
        if len(scored) == 2:
            raise KeyboardInterrupt
        return score(benchmark, frame)

    monkeypatch.setattr(rig_scores, "_score_frame", interrupted_once)
    assert command(*flags, tmp_path / "resumed")[0] == 130
    assert command(*flags, tmp_path / "resumed") == unbroken
    write_cloud(changed := tmp_path / "changed.ply", pairs[1].load()[0])
    write_manifest(manifest, [replace(pairs[0], partial=changed), pairs[11]])
    assert command(*flags, tmp_path / "resumed") != unbroken
    assert scored == [pairs[index].complete for index in (0, 11, 11, 0)]


def test_without_a_manifest_a_rig_is_simulated(tmp_path, command, monkeypatch):
    monkeypatch.setattr("footgauge_training.studies.commands.QUICK_FRAMES", 1)
    status, summary, _ = command("study", "rig-benchmark", "--quick", "--out", tmp_path)
    assert status == 0
    assert "Simulated walks of 1 foot" in summary
    assert "Scored 11 of 11 pairs" in summary
