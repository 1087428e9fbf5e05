import pytest

from serving import connect, service_process


@pytest.fixture(scope="session")
def service():
    """One worker, with limits small enough to reach."""
    with service_process("--queue-per-worker", 2, "--max-upload-mib", 8, "--upload-memory-mib", 8) as service:
        yield service


@pytest.fixture
def http(service):
    with connect(service.url) as http:
        yield http


@pytest.fixture(scope="session")
def secrets():
    return {name: name.ljust(32, "x") for name in ("old", "new", "limited")}


@pytest.fixture(scope="session")
def guarded_env(secrets):
    keys = "old:{old},new:{new},limited:{limited}:3".format(**secrets)
    return {"FOOTGAUGE_API_KEYS": keys, "FOOTGAUGE_CORS_ORIGINS": "https://shop.example"}


@pytest.fixture(scope="session")
def guarded(guarded_env):
    with service_process(env=guarded_env) as service:
        yield service
