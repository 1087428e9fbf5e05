"""Feet and options in, a recommendation out."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from footgauge.report import Measurements
from footgauge.sizing.answer import Recommendation
from footgauge.sizing.chart import Chart, chart_ladder
from footgauge.sizing.choice import Wearer, choose
from footgauge.sizing.feet import Foot, ScannedFoot, SizeRequest, scanned_foot
from footgauge.sizing.options import SizingOptions, resolve
from footgauge.sizing.standards import standard_ladder, standard_sizes, table_for, table_notes
from footgauge.sizing.validation import parse_input
from footgauge.sizing.widths import largest, tape_girth_mm, width_profile

PREFERENCE_MM = {"snug": -2.0, "regular": 0.0, "roomy": 2.0}  # Tips a close call; never a whole size.
TYPED_INTERVAL_MM = 2.0  # Assumed each way for a length that comes without an interval.
UNUSUAL_DIFFERENCE_MM = 10.0


def recommend(
    request: bytes | str | dict[str, Any] | SizeRequest, charts: Mapping[str, Chart] | None = None
) -> Recommendation:
    """Size one or two feet: `recommend({"feet": [{"length_mm": 270}]})`. Raises FootgaugeError."""
    if not isinstance(request, SizeRequest):
        request = parse_input(SizeRequest, request, "request")
    feet = [foot.as_foot() if isinstance(foot, ScannedFoot) else foot for foot in request.feet]
    return _recommend(feet, resolve(request, charts or {}))


def recommend_measured(measurements: Measurements, options: SizingOptions) -> Recommendation:
    """Size a foot that has just been measured."""
    foot = scanned_foot(measurements.length, measurements.width, measurements.ball_girth)
    return _recommend([foot], resolve(options, {}))


def _recommend(feet: Sequence[Foot], options: SizingOptions) -> Recommendation:
    longer = max(feet, key=lambda foot: foot.length_mm)
    width_mm = largest([foot.width_mm for foot in feet])
    girth_mm = largest([tape_girth_mm(foot) for foot in feet])
    wearer = _wearer(longer, width_mm, girth_mm, options)
    table = table_for(longer.length_mm, options.age_group)
    size, child_size = standard_sizes(wearer.length_mm, table)
    if isinstance(options.chart, Chart):
        ladder, source = chart_ladder(options.chart), options.chart.name
    else:
        ladder, source = standard_ladder(options.system, table), options.system
    difference_mm = abs(feet[0].length_mm - feet[1].length_mm) if len(feet) == 2 else None

    notes = table_notes(wearer.length_mm, table, options.age_group)
    if longer.length_low_mm is None:
        notes.append(f"The length came without an interval; probabilities assume {TYPED_INTERVAL_MM:g} mm either way.")
    if difference_mm and difference_mm > UNUSUAL_DIFFERENCE_MM:
        notes.append(f"The feet differ by {difference_mm:.0f} mm, which is unusual; measure both again.")
    for by in sorted({rung.fittings[0].by for rung in ladder if rung.fittings}):
        if wearer.across_mm[by] is None:
            notes.append(f"The chart's fittings go by {by}, which was not given, so none was chosen.")

    return Recommendation(
        size=size,
        size_table=table,
        child_size=child_size,
        sized_length_mm=round(wearer.length_mm, 1),
        length_difference_mm=difference_mm and round(difference_mm, 1),
        fit=choose(ladder, source, wearer, options.in_stock),
        width_profile=width_profile(longer.length_mm, width_mm, girth_mm) if table == "adult" else None,
        sizing_notes=notes,
    )


def _wearer(foot: Foot, width_mm: float | None, girth_mm: float | None, options: SizingOptions) -> Wearer:
    sock_mm = options.sock_mm
    return Wearer(
        length_mm=foot.length_mm + 2 * sock_mm + PREFERENCE_MM[options.preference],
        below_mm=TYPED_INTERVAL_MM if foot.length_low_mm is None else foot.length_mm - foot.length_low_mm,
        above_mm=TYPED_INTERVAL_MM if foot.length_high_mm is None else foot.length_high_mm - foot.length_mm,
        across_mm={"width": width_mm and width_mm + 2 * sock_mm, "girth": girth_mm and girth_mm + math.tau * sock_mm},
    )
