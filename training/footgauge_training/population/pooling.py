"""The mean of several people's feet, as a signed distance field and then as a mesh."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import trimesh
from scipy import ndimage
from skimage.measure import marching_cubes

from footgauge_training.scans import Foot

LENGTH_MM = 260.0
TOP = 0.5  # Of the length: where the template's leg ends.
VOXEL_MM = 1.25
ORIGIN_MM = np.array([-35.0, -85.0, -15.0])
GRID = (252, 136, 128)
CLOSING_MM = 6.0  # Bridges the gaps between toes.
# Everyone is stretched to these shares of the length first, so that the mean keeps its features sharp.
# The width is ANSUR II's mean; the instep is the middle of what standing scans span.
WIDTH, INSTEP = 0.376, 0.24


def _distance_field(foot: Foot) -> np.ndarray:
    tape = foot.tape()
    stretch = LENGTH_MM * np.array([1 / tape.length, WIDTH / tape.width, INSTEP / tape.instep_height])
    mesh = trimesh.Trimesh(foot.vertices_mm * stretch, foot.faces, process=False)
    cells = np.rint((trimesh.sample.sample_surface(mesh, 1_500_000, seed=0)[0] - ORIGIN_MM) / VOXEL_MM).astype(int)
    shell = np.zeros(GRID, bool)
    shell[tuple(cells[((cells >= 0) & (cells < GRID)).all(1)].T)] = True
    # A scan's last centimetre is its cut, so the leg is carried on from below that.
    cut = int((min(mesh.bounds[1, 2] - 14, 0.42 * LENGTH_MM) - ORIGIN_MM[2]) / VOXEL_MM)
    shell[:, :, cut:] = shell[:, :, cut, None]
    grown = ndimage.distance_transform_edt(~shell) * VOXEL_MM < CLOSING_MM
    grown[:, :, -1] = ndimage.binary_fill_holes(grown[:, :, -1])
    grown = ndimage.binary_fill_holes(grown)
    inside, outside = ndimage.distance_transform_edt(grown), ndimage.distance_transform_edt(~grown)
    return (outside - inside) * VOXEL_MM + CLOSING_MM + VOXEL_MM / 2


def pooled_surface(standing: Sequence[Foot], pressed: Sequence[Foot] = (), pressed_weight: float = 0.3) -> Foot:
    """Average the feet with one vote for each person; feet scanned in the air count for less."""
    feet = [*standing, *pressed]
    scans_of = Counter(foot.person for foot in feet)
    weights = np.r_[np.ones(len(standing)), np.full(len(pressed), pressed_weight)]
    weights /= [scans_of[foot.person] for foot in feet]
    field = sum(weight * _distance_field(foot) for weight, foot in zip(weights / weights.sum(), feet, strict=True))
    height = ORIGIN_MM[2] + VOXEL_MM * np.arange(GRID[2])
    field = ndimage.gaussian_filter(np.maximum(field, height - TOP * LENGTH_MM), 1.2)
    vertices, faces, _, _ = marching_cubes(field, 0.0, spacing=(VOXEL_MM,) * 3)
    return Foot(vertices + ORIGIN_MM, faces, "pooled")
