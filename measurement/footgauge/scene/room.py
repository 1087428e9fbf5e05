"""Feet in a room: choose the floor, choose what stands on it, and cut that out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from footgauge.capture.scan import Scan
from footgauge.geometry import frame_with_z, moved, unit
from footgauge.scene.footprints import TOP_MM, Footprint, find_footprints
from footgauge.scene.isolated import MIN_READINGS, IsolatedFoot
from footgauge.scene.picture import Viewpoint
from footgauge.scene.planes import SAMPLE_COUNT, Plane, find_planes, thinned
from footgauge.scene.sight import MAX_RAYS, MIN_RANGE_MM, Sight, sight_of
from footgauge.scene.surface import surface_points

SEARCH_COUNT = 500_000
FLOOR_SAMPLE_COUNT = 12_000
NEAR_MM = 1500.0  # Farther surfaces are noisy and bent, and no foot is measured there.
MAX_UP_ERROR = np.cos(np.radians(25))
WALL_SLANT = np.cos(np.radians(60))
SEARCH_HEIGHT_MM = 6.0  # Clears a floor that is not quite flat, and stays under a toddler's toes.
FOOT_HEIGHT_MM = 3.0
FLOOR_PATCH_MM = 260.0
MIN_EYE_HEIGHT_MM = 20.0
MAX_CANDIDATES = 2  # On each floor.


@dataclass(frozen=True)
class Stage:
    """One guess at which plane is the floor, and what stands on it."""

    floor: Plane
    walls: list[Plane]
    rotation: np.ndarray
    footprints: list[Footprint]
    eye_mm: np.ndarray | None  # In the scan's frame.

    @property
    def shift_mm(self) -> np.ndarray:
        return np.array([0, 0, -self.floor.offset_mm])


def find_stages(scan: Scan) -> list[Stage]:
    """Every plane that could be the floor, likeliest first."""
    sample = thinned(scan.points_mm, SAMPLE_COUNT)
    near = np.linalg.norm(sample.T - scan.eye_mm, axis=1) < NEAR_MM
    if scan.eye_is_known:
        planes = find_planes(sample[:, near], scan.eye_mm)
    else:
        planes = find_planes(sample[:, near] if near.mean() > 0.5 else sample, None)
    floors = [plane for plane in planes if scan.up is None or plane.normal @ scan.up > MAX_UP_ERROR]
    search = thinned(scan.points_mm, SEARCH_COUNT)
    stages = [_stage(scan, search, floor, planes) for floor in floors]
    return sorted(stages, key=lambda stage: -stage.footprints[0].contact if stage.footprints else 0)


def _stage(scan: Scan, points_mm: np.ndarray, floor: Plane, planes: list[Plane]) -> Stage:
    walls = [plane for plane in planes if abs(plane.normal @ floor.normal) < WALL_SLANT]
    heights = floor.heights(points_mm)
    raised = points_mm.take(
        np.flatnonzero((heights > max(SEARCH_HEIGHT_MM, 3.5 * floor.sd_mm)) & (heights < TOP_MM)), 1
    )
    rotation, shift = frame_with_z(floor.normal), np.array([0, 0, -floor.offset_mm])
    raised = moved(raised.compress(_off(walls, raised), axis=1), rotation, shift)
    eye = rotation @ scan.eye_mm + shift
    has_eye = scan.eye_is_known or (MIN_EYE_HEIGHT_MM < eye[2] < NEAR_MM and np.linalg.norm(scan.eye_mm) < 2 * NEAR_MM)
    footprints = find_footprints(raised, eye if has_eye else None)
    largest = max((footprint.contact for footprint in footprints), default=0)

    def remoteness(footprint: Footprint) -> float:
        """From where the camera points, or for a cloud from the camera; scraps come last."""
        toward = footprint.voxels_mm.mean(0) - eye
        if footprint.contact < largest / 6 or not has_eye:
            return 2 * NEAR_MM + 1 / max(footprint.contact, 1)
        return float(np.linalg.norm(toward) if scan.look is None else -unit(toward) @ rotation @ scan.look)

    chosen = sorted(footprints, key=remoteness)[:MAX_CANDIDATES]
    return Stage(floor, walls, rotation, chosen, scan.eye_mm if has_eye else None)


def feet_on(stage: Stage, scan: Scan) -> Iterator[IsolatedFoot]:
    """Cut out each thing on a stage, lazily."""
    for footprint in stage.footprints:
        if foot := _cut_out(scan, stage, footprint):
            yield foot


def _cut_out(scan: Scan, stage: Stage, footprint: Footprint) -> IsolatedFoot | None:
    voxels = stage.rotation.T @ (footprint.voxels_mm - stage.shift_mm).T
    centre = voxels.mean(1)
    floor, walls = _surfaces_near(scan, stage, footprint, centre)
    rotation = frame_with_z(floor.normal, stage.rotation[0])
    shift = np.array([*(stage.rotation @ centre - rotation @ centre)[:2], -floor.offset_mm])

    def select(points_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points in the floor's frame, and which of them are on the foot."""
        placed = moved(points_mm, rotation, shift)
        raised = np.flatnonzero((placed[2] > max(FOOT_HEIGHT_MM, 3 * floor.sd_mm)) & (placed[2] < TOP_MM))
        on_foot = np.zeros(placed.shape[1], bool)
        on_foot[raised] = footprint.covers(placed[:2].take(raised, 1)) & _off(walls, points_mm.take(raised, 1))
        return placed, on_foot

    def isolated(readings_mm: np.ndarray, sight: Sight | None) -> IsolatedFoot | None:
        if readings_mm.shape[1] < MIN_READINGS:
            return None
        return IsolatedFoot(*surface_points(thinned(readings_mm, MAX_RAYS)), rotation, shift, sight, floor.sd_mm)

    if stage.eye_mm is not None and np.linalg.norm(centre - stage.eye_mm) > MIN_RANGE_MM:
        viewpoint = Viewpoint.aimed_at(centre, stage.eye_mm, floor.normal)
        rays, (low, high) = viewpoint.project(scan.points_mm), viewpoint.window(voxels.astype(np.float32))
        framed = (rays[0] > low[0]) & (rays[0] < high[0]) & (rays[1] > low[1]) & (rays[1] < high[1]) & (rays[2] > 0)
        chosen = thinned(np.flatnonzero(framed)[None], MAX_RAYS)[0]
        placed, on_foot = select(scan.points_mm.take(chosen, 1))
        if on_foot.sum() < MIN_READINGS:
            return None
        sight, trusted = sight_of(
            scan, viewpoint.moved(rotation, shift), rays.take(chosen, 1), on_foot, placed[2], on_floor=True
        )
        if sight:
            return isolated(placed.compress(trusted, axis=1), sight)
    placed, on_foot = select(scan.points_mm)
    return isolated(placed.compress(on_foot, axis=1), None)


def _surfaces_near(scan: Scan, stage: Stage, footprint: Footprint, centre_mm: np.ndarray) -> tuple[Plane, list[Plane]]:
    """Fit the floor and walls again beside the foot: over a whole room neither they nor the sensor are flat."""
    sample = thinned(scan.points_mm, FLOOR_SAMPLE_COUNT)
    sample = sample[:, ((sample - centre_mm[:, None].astype(np.float32)) ** 2).sum(0) < FLOOR_PATCH_MM**2]
    sample = sample[:, ~footprint.covers(moved(sample, stage.rotation, stage.shift_mm)[:2])]
    loose = Plane(stage.floor.normal, stage.floor.offset_mm, max(stage.floor.sd_mm, 2.0))
    floor = loose.refitted(sample[:, _off(stage.walls, sample)], rounds=3)
    return floor, [wall.refitted(sample[:, _off([floor], sample)], rounds=1) for wall in stage.walls]


def _off(planes: list[Plane], points_mm: np.ndarray) -> np.ndarray:
    clear = np.ones(points_mm.shape[1], bool)
    for plane in planes:
        clear &= plane.heights(points_mm) > max(FOOT_HEIGHT_MM, 3.5 * plane.sd_mm)
    return clear
