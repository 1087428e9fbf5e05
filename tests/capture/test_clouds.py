import json
import struct

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

from capture.files import POINTS_MM, archive, assert_points, box, npy, pcd, ply, read, refusal, rows
from footgauge.capture.options import Capture
from footgauge.capture.read import read_scans
from footgauge.capture.surface import MAX_SAMPLES

POINTS = POINTS_MM[::9]
SEMICOLONS = rows(POINTS, "{:.4f};{:.4f};{:.4f}\r\n").replace(".", ",")
COMMAS = rows(POINTS, "{:.4f},{:.4f},{:.4f}\n")
REALSENSE_HEADER = f"ply\nformat ascii 1.0\nelement vertex {len(POINTS)}\n" + "".join(
    f"property float32 {name}\n" for name in ("x", "y", "z", "red", "green", "blue")
)

FORMS = {
    **{
        f"{encoding} ply {newline!r}": ply(POINTS, encoding, newline=newline)
        for encoding in ("ascii", "binary_little_endian", "binary_big_endian")
        for newline in ("\n", "\r\n")
    },
    "ply with a last newline": ply(POINTS) + b"\n",
    "ply with a byte order mark": b"\xef\xbb\xbf" + ply(POINTS, "ascii"),
    "ply with a vertex on two lines": REALSENSE_HEADER + "end_header\n" + rows(POINTS, "{} {} {}\n1 2 3\n"),
    "no readings among the points": ply(np.r_[np.zeros((900, 3)), POINTS, [[np.nan, 1, 1], [1, np.inf, 1]]]),
    "a saturated point": ply(np.r_[POINTS, [[0, 0, 65535]]]),
    **{f"{encoding} pcd": pcd(POINTS, encoding) for encoding in ("ascii", "binary", "binary_compressed")},
    "padded pcd": pcd(POINTS, "binary") + bytes(4000),
    "npy": npy(POINTS),
    "npy by rows": npy(POINTS.T.astype("f4")),
    "npy with colours": npy(np.c_[POINTS, POINTS]),
    "organised npy": npy(np.r_[POINTS, np.zeros((len(POINTS), 3))].reshape(2, -1, 3)),
    "obj": "# scan\nmtllib missing.mtl\n" + rows(POINTS, "v {} {} {} 1 1 1\r\nvn 0 0 1\r\n"),
    "glb": trimesh.PointCloud(POINTS).export(file_type="glb"),
    "xyz": rows(POINTS),
    "aligned columns": rows(POINTS, "  {:14.6e} {:14.6e} {:14.6e} \n"),
    "cloudcompare": f"//X Y Z R G B\n{len(POINTS)}\n" + rows(POINTS, "{} {} {} 9 9 9\n"),
    "comma and space": rows(POINTS, "{}, {}, {}\r"),
    "decimal commas": ("X;Y;Z\r\n" + SEMICOLONS).encode("utf-8-sig"),
    "decimal commas and spaces": rows(POINTS).replace(".", ","),
    "quoted decimal commas": rows(POINTS, '"{:.4f}";"{:.4f}";"{:.4f}"\n').replace(".", ",").replace(";", ","),
    "unicode text": ("x\ty\tz\r\n" + SEMICOLONS.replace(";", "\t")).encode("utf-16"),
    "title and empty rows": ("sep=;\nFuß, 3. März;;\n;;\nx;y;z\n" + SEMICOLONS + ";;\n\n").encode("cp1252"),
    "named columns": ",name,Z (mm),y_mm,X [mm]\n" + rows(POINTS, "{i},point {i},{2},{1},{0}\n"),
    "doubled line ends": COMMAS.replace("\n", ",\r\r\n"),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_points(name):
    assert_points(read(FORMS[name]), POINTS)


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(st.sampled_from([("m", 1000), ("cm", 10), ("mm", 1)]), st.tuples(*[st.floats(-6e6, 6e6)] * 3))
def test_neither_unit_nor_origin_moves_a_point(unit, origin):
    name, size_mm = unit
    scans = read_scans(npy(POINTS / size_mm + origin), Capture(camera_position=origin))
    scan = next(scan for scan in scans if scan.unit == name)
    assert_points(scan, POINTS)
    assert scan.eye_is_known
    assert np.abs(scan.points_mm).max() < 2000


def test_a_long_text_is_read_whole():
    assert_points(read(COMMAS * 40), np.tile(POINTS, (40, 1)))


def test_a_pcd_viewpoint_is_a_hint_and_camera_position_a_fact():
    data = pcd(POINTS, "binary", viewpoint="10 20 30")
    hinted, stated = read(data), read(data, camera_position=[1, 2, 3])
    assert (hinted.eye_mm.tolist(), hinted.eye_is_known) == ([10, 20, 30], False)
    assert (stated.eye_mm.tolist(), stated.eye_is_known) == ([1, 2, 3], True)


def test_a_mirrored_cloud_is_flipped_back():
    assert_points(read(npy(POINTS * [-1, 1, 1]), mirrored=True), POINTS)


CORNERS = np.array([[x, y, z] for x in (-125, 125) for y in (-50, 50) for z in (260, 340)], float)
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
MIXED = [(0, 1, 3), (0, 3, 2), *QUADS[1:]]


def placed_glb():
    scene = trimesh.Scene()
    scene.add_geometry(
        trimesh.creation.box([250, 100, 80]), transform=trimesh.transformations.translation_matrix([0, 0, 300])
    )
    return scene.export(file_type="glb")


BOXES = {
    "ply of quads": ply(CORNERS, faces=QUADS),
    "ply of mixed faces": ply(CORNERS, "binary_big_endian", MIXED),
    "ascii ply, longest face first": ply(CORNERS, "ascii", MIXED[::-1]),
    "obj": rows(CORNERS, "v {} {} {}\n") + "".join(f"f {' '.join(f'{n + 1}/1/1' for n in face)}\n" for face in MIXED),
    "obj counting back": rows(CORNERS, "v {} {} {}\n") + rows(np.array(QUADS) - 8, "f {} {} {} {}\n") + "v 125 0 300",
    "stl": box().export(file_type="stl"),
    "binary stl that says solid": b"solid" + box().export(file_type="stl")[5:],
    "ascii stl": box().export(file_type="stl_ascii"),
    "glb with a node transform": placed_glb(),
}


@pytest.mark.parametrize("name", BOXES)
def test_a_coarse_mesh_is_covered_as_densely_as_a_scan(name):
    points = read(BOXES[name], unit="mm").points_mm.T
    np.testing.assert_allclose((np.abs(points - [0, 0, 300]) / [125, 50, 40]).max(1), 1, atol=1e-4)
    assert len(points) == pytest.approx(box().area, rel=0.001)
    gaps, _ = KDTree(points, balanced_tree=False).query(trimesh.sample.sample_surface(box(), 2000, seed=0)[0])
    assert gaps.max() < 1.6


def test_a_room_sized_mesh_is_sampled_within_bounds():
    assert read(ply(CORNERS / 50, faces=QUADS), unit="m").points_mm.shape[1] == MAX_SAMPLES + len(CORNERS)


def edited_glb(edit):
    data = placed_glb()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    description = json.loads(data[20:end])
    edit(description)
    text = json.dumps(description).encode()
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(data) - end, len(text), b"JSON") + text + data[end:]


