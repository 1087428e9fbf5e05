"""What a known camera position adds to a foot's points: its outline, and the space seen to be empty."""

from dataclasses import dataclass

import numpy as np

from footgauge.capture.scan import Scan
from footgauge.scene.masks import shrunk
from footgauge.scene.outline import Outline, silhouette, trace_outline
from footgauge.scene.picture import Picture, Viewpoint

MAX_RAYS = 300_000
MIN_RANGE_MM = 100.0
HIDDEN_MM = 30.0
# From where a cloud was really taken, no reading lies behind another, but for edges where the foot hides itself.
MAX_HIDDEN_BACKGROUND = 0.01
MAX_HIDDEN_FOOT = 0.04
SMEAR_SPREADS = 1.2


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
    mask = silhouette(picture, cells[on_foot])
    if not scan.eye_is_known:
        interior = shrunk(mask, 2).take(cells)
        hidden = interior & (rays[2] - picture.depth_mm.take(cells) > HIDDEN_MM)
        background = (hidden & ~on_foot).sum() if on_floor else 0
        if background >= MAX_HIDDEN_BACKGROUND * interior.sum():
            return None, on_foot
        if hidden.sum() > MAX_HIDDEN_FOOT * interior.sum():
            return None, on_foot
    if not on_floor:
        return Sight(picture, trace_outline(picture, mask, rays, cells, on_foot, heights_mm, None), 0), on_foot
    blur_mm = scan.sensor.blur_px * picture.spacing_mm
    outline = trace_outline(picture, mask, rays, cells, on_foot, heights_mm, blur_mm)
    if smeared_cells := round(SMEAR_SPREADS * blur_mm / picture.pitch_mm):
        on_foot = on_foot & shrunk(mask, smeared_cells).take(cells)
    return Sight(picture, outline, blur_mm), on_foot
