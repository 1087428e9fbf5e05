"""The image's locks must keep up with pyproject.toml. Building the image needs a container tool: see docs/deploy.md."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from serving import ROOT


@pytest.mark.parametrize(("variant", "runtime"), [("cpu", "onnxruntime"), ("cuda", "onnxruntime-gpu")])
def test_the_lock_meets_the_projects_requirements(variant, runtime):
    lock = (ROOT / "docker" / "requirements" / f"{variant}.txt").read_text()
    pins = dict(re.findall(r"^([\w.-]+)==(\S+)", lock, re.MULTILINE))
    assert pins.keys() & {"onnxruntime", "onnxruntime-gpu", "torch"} == {runtime}
    assert "://" not in lock
    pins["onnxruntime"] = pins[runtime]
    for line in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]:
        required = Requirement(line)
        pinned = pins.get(canonicalize_name(required.name))
        assert pinned and pinned in required.specifier, f"{line} is not locked; run docker/lock.sh"
