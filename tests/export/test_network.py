from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist

from footgauge_export import SLIM, SnowflakeNet, chamfer_l1
from footgauge_export.parity import probe_clouds
from footgauge_export.sampling import farthest_points, gather_rows, nearest_rows, pool_max, sample_farthest


def clouds(count, points, seed=0):
    return torch.from_numpy(probe_clouds(count, points, seed))


def test_slim_doubles_its_seeds_three_times_and_stays_float32_under_autocast():
    with torch.autocast("cpu", torch.bfloat16):
        completion = SnowflakeNet(SLIM)(clouds(2, 512))
    assert [stage.shape for stage in completion.stages] == [(2, count, 3) for count in (64, 128, 256, 512)]
    assert completion.scores.shape == (2, 8)
    assert {tensor.dtype for tensor in (*completion.stages, completion.scores)} == {torch.float32}


@pytest.mark.parametrize("merged_count", [None, 24])
def test_a_cloud_is_completed_alike_alone_and_in_a_batch(tiny_config, merged_count):
    torch.manual_seed(0)
    network, batch = SnowflakeNet(replace(tiny_config, merged_count=merged_count)), clouds(3, 64)
    torch.testing.assert_close(network(batch).stages[-1][2:], network(batch[2:]).stages[-1])


def test_children_are_adjacent_and_within_their_reach(tiny_config):
    network = SnowflakeNet(replace(tiny_config, up_factors=(1, 3), radius=1000.0))
    _, parents, children = network(clouds(2, 64)).stages
    assert 0 < (children - parents.repeat_interleave(3, 1)).abs().max() <= 1.001e-3


def test_the_chamfer_loss_trains_an_unordered_network(tiny_config):
    torch.manual_seed(0)
    network, partial = SnowflakeNet(replace(tiny_config, merged_count=24, radius=1.0)), clouds(4, 64)
    optimizer, losses = torch.optim.AdamW(network.parameters(), 2e-3), []
    for _ in range(40):
        loss = sum(chamfer_l1(stage, -partial) for stage in network(partial).stages)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    assert losses[-1] < 0.6 * losses[0]


def test_chamfer_is_the_mean_of_both_mean_distances():
    first, second = clouds(3, 40), clouds(3, 70, seed=1)
    distances = np.array(list(map(cdist, first, second)))
    assert chamfer_l1(first, second) == pytest.approx((distances.min(1).mean() + distances.min(2).mean()) / 2, 1e-4)


def test_chamfer_has_a_gradient_where_points_coincide():
    points = clouds(1, 20).requires_grad_()
    chamfer_l1(points, points.detach()).backward()
    assert points.grad.isfinite().all()


@pytest.mark.parametrize("autocast", [False, True])
@pytest.mark.parametrize("point_count", [5, 64, 257])
def test_neighbours_are_the_nearest_points_of_the_same_cloud(autocast, point_count):
    centres, points = clouds(3, 20), clouds(3, point_count, seed=1)
    with torch.autocast("cpu", torch.bfloat16, enabled=autocast):
        found = (gather_rows(points, nearest_rows(centres, points, 5)) - centres).norm(dim=-1)
    wanted = np.sort(list(map(cdist, centres, points)))[..., :5]
    np.testing.assert_allclose(np.sort(found.permute(1, 2, 0)), wanted, atol=1e-4)


def test_sampling_starts_at_the_first_point_and_then_shuns_the_origin():
    points = torch.tensor([[[1.0, 0, 0], [0.01, 0, 0], [0.9, 0, 0], [0.5, 0, 0]]])
    assert farthest_points(points, 3).tolist() == [[0, 3, 2]]


@pytest.mark.parametrize("seed", range(3))
def test_sampling_a_sample_takes_its_prefix(seed):
    sample = sample_farthest(clouds(2, 300, seed), 100)
    assert torch.equal(sample_farthest(sample, 30), sample[:, :30])


def test_max_pooling_is_the_same_in_training():
    features = torch.randn(5, 2, 7, 3)
    assert torch.equal(pool_max(features.clone().requires_grad_()), features.amax(0))
