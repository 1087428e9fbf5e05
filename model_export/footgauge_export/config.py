"""The sizes that tell one SnowflakeNet from another."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class AttentionConfig:
    neighbours: int
    width: int
    position_hidden: int
    weight_hidden: int


@dataclass(frozen=True)
class LevelConfig:
    """One set abstraction and the point transformer after it."""

    centres: int
    neighbours: int
    hidden: int
    width: int
    attention: AttentionConfig


@dataclass(frozen=True)
class NetworkConfig:
    levels: tuple[LevelConfig, ...]
    code_hidden: int
    code_width: int
    seed_count: int
    decoder_width: int  # The decoder's inner layers are a quarter, half or twice this, as in the paper.
    decoder_attention: AttentionConfig
    up_factors: tuple[int, ...]
    # How many parents are sampled from the seeds and the input together. None makes the network ordered: the seeds
    # are the parents, so output point i is always the same spot, and every prefix of the input must be an even sample.
    merged_count: int | None
    radius: float | None  # Step i moves a child at most 1 / radius**i from its parent. None is unbounded.
    score_count: int = 0

    @property
    def ordered(self) -> bool:
        return self.merged_count is None

    @property
    def output_points(self) -> int:
        return (self.merged_count or self.seed_count) * math.prod(self.up_factors)

    @property
    def min_input_points(self) -> int:
        """The fewest points that every sampling can choose from without repeats."""
        return max(self.levels[0].centres, self.levels[0].neighbours, (self.merged_count or 0) - self.seed_count)


@dataclass(frozen=True)
class OfficialOptions:
    """What the authors' checkpoints do not record, under their names and with their values."""

    num_p0: int = 512
    radius: float = 1.0
    bounding: bool = True


OFFICIAL_INPUT_POINTS = 2048
_OFFICIAL_ATTENTION = AttentionConfig(neighbours=16, width=64, position_hidden=64, weight_hidden=256)
OFFICIAL = NetworkConfig(  # The authors' layout for 2,048 points.
    levels=(
        LevelConfig(centres=512, neighbours=16, hidden=64, width=128, attention=_OFFICIAL_ATTENTION),
        LevelConfig(centres=128, neighbours=16, hidden=128, width=256, attention=_OFFICIAL_ATTENTION),
    ),
    code_hidden=512,
    code_width=512,
    seed_count=256,
    decoder_width=128,
    decoder_attention=_OFFICIAL_ATTENTION,
    up_factors=(1, 2, 2),
    merged_count=OfficialOptions.num_p0,
    radius=OfficialOptions.radius,
)
SLIM_INPUT_POINTS = 512
SLIM = NetworkConfig(
    levels=(
        LevelConfig(centres=128, neighbours=12, hidden=32, width=64, attention=AttentionConfig(8, 32, 16, 32)),
        LevelConfig(centres=32, neighbours=12, hidden=96, width=128, attention=AttentionConfig(8, 64, 32, 64)),
    ),
    code_hidden=256,
    code_width=320,
    seed_count=64,
    decoder_width=32,
    decoder_attention=AttentionConfig(6, 16, 16, 32),
    up_factors=(2, 2, 2),
    merged_count=None,
    radius=None,
    score_count=8,
)
