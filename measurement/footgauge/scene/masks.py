"""Square dilation and erosion. On masks this small, shifting them is several times quicker than scipy's filters."""

import numpy as np


def grown(mask: np.ndarray, cells: int) -> np.ndarray:
    mask = mask.copy()
    for view in (mask, mask.T) * cells:
        view[1:] |= view[:-1]
        view[:-1] |= view[1:]
    return mask


def shrunk(mask: np.ndarray, cells: int) -> np.ndarray:
    return ~grown(~mask, cells)
