"""Whatever is done to a Data sheet, the workbook is right, or it is red and says what to do."""

import numpy as np
import pandas as pd
import pytest

import xlgmm
from tests.workbooks import Reference

LAST_ROW = 1_048_575


class OpenBook:
    """One fit in the running LibreOffice, judged by what a reader sees on its Data sheet."""

    def __init__(self, office, path, columns, log=False, counts=None, group=None):
        self.office, self.path, self.columns, self.log, self.counts = (
            office,
            path,
            columns,
            log,
            counts,
        )
        label, number = group or (None, None)
        self.sheet, self.summary = (f"{label} data", label) if group else ("Data", "Summary")
        self.suffix = f"_{number}" if group else ""

    def reopen(self):
        self.office.open(self.path)
        self.headers = self.office.read(self.sheet)[0]
        self.height = len(self.named("gmm_data"))
        return self

    def do(self, action, *arguments):
        getattr(self.office, action)(self.sheet, *arguments)

    def named(self, name):
        return self.office.named(name + self.suffix)[0]

    @property
    def verdict(self):
        return self.office.read(self.summary)[2][0]

    def is_green_and_right(self):
        if self.named("gmm_ok") != [[1]]:
            assert self.verdict.startswith(("A CHECK FAILS. ", "No data yet")), self.verdict
            return False
        assert self.verdict.endswith("checks hold.")
        self._assert_right()
        return True

    def _assert_right(self):
        headers, *rows = self.office.read(self.sheet)
        table = {h: np.array(c, object) for h, *c in zip(headers, *rows, strict=True)}

        def numbers(header):
            return np.array([np.nan if cell == "" else cell for cell in table[header]], float)

        values = np.column_stack([numbers(column) for column in self.columns])
        times = np.nan_to_num(numbers(self.counts)) if self.counts else np.ones(len(values))
        used = np.isfinite(values).all(axis=1) & (times > 0)
        x, times = (np.log(values[used]) if self.log else values[used]), times[used]

        shown = Reference.of_names(self.named, x.shape[1])
        right = shown.after(60, x, "full", times)
        assert shown.weights == pytest.approx(right.weights, abs=3e-4)
        assert np.abs(shown.means - right.means) / right.sds == pytest.approx(0, abs=1e-3)
        assert shown.sds == pytest.approx(right.sds, rel=1e-3)
        assert self.named("gmm_loglik") == [[pytest.approx(times @ shown.log_density(x))]]

        probabilities = shown.probabilities(x)
        calls = probabilities.argmax(axis=1) + 1
        expected = {f"P(cluster {j})": p for j, p in enumerate(probabilities.T, 1)}
        expected |= {"Cluster": calls, "Log density": shown.log_density(x)}
        cutoffs = np.ravel(self.named("gmm_cutoffs"))
        if x.shape[1] == 1:
            if cutoffs.dtype.kind == "f" and (np.diff(cutoffs) > 0).all():
                calls = 1 + np.searchsorted(cutoffs, values[used, 0])
            expected["Call by cutoff"] = calls
        for header, wanted in expected.items():
            assert numbers(header)[used] == pytest.approx(wanted, abs=1e-6), header
            assert np.isnan(numbers(header)[~used]).all(), header
        assert list(table["Grey zone"][used] == "grey") == list(probabilities.max(axis=1) < 0.95)

        summary = self.office.read(self.summary)
        assert not any(cell is None for row in summary for cell in row)
        assert f"Values counted: {times.sum():,.0f}." in summary[1][0]
        top = next(at for at, row in enumerate(summary) if "Share of values" in row)
        counts = [
            row[summary[top].index("Count")] for row in summary[top + 1 :][: len(shown.means)]
        ]
        assert counts == pytest.approx(np.bincount(calls - 1, times, len(counts)))


