"""A run of sizes, each with the foot lengths that it takes. Standards and charts both become one."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

Across = Literal["width", "girth"]

MIN_LENGTH_MM = 90.0
MAX_LENGTH_MM = 400.0


@dataclass(frozen=True)
class WidthFitting:
    label: str
    by: Across
    mm: float


@dataclass(frozen=True)
class Rung:
    """One size. It takes feet from `from_mm` up to, but not including, `to_mm`."""

    label: str
    from_mm: float
    to_mm: float
    fittings: tuple[WidthFitting, ...] = ()

    def miss_mm(self, length_mm: float) -> float:
        """How far a foot lies outside this size: positive when too long for it, negative when too short."""
        return length_mm - min(max(length_mm, self.from_mm), self.to_mm)


Ladder = tuple[Rung, ...]


def nearest_spans(lengths_mm: Sequence[float]) -> list[tuple[float, float]]:
    """The stretch that is nearest to each of two or more rising lengths; the ends reach half a step outward."""
    padded = [2 * lengths_mm[0] - lengths_mm[1], *lengths_mm, 2 * lengths_mm[-1] - lengths_mm[-2]]
    return list(pairwise((below + above) / 2 for below, above in pairwise(padded)))


def plain_text(text: str) -> str:
    """Spell fractions, dashes and spaces as a keyboard does, so that a typeset third becomes ` 1/3`."""
    spaced = re.sub("([\u00bc-\u00be\u2150-\u215e])", r" \1", text)
    plain = unicodedata.normalize("NFKC", spaced).replace("\u2044", "/")
    return " ".join(re.sub("[\u2010-\u2015\u2212]", "-", plain).split())


def label_key(label: str) -> str:
    """What two spellings of one label share: `42,5`, `42.50` and `42 1/2` are the same size."""
    key = plain_text(label).casefold().replace(",", ".").replace(" 1/2", ".5")
    return re.sub(r"\.0+\b|(?<=\.5)0+\b", "", key)
