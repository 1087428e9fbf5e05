import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footgauge_training.studies.metrics import Gaps
from footgauge_training.studies.people import split_people
from footgauge_training.studies.position_tables import difference
from footgauge_training.studies.position_trials import network_errors

# The predicted points lie 1 and 3 from the truth, and the true ones 1, 3 and 5 from the prediction.
PREDICTED = np.array([[0.0, 0, 1], [10, 3, 0]])
TRUE = np.array([[0.0, 0, 0], [10, 0, 0], [14, 0, 0]])


def test_the_chamfer_distances_are_the_papers():
    gaps = Gaps.between(PREDICTED, TRUE)
    assert gaps.chamfer_l1 == pytest.approx((4 / 2 + 9 / 3) / 2)
    assert gaps.chamfer_l2 == pytest.approx(10 / 2 + 35 / 3)


@pytest.mark.parametrize(("threshold", "f1"), [(1, 0), (2, 2 / 5), (3, 2 / 5), (4, 4 / 5), (6, 1)])
def test_f1_counts_points_strictly_inside_the_threshold(threshold, f1):
    assert Gaps.between(PREDICTED, TRUE).f1(threshold) == pytest.approx(f1)


def test_the_single_view_papers_distance_is_a_sum_on_a_foot_of_length_one():
    truth = np.mgrid[0:64, 0:32, 0:1].reshape(3, -1).T * 200 / 63
    errors = network_errors(truth + np.array([0, 0, 2]), truth)
    assert errors["network_cd"] == pytest.approx(2 * 2048 * 0.01**2)
    errors = network_errors(truth * [1.01, 1, 1], truth)
    assert (errors["network_length_error_mm"], errors["network_width_error_mm"]) == pytest.approx((2, 0))


def test_a_difference_is_bold_when_its_interval_excludes_zero():
    """The standard error is 0.707, and Student's t with four degrees of freedom is 2.776."""
    assert difference([1, 2, 3, 4, 5, np.nan]) == "**+3.00 ±1.96**"
    assert difference([-3, -2, -1, 0, 1]) == "-1.00 ±1.96"
    assert difference([1, 2]) == "+1.50"


@settings(deadline=None, derandomize=True)
@given(st.integers(1, 60), st.integers(0, 9))
def test_people_are_split_in_the_shares_asked_for_whatever_their_order(count, seed):
    people = [f"p{index}" for index in range(count)]
    splits = split_people(people * 2, 0.1, 0.2, seed)
    assert splits == split_people(people[::-1], 0.1, 0.2, seed)
    assert set(splits) == set(people)
    assert set(splits.values()) == set(("train", "test", "validation")[:count])
    assert abs(list(splits.values()).count("test") - 0.2 * count) < 1
