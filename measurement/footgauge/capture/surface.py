"""Points on a mesh's faces, so that a coarse mesh is as dense as a scan."""

import numpy as np

AREA_PER_SAMPLE_MM2 = 1.0
MAX_SAMPLES = 600_000  # A whole foot takes about 70,000; a room's mesh is sampled more thinly.
# Roberts' R2 sequence: any run of it covers the unit square evenly, and it is the same every time.
_R2_STEPS = np.array([[0.7548776662466927], [0.5698402909980532]])
_BLOCK_FACES = 2**18


def surface_samples(vertices_mm: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Return (3, k) float32 points spread evenly over the faces of (3, n) vertices."""
    if not len(triangles):
        return np.empty((3, 0), np.float32)
    blocks = np.array_split(triangles, 1 + len(triangles) // _BLOCK_FACES)
    areas = np.concatenate([np.linalg.norm(np.cross(*_edges(vertices_mm, b)[1:], axis=0), axis=0) / 2 for b in blocks])
    running_area = np.cumsum(areas, dtype=np.float64)
    count = int(min(running_area[-1] / AREA_PER_SAMPLE_MM2, MAX_SAMPLES))
    order = np.arange(count) + 0.5
    chosen = triangles[np.searchsorted(running_area, order * running_area[-1] / max(count, 1))]
    weights = (order * _R2_STEPS % 1).astype(np.float32)
    weights = np.where(weights.sum(0) > 1, 1 - weights, weights)  # Fold the square into the triangle.
    corner, first, second = _edges(vertices_mm, chosen)
    return corner + weights[0] * first + weights[1] * second


def _edges(vertices: np.ndarray, triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    a, b, c = (vertices.take(corners, axis=1) for corners in triangles.T)
    return a, b - a, c - a
