"""Whatever is done to a file, the answer is finite points or a FootgaugeError. fuzz.py searches further."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from capture.files import read, refusal, small_files
from footgauge.errors import FootgaugeError

FILES = small_files()
EDITS = st.tuples(
    st.integers(0, 300) | st.integers(0, 10_000),
    st.integers(0, 4),
    st.binary(max_size=4) | st.sampled_from([b"-1", b"9" * 12, b"nan", b"1e999", b"\n", b"\xff" * 4]),
)


@pytest.mark.parametrize("kind", FILES)
def test_a_file_that_is_cut_short_is_never_read(kind):
    data, capture = FILES[kind]
    assert read(data, **capture).points_mm.size
    for length in np.linspace(0, len(data) - 16, 60, dtype=int):
        assert refusal(data[:length], **capture).action == "fix_request"


@pytest.mark.parametrize("kind", FILES)
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(EDITS, min_size=1, max_size=3))
def test_an_edited_file_is_read_or_refused(kind, edits):
    data, capture = FILES[kind]
    for start, length, replacement in edits:
        data = data[:start] + replacement + data[start + length :]
    try:
        scan = read(data, **capture)
    except FootgaugeError as error:
        assert error.detail.isprintable()
    else:
        assert scan.points_mm.size
        assert np.isfinite(scan.points_mm).all()
