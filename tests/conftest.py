import os

import pytest

os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@pytest.fixture(scope="session")
def model():
    import footgauge

    return footgauge.load_model(device="cpu")
