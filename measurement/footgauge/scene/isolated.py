"""A foot on its own, with what the camera saw around it."""

from dataclasses import dataclass, replace

import numpy as np

from footgauge.scene.sight import Sight

MIN_READINGS = 150
MIRROR = np.array([1, -1, 1], np.float32)
# A foot's edge curves under, so the higher the camera, in degrees, the higher its lowest reading.
HIDDEN_BY_ELEVATION = ((5, 20, 35, 50, 65), (0, 0.0035, 0.009, 0.016, 0.027))


@dataclass(frozen=True)
class IsolatedFoot:
    """Something that may be a foot, in the floor's frame: z up, and the floor at z = 0."""

    points_mm: np.ndarray  # (n, 3); every prefix is an even sample.
    weights: np.ndarray  # (n,)
    rotation: np.ndarray  # The floor's frame is `rotation @ p + shift_mm` of the scan's.
    shift_mm: np.ndarray
    sight: Sight | None
    floor_sd_mm: float | None  # None where no floor was seen, and z = 0 is just the lowest reading.
    up_is_known: bool = True

    @property
    def hidden_height(self) -> float:
        """How far an unseen floor lies under the lowest reading, as a share of the foot's length."""
        if self.floor_sd_mm is not None or self.sight is None:
            return 0.0
        elevation = np.arcsin(np.clip(-self.sight.picture.viewpoint.axes[2, 2], -1, 1))
        return float(np.interp(np.degrees(elevation), *HIDDEN_BY_ELEVATION))

    def mirrored(self) -> "IsolatedFoot":
        """With y reversed, which makes a left foot a right one. The picture stays, seen by a mirrored camera."""
        sight = self.sight
        if sight:
            viewpoint = sight.picture.viewpoint.moved(np.diag(MIRROR), np.zeros(3))
            sight = replace(sight, picture=replace(sight.picture, viewpoint=viewpoint))
        rotation, shift_mm = self.rotation * MIRROR[:, None], self.shift_mm * MIRROR
        return replace(self, points_mm=self.points_mm * MIRROR, rotation=rotation, shift_mm=shift_mm, sight=sight)
