"""Interval calibration: each measurement's spread as a function of what the fit knows about itself."""

import numpy as np
from scipy.optimize import minimize

from footgauge.tape.intervals import Z_90
from footgauge.tape.measure import Tape

COVERAGE = 0.9
DEGREES_OF_FREEDOM = 5.0  # Errors have heavier tails than a normal's.
SHRINKAGE = 4.0  # Toward "proportional to the posterior spread", in captures' worth of evidence.
MIN_CAPTURES = 30


def fit_calibration(doubts: np.ndarray, errors_mm: np.ndarray) -> dict[str, list[float]]:
    """Weights for `intervals.spreads_mm`, from (n, 6, k) doubts and (n, 6) errors, NaN where there is no truth."""
    return {name: _weights(name, doubts[:, i], errors_mm[:, i]) for i, name in enumerate(Tape._fields)}


def _weights(name: str, features: np.ndarray, errors_mm: np.ndarray) -> list[float]:
    known = np.isfinite(errors_mm)
    if known.sum() < MIN_CAPTURES:
        raise ValueError(f"only {known.sum()} captures gave {name}; calibration needs {MIN_CAPTURES}")
    features, errors_mm = features[known], errors_mm[known]
    default = np.eye(features.shape[1])[1]

    def cost(weights: np.ndarray) -> float:
        log_spread = features @ weights
        surprise = np.log1p((errors_mm / np.exp(log_spread)) ** 2 / DEGREES_OF_FREEDOM) * (DEGREES_OF_FREEDOM + 1) / 2
        return float((log_spread + surprise).sum() + SHRINKAGE * ((weights - default)[1:] ** 2).sum())

    weights = minimize(cost, default).x
    weights[0] += np.log(np.quantile(np.abs(errors_mm) / np.exp(features @ weights), COVERAGE) / Z_90)
    return weights.round(4).tolist()
