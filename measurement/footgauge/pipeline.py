"""The library's entry points."""

import os
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import PrivateAttr

from footgauge.capture.limits import MAX_BYTES
from footgauge.capture.options import Capture, parse_capture
from footgauge.capture.read import read_scans
from footgauge.describe import describe, foot_mesh
from footgauge.errors import FootgaugeError
from footgauge.gauge import Trace, gauge
from footgauge.mesh import FootMesh
from footgauge.preview import draw_preview
from footgauge.report import MeasuredFoot
from footgauge.shape.model import Model, read_model
from footgauge.shape.runtime import Device
from footgauge.sizing import Recommendation, SizingOptions, parse_sizing, recommend_measured


class Report(Recommendation, MeasuredFoot):
    """A measured foot and its size. `model_dump()` gives the HTTP reply's fields."""

    _mesh: FootMesh = PrivateAttr()
    _preview_png: bytes | None = PrivateAttr()
    _stage_seconds: dict[str, float] = PrivateAttr()

    @property
    def mesh(self) -> FootMesh:
        """The watertight surface that was measured."""
        return self._mesh

    @property
    def preview_png(self) -> bytes | None:
        """A picture of what was understood, if one was asked for."""
        return self._preview_png

    @property
    def stage_seconds(self) -> dict[str, float]:
        return self._stage_seconds


def load_model(path: os.PathLike[str] | str | None = None, device: Device = "auto") -> Model:
    """Load the shipped model, an ONNX file or a model folder. Raises `ModelError`."""
    return read_model(path, device)


_shipped_model = cache(load_model)


def measure(
    scan: bytes | os.PathLike[str] | str,
    capture: Capture | dict[str, Any] | None = None,
    *,
    confidence: bytes | None = None,
    metadata: bytes | None = None,
    sizing: SizingOptions | dict[str, Any] | None = None,
    model: Model | None = None,
    preview: bool = False,
) -> Report:
    """Measure the foot in a depth image or point cloud, given as bytes or a path, and recommend a size.

    `capture` describes the scan; `confidence` is a per-pixel map and `metadata` an app's or camera's own file.
    Raises `FootgaugeError`, whose `code` names the cause, rather than give a size that it cannot stand behind.
    """
    options, model, trace = parse_sizing(sizing), model or _shipped_model(), Trace()
    if isinstance(scan, str | os.PathLike):
        with Path(scan).open("rb") as file:
            scan = file.read(MAX_BYTES + 1)  # Enough for the reader to see that it is too large.

    def picture() -> bytes | None:
        return draw_preview(trace.scan, trace.foot) if preview and trace.scan else None

    try:
        gauged = gauge(read_scans(scan, parse_capture(capture), confidence, metadata), model, trace)
    except FootgaugeError as refusal:
        refusal.preview_png = picture()
        raise
    with trace.timing("size"):
        measured = describe(gauged, model)
        report = Report(**dict(measured), **dict(recommend_measured(measured.measurements, options)))
    report._mesh, report._preview_png, report._stage_seconds = foot_mesh(gauged, model), picture(), trace.seconds
    return report
