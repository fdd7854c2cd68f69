"""The report, and the figures that it shares with --plot."""

import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import xlgmm
from tests.workbooks import Book


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name.endswith(("src", "href"))]

    def handle_data(self, text):
        self.text += text


@pytest.fixture(scope="module")
def waiting(data_folder):
    return pd.read_csv(data_folder / "faithful.csv").waiting


def test_the_page_stands_alone_and_has_this_fits_own_figures(waiting, tmp_path):
    values, report = {"waiting": [*waiting, 900, None]}, tmp_path / "r.html"
    fit = xlgmm.build(values, tmp_path / "f.xlsx", k=2, bootstrap=50, report=report)
    page = Page(report)
    assert page.tags.count("svg") >= 3
    assert "script" not in page.tags
    assert [address for address in page.addresses if not address.startswith("#")] == []
    for part in (fit.finding, fit.methods, *fit.warnings, *fit.notes):
        assert part in page.text
    for figure in ("273 values", "66.58", "One value far", f"xlgmm {xlgmm.__version__}"):
        assert figure in fit.methods
    assert fit.methods in Book(fit.output).text("Method")


def test_users_text_stays_text(waiting, tmp_path):
    name, groups = "<script>x</script>", ["</svg><b>", "a.b[0] & 'c'"]
    frame = pd.DataFrame({name: waiting, "<i>": groups * 136})
    options = {"by": "<i>", "shared": True, "names": ["<u>", '"&amp;'], "bootstrap": 20}
    xlgmm.fit(frame, column=name, report=tmp_path / "r.html", **options)
    page = Page(tmp_path / "r.html")
    assert {"script", "b", "i", "u"}.isdisjoint(page.tags)
    assert all(text in page.text for text in (name, *groups, "<u>", '"&amp;'))


def test_the_same_fit_gives_the_same_page_and_an_edited_one_is_kept(waiting, tmp_path):
    fit = xlgmm.fit(waiting, k=2)
    first = fit.report(path := tmp_path / "r.html").read_bytes()
    assert fit.report(path).read_bytes() == first
    path.write_bytes(re.sub(b"<h1>", b"<h1>Mine: ", first))
    with pytest.raises(xlgmm.XlgmmError, match="--force"):
        fit.report(path)


def rows_in(specification):
    if isinstance(specification, dict):
        yield from specification.get("data", {}).get("values", [])
        specification = list(specification.values())
    if isinstance(specification, list):
        for part in specification:
            yield from rows_in(part)


def test_the_figures_hold_the_fits_numbers(waiting):
    fit = xlgmm.fit(waiting, k=2)
    figures = fit.figures()[""]
    assert list(figures) == ["clusters", "counts", "quantiles"]
    numbers = [v for row in rows_in(figures["clusters"]) for v in row.values() if type(v) is float]
    assert np.isclose(numbers, fit.cutoffs[0].value, rtol=1e-4).any()
