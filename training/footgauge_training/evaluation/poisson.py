"""The published way from a completed cloud to a mesh."""

import numpy as np

NORMAL_NEIGHBOURS = 12
DEPTH = 6


def poisson_mesh(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Vertices and faces of the screened Poisson surface through (n, 3) points, on one thread."""
    from open3d import geometry, utility

    cloud = geometry.PointCloud(utility.Vector3dVector(points.astype(float)))
    cloud.estimate_normals(geometry.KDTreeSearchParamKNN(NORMAL_NEIGHBOURS))
    cloud.orient_normals_consistent_tangent_plane(NORMAL_NEIGHBOURS)
    mesh, _ = geometry.TriangleMesh.create_from_point_cloud_poisson(cloud, depth=DEPTH, n_threads=1)
    return np.asarray(mesh.vertices), np.asarray(mesh.triangles)
