"""A foot on its own, with what the camera saw around it."""

from dataclasses import dataclass, replace

import numpy as np

from footgauge.scene.sight import Sight

MIN_READINGS = 150
MIRROR = np.array([1, -1, 1], np.float32)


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

    def mirrored(self) -> "IsolatedFoot":
        """With y reversed, which makes a left foot a right one. The picture stays, seen by a mirrored camera."""
        sight = self.sight
        if sight:
            viewpoint = sight.picture.viewpoint.moved(np.diag(MIRROR), np.zeros(3))
            sight = replace(sight, picture=replace(sight.picture, viewpoint=viewpoint))
        rotation, shift_mm = self.rotation * MIRROR[:, None], self.shift_mm * MIRROR
        return replace(self, points_mm=self.points_mm * MIRROR, rotation=rotation, shift_mm=shift_mm, sight=sight)
