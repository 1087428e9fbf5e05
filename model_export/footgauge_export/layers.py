"""The pointwise layers and the attention that SnowflakeNet is built from. Channels come last throughout."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from footgauge_export.config import AttentionConfig
from footgauge_export.sampling import gather_rows, nearest_rows, pool_softmax


class JoinedLinear(nn.Linear):
    """A linear layer over one input, or over two as if they were concatenated.

    The two only have to broadcast, so a second that a whole cloud shares, (B, 1, C), is multiplied once.
    """

    def forward(self, *parts: Tensor) -> Tensor:
        if len(parts) == 1:
            return super().forward(parts[0])
        own, shared = parts
        width = own.shape[-1]
        return functional.linear(own, self.weight[:, :width]) + functional.linear(
            shared, self.weight[:, width:], self.bias
        )


class Mlp(nn.Module):
    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.first = JoinedLinear(inputs, hidden)
        self.second = nn.Linear(hidden, outputs)

    def forward(self, *parts: Tensor) -> Tensor:
        return self.second(self.first(*parts).relu())


class ResidualMlp(Mlp):
    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__(inputs, hidden, outputs)
        self.shortcut = JoinedLinear(inputs, outputs)

    def forward(self, *parts: Tensor) -> Tensor:
        return super().forward(*parts) + self.shortcut(*parts)


class FloatHead(Mlp):
    """An MLP whose answer stays float32 under autocast: bfloat16 would round a foot's coordinates to a millimetre."""

    def forward(self, *parts: Tensor) -> Tensor:
        hidden = self.first(*parts).relu()
        with torch.autocast(hidden.device.type, enabled=False):
            return self.second(hidden.float())


class Attention(nn.Module):
    """Vector attention over each point's neighbours."""

    def __init__(self, features: int, outputs: int, config: AttentionConfig) -> None:
        super().__init__()
        self.neighbours = config.neighbours
        self.query = nn.Linear(features, config.width)
        self.key = nn.Linear(features, config.width)
        self.value = nn.Linear(features, config.width)
        self.position = Mlp(3, config.position_hidden, config.width)
        self.weighting = Mlp(config.width, config.weight_hidden, config.width)
        self.end = nn.Linear(config.width, outputs)

    def forward(self, points: Tensor, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        rows = nearest_rows(points, points, self.neighbours)
        relation = self.query(query) - gather_rows(self.key(key), rows)
        position = self.position((points - gather_rows(points, rows)).flatten(0, 2))
        hidden = self.weighting.first(relation.flatten(0, 2) + position).relu()
        logits = functional.linear(hidden, self.weighting.second.weight)  # A softmax cancels this layer's bias.
        pooled = pool_softmax(logits.view_as(relation), position.view_as(relation))
        # The authors weigh the point's own value, not its neighbours', and the weights sum to one.
        return self.end(self.value(value) + pooled)
