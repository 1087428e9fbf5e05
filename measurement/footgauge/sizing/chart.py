"""A retailer's size chart, and the foot lengths that each of its sizes takes."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from footgauge.sizing.ladder import MAX_LENGTH_MM, MIN_LENGTH_MM, Ladder, Rung, WidthFitting, label_key, nearest_spans
from footgauge.sizing.validation import MM_PER_UNIT, Input, Label, check_range

MAX_ROWS = 1000
MAX_FITTINGS = 12
WIDTH_SHARE = (0.22, 0.60)  # Of the length: far beyond any foot, yet close enough to catch a wrong unit.
GIRTH_SHARE = (0.60, 1.40)
MAX_REACH_MM = 7.0  # A row takes feet at most this far from its length: half of a double size such as 43-44.
ROUNDING_GAP_MM = 2.6  # Ranges printed to 0.1 inch leave gaps this wide, which no retailer means.
LONE_ROW_STEP_MM = 6.67
ON_THE_ROW_MM = 1e-6  # Keeps a foot that is exactly a row's upper limit in that row.


class Fitting(Input):
    """A width fitting, and the foot that it is made for."""

    label: Label
    width: float | None = Field(None, description="Across the ball, in the chart's unit")
    girth: float | None = Field(None, description="Around the ball by tape, in the chart's unit")

    @model_validator(mode="after")
    def _has_one_measure(self) -> Self:
        if (self.width is None) == (self.girth is None):
            raise ValueError("give either width or girth")
        return self


class ChartRow(Input):
    """One size: the foot length that it is made for, or the range that it takes."""

    label: Label
    length: float | None = None
    min_length: float | None = None
    max_length: float | None = None
    fittings: list[Fitting] = Field(default_factory=list, max_length=MAX_FITTINGS, fail_fast=True)

    @property
    def lengths(self) -> list[float]:
        return [value for value in (self.length, self.min_length, self.max_length) if value is not None]

    @model_validator(mode="after")
    def _has_length_or_range(self) -> Self:
        if len(self.lengths) != (2 if self.length is None else 1):
            raise ValueError("give either length, or min_length and max_length")
        if self.length is None and self.lengths[0] >= self.lengths[1]:
            raise ValueError("min_length must be less than max_length")
        if len({label_key(fitting.label) for fitting in self.fittings}) < len(self.fittings):
            raise ValueError("a fitting is listed twice")
        return self


class Chart(Input):
    """Sizes in order of length."""

    version: int = Field(1, ge=1, le=1, description="Of this format")
    name: Label = "chart"
    unit: Literal["mm", "cm", "in"] = "mm"
    rounding: Literal["nearest", "up"] = Field("nearest", description="For a foot between two rows' lengths")
    allowance_mm: float = Field(0, ge=0, le=30, description="By how much the lengths exceed the foot, as insoles do")
    rows: list[ChartRow] = Field(min_length=1, max_length=MAX_ROWS, fail_fast=True)

    @field_validator("unit", "rounding", mode="before")
    @classmethod
    def _in_any_case(cls, word: object) -> object:
        return word.strip().lower() if isinstance(word, str) else word

    @model_validator(mode="after")
    def _rows_make_sense(self) -> Self:
        check_rows(self.rows, self.unit, range(1, len(self.rows) + 1))
        return self


def check_rows(rows: Sequence[ChartRow], unit: str, numbers: Sequence[int]) -> None:
    """Raise a ValueError that names the first implausible row by its number."""
    direction = -1 if _descends(rows) else 1
    for index, row in enumerate(rows):
        try:
            _check_magnitudes(row, unit)
            if index:
                _check_order(rows[index - 1], row, direction)
        except ValueError as error:
            raise ValueError(f'row {numbers[index]} ("{row.label}"): {error}') from None


def chart_ladder(chart: Chart) -> Ladder:
    scale = MM_PER_UNIT[chart.unit]
    rows = chart.rows[::-1] if _descends(chart.rows) else chart.rows
    lengths_mm = [[value * scale - chart.allowance_mm for value in row.lengths] for row in rows]
    if rows[0].length is None:
        spans = _joined_ranges(lengths_mm)
    else:
        spans = _spans_around([length for (length,) in lengths_mm], chart.rounding)
    ladder: list[Rung] = []
    for row, (from_mm, to_mm) in zip(rows, spans, strict=True):
        fittings = tuple(
            WidthFitting(
                fitting.label, "width" if fitting.width else "girth", scale * (fitting.width or fitting.girth or 0)
            )
            for fitting in row.fittings
        )
        if ladder and (ladder[-1].label, ladder[-1].fittings, ladder[-1].to_mm) == (row.label, fittings, from_mm):
            ladder[-1] = replace(ladder[-1], to_mm=to_mm)  # One label over two rows is one shoe.
        else:
            ladder.append(Rung(row.label, from_mm, to_mm, fittings))
    return tuple(ladder)


def _descends(rows: Sequence[ChartRow]) -> bool:
    falls = sum(after.lengths[0] < before.lengths[0] for before, after in pairwise(rows))
    return 2 * falls > len(rows) - 1


def _check_magnitudes(row: ChartRow, unit: str) -> None:
    for length in row.lengths:
        check_range("the length", length, MIN_LENGTH_MM, MAX_LENGTH_MM, unit)
    length_mm = row.lengths[-1] * MM_PER_UNIT[unit]
    for fitting in row.fittings:
        for name, value, (low, high) in (("width", fitting.width, WIDTH_SHARE), ("girth", fitting.girth, GIRTH_SHARE)):
            if value is not None:
                check_range(f'the {name} of "{fitting.label}"', value, low * length_mm, high * length_mm, unit)
    if len({fitting.width is None for fitting in row.fittings}) > 1:
        raise ValueError("its fittings mix widths and girths; keep one of the two")


def _check_order(before: ChartRow, row: ChartRow, direction: int) -> None:
    if len(before.lengths) != len(row.lengths):
        raise ValueError("the chart mixes single lengths and ranges; use one of the two throughout")
    for earlier, later in zip(before.lengths, row.lengths, strict=True):
        if direction * (later - earlier) <= 0:
            raise ValueError(
                f'its length {later:g} is out of order after {earlier:g} for "{before.label}"; '
                "each row needs its own length, in order"
            )


def _spans_around(lengths_mm: list[float], rounding: str) -> list[tuple[float, float]]:
    first_step_mm = lengths_mm[1] - lengths_mm[0] if len(lengths_mm) > 1 else LONE_ROW_STEP_MM
    padded = [lengths_mm[0] - first_step_mm, *lengths_mm]
    if rounding == "up":
        limits = pairwise(length + ON_THE_ROW_MM for length in padded)
        return [(max(below, limit - 2 * MAX_REACH_MM), limit) for below, limit in limits]
    return [
        (max(low, length - MAX_REACH_MM), min(high, length + MAX_REACH_MM))
        for length, (low, high) in zip(lengths_mm, nearest_spans(padded)[1:], strict=True)
    ]


def _joined_ranges(ranges_mm: list[list[float]]) -> list[tuple[float, float]]:
    """Meet in the middle where neighbours overlap or nearly touch."""
    spans = [[low, high] for low, high in ranges_mm]
    for below, above in pairwise(spans):
        if above[0] - below[1] <= ROUNDING_GAP_MM:
            below[1] = above[0] = (below[1] + above[0]) / 2
    return [(low, high) for low, high in spans]
