"""What the shop and the shopper ask of a size."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Discriminator, Field, Tag

from footgauge.errors import FootgaugeError
from footgauge.sizing.chart import MAX_FITTINGS, MAX_ROWS, Chart
from footgauge.sizing.chart_csv import MAX_CSV_CHARS, read_chart_csv
from footgauge.sizing.ladder import label_key
from footgauge.sizing.standards import AgeGroup, System, standard_ladder
from footgauge.sizing.validation import Input, Label, parse_input

Preference = Literal["snug", "regular", "roomy"]
MAX_SOCK_MM = 8
LISTED_CHARTS = 10

_ChartOrName = Annotated[
    Annotated[Label, Tag("<name>")] | Annotated[Chart, Tag("<inline>")],
    Discriminator(lambda chart: "<name>" if isinstance(chart, str) else "<inline>"),
]


class SizingOptions(Input):
    age_group: AgeGroup = Field("auto", description="Decides between the adult and children's tables where both apply")
    system: System = Field("eu", description="The system of `fit` and `in_stock` when there is no chart")
    chart: _ChartOrName | None = Field(None, description="A chart, or the name of one that the service has loaded")
    chart_csv: str | None = Field(None, max_length=MAX_CSV_CHARS, description="A chart as the text of a CSV file")
    in_stock: Annotated[list[Label], Field(fail_fast=True)] | None = Field(
        None,
        max_length=MAX_ROWS * MAX_FITTINGS,
        description='Labels on offer: "42" for every fitting, "42 wide" for one. Unstated: all',
    )
    preference: Preference = "regular"
    sock_mm: float = Field(
        0, ge=0, le=MAX_SOCK_MM, description="Thickness of a sock that the foot was measured without"
    )


_Options = TypeVar("_Options", bound=SizingOptions)


def parse_sizing(
    source: bytes | str | dict[str, Any] | SizingOptions | None, charts: Mapping[str, Chart] | None = None
) -> SizingOptions:
    """Check the options and turn a named or CSV chart into an inline one. Raises FootgaugeError."""
    if not isinstance(source, SizingOptions):
        source = parse_input(SizingOptions, source or {}, "sizing")
    return resolve(source, charts or {})


def resolve(options: _Options, charts: Mapping[str, Chart]) -> _Options:
    chart = options.chart
    if options.chart_csv is not None:
        if chart is not None:
            raise FootgaugeError("invalid_request", "give chart or chart_csv, not both")
        chart = read_chart_csv(options.chart_csv, "chart")
    elif isinstance(chart, str):
        if chart not in charts:
            loaded = ", ".join(sorted(charts)[:LISTED_CHARTS]) or "none"
            raise FootgaugeError("invalid_request", f'chart: none is named "{chart}"; loaded charts include: {loaded}')
        chart = charts[chart]
    if options.in_stock:
        _check_stock(options.in_stock, chart, options.system)
    return options if chart is options.chart else options.model_copy(update={"chart": chart, "chart_csv": None})


def _check_stock(in_stock: list[str], chart: Chart | None, system: System) -> None:
    """A mistyped label would otherwise pass for a size that is sold out."""
    known = _standard_keys(system) if chart is None else _chart_keys(chart)
    for index, label in enumerate(in_stock):
        if label_key(label) not in known:
            where = f"the {system} system" if chart is None else f'the chart "{chart.name}"'
            raise FootgaugeError("invalid_request", f'in_stock[{index}]: "{label}" is not a size in {where}')


@cache
def _standard_keys(system: System) -> frozenset[str]:
    rungs = standard_ladder(system, "adult") + standard_ladder(system, "children")
    return frozenset(label_key(rung.label) for rung in rungs)


def _chart_keys(chart: Chart) -> frozenset[str]:
    fitted = (f"{row.label} {fitting.label}" for row in chart.rows for fitting in row.fittings)
    return frozenset(map(label_key, [*(row.label for row in chart.rows), *fitted]))
