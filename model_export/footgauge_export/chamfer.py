"""The loss for a network whose output is unordered."""

import torch
from torch import Tensor

from footgauge_export.sampling import gather_rows, nearest_rows


def one_way_l1(source: Tensor, target: Tensor) -> Tensor:
    """Mean distance from each point of `source` (B, n, 3) to the nearest of `target` (B, m, 3)."""
    nearest = gather_rows(target, nearest_rows(source, target, 1))[0]
    return torch.linalg.vector_norm(source - nearest, dim=-1).mean()


def chamfer_l1(first: Tensor, second: Tensor) -> Tensor:
    """The L1 Chamfer distance: the mean of both one-way distances, unsquared. Differentiable in both clouds."""
    return (one_way_l1(first, second) + one_way_l1(second, first)) / 2
