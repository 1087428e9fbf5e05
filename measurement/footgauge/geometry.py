"""Small vector helpers shared by every stage."""

import numpy as np

UP = np.array([0, 0, 1.0])  # In the floor's frame.


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scale the last axis to length one; zero stays zero."""
    return vectors / (np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None] + 1e-12)


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """`np.cross` over the last axis, without its overhead on small arrays."""
    out = np.empty(np.broadcast_shapes(a.shape, b.shape), np.result_type(a, b))
    out[..., 0] = a[..., 1] * b[..., 2] - a[..., 2] * b[..., 1]
    out[..., 1] = a[..., 2] * b[..., 0] - a[..., 0] * b[..., 2]
    out[..., 2] = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    return out


def about_z(angle: float) -> np.ndarray:
    """The rotation by `angle` radians from +x toward +y."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])


def frame_with_z(z: np.ndarray, x_hint: np.ndarray | None = None) -> np.ndarray:
    """Rows x, y, z of a right-handed frame, with x as near to `x_hint` as can be."""
    z = unit(np.asarray(z, float))
    if x_hint is None or abs(unit(x_hint) @ z) > 0.9999:
        x_hint = np.eye(3)[np.argmin(np.abs(z))]
    x = unit(x_hint - (x_hint @ z) * z)
    return np.stack([x, cross(z, x), z])


def principal_axes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of (n, d) points and their axes as rows, from the narrowest to the widest."""
    mean = points.mean(0, dtype=float)
    centred = points - mean
    return mean, np.linalg.eigh(centred.T @ centred)[1].T


def robust_sd(residuals: np.ndarray) -> float:
    """The standard deviation of zero-mean residuals, whatever outliers are among them."""
    return 1.4826 * quantile(np.abs(residuals), 0.5) if len(residuals) else 0.0


def quantile(values: np.ndarray, share: float) -> float:
    """`np.quantile` without its interpolation, or its overhead on small arrays."""
    rank = int(share * len(values))
    return float(np.partition(values, rank)[rank])


def moved(points: np.ndarray, rotation: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """`rotation @ p + shift` for (3, n) points, in single precision."""
    result = rotation.astype(np.float32) @ points
    result += shift.astype(np.float32)[:, None]
    return result
