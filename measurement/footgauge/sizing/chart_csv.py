"""A size chart as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from footgauge.errors import FootgaugeError
from footgauge.sizing.chart import MAX_ROWS, Chart, ChartRow, check_rows
from footgauge.sizing.ladder import plain_text
from footgauge.sizing.validation import MAX_LABEL_CHARS, MM_PER_UNIT, parse_input

MAX_CSV_CHARS = 100_000
HEADER_WITHIN_ROWS = 30
MAX_COLUMNS = 100
SEPARATORS = ",;\t|"
SETTINGS = {"version", "name", "unit", "rounding", "allowance_mm"}  # As `key,value` rows above the header.
SOLE_FITTING = "standard"

_UNITS = {
    **dict.fromkeys(["mm", "millimetres", "millimeters"], "mm"),
    **dict.fromkeys(["cm", "centimetres", "centimeters"], "cm"),
    **dict.fromkeys(["in", "inch", "inches", '"'], "in"),
}
_SYSTEM_WORDS = {"eu", "eur", "uk", "us"}
_BOUND_WORDS = {"min": "min", "minimum": "min", "from": "min", "max": "max", "maximum": "max", "to": "max"}
_NOT_THE_FOOT = {"insole", "last", "inner", "inside", "outsole", "sole", "shoe", "footbed"}
_QUANTITY = re.compile(r'(\d+(?:[.,]\d+)?(?:e\+\d\d)?)(?: (\d+)/([1-9]\d*))? ?([a-z]+|")?')


@dataclass(frozen=True)
class _Column:
    index: int
    title: str
    role: str  # label, system, length, min_length, max_length, shoe_length, fitting, width or girth.
    unit: str | None
    fitting: str


def read_chart_csv(text: str, name: str) -> Chart:
    """Errors name the row as the spreadsheet numbers it."""
    try:
        if len(text) > MAX_CSV_CHARS:
            raise ValueError(f"it is over {MAX_CSV_CHARS:,} characters")
        table, header_at = _split(text.removeprefix("\ufeff"))
        settings: dict[str, Any] = {"name": name} | dict(_settings(table[:header_at]))
        unit = _UNITS.get(settings.pop("unit", "mm").lower())
        if unit is None:
            raise ValueError("its unit must be mm, cm or in")
        columns = _choose_columns(_columns(table[header_at]), has_allowance="allowance_mm" in settings)
        drafts = _draft_rows(table, header_at, columns, unit)
        rows = [parse_input(ChartRow, draft, f'chart "{name}", row {number}') for number, draft in drafts.items()]
        check_rows(rows, "mm", list(drafts))
    except (ValueError, csv.Error) as error:
        raise FootgaugeError("invalid_request", f'chart "{name}": {error}') from None
    return parse_input(Chart, settings | {"rows": rows}, f'chart "{name}"')


def _split(text: str) -> tuple[list[list[str]], int]:
    """The cells and the header's place, by whichever separator gives a size column and a length column."""
    doubtful = None  # Reads like a header but has no number under it, as a title may.
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        table = [[" ".join(cell.split()) for cell in row] for row in reader]
        for index, row in enumerate(table[:HEADER_WITHIN_ROWS]):
            columns = _columns(row)
            lengths = [column.index for column in columns if column.role.endswith("length")]
            if lengths and any(column.role in {"label", "system"} for column in columns):
                below = next((cells for cells in table[index + 1 :] if any(cells)), [])
                if any(cell[:1].isdigit() for at, cell in enumerate(below) if at in lengths):
                    return table, index
                doubtful = table, index
    if doubtful:
        return doubtful
    raise ValueError('no header was found; it needs the columns "Size" and "Foot length (mm)", or (cm) or (in)')


def _settings(rows: list[list[str]]) -> Iterator[tuple[str, str]]:
    for row in rows:
        cells = [cell for cell in row if cell]
        if len(cells) == 2 and (key := re.sub(r"\W+", "_", cells[0].lower()).strip("_")) in SETTINGS:
            yield key, cells[1] if key == "name" else cells[1].replace(",", ".")


def _columns(header: list[str]) -> list[_Column]:
    columns = []
    for index, title in enumerate(header[:MAX_COLUMNS]):
        spelled = re.findall(r'[^\W_]+|"', title[: 2 * MAX_LABEL_CHARS])
        words = [word.lower() for word in spelled]
        units = [_UNITS[word] for word in words if word in _UNITS]  # The last one counts: "length in cm".
        if role := _role(set(words) - _UNITS.keys(), has_unit=bool(units)):
            rest = [word for word in spelled if word.lower() not in {*_UNITS, "foot", "ball", "width", "girth"}]
            columns.append(_Column(index, title, role, units[-1] if units else None, " ".join(rest)))
    return columns


