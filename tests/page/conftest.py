"""The built page, opened from a file: address in Chromium."""

import os
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from tests.page.visit import CHROMIUM, ROOT, Visit, chromium
from tests.programs import need


@pytest.fixture(scope="session")
def page_file(tmp_path_factory):
    """Built once, however many processes run the tests."""
    need(CHROMIUM, "Chromium (chromium on the PATH)")
    need(shutil.which("npm"), "npm")
    own = tmp_path_factory.getbasetemp()
    file = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "xlgmm.html"
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            subprocess.run([sys.executable, ROOT / "run.py", "page", file], check=True)
    return file


@pytest.fixture(scope="module")
def browser(page_file):
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def long_visit(browser, page_file):
    """A file's tests share a page, as Python takes seconds to start."""
    return Visit(browser, page_file)


@pytest.fixture
def visit(long_visit, tmp_path):
    long_visit.start_over(tmp_path)
    yield long_visit
    assert long_visit.requests == []
    assert long_visit.complaints == []
