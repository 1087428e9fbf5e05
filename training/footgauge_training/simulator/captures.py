"""One simulated capture: a subject in a room, a camera, and the scan that results."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import trimesh

from footgauge.capture.devices import sensor_for
from footgauge.capture.scan import Scan
from footgauge.geometry import UP, about_z, frame_with_z
from footgauge.shape.subjects import Subject
from footgauge_training.scans import Foot
from footgauge_training.simulator import props
from footgauge_training.simulator.raster import FAR_MM, Camera, Mesh, Wall, render
from footgauge_training.simulator.sensors import SENSORS, ripple

Rng = np.random.Generator
Views = Literal["side", "any"]
SIDE_ELEVATIONS_DEG = (22.0, 58.0)


@dataclass(frozen=True)
class Setup:
    """What to simulate. Everything else is drawn at random."""

    sensor: str = "tof"  # A key of SENSORS, or "isolated" for a sparse cloud of the foot alone.
    views: Views = "side"
    angles_deg: tuple[float, float] | None = None  # An exact azimuth and elevation, in place of `views`.
    subject: Subject = "standing"
    wall_at_heel: bool = False
    carpet: bool = False
    toes_out_of_frame: bool = False
    all_round: bool = False  # An isolated foot as a store's scanner gives it, seen from every side.
    left: bool = False
    draft: bool = False  # Fewer, coarser pixels, which the network cannot tell from the full image.


@dataclass(frozen=True)
class Shot:
    scan: Scan
    camera: Camera
    depth_mm: np.ndarray
    vertices_mm: np.ndarray  # The subject in the room, as it was posed.
    azimuth_deg: float  # From the toes, positive on the inner side.
    elevation_deg: float


def capture(foot: Foot, setup: Setup, rng: Rng) -> Shot:
    """Photograph `foot`, or what `setup.subject` puts in its place."""
    length = float(np.ptp(foot.vertices_mm[foot.vertices_mm[:, 2] < 30, 0]))
    vertices, meshes = _subject(foot, length, setup, rng)
    camera, azimuth, elevation = _camera(vertices, length, setup, rng)
    planes: list[Wall] = []
    if setup.sensor != "isolated":
        planes, neighbours = _surroundings(foot, vertices, camera, setup, rng)
        meshes += neighbours
    if setup.left:
        flip = np.array([1, -1, 1])
        vertices, meshes = vertices * flip, [(points * flip, faces) for points, faces in meshes]
        planes = [(normal * flip, offset) for normal, offset in planes]
        camera = replace(camera, eye_mm=camera.eye_mm * flip, axes=camera.axes * flip * [[-1], [1], [1]])
    depth, cosine = render(camera, meshes, planes)
    if setup.sensor == "isolated":
        scan = (
            _all_round_scan(camera, meshes, rng)
            if setup.all_round
            else _isolated_scan(camera, depth, cosine, vertices, rng)
        )
        return Shot(scan, camera, depth, vertices, azimuth, elevation)
    if setup.carpet:
        x, y = camera.slopes
        up = camera.axes @ UP
        on_floor = np.abs(camera.eye_mm[2] + depth * (up[0] * x + up[1] * y + up[2])) < 0.1
        depth = depth + on_floor * rng.uniform(0.7, 2) * ripple(depth, 2, rng) / np.maximum(cosine, 0.3)
    sensor = SENSORS[setup.sensor]
    depth = sensor.read(depth.astype(np.float32), cosine, camera, rng)
    scan = Scan(camera.unproject(depth), np.zeros(3), True, look=UP, sensor=sensor_for(sensor.device))
    return Shot(scan, camera, depth, vertices, azimuth, elevation)


def _subject(foot: Foot, length_mm: float, setup: Setup, rng: Rng) -> tuple[np.ndarray, list[Mesh]]:
    vertices = foot.vertices_mm
    if setup.subject == "other":
        meshes = props.not_a_foot(rng)
        return np.concatenate([points for points, _ in meshes]), meshes
    if setup.subject == "shoe":
        vertices = props.shod(foot, length_mm, rng)
    elif setup.subject == "heel_lifted":
        vertices = props.heel_lifted(vertices, length_mm, rng)
    meshes = [(vertices, foot.faces)]
    if setup.sensor != "isolated":
        meshes.append(props.calf(vertices, rng))
    if setup.subject == "heel_covered":
        meshes.append(props.trouser_leg(length_mm, length_mm * rng.uniform(0.03, 0.17), rng))
    elif setup.sensor != "isolated" and rng.random() < 0.12:
        meshes.append(props.trouser_leg(length_mm, length_mm * rng.uniform(0.3, 0.6), rng))
    return vertices, meshes


def _camera(vertices_mm: np.ndarray, length_mm: float, setup: Setup, rng: Rng) -> tuple[Camera, float, float]:
    low = vertices_mm[vertices_mm[:, 2] < max(0.3 * length_mm, vertices_mm[:, 2].min() + 20)]
    middle = (low.min(0) + low.max(0)) / 2
    isolated = setup.sensor == "isolated"
    sensor = SENSORS["stereo" if isolated else setup.sensor]
    width, height, focal = sensor.width, sensor.height, sensor.focal_px
    if setup.draft and setup.sensor != "lidar":
        width, height, focal = 280, 224, focal * rng.uniform(0.45, 0.6)
    for attempt in range(200):
        azimuth = rng.choice([-1, 1]) * (rng.uniform(55, 110) if setup.views == "side" else rng.uniform(0, 180))
        elevation = rng.uniform(*SIDE_ELEVATIONS_DEG) if setup.views == "side" else rng.uniform(10, 78)
        if isolated:
            elevation = rng.uniform(-30, 35) if setup.views == "side" else rng.uniform(-50, 65)
        azimuth, elevation = setup.angles_deg or (azimuth, elevation)
        toward = about_z(np.radians(azimuth)) @ [np.cos(np.radians(elevation)), 0, np.sin(np.radians(elevation))]
        eye = middle + toward * rng.uniform(*sensor.range_mm) * (1 + attempt / 200)
        axes = about_z(rng.uniform(0, 2 * np.pi)) @ frame_with_z(middle + rng.normal(0, 15, 3) - eye)
        camera = Camera(eye, axes, width, height, focal)
        pixels = camera.pixels(low)[:, :2]
        framed = (pixels > 5).all() and (pixels < [width - 6, height - 6]).all()
        behind_the_wall = setup.wall_at_heel and eye[0] < 70
        if framed and np.hypot(eye[0] - 0.2 * length_mm, eye[1]) > 140 and not behind_the_wall:
            break
    if setup.toes_out_of_frame:
        edge = low[low[:, 0].argmax()] - [rng.uniform(0.03, 0.35) * length_mm, 0, 0]
        axes = frame_with_z(edge - eye, np.array([1.0, 0, 0]))
        camera = replace(camera, axes=frame_with_z(axes[2] - axes[0] * width / 2 / focal, axes[0]))
    return camera, float(azimuth), float(elevation)


def _surroundings(
    foot: Foot, vertices_mm: np.ndarray, camera: Camera, setup: Setup, rng: Rng
) -> tuple[list[Wall], list[Mesh]]:
    planes: list[Wall] = [(UP, 0.0)]
    meshes: list[Mesh] = []
    back = vertices_mm[:, 0].min()
    if setup.wall_at_heel:
        planes.append((np.array([1.0, 0, 0]), back - rng.uniform(0, 45)))
    elif rng.random() < 0.3:
        normal = about_z(np.arctan2(camera.eye_mm[1], camera.eye_mm[0] - 130) + rng.normal(0, 0.3))[:, 0]
        planes.append((normal, float((vertices_mm @ normal).min() - rng.uniform(100, 600))))
    if setup.subject == "standing" and camera.eye_mm[1] < 60 and rng.random() < 0.5:
        other = foot.vertices_mm * [1, -1, 1] @ about_z(rng.uniform(-0.05, 0.3)).T
        gap = vertices_mm[:, 1].max() - other[:, 1].min() + rng.uniform(35, 200)
        other = other + np.array([rng.normal(0, 35), gap, 0])
        meshes += [(other, foot.faces), props.calf(other, rng)]
    return planes, meshes


def _isolated_scan(camera: Camera, depth_mm: np.ndarray, cosine: np.ndarray, vertices_mm: np.ndarray, rng: Rng) -> Scan:
    """Points spread evenly over the visible skin, as hidden point removal leaves them, below a cut at the ankle."""
    depth_mm = np.where(depth_mm < 0.99 * FAR_MM, depth_mm, 0)
    points = camera.unproject(depth_mm)
    up = camera.axes @ UP
    below_cut = up @ points + camera.eye_mm[2] < vertices_mm[:, 2].max() * rng.uniform(0.7, 0.96)
    area = below_cut / np.maximum(cosine[depth_mm > 0], 0.1)
    chosen = rng.random(len(area)) < area * np.exp(rng.uniform(np.log(800), np.log(3000))) / max(area.sum(), 1)
    points = points[:, chosen] * (1 + rng.choice([0, 0, 0.0015]) * rng.standard_normal(chosen.sum()))
    return Scan(np.ascontiguousarray(points, np.float32), np.zeros(3), True, up=up, segmented=True)


def _all_round_scan(camera: Camera, meshes: list[Mesh], rng: Rng) -> Scan:
    """The whole surface up to a cut at the ankle, sometimes without the sole that it stood on."""
    whole = trimesh.util.concatenate([trimesh.Trimesh(*mesh, process=False) for mesh in meshes])
    points = trimesh.sample.sample_surface(whole, 20_000, seed=int(rng.integers(2**31)))[0]
    points = points[(points[:, 2] <= whole.bounds[1, 2] * rng.uniform(0.7, 1.1)) & (points[:, 2] > rng.choice([-1, 1]))]
    seen = np.ascontiguousarray(camera.to_camera(points).T, np.float32)
    return Scan(seen, seen.mean(1), False, up=camera.axes @ UP, segmented=True)
