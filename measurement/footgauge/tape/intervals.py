"""How far each measurement of one capture may be from the truth."""

from collections.abc import Mapping

import numpy as np

from footgauge.report import Estimate
from footgauge.shape.complete import Completion
from footgauge.shape.evidence import Evidence
from footgauge.shape.reconstruct import Reconstruction
from footgauge.tape.measure import Tape

Z_90 = 1.645
MAX_VIEWS = 2.0  # No more are calibrated.
GUARD_BY_SPREAD_MM = ((2.0, 2.8), (1.0, 1.46))  # Makes a 98% interval of one that reaches a whole size.
# For a model without a calibration: a multiple of the fit's own spread, and a share of the value, both generous.
UNCALIBRATED_FACTOR, UNCALIBRATED_SHARE = 2.5, 0.008


def doubts(posterior_mm: np.ndarray, found: Reconstruction, completion: Completion, evidence: Evidence) -> np.ndarray:
    """(6, n): for each measurement, what its error's log spread is linear in.

    Column 1 is the log posterior spread, and the next four grow with the misfit.
    """
    sight = found.foot.sight
    common = [
        np.log(evidence.residual_mm + 0.3),
        np.log(evidence.strangeness + 1) - 2,
        completion.scores.get("log_error", 1) - 1,
        np.sqrt(max(evidence.stray_share, 0)),
        np.sqrt(evidence.heel.unseen),
        np.sqrt(evidence.toes.unseen),
        sight.blur_mm / 2 if sight else 0,
        found.foot.floor_sd_mm is None,
        50 * found.foot.hidden_height / evidence.views,
        np.log(min(evidence.views, MAX_VIEWS)),
    ]
    return np.column_stack([np.ones(len(posterior_mm)), np.log(posterior_mm), np.tile(common, (len(posterior_mm), 1))])


def spreads_mm(tape: Tape, features: np.ndarray, calibration: Mapping[str, list[float]] | None) -> Tape:
    """Each measurement's standard deviation, before the device's scale error."""
    if calibration is None:
        return Tape(*np.hypot(UNCALIBRATED_FACTOR * np.exp(features[:, 1]), UNCALIBRATED_SHARE * np.array(tape)))
    return Tape(*np.exp((features * [calibration[name] for name in Tape._fields]).sum(1)))


def guarded(spreads_mm: Tape) -> Tape:
    """With the length's spread widened where a miss of its interval would be a whole size."""
    return spreads_mm._replace(length=spreads_mm.length * float(np.interp(spreads_mm.length, *GUARD_BY_SPREAD_MM)))


def estimate(value_mm: float, spread_mm: float, scale_sd: float) -> Estimate:
    """A value with its 90% interval, to a tenth of a millimetre."""
    margin = Z_90 * float(np.hypot(spread_mm, scale_sd * value_mm))
    return Estimate(
        mm=round(value_mm, 1), low_mm=round(max(value_mm - margin, 0), 1), high_mm=round(value_mm + margin, 1)
    )
