"""The foot's silhouette, to a fraction of a pixel."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from footgauge.geometry import unit
from footgauge.scene.picture import Picture

SAMPLE_CELLS = 2  # One sample for each square of this many cells.
BAND_CELLS = 3
MIN_STEP_MM = 8.0  # A smaller rise over the background is not an edge that can be placed.
# A rounded rim rises inside its edge, so a smeared edge passes the true outline a little under half its step.
RIM_ROUNDING = 1.2
GAP_SHARE = 0.25  # Of a ray spacing: how far past the last reading an outline lies, where nothing was read beyond.
DOWNWARD = -0.55  # An outline that faces further down than this is where the foot meets the floor.


@dataclass(frozen=True)
class Outline:
    """Short straight pieces of the silhouette, in the picture's u, v."""

    points_mm: np.ndarray  # (n, 2)
    normals: np.ndarray  # (n, 2), outward.
    closed: np.ndarray  # (n,) True where the foot is known to end; elsewhere it reaches at least this far.


def silhouette(picture: Picture, foot_cells: np.ndarray) -> np.ndarray:
    """The mask of the cells that hold the foot, with dropouts closed."""
    return ndimage.minimum_filter(ndimage.maximum_filter(picture.marked(foot_cells), 3), 3)


def trace_outline(
    picture: Picture,
    mask: np.ndarray,
    rays: np.ndarray,
    cells: np.ndarray,
    on_foot: np.ndarray,
    rise_mm: np.ndarray | None,
    blur_px: float,
) -> Outline:
    """Place the mask's edge between the last ray on the foot and the first beyond it.

    `rise_mm` is each ray's lead over the floor, or None for a foot that comes without its background.
    """
    edge = mask & ~ndimage.minimum_filter(mask, 3)
    places, normals = _samples(mask, edge)
    band = np.flatnonzero(ndimage.maximum_filter(edge, 2 * BAND_CELLS + 1))
    sample_of_cell = np.full(mask.size, -1)
    sample_of_cell[band] = cKDTree(places).query(np.column_stack(np.divmod(band, mask.shape[1])))[1]
    near = np.flatnonzero((sample := sample_of_cell[cells]) >= 0)
    centres = picture.corner_mm + (places + 0.5) * picture.pitch_mm
    sample = sample[near]
    (du, dv), (nu, nv) = rays[:2, near] - centres[sample].T, normals[sample].T
    beside = np.abs(du * nv - dv * nu) < 0.75 * SAMPLE_CELLS * picture.pitch_mm
    near, sample, outward = near[beside], sample[beside], (du * nu + dv * nv)[beside]
    inside = on_foot[near]

    def greatest(values: np.ndarray, among: np.ndarray) -> np.ndarray:
        result = np.full(len(places), -np.inf)
        np.maximum.at(result, sample[among], values[among])
        return result

    if rise_mm is None:
        last = greatest(outward, inside)
        usable = np.isfinite(last) & np.isinf(greatest(outward, ~inside))
        closed, offset = np.ones(len(places), bool), last + GAP_SHARE * picture.spacing_mm
    else:
        rise, blur_mm = rise_mm[near].astype(float), blur_px * picture.spacing_mm
        front = greatest(rise, inside & (outward > -(3 * blur_mm + picture.pitch_mm)))
        beyond = ~inside & (outward > picture.pitch_mm / 2 + blur_mm)
        readings = np.bincount(sample[beyond], minlength=len(places))
        back = np.bincount(sample[beyond], rise[beyond], len(places)) / np.maximum(readings, 1)
        halfway = (front + back) / 2 - RIM_ROUNDING * np.sqrt(blur_mm)
        inside = (rise > halfway[sample]) & (inside | (outward < picture.pitch_mm / 2 + blur_mm))
        last, first = greatest(outward, inside), -greatest(-outward, ~inside)
        usable = np.isfinite(last) & (front - back > MIN_STEP_MM) & (normals[:, 0] > DOWNWARD)
        closed = readings > 0
        gap = np.where(closed, (first - np.where(usable, last, 0)) / 2, GAP_SHARE * picture.spacing_mm)
        offset = last + gap.clip(-picture.spacing_mm / 2, picture.spacing_mm / 2)
    return Outline(centres[usable] + normals[usable] * offset[usable, None], normals[usable], closed[usable])


def _samples(mask: np.ndarray, edge: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spread edge cells, (n, 2), and the outward direction at each."""
    row, column = np.nonzero(edge)
    first = np.unique((row // SAMPLE_CELLS) * mask.shape[1] + column // SAMPLE_CELLS, return_index=True)[1]
    row, column = row[first], column[first]
    reach = np.arange(-3, 4)
    taper = np.exp(-(reach**2) / 5)
    patches = mask.take(
        (row[:, None, None] + reach[:, None]) * mask.shape[1] + column[:, None, None] + reach, mode="clip"
    )
    kernels = np.stack([np.outer(reach * taper, taper).ravel(), np.outer(taper, reach * taper).ravel()], axis=1)
    return np.column_stack([row, column]), unit(-(patches.reshape(len(row), -1) @ kernels))
