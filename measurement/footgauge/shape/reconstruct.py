"""From a completion to a fitted foot of a known side."""

from dataclasses import dataclass, replace

import numpy as np

from footgauge.capture.scan import Side
from footgauge.scene.isolated import IsolatedFoot
from footgauge.shape.complete import Completion
from footgauge.shape.fit import Fit, refine
from footgauge.shape.model import Model
from footgauge.shape.space import Shape
from footgauge.shape.start import from_extents

SURE_OF_SIDE = 4.0  # The network's log odds beyond which the other side is not tried.
COST_PER_LOG_ODDS = 6.0
# Rounds, as in `fit.ROUNDS`, for a start that is only roughly in place.
SEARCH_ROUNDS = ((0.25, 16.0), (0.25, 12.0), (0.25, 8.0), (0.35, 5.0), (0.5, 3.0), (1.0, 3.0))


@dataclass(frozen=True)
class Reconstruction:
    """Everything here is of a right foot: a left one has been mirrored."""

    side: Side
    foot: IsolatedFoot
    completed_mm: np.ndarray
    start: Shape
    fit: Fit


def reconstruct(model: Model, foot: IsolatedFoot, completion: Completion) -> Reconstruction:
    """Fit the side that the network names; where it is unsure fit both, and keep the better."""
    left_odds = completion.scores.get("left", 0.0)
    odds: dict[Side, float] = {"left": left_odds, "right": -left_odds}
    tried = [as_side(model, foot, completion, side) for side in odds if odds[side] > -SURE_OF_SIDE]
    return min(tried, key=lambda each: each.fit.cost - COST_PER_LOG_ODDS * odds[each.side] / 2)


def as_side(model: Model, foot: IsolatedFoot, completion: Completion, side: Side) -> Reconstruction:
    foot, completed = foot.mirrored() if side == "left" else foot, completion.as_right_foot(side)
    if model.solvers:
        start = completion.shape(model, side, foot.up_is_known)
    else:
        cloud = np.random.default_rng(0).permutation(completed).astype(np.float32)
        whole = replace(foot, points_mm=cloud, weights=np.full(len(cloud), 0.1, np.float32), sight=None)
        start = refine(model.space, whole, from_extents(model.space, cloud), 0, SEARCH_ROUNDS).shape
    return Reconstruction(side, foot, completed, start, refine(model.space, foot, start))
