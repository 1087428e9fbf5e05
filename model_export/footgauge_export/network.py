"""SnowflakeNet (Xiang et al., ICCV 2021): a partial cloud becomes a shape code, then seeds, then their children."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from footgauge_export.config import LevelConfig, NetworkConfig
from footgauge_export.layers import Attention, FloatHead, Mlp, ResidualMlp
from footgauge_export.sampling import gather_rows, nearest_rows, pool_max, sample_farthest

QUIET_GAIN = 0.1  # For the layers that add to a result: starting them small keeps the first training steps calm.
CODE_GAIN = 0.2  # The code is ten times as wide as the point features that it joins, and would swamp them.


class Completion(NamedTuple):
    stages: tuple[Tensor, ...]  # (B, n, 3) each: the seeds, then every deconvolution's output. The last is the answer.
    code: Tensor  # (B, code_width)
    scores: Tensor  # (B, score_count), raw


class Level(nn.Module):
    """Set abstraction around the given centres, then a point transformer among them."""

    def __init__(self, features: int, config: LevelConfig) -> None:
        super().__init__()
        self.config = config
        self.group = Mlp(3 + features, config.hidden, config.width)
        self.start = nn.Linear(config.width, config.attention.width)
        self.attention = Attention(config.attention.width, config.width, config.attention)

    def forward(self, centres: Tensor, points: Tensor, features: Tensor) -> Tensor:
        # The first layer is linear in [point - centre, features], so it runs once a point, before the gather.
        by_point = self.group.first(torch.cat([points, features], -1))
        by_centre = functional.linear(centres, self.group.first.weight[:, :3])
        grouped = gather_rows(by_point, nearest_rows(centres, points, self.config.neighbours)) - by_centre
        pooled = pool_max(self.group.second(grouped.relu()))
        narrow = self.start(pooled)
        return pooled + self.attention(centres, narrow, narrow, narrow)


class SeedGenerator(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.width = width = config.decoder_width
        self.split = nn.Linear(config.code_width, config.seed_count * width)
        self.mix = ResidualMlp(width + config.code_width, width, width)
        self.refine = ResidualMlp(width, width // 2, width)
        self.remix = ResidualMlp(width + config.code_width, width, width)
        self.place = FloatHead(width, width // 2, 3)

    def forward(self, code: Tensor) -> tuple[Tensor, Tensor]:
        """(B, 1, code_width) -> the seeds and their features."""
        features = self.split(code[:, 0]).unflatten(1, (-1, self.width))
        features = self.remix(self.refine(self.mix(features, code)), code)
        return self.place(features), features


class Deconvolution(nn.Module):
    """Snowflake point deconvolution: each parent splits into `factor` adjacent children."""

    def __init__(self, config: NetworkConfig, step: int) -> None:
        super().__init__()
        width = config.decoder_width
        self.factor = config.up_factors[step]
        self.reach = None if config.radius is None else config.radius**-step
        self.embed = Mlp(3, width // 2, width)
        self.query = Mlp(2 * width + config.code_width, 2 * width, width)
        self.value = ResidualMlp(2 * width, width, width)
        self.attention = Attention(width, width, config.decoder_attention)
        self.narrow = Mlp(width, width // 2, width // 4)
        self.split = nn.Linear(width // 4, self.factor * width, bias=False)
        self.inherit = ResidualMlp(2 * width, width, width)
        self.offset = FloatHead(width, width // 2, 3)

    def forward(self, parents: Tensor, code: Tensor, key: Tensor | None) -> tuple[Tensor, Tensor]:
        """The children, and their features, which are the next step's key."""
        embedded = self.embed(parents)
        query = self.query(embedded, torch.cat([embedded.amax(1, keepdim=True), code], -1))
        key = query if key is None else key
        value = self.value(torch.cat([key, query], -1))
        context = value + self.attention(parents, query, key, value)
        children = self.split(self.narrow(context)).unflatten(2, (self.factor, -1))
        children = self.inherit(children, context[:, :, None])
        offsets = self.offset(children.relu())
        if self.reach is not None:
            offsets = offsets.tanh() * self.reach
        return (parents[:, :, None] + offsets).flatten(1, 2), children.flatten(1, 2)


class SnowflakeNet(nn.Module):
    """Serves the authors' layout and the ordered one alike. Batch norms are folded away on loading."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        widths = [3, *(level.width for level in config.levels)]
        self.levels = nn.ModuleList(map(Level, widths, config.levels))
        self.summary = Mlp(3 + widths[-1], config.code_hidden, config.code_width)
        self.code_norm = nn.LayerNorm(config.code_width) if config.ordered else nn.Identity()
        self.seeds = SeedGenerator(config)
        self.steps = nn.ModuleList(Deconvolution(config, step) for step in range(len(config.up_factors)))
        self.scores = (
            FloatHead(config.code_width, config.code_hidden, config.score_count) if config.score_count else None
        )
        self._initialize()

    @torch.no_grad()
    def _initialize(self) -> None:
        """Let the input's signal through: under torch's defaults it fades with each layer until the biases drown it."""
        for name, layer in self.named_modules():
            if isinstance(layer, nn.Linear):
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu" if name.endswith("first") else "linear")
                if name.endswith(("attention.end", "place.second", "offset.second", "scores.second")):
                    layer.weight.mul_(QUIET_GAIN)
        for module in self.modules():
            if isinstance(module, ResidualMlp):
                module.second.weight.mul_(QUIET_GAIN)
            elif isinstance(module, nn.LayerNorm):
                module.weight.fill_(CODE_GAIN)
        nn.init.normal_(self.seeds.split.bias)  # Tells the seeds apart from the start.

    def encode(self, points: Tensor) -> Tensor:
        """(B, N, 3) -> the shape code, (B, code_width)."""
        # A farthest-point sample of a farthest-point sample is its prefix, so one search serves every level.
        even = points if self.config.ordered else sample_farthest(points, self.config.levels[0].centres)
        features = points
        for level, level_config in zip(self.levels, self.config.levels, strict=True):
            centres = even[:, : level_config.centres]
            points, features = centres, level(centres, points, features)
        return self.code_norm(self.summary(torch.cat([points, features], -1)).amax(1))

    def forward(self, points: Tensor) -> Completion:
        code = self.encode(points)
        # An ordered network's first key is the seeds' features, which tell each parent what spot of the shape it is.
        parents, key = self.seeds(code[:, None])
        stages = [parents]
        if self.config.merged_count is not None:
            parents, key = sample_farthest(torch.cat([parents, points], 1), self.config.merged_count), None
        for step in self.steps:
            parents, key = step(parents, code[:, None], key)
            stages.append(parents)
        return Completion(tuple(stages), code, code[:, :0].float() if self.scores is None else self.scores(code))
