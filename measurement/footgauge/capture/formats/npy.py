"""NumPy's .npy: a depth image, or points. Only the header goes through NumPy's reader, so nothing is unpickled."""

import io
import math

import numpy as np
from numpy.lib import format as npy

from footgauge.capture.content import Cloud, DepthImage, damaged
from footgauge.capture.limits import check_count, check_pixels
from footgauge.errors import FootgaugeError

SIGNATURE = b"\x93NUMPY"
MAX_POINT_COLUMNS = 10  # x y z, colour, normal and one more. Anything wider is an image.


def read_npy(data: bytes) -> DepthImage | Cloud:
    array = npy_array(data)
    if array.dtype.itemsize == 1:
        raise FootgaugeError("not_depth", "The NPY array is 8-bit, like a picture or a mask. Send the depth itself.")
    if array.ndim == 3 and array.shape[2] == 3:  # An organised cloud.
        array = array.reshape(-1, 3)
    if array.ndim != 2:
        raise FootgaugeError(
            "not_depth", f"The NPY array's shape is {array.shape}. Send one (height, width) image or (n, 3) points."
        )
    if 3 <= array.shape[1] <= MAX_POINT_COLUMNS or array.shape[0] == 3:
        points = array.T[:3] if 3 <= array.shape[1] <= MAX_POINT_COLUMNS else array
        check_count(points.shape[1])
        return Cloud(points, "npy")
    check_pixels(*array.shape[::-1])
    return DepthImage(array, "npy")


def npy_array(data: bytes) -> np.ndarray:
    """Return a view of the file's numbers, without axes of length one."""
    stream = io.BytesIO(data)
    try:
        read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
        shape, is_fortran, dtype = read_header(stream)
    except Exception as error:  # The header is Python source, and fails in as many ways.
        raise damaged("NPY", "its header cannot be read") from error
    if dtype.kind not in "buif" or dtype.itemsize > 8:
        raise FootgaugeError(
            "unsupported_format", "The NPY file holds objects or records. Save a plain array of numbers."
        )
    count, present = math.prod(shape), len(data) - stream.tell()
    if min(shape, default=0) < 0 or count * dtype.itemsize > present:
        raise damaged("NPY", f"it holds {present:,} bytes of data, too few for its shape")
    if count == 0:
        return np.empty((0, 3))
    array = np.frombuffer(data, dtype, count, stream.tell())
    return array.reshape([size for size in shape if size != 1], order="F" if is_fortran else "C")
