"""A slanted floor with a bump on it, and writers that save it as each format does. Nothing here uses the readers."""

import io
import json
import struct
import tempfile
import zipfile
from pathlib import Path

import lzf
import lzfse
import numpy as np
import OpenEXR
import pytest
import trimesh
from PIL import Image

from footgauge.capture.options import parse_capture
from footgauge.capture.read import read_scans
from footgauge.errors import FootgaugeError

WIDTH, HEIGHT = 80, 60
LENS = {"fx": 70.0, "fy": 70.5, "cx": 40.2, "cy": 28.9, "width": WIDTH, "height": HEIGHT}


def depth_mm(width=WIDTH, height=HEIGHT):
    v, u = np.mgrid[:height, :width] / np.array([height, width])[:, None, None]
    depth = (450 + 150 * v + 40 * u - 60 * np.exp(-40 * ((u - 0.5) ** 2 + (v - 0.5) ** 2))).round()
    depth[:3, :5] = 0
    return depth.astype("<u2")


def unproject(depth, lens=LENS):
    """Return (n, 3) points, for a lens that may describe a larger image."""
    v, u = np.nonzero(depth)
    z, scale = depth[v, u].astype(float), lens["width"] / depth.shape[1]
    x, y = ((u + 0.5) * scale - 0.5 - lens["cx"]) / lens["fx"], ((v + 0.5) * scale - 0.5 - lens["cy"]) / lens["fy"]
    return np.c_[x * z, y * z, z]


DEPTH_MM = depth_mm()
DEPTH_M = np.where(DEPTH_MM > 0, DEPTH_MM / 1000, np.nan).astype("f4")
POINTS_MM = unproject(DEPTH_MM)


def read(data, confidence=None, metadata=None, **capture):
    if isinstance(metadata, dict | list):
        metadata = json.dumps(metadata)
    data, metadata = (part.encode() if isinstance(part, str) else part for part in (data, metadata))
    return next(read_scans(data, parse_capture(capture), confidence, metadata))


def refusal(data, **arguments):
    with pytest.raises(FootgaugeError) as caught:
        read(data, **arguments)
    return caught.value


def assert_points(scan, expected_mm=POINTS_MM, within_mm=0.01):
    assert scan.points_mm.dtype == np.float32
    assert scan.points_mm.flags.c_contiguous
    np.testing.assert_allclose(scan.points_mm.T - scan.eye_mm, expected_mm, atol=within_mm, rtol=0)


def picture(pixels, kind="PNG", **options):
    out = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(pixels)).save(out, kind, **options)
    return out.getvalue()


def npy(array):
    out = io.BytesIO()
    np.save(out, array)
    return out.getvalue()


def exr(**channels):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "depth.exr")
        OpenEXR.File({"compression": OpenEXR.ZIP_COMPRESSION}, channels).write(str(path))
        return path.read_bytes()


def rows(points, pattern="{:.4f} {:.4f} {:.4f}\n"):
    return "".join(pattern.format(*point, i=index) for index, point in enumerate(points.tolist()))


def ply(points, encoding="binary_little_endian", faces=(), newline="\n"):
    """Vertices are doubles, between two properties that a reader has to step over."""
    header = f"ply\nformat {encoding} 1.0\ncomment test\nelement vertex {len(points)}\nproperty uchar label\n"
    header += "property double x\nproperty double y\nproperty double z\nproperty float32 quality\n"
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    if encoding == "ascii":
        body = rows(points, "10 {:.6f} {:.6f} {:.6f} 0.5\n")
        body += "".join(f"{len(face)} {' '.join(map(str, face))}\n" for face in faces)
        return (header + body).replace("\n", newline).encode()
    order = ">" if "big" in encoding else "<"
    parts = [struct.pack(f"{order}Bdddf", 10, *point, 0.5) for point in points.tolist()]  # 10 is a line feed.
    parts += [struct.pack(f"{order}B{len(face)}i", len(face), *face) for face in faces]
    return header.replace("\n", newline).encode() + b"".join(parts)


