"""Gauss-Newton refinement of a shape and its pose against one scan."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from footgauge.geometry import cross, unit
from footgauge.scene.isolated import IsolatedFoot
from footgauge.shape.space import Shape, ShapeSpace
from footgauge.shape.terms import Gaps, Surface, depth_gaps, outline_gaps

Rounds = tuple[tuple[float, float], ...]

POSE = 7  # Three turns, three shifts and the log of the length come before the modes.
TILT, HEIGHT, SCALE = slice(0, 2), 5, 6
# Each round's share of the points, and the gap in mm beyond which a reading counts for less than half.
ROUNDS: Rounds = ((0.25, 4.0), (0.4, 2.2), (1.0, 1.6))
MIN_POINTS, MAX_POINTS = 300, 2500
# Heights, as shares of the length.
ANKLE_HEIGHT, LEG_HEIGHT, CAP_HEIGHT = 0.28, 0.43, 0.46
# A sole's creases, and tendons, cuffs and hems, should not bend the part of the foot that is measured.
HEED_BY_HEIGHT = ((0.01, 0.03, 0.2, 0.33), (0.08, 1.0, 1.0, 0.05))
# Neighbouring readings err together, so these spreads are wider than a single reading's.
SKIN_SD_MM = 1.0  # Detail that the modes lack.
NOISE_PER_FLOOR_SD = 3.0
LONE_NOISE_MM = 1.0  # With no floor to measure the noise on.
SINK_PER_MM, SMEAR_SD_PER_MM = 0.27, 1.5  # Times the square of the blur, at a rim.
OUTLINE_SD_MM = 0.65
COMPLETION_WEIGHT = 1.0  # Of the network's shape as a prior, beside the population's weight of one.
FLOOR_SD_MM, FLOOR_TILT_SD = 0.25, 0.002
UNSEEN_FLOOR_MM, UNSEEN_FLOOR_SD_MM = -1.0, 0.6  # A sole lies a little under the lowest reading of its edge.
FREE_TILT_SD, FREE_FLOOR_SD_MM = 0.2, 10.0
DAMPING = np.array([0, 0, 1e2, 1e-2, 1e-2, 0, 1e2])  # Holds still what a scan leaves open.


@dataclass(frozen=True)
class Fit:
    shape: Shape
    surface: Surface  # As last matched.
    depth: Gaps
    points_mm: np.ndarray  # The readings that `depth` indexes, and their weights.
    weights: np.ndarray
    cost: float  # Comparable between fits to one scan.
    factor: np.ndarray  # Upper Cholesky factor of the precision of pose and modes.

    def tape_response(self, space: ShapeSpace) -> tuple[np.ndarray, np.ndarray]:
        """The posterior covariance of the parameters with the six measurements, and of those with each other."""
        slopes = np.zeros((len(self.factor), len(space.tape_slopes)))
        slopes[SCALE] = space.mean_tape + space.tape_slopes @ self.shape.coefficients
        slopes[POSE:] = space.tape_slopes.T
        response = cho_solve((self.factor, False), slopes, check_finite=False) * self.shape.length_mm
        return response, slopes.T @ response * self.shape.length_mm


class Pulls(NamedTuple):
    """Springs on vertices."""

    vertex: np.ndarray
    direction: np.ndarray
    stiffness: np.ndarray
    stretch_mm: np.ndarray


class Match(NamedTuple):
    """One round's linear problem: what one scan and its floor ask of the pose and modes."""

    surface: Surface
    depth: Gaps
    points_mm: np.ndarray
    weights: np.ndarray
    misfit: float
    precision: np.ndarray
    force: np.ndarray

    def fit(self, shape: Shape, step: np.ndarray, factor: np.ndarray) -> Fit:
        cost = self.misfit + float(shape.coefficients @ shape.coefficients)
        return Fit(stepped(shape, step), self.surface, self.depth, self.points_mm, self.weights, cost, factor)


