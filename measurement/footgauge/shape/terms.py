"""What a scan asks of a surface: to pass through its points, and to fill its outline."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from footgauge.geometry import unit
from footgauge.scene.outline import Outline
from footgauge.scene.picture import Viewpoint

FACING = -0.15  # A vertex turned a little away may still turn back as the surface moves.
RIM = 0.3  # Largest cosine between a vertex's normal and its ray for it to lie on the outline.
MIN_AGREEMENT = 0.6  # Cosine between the outline's direction and the surface's.
SLIDE_MM = 4.0
MAX_LEAN_MM = 1.0
FIRM_SLACK_MM = 4.0
ABOVE_RIM_MM = 40.0  # An outline whose readings are higher than this over a rim is the calf's, in front of that rim.


@dataclass(frozen=True)
class Surface:
    """The current estimate, in the scan's frame."""

    vertices_mm: np.ndarray
    normals: np.ndarray
    facet_depth_mm: np.ndarray
    usable: np.ndarray  # False on the cap of the leg, which no real foot has.
    facing: np.ndarray | None  # Cosine toward the camera, where there is one.


class Gaps(NamedTuple):
    """For each matched reading, the vertex that should move, and how far outward."""

    reading: np.ndarray
    vertex: np.ndarray
    outward_mm: np.ndarray
    firmness: np.ndarray | float = 1.0


def depth_gaps(surface: Surface, points_mm: np.ndarray, reach_mm: float) -> Gaps:
    """Match each point with the nearest vertex that faces the camera."""
    candidates = np.flatnonzero(
        surface.usable if surface.facing is None else surface.usable & (surface.facing > FACING)
    )
    tree = cKDTree(surface.vertices_mm.take(candidates, 0), leafsize=24, balanced_tree=False, compact_nodes=False)
    nearest = tree.query(points_mm, distance_upper_bound=reach_mm)[1]
    reading = np.flatnonzero(nearest < len(candidates))
    vertex = candidates[nearest[reading]]
    offsets = points_mm.take(reading, 0) - surface.vertices_mm.take(vertex, 0)
    outward = np.einsum("ij,ij->i", offsets, surface.normals.take(vertex, 0))
    return Gaps(reading, vertex, outward + surface.facet_depth_mm[vertex])


def outline_gaps(surface: Surface, viewpoint: Viewpoint, outline: Outline, reach_mm: float) -> Gaps:
    """Match each piece of the outline with the outermost rim vertex beside it."""
    assert surface.facing is not None
    rim = np.flatnonzero(surface.usable & (np.abs(surface.facing) < RIM))
    if not len(rim) or not len(outline.normals):
        return Gaps(rim[:0], rim[:0], np.zeros(0, np.float32))
    seen = viewpoint.project(surface.vertices_mm.take(rim, 0).T)
    normals = surface.normals.take(rim, 0) @ viewpoint.axes.T.astype(np.float32)
    directions = unit(normals[:, :2])
    places, across = outline.points_mm.astype(np.float32), outline.normals.astype(np.float32)
    along = across[:, ::-1] * np.array([1, -1], np.float32)
    out = across @ seen[:2] - np.einsum("ij,ij->i", across, places)[:, None]
    aside = along @ seen[:2] - np.einsum("ij,ij->i", along, places)[:, None]
    score = out - aside * aside * np.float32(1 / (2 * SLIDE_MM))
    np.putmask(score, (across @ directions.T < MIN_AGREEMENT) | (out > reach_mm), -np.inf)
    best = score.argmax(1)
    matched = score[np.arange(len(best)), best] > -reach_mm
    reading = np.flatnonzero(matched)
    best = best[reading]
    gap = np.einsum("ij,ji->i", directions[best], places[reading].T - seen[:2, best])
    gap *= seen[2, best] / np.float32(viewpoint.distance_mm)
    kept = outline.heights_mm[reading] - surface.vertices_mm[rim[best], 2] < ABOVE_RIM_MM
    # The rim lies between the last ray that hit and the first that missed. The further apart they are, the less
    # they say against a rim that reaches past the first of them.
    slack = outline.slack_mm[reading]
    firmness = np.where(gap > 0, 1, 1 / (1 + (slack / FIRM_SLACK_MM) ** 2))
    gap = gap + np.minimum(slack / 2, MAX_LEAN_MM)
    return Gaps(reading[kept], rim[best[kept]], gap[kept], firmness[kept])
