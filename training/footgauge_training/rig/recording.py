"""A recording's folder: rig.json, calibration/CAMERA/* with object.*, and walks/PERSON/WALK/CAMERA/MILLISECONDS.*."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator

from footgauge.capture.content import DepthImage
from footgauge.capture.depth import AIM_RANGE_MM, image_scans
from footgauge.capture.formats.detect import read_content
from footgauge.capture.options import Capture, RigidMatrix
from footgauge.capture.units import mm_per_step
from footgauge.errors import FootgaugeError
from footgauge.sizing.validation import parse_input
from footgauge_training.manifest import name_skipped

RIG_FILE, CALIBRATION, WALKS, OBJECT = "rig.json", "calibration", "walks", "object"
_TIMESTAMP = re.compile(r"\d+(\.\d+)?")

Corner = tuple[float, float, float]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class RigCamera(_Strict):
    capture: Capture
    to_rig_mm: RigidMatrix  # From x right, y down, z forward.

    @property
    def pose(self) -> np.ndarray:
        """`to_rig_mm`, with the nearest true rotation."""
        pose = np.array(self.to_rig_mm)
        left, _, right = np.linalg.svd(pose[:3, :3])
        pose[:3, :3] = left @ right
        return pose

    @property
    def is_below(self) -> bool:
        return self.to_rig_mm[2][3] < 0

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if not (self.capture.unit and self.capture.intrinsics) or self.capture.disparity:
            raise ValueError("capture must give the `unit` and the `intrinsics` of a depth image")
        return self

    def at(self, pose: np.ndarray) -> "RigCamera":
        return RigCamera(capture=self.capture, to_rig_mm=pose.round(6).tolist())

    def read(self, path: Path) -> np.ndarray:
        """A frame's readings, (n, 3) in the rig's frame. Raises ValueError with the cause."""
        try:
            image = read_content(path.read_bytes(), self.capture.raw)
            if not isinstance(image, DepthImage):
                raise ValueError(f"{path} is not a depth image")
            # The reader would take a frame that mostly shows the far wall or the ceiling for a badly aimed one.
            near = np.where(image.values < AIM_RANGE_MM[1] / mm_per_step(self.capture.unit or "mm"), image.values, 0)
            scan = next(image_scans(replace(image, values=near), self.capture))
        except (FootgaugeError, OSError) as error:
            if isinstance(error, FootgaugeError) and error.code == "no_depth":
                return np.empty((0, 3))  # Nobody is in view.
            raise ValueError(f"{path}: {error}") from None
        pose = self.pose
        return scan.points_mm.T @ pose[:3, :3].T + pose[:3, 3]


class Rig(_Strict):
    """The rig's frame is in millimetres, with z up and the top of the transparent plate at z = 0."""

    version: Literal[1]
    zone_mm: tuple[Corner, Corner]  # The least and the greatest corner of the box that is kept.
    max_skew_ms: PositiveFloat = 17.0  # Half a frame at 30 a second.
    cameras: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_]+$")], RigCamera] = Field(min_length=3, max_length=7)

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if sum(camera.is_below for camera in self.cameras.values()) != 1:
            raise ValueError("exactly one camera must be under the plate, at z < 0")
        low, high = np.array(self.zone_mm)
        if (high - low).min() < 100 or (high - low).max() > 2000 or not low[2] < 0 < high[2]:
            raise ValueError("zone_mm must be two corners, 100 to 2000 mm apart on each axis, from under the plate up")
        return self

    @property
    def below(self) -> str:
        return next(name for name, camera in self.cameras.items() if camera.is_below)

    def in_zone(self, points_mm: np.ndarray) -> np.ndarray:
        return points_mm[((points_mm > self.zone_mm[0]) & (points_mm < self.zone_mm[1])).all(1)]

    def save(self, path: Path) -> None:
        path.write_text(self.model_dump_json(indent=1, exclude_defaults=True))


def read_rig(recording: Path) -> Rig:
    if not (path := recording / RIG_FILE).is_file():
        raise ValueError(f"{recording} has no {RIG_FILE}; docs/studies.md describes a recording's folder")
    try:
        return parse_input(Rig, path.read_bytes(), str(path))
    except FootgaugeError as error:
        raise ValueError(error.detail) from None


def entries(folder: Path) -> list[Path]:
    """A folder's contents, less what a desktop leaves there."""
    return sorted(path for path in folder.glob("[!.]*") if path.name.lower() not in ("thumbs.db", "desktop.ini"))


def find_walks(recording: Path) -> list[Path]:
    walks = [walk for person in entries(recording / WALKS) for walk in entries(person) if walk.is_dir()]
    if not walks:
        raise ValueError(f"{recording} holds no folder {WALKS}/PERSON/WALK")
    return walks


def list_frames(folder: Path) -> dict[float, Path]:
    """One camera's frames by their time in milliseconds, earliest first."""
    frames = {}
    for path in entries(folder):
        if _TIMESTAMP.fullmatch(path.stem):
            frames[float(path.stem)] = path
        else:
            name_skipped(f"{path}: a frame's name must be its time in milliseconds")
    if not frames:
        raise ValueError(f"{folder} holds no frames")
    return dict(sorted(frames.items()))


def frame_at(frames: dict[float, Path], time_ms: float, max_skew_ms: float) -> Path | None:
    nearest = min(frames, key=lambda other: abs(other - time_ms))
    return frames[nearest] if abs(nearest - time_ms) <= max_skew_ms else None
