"""The Point Cloud Library's PCD, in its three encodings."""

import re
import struct
from dataclasses import dataclass

import numpy as np

from footgauge.capture.content import Cloud, damaged, parse_numbers
from footgauge.capture.limits import MAX_EXPANDED_BYTES, MAX_HEADER_BYTES, check_bytes, check_count

MAX_LZF_RATIO = 88  # Three bytes of LZF stand for 264 at most.
MAX_POINT_BYTES = 2**16


@dataclass(frozen=True)
class _Axis:
    dtype: np.dtype
    bytes_before: int  # Within one point.
    numbers_before: int


@dataclass(frozen=True)
class _Header:
    axes: list[_Axis]
    points: int
    point_bytes: int
    point_numbers: int
    viewpoint: tuple[float, ...]


def read_pcd(data: bytes) -> Cloud:
    end = re.search(rb"\nDATA[ \t]+(ascii|binary|binary_compressed)[ \t]*\r?\n", data[:MAX_HEADER_BYTES], re.IGNORECASE)
    if not end:
        raise damaged("PCD", "its header has no DATA line")
    try:
        header = _parse_header(data[: end.start()].decode("latin-1"))
    except (KeyError, IndexError, ValueError, TypeError):
        raise damaged("PCD", "its header does not describe points with x, y and z") from None
    check_count(header.points)
    if header.points == 0:
        return Cloud(np.empty((3, 0)), "pcd")
    read = {b"ascii": _ascii_rows, b"binary": _binary_rows, b"binary_compressed": _compressed_rows}[end[1].lower()]
    return Cloud(np.stack(read(memoryview(data)[end.end() :], header)), "pcd", viewpoint=header.viewpoint)


def _parse_header(text: str) -> _Header:
    entries = {words[0]: words[1:] for line in text.lower().split("\n") if (words := line.split())}
    names, sizes = entries["fields"], [int(size) for size in entries["size"]]
    counts = [int(count) for count in entries.get("count", ["1"] * len(names))]
    widths = [size * count for size, count in zip(sizes, counts, strict=True)]
    grid = int(entries["width"][0]) * int(entries.get("height", ["1"])[0])
    points = int(entries["points"][0]) if "points" in entries else grid
    viewpoint = tuple(float(value) for value in entries.get("viewpoint", ["0"] * 3)[:3])
    if points < 0 or min(sizes + counts) < 1 or sum(widths) > MAX_POINT_BYTES:
        raise ValueError("impossible counts")
    if len(viewpoint) < 3 or not all(abs(value) < 1e12 for value in viewpoint):
        raise ValueError("impossible viewpoint")
    axes = []
    for index in map(names.index, "xyz"):
        if entries["type"][index] not in ("f", "i", "u") or sizes[index] > 8:
            raise ValueError("unknown type")
        axes.append(
            _Axis(np.dtype(f"<{entries['type'][index]}{sizes[index]}"), sum(widths[:index]), sum(counts[:index]))
        )
    return _Header(axes, points, sum(widths), sum(counts), viewpoint)


def _ascii_rows(body: memoryview, header: _Header) -> list[np.ndarray]:
    numbers = parse_numbers(bytes(body), "PCD")
    if len(numbers) != header.points * header.point_numbers:
        raise _miscounted(len(numbers) // header.point_numbers, header)
    return [numbers[axis.numbers_before :: header.point_numbers] for axis in header.axes]


def _binary_rows(body: memoryview, header: _Header) -> list[np.ndarray]:
    expected = header.points * header.point_bytes
    if len(body) < expected or bytes(body[expected:]).strip(b"\0\r\n"):  # PCL pads its files with zeros.
        raise _miscounted(len(body) // header.point_bytes, header)
    return [np.ndarray(header.points, axis.dtype, body, axis.bytes_before, header.point_bytes) for axis in header.axes]


def _compressed_rows(body: memoryview, header: _Header) -> list[np.ndarray]:
    import lzf

    expected = header.points * header.point_bytes
    check_bytes(expected, "Unpacked, the PCD", MAX_EXPANDED_BYTES)
    packed, unpacked = struct.unpack_from("<II", body) if len(body) > 8 else (0, 0)
    if unpacked != expected or not expected / MAX_LZF_RATIO <= packed <= len(body) - 8:
        raise damaged("PCD", "its compressed data is cut short or does not match its header")
    try:
        plain = lzf.decompress(bytes(body[8 : 8 + packed]), expected)
    except ValueError:
        plain = None
    if plain is None or len(plain) != expected:
        raise damaged("PCD", "its compressed data is corrupt")
    # Unlike the other encodings, this one stores all of one field before the next.
    return [np.frombuffer(plain, axis.dtype, header.points, axis.bytes_before * header.points) for axis in header.axes]


def _miscounted(found: int, header: _Header) -> Exception:
    return damaged("PCD", f"its header promises {header.points:,} points but its data holds {found:,}")
