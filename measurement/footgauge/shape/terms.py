"""What a scan asks of a surface: to pass through its points, and to fill its outline."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from footgauge.geometry import nearest, unit
from footgauge.scene.outline import Outline
from footgauge.scene.picture import Viewpoint

FACING = -0.15  # A vertex turned a little away may still turn back as the surface moves.
RIM = 0.3  # Largest cosine between a vertex's normal and its ray for it to lie on the outline.
MIN_AGREEMENT = 0.6  # Cosine between the outline's direction and the surface's.
SLIDE_MM = 4.0  # A vertex this far along the outline must stand out by half as much again to be chosen.
FIRM_SLACK_MM = 4.0  # A run of missing readings this wide halves an outline's say.
ABOVE_RIM_MM = 15.0  # An outline whose readings are higher than this over a rim is the calf's, in front of that rim.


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


class RimGaps(NamedTuple):
    gaps: Gaps
    directions: np.ndarray  # (n, 3) Outward and square to the ray: an outline says nothing of depth.
    firmness: np.ndarray  # From 0 to 1.


def depth_gaps(surface: Surface, points_mm: np.ndarray, reach_mm: float) -> Gaps:
    """Match each point with the nearest vertex that faces the camera."""
    candidates = np.flatnonzero(
        surface.usable if surface.facing is None else surface.usable & (surface.facing > FACING)
    )
    if not len(candidates):
        return Gaps(candidates, candidates, np.zeros(0))
    vertex = candidates[nearest(points_mm, surface.vertices_mm.take(candidates, 0))]
    offsets = points_mm - surface.vertices_mm.take(vertex, 0)
    reading = np.flatnonzero(np.einsum("ij,ij->i", offsets, offsets) < reach_mm**2)
    vertex, offsets = vertex[reading], offsets.take(reading, 0)
    outward = np.einsum("ij,ij->i", offsets, surface.normals.take(vertex, 0))
    return Gaps(reading, vertex, outward + surface.facet_depth_mm[vertex])


def outline_gaps(surface: Surface, viewpoint: Viewpoint, outline: Outline, reach_mm: float, ankle_mm: float) -> RimGaps:
    """Match each piece of the outline with the outermost rim vertex beside it."""
    assert surface.facing is not None
    rim = np.flatnonzero(surface.usable & (np.abs(surface.facing) < RIM))
    seen = viewpoint.project(surface.vertices_mm.take(rim, 0).T)
    sideways = unit(surface.normals.take(rim, 0) @ viewpoint.axes[:2].T.astype(np.float32))
    places, across = outline.points_mm.astype(np.float32), outline.normals.astype(np.float32)
    along = across[:, ::-1] * np.array([1, -1], np.float32)
    out = across @ seen[:2] - np.einsum("ij,ij->i", across, places)[:, None]
    aside = along @ seen[:2] - np.einsum("ij,ij->i", along, places)[:, None]
    score = out - aside * aside * np.float32(1 / (2 * SLIDE_MM))
    np.putmask(score, (across @ sideways.T < MIN_AGREEMENT) | (out > reach_mm), -np.inf)
    reading = np.flatnonzero(score.max(1, initial=-np.inf) > -reach_mm)
    best = score[reading].argmax(1) if len(reading) else reading
    heights = outline.heights_mm[reading]
    own = (heights < ankle_mm) | (heights - surface.vertices_mm[rim[best], 2] < ABOVE_RIM_MM)
    reading, best = reading[own], best[own]
    outward = sideways[best]
    gap = np.einsum("ij,ji->i", outward, places[reading].T - seen[:2, best]) * seen[2, best] / viewpoint.distance_mm
    # The rim lies between the last ray that hit and the first that missed: midway when they are close. When they are
    # not, the rays between are a shadow or a dropout, and say little against a rim that reaches into them.
    slack = np.minimum(outline.slack_mm[reading], 10 * FIRM_SLACK_MM)
    firm = 1 / (1 + (slack / FIRM_SLACK_MM) ** 2)
    gap += firm * slack / 2 + surface.facet_depth_mm[rim[best]]
    tilt = np.einsum("ij,ij->i", outward, places[reading]) / -viewpoint.distance_mm
    directions = (np.column_stack([outward, tilt]) @ viewpoint.axes).astype(np.float32)
    return RimGaps(Gaps(reading, rim[best], gap), directions, np.where(gap > 0, 1, firm))
