"""The foot's silhouette, to a fraction of a pixel."""

from dataclasses import dataclass

import numpy as np

from footgauge.geometry import nearest, unit
from footgauge.scene.masks import grown, shrunk
from footgauge.scene.picture import Picture

SAMPLE_CELLS = 2  # One sample for each square of this many cells.
BAND_CELLS = 3
MIN_STEP_MM = 5.0  # A smaller rise over the background is not an edge that can be placed.
# The foot's own level is read this far inside its edge: past the blur, and a little of a ray's spacing.
SMEAR_SPREADS, FRONT_SPACINGS = 2.5, 0.3
SPARSE_SLACK = 0.2  # In ray spacings, for a cloud with no background to bound its outline.
DOWNWARD = -0.85  # An outline that faces further down than this is where the foot meets the floor.


@dataclass(frozen=True)
class Outline:
    """Short straight pieces of the silhouette, in the picture's u, v."""

    points_mm: np.ndarray  # (n, 2) The foot reaches at least this far.
    normals: np.ndarray  # (n, 2), outward.
    slack_mm: np.ndarray  # (n,) It may reach this much further, over rays that gave no reading. Can be infinite.
    heights_mm: np.ndarray  # (n,) Of the highest reading just inside.


def silhouette(picture: Picture, foot_cells: np.ndarray) -> np.ndarray:
    """The mask of the cells that hold the foot, with dropouts closed."""
    return shrunk(grown(picture.marked(foot_cells), 1), 1)


def trace_outline(
    picture: Picture,
    mask: np.ndarray,
    rays: np.ndarray,
    cells: np.ndarray,
    on_foot: np.ndarray,
    heights_mm: np.ndarray,
    blur_mm: float | None,
) -> Outline:
    """Place the mask's edge between the last ray on the foot and the first beyond it.

    `blur_mm` is the sensor's smear into the background, or None for a foot that comes without one.
    """
    edge = mask & ~shrunk(mask, 1)
    places, normals = _samples(mask, edge)
    band = np.flatnonzero(grown(edge, BAND_CELLS))
    sample_of_cell = np.full(mask.size, -1)
    sample_of_cell[band] = nearest(np.column_stack(np.divmod(band, mask.shape[1])), places)
    near = np.flatnonzero((sample := sample_of_cell[cells]) >= 0)
    centres = picture.corner_mm + (places + 0.5) * picture.pitch_mm
    sample = sample[near]
    (du, dv), (nu, nv) = rays[:2].take(near, 1) - centres.T.take(sample, 1), normals.T.take(sample, 1)
    beside = np.abs(du * nv - dv * nu) < 0.75 * SAMPLE_CELLS * picture.pitch_mm
    near, sample, outward = near[beside], sample[beside], (du * nu + dv * nv)[beside]
    inside = on_foot[near]

    def greatest(values: np.ndarray, among: np.ndarray) -> np.ndarray:
        result = np.full(len(places), -np.inf)
        np.maximum.at(result, sample[among], values[among])
        return result

    last = greatest(outward, inside)
    if blur_mm is None:
        usable = np.isfinite(last) & np.isinf(greatest(outward, ~inside))
        slack = np.full(len(places), SPARSE_SLACK * picture.spacing_mm)
    else:
        # Height over depth grows steadily toward the camera along every ray, and is zero on the floor.
        rise = heights_mm[near].astype(float) * picture.viewpoint.distance_mm / rays[2, near]
        past = outward - last[sample]
        front = greatest(rise, inside & (past > -SMEAR_SPREADS * blur_mm - FRONT_SPACINGS * picture.spacing_mm))
        beyond = ~inside & (past > 1.5 * blur_mm)
        readings = np.bincount(sample[beyond], minlength=len(places))
        back = np.bincount(sample[beyond], rise[beyond], len(places)) / np.maximum(readings, 1)
        halfway = (front + back) / 2
        inside = (rise > halfway[sample]) & ~beyond
        last, first = greatest(outward, inside), -greatest(-outward, ~inside)
        usable = np.isfinite(last) & (front - back > MIN_STEP_MM) & (normals[:, 0] > DOWNWARD)
        slack = np.where(readings > 0, first - np.where(usable, last, 0), np.inf)
    last, slack, normals = last[usable], slack[usable], normals[usable]
    overlap = slack.clip(-picture.spacing_mm, 0) / 2  # Noise can put a ray that missed inside one that hit.
    heights = greatest(heights_mm[near].astype(float), inside)[usable]
    return Outline(centres[usable] + normals * (last + overlap)[:, None], normals, slack.clip(0), heights)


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
