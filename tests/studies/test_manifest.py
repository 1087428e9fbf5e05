import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footgauge_training.manifest import Pair, load_pairs, read_manifest, write_cloud, write_manifest

CLOUD_MM = np.random.default_rng(0).random((3000, 3)) * [250, 100, 80] + [-400, 900, 0]
CLEAN = "partial,complete,person,views,split\nclouds/a.ply,clouds/whole.ply,Zoë,2,validation\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manifest")
    for name, points in {"a": CLOUD_MM[:500], "b": CLOUD_MM[500:900], "whole": CLOUD_MM}.items():
        write_cloud(folder / "clouds" / f"{name}.ply", points)
    return folder


def read(folder, text, encoding="utf-8"):
    (path := folder / "pairs.csv").write_bytes(text.encode(encoding))
    return read_manifest(path)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace(",", ";").replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace(",", " , "), "utf-8"),
        (CLEAN.replace("/", "\\"), "utf-8"),
        ("Our pairs,,,,\n\n" + CLEAN.replace("\n", "\n,,,,\n"), "utf-8"),
        ('SPLIT,Notes,Views,Complete,Partial,Person\nVal,"wet, cold",2.0,clouds/whole.ply,clouds/a.ply,Zoë', "utf-8"),
    ],
    ids=["clean", "excel", "unicode text", "mac", "spaces", "backslashes", "title and empty rows", "other columns"],
)
def test_a_manifest_reads_the_same_however_it_was_saved(folder, capsys, text, encoding):
    pair = Pair(folder / "clouds/a.ply", folder / "clouds/whole.ply", "Zoë", 2, "validation")
    assert read(folder, text, encoding) == [pair]
    assert not capsys.readouterr().err


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("clouds/gone.ply,clouds/whole.ply", "there is no file 'clouds/gone.ply'"),
        ("clouds/b.ply,", "it names no complete cloud"),
        ("clouds/b.ply,clouds/whole.ply,Al,two", "views is 'two'"),
        ("clouds/b.ply,clouds/whole.ply,Al,0", "views is '0'"),
        ("clouds/b.ply,clouds/whole.ply,Al,2,dev", "split is 'dev'"),
        ("clouds/b.ply,clouds/whole.ply,Li, Al,2,test", "it has more cells than the header"),
        ("clouds/a.ply,clouds/whole.ply", "it repeats an earlier row"),
    ],
)
def test_a_bad_row_is_named_and_skipped(folder, capsys, row, cause):
    assert read(folder, f"{CLEAN}\n{row}") == read(folder, CLEAN)
    assert f"pairs.csv, row 4: {cause}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "not a manifest"), ("partial,complete\n", "no usable pair"), ("partial,complete,Partial\n", "two columns")],
)
def test_a_file_without_pairs_says_why(folder, text, cause):
    with pytest.raises(ValueError, match=cause):
        read(folder, text)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.text('=+-@,;"\n aé0').filter(lambda text: text == text.strip()))
def test_any_name_is_read_back_and_none_is_a_formula(folder, tmp_path_factory, person):
    path = tmp_path_factory.mktemp("elsewhere") / "pairs.csv"
    write_manifest(path, [Pair(folder / "clouds/a.ply", folder / "clouds/whole.ply", person)])
    assert read_manifest(path)[0].person == person
    with path.open(newline="", encoding="utf-8-sig") as file:
        assert not next(csv.DictReader(file))["person"].startswith(("=", "+", "-", "@"))


def test_an_edited_manifest_is_not_lost(folder, tmp_path, capsys):
    pairs, path = read(folder, CLEAN), tmp_path / "pairs.csv"
    path.write_text("edited")
    for _ in range(2):
        write_manifest(path, pairs)
    assert [spare.read_text() for spare in tmp_path.glob("pairs-earlier-*")] == ["edited"]
    assert "pairs-earlier-1.csv" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("unit", "up", "stored"),
    [("mm", "z", CLOUD_MM), ("cm", "z", CLOUD_MM / 10), ("m", "y", CLOUD_MM[:, [0, 2, 1]] * [1, 1, -1] / 1000)],
)
def test_clouds_come_in_millimetres_with_z_up_and_unmirrored(tmp_path, unit, up, stored):
    write_cloud(path := tmp_path / "cloud.ply", stored)
    np.testing.assert_allclose(Pair(path, path, unit=unit, up=up).load()[0], CLOUD_MM, atol=0.01)


@pytest.mark.parametrize(
    ("partial", "complete", "cause"),
    [
        (CLOUD_MM + np.array([0, 300, 0]), CLOUD_MM, "must share a frame"),
        (CLOUD_MM, CLOUD_MM + np.array([0, 0, 100]), "the floor must be at 0"),
        (CLOUD_MM / 1000, CLOUD_MM / 1000, "`unit`"),
        (CLOUD_MM[:10], CLOUD_MM, "partial.ply"),
    ],
    ids=["another frame", "in the air", "metres", "ten points"],
)
def test_an_unusable_pair_is_named_and_skipped(folder, tmp_path, capsys, partial, complete, cause):
    bad, (good,) = Pair(tmp_path / "partial.ply", tmp_path / "complete.ply"), read(folder, CLEAN)
    write_cloud(bad.partial, partial)
    write_cloud(bad.complete, complete)
    assert [pair for pair, *_ in load_pairs([bad, good])] == [good]
    assert cause in capsys.readouterr().err