def refine(
    space: ShapeSpace,
    foot: IsolatedFoot,
    start: Shape,
    completion_weight: float = COMPLETION_WEIGHT,
    rounds: Rounds = ROUNDS,
) -> Fit:
    """Fit a right foot to `foot`, starting from `start` and keeping near it by `completion_weight`."""
    foot, shape = below_the_leg(foot, start), start
    for share, tolerance_mm in rounds:
        matched = match(space, foot, shape, share, tolerance_mm)
        add_shape_prior(matched.precision, matched.force, shape, start.coefficients, completion_weight)
        factor = cho_factor(matched.precision, overwrite_a=True, check_finite=False)[0]
        fit = matched.fit(shape, cho_solve((factor, False), matched.force, check_finite=False), factor)
        shape = fit.shape
    return fit


def below_the_leg(foot: IsolatedFoot, shape: Shape) -> IsolatedFoot:
    low = np.flatnonzero(foot.points_mm[:, 2] < LEG_HEIGHT * shape.length_mm)[:MAX_POINTS]
    return replace(foot, points_mm=foot.points_mm.take(low, 0), weights=foot.weights[low])


def match(space: ShapeSpace, foot: IsolatedFoot, shape: Shape, share: float, tolerance_mm: float) -> Match:
    """Match `share` of the readings, and the outline, with the surface of `shape`."""
    surface, total = _surface(space, shape, foot), len(foot.points_mm)
    count, heed = max(int(share * total), min(total, MIN_POINTS)), np.interp(space.mean[:, 2], *HEED_BY_HEIGHT)
    points, weights, reach_mm = foot.points_mm[:count], foot.weights[:count], 3 * tolerance_mm + 0.02 * shape.length_mm
    depth = depth_gaps(surface, points, reach_mm)
    sunk_mm, precision = _depth_errors(foot, surface)
    depth = depth._replace(outward_mm=depth.outward_mm + sunk_mm[depth.vertex])
    weight, misfit = _cauchy(depth, np.sqrt(weights) * (total / max(count, 1)), tolerance_mm, reach_mm)
    pulls = [_by_vertex(surface, depth, weight * (heed * precision)[depth.vertex])]
    if sight := foot.sight:
        rim = outline_gaps(surface, sight.picture.viewpoint, sight.outline, reach_mm, ANKLE_HEIGHT * shape.length_mm)
        weight, rim_misfit = _cauchy(rim.gaps, np.ones(len(sight.outline.normals)), tolerance_mm, reach_mm)
        stiffness = weight * rim.firmness * heed[rim.gaps.vertex] / OUTLINE_SD_MM**2
        pulls.append(Pulls(rim.gaps.vertex, rim.directions, stiffness, rim.gaps.outward_mm))
        misfit += rim_misfit
    precision, force = _normal_equations(space, shape, surface, Pulls(*map(np.concatenate, zip(*pulls, strict=True))))
    _add_floor_prior(precision, force, foot, shape)
    return Match(surface, depth, points, weights, float(misfit), precision, force)


def add_shape_prior(
    precision: np.ndarray, force: np.ndarray, shape: Shape, completed: np.ndarray, completion_weight: float
) -> None:
    """Hold the modes, which come last, near the population's mean and the `completed` coefficients."""
    modes = np.arange(len(force) - len(completed), len(force))
    precision[modes, modes] += 1 + completion_weight
    force[modes] += completion_weight * completed - (1 + completion_weight) * shape.coefficients


def _surface(space: ShapeSpace, shape: Shape, foot: IsolatedFoot) -> Surface:
    vertices = space.own_vertices_mm(shape) @ shape.rotation.T.astype(np.float32) + shape.shift_mm.astype(np.float32)
    normals, facing = unit(space.topology.vertex_normals(vertices)), None
    if foot.sight:
        toward_eye = unit(foot.sight.picture.viewpoint.eye_mm.astype(np.float32) - vertices)
        facing = np.einsum("ij,ij->i", normals, toward_eye)
    facet_depth = space.facet_depth * np.float32(shape.length_mm)
    return Surface(vertices, normals, facet_depth, space.mean[:, 2] < CAP_HEIGHT, facing)


def _depth_errors(foot: IsolatedFoot, surface: Surface) -> tuple[np.ndarray, np.ndarray | float]:
    """For each vertex, how far blur sinks its readings under the skin, and their precision.

    Noise runs along the ray, so it hardly moves a grazing surface; blur moves that most.
    """
    noise_mm = LONE_NOISE_MM if foot.floor_sd_mm is None else NOISE_PER_FLOOR_SD * foot.floor_sd_mm
    if foot.sight is None or surface.facing is None:
        return np.zeros(len(surface.normals)), 1 / (SKIN_SD_MM**2 + noise_mm**2)
    facing = np.maximum(surface.facing, 0)
    smear_mm2 = (foot.sight.blur_mm * (1 - facing)) ** 2
    return SINK_PER_MM * smear_mm2, 1 / (SKIN_SD_MM**2 + (noise_mm * facing) ** 2 + (SMEAR_SD_PER_MM * smear_mm2) ** 2)


