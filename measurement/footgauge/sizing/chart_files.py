"""Charts on disk."""

from pathlib import Path

from footgauge.errors import FootgaugeError
from footgauge.sizing.chart import Chart
from footgauge.sizing.chart_csv import read_chart_csv
from footgauge.sizing.validation import parse_input

CHART_SUFFIXES = {".json", ".csv", ".tsv"}
MAX_FILE_BYTES = 1 << 20


def load_chart(path: Path) -> Chart:
    """Read a JSON or CSV chart; one that states no name takes the file's."""
    subject = f'chart "{path.name}"'
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FootgaugeError("invalid_request", f"{subject} is over {MAX_FILE_BYTES >> 20} MiB")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise FootgaugeError("invalid_request", f"{subject} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise FootgaugeError("invalid_request", f'{subject} is not UTF-8 text; save it as "CSV UTF-8"') from None
    if path.suffix.lower() != ".json" and not text.lstrip().startswith("{"):
        return read_chart_csv(text, path.stem)
    chart = parse_input(Chart, text, subject)
    return chart if "name" in chart.model_fields_set else chart.model_copy(update={"name": path.stem})


def load_charts(folder: Path | None) -> dict[str, Chart]:
    """Every chart in a folder, by its file's name without the suffix. One bad chart fails them all."""
    if folder is None:
        return {}
    if not folder.is_dir():
        raise FootgaugeError("invalid_request", f"the chart folder {folder} does not exist")
    charts: dict[str, Chart] = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in CHART_SUFFIXES and not path.name.startswith((".", "~")):
            if path.stem in charts:
                raise FootgaugeError("invalid_request", f'two charts in {folder} are named "{path.stem}"')
            charts[path.stem] = load_chart(path)
    return charts
