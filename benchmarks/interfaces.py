"""Time what users call besides one measurement: start-up, outputs, charts, folders, throughput, memory and training.

Usage: python benchmarks/interfaces.py [--requests 5000]   (needs the `train` and `dev` extras, and Linux for memory)
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from footgauge_training.examples import write_shard
from footgauge_training.population.generate import POOLED_TEMPLATE, Population

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from serving import FOOTGAUGE, SCANS, Service, connect, service_process

FOLDER_SCANS, CHART_ROWS, THROUGHPUT_REQUESTS, EXAMPLES = 500, 1000, 400, 300
SAMPLES = ("tof.png", "stereo.png", "lidar.npy", "foot.ply")


def median_ms(work: Callable[[], object], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return 1000 * statistics.median(seconds)


def command(*arguments: object) -> Callable[[], object]:
    return lambda: subprocess.run([FOOTGAUGE, *map(str, arguments)], check=True, capture_output=True)


def request(service: Service, name: str = "tof.png", count: int = 1, **fields: str) -> Callable[[], object]:
    http, scan = connect(service.url), (SCANS / name).read_bytes()
    data = {"capture": (SCANS / name).with_suffix(".json").read_text(), **fields}
    return lambda: http.post("/v1/measurements", files=[("scan", scan)] * count, data=data).raise_for_status()


def scans_per_second(service: Service, count: int, clients: int = 4) -> float:
    with ThreadPoolExecutor(clients) as pool:
        posts, start = [request(service) for _ in range(clients)], time.perf_counter()
        list(pool.map(lambda post: [post() for _ in range(count // clients)], posts))
    return count / (time.perf_counter() - start)


def worker_megabytes(service: Service) -> int:
    status = Path(f"/proc/{service.worker_pids()[0]}/status").read_text()
    return int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) // 1024


def time_service(requests: int) -> None:
    start = time.perf_counter()
    with service_process() as service:
        print(f"ready after {time.perf_counter() - start:.2f} s")
        for name in SAMPLES:
            print(f"request, {name}: {median_ms(request(service, name), 30):.1f} ms")
        for kind in ("drawing", "glb", "stl", "ply", "cloud", "preview"):
            print(f"request with {kind}: {median_ms(request(service, include=kind), 15):.1f} ms")
        for count in (2, 5):
            print(f"request with {count} scans: {median_ms(request(service, count=count), 15):.1f} ms")
        rows = [{"label": f"S{i}", "length": 120 + 0.2 * i} for i in range(CHART_ROWS)]
        http, feet = connect(service.url), {"feet": [{"length_mm": 270}]}
        for label, body in (("sizes", feet), (f"sizes, {CHART_ROWS} rows", feet | {"chart": {"rows": rows}})):
            text, headers = json.dumps(body), {"content-type": "application/json"}
            post = lambda: http.post("/v1/sizes", content=text, headers=headers).raise_for_status()  # noqa: B023, E731
            print(f"{label}: {median_ms(post, 15):.1f} ms")
        one = scans_per_second(service, THROUGHPUT_REQUESTS)
        before = worker_megabytes(service)
        scans_per_second(service, requests)
        print(f"worker: {before} MB, and {worker_megabytes(service)} MB after {requests} more requests")
    with service_process("--workers", "2") as service:
        two = scans_per_second(service, 2 * THROUGHPUT_REQUESTS)
    print(f"scans a second: {one:.1f} with one worker, {two:.1f} with two ({two / one:.2f}x)")


def time_commands(folder: Path) -> None:
    print(f"--help: {median_ms(command('--help'), 5):.0f} ms")
    print(f"measure, one scan: {median_ms(command('measure', SCANS / 'tof.png'), 5):.0f} ms")
    for index in range(FOLDER_SCANS):
        shutil.copy(SCANS / "tof.png", folder / f"{index}.png")
    whole_folder = command("measure", folder, "--capture", SCANS / "tof.json", "--csv")
    print(f"measure, {FOLDER_SCANS} scans: {median_ms(whole_folder, 1) / 1000:.1f} s")


def time_simulation(folder: Path) -> None:
    population, rng = Population(), np.random.default_rng(0)
    print(f"generated feet a second: {1000 / median_ms(lambda: population.draw(rng), 200):.0f}")
    shard_ms = median_ms(
        lambda: write_shard(folder / "shard.npz", POOLED_TEMPLATE, np.arange(512), (0, 0), EXAMPLES), 3
    )
    print(f"training examples a second: {1000 * EXAMPLES / shard_ms:.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=5000, help="over which to watch a worker's memory")
    time_service(parser.parse_args().requests)
    with tempfile.TemporaryDirectory() as scratch:
        time_commands(Path(scratch))
        time_simulation(Path(scratch))
