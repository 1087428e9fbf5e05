"""The population's principal modes, which are the fit's prior."""

import numpy as np
from scipy.linalg import eigh

from footgauge.geometry import unit
from footgauge.shape.space import ShapeSpace
from footgauge.tape.measure import measure_aligned
from footgauge_training.population.generate import Population

MODE_COUNT = 150
SAMPLE_COUNT = 3000
SLIDING_WEIGHT = 0.12  # Modes are spent on what a camera sees: movement off the surface, away from the sole and leg.


def shape_space(
    population: Population, seed: int = 0, sample_count: int = SAMPLE_COUNT, mode_count: int = MODE_COUNT
) -> ShapeSpace:
    rng, topology = np.random.default_rng(seed), population.topology
    feet = [population.draw(rng).vertices_mm for _ in range(sample_count)]
    tapes = np.array([measure_aligned(foot, topology.edges) for foot in feet])
    shapes = (np.stack(feet) / tapes[:, 0, None, None]).astype(np.float32)
    mean = shapes.mean(0)
    shapes -= mean
    normals = unit(topology.vertex_normals(mean))
    importance = np.interp(mean[:, 2], [0.2, 0.45], [1, 0.35]) * np.interp(-normals[:, 2], [0.8, 0.97], [1, 0.5])
    features = np.dstack([SLIDING_WEIGHT * shapes, np.einsum("svi,vi->sv", shapes, normals)])
    features = (features * importance[:, None].astype(np.float32)).reshape(sample_count, -1)
    scores = eigh(features @ features.T, subset_by_index=(sample_count - mode_count, sample_count - 1))[1][:, ::-1]
    modes = shapes.reshape(sample_count, -1).T @ scores / np.sqrt(sample_count)
    shares = tapes / tapes[:, :1]
    slopes = (shares - shares.mean(0)).T @ scores / np.sqrt(sample_count)
    return ShapeSpace(mean, modes.reshape(-1, 3, mode_count).astype(np.float32), topology, slopes)
