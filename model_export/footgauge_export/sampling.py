"""Choosing, gathering and pooling points."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

# The authors' CUDA sampler takes points this near the origin (squared) for padding, and their weights expect that.
PADDING_SQUARED_NORM = 1e-3
SAMPLER_DOMAIN, SAMPLER_NAME = "footgauge", "FarthestPoints"


def farthest_points(points: Tensor, count: int) -> Tensor:
    """A farthest-point sample that starts at the first point: (B, N, 3) -> indices (B, count)."""
    if torch.onnx.is_in_onnx_export():  # One node, which the export then fills with a Loop.
        shape = (points.shape[0], count)
        name = f"{SAMPLER_DOMAIN}::{SAMPLER_NAME}"
        return torch.onnx.ops.symbolic(name, (points,), {"count": count}, dtype=torch.int64, shape=shape, version=1)
    columns = points.numpy(force=True).transpose(0, 2, 1).copy()
    clouds = np.arange(len(columns))
    gaps = np.where(np.square(columns).sum(1) > PADDING_SQUARED_NORM, np.float32(np.inf), np.float32(-1))
    chosen = np.zeros((len(columns), count), np.int64)
    for step in range(1, count):
        latest = columns[clouds, :, chosen[:, step - 1], None]
        gaps = np.minimum(gaps, np.square(columns - latest).sum(1))
        chosen[:, step] = gaps.argmax(1)
    return torch.from_numpy(chosen).to(points.device)


def sample_farthest(points: Tensor, count: int) -> Tensor:
    """(B, N, 3) -> (B, count, 3), in an order whose every prefix is a farthest-point sample too."""
    return points.gather(1, farthest_points(points.detach(), count)[..., None].expand(-1, -1, 3))


def _roughly_smallest(squared: Tensor, count: int) -> Tensor:
    """Several times quicker than topk, for training; near ties may swap. Overwrites its input.

    Positive floats sort like their bits, so each index rides in its distance's lowest bits through a vectorised sort.
    """
    keys = squared.numpy().view(np.int32)
    index_mask = (1 << (keys.shape[-1] - 1).bit_length()) - 1
    keys &= ~index_mask
    keys |= np.arange(keys.shape[-1], dtype=np.int32)
    keys.partition(count - 1)
    return torch.from_numpy(keys[..., :count] & index_mask).long()


def nearest_rows(centres: Tensor, points: Tensor, count: int) -> Tensor:
    """Each centre's nearest points as rows of the flattened batch: (B, M, 3), (B, N, 3) -> (count, B, M).

    The neighbour axis comes first, so that pooling over it runs on whole contiguous blocks.
    """
    centres, points = centres.detach(), points.detach()
    with torch.autocast(points.device.type, enabled=False):
        # |c|^2 - 2 c.p + |p|^2 as one matrix product.
        left = torch.cat([centres.square().sum(-1, keepdim=True), -2 * centres, torch.ones_like(centres[..., :1])], -1)
        right = torch.cat([torch.ones_like(points[..., :1]), points, points.square().sum(-1, keepdim=True)], -1)
        squared = left @ right.transpose(1, 2)
    if squared.is_cpu and torch.is_autocast_enabled("cpu"):
        nearest = _roughly_smallest(squared, count)
    else:
        nearest = squared.topk(count, largest=False, sorted=False).indices
    first_rows = torch.arange(points.shape[0], device=points.device) * points.shape[1]
    return (nearest + first_rows[:, None, None]).permute(2, 0, 1).contiguous()


def gather_rows(features: Tensor, rows: Tensor) -> Tensor:
    """(B, N, C) at `nearest_rows` (K, B, M) -> (K, B, M, C)."""
    return features.flatten(0, 1).index_select(0, rows.flatten()).view(*rows.shape, features.shape[-1])


def pool_max(features: Tensor) -> Tensor:
    """(K, B, M, C) -> (B, M, C), the largest over each neighbourhood."""
    if not features.requires_grad:
        return features.amax(0)
    # The same values, but a pooling layer's gradient is several times cheaper than amax's on a CPU.
    image = features.flatten(1, 2)[None].permute(0, 3, 1, 2)
    return functional.max_pool2d(image, (len(features), 1)).permute(0, 2, 3, 1).reshape(features.shape[1:])


def pool_softmax(logits: Tensor, values: Tensor) -> Tensor:
    """(K, B, M, C) twice -> (B, M, C), each neighbourhood's values weighted by the softmax of its logits."""
    if not torch.onnx.is_in_onnx_export():
        return (logits.softmax(0) * values).sum(0)
    # ONNX Runtime's Softmax transposes a leading axis twice, and its ReduceSum is slower than a product with ones.
    weights = (logits - logits.amax(0)).exp()
    ones = logits.new_ones(1, len(logits))
    return (ones @ (weights * values).flatten(1) / (ones @ weights.flatten(1))).view(values.shape[1:])
