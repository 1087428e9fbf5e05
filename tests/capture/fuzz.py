"""Coverage-guided fuzzing of the readers. Not part of the test run, and needs `pip install atheris`.

    PYTHONPATH=tests python -m capture.fuzz CORPUS_FOLDER -max_total_time=60

It stops at anything but finite points or a FootgaugeError, at 5 s on one input, and at 1 GB.
"""

import json
import sys
import warnings
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["footgauge"]):
    from footgauge.capture.options import parse_capture
    from footgauge.capture.read import read_scans
    from footgauge.errors import FootgaugeError

from capture import files, test_clouds, test_metadata

PNG = files.picture(files.DEPTH_MM)
WITH_LENS = parse_capture({"intrinsics": files.LENS, "unit": "mm"})
RECORD3D = json.dumps(files.record3d_metadata()).encode()
# The first byte of an input picks the part of the request that the rest of it fills.
PARTS = (
    lambda data: read_scans(data, WITH_LENS),
    lambda data: read_scans(data, parse_capture(None), metadata=RECORD3D),
    lambda data: read_scans(PNG, parse_capture({"frame": 1}), metadata=data),
    lambda data: read_scans(PNG, WITH_LENS, confidence=data),
    lambda data: read_scans(PNG, parse_capture(data)),
)


def seeds():
    points = files.POINTS_MM[::400]
    yield from ((0, data) for data, _ in files.small_files().values())
    yield 0, files.rows(points, "v {:.1f} {:.1f} {:.1f}\n") + "f 1/1 2/2 3/3 4/4\nf -1 -2 -3\n"
    yield 0, "title\nid;x;y;z\n" + files.rows(points, '{i};"{:.1f}";{:.1f};{:.1f}\r\n').replace(".", ",")
    yield 0, files.npy(points)
    yield 0, test_clouds.placed_glb()
    yield 1, files.lzfse.compress(files.DEPTH_M.tobytes())
    for metadata in (
        *test_metadata.PHONES.values(),
        test_metadata.KINECT,
        test_metadata.SNAPSHOT,
        test_metadata.OPEN3D,
    ):
        yield 2, metadata
    yield 2, [test_metadata.TRUEDEPTH] * 2
    yield from ((3, save(np.full((60, 80), 2, np.uint8))) for save in (files.npy, files.picture))
    yield 4, {"intrinsics": files.LENS, "distortion": [0.1, 0.2, 0.01, 0.01, 0.1, 0.1], "unit": 0.001, "up": [0, 1, 0]}
    yield 4, {"intrinsics": files.LENS, "lens_table": {"magnifications": [0, 0.1], "center": [40, 30]}}


def try_input(data):
    try:
        for scan in PARTS[data[0] % len(PARTS)](data[1:]) if data else ():
            assert scan.points_mm.size
            assert np.isfinite(scan.points_mm).all()
            assert np.isfinite(scan.eye_mm).all()
    except FootgaugeError:
        pass


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for index, (part, seed) in enumerate(seeds()):
        text = json.dumps(seed) if isinstance(seed, dict | list) else seed
        (corpus / f"seed{index}").write_bytes(bytes([part]) + (text.encode() if isinstance(text, str) else text))
    warnings.simplefilter("ignore", UserWarning)  # Pillow's remarks on odd TIFF tags.
    atheris.Setup([*sys.argv, "-timeout=5", "-rss_limit_mb=1024", f"-artifact_prefix={corpus}/"], try_input)
    atheris.Fuzz()
