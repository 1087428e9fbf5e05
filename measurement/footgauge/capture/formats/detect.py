"""Recognise a file by its content, and read it."""

import re

from footgauge.capture.content import Cloud, DepthImage, as_text, damaged
from footgauge.capture.formats import exr, glb, meshes, npy, pcd, pictures, ply, raw, table
from footgauge.capture.limits import MAX_HEADER_BYTES
from footgauge.capture.options import RawLayout
from footgauge.errors import FootgaugeError

_UTF8_MARK = b"\xef\xbb\xbf"
# No buffer of depths starts like these two, so they are believed even where `raw` is set.
_CERTAIN = ((pictures.PNG_SIGNATURE, pictures.read_picture), (npy.SIGNATURE, npy.read_npy))
_SIGNED = (
    (pictures.TIFF_SIGNATURES, pictures.read_picture),
    (b"v/1\x01", exr.read_exr),
    (b"glTF", glb.read_glb),
    ((b"ply", _UTF8_MARK + b"ply"), ply.read_ply),
)
_PHOTO_OR_VIDEO = re.compile(rb"\xff\xd8\xff|GIF8|BM.{4}\0{4}|RIFF.{4}(?:WEBP|AVI )|.{4}ftyp", re.DOTALL)
_OTHER_EXPORTS = {b"LASF": "LAS", b"ASTM-E57": "E57", b"Kaydara": "FBX", b"PXR-USDC": "USD", b"#usda": "USD"}
_RECORDINGS = {b"\x1a\x45\xdf\xa3": "an MKV recording", b"#ROSBAG": "a ROS bag", b"\x1f\x8b": "a gzip archive"}
_CONTROL_CHARACTER = re.compile("[\0-\x08\x0e-\x19]")


def read_content(data: bytes, layout: RawLayout | None = None) -> DepthImage | Cloud:
    if not data:
        raise FootgaugeError("damaged_file", "The scan is empty. Check that the app wrote the file before sending it.")
    for signature, read in _CERTAIN if layout else _CERTAIN + _SIGNED:
        if data.startswith(signature):
            return read(data)
    if layout:
        return raw.read_raw(data, layout)
    if meshes.is_binary_stl(data):
        return meshes.read_binary_stl(data)
    head = as_text(data[:MAX_HEADER_BYTES])
    if re.search(r"^FIELDS[ \t]", head, re.MULTILINE) and re.search(r"^SIZE[ \t]", head, re.MULTILINE):
        return pcd.read_pcd(data.removeprefix(_UTF8_MARK))
    if _CONTROL_CHARACTER.search(head):
        raise _unreadable(data, "The file is none of PNG, TIFF, NPY, EXR, R3D, PLY, PCD, OBJ, STL, GLB or text.")
    if meshes.OBJ_VERTEX.search(head):
        return meshes.read_obj(as_text(data))
    if head.lstrip()[:5].lower() == "solid" and "facet" in head.lower():
        return meshes.read_text_stl(as_text(data))
    if not head.lstrip().startswith("{") and (content := table.read_table(as_text(data))):
        return content
    raise _unreadable(data, "The text has no rows of three numbers, x, y and z, and is not PLY, PCD, OBJ or STL.")


def _unreadable(data: bytes, otherwise: str) -> FootgaugeError:
    if _PHOTO_OR_VIDEO.match(data):
        return FootgaugeError(
            "not_depth",
            "The file is a photo or a video, which has no true distances even where its colours show depth. "
            "Send the depth frame itself: a 16-bit PNG, an EXR or the raw buffer.",
        )
    if data[:5].lower() == b"solid":
        return damaged("STL", "its length does not match its count of facets")
    for signature, name in _OTHER_EXPORTS.items():
        if data.startswith(signature):
            return FootgaugeError("unsupported_format", f"The file is {name}. Export it as PLY, OBJ, STL or GLB.")
    for signature, name in _RECORDINGS.items():
        if data.startswith(signature):
            return FootgaugeError("unsupported_format", f"The file is {name}. Take one depth frame out and send that.")
    return FootgaugeError("unsupported_format", f"{otherwise} For a headerless buffer, describe it in `capture.raw`.")
