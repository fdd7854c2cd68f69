from pathlib import Path

import pytest
from hypothesis import settings

from tests import libreoffice
from tests.programs import need

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_folder():
    return Path(__file__).parent / "data"


@pytest.fixture(scope="session")
def recalculate(tmp_path_factory):
    """recalculate(paths, to="xlsx", threaded=False) gives the files as LibreOffice saves them."""
    need(libreoffice.SOFFICE, "LibreOffice (soffice on the PATH)")
    profile = tmp_path_factory.mktemp("profile")

    def run(paths, to="xlsx", threaded=False):
        folder = tmp_path_factory.mktemp("recalculated")
        return libreoffice.convert(paths, folder, to, threaded, profile)

    return run


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    """One LibreOffice serves every test, since it takes seconds to start."""
    need(libreoffice.SOFFICE and libreoffice.python_with_uno(), "LibreOffice's Python bridge (uno)")
    with libreoffice.RunningOffice(tmp_path_factory.mktemp("office")) as running:
        yield running
