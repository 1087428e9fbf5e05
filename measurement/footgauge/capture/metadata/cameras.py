"""Depth cameras' calibration files."""

from typing import Any

from footgauge.capture.metadata.calibration import Calibration, layouts_for, lens
from footgauge.errors import FootgaugeError

# Each depth mode's (binned sensor size, crop from the left, crop from the top, width, height), as the SDK has them.
_KINECT_MODES = ((1024, 192, 180, 640, 576), (512, 96, 90, 320, 288), (1024, 0, 0, 1024, 1024), (512, 0, 0, 512, 512))
_REALSENSE_KEYS = ("fx", "fy", "ppx", "ppy", "width", "height")
_REALSENSE_MODES = 16


def azure_kinect(document: dict[str, Any]) -> Calibration:
    """The raw calibration: shares of the sensor, measured from its corner, with p2 before p1."""
    cameras = document["CalibrationInformation"]["Cameras"]
    (depth,) = (camera for camera in cameras if camera["Purpose"] == "CALIBRATION_CameraPurposeDepth")
    cx, cy, fx, fy, k1, k2, k3, k4, k5, k6, _, _, p2, p1 = map(float, depth["Intrinsics"]["ModelParameters"][:14])
    lenses = [
        lens(fx * side, fy * side, cx * side - left - 0.5, cy * side - top - 0.5, width, height)
        for side, left, top, width, height in _KINECT_MODES
    ]
    keys = {"device": "azure_kinect", "distortion": [k1, k2, p1, p2, k3, k4, k5, k6]}
    return Calibration(lenses, keys, layouts_for(lenses))


def open3d(document: dict[str, Any]) -> Calibration:
    """PinholeCameraIntrinsic, whose matrix is stored by columns. A recording's file adds steps per metre."""
    matrix, steps_per_m = document["intrinsic_matrix"], document.get("depth_scale")
    lenses = [lens(matrix[0], matrix[4], matrix[6], matrix[7], document["width"], document["height"])]
    return Calibration(lenses, integer_unit=1 / steps_per_m if steps_per_m else None)


def realsense_snapshot(rows: list[list[str]]) -> Calibration:
    """The Viewer's _Depth_metadata.csv. It does not hold the depth unit."""
    entries = {row[0]: row[1] for row in rows if len(row) > 1}
    if entries["type"] != "depth":
        raise FootgaugeError("bad_intrinsics", "`metadata` describes another stream. Send the _Depth_metadata.csv.")
    lenses = [lens(*(entries[key] for key in ("fx", "fy", "ppx", "ppy", "resolution x", "resolution y")))]
    return Calibration(lenses, {"device": "realsense_d400"}, layouts_for(lenses))


def realsense_table(document: dict[str, Any]) -> Calibration:
    """The Viewer's calibration data, with a rectified lens for each resolution. Unused ones have no size."""
    modes = [[document.get(f"rectified.{n}.{key}", 0) for key in _REALSENSE_KEYS] for n in range(_REALSENSE_MODES)]
    lenses = [lens(*mode) for mode in modes if all(map(float, mode))]
    return Calibration(lenses, {"device": "realsense_d400"}, layouts_for(lenses))
