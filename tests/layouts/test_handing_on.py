"""What a reader meets: tabs, charts and printed pages."""

import re
import zipfile
from itertools import takewhile

import numpy as np
import pandas as pd
import pytest

import xlgmm
from tests.workbooks import Book
from xlgmm.layouts.analyst.tabs import groups_of
from xlgmm.layouts.bin_edges import bin_edges

RANDOM = np.random.default_rng(1)
HISTOGRAMS = {
    "counts": (np.r_[RANDOM.poisson(3, 300) + 1, RANDOM.poisson(40, 200)], True),
    "dilutions": (10 * 2.0 ** RANDOM.normal(np.repeat([2, 7], 150), 1.2).round(), True),
    "whole numbers": (RANDOM.normal(np.repeat([5, 13], 200), 2).round().clip(0), False),
}


def charts_in(path):
    with zipfile.ZipFile(path) as package:
        return sum(bool(re.fullmatch(r"xl/charts/chart\d+.xml", n)) for n in package.namelist())


def column_under(book, first_header, header):
    top = book.beside("Chart data", first_header, 0).row
    numbers = book.column("Chart data", first_header, top)
    length = len(list(takewhile(lambda number: isinstance(number, int), numbers)))
    return book.column("Chart data", header, top)[:length]


@pytest.mark.parametrize("name", HISTOGRAMS)
def test_rounded_values_make_no_comb_and_no_negative_axis(name, tmp_path, worked_out):
    values, log = HISTOGRAMS[name]
    fit = xlgmm.build(values, tmp_path / "h.xlsx", k=2, log=log, bootstrap=0)
    book = worked_out(fit.output)
    x, bars = (np.array(column_under(book, "Slice", header)) for header in ("x", "Data"))
    for mean, sd in zip(fit.means, fit.sds, strict=True):
        assert bars[np.abs(x - mean) < 1.5 * sd].min() > 0
    assert column_under(book, "Slice", "Axis label")[0] >= 0
    width = book.beside("Chart data", "Bin width").value
    assert bars.sum() * (x[1] - x[0]) / width == pytest.approx(len(values), rel=0.03)

    edges, drawn_width = bin_edges(fit.data.values[:, 0], len(values), np.array(fit.means), log)
    starts = np.unique(np.round(column_under(book, "Bin", "Starts at"), 12))
    assert (drawn_width, *edges) == pytest.approx((width, *starts[: len(edges)]))


def test_old_faithful_prints_as_a_short_report(data_folder, tmp_path, recalculate):
    path = xlgmm.build(data_folder / "faithful.csv", tmp_path / "f.xlsx", column="waiting").output
    (printed,) = recalculate([path], to="pdf")
    assert 5 < len(re.findall(rb"/Type\s*/Page\b", printed.read_bytes())) <= 13
    assert "The first rows only" in Book(path).file["Data"].oddFooter.center.text


def test_groups_have_three_tabs_each_in_natural_order(data_folder, tmp_path, worked_out):
    table = pd.read_csv(data_folder / "faithful.csv")[:120]
    table["plate"] = ["plate 10", "plate 2", "plate 1"] * 40
    table.loc[0, "waiting"] = 900
    path = xlgmm.build(table, tmp_path / "g.xlsx", column="waiting", by="plate", k=2).output
    book, plates = Book(path), ["plate 1", "plate 2", "plate 10"]
    assert book.file.sheetnames == [
        "Overview",
        *plates,
        *(f"{plate} data" for plate in plates),
        "Method",
        *(f"{plate} workings" for plate in plates),
    ]
    assert book["gmm_groups"] == [[plate] for plate in plates]
    assert [row[0].hyperlink.location for row in book.cells("gmm_groups")] == [
        f"'{plate}'!A1" for plate in plates
    ]
    cautions = worked_out(path).column("Overview", "Cautions", book.cells("gmm_by")[0][0].row)
    assert cautions[:3] == [None, None, "See its summary"]
    assert len(book.file["Overview"]._charts) == 2


def test_any_label_gives_a_tab_of_its_own():
    labels = ["a/b", "A", "a", "a data", "\x07", "Overview", "😀" * 12, "site " * 9 + "1"]
    assert [group.tab for group in groups_of(labels)] == [
        *("a-b", "A", "a (3)", "a data (4)", "Group 5", "Overview (6)"),
        *("😀" * 5 + "…" + "😀" * 5, "site site s…ite site 1"),
    ]


def test_the_walkthrough_has_its_charts(tmp_path, worked_out):
    path = xlgmm.example(tmp_path / "w.xlsx").output
    assert charts_in(path) == 2
    book = worked_out(path)
    x, curve = (book.column("Chart data", header, 5)[:201] for header in ("x", "Cluster 1"))
    assert np.trapezoid(curve, x) == pytest.approx(0.625142, abs=0.002)
