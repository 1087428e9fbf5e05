"""Coarse camera poses, refined by point-to-plane ICP against a calibration object of known shape and place."""

from itertools import product
from pathlib import Path

import numpy as np
import trimesh
from open3d import geometry, pipelines, utility

from footgauge_training.rig.recording import OBJECT, Rig, RigCamera, entries

REACHES_MM = (40.0, 15.0, 6.0)  # How far a reading may be from its match, in each round.
OBJECT_POINTS = 30_000
FLOOR_CLEARANCE_MM = 10.0
MIN_READINGS, MAX_READINGS = 300, 20_000
MIN_MATCHED_SHARE = 0.8
MAX_MOVE_MM = 100.0  # Any further, and ICP may have matched another side of an object that looks alike.
MIN_GRIP = 0.01  # See `_grip`: a plane, a ball and a cylinder score about 0, and a box's corner about 0.1.


def refine_rig(rig: Rig, calibration: Path) -> tuple[Rig, dict[str, float]]:
    """The rig with refined poses, and each camera's RMS distance from the object's surface in mm."""
    files = {path.stem: path for path in entries(calibration)}
    if missing := [name for name in (OBJECT, *rig.cameras) if name not in files]:
        raise ValueError(f"{calibration} has no file or folder called {missing[0]}")
    mesh = trimesh.load_mesh(files[OBJECT])
    if not len(mesh.faces):
        raise ValueError(f"{files[OBJECT]} is not a mesh")
    points, faces = trimesh.sample.sample_surface(mesh, OBJECT_POINTS, seed=0)[:2]
    cameras, residuals_mm = {}, {}
    for name, camera in rig.cameras.items():
        frames = entries(files[name]) if files[name].is_dir() else [files[name]]
        readings = np.concatenate([np.empty((0, 3)), *(rig.in_zone(camera.read(frame)) for frame in frames)])
        try:
            cameras[name], residuals_mm[name] = _refine(camera, readings, points, mesh.face_normals[faces])
            if (moved_mm := apart_mm(rig, name, cameras[name].pose)) > MAX_MOVE_MM:
                raise ValueError(f"it fits the object only {moved_mm:.0f} mm from where the camera's to_rig_mm puts it")
        except ValueError as error:
            raise ValueError(f"{files[name]}: {error}") from None
    return rig.model_copy(update={"cameras": cameras}), residuals_mm


def apart_mm(rig: Rig, camera: str, pose: np.ndarray) -> float:
    """How far a reading moves if `pose` replaces the camera's: the mean over the corners of the zone."""
    corners = np.array(list(product(*zip(*rig.zone_mm, strict=True))))
    moved = trimesh.transform_points(corners, pose @ np.linalg.inv(rig.cameras[camera].pose))
    return float(np.linalg.norm(moved - corners, axis=1).mean())


def _refine(
    camera: RigCamera, readings: np.ndarray, points: np.ndarray, normals: np.ndarray
) -> tuple[RigCamera, float]:
    facing = ((camera.pose[:3, 3] - points) * normals).sum(1) > 0
    points, normals = points[facing], normals[facing]
    target = geometry.PointCloud(utility.Vector3dVector(points))
    target.normals = utility.Vector3dVector(normals)
    registration, correction = pipelines.registration, np.eye(4)
    for reach in REACHES_MM:
        # The floor is no part of the object, and where it lies is only known to about the reach.
        clear = readings[trimesh.transform_points(readings, correction)[:, 2] > max(reach, FLOOR_CLEARANCE_MM)]
        seen = readings if camera.is_below else clear
        seen = seen[:: 1 + len(seen) // MAX_READINGS]
        if len(seen) < MIN_READINGS:
            raise ValueError("it shows too little in the zone; check the camera's to_rig_mm, which is in millimetres")
        source, method = (
            geometry.PointCloud(utility.Vector3dVector(seen)),
            registration.TransformationEstimationPointToPlane(),
        )
        result = registration.registration_icp(source, target, reach, correction, method)
        correction = np.array(result.transformation)
    if result.fitness < MIN_MATCHED_SHARE:
        raise ValueError(
            f"only {result.fitness:.0%} of it lies on the calibration object; check the camera's to_rig_mm, "
            "and that the object's mesh is in the rig's frame and in millimetres"
        )
    own, matched = np.asarray(result.correspondence_set).T
    if _grip(points[matched], normals[matched]) < MIN_GRIP:
        raise ValueError("the pose can slide on this object; the camera must see three faces that are not parallel")
    gaps = ((trimesh.transform_points(seen[own], correction) - points[matched]) * normals[matched]).sum(1)
    return camera.at(correction @ camera.pose), float(np.sqrt(np.mean(gaps**2)))


def _grip(points: np.ndarray, normals: np.ndarray) -> float:
    """The mean squared change in point-to-plane distance under the unit motion that changes it least."""
    arms = points - points.mean(0)
    rows = np.column_stack([np.cross(arms, normals) / np.linalg.norm(arms, axis=1).mean(), normals])
    return float(np.linalg.eigvalsh(rows.T @ rows / len(rows))[0])
