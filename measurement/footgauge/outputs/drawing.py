"""A dimensioned drawing: the foot from above, from the side and cut through the ball."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from shapely import MultiPoint

from footgauge.mesh import FootMesh
from footgauge.outputs.outlines import border_loops, crossings, facing
from footgauge.report import Estimate, Measurements
from footgauge.tape.measure import BALL_STATION, CROSS_WIDTH_HEIGHT, FOOT_HEIGHT, HEEL_STATION, INSTEP_STATION

# The page's own units. Every foot is drawn equally long, so that the lettering reads on a phone.
PAGE_WIDTH = 400
FOOT_LENGTH = 290
GAP = 34

INK, SEEN, INFERRED, SEEN_LINE = "#1d2b33", "#8fcbdb", "#f1efea", "#14738c"
THIN = f'fill="none" stroke="{INK}" stroke-width=".4"'
HATCH = (
    '<pattern id="inferred" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">'
    f'<rect width="5" height="5" fill="{INFERRED}"/><path d="M1 0V5" stroke="#c9c4b9" stroke-width=".7"/></pattern>'
)

_Point = tuple[float, float]


@dataclass(frozen=True)
class _View:
    """A projection onto the page, whose y runs down."""

    axes: np.ndarray  # (3, 2)
    origin: np.ndarray

    @classmethod
    def placed(cls, right: np.ndarray, up: np.ndarray, points_mm: np.ndarray, middle_x: float, top: float) -> "_View":
        axes = np.column_stack([right, -up])
        flat = points_mm @ axes
        return cls(axes, np.array([middle_x - (flat[:, 0].min() + flat[:, 0].max()) / 2, top - flat[:, 1].min()]))

    def __call__(self, points_mm: np.ndarray | Sequence[float]) -> np.ndarray:
        return np.asarray(points_mm) @ self.axes + self.origin


def draw(mesh: FootMesh, measurements: Measurements) -> str:
    """SVG with no script, font or outside reference."""
    x, y, z = np.eye(3) * FOOT_LENGTH / measurements.length.mm
    vertices = mesh.vertices_mm
    if mesh.seen.any() and vertices[mesh.seen, 1].mean() > vertices[:, 1].mean():
        x, y = -x, -y  # Turn the foot round, so that the side view shows the side that the camera saw.
    above = _View.placed(x, y, vertices, PAGE_WIDTH / 2, GAP)
    side = _View.placed(x, z, vertices, PAGE_WIDTH / 2, above(vertices)[:, 1].max() + GAP)
    section_top = side(vertices)[:, 1].max() + 2 * GAP
    section, bottom = _ball_section(mesh, measurements, y, z, section_top)
    parts = [
        _text((12, 20), "From above", "start", bold=True),
        *_surface(mesh, above, measurements.length.mm),
        *_widths(mesh, measurements, above),
        _text((12, side(vertices)[:, 1].min() - 10), "From the side", "start", bold=True),
        *_surface(mesh, side, measurements.length.mm),
        *_length_and_instep(measurements, side),
        _text((12, section_top - 14), "Through the ball", "start", bold=True),
        *section,
        *_legend(section_top),
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {PAGE_WIDTH} {bottom + GAP:.0f}" role="img" '
        f'font-family="sans-serif" font-size="11" stroke-linejoin="round" stroke-linecap="round">'
        f"<title>A foot {measurements.length.mm:.0f} mm long and {measurements.width.mm:.0f} mm wide</title>"
        f'<defs>{HATCH}</defs><rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )


def _seen_faces(mesh: FootMesh) -> np.ndarray:
    return mesh.seen[mesh.faces].sum(axis=1) >= 2


def _surface(mesh: FootMesh, view: _View, length_mm: float) -> list[str]:
    points = view(mesh.vertices_mm)
    near = facing(points * (1, -1), mesh.faces)
    whole, seen = (
        [points[loop] for loop in border_loops(mesh.faces[which])] for which in (near, near & _seen_faces(mesh))
    )
    ball = view(crossings(mesh.vertices_mm, mesh.faces, BALL_STATION * length_mm)[1]).reshape(-1, 2)
    return [
        _path(whole, f'fill="none" stroke="{INK}" stroke-width="2.2"'),  # The fill then hides all but the silhouette.
        _path(whole, 'class="inferred" fill="url(#inferred)"'),
        _path(seen, f'class="seen" fill="{SEEN}"'),
        _path([[ball.min(axis=0), ball.max(axis=0)]], THIN + ' stroke-dasharray="6 3"'),
    ]


def _widths(mesh: FootMesh, measurements: Measurements, above: _View) -> Iterable[str]:
    length_mm, vertices = measurements.length.mm, mesh.vertices_mm
    heel = crossings(vertices, mesh.faces, HEEL_STATION * length_mm)[1].reshape(-1, 3)
    for name, estimate, points_mm, at in (
        ("heel", measurements.heel_width, heel[heel[:, 2] < CROSS_WIDTH_HEIGHT * length_mm], -0.07),
        ("width", measurements.width, vertices[vertices[:, 0] > length_mm / 2], 1.07),
    ):
        low = above(points_mm[points_mm[:, 2] < FOOT_HEIGHT * length_mm])
        ends = low[[low[:, 1].argmin(), low[:, 1].argmax()]]
        yield from _upright_dimension(ends, above([at * length_mm, 0, 0])[0], _figure(name, estimate))


def _length_and_instep(measurements: Measurements, side: _View) -> Iterable[str]:
    length_mm, instep = measurements.length.mm, measurements.instep_height
    heel, toe = side([0, 0, 0]), side([length_mm, 0, 0])
    yield _path([[(x, y - 10), (x, y + 20)] for x, y in (heel, toe)], THIN)
    yield _dimension_line(*((x, y + 14) for x, y in (heel, toe)))
    yield _text((PAGE_WIDTH / 2, heel[1] + 28), _figure("length", measurements.length))
    ends = np.array([side([INSTEP_STATION * length_mm, 0, instep.mm]), heel])
    yield from _upright_dimension(ends, side([1.07 * length_mm, 0, 0])[0], _figure("instep", instep))


def _ball_section(
    mesh: FootMesh, measurements: Measurements, right: np.ndarray, up: np.ndarray, top: float
) -> tuple[list[str], float]:
    cut, segments_mm = crossings(mesh.vertices_mm, mesh.faces, BALL_STATION * measurements.length.mm)
    view = _View.placed(right, up, segments_mm.reshape(-1, 3), 0.3 * PAGE_WIDTH, top)
    segments, seen = view(segments_mm), _seen_faces(mesh)[cut]
    tape = np.array(MultiPoint(segments.reshape(-1, 2)).convex_hull.exterior.coords)
    bottom = tape[:, 1].max()
    return [
        _path([tape], f'fill="url(#inferred)" stroke="{INK}" stroke-dasharray="3 3"'),
        _path(segments[seen], f'fill="none" stroke="{SEEN_LINE}" stroke-width="2.5"'),
        _text((0.3 * PAGE_WIDTH, bottom + 17), _figure("girth", measurements.ball_girth)),
    ], bottom


def _legend(top: float) -> Iterable[str]:
    left = 0.6 * PAGE_WIDTH
    for row, (fill, meaning) in enumerate(((SEEN, "seen by the camera"), ("url(#inferred)", "inferred"))):
        yield f'<rect x="{left:.0f}" y="{top + 18 * row:.0f}" width="18" height="12" fill="{fill}" stroke="{INK}"/>'
        yield _text((left + 25, top + 18 * row + 10), meaning, "start")
    yield _text((left, top + 48), "mm, with 90% intervals", "start")


def _upright_dimension(ends: np.ndarray, x: float, label: str) -> Iterable[str]:
    outward = 1 if x > PAGE_WIDTH / 2 else -1
    yield _path([[end, (x + 5 * outward, end[1])] for end in ends], THIN)
    yield _dimension_line(*((x, end[1]) for end in ends))
    yield f'<g transform="translate({x + 4 + 14 * outward:.1f} {ends[:, 1].mean():.1f}) rotate(-90)">'
    yield _text((0, 0), label) + "</g>"


def _dimension_line(start: _Point, end: _Point) -> str:
    ticks = [[(x - 3, y + 3), (x + 3, y - 3)] for x, y in (start, end)]
    return _path([[start, end], *ticks], f'fill="none" stroke="{INK}" stroke-width=".9"')


def _figure(name: str, estimate: Estimate) -> str:
    return f"{name} {estimate.mm:.1f} ({estimate.low_mm:.0f}\u2013{estimate.high_mm:.0f})"


def _path(lines: Iterable, style: str) -> str:
    steps = "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in np.asarray(line).tolist()) for line in lines)
    return f'<path d="{steps}" {style}/>'


def _text(at: _Point, words: str, anchor: str = "middle", bold: bool = False) -> str:
    weight = ' font-weight="bold"' if bold else ""
    return f'<text x="{at[0]:.1f}" y="{at[1]:.1f}" text-anchor="{anchor}" fill="{INK}"{weight}>{words}</text>'
