"""Folders of complete foot meshes, named PERSON_left.* or PERSON_right.*."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import trimesh
from scipy import ndimage

from footgauge.capture.scan import Side
from footgauge.tape.measure import Tape, aligned, measure_mesh
from footgauge.tape.sections import mesh_edges

SUFFIXES = {".ply", ".stl", ".obj"}
NAME = re.compile(r"(?P<person>.+)[_ -](?P<side>left|right)", re.IGNORECASE)
LENGTH_RANGE_MM = (100, 380)
SINK = 0.014  # Of the length: how far a sole's pads flatten under load.


@dataclass(frozen=True)
class Foot:
    """A right foot in millimetres and its own frame; `side` is the side that it was before mirroring."""

    vertices_mm: np.ndarray
    faces: np.ndarray
    person: str = "generated"
    side: Side = "right"

    @property
    def top_mm(self) -> float:
        return float(self.vertices_mm[:, 2].max())

    def tape(self) -> Tape:
        return measure_mesh(self.vertices_mm, mesh_edges(self.faces))

    def scaled(self, factor: float | np.ndarray) -> "Foot":
        return replace(self, vertices_mm=self.vertices_mm * factor)


def read_feet(folder: Path) -> list[Foot]:
    """Read meshes that are in millimetres, with z up and the toes roughly along +x."""
    paths = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in SUFFIXES]
    if not paths:
        raise ValueError(f"{folder} holds no PLY, STL or OBJ mesh")
    return [_read_foot(path) for path in paths]


def _read_foot(path: Path) -> Foot:
    if not (name := NAME.fullmatch(path.stem)):
        raise ValueError(f"{path.name}: name each mesh PERSON_left or PERSON_right")
    mesh = trimesh.load_mesh(path)
    if not len(mesh.faces) or not LENGTH_RANGE_MM[0] < mesh.extents[0] < LENGTH_RANGE_MM[1]:
        raise ValueError(f"{path.name}: expected a mesh in millimetres, with z up and the toes along +x")
    vertices, faces = np.array(mesh.vertices) - [0, 0, mesh.bounds[0, 2]], np.array(mesh.faces)
    side: Side = "left" if name["side"].lower() == "left" else "right"
    if side == "left":
        vertices, faces = vertices * [1, -1, 1], faces[:, ::-1]
    return Foot(aligned(vertices, mesh_edges(faces)), faces, name["person"], side)


def pressed(foot: Foot) -> Foot:
    """Stand a foot that was scanned in the air: untwist the forefoot, lower the toes and flatten the pads."""
    x, y, z = (foot.vertices_mm / (length := foot.tape().length)).T

    def lowest(inside: np.ndarray) -> np.ndarray:
        return np.array([y[inside][np.argmin(z[inside])], z[inside].min()])

    ball = (x > 0.6) & (x < 0.78)
    run, rise = lowest(ball & (y > 0.08)) - lowest(ball & (y < -0.08))
    z = z - rise / run * y * np.interp(x, [0.2, 0.65], [0, 1])
    stations = np.linspace(0, 1, 51)
    pads = [(0.12, 0.08), (0.69, 0.06), (0.82, 0.03), (0.92, 0.03)]  # Station and half length of what bears load.
    clearance = np.interp(stations, [at for at, _ in pads], [z[np.abs(x - at) < half].min() for at, half in pads])
    sink = SINK * np.interp(x, [0.75, 0.9], [1.4, 0.4])
    z = np.maximum(z - np.interp(x, stations, ndimage.gaussian_filter1d(clearance, 2, mode="nearest")) - sink, 0)
    return replace(foot, vertices_mm=aligned(np.column_stack([x, y, z]) * length, mesh_edges(foot.faces)))
