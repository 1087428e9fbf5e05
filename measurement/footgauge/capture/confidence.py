"""Per-pixel confidence, in whichever scale the device uses."""

import numpy as np

MIN_CONFIDENCE = 0.3  # Of full scale: drops ARKit's "low" and keeps its "medium".
MAX_DROPPED_SHARE = 0.5  # Some phones mark most good pixels as bad; past this the map says nothing.
_FULL_SCALES = (1, 2, 255, 65535)  # Masks and shares; ARKit's levels; ARCore and Polycam; 16-bit maps.


def trusted(valid: np.ndarray, confidence: np.ndarray | None) -> tuple[np.ndarray, tuple[str, ...]]:
    """Return the valid pixels that the device is sure enough of, and any warning."""
    if confidence is None:
        return valid, ()
    highest = np.fmax.reduce(confidence, axis=None).item()
    full_scale = next((scale for scale in _FULL_SCALES if highest <= scale), _FULL_SCALES[-1])
    kept = valid & (confidence >= MIN_CONFIDENCE * full_scale)
    if np.count_nonzero(kept) < (1 - MAX_DROPPED_SHARE) * np.count_nonzero(valid):
        return valid, ("The device marked most pixels as low confidence, so its confidence map was not used.",)
    return kept, ()
