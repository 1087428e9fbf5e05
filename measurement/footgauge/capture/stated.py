"""The parts of a Scan that come from `capture`, whatever the format."""

import math
from dataclasses import replace

import numpy as np

from footgauge.capture.devices import sensor_for
from footgauge.capture.options import Capture
from footgauge.capture.scan import Scan


def axis_signs(capture: Capture) -> np.ndarray:
    """Return the factors for x, y and z that undo any mirroring."""
    return np.array([-1.0 if capture.mirrored else 1.0, 1.0, 1.0])


def with_stated(scan: Scan, capture: Capture, warnings: list[str]) -> Scan:
    return replace(
        scan,
        up=None if capture.up is None else axis_signs(capture) * capture.up / math.hypot(*capture.up),
        segmented=capture.segmented,
        side=capture.side,
        sensor=sensor_for(capture.device),
        warnings=(*warnings, *scan.warnings),
    )