def random_edit(book, random):
    """One of the things that people do, more often to the columns that they type in."""
    headers = book.office.read(book.sheet)[0]
    width = len(headers)
    typed = next((at for at, h in enumerate(headers) if str(h).startswith(("Call", "Clus"))), 2)
    own = headers.index(book.columns[0]) if book.columns[0] in headers else 0
    anywhere = sorted(random.integers(0, width, 2).tolist())
    spans = [[own, own], [0, max(typed - 1, 0)], [0, width - 1], anywhere]
    left, right = spans[random.choice(4, p=[0.3, 0.3, 0.25, 0.15])]
    top = int(random.choice([1, *random.integers(1, book.height + 5, 6)]))
    area = [top, left, top + int(random.choice([0, 0, 1, 4, 30])), right]
    to = int(random.integers(1, book.height + 5)), left if random.random() < 0.85 else anywhere[0]
    column = int(random.integers(0, width))
    everything = [0, 0, book.height, width - 1]
    values = [[book.typical * random.lognormal(0, 0.1)] for _ in range(area[2] - top + 1)]
    edits = [
        ("insert", area, "DOWN"),
        ("insert", area, "ROWS"),
        ("insert", [0, column, 0, column], "COLUMNS"),
        ("delete", area, "UP"),
        ("delete", area, "ROWS"),
        ("move", area, *to),
        ("copy", area, *to),
        ("clear", area),
        ("paste", top, own, values),
        ("fill_down", [top, left, top + 2, right]),
        ("sort", [1, left, book.height, right], 0, bool(random.integers(2))),
        ("sort", [1, 0, book.height, width - 1], column, bool(random.integers(2))),
        ("filter", everything, own, book.typical),
        ("move", [0, column, LAST_ROW, column], 0, width + 1),
    ]
    mishaps = [
        ("insert", area, "RIGHT"),
        ("insert", [0, left, 0, right], random.choice(["ROWS", "DOWN", "RIGHT"]).item()),
        ("delete", area, "LEFT"),
        ("delete", [0, left, 0, right], random.choice(["ROWS", "UP", "LEFT"]).item()),
        ("delete", [0, column, 0, column], "COLUMNS"),
        ("freeze", [1, left, book.height, right]),
        ("paste", top, own, [["n.d."]]),
        ("paste", book.height - 1, own, values * 3),
    ]
    choices = edits if random.random() < 0.8 else mishaps
    return choices[random.integers(len(choices))]


