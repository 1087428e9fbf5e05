"""What integrators run, against a real service that wants a key."""

import base64
import importlib
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
import trimesh

from serving import running_service

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
SCAN, CAPTURE = EXAMPLES / "scans" / "tof.png", EXAMPLES / "scans" / "tof.json"
BOOT = EXAMPLES / "charts" / "example-boot.csv"
SECRET = "a-secret-for-the-example-tests-0123456789"
AUTHORIZATION = {"Authorization": f"Bearer {SECRET}"}


@pytest.fixture(scope="module")
def url():
    with running_service("--charts", EXAMPLES / "charts", env={"FOOTGAUGE_API_KEYS": f"shop:{SECRET}"}) as url:
        yield url


@pytest.fixture(scope="module")
def client(url):
    with httpx.Client(base_url=url, headers=AUTHORIZATION, timeout=120) as client:
        yield client


def measured(client, **fields):
    files = {"scan": SCAN.read_bytes(), "capture": CAPTURE.read_bytes()}
    return client.post("/v1/measurements", files=files, data=fields).raise_for_status().json()


@pytest.fixture(scope="module")
def foot(client):
    return measured(client, include="drawing,stl")


def program(name):
    """Its path, looking beside this Python first."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return shutil.which(name, path=path) or pytest.skip(f"{name} is not installed")


def run_example(name, url, scan=SCAN):
    interpreter, needs, extra = {
        "measure.sh": ("sh", "curl", []),
        "measure.py": (sys.executable, sys.executable, [BOOT]),
        "measure.mjs": ("node", "node", []),
    }[name]
    program(needs)
    env = os.environ | {"FOOTGAUGE_URL": url, "FOOTGAUGE_API_KEY": SECRET}
    return subprocess.run(
        [interpreter, EXAMPLES / name, scan, CAPTURE, *extra], env=env, capture_output=True, text=True
    )


def test_the_curl_example_sizes_the_foot(url, foot):
    assert json.loads(run_example("measure.sh", url).stdout)["fit"]["best"]["label"] == foot["size"]["uk"]


@pytest.mark.parametrize(
    ("name", "sizing"), [("measure.py", {"chart": "example-boot"}), ("measure.mjs", {"system": "us_men"})]
)
def test_the_examples_print_the_size(name, sizing, url, client, foot):
    length, fit = run_example(name, url).stdout.splitlines()
    assert length == f"{foot['measurements']['length']['mm']:.1f} mm, EU {foot['size']['eu']}"
    assert fit.endswith(client.post("/v1/sizes", json={"feet": [foot], **sizing}).json()["fit"]["message"])


@pytest.mark.parametrize("name", ["measure.sh", "measure.py", "measure.mjs"])
def test_the_examples_report_a_refusal(name, url, tmp_path):
    (tmp_path / "cut.png").write_bytes(SCAN.read_bytes()[:500])
    result = run_example(name, url, tmp_path / "cut.png")
    assert (result.returncode, result.stdout) == (1, "")
    assert "fix_request" in result.stderr


def test_one_call_and_two_calls_agree(client, foot):
    sizing = {"chart": "example-boot", "sock_mm": 1.5, "preference": "roomy"}
    in_one = measured(client, sizing=json.dumps(sizing))
    for body in ({"feet": [foot], **sizing}, foot | sizing):
        assert client.post("/v1/sizes", json=body).json().items() <= in_one.items()


def test_the_mesh_is_the_foot_that_was_measured(foot):
    mesh = trimesh.load(io.BytesIO(base64.b64decode(foot["outputs"]["stl"]["base64"])), "stl")
    assert mesh.is_volume
    assert mesh.bounds[1, 0] == pytest.approx(foot["measurements"]["length"]["mm"], abs=0.5)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('{"feet": [{"length_mm": 27}]}', "feet[0]: length_mm is 27 mm"),
        ('{"feet": [{"length_mm": NaN}]}', "feet[0].length_mm"),
        ('{"feet": [{"length_mm": 1e999}]}', "feet[0].length_mm"),
        ('{"feet": [{"length_mm": 270}], "\\ud800": 1}', "request"),
        ('{"feet": [{"length_mm": 270}], "chart": "\\ud800"}', "request"),
        ('{"feet": [{"length_mm": 270}], "chart_csv": "Size,Length\\n\\ud800,270"}', "request"),
        ('{"feet": [{"length_mm": 270}], "chart": "../example-boot"}', "none is named"),
        ("7", "request"),
    ],
)
@pytest.mark.parametrize("media_type", ["application/json", "application/x-www-form-urlencoded"])
def test_bad_numbers_are_named_over_http(client, body, words, media_type):
    response = client.post("/v1/sizes", content=body, headers={"Content-Type": media_type})
    assert (response.status_code, response.json()["code"]) == (422, "invalid_request")
    assert words in response.json()["detail"]


def test_a_generated_client_gets_a_measurement(url, foot, tmp_path, monkeypatch):
    (tmp_path / "config.yml").write_text("post_hooks: []")
    command = [program("openapi-python-client"), "generate", "--path", ROOT / "openapi" / "openapi.json"]
    options = ["--meta", "none", "--output-path", "generated", "--config", "config.yml", "--fail-on-warning"]
    subprocess.run(command + options, cwd=tmp_path, check=True)
    monkeypatch.syspath_prepend(tmp_path)
    generated, models, types, measure_foot, recommend_size = (
        importlib.import_module(f"generated{module}")
        for module in ("", ".models", ".types", ".api.measurements.measure_foot", ".api.sizes.recommend_size")
    )
    form = models.MeasurementForm(
        scan=types.File(io.BytesIO(SCAN.read_bytes()), SCAN.name),
        capture=models.Capture.from_dict(json.loads(CAPTURE.read_text())),
    )
    with generated.AuthenticatedClient(url, SECRET) as client:
        reply = measure_foot.sync(client=client, body=form)
        request = models.SizeRequest(feet=[models.Foot(length_mm=reply.measurements.length.mm)])
        sized = recommend_size.sync(client=client, body=request)
    assert reply.measurements.length.mm == foot["measurements"]["length"]["mm"]
    assert sized.size.eu == foot["size"]["eu"]


def test_schemathesis_finds_no_server_error(url, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [program("schemathesis"), "run", f"{url}/openapi.json", "--header", f"Authorization: Bearer {SECRET}"]
    options = ["--checks", checks, "--phases", "examples,fuzzing", "--max-examples", "15", "--seed", "1"]
    result = subprocess.run(command + options, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
