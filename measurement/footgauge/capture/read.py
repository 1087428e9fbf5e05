"""An upload to Scans."""

from collections.abc import Iterator

from footgauge.capture.cloud import cloud_scans
from footgauge.capture.content import Cloud, DepthImage
from footgauge.capture.depth import image_scans
from footgauge.capture.formats import npy, pictures, ply, raw
from footgauge.capture.limits import check_bytes
from footgauge.capture.options import Capture
from footgauge.capture.scan import Scan
from footgauge.errors import FootgaugeError


def read_scans(
    data: bytes, capture: Capture, confidence: bytes | None = None, metadata: bytes | None = None
) -> Iterator[Scan]:
    """Yield one Scan for each plausible unit, likeliest first. Yields at least one, or raises FootgaugeError."""
    check_bytes(len(data), "The scan")
    content: Cloud | DepthImage
    if capture.raw:
        content = raw.read_raw(data, capture.raw)
    elif data.startswith((b"\x89PNG", b"II*\0", b"MM\0*")):
        content = pictures.read_picture(data)
    elif data.startswith(b"\x93NUMPY"):
        content = npy.read_npy(data)
    elif data.startswith(b"ply"):
        content = ply.read_ply(data)
    else:
        raise FootgaugeError("unsupported_format", "Send a PNG, TIFF, NPY or PLY file.")
    yield from cloud_scans(content, capture) if isinstance(content, Cloud) else image_scans(content, capture)
