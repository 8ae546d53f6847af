import os
from pathlib import Path

import pytest
from database_support import postgresql_server
from hypothesis import HealthCheck, settings

# `tier` only sets an environment variable, so sharing it between examples is safe.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--weka", type=Path, help="the folder of Weka's example ARFF files")
    parser.addoption("--mysql", help="the address of an empty MySQL database, to be written to")


def pytest_configure(config):
    os.environ["LC_ALL"] = "C.UTF-8"
    os.environ.setdefault("CHALKLEARN_CACHE", str(config.rootpath / ".kernel_cache"))


@pytest.fixture(params=["python", "compiled"])
def tier(request, monkeypatch):
    monkeypatch.setenv("CHALKLEARN_TIER", request.param)
    return request.param


@pytest.fixture
def compiled(monkeypatch):
    monkeypatch.setenv("CHALKLEARN_TIER", "compiled")


@pytest.fixture(scope="session")
def postgresql():
    """A throwaway server; under xdist, one for each worker."""
    with postgresql_server() as server:
        yield server


@pytest.fixture
def weka(request):
    folder = request.config.getoption("--weka")
    if folder is None:
        pytest.skip("needs --weka=FOLDER")
    return folder
