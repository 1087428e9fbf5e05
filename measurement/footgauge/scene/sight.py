"""What a known camera position adds to a foot's points: its outline, and the space seen to be empty."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from footgauge.capture.scan import Scan
from footgauge.scene.footprints import EIGHT_NEIGHBOURS
from footgauge.scene.masks import shrunk
from footgauge.scene.outline import Outline, silhouette, trace_outline
from footgauge.scene.picture import Picture, Viewpoint

MAX_RAYS = 300_000
MIN_RANGE_MM = 100.0
MAX_GUESSED_RANGE_MM = 1000.0
HIDDEN_MM = 20.0
MIN_BULGE_MM = 3.0
# From where a cloud was really taken, no reading lies behind another, but for edges where the foot hides itself.
MAX_HIDDEN_BACKGROUND = 0.01
MAX_HIDDEN_FOOT = 0.04
SMEAR_SPREADS = 1.2
SPECK_HEIGHT_MM = 15.0


@dataclass(frozen=True)
class Sight:
    picture: Picture
    outline: Outline
    blur_mm: float
    range_is_known: bool = True


def sight_of(
    scan: Scan, viewpoint: Viewpoint, rays: np.ndarray, on_foot: np.ndarray, heights_mm: np.ndarray, on_floor: bool
) -> tuple[Sight | None, np.ndarray]:
    """The sight, or None if a guessed viewpoint proves wrong; and the rays whose depth is the foot's, unsmeared."""
    picture, cells = Picture.of_rays(viewpoint, rays, on_foot)
    if on_floor:
        on_foot = _without_specks(picture, cells, on_foot, heights_mm)
    mask = silhouette(picture, cells[on_foot])
    if not scan.eye_is_known and not _could_be_seen(picture, mask, rays[2], cells, on_foot if on_floor else None):
        return None, on_foot
    if not on_floor:
        return Sight(picture, trace_outline(picture, mask, rays, cells, on_foot, heights_mm, None), 0), on_foot
    blur_mm = scan.sensor.blur_px * picture.spacing_mm
    outline = trace_outline(picture, mask, rays, cells, on_foot, heights_mm, blur_mm)
    if smeared_cells := round(SMEAR_SPREADS * blur_mm / picture.pitch_mm):
        on_foot = on_foot & shrunk(mask, smeared_cells).take(cells)
    return Sight(picture, outline, blur_mm), on_foot


def _without_specks(picture: Picture, cells: np.ndarray, on_foot: np.ndarray, heights_mm: np.ndarray) -> np.ndarray:
    """Drop low islands: a crumb or a ripple of noise past the toes would be taken for a longer toe."""
    labels, count = ndimage.label(picture.marked(cells[on_foot]), EIGHT_NEIGHBOURS)
    island = labels.take(cells)
    is_tall = np.bincount(island[on_foot & (heights_mm > SPECK_HEIGHT_MM)], minlength=count + 1) > 0
    return on_foot & is_tall.take(island) if is_tall.any() else on_foot


def _could_be_seen(
    picture: Picture, mask: np.ndarray, depths_mm: np.ndarray, cells: np.ndarray, on_foot: np.ndarray | None
) -> bool:
    """Whether a cloud looks as it would from its own camera. `on_foot` is None where there is no background."""
    interior = shrunk(mask, 2).take(cells)
    hidden = interior & (depths_mm - picture.depth_mm.take(cells) > HIDDEN_MM)
    if picture.viewpoint.distance_mm > MAX_GUESSED_RANGE_MM or hidden.sum() >= MAX_HIDDEN_FOOT * interior.sum():
        return False
    if on_foot is not None:
        return bool((hidden & ~on_foot).sum() < MAX_HIDDEN_BACKGROUND * interior.sum())
    # A lone shell hides nothing from behind either, but from there it is hollow.
    rim = ~interior & mask.take(cells)
    return bool(depths_mm[rim].mean() - depths_mm[interior].mean() > MIN_BULGE_MM)
