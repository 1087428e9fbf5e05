"""A measured foot in the terms of the reply."""

import numpy as np

from footgauge import verdict
from footgauge.gauge import Gauged
from footgauge.mesh import FootMesh
from footgauge.report import CaptureSummary, Evidence, MeasuredFoot, Measurements, Parts, View
from footgauge.scene.isolated import MIRROR
from footgauge.shape.model import Model
from footgauge.tape.intervals import estimate, guarded
from footgauge.views import Viewed

SIDE_SEEN_SHARE = 0.5
FROM_ABOVE_DEG = 65.0
END_ON_DEG = 40.0


def describe(gauged: Gauged, model: Model) -> MeasuredFoot:
    scan, found, tape = gauged.scan, gauged.found, gauged.tape
    values = zip(tape._fields, tape, guarded(gauged.spreads_mm), strict=True)
    estimates = {name: estimate(value, spread, scan.sensor.scale_sd) for name, value, spread in values}
    on_leg = tape.peak_is_on_leg(float(found.foot.points_mm[:, 2].max()))
    warnings = _scan_warnings(gauged)
    if scan.side not in (None, found.side):
        warnings.append(
            f"This looks like a {found.side} foot, not the stated {scan.side} one. "
            "Check which foot the camera points at, and `capture.mirrored`."
        )
    if model.completer.contract.calibration is None:
        warnings.append("This model's intervals are not calibrated, so they are a wide guess.")
    return MeasuredFoot(
        side=scan.side or found.side,
        measurements=Measurements.model_validate(estimates | ({"instep_peak_height": None} if on_leg else {})),
        capture=_capture_summary(gauged),
        warnings=warnings,
        model=model.summary,
    )


def describe_views(viewed: Viewed, model: Model) -> MeasuredFoot:
    """As `describe`, with what each of several scans adds."""
    measured, used = describe(viewed.whole, model), [view for view in viewed.views if view]
    warnings = [*measured.warnings, *(text for view in used for text in _scan_warnings(view)), *viewed.warnings]
    scans = [view and _capture_summary(view) for view in viewed.views]
    return measured.model_copy(update={"scans": scans, "warnings": list(dict.fromkeys(warnings))})


def _scan_warnings(gauged: Gauged) -> list[str]:
    return [*gauged.scan.warnings, *verdict.subject_warnings(gauged.completion)]


def foot_mesh(gauged: Gauged, model: Model) -> FootMesh:
    vertices, faces = gauged.vertices_mm, model.space.topology.faces
    completed = gauged.found.completed_mm @ gauged.rotation.T + gauged.shift_mm
    if (gauged.scan.side or gauged.found.side) == "left":
        vertices, faces, completed = vertices * MIRROR, faces[:, ::-1], completed * MIRROR
    return FootMesh(vertices, faces.copy(), gauged.evidence.seen, completed)


def _capture_summary(gauged: Gauged) -> CaptureSummary:
    def word(seen: bool) -> Evidence:
        return "seen" if seen else "inferred"

    scan, foot, evidence = gauged.scan, gauged.found.foot, gauged.evidence
    view = distance_mm = None
    if foot.sight:
        eye = gauged.rotation @ foot.sight.picture.viewpoint.eye_mm + gauged.shift_mm
        toward_eye = eye - gauged.tape.length * np.array([0.5, 0, 0.12])
        view = _view(*toward_eye.tolist())
        distance_mm = round(float(np.linalg.norm(toward_eye))) if foot.sight.range_is_known else None
    return CaptureSummary(
        format=scan.format,
        unit=scan.unit,
        device=scan.sensor.name,
        floor=word(foot.floor_sd_mm is not None),
        distance_mm=distance_mm,
        view=view,
        parts=Parts(
            heel=word(evidence.heel.unseen < verdict.HEEL_SEEN),
            toes=word(evidence.toes.unseen < verdict.TOES_SEEN),
            inner_side=word(evidence.inner_seen > SIDE_SEEN_SHARE),
            outer_side=word(evidence.outer_seen > SIDE_SEEN_SHARE),
        ),
        residual_mm=round(evidence.residual_mm, 2),
    )


def _view(x: float, y: float, z: float) -> View:
    azimuth, elevation = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).round().tolist()
    if elevation > FROM_ABOVE_DEG:
        direction = "above"
    elif END_ON_DEG < abs(azimuth) < 180 - END_ON_DEG:
        direction = "inner_side" if azimuth > 0 else "outer_side"
    else:
        direction = "front" if abs(azimuth) < 90 else "behind"
    return View.model_validate({"direction": direction, "azimuth_deg": azimuth, "elevation_deg": elevation})
