"""A fine closed surface resampled to a few thousand vertices, closest together where feet are measured."""

import numpy as np
import trimesh
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from footgauge.tape.measure import aligned
from footgauge.tape.sections import mesh_edges
from footgauge_training.population.pooling import LENGTH_MM
from footgauge_training.scans import Foot

VERTEX_COUNT = 2000
RELAXATIONS = 40
ATTEMPTS = 20


def _spacing(mesh: trimesh.Trimesh) -> np.ndarray:
    """The relative distance wanted between vertices: small on the toes and the rim, large on the sole and leg."""
    x, _, z = mesh.vertices.T / LENGTH_MM
    sole = np.interp(-mesh.vertex_normals[:, 2], [0.85, 0.98], [1, 1.9])
    toes = np.interp(x, [0.55, 0.8, 0.93], [1, 0.8, 0.62])
    return sole * toes * np.interp(z, [0.08, 0.2, 0.36, 0.5], [0.85, 1.1, 1.3, 1.9])


def remeshed(fine: Foot) -> Foot:
    """The dual of a centroidal Voronoi diagram on the surface, scaled to `LENGTH_MM` and standing on z = 0."""
    mesh = trimesh.Trimesh(fine.vertices_mm, fine.faces, process=False)
    points, edges, spacing = np.array(mesh.vertices), mesh.edges_unique, _spacing(mesh)
    cost = mesh.edges_unique_length / spacing[edges].mean(1) + 1e-6
    graph = sparse.csr_array((cost, edges.T.astype(np.int32)), shape=(len(points),) * 2)
    area = np.bincount(mesh.faces.ravel(), np.repeat(mesh.area_faces, 3))
    tree, mass = cKDTree(points), area / spacing**4
    for seed in range(ATTEMPTS):
        chance = area / spacing**2
        sites = np.random.default_rng(seed).choice(len(points), VERTEX_COUNT, replace=False, p=chance / chance.sum())
        for _ in range(RELAXATIONS):
            owner = np.searchsorted(
                sites := np.unique(sites),
                dijkstra(graph, directed=False, indices=sites, min_only=True, return_predecessors=True)[2],
            )
            centres = np.column_stack([np.bincount(owner, mass * axis) for axis in points.T])
            sites = tree.query(centres / np.bincount(owner, mass)[:, None])[1]
        faces = owner[mesh.faces]
        faces = faces[(faces != np.roll(faces, 1, axis=1)).all(1)]
        coarse = trimesh.Trimesh(points[sites], faces, process=False)
        if coarse.is_watertight and coarse.euler_number == 2:
            faces = faces if coarse.volume > 0 else faces[:, ::-1]
            vertices = points[sites] - [0, 0, np.quantile(points[sites, 2], 0.02)]
            vertices[:, 2] = np.maximum(vertices[:, 2], 0)
            template = Foot(aligned(vertices, mesh_edges(faces)), faces, fine.person)
            return template.scaled(LENGTH_MM / template.tape().length)
    raise ValueError("the pooled surface is not one closed piece: check that every scan is a whole foot")
