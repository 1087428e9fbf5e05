"""OpenEXR depth: one channel, or the same depth in each colour."""

import io

import numpy as np

from footgauge.capture.content import DepthImage, damaged
from footgauge.capture.limits import MAX_EXPANDED_BYTES, check_bytes, check_pixels
from footgauge.errors import FootgaugeError

_DEPTH_NAMES = ("z", "depth")


def read_exr(data: bytes) -> DepthImage:
    import OpenEXR

    try:
        parts = OpenEXR.File(io.BytesIO(data), header_only=True).parts
        header = parts[0].header
        if len(parts) > 1 or header["type"] not in (OpenEXR.scanlineimage, OpenEXR.tiledimage):
            raise FootgaugeError("unsupported_format", "The EXR is deep or has several parts. Send one flat image.")
        width, height = (int(last) - int(first) + 1 for first, last in zip(*header["dataWindow"], strict=True))
        check_pixels(width, height)
        if "tiles" in header:
            check_pixels(header["tiles"].xSize, header["tiles"].ySize)
        check_bytes(4 * width * height * len(header["channels"]), "Unpacked, the EXR", MAX_EXPANDED_BYTES)
        channels = OpenEXR.File(io.BytesIO(data), separate_channels=True).parts[0].channels
        planes = {name.lower().rpartition(".")[2]: channel.pixels for name, channel in channels.items()}
    except FootgaugeError:
        raise
    except Exception as error:  # A damaged file opens with no parts, or raises whatever its C++ did.
        raise damaged("EXR", "it is cut short or corrupt") from error
    if not planes or any(plane.shape != (height, width) for plane in planes.values()):
        raise damaged("EXR", "its channels do not fill the image")
    return DepthImage(_depth_plane(planes), "exr")


def _depth_plane(planes: dict[str, np.ndarray]) -> np.ndarray:
    for name in _DEPTH_NAMES:
        if name in planes:
            return planes[name]
    filled = [plane for name, plane in planes.items() if name != "a" and plane.any()] or [next(iter(planes.values()))]
    if not all(np.array_equal(plane, filled[0], equal_nan=True) for plane in filled[1:]):
        raise FootgaugeError(
            "not_depth",
            "The EXR's channels differ, as in a colour picture. Send the depth alone, or name its channel Z.",
        )
    return filled[0]
