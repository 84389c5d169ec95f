import os

import pytest
from hypothesis import settings
from small_project import ROOT, build

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

DATA = os.environ.get("VIDLEX_DATA") and ROOT / os.environ["VIDLEX_DATA"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of the small project stay in one process, so that it is built once."""
    for item in items:
        if "project" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("project"))


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return build(tmp_path_factory.mktemp("a project"))


@pytest.fixture(scope="session")
def real():
    """The real data sets. Once VIDLEX_DATA is set, a missing file fails its test."""
    if not DATA:
        pytest.skip("VIDLEX_DATA does not name the real data sets")
    return DATA.resolve()
