"""The measured surface."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class FootMesh:
    """A watertight foot in millimetres: floor at z = 0, heel at x = 0, foot axis along +x, faces wound outward."""

    vertices_mm: np.ndarray  # (n, 3)
    faces: np.ndarray  # (m, 3)
    seen: np.ndarray  # (n,) True where the scan supports the vertex; the rest is inferred.
    completed_mm: np.ndarray  # (k, 3) The network's completed cloud, in the same frame.
