"""Time and peak memory of each input format, at its usual size and ten times that. Run it on an idle machine.

    python benchmarks/inputs.py [--times 1 10] [FORMAT ...]

The scene is the simulated ToF example, with more pixels or points; a mesh is of a foot alone. Each file gets a fresh
process. Time runs from the file on disk to the answer, with the model loaded. Memory is the whole process's, on Linux.
"""

import argparse
import json
import multiprocessing
import re
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import lzfse
import numpy as np
import trimesh
from PIL import Image

import footgauge

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "capture"))

SCANS = Path(__file__).parent.parent / "examples" / "scans"
USUAL_POINTS, USUAL_FACES = 100_000, 64_000
REPEATS = 3
Upload = tuple[bytes | str, dict[str, Any]]


@cache
def image(times: int) -> tuple[np.ndarray, dict[str, Any]]:
    """Depth in mm with `times` as many pixels, and its capture."""
    picture = Image.open(SCANS / "tof.png")
    size = [round(side * times**0.5) for side in picture.size]
    depth = np.asarray(picture.resize(size, Image.Resampling.NEAREST))
    noise = np.random.default_rng(0).integers(-1, 2, depth.shape) * (depth > 0) * (times > 1)  # Or it packs too well.
    return (depth + noise).astype("<u2"), json.loads((SCANS / "tof.json").read_text())


@cache
def mesh(times: int) -> trimesh.Trimesh:
    fitted = footgauge.measure(SCANS / "tof.png", image(1)[1]).mesh
    foot = trimesh.Trimesh(fitted.vertices_mm, fitted.faces)
    while (missing := times * USUAL_FACES - len(foot.faces)) > 3:
        foot = foot.subdivide(np.arange(min(missing // 3, len(foot.faces))))
    return foot


def writers(times: int) -> dict[str, Callable[[], Upload]]:
    import files

    depth, capture = image(times)
    height, width = depth.shape
    metres, in_metres = (depth / 1000).astype("f4"), capture | {"unit": "m"}
    points = np.random.default_rng(0).permutation(files.unproject(depth, capture["intrinsics"]))[: times * USUAL_POINTS]
    lens = capture["intrinsics"]
    recording = {"w": lens["width"], "h": lens["height"], "dw": width, "dh": height, "K": [1, 0, 0, 0, 1, 0, 1, 1, 1]}
    standing = {"unit": "mm", "up": [0, 0, 1]}
    return {
        "PNG": lambda: (files.picture(depth), capture),
        "TIFF": lambda: (files.picture(depth, "TIFF"), capture),
        "NPY": lambda: (files.npy(metres), in_metres),
        "EXR": lambda: (files.exr(Z=metres), in_metres),
        "raw": lambda: (depth.tobytes(), capture | {"raw": {"dtype": "uint16", "width": width, "height": height}}),
        "R3D": lambda: (
            files.archive({"rgbd/0.depth": lzfse.compress(metres.tobytes()), "metadata": json.dumps(recording)}),
            in_metres,
        ),
        "PLY": lambda: (files.ply(points), {}),
        "PLY-ascii": lambda: (files.ply(points, "ascii"), {}),
        "PCD": lambda: (files.pcd(points, "binary"), {}),
        "PCD-compressed": lambda: (files.pcd(points, "binary_compressed"), {}),
        "PCD-ascii": lambda: (files.pcd(points, "ascii"), {}),
        "XYZ": lambda: (files.rows(points), {}),
        "CSV-semicolons": lambda: ("x;y;z\n" + files.rows(points, "{:.2f};{:.2f};{:.2f}\n").replace(".", ","), {}),
        **{
            kind.upper(): lambda kind=kind: (mesh(times).export(file_type=kind), standing)  # type: ignore[misc]
            for kind in ("stl", "obj", "glb")
        },
        "PLY-mesh": lambda: (mesh(times).export(file_type="ply"), standing),
        "STL-without-up": lambda: (mesh(times).export(file_type="stl"), {}),
    }


def cost(path: Path, capture: dict[str, Any]) -> str:
    model, seconds = footgauge.load_model(), []
    for _ in range(REPEATS):
        started_s = time.perf_counter()
        try:
            result = f"{footgauge.measure(path, capture, model=model).measurements.length.mm} mm"
        except footgauge.FootgaugeError as error:
            result = error.code
        seconds.append(time.perf_counter() - started_s)
    peak_kib = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    return f"{path.stat().st_size / 1e6:.1f} | {1000 * np.median(seconds):.0f} | {peak_kib * 1024 / 1e6:.0f} | {result}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("formats", nargs="*", help="default: all")
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10], help="multiples of the usual size")
    args = parser.parse_args()
    print("| Format" + " | File MB | ms | Peak MB | Length" * len(args.times) + " |")
    sizes = [writers(times) for times in args.times]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scan")
        for name in args.formats or sizes[0]:
            cells = []
            for content, capture in (size[name]() for size in sizes):
                path.write_bytes(content.encode() if isinstance(content, str) else content)
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    cells.append(process.submit(cost, path, capture).result())
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
