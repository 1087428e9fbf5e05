"""The separate things that stand on a floor, seen from above."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from footgauge.geometry import principal_axes, quantile
from footgauge.scene.masks import grown

CELL_MM = 7.0
TOP_MM = 130.0  # Everything that is measured lies lower than this.
SPLIT_TOP_MM = 45.0  # Two trouser legs may touch, but the feet under them do not.
REACH_MM = 3000.0  # Bounds the grid.
# Pixels smeared across a depth edge bridge a foot and its neighbour, but far more thinly than a surface.
SOLID_SHARE = 0.2
CONTACT_MM = 35.0
MIN_CONTACT_CELLS = 6
MIN_HEIGHT_MM = 25.0
MAX_SPREAD_MM = 48.0  # Across the narrow way; a foot's outline spreads about 30.
MARGIN_CELLS = 2
EIGHT_NEIGHBOURS = np.ones((3, 3), bool)


@dataclass(frozen=True)
class Footprint:
    """One thing's solid voxels, as (n, 3) centres in the floor's frame."""

    voxels_mm: np.ndarray

    @property
    def contact(self) -> int:
        """How much of it is near the floor: much for a foot, little for a leg beside a wall."""
        return int((self.voxels_mm[:, 2] < CONTACT_MM).sum())

    @cached_property
    def _plan(self) -> tuple[np.ndarray, np.ndarray]:
        corner = (self.voxels_mm[:, :2].min(0) - (MARGIN_CELLS + 1.5) * CELL_MM).astype(np.float32)
        cells = ((self.voxels_mm[:, :2] - corner) / CELL_MM).astype(np.intp)
        grid = np.zeros(cells.max(0) + MARGIN_CELLS + 2, bool)
        grid[cells[:, 0], cells[:, 1]] = True
        return corner, grown(grid, MARGIN_CELLS)

    def covers(self, xy_mm: np.ndarray) -> np.ndarray:
        """Which of (2, n) points are over it, or within a small margin."""
        corner, grid = self._plan
        row, column = ((xy_mm - corner[:, None]) * np.float32(1 / CELL_MM)).astype(np.int32)
        return grid.take(row.clip(0, grid.shape[0] - 1) * grid.shape[1] + column.clip(0, grid.shape[1] - 1))


def find_footprints(raised_mm: np.ndarray, eye_mm: np.ndarray | None, top_mm: float = TOP_MM) -> list[Footprint]:
    """Group (3, n) points that are off the floor and the walls, in the floor's frame."""
    raised_mm = raised_mm.compress(raised_mm[2] < top_mm, axis=1)
    if not raised_mm.size:
        return []
    middle = np.median(raised_mm[:2, :: 1 + raised_mm.shape[1] // 500], axis=1) if eye_mm is None else eye_mm[:2]
    raised_mm = raised_mm.compress(np.abs(raised_mm[:2] - middle[:, None].astype(np.float32)).max(0) < REACH_MM, axis=1)
    if not raised_mm.size:
        return []
    cells = np.floor(raised_mm / CELL_MM).astype(np.int32)
    corner = cells.min(1)
    cells -= corner[:, None]
    shape = tuple(cells.max(1) + 1)
    keys, counts = np.unique((cells[0] * shape[1] + cells[1]) * shape[2] + cells[2], return_counts=True)
    voxels = np.column_stack(np.unravel_index(keys, shape))
    centres = (voxels + corner + 0.5) * CELL_MM
    area = counts * (1.0 if eye_mm is None else ((centres - eye_mm) ** 2).sum(1))  # A far pixel stands for more.
    solid = area >= SOLID_SHARE * quantile(area, 0.85)
    if quantile(counts, 0.85) >= 3:
        solid &= counts > 1
    voxels, centres = voxels[solid], centres[solid]
    plan = np.zeros(shape[:2], bool)
    plan[voxels[:, 0], voxels[:, 1]] = True
    labels = ndimage.label(plan, EIGHT_NEIGHBOURS)[0][voxels[:, 0], voxels[:, 1]]
    found = []
    for label in np.flatnonzero(np.bincount(labels, centres[:, 2] < CONTACT_MM) >= MIN_CONTACT_CELLS):
        footprint = Footprint(centres[labels == label])
        if top_mm > SPLIT_TOP_MM and _is_too_wide(footprint):
            found += _split(footprint, raised_mm, eye_mm)
        elif footprint.voxels_mm[:, 2].max() > MIN_HEIGHT_MM:
            found.append(footprint)
    return found


def _is_too_wide(footprint: Footprint) -> bool:
    plan = footprint.voxels_mm[:, :2]
    return bool((plan @ principal_axes(plan)[1][0]).std() > MAX_SPREAD_MM)


def _split(merged: Footprint, raised_mm: np.ndarray, eye_mm: np.ndarray | None) -> list[Footprint]:
    """Part things that touch higher up, giving each voxel to the base that is nearest."""
    bases = find_footprints(raised_mm[:, merged.covers(raised_mm[:2])], eye_mm, SPLIT_TOP_MM)
    if len(bases) < 2:
        return [merged]
    owners = np.repeat(np.arange(len(bases)), [len(base.voxels_mm) for base in bases])
    nearest = cKDTree(np.concatenate([base.voxels_mm for base in bases])).query(merged.voxels_mm)[1]
    parts = (merged.voxels_mm[owners[nearest] == owner] for owner in range(len(bases)))
    return [Footprint(part) for part in parts if len(part)]
