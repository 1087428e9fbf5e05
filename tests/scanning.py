"""Complete scans, as a scanner's software might save them."""

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from footgauge_training.own_feet.posing import MM_PER_UNIT


def save_scan(path, foot, side="right", unit="mm", seed=0):
    """The foot in a random pose."""
    rng = np.random.default_rng(seed)
    mesh = trimesh.Trimesh(foot.vertices_mm, foot.faces).apply_scale([1, -1 if side == "left" else 1, 1])
    mesh.vertices = (Rotation.random(None, rng).apply(mesh.vertices) + rng.normal(0, 300, 3)) / MM_PER_UNIT[unit]
    mesh.export(path)
