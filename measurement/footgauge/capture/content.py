"""What a file holds, before any unit or lens is applied."""

import json
from dataclasses import dataclass

import numpy as np

from footgauge.errors import FootgaugeError


@dataclass(frozen=True)
class DepthImage:
    values: np.ndarray  # (height, width), integer or float.
    format: str
    confidence: np.ndarray | None = None  # (height, width), where the file carries its own.


@dataclass(frozen=True)
class Cloud:
    points: np.ndarray  # (3, n) of any number type, invalid points included.
    format: str
    triangles: np.ndarray | None = None  # (m, 3)
    viewpoint: tuple[float, ...] = (0.0, 0.0, 0.0)


def damaged(kind: str, fault: str) -> FootgaugeError:
    return FootgaugeError("damaged_file", f"The {kind} file is damaged: {fault}. Export or upload it again.")


def fan_triangles(corners: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Split polygons into (m, 3) triangles. `corners` lists every polygon's vertices, `counts` how many each has."""
    if (counts == 3).all():
        return corners.reshape(-1, 3)
    fan_sizes = np.maximum(counts - 2, 0)
    hubs = np.repeat(np.cumsum(counts) - counts, fan_sizes)
    blades = hubs + np.arange(len(hubs)) - np.repeat(np.cumsum(fan_sizes) - fan_sizes, fan_sizes)
    return np.stack([corners[hubs], corners[blades + 1], corners[blades + 2]], axis=1)


def as_text(data: bytes) -> str:
    """Decode UTF-8, or the UTF-16 that Windows calls Unicode. Only numbers and keywords need to survive."""
    return data.decode(json.detect_encoding(data), "replace").replace("\r\n", "\n").replace("\r", "\n")


def parse_numbers(text: bytes | str, kind: str) -> np.ndarray:
    """Return every number of a text in which white space alone separates them."""
    try:
        return np.fromstring(text.strip(), sep=" ")
    except ValueError:
        raise damaged(kind, "its data holds something other than numbers") from None
