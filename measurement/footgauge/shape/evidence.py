"""How well a fitted foot is borne out by its scan."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from footgauge.geometry import robust_sd
from footgauge.scene.isolated import IsolatedFoot
from footgauge.shape.fit import Fit
from footgauge.shape.space import ShapeSpace

# Lengths without a unit are shares of the foot's length.
SUPPORT_MM = 3.0
STRAY_MM = 4.0
JUDGED_HEIGHT = 0.24  # A trouser leg or a sock's cuff may be anywhere above this.
TRESPASS_MM = 15.0
SQUARELY = 0.35  # Any sensor reads a surface that faces it by this cosine.
TIP = 0.1
MIN_READ_SHARE, MAX_BLANK_SHARE = 0.7, 0.2
PROBES_MM = np.arange(3.0, 20.0, 3.0)  # Past an end, and past the shadow that a stereo camera leaves there.
PROBE_SIDEWAYS_MM = np.array([-8.0, -4.0, 0.0, 4.0, 8.0])


@dataclass(frozen=True)
class End:
    """The heel or the toes."""

    unseen: float  # How much of the length lies beyond the last reading.
    cut_off: bool  # Nothing was read on it or just past it, so the foot may go on.


@dataclass(frozen=True)
class Evidence:
    seen: np.ndarray  # (v,) Vertices with a reading on or beside them.
    residual_mm: float
    stray_share: float  # Of the low readings: those that the surface does not explain.
    trespass_share: float  # Of the surface: what lies where the camera saw empty space.
    strangeness: float  # The shape's Mahalanobis distance from the mean foot.
    heel: End
    toes: End
    inner_seen: float  # Share of the forefoot's inner edge.
    outer_seen: float
    views: float = 1.0  # How many scans' worth this is: two alike count as one.


def weigh(space: ShapeSpace, foot: IsolatedFoot, fit: Fit) -> Evidence:
    shape, depth, count = fit.shape, fit.depth, len(space.mean)
    touched = np.zeros(count, bool)
    touched[depth.vertex[np.abs(depth.outward_mm) < SUPPORT_MM]] = True
    start, end = space.topology.edges.T
    neighbours = np.bincount(start, touched[end], count) + np.bincount(end, touched[start], count)
    seen = touched | (neighbours >= 2)
    judged = fit.weights * (fit.points_mm[:, 2] < JUDGED_HEIGHT * shape.length_mm)
    explained = judged[depth.reading[np.abs(depth.outward_mm) < STRAY_MM]].sum()
    inner_seen, outer_seen = _edges_seen(space, seen)
    return Evidence(
        seen=seen,
        residual_mm=robust_sd(depth.outward_mm),
        stray_share=float(1 - explained / max(judged.sum(), 1e-6)),
        trespass_share=_trespass(foot, fit),
        strangeness=float(np.linalg.norm(shape.coefficients)),
        heel=_end(space, foot, fit, touched, -1),
        toes=_end(space, foot, fit, touched, 1),
        inner_seen=inner_seen,
        outer_seen=outer_seen,
    )


def shares_of(views: Sequence[Evidence]) -> np.ndarray:
    """How much of each scan is its own, from 1 down to 1 / n for n that saw the same skin."""
    seen = np.array([view.seen for view in views])
    overlap = (seen[:, None] & seen).sum(2) / np.maximum((seen[:, None] | seen).sum(2), 1)
    return 1 / (overlap**2).sum(1)


def pooled(space: ShapeSpace, views: Sequence[Evidence]) -> Evidence:
    """What several scans of one fitted foot show together."""
    seen, shares = np.any([view.seen for view in views], 0), shares_of(views)
    residual_mm, stray_share, trespass_share = np.average(
        [(view.residual_mm, view.stray_share, view.trespass_share) for view in views], 0, shares
    ).tolist()
    return Evidence(
        seen,
        residual_mm,
        stray_share,
        trespass_share,
        views[0].strangeness,
        min((view.heel for view in views), key=lambda end: end.unseen),
        min((view.toes for view in views), key=lambda end: end.unseen),
        *_edges_seen(space, seen),
        views=float(shares.sum()),
    )


def _edges_seen(space: ShapeSpace, seen: np.ndarray) -> tuple[float, float]:
    x, y, z = space.mean.T
    edge = (x > 0.55) & (x < 0.8) & (z > 0.02) & (z < 0.09)
    return float(seen[edge & (y > 0.12)].mean()), float(seen[edge & (y < -0.12)].mean())


def _trespass(foot: IsolatedFoot, fit: Fit) -> float:
    surface = fit.surface
    if foot.sight is None or surface.facing is None:
        return 0.0
    low = surface.vertices_mm[:, 2] < JUDGED_HEIGHT * fit.shape.length_mm
    clearance = foot.sight.picture.clearance_mm(surface.vertices_mm[low & (surface.facing > SQUARELY)])
    return float(((clearance > TRESPASS_MM) & np.isfinite(clearance)).sum() / max(len(clearance), 1))


def _end(space: ShapeSpace, foot: IsolatedFoot, fit: Fit, touched: np.ndarray, direction: int) -> End:
    shape = fit.shape
    low = space.mean[:, 2] < 0.2
    vertices, forward = fit.surface.vertices_mm[low], direction * shape.rotation[:, 0]
    reach = vertices @ forward
    unseen = float(reach.max() - reach[touched[low]].max(initial=reach.min())) / shape.length_mm
    if foot.sight is None or foot.floor_sd_mm is None or fit.surface.facing is None:
        return End(unseen, cut_off=False)
    probes = vertices[reach.argmax()] + PROBES_MM[:, None, None] * forward
    probes = probes + PROBE_SIDEWAYS_MM[:, None] * shape.rotation[:, 1]
    read = np.isfinite(foot.sight.picture.clearance_mm(probes.reshape(-1, 3))).reshape(len(PROBES_MM), -1)
    tip = (reach > reach.max() - TIP * shape.length_mm) & (fit.surface.facing[low] > SQUARELY) & (vertices[:, 2] > 3)
    blank = np.isinf(foot.sight.picture.clearance_mm(vertices[tip])).sum() / max(tip.sum(), 1)
    return End(unseen, cut_off=bool(read.mean(1).max() < MIN_READ_SHARE or blank > MAX_BLANK_SHARE))
