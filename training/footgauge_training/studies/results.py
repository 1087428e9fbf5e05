"""What a study leaves in its folder."""

import csv
import hashlib
import io
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import footgauge
import footgauge_training
from footgauge.outputs.cells import as_cell
from footgauge_export.files import write_whole
from footgauge_training.run import digest

Row = dict[str, Any]
SUMMARY_FILE = "summary.md"


def kept(path: Path, inputs: object, work: Callable[..., Any], *args: Any) -> Any:
    """`work(*args)`, which must be JSON. It is stored at `path`, and not redone until `inputs` or the code change."""
    key = fingerprint([_code_version(), inputs])
    if path.exists() and (stored := json.loads(path.read_text())).get("key") == key:
        return stored["result"]
    path.unlink(missing_ok=True)  # The work may overwrite files that the old result describes.
    result = work(*args)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, json.dumps({"key": key, "result": result}).encode())
    return result


@cache
def _code_version() -> str:
    folders = (Path(package.__path__[0]) for package in (footgauge, footgauge_training))
    return fingerprint([digest(path) for folder in folders for path in sorted(folder.rglob("*.py"))])


def fingerprint(inputs: object) -> str:
    """Arrays count by their content, and files by their name, size and time of change."""

    def stand_in(value: np.ndarray | Path) -> object:
        if isinstance(value, np.ndarray):
            return hashlib.sha256(value.tobytes()).hexdigest()
        return value.name, value.stat().st_size, value.stat().st_mtime_ns

    return hashlib.sha256(json.dumps(inputs, default=stand_in).encode()).hexdigest()[:16]


def write_rows(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    def cell(value: object) -> object:
        return ("" if np.isnan(value) else round(value, 4)) if isinstance(value, float) else as_cell(value)

    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for row in rows for name in row}))
    writer.writeheader()
    writer.writerows({name: cell(value) for name, value in row.items()} for row in rows)
    write_whole(path, text.getvalue().encode())


def write_summary(out: Path, *paragraphs: str) -> None:
    write_whole(out / SUMMARY_FILE, (text := "\n\n".join(paragraphs) + "\n").encode())
    print(text)


def mean_of(rows: Iterable[Row], column: str) -> float:
    """The mean absolute value of a column, over the rows that have one; NaN if none has."""
    values = [abs(value) for row in rows if np.isfinite(value := row.get(column, np.nan))]
    return float(np.mean(values)) if values else np.nan


def where(rows: Iterable[Row], **wanted: object) -> list[Row]:
    return [row for row in rows if all(row.get(column) == value for column, value in wanted.items())]


def shown(value: float, form: str = ".2f") -> str:
    return format(value, form) if np.isfinite(value) else ""


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"
