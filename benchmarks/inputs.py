"""Time and peak memory of large clouds, each in a fresh process. Run it on an idle machine.

    python benchmarks/inputs.py [--read-only] [--points 1250000 5000000]

The cloud is the simulated stereo example, with its points repeated and jittered. Time starts with the file on disk and
the model loaded. Memory is the whole process's, on Linux.
"""

import argparse
import io
import multiprocessing
import re
import struct
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import lzf
import numpy as np

import footgauge
from footgauge.capture.options import Capture, parse_capture
from footgauge.capture.read import read_scans
from footgauge.errors import FootgaugeError

SCANS = Path(__file__).parent.parent / "examples" / "scans"
JITTER_MM = 0.3


def cloud_m(count: int) -> np.ndarray:
    scan = next(read_scans((SCANS / "stereo.png").read_bytes(), parse_capture((SCANS / "stereo.json").read_bytes())))
    rng = np.random.default_rng(0)
    return ((rng.choice(scan.points_mm.T, count) + rng.normal(0, JITTER_MM, (count, 3))) / 1000).astype("<f4")


def as_ply(points: np.ndarray) -> bytes:
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n"
    return (header + "".join(f"property float {axis}\n" for axis in "xyz") + "end_header\n").encode() + points.tobytes()


def as_compressed_pcd(points: np.ndarray) -> bytes:
    header = f"FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nWIDTH {len(points)}\nDATA binary_compressed\n"
    packed = lzf.compress(points.T.tobytes(), 2 * points.nbytes)
    return header.encode() + struct.pack("<II", len(packed), points.nbytes) + packed


def as_text(points: np.ndarray) -> bytes:
    out = io.BytesIO()
    np.savetxt(out, points, "%.4f")
    return out.getvalue()


WRITERS: dict[str, Callable[[np.ndarray], bytes]] = {"PLY": as_ply, "compressed PCD": as_compressed_pcd, "XYZ": as_text}


def cost(path: Path, read_only: bool) -> tuple[float, float, str]:
    model = None if read_only else footgauge.load_model()
    started_s = time.perf_counter()
    try:
        if read_only:
            result = f"{next(read_scans(path.read_bytes(), Capture())).points_mm.shape[1]:,} points"
        else:
            result = f"length {footgauge.measure(path, model=model).measurements.length.mm} mm"
    except FootgaugeError as error:
        result = error.code
    seconds = time.perf_counter() - started_s
    peak_kib = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return seconds, int(peak_kib) * 1024 / 1e6, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--points", type=int, nargs="+", default=[1_250_000, 2_500_000, 5_000_000])
    parser.add_argument("--read-only", action="store_true", help="stop once the file is read")
    args = parser.parse_args()
    print("| Format | Points | File MB | Seconds | Peak MB | Result |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cloud")
        for name, write in WRITERS.items():
            for count in args.points:
                size = path.write_bytes(write(cloud_m(count)))
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    seconds, peak_mb, result = process.submit(cost, path, args.read_only).result()
                print(f"| {name} | {count:,} | {size / 1e6:.0f} | {seconds:.2f} | {peak_mb:.0f} | {result} |")


if __name__ == "__main__":
    main()
