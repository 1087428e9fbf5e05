"""PLY. Every count in the header is checked against the bytes before anything is allocated."""

import re
import struct
from dataclasses import dataclass, replace

import numpy as np

from footgauge.capture.content import Cloud, damaged, fan_triangles, parse_numbers
from footgauge.capture.limits import MAX_FACES, MAX_HEADER_BYTES, check_count
from footgauge.errors import FootgaugeError

MAX_UNEVEN_LISTS = 1_000_000  # Lists that differ in length are walked one by one.
MAX_LIST_LENGTH = 65_536
_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_TYPE_CODES = {
    name: code
    for code, names in {
        "b": "char int8",
        "B": "uchar uint8",
        "h": "short int16",
        "H": "ushort uint16",
        "i": "int int32",
        "I": "uint uint32",
        "q": "int64",
        "Q": "uint64",
        "f": "float float32",
        "d": "double float64",
    }.items()
    for name in names.split()
}


@dataclass(frozen=True)
class _Property:
    name: str
    code: str  # Byte order and type, as both struct and NumPy spell them.
    length_code: str | None  # For a list.


@dataclass(frozen=True)
class _Element:
    name: str
    count: int
    properties: list[_Property]


@dataclass(frozen=True)
class _Column:
    values: np.ndarray
    lengths: np.ndarray | None = None  # For a list: how many of the values each record holds.


def read_ply(data: bytes) -> Cloud:
    end = re.search(rb"\nend_header[ \t]*\r?\n", data[:MAX_HEADER_BYTES])  # One line ending: data may start with 0x0A.
    if not end:
        raise damaged("PLY", "its header has no end")
    is_text, elements = _parse_header(data[: end.start()].decode("latin-1"))
    body = _as_doubles(data[end.end() :]) if is_text else memoryview(data)[end.end() :]
    columns, offset, lists_walked = {}, 0, 0
    for element in elements:
        try:
            read = _read_even(body, offset, element)
            if read is None:
                lists_walked += element.count * len(element.properties)
                check_count(lists_walked, "polygons of mixed sizes (triangles alone have more room)", MAX_UNEVEN_LISTS)
                read = _read_uneven(body, offset, element)
        except (struct.error, ValueError, OverflowError):
            raise damaged("PLY", f"it ends before its {element.count:,} {element.name[:20]!a} records do") from None
        columns[element.name], offset = read
    if bytes(body[offset:]).strip(b"" if is_text else b" \t\r\n\0"):
        raise damaged("PLY", "it holds more data than its header describes")

    vertex, face = columns.get("vertex", {}), columns.get("face", {})
    if "f_dc_0" in vertex or "packed_position" in vertex:
        raise FootgaugeError(
            "unsupported_format", "The PLY is a Gaussian splat, which has no surface. Export a point cloud or a mesh."
        )
    if any(axis not in vertex or vertex[axis].lengths is not None for axis in "xyz"):
        raise damaged("PLY", "its vertices have no x, y and z")
    corners = face.get("vertex_indices") or face.get("vertex_index")
    return Cloud(np.stack([vertex[axis].values for axis in "xyz"]), "ply", _triangles(corners))


def _parse_header(header: str) -> tuple[bool, list[_Element]]:
    encoding, elements = None, []
    for line in header.lower().split("\n")[1:]:
        match line.split():
            case ["format", name, _] if name in _BYTE_ORDERS:
                encoding = name
            case ["element", name, count] if re.fullmatch("[0-9]{1,18}", count):
                check_count(int(count), "points" if name == "vertex" else "records")
                elements.append(_Element(name, int(count), []))
            case ["property", kind, name] if elements and kind in _TYPE_CODES:
                elements[-1].properties.append(_Property(name, _TYPE_CODES[kind], None))
            case ["property", "list", length, kind, name] if elements and {length, kind} <= _TYPE_CODES.keys():
                elements[-1].properties.append(_Property(name, _TYPE_CODES[kind], _TYPE_CODES[length]))
            case ["format" | "element" | "property", *_]:
                raise damaged("PLY", f"its header has the line {line.strip()[:60]!a}")
    if encoding is None:
        raise damaged("PLY", "its header names no format")

    def stored(code: str) -> str:
        return _BYTE_ORDERS[encoding] + ("d" if encoding == "ascii" else code)

    for element in elements:
        element.properties[:] = [
            replace(p, code=stored(p.code), length_code=p.length_code and stored(p.length_code))
            for p in element.properties
        ]
    return encoding == "ascii", [element for element in elements if element.properties]


def _as_doubles(text: bytes) -> memoryview:
    """Turn ASCII data into binary, whatever its line breaks: RealSense puts one vertex on three lines."""
    numbers = parse_numbers(text.replace(b",", b"."), "PLY")  # Some exporters follow the machine's locale.
    return numbers.view(np.uint8).data


def _list_length(body: memoryview, offset: int, code: str) -> int:
    length = int(struct.unpack_from(code, body, offset)[0])
    if not 0 <= length <= MAX_LIST_LENGTH:
        raise damaged("PLY", "a list has an impossible length")
    return length


def _read_even(body: memoryview, offset: int, element: _Element) -> tuple[dict[str, _Column], int] | None:
    """Read records that are all laid out like the first, or return None if they are not."""
    fields: list[tuple] = []
    lengths, cursor = {}, offset
    for index, prop in enumerate(element.properties):
        if prop.length_code:
            lengths[index] = _list_length(body, cursor, prop.length_code) if element.count else 0
            fields += [(f"n{index}", prop.length_code), (f"v{index}", prop.code, (lengths[index],))]
            cursor += struct.calcsize(prop.length_code) + lengths[index] * struct.calcsize(prop.code)
        else:
            fields.append((f"v{index}", prop.code))
            cursor += struct.calcsize(prop.code)
    end = offset + element.count * (cursor - offset)
    if end > len(body):
        shortest = sum(struct.calcsize(prop.length_code or prop.code) for prop in element.properties)
        if offset + element.count * shortest > len(body) or element.count > MAX_UNEVEN_LISTS:
            raise ValueError("too few bytes")
        return None
    records = np.frombuffer(body[offset:end], np.dtype(fields))
    if any((records[f"n{index}"] != length).any() for index, length in lengths.items()):
        return None
    return {
        prop.name: _Column(records[f"v{index}"], records[f"n{index}"] if index in lengths else None)
        for index, prop in enumerate(element.properties)
    }, end


def _read_uneven(body: memoryview, offset: int, element: _Element) -> tuple[dict[str, _Column], int]:
    layout = [(prop, struct.calcsize(prop.code), bytearray(), list[int]()) for prop in element.properties]
    for _ in range(element.count):
        for prop, size, values, lengths in layout:
            if prop.length_code:
                lengths.append(_list_length(body, offset, prop.length_code))
                offset += struct.calcsize(prop.length_code)
                size *= lengths[-1]
            values += body[offset : offset + size]
            offset += size
    if offset > len(body):
        raise ValueError("too few bytes")
    return {
        prop.name: _Column(np.frombuffer(values, prop.code), np.array(lengths) if prop.length_code else None)
        for prop, _, values, lengths in layout
    }, offset


def _triangles(corners: _Column | None) -> np.ndarray | None:
    if corners is None or corners.lengths is None or not corners.values.size:
        return None
    check_count(corners.values.size - 2 * len(corners.lengths), "triangles", MAX_FACES)
    with np.errstate(invalid="ignore"):
        return fan_triangles(corners.values.astype(np.int32).ravel(), corners.lengths.astype(np.int32))
