"""What must not change an answer."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from simulated import answer, shoot, values

SAME_MM = np.array([1, 1, 0.5, 2])


@pytest.fixture(scope="module")
def scan():
    return shoot(sensor="stereo", seed=2)[1].scan


@pytest.fixture(scope="module")
def reference(scan, model):
    return answer(scan, model)


def test_the_same_scan_gives_the_same_answer(scan, model, reference):
    assert answer(scan, model) == reference


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.integers(0, 2**31))
def test_axes_origin_and_point_order_change_nothing(scan, model, reference, seed):
    rng = np.random.default_rng(seed)
    turn, origin = Rotation.random(rng=rng).as_matrix(), rng.normal(0, 500, 3)
    points = np.ascontiguousarray(rng.permutation(turn @ scan.points_mm + origin[:, None], axis=1), "f4")
    reply = answer(replace(scan, points_mm=points, eye_mm=origin, look=turn @ scan.look), model)
    assert reply.side == reference.side
    assert (np.abs(values(reply) - values(reference)) <= SAME_MM).all(), values(reply) - values(reference)


def test_a_mirror_swaps_the_side_and_nothing_else(scan, model, reference):
    reply = answer(replace(scan, points_mm=scan.points_mm * np.array([[-1], [1], [1]], "f4")), model)
    assert (reference.side, reply.side) == ("right", "left")
    assert (np.abs(values(reply) - values(reference)) <= 1.5 * SAME_MM).all()


def test_a_wrongly_stated_side_is_warned_of_and_spoils_no_measurement(scan, model, reference):
    reply = answer(replace(scan, side="left"), model)
    assert (reply.side, reply.measurements) == ("left", reference.measurements)
    assert "looks like a right foot" in reply.warnings[0]
