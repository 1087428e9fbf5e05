"""A real `footgauge serve` on a free loopback port, for tests."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

FOOTGAUGE = str(Path(sys.executable).with_name("footgauge"))
PATIENCE_S = 120  # Only a failure waits this long.


def wait_until(condition):
    """Poll until `condition()` is truthy, and return what it gave."""
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def clean_environment(env=None):
    """This process's environment without the developer's own settings, plus `env`."""
    return {name: value for name, value in os.environ.items() if not name.startswith("FOOTGAUGE_")} | (env or {})


@dataclass
class Service:
    process: subprocess.Popen
    log_path: Path

    @property
    def url(self) -> str:
        return self.events("ready")[0]["url"]

    def events(self, event: str) -> list[dict]:
        lines = self.log_path.read_text().split("\n")[:-1]
        return [record for line in lines if line.startswith("{") and (record := json.loads(line))["event"] == event]

    def worker_pids(self) -> list[int]:
        lost = {record["pid"] for record in self.events("worker lost")}
        return [record["pid"] for record in self.events("worker ready") if record["pid"] not in lost]


@contextmanager
def service_process(*flags, env=None) -> Iterator[Service]:
    """Start the service with one worker, unless `flags` say otherwise, and yield it once it is ready."""
    with tempfile.TemporaryDirectory() as folder, (log_path := Path(folder, "service.log")).open("wb") as log:
        command = [FOOTGAUGE, "serve", "--port", "0", "--workers", "1", *map(str, flags)]
        process = subprocess.Popen(command, env=clean_environment(env), stdout=log, stderr=log)
        service = Service(process, log_path)
        try:
            wait_until(lambda: service.events("ready") or process.poll() is not None)
            assert process.poll() is None, log_path.read_text()
            yield service
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE_S)
            finally:
                process.kill()


@contextmanager
def running_service(*flags, env=None) -> Iterator[str]:
    """Like `service_process`, for tests that need only the URL."""
    with service_process(*flags, env=env) as service:
        yield service.url
