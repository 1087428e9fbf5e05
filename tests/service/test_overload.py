"""Limits, overload and faults, against real processes."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from serving import (
    assert_problem,
    begin_upload,
    connect,
    open_socket,
    post_sample,
    read_reply,
    service_process,
    wait_until,
    workers_frozen,
)

MIB = 1024 * 1024


@contextmanager
def held_busy(service, scans):
    """Freeze the workers, send `scans`, and yield their futures once each is with a worker or in the queue."""
    with ThreadPoolExecutor(scans) as threads, workers_frozen(service) as workers:
        replies = [threads.submit(post_sample, service.url) for _ in range(scans)]
        wait_until(lambda: service.metric("footgauge_workers_busy") == workers)
        wait_until(lambda: service.metric("footgauge_queue_depth") == scans - workers)
        yield replies


@pytest.fixture(scope="module")
def impatient():
    timeouts = ("--upload-timeout-s", 1, "--queue-timeout-s", 0.1, "--scan-timeout-s", 3, "--idle-timeout-s", 1)
    with service_process(*timeouts) as service:
        yield service


def test_the_excess_is_shed_unread_while_probes_answer(service, http):
    with held_busy(service, scans=3) as replies:
        with begin_upload(service.url, MIB) as connection:
            assert_problem(read_reply(connection), 503, "overloaded", "queue")
        assert_problem(post_sample(service.url), 503, "overloaded")
        assert http.get("/health/live").status_code == http.get("/health/ready").status_code == 200
    assert [reply.result().status_code for reply in replies] == [200] * 3


def test_slow_uploads_take_no_place_in_the_queue(service):
    stalled = [begin_upload(service.url, MIB) for _ in range(10)]
    assert post_sample(service.url).status_code == 200
    for connection in stalled:
        connection.close()


def test_the_size_limit_holds_declared_or_chunked(service, http):
    with begin_upload(service.url, 8 * MIB + 1) as connection:
        assert_problem(read_reply(connection), 413, "too_large", "8 MiB")
    assert_problem(http.post("/v1/measurements", content=(bytes(MIB) for _ in range(9))), 413, "too_large", "8 MiB")
    assert_problem(http.post("/v1/sizes", content=(bytes(MIB) for _ in range(5))), 413, "too_large", "4 MiB")
    assert post_sample(service.url).status_code == 200


def test_uploads_share_one_memory_budget_and_give_it_back(service):
    with begin_upload(service.url, 8 * MIB) as connection:
        connection.sendall(bytes(8 * MIB - 1))
        wait_until(lambda: service.metric("footgauge_upload_bytes") == 8 * MIB - 1)
        assert_problem(post_sample(service.url), 503, "overloaded", "uploads")
    wait_until(lambda: service.metric("footgauge_upload_bytes") == 0)
    assert post_sample(service.url).status_code == 200


def test_a_killed_worker_costs_only_its_own_request(service):
    (pid,) = service.worker_pids()
    with held_busy(service, scans=3) as replies:
        os.kill(pid, signal.SIGKILL)
    *measured, lost = sorted((reply.result() for reply in replies), key=lambda reply: reply.status_code)
    assert [reply.status_code for reply in measured] == [200, 200]
    assert_problem(lost, 503, "overloaded", "worker stopped")
    assert service.worker_pids() not in ([], [pid])


def test_a_stalled_upload_times_out(impatient):
    with begin_upload(impatient.url, MIB) as connection:
        assert_problem(read_reply(connection), 408, "upload_timeout")
        connection.sendall(b"more of the body")
        assert connection.recv(1) == b""


def test_unfinished_headers_are_hung_up_on(impatient):
    with open_socket(impatient.url) as connection:
        connection.sendall(b"POST /v1/measurements HTTP/1.1\r\nHost: te")
        assert connection.recv(1) == b""


def test_a_stuck_scan_times_out_and_its_worker_is_replaced(impatient):
    with held_busy(impatient, scans=1) as (stuck,):
        assert_problem(post_sample(impatient.url), 503, "overloaded", "in time")
        assert_problem(stuck.result(), 503, "overloaded", "too long")
    wait_until(lambda: impatient.events("worker lost"))
    assert post_sample(impatient.url).status_code == 200  # It waits for the replacement, past the queue's timeout.
    assert impatient.metric("footgauge_worker_restarts_total") == 1


def test_an_idle_workers_death_costs_nothing_and_sigterm_finishes_the_rest():
    with service_process("--workers", 2, "--drain-s", 2) as service, connect(service.url) as http:
        os.kill(service.worker_pids()[0], signal.SIGKILL)
        wait_until(lambda: service.events("worker lost"))
        assert post_sample(service.url).status_code == 200
        wait_until(lambda: http.get("/health/ready").json()["workers"] == 2)

        with held_busy(service, scans=2) as replies:
            pass
        assert [reply.result().status_code for reply in replies] == [200, 200]
        assert service.metric("footgauge_stage_seconds_count", stage="reply") == 3  # Summed over three processes.

        pids = service.worker_pids()
        with held_busy(service, scans=4) as replies:
            for pid in (service.process.pid, *pids):  # As systemd does.
                os.kill(pid, signal.SIGTERM)
            wait_until(lambda: http.get("/health/ready").status_code == 503)
            assert http.get("/health/live").status_code == 200
            wait_until(lambda: not is_listening(service))
        assert [reply.result().status_code for reply in replies] == [200] * 4
        assert service.process.wait() == 0
        assert not any(Path(f"/proc/{pid}").exists() for pid in pids)


def is_listening(service):
    try:
        open_socket(service.url).close()
    except ConnectionError:
        return False
    return True