def pcd(points, encoding, viewpoint="0 0 0"):
    header = "# .PCD v0.7\nVERSION 0.7\nFIELDS _ x y z\nSIZE 1 4 4 4\nTYPE U F F F\nCOUNT 2 1 1 1\n"
    header += f"WIDTH {len(points)}\nHEIGHT 1\nVIEWPOINT {viewpoint} 1 0 0 0\nPOINTS {len(points)}\nDATA {encoding}\n"
    if encoding == "ascii":
        return (header + rows(points, "7 7 {:.6f} {:.6f} {:.6f}\n")).encode()
    if encoding == "binary":
        return header.encode() + b"".join(struct.pack("<BBfff", 7, 7, *point) for point in points.tolist())
    plain = bytes(2 * len(points)) + points.T.astype("<f4").tobytes()
    packed = lzf.compress(plain, 2 * len(plain))
    return header.encode() + struct.pack("<II", len(packed), len(plain)) + packed


def archive(entries):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in entries.items():
            writer.writestr(name, content)
    return out.getvalue()


def record3d_metadata(frames=3, lens=LENS):
    """The colour image is 7.5 times the depth, and only the middle frame has the true focal length."""
    fx, fy, cx, cy = lens["fx"] * 7.5, lens["fy"] * 7.5, (lens["cx"] + 0.5) * 7.5 - 0.5, (lens["cy"] + 0.5) * 7.5 - 0.5
    return {
        "w": lens["width"] * 7.5,
        "h": lens["height"] * 7.5,
        "dw": lens["width"],
        "dh": lens["height"],
        "K": [fx, 0, 0, 0, fy, 0, cx, cy, 1],
        "perFrameIntrinsicCoeffs": [[fx + 9 * (n - frames // 2), fy, cx, cy] for n in range(frames)],
        "poses": [[0, 0, 0, 1, 0, 0, 0]] * frames,
    }


def r3d(confidence=None):
    entries = {f"rgbd/{n}.depth": lzfse.compress(DEPTH_M.tobytes()) for n in range(3)}
    if confidence is not None:
        entries["rgbd/1.conf"] = lzfse.compress(confidence.tobytes())
    return archive(entries | {"metadata": json.dumps(record3d_metadata())})


def box():
    return trimesh.creation.box([250, 100, 80]).apply_translation([0, 0, 300])


def small_files():
    """One valid (file, capture) of each kind that can tell when it has been cut short."""
    points, image = POINTS_MM[::120], {"intrinsics": LENS}
    mixed_faces = [(0, 1, 2), (1, 2, 3, 4)]
    return {
        "png": (picture(DEPTH_MM), image),
        "tiff": (picture(DEPTH_MM, "TIFF"), image),
        "npy": (npy(DEPTH_MM), image),
        "exr": (exr(Z=DEPTH_M), image),
        "raw": (DEPTH_MM.tobytes(), image | {"raw": {"dtype": "depth16", "width": WIDTH, "height": HEIGHT}}),
        "r3d": (r3d(), {}),
        "ply": (ply(points, faces=mixed_faces), {}),
        "ascii ply": (ply(points, "ascii", mixed_faces), {}),
        **{f"{kind} pcd": (pcd(points, kind), {}) for kind in ("ascii", "binary", "binary_compressed")},
        "pts": (f"{len(points)}\n{rows(points, '{:.2f} {:.2f} {:.2f} 255 128 64' + chr(10))}".encode(), {}),
        "stl": (box().apply_scale(0.3).export(file_type="stl"), {"unit": "mm"}),
        "ascii stl": (box().apply_scale(0.3).export(file_type="stl_ascii").encode(), {"unit": "mm"}),
        "glb": (box().apply_scale(0.3).export(file_type="glb"), {"unit": "mm"}),
    }
