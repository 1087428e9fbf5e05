"""Prometheus metrics. Workers report with each answer and only the front process counts, so the totals are whole."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.02, 0.035, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)


class Metrics:
    def __init__(self) -> None:
        registry = self.registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("footgauge_requests", "Requests answered", ["route", "status"], registry=registry)
        self.refusals = Counter("footgauge_refusals", "Error replies", ["code"], registry=registry)
        self.request_seconds = Histogram(
            "footgauge_request_seconds", "From the headers to the reply", ["route"], buckets=SECONDS, registry=registry
        )
        self.stage_seconds = Histogram(
            "footgauge_stage_seconds", "Time in each stage of a scan", ["stage"], buckets=SECONDS, registry=registry
        )
        self.queue_depth = Gauge("footgauge_queue_depth", "Scans waiting for a worker", registry=registry)
        self.upload_bytes = Gauge("footgauge_upload_bytes", "Request bodies held in memory", registry=registry)
        self.workers = Gauge("footgauge_workers", "Workers with a warm model", registry=registry)
        self.workers_busy = Gauge("footgauge_workers_busy", "Workers that are measuring", registry=registry)
        self.worker_restarts = Counter("footgauge_worker_restarts", "Workers that died or stuck", registry=registry)
        self.scan_failures = Counter("footgauge_scan_failures", "Scans that met a bug", registry=registry)
