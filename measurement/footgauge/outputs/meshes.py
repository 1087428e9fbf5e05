"""The foot as a 3D file."""

from typing import Literal

import numpy as np
import trimesh
from trimesh.exchange.gltf import export_glb
from trimesh.exchange.ply import export_ply
from trimesh.exchange.stl import export_stl

from footgauge.mesh import FootMesh

SEEN_RGBA = (74, 163, 186, 255)
INFERRED_RGBA = (214, 210, 202, 255)
TO_GLTF = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]) / 1000  # glTF is in metres, with y up.


def export(kind: Literal["glb", "stl", "ply", "cloud"], mesh: FootMesh) -> bytes:
    if kind == "cloud":
        return export_ply(trimesh.PointCloud(mesh.completed_mm))
    colours = np.where(mesh.seen[:, None], SEEN_RGBA, INFERRED_RGBA).astype(np.uint8)
    vertices = mesh.vertices_mm @ TO_GLTF if kind == "glb" else mesh.vertices_mm
    surface = trimesh.Trimesh(vertices, mesh.faces, vertex_colors=colours, process=False)
    if kind == "glb":
        return export_glb(trimesh.Scene(surface), include_normals=True)
    return export_stl(surface) if kind == "stl" else export_ply(surface, vertex_normal=False)
