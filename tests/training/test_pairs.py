"""Training on a manifest's partial and complete clouds."""

import re
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
import trimesh

import footgauge
from footgauge_export import SnowflakeNet, chamfer_l1, load_checkpoint
from footgauge_training import pairs
from footgauge_training.cli import main
from footgauge_training.manifest import Pair, write_cloud, write_manifest
from footgauge_training.studies.people import strangers


@pytest.fixture
def listed(tmp_path):
    """Both sides of three feet. The last person's second row leaves its split to the first."""
    rows = []
    for foot, splits in zip(strangers(3, 0), [("train", ""), ("", ""), ("test", "")], strict=True):
        points = trimesh.sample.sample_surface(trimesh.Trimesh(foot.vertices_mm, foot.faces), 3000, seed=0)[0]
        write_cloud(complete := tmp_path / f"{foot.person}.ply", points)
        for sign, split in zip((1, -1), splits, strict=True):
            write_cloud(partial := tmp_path / f"{foot.person}{sign:+}.ply", points[sign * points[:, 1] > 0])
            rows.append(Pair(partial, complete, foot.person, split=split))
    return rows


def train_pairs(folder, rows, *flags):
    write_manifest(folder / "pairs.csv", rows)
    return main(["train-pairs", *map(str, [folder / "pairs.csv", "--out", folder / "run", *flags])])


def test_the_loss_is_the_mean_unsquared_distance_both_ways():
    one, two = torch.tensor([[[0.0, 0, 0]]]), torch.tensor([[[3.0, 4, 0], [0, 0, 1]]])
    assert chamfer_l1(one, two) == pytest.approx((1 + (5 + 1) / 2) / 2)


def test_the_paper_preset_is_the_paper_s_recipe():
    paper = pairs.PRESETS["paper"]
    network = SnowflakeNet(paper.config)
    assert network(torch.rand(1, paper.input_points, 3)).stages[-1].shape == (1, 2048, 3)
    assert sum(weight.numel() for weight in network.parameters()) == pytest.approx(19.3e6, rel=0.01)
    assert (paper.input_points, paper.steady_rate, paper.batch_size, paper.epochs) == (1024, 1e-3, 20, 400)
    assert list(map(type, paper.optimizers(network))) == [torch.optim.Adam]


def test_a_run_learns_resumes_skips_bad_rows_and_exports(listed, tmp_path, capsys, monkeypatch):
    small = replace(pairs.UNORDERED, levels=pairs.UNORDERED.levels[1:], merged_count=64, up_factors=(2,))
    monkeypatch.setitem(pairs.PRESETS, "paper", replace(pairs.PRESETS["paper"], config=small))
    (tmp_path / "broken.ply").write_text("ply")
    rows = [*listed, replace(listed[0], partial=tmp_path / "broken.ply")]
    with monkeypatch.context() as patch:
        patch.setattr(pairs, "export_trained", Mock(side_effect=KeyboardInterrupt))
        assert train_pairs(tmp_path, rows, "--preset", "Paper", "--steps", 1) == 130
    assert train_pairs(tmp_path, rows, "--preset", "paper", "--steps", 25) == 0
    said = capsys.readouterr()
    assert "broken.ply" in said.err
    untrained_mm, _, held_out_mm = map(float, re.findall(r"(\S+) mm", said.out))
    assert "on 2 test pairs" in said.out
    assert held_out_mm < untrained_mm / 2
    optimizer = load_checkpoint(tmp_path / "run" / "checkpoint.pt")[2]["optimizers"][0]
    assert (optimizer["state"][0]["step"], optimizer["param_groups"][0]["lr"]) == (25, 1e-3)
    completer = footgauge.load_model(tmp_path / "run" / "model.onnx").completer
    assert np.isfinite(completer.complete(np.random.default_rng(0).uniform(0, 100, (1, 1024, 3)))[0]).all()
    assert train_pairs(tmp_path, listed[1:], "--preset", "paper") == 1
    assert "differs in: pairs" in capsys.readouterr().err


def test_a_person_in_two_splits_is_refused(listed, tmp_path, capsys):
    assert train_pairs(tmp_path, [*listed[:-1], replace(listed[-1], split="train")]) == 1
    assert "both the train and the test split" in capsys.readouterr().err
