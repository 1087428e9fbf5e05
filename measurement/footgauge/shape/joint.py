"""One shape fitted to several scans. Each has its own pose and scale, and all share the modes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from footgauge.capture.scan import Placement
from footgauge.geometry import frame_with_z
from footgauge.scene.isolated import IsolatedFoot
from footgauge.shape.fit import COMPLETION_WEIGHT, POSE, SCALE, Fit, Rounds, add_shape_prior, below_the_leg, match
from footgauge.shape.reconstruct import Reconstruction
from footgauge.shape.space import Shape, ShapeSpace

FREE_ROUNDS: Rounds = ((0.4, 3.5), (0.5, 2.5), (0.6, 1.8))
# Stated poses join in once the scans have found their own, by which to judge them.
PLACED_ROUNDS: Rounds = ((0.6, 1.6), (1.0, 1.6))
SCALE_SD = 0.004  # Between one scan and another.
MAX_POSE_GAP_MM = 12.0
LEVER_MM = 150.0  # A turn counts for as much as it moves a point this far away.


@dataclass(frozen=True)
class Jointly:
    fits: list[Fit]  # Each carries the posterior of the first scan's pose and the modes.
    misplaced: list[int]  # The scans whose stated pose puts the foot somewhere else, and was not used.


def refine_jointly(
    space: ShapeSpace, found: Sequence[Reconstruction], placements: Sequence[Placement | None], shares: np.ndarray
) -> Jointly:
    """Fit one foot to scans that were each fitted alone. `shares` says how much of each scan is new."""
    feet, size = [below_the_leg(each.foot, each.start) for each in found], POSE * len(found) + space.mode_count
    coefficients = np.average([each.fit.shape.coefficients for each in found], 0, shares)
    completed = np.average([each.start.coefficients for each in found], 0, shares)
    shapes = [replace(each.fit.shape, coefficients=coefficients) for each in found]
    # With the first scan's pose next to the modes, the factor's last block is their marginal.
    poses = np.arange(POSE * len(found)).reshape(-1, POSE)[::-1]
    columns = [np.r_[pose, POSE * len(found) : size] for pose in poses]
    floors = {at: _floor(feet[at], placement) for at, placement in enumerate(placements) if placement}
    misplaced = list[int]()
    for number, (share, tolerance_mm) in enumerate(FREE_ROUNDS + PLACED_ROUNDS):
        matches = [match(space, *pair, share, tolerance_mm) for pair in zip(feet, shapes, strict=True)]
        precision, force = np.zeros((size, size)), np.zeros(size)
        for own, matched, weight in zip(columns, matches, shares, strict=True):
            precision[np.ix_(own, own)] += weight * matched.precision
            force[own] += weight * matched.force
        add_shape_prior(precision, force, shapes[0], completed, COMPLETION_WEIGHT)
        if number == len(FREE_ROUNDS):
            misplaced = _misplaced(floors, shapes)
        placed = [at for at in floors if at not in misplaced and number >= len(FREE_ROUNDS)]
        ties = [(0, at, *_scale_tie(shapes[0], shapes[at])) for at in range(1, len(found))]
        ties += [(placed[0], at, *_pose_tie(floors, shapes, placed[0], at)) for at in placed[1:]]
        for first, second, rows, gaps in ties:
            both = np.r_[poses[first], poses[second]]
            precision[np.ix_(both, both)] += rows.T @ rows
            force[both] -= rows.T @ gaps
        factor = cho_factor(precision, overwrite_a=True, check_finite=False)[0]
        step, marginal = cho_solve((factor, False), force, check_finite=False), factor[np.ix_(columns[0], columns[0])]
        fits = [each.fit(shape, step[own], marginal) for each, shape, own in zip(matches, shapes, columns, strict=True)]
        shapes = [fit.shape for fit in fits]
    return Jointly(fits, misplaced)


def mean_shape(found: Sequence[Reconstruction], shares: np.ndarray) -> Shape:
    """The first scan's shape, at the mean of the scales, and on the mean of the floors that were seen."""
    shapes, seen = [each.fit.shape for each in found], np.array([each.foot.floor_sd_mm is not None for each in found])
    first = replace(shapes[0], length_mm=float(np.average([shape.length_mm for shape in shapes], 0, shares)))
    if not seen[0]:
        return first
    *up, height_mm = np.average([[*shape.rotation[2], shape.shift_mm[2]] for shape in shapes], 0, shares * seen)
    rotation = frame_with_z(np.array(up), first.rotation[0])
    return replace(first, rotation=rotation, shift_mm=np.r_[first.shift_mm[:2], height_mm])


def _floor(foot: IsolatedFoot, scan: Placement) -> Placement:
    """Where the foot's floor frame lies in the world."""
    rotation = scan.rotation @ foot.rotation.T
    return Placement(rotation, scan.shift_mm - rotation @ foot.shift_mm, scan.error_mm)


def _pose_gaps_mm(floors: dict[int, Placement], shapes: list[Shape], first: int, second: int) -> np.ndarray:
    """(6,) In the world: the turn and the shift from the second scan's heel to the first's."""
    (turn, heel), (other_turn, other_heel) = (
        (floors[at].rotation @ shapes[at].rotation, floors[at].rotation @ shapes[at].shift_mm + floors[at].shift_mm)
        for at in (first, second)
    )
    between = turn @ other_turn.T
    sines = (between - between.T)[[2, 0, 1], [1, 2, 0]]
    half_turn = sines / max(1 + np.trace(between), 1e-6)  # The tangent of half the angle, along the axis.
    return np.r_[2 * LEVER_MM * half_turn, heel - other_heel]


def _misplaced(floors: dict[int, Placement], shapes: list[Shape]) -> list[int]:
    """The scans outside the largest group whose poses agree; all of them, if no two do."""

    def agree(first: int, second: int) -> bool:
        allowed_mm = MAX_POSE_GAP_MM + 2 * np.hypot(floors[first].error_mm, floors[second].error_mm)
        return bool(np.linalg.norm(_pose_gaps_mm(floors, shapes, first, second)) < allowed_mm)

    group = max(([second for second in floors if agree(first, second)] for first in floors), key=len, default=[])
    return [at for at in floors if len(floors) > 1 and (len(group) < 2 or at not in group)]


def _scale_tie(first: Shape, second: Shape) -> tuple[np.ndarray, np.ndarray]:
    rows = np.zeros((1, 2 * POSE))
    rows[0, [SCALE, POSE + SCALE]] = 1, -1
    return rows / SCALE_SD, np.log([first.length_mm / second.length_mm]) / SCALE_SD


def _pose_tie(
    floors: dict[int, Placement], shapes: list[Shape], first: int, second: int
) -> tuple[np.ndarray, np.ndarray]:
    """A spring between two scans' feet that slackens as it stretches: a foot may move, and tracking may drift."""
    gaps_mm, rows = _pose_gaps_mm(floors, shapes, first, second), np.zeros((6, 2 * POSE))
    for start, at, sign in ((0, first, 1), (POSE, second, -1)):
        rotation = sign * floors[at].rotation
        # A left foot's floor frame is mirrored, which reverses its turns.
        rows[:3, start : start + 3] = LEVER_MM * np.linalg.det(floors[at].rotation) * rotation
        rows[3:, start + 3 : start + 6] = rotation
    spread_mm = np.sqrt((floors[first].error_mm ** 2 + floors[second].error_mm ** 2) / 2 + (gaps_mm**2).mean())
    return rows / spread_mm, gaps_mm / spread_mm
