"""The rays around a foot, laid on an upright camera aimed at it.

Images and clouds, of any roll, lens and point order, all become this one picture.
"""

from dataclasses import dataclass

import numpy as np

from footgauge.geometry import frame_with_z, quantile

MARGIN_MM = 32.0
MIN_PITCH_MM = 2.0
RAYS_PER_PITCH = 1.3  # Fewer would leave cells empty between rays.
DENSITY_CELL_MM = 10.0
MAX_SIDE_MM = 1000.0
MIN_DEPTH_MM = 20.0


@dataclass(frozen=True)
class Viewpoint:
    """A pinhole whose image is in millimetres at the foot's distance: u upward, v sideways."""

    eye_mm: np.ndarray
    axes: np.ndarray  # Rows: u, v, depth.
    distance_mm: float

    @classmethod
    def aimed_at(cls, target_mm: np.ndarray, eye_mm: np.ndarray, up: np.ndarray) -> "Viewpoint":
        return cls(eye_mm, frame_with_z(target_mm - eye_mm, up), float(np.linalg.norm(target_mm - eye_mm)))

    def project(self, points_mm: np.ndarray) -> np.ndarray:
        """(3, n) points to (3, n) u, v, depth."""
        seen = self.axes.astype(np.float32) @ points_mm
        seen -= (self.axes @ self.eye_mm).astype(np.float32)[:, None]
        seen[:2] *= np.float32(self.distance_mm) / np.maximum(seen[2], np.float32(MIN_DEPTH_MM))
        return seen

    def window(self, points_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least and greatest u, v of a frame around (3, n) points."""
        uv = self.project(points_mm)[:2].clip(-MAX_SIDE_MM / 2, MAX_SIDE_MM / 2)
        return uv.min(1) - MARGIN_MM, uv.max(1) + MARGIN_MM

    def moved(self, rotation: np.ndarray, shift_mm: np.ndarray) -> "Viewpoint":
        """The same camera in the frame `rotation @ p + shift`."""
        return Viewpoint(rotation @ self.eye_mm + shift_mm, self.axes @ rotation.T, self.distance_mm)


@dataclass(frozen=True)
class Picture:
    viewpoint: Viewpoint
    corner_mm: np.ndarray  # u, v of the first cell's corner.
    pitch_mm: float
    spacing_mm: float  # Between the sensor's own rays.
    depth_mm: np.ndarray  # (rows, columns): the nearest reading in each cell; infinite where there is none.

    @classmethod
    def of_rays(cls, viewpoint: Viewpoint, rays: np.ndarray, on_foot: np.ndarray) -> tuple["Picture", np.ndarray]:
        """Bin projected (3, n) rays. Also returns each ray's flat cell index."""
        foot_uv, low = rays[:2].compress(on_foot, axis=1), rays[:2].min(1)
        middle = foot_uv.mean(1)

        def corner_for(step_mm: float) -> np.ndarray:
            """Grids are tied to the foot, so that the room around it does not move them."""
            return middle - np.float32(step_mm) * np.ceil((middle - low) / np.float32(step_mm))

        coarse = ((foot_uv - corner_for(DENSITY_CELL_MM)[:, None]) / DENSITY_CELL_MM).astype(np.int32)
        counts = np.bincount(coarse[0] * (coarse[1].max() + 1) + coarse[1])
        spacing = DENSITY_CELL_MM / float(np.sqrt(quantile(counts[counts > 0], 0.6)))
        pitch = max(MIN_PITCH_MM, RAYS_PER_PITCH * spacing)
        border = 4  # Empty cells all round, so that filters need no edge cases.
        corner = corner_for(2 * pitch)
        row, column = ((rays[:2] - corner[:, None]) * np.float32(1 / pitch)).astype(np.int32) + border
        shape = (row.max() + 1 + border, column.max() + 1 + border)
        cell = (row * shape[1] + column).astype(np.intp)
        depth = np.full(shape[0] * shape[1], np.inf, np.float32)
        np.minimum.at(depth, cell, rays[2])
        return cls(viewpoint, corner - border * pitch, pitch, spacing, depth.reshape(shape)), cell

    def marked(self, cells: np.ndarray) -> np.ndarray:
        """A mask of the picture's shape with these flat cells set."""
        mask = np.zeros(self.depth_mm.size, bool)
        mask[cells] = True
        return mask.reshape(self.depth_mm.shape)

    def clearance_mm(self, points_mm: np.ndarray) -> np.ndarray:
        """How far past each of (n, 3) points its ray travelled; infinite where nothing was read."""
        seen = self.viewpoint.project(points_mm.T)
        row, column = ((seen[:2] - self.corner_mm[:, None]) / self.pitch_mm).astype(np.intp)
        rows, columns = self.depth_mm.shape
        return self.depth_mm[row.clip(0, rows - 1), column.clip(0, columns - 1)] - seen[2]