def _cauchy(gaps: Gaps, trust: np.ndarray, tolerance_mm: float, reach_mm: float) -> tuple[np.ndarray, float]:
    """Each matched reading's weight under a Cauchy loss, and that loss with the unmatched readings in it."""
    matched, excess = trust[gaps.reading], 1 + (gaps.outward_mm / tolerance_mm) ** 2
    loss = matched @ np.log(excess) + (trust.sum() - matched.sum()) * np.log1p((reach_mm / tolerance_mm) ** 2 / 4)
    return matched / excess, tolerance_mm**2 * loss


def _by_vertex(surface: Surface, gaps: Gaps, weight: np.ndarray) -> Pulls:
    """One spring for each vertex that is pulled, however many readings pull it."""
    stiffness, force = np.bincount(gaps.vertex, weight), np.bincount(gaps.vertex, weight * gaps.outward_mm)
    pulled = np.flatnonzero(stiffness)
    return Pulls(pulled, surface.normals.take(pulled, 0), stiffness[pulled], force[pulled] / stiffness[pulled])


def _normal_equations(space: ShapeSpace, shape: Shape, surface: Surface, pulls: Pulls) -> tuple[np.ndarray, np.ndarray]:
    root = np.sqrt(pulls.stiffness).astype(np.float32)
    directions = pulls.direction * root[:, None]
    arms = surface.vertices_mm.take(pulls.vertex, 0) - shape.shift_mm.astype(np.float32)
    own_directions = directions @ (shape.rotation * shape.length_mm).astype(np.float32)
    rows = np.empty((len(root), POSE + space.mode_count), np.float32)
    rows[:, :3], rows[:, 3:6] = cross(arms, directions), directions
    rows[:, SCALE] = np.einsum("ij,ij->i", arms, directions)
    np.matmul(own_directions[:, None], space.modes.take(pulls.vertex, 0), out=rows[:, None, POSE:])
    precision = (rows.T @ rows).astype(float)
    precision.flat[:: len(precision) + 1] *= 1 + 1e-5  # Single precision's rounding must not make it indefinite.
    return precision, ((pulls.stretch_mm * root).astype(np.float32) @ rows).astype(float)


def _add_floor_prior(precision: np.ndarray, force: np.ndarray, foot: IsolatedFoot, shape: Shape) -> None:
    if foot.floor_sd_mm is not None:
        tilt_sd, floor_mm, floor_sd_mm = FLOOR_TILT_SD, 0.0, FLOOR_SD_MM
    elif foot.up_is_known:
        tilt_sd, floor_sd_mm = FLOOR_TILT_SD, UNSEEN_FLOOR_SD_MM
        floor_mm = UNSEEN_FLOOR_MM - foot.hidden_height * shape.length_mm
    else:
        tilt_sd, floor_mm, floor_sd_mm = FREE_TILT_SD, 0.0, FREE_FLOOR_SD_MM
    stiffness, gap = DAMPING.copy(), np.zeros(POSE)
    stiffness[TILT], stiffness[HEIGHT] = tilt_sd**-2, floor_sd_mm**-2
    gap[TILT], gap[HEIGHT] = (shape.rotation[1, 2], -shape.rotation[0, 2]), floor_mm - shape.shift_mm[2]
    precision[:POSE, :POSE] += np.diag(stiffness)
    force[:POSE] += stiffness * gap


def stepped(shape: Shape, step: np.ndarray) -> Shape:
    half_turn = cross(step[:3] / 2, np.eye(3))  # Cayley's transform makes an exact rotation of it.
    return Shape(
        shape.coefficients + step[POSE:],
        shape.length_mm * float(np.exp(np.clip(step[SCALE], -0.2, 0.2))),
        np.linalg.solve(np.eye(3) + half_turn, np.eye(3) - half_turn) @ shape.rotation,
        shape.shift_mm + step[3:6],
    )
