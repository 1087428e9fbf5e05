"""From a scan to a measured foot: the stages in order, and the search over what the scan could mean."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import numpy as np

from footgauge import verdict
from footgauge.capture.scan import Scan
from footgauge.errors import FootgaugeError
from footgauge.geometry import about_z
from footgauge.scene.isolated import IsolatedFoot
from footgauge.scene.room import feet_on, find_stages
from footgauge.scene.segmented import lone_foot, lone_readings
from footgauge.shape.attitude import find_up
from footgauge.shape.complete import Completion, complete
from footgauge.shape.evidence import Evidence, weigh
from footgauge.shape.model import Model
from footgauge.shape.reconstruct import Reconstruction, reconstruct
from footgauge.shape.space import Shape
from footgauge.tape.intervals import doubts, spreads_mm
from footgauge.tape.measure import Tape, foot_frame, measure_aligned
from footgauge.tape.posterior import expected_shape

NO_FLOOR = "No floor was found. Stand on a flat, matt floor, and keep some of it in the picture all round the foot."


@dataclass
class Trace:
    """What one measurement has done so far, for timings and the preview."""

    seconds: dict[str, float] = field(default_factory=dict)
    scan: Scan | None = None
    foot: IsolatedFoot | None = None

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[stage] = self.seconds.get(stage, 0) + time.perf_counter() - start

    def timed(self, stage: str, lazy: Iterable) -> Iterator:
        """The items of `lazy`, with the time that they take to come booked to `stage`."""
        items = iter(lazy)
        while True:
            with self.timing(stage):
                item = next(items, None)
            if item is None:
                return
            yield item


@dataclass(frozen=True)
class Gauged:
    """A measured right foot; `found.side` says whether it was mirrored to make it one."""

    scan: Scan
    completion: Completion
    found: Reconstruction
    evidence: Evidence
    vertices_mm: np.ndarray  # In the foot's own frame, which is `rotation @ p + shift_mm` of the floor's.
    rotation: np.ndarray
    shift_mm: np.ndarray
    tape: Tape
    doubts: np.ndarray
    spreads_mm: Tape


def gauge(scans: Iterable[Scan], model: Model, trace: Trace) -> Gauged:
    """Measure the foot in one upload, which `scans` reads in each plausible unit."""
    gauged = find_foot(scans, model, trace)
    verdict.check_enough_seen(gauged.spreads_mm, gauged.evidence)
    return gauged


def find_foot(scans: Iterable[Scan], model: Model, trace: Trace) -> Gauged:
    """Fit the first thing that is a foot: by unit, then by floor, then by what stands on it.

    The search ends there, so a badly seen foot is refused and not swapped for the other.
    """
    first: tuple[FootgaugeError, Scan | None, IsolatedFoot | None] | None = None
    for scan in trace.timed("read", scans):
        trace.scan, trace.foot = scan, None
        try:
            return _gauge_scan(scan, model, trace)
        except verdict.NotAFootError as error:
            first = first or (error, trace.scan, trace.foot)
    assert first, "a reader yields a scan or raises"
    refusal, trace.scan, trace.foot = first
    raise refusal


def _gauge_scan(scan: Scan, model: Model, trace: Trace) -> Gauged:
    first = None
    for foot in trace.timed("isolate", candidates(scan, model)):
        trace.foot, first = foot, first or foot
        with suppress(verdict.NotAFootError):
            return gauge_foot(scan, foot, model, trace)
    trace.foot = first
    raise verdict.NotAFootError


def candidates(scan: Scan, model: Model) -> Iterator[IsolatedFoot]:
    """Everything in a scan that might be the foot, likeliest first."""
    stages = [] if scan.segmented else find_stages(scan)
    for stage in stages:
        yield from feet_on(stage, scan)
    if scan.segmented is not False and not stages and (readings := lone_readings(scan)) is not None:
        if foot := lone_foot(scan, readings, find_up(model, readings) if scan.up is None else scan.up):
            yield foot
    elif not stages and not scan.segmented:
        raise verdict.NotAFootError("no_floor", NO_FLOOR)


def gauge_foot(scan: Scan, foot: IsolatedFoot, model: Model, trace: Trace) -> Gauged:
    with trace.timing("complete"):
        completion = complete(model, foot.points_mm)
        verdict.check_range(foot, completion)
    with trace.timing("fit"):
        found = reconstruct(model, foot, completion)
        evidence = weigh(model.space, found.foot, found.fit)
        verdict.check_fit(completion, evidence)
    with trace.timing("tape"):
        gauged = taped(scan, completion, found, evidence, model)
        verdict.check_proportions(gauged.tape)
    return gauged


def taped(scan: Scan, completion: Completion, found: Reconstruction, evidence: Evidence, model: Model) -> Gauged:
    (shape, posterior_mm), edges = expected_shape(model.space, found.fit), model.space.topology.edges
    posed = model.space.own_vertices_mm(shape) @ shape.rotation.T + shape.shift_mm
    level, drop = ground(found.foot, shape)
    standing = np.maximum(posed @ level.T + drop, [-np.inf, -np.inf, 0])
    turn, shift = foot_frame(standing, edges)
    vertices = standing @ turn.T + shift
    tape = measure_aligned(vertices, edges)
    features = doubts(posterior_mm, found, completion, evidence)
    spreads = spreads_mm(tape, features, model.completer.contract.calibration)
    return Gauged(
        scan, completion, found, evidence, vertices, turn @ level, turn @ drop + shift, tape, features, spreads
    )


def ground(foot: IsolatedFoot, shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """The rotation and shift that put the best estimate of the floor at z = 0, and the toes along +x."""
    if not foot.up_is_known:
        return shape.rotation.T, -shape.rotation.T @ shape.shift_mm
    # A sole's edge may hover over a floor that was seen. An unseen floor is under both the sole and every reading.
    floor_mm = 0.0 if foot.floor_sd_mm is not None else min(shape.shift_mm[2], 0.0)
    return about_z(-np.arctan2(shape.rotation[1, 0], shape.rotation[0, 0])), np.array([0, 0, -floor_mm])
