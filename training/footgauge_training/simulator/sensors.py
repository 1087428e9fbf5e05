"""How three kinds of depth camera spoil an exact image. Each capture draws its own severity."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import ndimage

from footgauge.capture.devices import Device
from footgauge_training.simulator.raster import FAR_MM, Camera

Rng = np.random.Generator
TILE = 1024


@cache
def _tile(spread_px: int) -> np.ndarray:
    spectrum = np.fft.rfft2(np.random.default_rng(spread_px).standard_normal((TILE, TILE)))
    field = np.fft.irfft2(ndimage.fourier_gaussian(spectrum, spread_px, n=TILE))
    return np.tile(field / field.std(), (2, 2)).astype(np.float32)


def ripple(like: np.ndarray, spread_px: float, rng: Rng) -> np.ndarray:
    """Noise of unit variance, correlated over about `spread_px`: independent pixels would average away too well."""
    row, column = rng.integers(TILE, size=2)
    return _tile(max(round(spread_px), 0))[row : row + like.shape[0], column : column + like.shape[1]]


def _time_of_flight(depth: np.ndarray, cosine: np.ndarray, camera: Camera, rng: Rng) -> np.ndarray:
    """A pixel on an edge gets light from both sides, and reads between them or is thrown out."""
    blend = ndimage.gaussian_filter(depth, rng.uniform(0.35, 0.7), truncate=3)
    chance = ripple(depth, 0, rng)
    mixed = np.abs(blend - depth) > rng.uniform(2, 8)
    lost = (mixed & (chance < rng.uniform(-1.5, 0.2))) | (cosine < rng.uniform(0.05, 0.2))
    depth = np.where(mixed & (chance > rng.uniform(-0.5, 1)), blend, depth)
    noise = rng.uniform(0.4, 1.5) * ripple(depth, rng.uniform(1, 3), rng) + rng.uniform(0, 0.6) * ripple(depth, 12, rng)
    return np.where(lost, 0, depth + noise * np.maximum(cosine, 0.25) ** -0.5)


def _phone_lidar(depth: np.ndarray, cosine: np.ndarray, camera: Camera, rng: Rng) -> np.ndarray:
    """Upsampled from a few spots: smooth, without holes, rounded off and gently bent."""
    bend = rng.uniform(0.4, 1.3) * ripple(depth, rng.uniform(5, 10), rng)
    return ndimage.gaussian_filter(depth, rng.uniform(0.7, 1.25)) + bend + 0.2 * ripple(depth, 1, rng)


def _stereo(depth: np.ndarray, cosine: np.ndarray, camera: Camera, rng: Rng) -> np.ndarray:
    """Only what both lenses see is matched, and the error grows with the square of the depth."""
    in_other_lens = np.arange(camera.width) + camera.focal_px * rng.uniform(20, 70) / depth
    lost = (np.maximum.accumulate(in_other_lens, axis=1) - in_other_lens > 0.4) | (cosine < rng.uniform(0.08, 0.25))
    noise = rng.uniform(0.6, 1.7) * ripple(depth, rng.uniform(3, 7), rng)
    return np.where(lost, 0, depth + noise * (np.minimum(depth, 1500) / 500) ** 2)


@dataclass(frozen=True)
class SensorModel:
    device: Device
    width: int
    height: int
    focal_px: float
    range_mm: tuple[float, float]
    spoil: Callable[[np.ndarray, np.ndarray, Camera, Rng], np.ndarray]

    def read(self, depth: np.ndarray, cosine: np.ndarray, camera: Camera, rng: Rng) -> np.ndarray:
        """Depth in mm as the device reports it; zero is no reading."""
        return np.where(depth < 0.99 * FAR_MM, self.spoil(depth, cosine, camera, rng), 0).astype(np.float32)


SENSORS = {
    "tof": SensorModel("azure_kinect", 640, 576, 505.0, (480, 720), _time_of_flight),
    "lidar": SensorModel("arkit_lidar", 256, 192, 192.0, (320, 580), _phone_lidar),
    "stereo": SensorModel("realsense_d400", 848, 480, 428.0, (340, 620), _stereo),
}
