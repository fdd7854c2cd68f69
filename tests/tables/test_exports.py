"""Tables as instruments and people lay them out, each as CSV, as padded CSV and as a workbook."""

import csv
import random
import re
from statistics import mean, median, stdev

import openpyxl
import pytest

from xlgmm.errors import XlgmmError
from xlgmm.tables import Selection, read_table

RANDOM = random.Random(7)
X = [round(RANDOM.gauss(RANDOM.choice([10, 20]), 1.5), 2) for _ in range(30)]
Y = X[::-1]
IDS = [f"S{number:03}" for number in range(30)]
NAMES = [first + last for first in ("Ann ", "Bo ", "Max ", "Min ", "Cy ") for last in "ABCDEF"]
MEAN, SD, TOTAL = round(mean(X), 2), round(stdev(X), 2), round(sum(X), 2)


def rows(*columns):
    return [list(row) for row in zip(*columns, strict=False)]


def groups(lay_out):
    """lay_out(name, ids, values) gives the rows of each ten values."""
    parts = zip(["North", "South", "East"], range(0, 30, 10), strict=True)
    return [row for name, at in parts for row in lay_out(name, IDS[at : at + 10], X[at : at + 10])]


def beside(left, right):
    return [[*a, "", *b] for a, b in zip(left, right + [[]] * len(left), strict=False)]


HEAD, CODED, NAMED = ["id", "x"], rows(IDS, X), rows(NAMES, X)
TABLE, SHORT = [HEAD, *CODED], [["lot", "y"], *rows(IDS, Y[:20]), ["Mean", round(mean(Y[:20]), 2)]]

