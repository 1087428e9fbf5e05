"""The flat shapes of a mesh that a drawing needs."""

from collections import defaultdict

import numpy as np
from trimesh import Trimesh
from trimesh.intersections import mesh_plane


def facing(points: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Which faces wind counter-clockwise once projected to (n, 2) points."""
    ab, ac = (points[faces[:, corner]] - points[faces[:, 0]] for corner in (1, 2))
    return ab[:, 0] * ac[:, 1] > ab[:, 1] * ac[:, 0]


def border_loops(faces: np.ndarray) -> list[list[int]]:
    """The vertex loops around a set of faces. Filled by the non-zero rule, they cover just what the faces cover."""
    edges = {(start, end) for a, b, c in faces.tolist() for start, end in ((a, b), (b, c), (c, a))}
    onward = defaultdict(list)
    for start, end in sorted(edge for edge in edges if edge[::-1] not in edges):
        onward[start].append(end)
    loops = []
    for start in list(onward):
        loop = [start]
        while onward[loop[-1]]:
            loop.append(onward[loop[-1]].pop())
        if len(loop) > 1:
            loops.append(loop)
    return loops


def crossings(vertices: np.ndarray, faces: np.ndarray, x: float) -> tuple[np.ndarray, np.ndarray]:
    """The indices of the faces that the plane at x cuts, and the (k, 2, 3) segment across each."""
    surface = Trimesh(vertices, faces, process=False)
    segments, cut = mesh_plane(surface, (1, 0, 0), (x, 0, 0), return_faces=True)
    return cut, segments
