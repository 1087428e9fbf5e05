import io
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh

from footgauge.mesh import FootMesh
from footgauge.outputs import render
from footgauge.outputs.drawing import FOOT_LENGTH
from footgauge.report import Estimate, Measurements

SEMI_AXES_MM = np.array([130, 50, 35])
VALUES_MM = {"length": 260, "width": 100, "instep_height": 69.8, "ball_girth": 246.5, "heel_width": 71.4}
MEASUREMENTS = Measurements(
    instep_peak_height=None, **{name: Estimate(mm=mm, low_mm=mm - 2, high_mm=mm + 3) for name, mm in VALUES_MM.items()}
)
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def ellipsoid():
    """A shape whose outlines are known, seen on its -y half."""
    sphere = trimesh.creation.icosphere(4)
    vertices_mm = (sphere.vertices + np.array([1, 0, 1])) * SEMI_AXES_MM
    return FootMesh(vertices_mm, np.array(sphere.faces), vertices_mm[:, 1] < 0, vertices_mm[::3] + 1)


def loaded(kind, mesh):
    content = io.BytesIO(render(kind, mesh, MEASUREMENTS))
    return trimesh.load(content, "ply" if kind == "cloud" else kind, force="mesh" if kind == "glb" else None)


def filled_areas_mm2(mesh, name):
    """The area that each view fills with one class."""
    areas = []
    for path in ElementTree.fromstring(render("drawing", mesh, MEASUREMENTS)).iterfind(f"{SVG}path[@class='{name}']"):
        loops = [np.array(re.split("[ ,]", loop), float).reshape(-1, 2).T for loop in path.get("d").split("M")[1:]]
        areas.append(abs(sum(x @ np.roll(y, 1) - y @ np.roll(x, 1) for x, y in loops)) / 2 * (260 / FOOT_LENGTH) ** 2)
    return areas


@pytest.mark.parametrize(
    ("kind", "far_corner"), [("stl", (260, 50, 70)), ("ply", (260, 50, 70)), ("glb", (0.26, 0.07, 0.05))]
)
def test_meshes_are_closed_and_in_their_formats_frame(ellipsoid, kind, far_corner):
    surface = loaded(kind, ellipsoid)
    assert surface.is_volume
    assert surface.bounds[1] == pytest.approx(far_corner, rel=1e-4)


def test_colour_tells_seen_from_inferred(ellipsoid):
    surface = loaded("ply", ellipsoid)
    red, _, blue, _ = surface.visual.vertex_colors.T
    assert np.array_equal(blue > red, ellipsoid.seen)


def test_the_cloud_is_the_completed_one(ellipsoid):
    assert np.allclose(loaded("cloud", ellipsoid).vertices, ellipsoid.completed_mm, atol=1e-3)


@pytest.mark.parametrize("other_side", [False, True])
def test_the_drawing_is_to_scale_and_faces_the_seen_side(ellipsoid, other_side):
    mesh = replace(ellipsoid, seen=ellipsoid.seen ^ other_side)
    above_mm2, side_mm2 = np.pi * SEMI_AXES_MM[0] * SEMI_AXES_MM[1:]
    assert filled_areas_mm2(mesh, "inferred") == pytest.approx([above_mm2, side_mm2], rel=0.01)
    assert filled_areas_mm2(mesh, "seen") == pytest.approx([above_mm2 / 2, side_mm2], rel=0.06)


def test_nothing_seen_is_drawn_as_all_inferred(ellipsoid):
    assert filled_areas_mm2(replace(ellipsoid, seen=np.zeros_like(ellipsoid.seen)), "seen") == [0, 0]


def test_the_drawing_states_each_measurement(ellipsoid):
    words = " ".join(ElementTree.fromstring(render("drawing", ellipsoid, MEASUREMENTS)).itertext())
    for figure in ("length 260.0 (258\u2013263)", "width 100.0", "instep 69.8", "girth 246.5", "heel 71.4"):
        assert figure in words