# In each of these, column x holds X and nothing else.
EXPORTS = {
    "details above and below": [
        ["Device: R200"],
        ["Filter", "", 450, "nm"],
        [],
        *TABLE,
        [],
        ["End:", "10:15"],
    ],
    "details with no gap": [["Instrument", "R200"], ["Filter", 450], ["Flashes", 20], *TABLE],
    "settings below": [
        ["well", "id", "x"],
        *rows(IDS, IDS, X),
        [],
        ["Gain", "", 100],
        ["Flashes", "", 25],
    ],
    "settings between": [HEAD, ["Gain:", 80], *CODED[:15], [], ["Gain:", 100], *CODED[15:]],
    "statistics in Polish": [*TABLE, ["Średnia", MEAN], ["Odchylenie", SD]],
    "statistics below names": [HEAD, *NAMED, ["Keskiarvo", MEAN], ["Hajonta", SD]],
    "statistics with no labels": [["x"], *rows(X), [], [mean(X)], [stdev(X)]],
    "statistics labelled on the right": [["x", "id"], *rows(X, IDS), [MEAN, "mean"], [SD, "sd"]],
    "statistics with row numbers": [
        [" ", "file", "x"],
        *rows(range(1, 31), ["a1.tif"] * 30, X),
        *rows(range(31, 35), ["Mean", "SD", "Min", "Max"], [MEAN, SD, min(X), max(X)]),
    ],
    "count and range": [HEAD, *rows(range(30), X), ["n", 30], ["max", max(X)], ["min", min(X)]],
    "statistics on top": [HEAD, ["Mean", MEAN], ["SD", SD], *CODED],
    "table of statistics": [*TABLE, [], ["Statistic", "x"], ["Mean", MEAN], ["SD", SD], ["N", 30]],
    "total on top": [HEAD, ["All areas", TOTAL], *NAMED],
    "total in the column": [["x", "n"], *rows(X, [2] * 30), ["Total", 60]],
    "pivot": [["Site", "(All)"], [], HEAD, *NAMED, ["Grand Total", TOTAL]],
    "pivot with subtotals": [
        ["region", "id", "x"],
        *groups(lambda g, ids, x: [*rows([g] + [""] * 9, ids, x), [f"{g} Total", "", sum(x)]]),
        ["Grand Total", "", TOTAL],
    ],
    "compact pivot": [
        HEAD,
        *groups(lambda g, _, x: [[g, sum(x)], *rows(NAMES, x)]),
        ["All", TOTAL],
    ],
    "subtotals in German": [
        HEAD,
        *groups(lambda g, _, x: [*rows([g] * 10, x), ["Ergebnis", sum(x)]]),
    ],
    "averages of groups": [
        HEAD,
        *groups(lambda g, _, x: [*rows([g] * 10, x), [f"{g} Average", mean(x)]]),
    ],
    "medians of groups": [HEAD, *groups(lambda g, _, x: [*rows(NAMES, x), ["Median", median(x)]])],
    "counts of groups": [
        ["region", "id", "x"],
        *groups(lambda g, ids, x: [*rows([g] * 10, ids, x), ["Count", "", 10]]),
    ],
    "means of groups in Russian": [
        HEAD,
        *groups(lambda g, ids, x: [*rows(ids, x), ["Среднее", mean(x)], ["Разброс", stdev(x)]]),
    ],
    "pages": groups(lambda g, ids, x: [["Listing"], [], HEAD, *rows(ids, x), []]),
    "pages with numbers": groups(
        lambda g, ids, x: [HEAD, *rows(ids, x), ["Page", int(ids[0][2]) + 1]]
    ),
    "pages with units": groups(lambda g, ids, x: [HEAD, ["--", "--"], *rows(ids, x)]),
    "units": [HEAD, ["", "mg/L"], *CODED],
    "no units": [HEAD, ["-", "-"], *CODED],
    "units of numbers": [["time", "x"], ["(s)", "(N)"], *rows(range(30), X)],
    "rule under the header": [HEAD, ["---", "-----"], *CODED, [], ["(30 rows affected)"]],
    "comment between": [["x", "id"], *rows(X[:9], IDS), ["# recalibrated"], *rows(X[9:], IDS[9:])],
    "footnotes": [HEAD, *NAMED, [], ["Source: survey, 2021"], ["* provisional"]],
    "another table above": [["dose", "signal"], *rows(range(5), Y), [], *TABLE],
    "another table below": [*TABLE, [], ["curve", "slope", "r2"], ["Std", 1.2, 0.99]],
    "another table with no gap": [*TABLE, ["id", "y"], *rows(IDS, Y)],
    "a shorter table beside": beside(TABLE, SHORT),
    "a longer table beside": [["Run", 4, "Gain", 80], [], *beside(SHORT + [["", ""]] * 9, TABLE)],
    "statistics beside": beside(TABLE, [["", ""], ["Mean", MEAN], ["SD", SD]]),
    "a cutoff below codes": [*TABLE, ["Cut-off", 15]],
    "a cutoff below names": [HEAD, *NAMED, [], ["Cut-off", 15]],
    "quartiles": [*TABLE, [], ["Q1", 10.1], ["Median", 15.2], ["Q3", 20.3]],
    "statistics below a gap": [*TABLE, [], ["n", 30], ["Mean", MEAN], ["Hajonta", SD]],
    # These only look as if they had something to leave out.
    "gaps": [HEAD, *CODED[:10], [], *CODED[10:27], [], [], *CODED[27:]],
    "a gap among names": [HEAD, *NAMED[:27], [], *NAMED[27:]],
    "controls last": [HEAD, *rows([*IDS[:28], "Pos control", "Neg control"], X)],
    "no id at the end": [HEAD, *rows([*IDS[:28], "", ""], X)],
    "another scheme of ids": [HEAD, *rows(IDS[:22] + NAMES, X)],
    "controls between": [HEAD, *rows([*IDS[:9], "Blank", "Max", *IDS[11:]], X)],
    "ragged columns": [["y", "x"], *rows(Y[:24] + [""] * 6, X)],
    "ratings": [HEAD, *rows(["Good", "Poor", "Average"] * 10, X)],
    "analytes": [HEAD, *rows([*NAMES[:28], "Total protein", "Mean cell volume"], X)],
    "sections": [HEAD, *groups(lambda g, ids, x: [[g], *rows(ids, x), []])],
}

# The exports that raise a question, and which of its answers is the true one.
NOT_DATA, DATA, PAGES = 0, -1, -1
ASKED = {
    "statistics in Polish": NOT_DATA,
    "statistics below names": NOT_DATA,
    "statistics with no labels": NOT_DATA,
    "count and range": NOT_DATA,
    "statistics on top": NOT_DATA,
    "total on top": NOT_DATA,
    "pivot with subtotals": NOT_DATA,
    "compact pivot": NOT_DATA,
    "subtotals in German": NOT_DATA,
    "averages of groups": NOT_DATA,
    "medians of groups": NOT_DATA,
    "counts of groups": NOT_DATA,
    "means of groups in Russian": NOT_DATA,
    "a cutoff below codes": NOT_DATA,
    "a cutoff below names": NOT_DATA,
    "quartiles": NOT_DATA,
    "pages": PAGES,
    "pages with numbers": PAGES,
    "pages with units": PAGES,
    "controls last": DATA,
    "no id at the end": DATA,
    "another scheme of ids": DATA,
}


