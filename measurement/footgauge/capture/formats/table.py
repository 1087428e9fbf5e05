"""Rows of numbers, as CloudCompare, scripts and spreadsheets save them: points, or a grid of depths."""

import io
import re
from dataclasses import dataclass

import numpy as np

from footgauge.capture.content import Cloud, DepthImage
from footgauge.capture.limits import MAX_POINTS, MAX_SIDE_PX, check_count, check_pixels
from footgauge.errors import FootgaugeError

MIN_GRID_COLUMNS = 64  # Wider than any list of points, narrower than any depth image.
MAX_PREAMBLE_LINES = 100
_MAX_LINE_CHARS = 32 * MAX_SIDE_PX
_BLOCK_ROWS = 20_000  # Parsing copies its text several times.
_BLANK = ' \t,;|"'
_COMMENTS = ("#", "//")
_AXIS_NAME = re.compile(r"(?:(?:pos|position|point|coord|vertex)[ _.]?)?([xyz])(?:[ _](?:m|cm|mm))?")


@dataclass(frozen=True)
class _Layout:
    first_line: int  # Counted from 0.
    separator: str | None  # None for runs of spaces.
    cells: int
    axes: tuple[int, ...] | None  # None for a grid.
    promised: int | None  # PTS files open with their number of points.


def read_table(text: str) -> Cloud | DepthImage | None:
    """Return None if the text has no rows of numbers."""
    if (line_count := text.count("\n") - text.count("\n\n")) > MAX_POINTS + MAX_PREAMBLE_LINES:
        check_count(line_count, "lines")  # Before they are split. Some writers double each line end.
    lines = text.replace("\u2212", "-").split("\n")
    layout = _find_layout(lines[:MAX_PREAMBLE_LINES])
    if layout is None:
        return None
    rows = [row for row in lines[layout.first_line :] if row.strip(_BLANK) and not row.startswith(_COMMENTS)]
    if layout.axes:
        check_count(len(rows))
    else:
        check_pixels(layout.cells, len(rows))
    numbers = np.empty((len(rows), len(layout.axes or range(layout.cells))))
    for start in range(0, len(rows), _BLOCK_ROWS):
        block = rows[start : start + _BLOCK_ROWS]
        try:
            numbers[start : start + len(block)] = _parse(block, layout)
        except ValueError:
            raise _bad_line(lines, block, layout) from None
    if len(_cells(rows[-1], layout.separator)) < layout.cells and not text.endswith("\n"):
        raise FootgaugeError("damaged_file", "The text ends in the middle of a row. Export or upload it again.")
    if layout.promised not in (None, len(rows)):
        raise FootgaugeError(
            "damaged_file",
            f"The text promises {layout.promised:,} points but holds {len(rows):,}. Export or upload it again.",
        )
    if layout.axes:
        return Cloud(numbers.T, "text")
    is_whole = ((numbers >= 0) & (numbers < 2**16) & (numbers == np.floor(numbers))).all()
    return DepthImage(numbers.astype(np.uint16) if is_whole else numbers, "text")


def split_row(line: str) -> list[str]:
    """Split one line at whichever separator it uses, turning decimal commas into points."""
    return [cell.replace(",", ".") for cell in _cells(line, _separator(line))]


def _find_layout(lines: list[str]) -> _Layout | None:
    named: tuple[int, ...] | None = None
    promised = None
    for index, line in enumerate(lines):
        if len(line) > _MAX_LINE_CHARS:
            return None
        separator = _separator(line)
        cells = _cells(line, separator)
        axes = named or (0, 1, 2)
        numeric = [axis < len(cells) and _is_number(cells[axis]) for axis in axes]
        # Under a header, a row with a gap is a faulty row and not one more title.
        if (all(numeric) or (named and any(numeric) and len(cells) > 1)) and not line.startswith(_COMMENTS):
            is_grid = named is None and len(cells) >= MIN_GRID_COLUMNS
            return _Layout(index, separator, len(cells), None if is_grid else axes, promised)
        if len(cells) == 1 and re.fullmatch("[0-9]{1,18}", cells[0]):
            promised = int(cells[0])
        elif cells:
            named, promised = _named_axes(line) or named, None
    return None


def _separator(line: str) -> str | None:
    unquoted = re.sub('"[^"]*"', "0", line)
    for separator in ";|\t":
        if separator in unquoted.strip():
            return separator
    words = unquoted.split()
    has_decimal_commas = len(words) >= 3 and all(map(_is_number, words[:3])) and not words[0].endswith(",")
    return "," if "," in unquoted and not has_decimal_commas else None


def _cells(line: str, separator: str | None) -> list[str]:
    if separator == ",":
        line = _without_quoted_commas(line)
    return [cell.strip(' "') for cell in line.rstrip(_BLANK).split(separator)] if line.strip(_BLANK) else []


def _without_quoted_commas(text: str) -> str:
    pieces = text.split('"')
    pieces[1::2] = [piece.replace(",", ".") for piece in pieces[1::2]]
    return "".join(pieces)


def _is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return False
    return True


def _named_axes(line: str) -> tuple[int, ...] | None:
    """Find x, y and z in a header such as `//X Y Z R G B` or `id;x (mm);y (mm);z (mm)`."""
    line = re.sub(r"[(\[][^()\[\]]*[)\]]", "", line.lstrip("/# ").lower())
    names = [match and match[1] for match in map(_AXIS_NAME.fullmatch, split_row(line))]
    return tuple(map(names.index, "xyz")) if {"x", "y", "z"} <= set(names) else None


def _parse(rows: list[str], layout: _Layout) -> np.ndarray:
    text = "\n".join(rows)
    text = _without_quoted_commas(text) if layout.separator == "," else text.replace('"', "").replace(",", ".")
    return np.loadtxt(
        io.BytesIO(text.encode("ascii", "replace")),
        delimiter=layout.separator,
        usecols=layout.axes or range(layout.cells),
        comments=None,
        ndmin=2,
    )


def _bad_line(lines: list[str], rows: list[str], layout: _Layout) -> FootgaugeError:
    """Name the first row that cannot be read, found by halving."""
    while len(rows) > 1:
        half = len(rows) // 2
        try:
            _parse(rows[:half], layout)
            rows = rows[half:]
        except ValueError:
            rows = rows[:half]
    return FootgaugeError(
        "damaged_file",
        f"Line {lines.index(rows[0], layout.first_line) + 1} reads {rows[0][:60]!a}, which is not a row of numbers "
        "like those above. Remove notes, totals and thousands separators, or export the file again.",
    )