@pytest.fixture(scope="module")
def books(office, data_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("editing")
    faithful = pd.read_csv(data_folder / "faithful.csv")
    table = faithful[:150].assign(fish=np.arange(150) % 4, site=["north", "south"] * 75)

    def book(name, data, column, typical, group=None, **options):
        path = folder / f"{name}.xlsx"
        by = {"by": "site"} if group else {}
        xlgmm.build(data, path, column=column, k=2, bootstrap=0, **options, **by)
        found = OpenBook(office, path, column, group=group, **options)
        found.typical = typical
        return name, found

    return dict(
        [
            book("plain", faithful, ["waiting"], 70),
            book("log and counts", table, ["waiting"], 70, log=True, counts="fish"),
            book("two columns", table, ["eruptions", "waiting"], 3.5),
            book("group", table, ["waiting"], 70, group=("south", 2)),
        ]
    )


@pytest.mark.parametrize("name", ["plain", "log and counts", "two columns", "group"])
def test_random_sequences_of_edits(books, name, seeds=range(8)):
    book, outcomes = books[name], []
    for seed in seeds:
        random, done = np.random.default_rng([seed, len(name)]), []
        book.reopen()
        for _ in range(5):
            done.append(random_edit(book, random))
            book.do(*done[-1])
            try:
                outcomes.append(book.is_green_and_right())
            except AssertionError as error:
                raise AssertionError(f"seed {seed}, after {done}") from error
    assert 0.3 < np.mean(outcomes) < 1


WHOLE = [1, 0, 372, 8]
STAYS_RIGHT = {
    "cells inserted": [("insert", [9, 0, 9, 1], "DOWN"), ("paste", 9, 1, [[99]])],
    "cells inserted at the top": [("insert", [1, 1, 1, 1], "DOWN"), ("paste", 1, 1, [[45]])],
    "cells deleted": [("delete", [1, 0, 20, 1], "UP")],
    "some results shifted too": [("delete", [4, 0, 6, 4], "UP")],
    "cut and pasted over": [("move", [199, 0, 272, 1], 1, 0)],
    "whole rows moved": [("move", [1, 0, 9, 8], 300, 0)],
    "rows deleted": [("delete", [1, 0, 50, 0], "ROWS")],
    "an empty row inserted": [("insert", [9, 0, 9, 0], "ROWS")],
    "a row inserted and filled": [("insert", [9, 0, 9, 0], "ROWS"), ("copy", [8, 0, 8, 8], 9, 0)],
    "a column inserted": [("insert", [0, 1, 0, 1], "COLUMNS"), ("insert", [0, 7, 0, 7], "COLUMNS")],
    "another column deleted": [("delete", [0, 0, 0, 0], "COLUMNS")],
    "sorted by a result": [("sort", WHOLE, 6, False)],
    "the values alone sorted": [("sort", [1, 1, 372, 1], 0, True)],
    "filtered": [("filter", [0, 0, 372, 8], 1, 70)],
}
TURNS_RED = {
    "a value in an inserted row": (
        [("insert", [9, 0, 9, 0], "ROWS"), ("paste", 9, 1, [[99]])],
        "Copy the result cells of an untouched row",
    ),
    "two values swapped beside results that were pasted as values": (
        [("freeze", WHOLE), ("paste", 1, 1, [[74], [54], [79]])],
        "missing, overwritten",
    ),
    "the headers shifted": ([("insert", [0, 0, 0, 0], "RIGHT")], "wrong column"),
    "past the end": ([("paste", 371, 1, [[60], [61], [62]])], "below the yellow cells"),
    "the column deleted": ([("delete", [0, 1, 0, 1], "COLUMNS")], "has been deleted"),
    "the header row deleted": ([("delete", [0, 0, 0, 0], "ROWS")], "Row 1 must hold"),
    "a result column deleted": ([("delete", [0, 4, 0, 4], "COLUMNS")], "undo that"),
}


@pytest.mark.parametrize("name", STAYS_RIGHT)
def test_everyday_edits_leave_it_right(books, name):
    book = books["plain"].reopen()
    for edit in STAYS_RIGHT[name]:
        book.do(*edit)
    assert book.is_green_and_right(), book.verdict


@pytest.mark.parametrize("name", TURNS_RED)
def test_other_edits_turn_it_red_with_the_remedy(books, name):
    book, (edits, advice) = books["plain"].reopen(), TURNS_RED[name]
    for edit in edits:
        book.do(*edit)
    assert not book.is_green_and_right()
    assert advice in book.verdict


def test_the_remedy_for_lost_results_works(books):
    book = books["plain"].reopen()
    for edit in TURNS_RED["a value in an inserted row"][0]:
        book.do(*edit)
    book.do("paste", 20, 2, [[1, 1, "grey", 0.5]])
    book.do("fill_down", [1, 2, 400, 8])
    assert book.is_green_and_right(), book.verdict


def test_new_values_follow_their_cells(books, office):
    book = books["plain"].reopen()
    office.type_in("gmm_new", 0, 0, 50)
    office.type_in("gmm_new", 1, 0, 90)
    office.insert("New values", [6, 0, 6, 1], "DOWN")
    office.move("New values", [8, 1, 8, 1], 6, 1)
    assert [row[1:3] for row in office.read("New values")[6:9]] == [[90, 2], [50, 1], ["", ""]]
    assert book.is_green_and_right()
