"""From the likeliest shape to the one whose measurements are the likeliest."""

import numpy as np

from footgauge.shape.fit import Fit, stepped
from footgauge.shape.space import Shape, ShapeSpace
from footgauge.tape.measure import Tape

# The width is set by the outermost of several bumps, each of them uncertain. That is further out than the outermost
# point of their average, which is what the fit finds. In posterior standard deviations; the others stay as they are.
SHORTFALLS = {"length": 0.0, "width": 0.5, "ball_girth": 0.0}


def expected_shape(space: ShapeSpace, fit: Fit) -> tuple[Shape, np.ndarray]:
    """The least change of the fit that makes up the shortfalls, and each measurement's posterior spread in mm."""
    response, covariance = fit.tape_response(space)
    spreads_mm, held = np.sqrt(np.diag(covariance)), [Tape._fields.index(name) for name in SHORTFALLS]
    changes_mm = spreads_mm[held] * list(SHORTFALLS.values())
    step = response[:, held] @ np.linalg.solve(covariance[np.ix_(held, held)], changes_mm)
    return stepped(fit.shape, step), spreads_mm
