"""Headerless buffers, as camera APIs hand them over."""

import numpy as np

from footgauge.capture.content import DepthImage
from footgauge.capture.limits import check_pixels
from footgauge.capture.options import RawLayout
from footgauge.errors import FootgaugeError

DEPTH16_RANGE_BITS = 13
# Android's three confidence bits: 0 is full confidence, and n is (n - 1) / 7.
_DEPTH16_CONFIDENCE = np.array([255, 0, 36, 73, 109, 146, 182, 219], np.uint8)
_TYPE_CODES = {"uint16": "u2", "depth16": "u2", "float16": "f2", "float32": "f4"}
_SAMPLED_ROWS = 8
_CLEARLY_SMOOTHER = 8  # Swapping bytes turns a step of 1 into one of 256.


def read_raw(data: bytes, layout: RawLayout) -> DepthImage:
    check_pixels(layout.width, layout.height)
    dtype = np.dtype(("<" if layout.byte_order == "little" else ">") + _TYPE_CODES[layout.dtype])
    row_bytes = layout.width * dtype.itemsize
    stride = layout.row_stride or row_bytes
    if stride < row_bytes:
        raise FootgaugeError(
            "invalid_request",
            f"`raw.row_stride` is {stride}, but a row of {layout.width} {layout.dtype} pixels takes {row_bytes} bytes. "
            "Give the stride in bytes, and the width in pixels.",
        )
    if len(data) not in buffer_bytes(layout):
        raise _wrong_size(len(data), stride, layout)
    values = np.ndarray((layout.height, layout.width), dtype, data, strides=(stride, dtype.itemsize))
    if _looks_swapped(values):
        other = "big" if layout.byte_order == "little" else "little"
        raise FootgaugeError(
            "invalid_request",
            f'Read as {layout.byte_order}-endian the buffer is noise. Set `raw.byte_order` to "{other}".',
        )
    if layout.dtype == "depth16":
        confidence = _DEPTH16_CONFIDENCE[values >> DEPTH16_RANGE_BITS]
        return DepthImage(values & (2**DEPTH16_RANGE_BITS - 1), "depth16", confidence)
    return DepthImage(values, "raw")


def buffer_bytes(layout: RawLayout) -> tuple[int, int]:
    """Return a buffer's length with and without its last row's padding, which Android leaves off."""
    row_bytes = layout.width * np.dtype(_TYPE_CODES[layout.dtype]).itemsize
    stride = layout.row_stride or row_bytes
    return stride * layout.height, stride * (layout.height - 1) + row_bytes


def _wrong_size(received: int, stride: int, layout: RawLayout) -> FootgaugeError:
    cure = "Check `raw.dtype`, the size, and that the whole buffer was sent."
    if received % layout.height == 0 and received > stride * layout.height:
        cure = f"If its rows are padded, set `raw.row_stride` to {received // layout.height}; else check `raw.dtype`."
    return FootgaugeError(
        "invalid_request",
        f"{layout.width} x {layout.height} {layout.dtype} pixels at {stride} bytes a row take "
        f"{stride * layout.height:,} bytes, but the buffer has {received:,}. {cure}",
    )


def _looks_swapped(values: np.ndarray) -> bool:
    """Tell whether neighbouring pixels agree far better with their bytes the other way round."""
    bits = values[:: 1 + len(values) // _SAMPLED_ROWS].view(values.dtype.str.replace("f", "u"))

    def typical_step(pixels: np.ndarray) -> float:
        steps = np.abs(np.diff(pixels.astype(np.int64)))
        return float(np.median(steps[steps > 0])) if steps.any() else 0.0

    return typical_step(bits) > _CLEARLY_SMOOTHER * typical_step(bits.byteswap())
