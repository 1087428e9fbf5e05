import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from footgauge.geometry import about_z
from footgauge.tape.measure import Tape, measure_mesh
from footgauge.tape.sections import mesh_edges, section_hull
from simulated import artist


def taped(mesh):
    return measure_mesh(mesh.vertices - [0, 0, mesh.bounds[0, 2]], mesh_edges(mesh.faces))


def test_a_box_measures_its_own_sides():
    box = trimesh.creation.box([250, 90, 30]).subdivide_to_size(20)
    assert taped(box) == pytest.approx(Tape(250, 90, 30, 30, 240, 90))


def test_a_cylinders_girth_is_its_circumference():
    lying = trimesh.transformations.rotation_matrix(np.pi / 2, [0, 1, 0])
    tape = taped(trimesh.creation.cylinder(radius=25, height=270, sections=360, transform=lying))
    assert tape == pytest.approx(Tape(270, 50, 50, 50, 50 * np.pi, 50), abs=0.02)


def test_an_ellipsoid_is_cut_at_the_stated_stations():
    tape = taped(trimesh.creation.icosphere(6).apply_scale([130, 25, 25]))

    def radius(station):
        return 25 * np.sqrt(1 - (2 * station - 1) ** 2)

    expected = Tape(260, 50, 25 + radius(0.55), 50, 2 * np.pi * radius(0.7), 2 * radius(0.15))
    assert tape == pytest.approx(expected, abs=0.1)


def test_the_tape_spans_the_gap_between_toes():
    toes = [trimesh.creation.box([100, 20, 20]).apply_translation([0, y, 10]) for y in (-30, 30)]
    both = trimesh.util.concatenate(toes)
    assert section_hull(both.vertices, both.faces, 0).length == pytest.approx(2 * (80 + 20))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.floats(-0.3, 0.3), st.floats(-500, 500), st.booleans())
def test_pose_and_mirroring_change_nothing(angle, shift, mirrored):
    foot = artist()
    vertices = foot.vertices_mm * [1, -1 if mirrored else 1, 1] @ about_z(angle).T + [shift, -shift, 0]
    assert measure_mesh(vertices, mesh_edges(foot.faces)) == pytest.approx(foot.tape(), abs=0.1)


@pytest.mark.parametrize(("peak", "top", "on_leg"), [(90, 200, False), (110, 200, True), (90, 92, True)])
def test_a_peak_on_the_shin_or_at_the_cut_is_on_the_leg(peak, top, on_leg):
    assert Tape(250, 95, 60, peak, 230, 65).peak_is_on_leg(top) == on_leg