def recounted(data, word, count):
    return data.replace(f"{word} {len(POINTS)}".encode(), f"{word} {count}".encode())


MISTAKES = {
    "empty": (b"", {}, "damaged_file", "empty"),
    "no vertices": (ply(POINTS[:0]), {}, "no_depth", "no surface"),
    "one point": (ply(np.ones((50, 3))), {}, "no_depth", "no surface"),
    "mm called metres": (npy(POINTS), {"unit": "m"}, "bad_unit", '"mm"'),
    "metres called mm": (npy(POINTS / 1000), {"unit": "mm"}, "bad_unit", '"m"'),
    "micrometres": (npy(POINTS * 1000), {}, "bad_unit", "capture.unit"),
    "ply claims billions": (recounted(ply(POINTS), "vertex", 2 * 10**9), {}, "too_large", "2,000,000,000"),
    "ply claims more": (recounted(ply(POINTS), "vertex", 4_000_000), {}, "damaged_file", "ends before"),
    "ply claims fewer": (recounted(ply(POINTS, "ascii"), "vertex", 100), {}, "damaged_file", "more data"),
    "pcd claims more": (recounted(pcd(POINTS, "binary_compressed"), "POINTS", 9999), {}, "damaged_file", "header"),
    "pcd claims fewer": (recounted(pcd(POINTS, "binary"), "POINTS", 100), {}, "damaged_file", "promises 100"),
    "splat": (ply(POINTS).replace(b"quality", b"f_dc_0"), {}, "unsupported_format", "splat"),
    "face past the end": (ply(CORNERS, faces=[(0, 1, 8)]), {}, "damaged_file", "not there"),
    "a total": (COMMAS + "Total,,5\n", {}, "damaged_file", f"Line {len(POINTS) + 1} reads 'Total,,5'"),
    "thousands": (SEMICOLONS + "1.200,5;3;4\n", {}, "damaged_file", "thousands"),
    "a cut row": (rows(POINTS, "{} {} {} 9 9 9\n") + "1 2 3", {}, "damaged_file", "middle of a row"),
    "prose": ("These are not\nthe points.\n", {}, "unsupported_format", "no rows of three"),
    "rows commented out": ("x,y,z\n#1,2,3\n", {}, "unsupported_format", "no rows"),
    "a gap in the first row": ("x,y,z\n1,n/a,3\n" + COMMAS, {}, "damaged_file", "Line 2"),
    "las": (b"LASF" + bytes(300), {}, "unsupported_format", "LAS"),
    "usdz": (archive({"scan.usdc": "x"}), {}, "unsupported_format", "USDZ"),
    "draco": (
        edited_glb(lambda d: d.update(extensionsUsed=["KHR_draco_mesh_compression"])),
        {},
        "unsupported_format",
        "Draco",
    ),
    "glb naming a file": (
        edited_glb(lambda d: d["buffers"][0].update(uri="a.bin")),
        {},
        "unsupported_format",
        "another file",
    ),
    "glb claims billions": (edited_glb(lambda d: d["accessors"][0].update(count=10**9)), {}, "too_large", "GLB"),
    "over the size limit": (bytes(64 * 2**20 + 1), {}, "too_large", "64 MiB"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_mistakes_are_named(name):
    data, capture, code, words = MISTAKES[name]
    error = refusal(data, **capture)
    assert error.code == code
    assert words in error.detail
