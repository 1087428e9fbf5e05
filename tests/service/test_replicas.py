"""Two replicas behind nginx, with the shipped configuration."""

import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from serving import (
    ROOT,
    SCANS,
    assert_problem,
    begin_upload,
    connect,
    post_sample,
    read_reply,
    service_process,
    wait_until,
    workers_frozen,
)

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
pytestmark = pytest.mark.skipif(not NGINX, reason="nginx is not installed (on Debian: apt install nginx)")


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return "{}:{}".format(*listener.getsockname())


@contextmanager
def nginx_before(first_url, second_url, folder: Path):
    """Run docker/nginx/nginx.conf with only its addresses and paths changed, and yield its URL."""
    address = free_address()
    config = (ROOT / "docker" / "nginx" / "nginx.conf").read_text()
    for shipped, local in {
        "/tmp/": f"{folder}/",
        "/dev/stdout": f"{folder}/access.log",
        "listen 8080": f"listen {address}",
        "replica-1:8000": first_url.removeprefix("http://"),
        "replica-2:8000": second_url.removeprefix("http://"),
    }.items():
        assert shipped in config
        config = config.replace(shipped, local)
    (folder / "nginx.conf").write_text(config)
    command = [NGINX, "-e", "stderr", "-c", folder / "nginx.conf", "-g", "daemon off;"]
    with (folder / "error.log").open("w") as errors, subprocess.Popen(command, stderr=errors) as process:
        try:
            wait_until(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            assert process.poll() is None, (folder / "error.log").read_text()
            yield f"http://{address}"
        finally:
            process.terminate()


def stop_gracefully(replica):
    wait_until(lambda: replica.metric("footgauge_workers_busy"))
    replica.process.terminate()


def kill_mid_scan(replica):
    # With its worker frozen it is not halfway through sending a reply, which no proxy could mend.
    with workers_frozen(replica):
        wait_until(lambda: replica.metric("footgauge_queue_depth"))
        replica.process.kill()


@pytest.mark.parametrize("stop", [stop_gracefully, kill_mid_scan])
def test_no_request_is_lost_while_a_replica_stops(guarded, guarded_env, secrets, tmp_path, stop):
    statuses, done = [], threading.Event()
    with service_process(env=guarded_env) as doomed, nginx_before(guarded.url, doomed.url, tmp_path) as url:
        with connect(doomed.url, secrets["new"]) as http:
            token = http.post("/v1/tokens").json()["token"]  # It must outlive the replica that minted it.

        def keep_posting():
            while not done.is_set():
                statuses.append(post_sample(url, token).status_code)

        with ThreadPoolExecutor(6) as threads:
            clients = [threads.submit(keep_posting) for _ in range(6)]
            try:
                wait_until(lambda: len(doomed.events("request")) > 5)
                stop(doomed)
                doomed.process.wait()
                answered = len(statuses)
                wait_until(lambda: len(statuses) > answered + 12)
            finally:
                done.set()
        for client in clients:
            client.result()
    assert set(statuses) == {200}


def test_the_proxy_keeps_the_services_promises(guarded, secrets, tmp_path):
    with nginx_before(guarded.url, guarded.url, tmp_path) as url, connect(url, secrets["new"]) as http:
        with begin_upload(url, 1_000_000) as connection:
            assert_problem(read_reply(connection), 401, "unauthorized")
        with begin_upload(url, 70_000_000) as connection:
            assert_problem(read_reply(connection), 413, "too_large")
        assert http.get("/metrics").status_code == 403
        assert http.get("/").status_code == 200

        with connect(url) as page:
            preflight = {"Origin": "https://shop.example", "Access-Control-Request-Method": "POST"}
            assert page.options("/v1/measurements", headers=preflight).status_code == 200

        files = {
            "scan": (SCANS / "tof.png").read_bytes() + bytes(20_000_000),
            "capture": (SCANS / "tof.json").read_bytes(),
        }
        request_id = http.post("/v1/measurements", files=files).raise_for_status().headers["x-request-id"]
        assert guarded.request_line(request_id)["status"] == 200
    assert request_id in (tmp_path / "access.log").read_text()
    assert "temporary file" not in (tmp_path / "error.log").read_text()  # nginx warns of each one that it writes.


def test_with_no_replica_up_the_caller_is_told_to_retry(tmp_path):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        down = "http://{}:{}".format(*not_listening.getsockname())
        with nginx_before(down, down, tmp_path) as url:
            assert_problem(post_sample(url), 503, "overloaded")
