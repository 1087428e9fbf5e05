"""What every format is read into."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

Side = Literal["left", "right"]


@dataclass(frozen=True)
class Sensor:
    """What a device's readings are worth."""

    name: str | None = None
    blur_px: float = 0.5  # Standard deviation of the smear across a depth edge.
    scale_sd: float = 0.005  # Standard deviation of the scale error, as a share of any length.


@dataclass(frozen=True)
class Placement:
    """A frame's points p lie at `rotation @ p + shift_mm` in the world that several scans share."""

    rotation: np.ndarray
    shift_mm: np.ndarray
    error_mm: float


@dataclass(frozen=True)
class Scan:
    """Valid readings in millimetres, in one right-handed frame whose origin is near them.

    For an image the frame is the camera's: x right, y down, z forward, with any mirroring undone.
    """

    points_mm: np.ndarray  # (3, n) float32, C order: one row for each coordinate.
    eye_mm: np.ndarray  # (3,) The camera, or the file's origin where `eye_is_known` is false.
    eye_is_known: bool
    look: np.ndarray | None = None  # (3,) The optical axis; images only.
    up: np.ndarray | None = None  # (3,) Unit vector away from the floor.
    origin_mm: np.ndarray = field(default_factory=lambda: np.zeros(3))  # Of this frame, in the file's own.
    placement: Placement | None = None
    segmented: bool | None = None
    side: Side | None = None
    sensor: Sensor = Sensor()
    format: str = "points"
    unit: str | float = "mm"  # As the reply states it: a name, or metres per step.
    warnings: tuple[str, ...] = ()
