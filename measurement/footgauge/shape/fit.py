"""Gauss-Newton refinement of a shape and its pose against one scan."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.transform import Rotation

from footgauge.geometry import cross, unit
from footgauge.scene.isolated import IsolatedFoot
from footgauge.shape.space import Shape, ShapeSpace
from footgauge.shape.terms import Gaps, Surface, depth_gaps, outline_gaps

POSE = 7  # Three turns, three shifts and the log of the length come before the modes.
TILT, HEIGHT, SCALE = slice(0, 2), 5, 6
LEG_HEIGHT = 0.46  # Of the length: the template's cap lies above this.
# Each round's share of the points, and the gap in mm beyond which a reading counts for less than half.
ROUNDS = ((0.25, 5.0), (0.35, 3.0), (0.5, 2.0), (1.0, 1.6), (1.0, 1.6))
MAX_POINTS = 1800
ANKLE_HEED = ((0.2, 0.33), (1.0, 0.05))  # By height. Tendons, cuffs and hems there should not bend the foot below.
# Neighbouring readings err together, so these are wider than a single reading's noise.
SKIN_SD_MM = 1.0
NOISE_FACTOR = 3.0
SMEAR_FACTOR = 0.8
LONE_NOISE_MM = 1.5
OUTLINE_SD_MM = 0.6
OUTLINE_SD_PER_SPACING = 0.18
COMPLETION_WEIGHT = 0.5  # Of the network's shape as a prior, beside the population's weight of one.
FLOOR_SD_MM, FLOOR_TILT_SD = 0.25, 0.002
UNSEEN_FLOOR_MM, UNSEEN_FLOOR_SD_MM = -0.6, 0.6
FREE_TILT_SD, FREE_FLOOR_SD_MM = 0.2, 10.0
DAMPING = np.array([0, 0, 1e2, 1e-2, 1e-2, 0, 1e2])  # Holds still what a scan leaves open.


@dataclass(frozen=True)
class Fit:
    shape: Shape
    surface: Surface  # As last matched; `depth` and `outline` refer to it.
    depth: Gaps
    outline: Gaps | None
    points_mm: np.ndarray  # The readings that `depth` indexes, and their weights.
    weights: np.ndarray
    cost: float  # Comparable between fits to one scan.
    factor: np.ndarray  # Upper Cholesky factor of the precision of pose and modes.

    def spread(self, slopes: np.ndarray) -> np.ndarray:
        """The posterior standard deviation of quantities with these (n, 1 + k) slopes in log length and modes."""
        padded = np.pad(slopes, ((0, 0), (SCALE, 0))).T
        return np.sqrt((padded * cho_solve((self.factor, False), padded, check_finite=False)).sum(0))


def surface_of(space: ShapeSpace, shape: Shape, foot: IsolatedFoot) -> Surface:
    vertices = space.own_vertices_mm(shape) @ shape.rotation.T.astype(np.float32) + shape.shift_mm.astype(np.float32)
    normals, facing = unit(space.topology.vertex_normals(vertices)), None
    if foot.sight:
        toward_eye = unit(foot.sight.picture.viewpoint.eye_mm.astype(np.float32) - vertices)
        facing = np.einsum("ij,ij->i", normals, toward_eye)
    facet_depth = space.facet_depth * np.float32(shape.length_mm)
    return Surface(vertices, normals, facet_depth, space.mean[:, 2] < LEG_HEIGHT, facing)


def refine(
    space: ShapeSpace,
    foot: IsolatedFoot,
    start: Shape,
    completion_weight: float | None = None,
    rounds: tuple[tuple[float, float], ...] | None = None,
) -> Fit:
    """Fit a right foot to `foot`, starting from `start` and keeping near it by `completion_weight`."""
    completion_weight = COMPLETION_WEIGHT if completion_weight is None else completion_weight
    rounds = rounds or ROUNDS
    low = foot.points_mm[:, 2] < (LEG_HEIGHT - 0.03) * start.length_mm
    points, weights = foot.points_mm[low][:MAX_POINTS], foot.weights[low][:MAX_POINTS]
    shape = start
    heed = np.interp(space.mean[:, 2], *ANKLE_HEED)
    for share, tolerance_mm in rounds:
        surface, count = surface_of(space, shape, foot), max(int(share * len(points)), min(len(points), 300))
        reach_mm = 3 * tolerance_mm + 0.02 * shape.length_mm
        depth, outline = depth_gaps(surface, points[:count], reach_mm), None
        trust = np.sqrt(weights[:count]) * (len(points) / max(count, 1))
        pulls = [_robust(depth, trust, tolerance_mm, reach_mm, _depth_precision(foot, surface))]
        if sight := foot.sight:
            outline = outline_gaps(surface, sight.picture.viewpoint, sight.outline, reach_mm)
            sd_mm = np.hypot(OUTLINE_SD_MM, OUTLINE_SD_PER_SPACING * sight.picture.spacing_mm)
            trust = np.ones(len(sight.outline.normals))
            pulls.append(_robust(outline, trust, tolerance_mm, reach_mm, np.full(len(heed), sd_mm**-2)))
        stiffness, force, misfit = (sum(part) for part in zip(*pulls, strict=True))
        precision, gradient = _normal_equations(space, shape, surface, stiffness * heed, force * heed)
        prior_precision, prior_gap = _prior(foot, shape, start, completion_weight)
        precision[np.diag_indices_from(precision)] += prior_precision
        factor = cho_factor(precision, overwrite_a=True, check_finite=False)[0]
        step = cho_solve((factor, False), gradient + prior_precision * prior_gap, check_finite=False)
        cost = float(misfit + shape.coefficients @ shape.coefficients)
        shape = _stepped(shape, step)
    return Fit(shape, surface, depth, outline, points[:count], weights[:count], cost, factor)


def _depth_precision(foot: IsolatedFoot, surface: Surface) -> np.ndarray:
    """For each vertex. Noise runs along the ray, so it hardly moves a grazing surface; smear moves that most."""
    noise_mm = LONE_NOISE_MM if foot.floor_sd_mm is None else NOISE_FACTOR * foot.floor_sd_mm
    if foot.sight is None or surface.facing is None:
        return np.full(len(surface.normals), 1 / (SKIN_SD_MM**2 + noise_mm**2))
    facing = surface.facing.clip(0, 1)
    smear_mm = SMEAR_FACTOR * foot.sight.blur_mm**2 * (1 - facing) ** 2
    return 1 / (SKIN_SD_MM**2 + (noise_mm * facing) ** 2 + smear_mm**2)


def _robust(
    gaps: Gaps, trust: np.ndarray, tolerance_mm: float, reach_mm: float, precision: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Each vertex's stiffness and outward force under a Cauchy loss, and that loss with unmatched readings in it."""
    matched = trust[gaps.reading]
    excess = 1 + (gaps.outward_mm / tolerance_mm) ** 2
    weight, vertex_count = matched * gaps.firmness * precision[gaps.vertex] / excess, len(precision)
    loss = matched @ np.log(excess) + (trust.sum() - matched.sum()) * np.log1p((reach_mm / tolerance_mm) ** 2 / 4)
    return (
        np.bincount(gaps.vertex, weight, vertex_count),
        np.bincount(gaps.vertex, weight * gaps.outward_mm, vertex_count),
        tolerance_mm**2 * loss,
    )


