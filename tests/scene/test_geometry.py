import numpy as np
import pytest
from scipy.spatial.distance import cdist

from footgauge.geometry import nearest


@pytest.mark.parametrize("count", [1, 900, 4000])
def test_nearest_finds_the_nearest_target_of_few_or_many(count):
    points, targets = np.random.default_rng(count).uniform(3000, 3300, (2, count, 3))
    gaps = np.linalg.norm(points - targets[nearest(points, targets)], axis=1)
    assert gaps == pytest.approx(cdist(points, targets).min(1), abs=0.01)
