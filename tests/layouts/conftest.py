import gc

import pytest

from tests.workbooks import Book


@pytest.fixture
def worked_out(office, tmp_path_factory):
    """worked_out(path) is a Book with LibreOffice's results in place of the stored ones."""

    def run(path):
        office.open(path)
        office.recalculate()
        office.save(copy := tmp_path_factory.mktemp("worked-out") / path.name)
        return Book(copy)

    return run


@pytest.fixture(scope="module", autouse=True)
def _rare_collections():
    """openpyxl makes an object for each cell, which the collector would keep going through."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000)
    yield
    gc.set_threshold(*usual)
