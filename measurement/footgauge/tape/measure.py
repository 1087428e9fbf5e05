"""The six measurements of a complete standing foot: millimetres, floor at z = 0, toes roughly along +x."""

from typing import NamedTuple

import numpy as np
import shapely

from footgauge.geometry import about_z
from footgauge.tape.sections import hulls, sections

# Stations and heights are shares of the length.
HEEL_STATION, INSTEP_STATION, BALL_STATION = 0.15, 0.55, 0.70
PEAK_STATIONS = np.arange(40, 66) / 100
GIRTH_STATIONS = np.arange(70, 89) / 100
FOOT_HEIGHT = 0.2  # Above this the calf may overhang the heel.
CROSS_WIDTH_HEIGHT = 0.15  # Above this the ankle bones stand out.
SOLE_HEIGHT_MM = 30.0  # What is lower gives a first length, to which the other heights refer.
AXIS_TOLERANCE = 2e-4  # Radians: 0.03 mm at the ball.
AXIS_ROUNDS = 6
SHIN_HEIGHT = 0.42
CUT_MARGIN_MM = 3.0


class Tape(NamedTuple):
    """Millimetres. `instep_peak_height` may lie on the leg: see `peak_is_on_leg`."""

    length: float
    width: float
    instep_height: float
    instep_peak_height: float
    ball_girth: float
    heel_width: float

    def peak_is_on_leg(self, top_mm: float) -> bool:
        """Whether the peak is the shin, or merely where a surface that ends at `top_mm` was cut off."""
        return self.instep_peak_height > min(SHIN_HEIGHT * self.length, top_mm - CUT_MARGIN_MM)


def _heel_and_length(vertices_mm: np.ndarray) -> tuple[float, float]:
    x, z = vertices_mm[:, 0], vertices_mm[:, 2]
    x = x[z < FOOT_HEIGHT * np.ptp(x[z < SOLE_HEIGHT_MM])]
    return float(x.min()), float(np.ptp(x))


def _cross_spans(vertices_mm: np.ndarray, edges: np.ndarray, heel_mm: float, length_mm: float) -> np.ndarray:
    """(2, 2): the least and greatest y at the heel station and at the ball."""
    points, station = sections(vertices_mm, edges, heel_mm + length_mm * np.array([HEEL_STATION, BALL_STATION]))
    low = points[:, 1] < CROSS_WIDTH_HEIGHT * length_mm
    return np.array([[y.min(), y.max()] for y in (points[low & (station == i), 0] for i in (0, 1))])


def foot_frame(vertices_mm: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rotation and shift for which `vertices @ rotation.T + shift` has the heel at 0 and the axis on x."""
    angle = 0.0
    for _ in range(AXIS_ROUNDS):
        rotation = about_z(-angle)
        turned = vertices_mm @ rotation.T
        heel, length = _heel_and_length(turned)
        back, ball = _cross_spans(turned, edges, heel, length).mean(1)
        error = np.arctan2(ball - back, (BALL_STATION - HEEL_STATION) * length)
        if abs(error) < AXIS_TOLERANCE:
            break
        angle += error
    return rotation, np.array([-heel, -back, 0.0])


def aligned(vertices_mm: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The vertices in the foot's own frame."""
    rotation, shift = foot_frame(vertices_mm, edges)
    return vertices_mm @ rotation.T + shift


def measure_aligned(vertices_mm: np.ndarray, edges: np.ndarray) -> Tape:
    """Measure a foot that is already in its own frame."""
    heel, length = _heel_and_length(vertices_mm)
    x, y, z = vertices_mm.T
    points, station = sections(vertices_mm, edges, heel + length * np.r_[PEAK_STATIONS, GIRTH_STATIONS])
    on_instep = station < len(PEAK_STATIONS)
    girths = shapely.length(hulls(points[~on_instep], station[~on_instep] - len(PEAK_STATIONS)))
    return Tape(
        length=length,
        width=float(np.ptp(y[(x > heel + length / 2) & (z < FOOT_HEIGHT * length)])),
        instep_height=float(points[station == np.searchsorted(PEAK_STATIONS, INSTEP_STATION), 1].max()),
        instep_peak_height=float(points[on_instep, 1].max()),
        ball_girth=float(girths.max()),
        heel_width=float(np.ptp(_cross_spans(vertices_mm, edges, heel, length)[0])),
    )


def measure_mesh(vertices_mm: np.ndarray, edges: np.ndarray) -> Tape:
    """Find the foot's axis, then measure along it."""
    return measure_aligned(aligned(vertices_mm, edges), edges)