@pytest.fixture(params=["csv", "padded", "xlsx"])
def values(request, tmp_path):
    def run(lines, **options):
        path = tmp_path / "export"
        if request.param == "xlsx":
            book = openpyxl.Workbook()
            for line in lines:
                book.active.append([None if cell == "" else cell for cell in line])
            book.save(path)
        else:
            width = max(map(len, lines)) * (request.param == "padded")
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(line + [""] * (width - len(line)) for line in lines)
        selection = Selection(read_table(path, wanted=["x"], **options), ["x"])
        return selection.values[selection.used, 0].tolist()

    return run


def answers(error):
    """The options that a question offers, in its order."""
    ways = re.findall(r"--(header|data-rows) (\d+(?:[-,]\d+)*)", str(error))
    return [{"header": int(v)} if name == "header" else {"data_rows": v} for name, v in ways]


@pytest.mark.parametrize("name", [name for name in EXPORTS if name not in ASKED])
def test_the_records_are_found_and_nothing_else(values, name):
    assert values(EXPORTS[name]) == X


@pytest.mark.parametrize("name", ASKED)
def test_the_answer_to_a_question_gives_the_records(values, name):
    with pytest.raises(XlgmmError) as raised:
        values(EXPORTS[name])
    assert values(EXPORTS[name], **answers(raised.value)[ASKED[name]]) == X


@pytest.mark.parametrize(
    ("lines", "readings"),
    [
        ([["Read 1"], *TABLE, [], ["Read 2"], HEAD, *rows(IDS, Y)], [X, Y]),
        ([["Males"], *TABLE[:16], [], ["Females"], HEAD, *CODED[15:]], [X[:15], X[15:], X]),
        ([["x"], *rows(X), ["x"], *rows(Y)], [X, Y]),
        ([*TABLE, ["Gain", 100]], [X, [*X, 100]]),
        ([*TABLE, [], ["Blank", 9.5], ["Control", 21]], [X, [*X, 9.5, 21]]),
        ([["id", "age", "x"], ["Out of", "", 100], *rows(NAMES, Y, X)], [X, [100, *X]]),
        ([HEAD, ["Upper", 80], ["Lower", 5], *CODED], [X, [80, 5, *X]]),
    ],
)
def test_each_answer_to_a_question_gives_one_reading(values, lines, readings):
    with pytest.raises(XlgmmError) as raised:
        values(lines)
    assert [values(lines, **option) for option in answers(raised.value)] == readings


def test_a_header_that_could_be_a_record_is_not_skipped_unasked(values):
    lines = [HEAD, *NAMED, [], ["Ann", "y"], *rows(NAMES, Y)]
    with pytest.raises(XlgmmError, match="--header 33") as raised:
        values(lines)
    assert values(lines, **answers(raised.value)[1]) == X


def test_data_rows_can_join_two_tables(values):
    assert values([*TABLE, [], HEAD, *rows(IDS, Y)], data_rows="2-31,34-63") == X + Y


def test_data_rows_may_start_in_the_empty_rows_on_top(values):
    assert values([[], *TABLE], data_rows="1-12") == X[:10]


def test_clean_tables_lose_no_row(tmp_path):
    """Small whole numbers, sorted values and labels such as SE all invite a false summary."""
    rng, asked = random.Random(0), 0
    labels = [
        lambda i: f"S{i}" if rng.random() < 0.9 else rng.choice(["Blank", "Pos"]),
        lambda _: rng.choice(NAMES),
        lambda _: rng.choice(["N", "SE", "S", "Average"]),
        lambda _: rng.choice([""] * 9 + ["redo 2", "see total"]),
        lambda _: rng.choice([round(rng.random(), 2)] * 7 + ["", "NA"]),
    ]
    for _ in range(500):
        size, places = rng.choice([8, 20, 100]), rng.choice([0, 1, 3])
        x = [round(rng.lognormvariate(1, 1), places) for _ in range(size)]
        x = sorted(x) if rng.random() < 0.2 else x
        chosen = rng.sample(labels, rng.randrange(3))
        lines = [[label(i) for label in chosen] + [value] for i, value in enumerate(x)]
        for _ in range(rng.choice([0, 0, 1, 3])):
            lines.insert(rng.randrange(size), [])
        with (tmp_path / "f.csv").open("w", newline="") as file:
            csv.writer(file).writerows([[*"ab"[: len(chosen)], "x"], *lines])
        try:
            selection = Selection(read_table(tmp_path / "f.csv", wanted=["x"]), ["x"])
        except XlgmmError:
            asked += 1
        else:
            assert selection.values[selection.used, 0].tolist() == x, lines
    assert asked < 30