def _normal_equations(
    space: ShapeSpace, shape: Shape, surface: Surface, stiffness: np.ndarray, force: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One row for each vertex that is pulled, however many readings pull it."""
    pulled = np.flatnonzero(stiffness)
    root = np.sqrt(stiffness[pulled]).astype(np.float32)
    normals = surface.normals.take(pulled, 0) * root[:, None]
    arms = surface.vertices_mm.take(pulled, 0) - shape.shift_mm.astype(np.float32)
    own_normals = normals @ (shape.rotation * shape.length_mm).astype(np.float32)
    rows = np.empty((len(pulled), POSE + space.mode_count), np.float32)
    rows[:, :3], rows[:, 3:6], rows[:, SCALE] = cross(arms, normals), normals, np.einsum("ij,ij->i", arms, normals)
    np.matmul(own_normals[:, None], space.modes.take(pulled, 0), out=rows[:, None, POSE:])
    precision = (rows.T @ rows).astype(float)
    precision[np.diag_indices_from(precision)] *= 1 + 1e-5  # Single precision's rounding must not make it indefinite.
    return precision, (force[pulled] / root).astype(np.float32) @ rows


def _prior(foot: IsolatedFoot, shape: Shape, start: Shape, completion_weight: float) -> tuple[np.ndarray, np.ndarray]:
    """For each parameter, the prior's precision and the step to its mean."""
    if foot.floor_sd_mm is not None:
        tilt_sd, floor_mm, floor_sd_mm = FLOOR_TILT_SD, 0.0, FLOOR_SD_MM
    elif foot.up_is_known:
        tilt_sd, floor_mm, floor_sd_mm = FLOOR_TILT_SD, UNSEEN_FLOOR_MM, UNSEEN_FLOOR_SD_MM
    else:
        tilt_sd, floor_mm, floor_sd_mm = FREE_TILT_SD, 0.0, FREE_FLOOR_SD_MM
    precision = np.r_[DAMPING, np.full(len(shape.coefficients), 1 + completion_weight)]
    precision[TILT], precision[HEIGHT] = tilt_sd**-2, floor_sd_mm**-2
    gap = np.r_[np.zeros(POSE), start.coefficients * completion_weight / (1 + completion_weight) - shape.coefficients]
    gap[TILT], gap[HEIGHT] = (shape.rotation[1, 2], -shape.rotation[0, 2]), floor_mm - shape.shift_mm[2]
    return precision, gap


def _stepped(shape: Shape, step: np.ndarray) -> Shape:
    return Shape(
        shape.coefficients + step[POSE:],
        shape.length_mm * float(np.exp(np.clip(step[SCALE], -0.2, 0.2))),
        Rotation.from_rotvec(step[:3]).as_matrix() @ shape.rotation,
        shape.shift_mm + step[3:6],
    )
