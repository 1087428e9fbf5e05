"""Which way each pixel looks."""

import math
from functools import lru_cache

import numpy as np

from footgauge.capture.options import Capture, Intrinsics, LensTable
from footgauge.errors import FootgaugeError

MAX_ASPECT_ERROR = 0.02  # Rounding of a scaled image's size, and no more.
MAX_FOCAL_RATIO = 1.05  # Depth cameras have square pixels.
MAX_CENTRE_OFFSET = 0.15  # Of the image's size. Azure Kinect's is 0.11; a rotated 16:9 image's is 0.22 or more.
FIELD_OF_VIEW_DEG = (15, 150)
MAX_RAY_SLOPE = 3.0  # 72 degrees off the axis.
MAX_CACHED_PIXELS = 1280 * 1024
_PROFILE_STEPS = 4096
_TANGENTIAL_ROUNDS = 3


def depth_rays(capture: Capture, width: int, height: int) -> np.ndarray:
    """Check the capture's lens against an image of this size, and return its `pixel_rays`."""
    lens = capture.intrinsics
    if lens is None:
        raise FootgaugeError(
            "missing_intrinsics",
            "A depth image needs `capture.intrinsics` (fx, fy, cx, cy, width, height), "
            "or the app's or camera's own file as `metadata`.",
        )
    if fault := _fault(lens, width, height):
        raise FootgaugeError("bad_intrinsics", fault)
    if capture.lens_table and any(capture.distortion):
        raise FootgaugeError("bad_intrinsics", "`distortion` and `lens_table` both describe the lens. Send one.")
    if (factor := capture.focal_correction) != 1:
        lens = lens.model_copy(update={"fx": lens.fx * factor, "fy": lens.fy * factor})
    compute = pixel_rays if width * height <= MAX_CACHED_PIXELS else pixel_rays.__wrapped__
    return compute(lens, width, height, capture.distortion, capture.lens_table)


@lru_cache(maxsize=8)
def pixel_rays(
    lens: Intrinsics, width: int, height: int, distortion: tuple[float, ...] = (), table: LensTable | None = None
) -> np.ndarray:
    """Return read-only (2, height, width) float32: each pixel's x / z and y / z, NaN outside the lens.

    `lens` may describe the same view at another size.
    """
    u = ((np.arange(width) + 0.5) * lens.width / width - 0.5).astype(np.float32)[None, :]
    v = ((np.arange(height) + 0.5) * lens.height / height - 0.5).astype(np.float32)[:, None]
    if table:
        u, v = _rectified(u, v, lens, table)
    x, y = (u - lens.cx) / lens.fx, (v - lens.cy) / lens.fy
    if any(distortion):
        x, y = _undistorted(x, y, distortion)
    rays = np.empty((2, height, width), np.float32)
    rays[0], rays[1] = x, y
    rays.flags.writeable = False
    return rays


def _fault(lens: Intrinsics, width: int, height: int) -> str | None:
    stated, aspect = f"{lens.width} x {lens.height}", lens.width / lens.height
    if abs(aspect * height / width - 1) > MAX_ASPECT_ERROR:
        turned = abs(aspect * width / height - 1) <= MAX_ASPECT_ERROR
        return f"The intrinsics describe a {stated} image but the depth is {width} x {height}. " + (
            "One is rotated and the other is not: send both in the same orientation."
            if turned
            else "They differ in shape, so one is a crop: send the intrinsics of the depth image itself."
        )
    if max(abs(lens.cx / lens.width - 0.5), abs(lens.cy / lens.height - 0.5)) > MAX_CENTRE_OFFSET:
        return (
            f"The centre ({lens.cx:g}, {lens.cy:g}) is far from the middle of a {stated} image. "
            "`width` and `height` must be the size that fx, fy, cx and cy are given for, in the same orientation."
        )
    if max(lens.fx, lens.fy) > MAX_FOCAL_RATIO * min(lens.fx, lens.fy):
        return f"fx ({lens.fx:g}) is far from fy ({lens.fy:g}). Scale both by the same factor, or send them unscaled."
    view_deg = math.degrees(2 * math.atan2(max(lens.width, lens.height) / 2, lens.fx))
    if not FIELD_OF_VIEW_DEG[0] < view_deg < FIELD_OF_VIEW_DEG[1]:
        return f"fx = {lens.fx:g} gives a {stated} image a view of {view_deg:.0f} degrees. Give fx and fy in pixels."
    return None


def _rectified(u: np.ndarray, v: np.ndarray, lens: Intrinsics, table: LensTable) -> tuple[np.ndarray, np.ndarray]:
    """Move pixels along their radius. The table's entries run evenly from the centre to the farthest corner."""
    centre_u, centre_v = table.center or (lens.cx, lens.cy)
    if max(abs(centre_u / lens.width - 0.5), abs(centre_v / lens.height - 0.5)) > MAX_CENTRE_OFFSET:
        raise FootgaugeError(
            "bad_intrinsics", "`lens_table.center` is far from the image's middle. Give it in `intrinsics`' pixels."
        )
    reach = math.hypot(max(centre_u, lens.width - centre_u), max(centre_v, lens.height - centre_v))
    du, dv = u - centre_u, v - centre_v
    radii = np.linspace(0, reach, len(table.magnifications))
    gain = 1 + np.interp(np.hypot(du, dv), radii, table.magnifications).astype(np.float32)
    return centre_u + du * gain, centre_v + dv * gain


def _undistorted(xd: np.ndarray, yd: np.ndarray, distortion: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Invert OpenCV's rational model: the radial part from a table, the small tangential part by iteration."""
    k1, k2, p1, p2, k3, k4, k5, k6 = (*distortion, *[0.0] * (8 - len(distortion)))
    radius = np.linspace(0, MAX_RAY_SLOPE, _PROFILE_STEPS)
    with np.errstate(all="ignore"):
        gain = np.polyval([k3, k2, k1, 1], radius**2) / np.polyval([k6, k5, k4, 1], radius**2)
        # A fitted polynomial folds back beyond the calibrated field; pixels out there have no ray.
        rising = np.logical_and.accumulate(np.isfinite(gain) & (np.diff(radius * gain, prepend=-1) > 0))
    seen_radius, shrink = (radius * gain)[rising], 1 / gain[rising]

    def unbend(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        factor = np.interp(np.sqrt(x * x + y * y), seen_radius, shrink, right=np.nan).astype(np.float32)
        return x * factor, y * factor

    x, y = unbend(xd, yd)
    for _ in range(_TANGENTIAL_ROUNDS if p1 or p2 else 0):
        r2, xy = x * x + y * y, x * y
        x, y = unbend(xd - 2 * p1 * xy - p2 * (r2 + 2 * x * x), yd - p1 * (r2 + 2 * y * y) - 2 * p2 * xy)
    if np.isnan(x).mean() > 0.5:
        raise FootgaugeError(
            "bad_intrinsics", "`distortion` folds most of the image over. Its order is k1 k2 p1 p2 k3 k4 k5 k6."
        )
    return x, y
