"""From millimetres to a shoe size: the standard's, or one from a retailer's chart."""

from footgauge.sizing.answer import Recommendation
from footgauge.sizing.chart import Chart
from footgauge.sizing.chart_files import load_chart, load_charts
from footgauge.sizing.feet import Foot, SizeRequest
from footgauge.sizing.options import SizingOptions, parse_sizing
from footgauge.sizing.recommendation import recommend, recommend_measured

__all__ = [
    "Chart",
    "Foot",
    "Recommendation",
    "SizeRequest",
    "SizingOptions",
    "load_chart",
    "load_charts",
    "parse_sizing",
    "recommend",
    "recommend_measured",
]
