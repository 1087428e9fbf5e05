"""A foot's readings, averaged and put in an order whose every prefix is an even sample."""

import numpy as np

VOXEL_MM = 4.5
STRAY_SHARE = 0.12  # Of a full voxel's readings: fewer are pixels flying between two surfaces.
AXIS_BITS = 10
_SPREAD_BITS = sum(((np.arange(1 << AXIS_BITS) >> bit) & 1) << (3 * bit) for bit in range(AXIS_BITS))
GOLDEN = (5**0.5 - 1) / 2


def surface_points(readings_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Reduce (3, n) readings to (m, 3) voxel means, and each one's weight from 0 to 1."""
    cells = ((readings_mm - readings_mm.min(1, keepdims=True)) * np.float32(1 / VOXEL_MM)).astype(np.intp)
    x, y, z = _SPREAD_BITS.take(cells, mode="clip")
    _, voxel, counts = np.unique(x | y << 1 | z << 2, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(voxel, axis) for axis in readings_mm]) / counts[:, None]
    weights = np.minimum(counts / np.quantile(counts, 0.8), 1)
    kept = np.flatnonzero(weights > STRAY_SHARE)
    # The voxels lie along a space-filling curve, and multiples of the golden ratio fill a line evenly.
    order = kept[np.argsort(np.arange(len(kept)) * GOLDEN % 1)]
    return means[order].astype(np.float32), weights[order].astype(np.float32)