def _role(words: set[str], has_unit: bool) -> str | None:
    if words & {"fitting", "fit"} and not has_unit:
        return "fitting"
    if across := words & {"width", "girth"}:
        return min(across)
    bounds = {_BOUND_WORDS[word] for word in words if word in _BOUND_WORDS}
    if words & {"length", "footlength", "heel"} or (words - _BOUND_WORDS.keys() <= {"foot"} and (has_unit or bounds)):
        if words & _NOT_THE_FOOT:
            return "shoe_length"
        return f"{min(bounds)}_length" if len(bounds) == 1 and "toe" not in words else "length"
    if words & _SYSTEM_WORDS:
        return "system"
    return "label" if words & {"size", "sizes", "label"} else None


def _choose_columns(columns: list[_Column], has_allowance: bool) -> dict[str, list[_Column]]:
    chosen: dict[str, list[_Column]] = {}
    for column in columns:
        chosen.setdefault(column.role, []).append(column)
    chosen.setdefault("label", chosen.pop("system", []))
    if len(chosen["label"]) > 1:
        titles = ", ".join(f'"{column.title}"' for column in chosen["label"][:5])
        raise ValueError(f'{titles} could each be the label; title just one column "Size"')
    if not chosen.keys() & {"length", "min_length", "max_length"}:
        if not has_allowance:
            raise ValueError(
                f'"{chosen["shoe_length"][0].title}" measures the shoe; give foot lengths, '
                'or put the toe room in a row such as "allowance_mm,12" above the header'
            )
        chosen["length"] = chosen["shoe_length"]
    for role in ("length", "min_length", "max_length"):
        units = [column.unit for column in chosen.get(role, [])]
        if len(set(units)) < len(units):
            raise ValueError(f'more than one column is like "{chosen[role][0].title}"; keep one for each chart')
    for column in chosen.get("width", []) + chosen.get("girth", []):
        if column.fitting.lower() in _BOUND_WORDS:
            raise ValueError(f'"{column.title}" is a limit; give the width or girth that each fitting is made for')
    return chosen


def _draft_rows(
    table: list[list[str]], header_at: int, columns: dict[str, list[_Column]], unit: str
) -> dict[int, dict[str, Any]]:
    """Rows in millimetres by their number. Lines that only add a fitting join the size above them."""
    drafts: dict[int, dict[str, Any]] = {}
    header, above = table[header_at], None
    for number, cells in enumerate(table[header_at + 1 :], start=header_at + 2):
        filled = [cell for cell in cells if cell]
        is_remark = len(filled) == 1 and (filled[0].startswith("#") or len(re.findall(r"\b[^\W\d]{2}", filled[0])) > 2)
        if not filled or is_remark or cells == header:
            continue
        try:
            if any(cells[len(header) :]):
                raise ValueError("it has more cells than the header; put quotes around a decimal comma")
            size, fittings = _read_line(dict(enumerate(cells)), columns, unit)
        except ValueError as error:
            raise ValueError(f"row {number}: {error}") from None
        if above and fittings and size.items() <= above.items():
            above["fittings"] += fittings
        else:
            above = drafts[number] = size | {"fittings": fittings}
        if len(drafts) > MAX_ROWS:
            raise ValueError(f"it has over {MAX_ROWS} sizes")
    if not drafts:
        raise ValueError("it has no sizes under its header")
    return drafts


def _read_line(
    cells: dict[int, str], columns: dict[str, list[_Column]], unit: str
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    def filled(role: str) -> list[tuple[_Column, str]]:
        return [(column, cells[column.index]) for column in columns.get(role, []) if cells.get(column.index)]

    size: dict[str, Any] = {"label": filled("label")[0][1]} if filled("label") else {}
    for role in ("length", "min_length", "max_length"):
        for column, cell in filled(role)[:1]:  # Further columns repeat the length in other units.
            values = _millimetres(cell, column, unit, most=2 if role == "length" else 1)
            size |= zip(["min_length", "max_length"] if len(values) == 2 else [role], values, strict=True)
    line_fitting = next((cell for _, cell in filled("fitting")), SOLE_FITTING)
    by = "width" if "width" in columns else "girth"
    fittings = [
        {"label": column.fitting or line_fitting, by: _millimetres(cell, column, unit, most=1)[0]}
        for column, cell in filled(by)
        if plain_text(cell) != "-"
    ]
    return size, fittings


def _millimetres(cell: str, column: _Column, chart_unit: str, most: int) -> list[float]:
    """Read `26,5`, `10 1/4 in` or, where two values may come, `240-245`."""
    parts = re.split(r" ?- ?| to ", plain_text(cell).lower()) if len(cell) <= MAX_LABEL_CHARS else []
    found = [match for part in parts if (match := _QUANTITY.fullmatch(part)) and match[4] in {None, *_UNITS}]
    if not 0 < len(found) == len(parts) <= most:
        raise ValueError(f'"{cell[:MAX_LABEL_CHARS]}" under "{column.title}" is not a positive number')
    unit = _UNITS.get(found[-1][4], column.unit or chart_unit)
    values = [float(match[1].replace(",", ".")) + int(match[2] or 0) / int(match[3] or 1) for match in found]
    return [round(value * MM_PER_UNIT[_UNITS.get(m[4], unit)], 3) for value, m in zip(values, found, strict=True)]
