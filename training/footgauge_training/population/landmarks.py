"""Which template vertex each of the network's output points learns to be."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from footgauge.geometry import principal_axes

LEG_MM = 112.0  # The template's last stretch of leg is rarely seen and never measured.


def choose_landmarks(vertices_mm: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """`count` vertices for a right foot, and the same ones in the order that serves a left foot.

    Neighbours in the list are neighbours on the foot, as the children of one point must be. Point i of a left foot
    lies near point i of a right one, so doubt about the side does not fold the completion flat.
    """
    gaps = np.where(vertices_mm[:, 2] < LEG_MM, np.inf, -1.0)
    chosen = [int(vertices_mm[:, 0].argmax())]
    while len(chosen) < count:
        gaps = np.minimum(gaps, np.linalg.norm(vertices_mm - vertices_mm[chosen[-1]], axis=1))
        chosen.append(int(gaps.argmax()))
    right = _halved(vertices_mm, np.array(chosen))
    points = vertices_mm[right] - vertices_mm[right].mean(0)
    return right, right[linear_sum_assignment(cdist(points, points * [1, -1, 1], "sqeuclidean"))[1]]


def _halved(vertices_mm: np.ndarray, group: np.ndarray) -> np.ndarray:
    if len(group) <= 2:
        return group
    group = group[np.argsort(vertices_mm[group] @ principal_axes(vertices_mm[group])[1][2])]
    return np.concatenate([_halved(vertices_mm, half) for half in np.array_split(group, 2)])
