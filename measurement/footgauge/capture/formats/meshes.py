"""OBJ and STL: the geometry alone. Files that they refer to are never opened."""

import re

import numpy as np

from footgauge.capture.content import Cloud, damaged, fan_triangles, parse_numbers
from footgauge.capture.limits import MAX_FACES, check_count

OBJ_VERTEX = re.compile(r"^v[ \t]+(\S+[ \t]+\S+[ \t]+\S+)", re.MULTILINE)
_OBJ_FACE = re.compile(r"^f[ \t]([^#\n]*)", re.MULTILINE)
_STL_HEADER_BYTES = 84
_STL_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def read_obj(text: str) -> Cloud:
    check_count(vertex_count := text.count("\nv ") + text.count("\nv\t") + text.startswith(("v ", "v\t")))
    check_count(text.count("\nf ") + text.count("\nf\t"), "faces", MAX_FACES)
    numbers = parse_numbers(" ".join(OBJ_VERTEX.findall(text)).replace(",", "."), "OBJ")
    if len(numbers) != 3 * vertex_count:
        raise damaged("OBJ", "a vertex lacks one of its coordinates")
    return Cloud(numbers.reshape(-1, 3).T, "obj", _obj_triangles(text))


def _obj_triangles(text: str) -> np.ndarray | None:
    faces = _OBJ_FACE.findall(text)
    if not faces:
        return None
    # Indices count from 1, so a 0 can mark each face's end. What follows a slash is texture or normal.
    numbers = parse_numbers(re.sub(r"/\S*", "", " 0 ".join([*faces, ""])), "OBJ")
    counts = np.diff(np.flatnonzero(numbers == 0), prepend=-1) - 1
    if len(counts) != len(faces) or counts.min() < 3 or not (np.abs(numbers) < 2**31).all():
        raise damaged("OBJ", "a face is incomplete")
    check_count(int(counts.sum()) - 2 * len(counts), "triangles", MAX_FACES)
    corners = numbers[numbers != 0].astype(np.int64)
    if corners.min() < 0:  # These count back from the last vertex before their face.
        vertices_at, faces_at = ([match.start() for match in kind.finditer(text)] for kind in (OBJ_VERTEX, _OBJ_FACE))
        corners = np.where(
            corners < 0, corners + 1 + np.repeat(np.searchsorted(vertices_at, faces_at), counts), corners
        )
    return fan_triangles(corners - 1, counts)


def is_binary_stl(data: bytes) -> bool:
    """It has no signature, but its length follows from its count of facets."""
    facets = int.from_bytes(data[_STL_HEADER_BYTES - 4 : _STL_HEADER_BYTES], "little")
    return len(data) == _STL_HEADER_BYTES + facets * _STL_FACET.itemsize


def read_binary_stl(data: bytes) -> Cloud:
    return _stl_cloud(np.frombuffer(data, _STL_FACET, offset=_STL_HEADER_BYTES)["corners"])


def read_text_stl(text: str) -> Cloud:
    text = text.lower()
    numbers = parse_numbers(" ".join(re.findall(r"\bvertex[ \t]([^\n]*)", text)), "STL")
    if "endsolid" not in text.rstrip().rpartition("\n")[2] or len(numbers) % 9:
        raise damaged("STL", "it is cut short")
    return _stl_cloud(numbers)


def _stl_cloud(corners: np.ndarray) -> Cloud:
    points = corners.reshape(-1, 3)
    return Cloud(points.T, "stl", np.arange(len(points), dtype=np.int32).reshape(-1, 3))
