"""Cuts through a mesh by planes of constant x."""

import numpy as np
import shapely
from trimesh.intersections import plane_lines


def mesh_edges(faces: np.ndarray) -> np.ndarray:
    """Each edge once, as (n, 2) vertex indices."""
    pairs = np.sort(np.stack([faces, np.roll(faces, -1, axis=1)], axis=-1).reshape(-1, 2), axis=1).astype(np.int64)
    base = int(faces.max()) + 1
    return np.column_stack(np.divmod(np.unique(pairs[:, 0] * base + pairs[:, 1]), base))


def sections(vertices_mm: np.ndarray, edges: np.ndarray, stations_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the edges cross each of the ascending stations: (n, 2) y, z points, and each one's station index."""
    passed = np.searchsorted(stations_mm, vertices_mm[:, 0], side="right")
    start, end = passed[edges[:, 0]], passed[edges[:, 1]]
    crossing = np.flatnonzero(start != end)
    first, count = np.minimum(start, end)[crossing], np.abs(start - end)[crossing]
    station = np.arange(count.sum()) + np.repeat(first - (np.cumsum(count) - count), count)
    order = np.argsort(station, kind="stable")
    station = station[order]
    ends = vertices_mm[edges[np.repeat(crossing, count)[order]].T].astype(float)
    ends[..., 0] -= stations_mm[station]  # With each edge slid back by its station, one plane cuts them all.
    points, hit = plane_lines(np.zeros(3), np.array([1.0, 0, 0]), ends, line_segments=False)
    return points[:, 1:], station[hit]


def hulls(points: np.ndarray, station: np.ndarray) -> np.ndarray:
    """The convex hull of each station's points: the way a tape lies around them."""
    return np.asarray(shapely.convex_hull(shapely.linestrings(points, indices=station)))


def section_hull(vertices_mm: np.ndarray, faces: np.ndarray, x_mm: float) -> shapely.Polygon:
    """The taped outline, in (y, z), of one section."""
    return hulls(*sections(vertices_mm, mesh_edges(faces), np.array([x_mm])))[0]
