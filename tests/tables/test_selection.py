from datetime import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from xlgmm.errors import XlgmmError
from xlgmm.tables import Selection, read_table


def choose(source, *columns, **options):
    return Selection(read_table(source), columns, **options)


@pytest.mark.parametrize(
    "source",
    [
        [1, None, 3.5],
        (1.0, np.nan, 3.5),
        ["1", "NA", "3.5"],
        [np.int8(1), pd.NA, Decimal("3.5")],
        iter([1, None, 3.5]),
        [[1], [None], [3.5]],
        np.array([1, np.nan, 3.5], np.float32),
        np.ma.array([1, 2, 3.5], mask=[0, 1, 0]),
        np.array([(1.0,), (np.nan,), (3.5,)], [("x", float)]),
        pd.Series([1, None, 3.5], dtype="Float64"),
        pd.DataFrame({"id": list("abc"), "x": [1, None, 3.5]}, index=[7, 8, 9]),
        {"id": list("abc"), "x": [1, None, 3.5]},
        [{"x": 1}, {}, {"x": 3.5}],
    ],
    ids=lambda source: type(source).__name__,
)
def test_python_objects(source):
    selection = choose(source)
    np.testing.assert_array_equal(selection.values, [[1], [np.nan], [3.5]])
    assert (selection.columns, selection.skipped) == (["x"], 1)
    assert selection.used.tolist() == [True, False, True]


def test_an_array_is_neither_copied_nor_changed():
    x = np.array([1.0, -999, 2])
    assert np.shares_memory(choose(x).values, x)
    assert choose(x, missing=["-999"]).skipped == 1
    assert x.tolist() == [1, -999, 2]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "must be"),
        (5, "must be"),
        ([], "no rows"),
        ([[1, 2], [3]], "equal length"),
        (np.zeros((2, 2, 2)), "must be"),
        ({"a": [1], "b": [1, 2]}, "differ in length"),
        ([1, True], 'Row 2 .*"TRUE"'),
        ([1, 2j], "Row 2"),
        ([1, 10**400], "Row 2"),
        (np.array([1, np.inf]), "Row 2 .*not finite"),
        (pd.Series(pd.to_datetime(["2024-05-01"])), "is a date"),
        (np.ones((3, 2)) / 2, '"column 1" and "column 2"'),
    ],
)
def test_refusals(source, message):
    with pytest.raises(XlgmmError, match=message):
        choose(source)


def test_a_partly_missing_row_is_skipped_and_named():
    selection = choose({"a": [1, 2, 3], "b": [4, None, 6]}, "B", "a")
    assert selection.values[selection.used].tolist() == [[4, 1], [6, 3]]
    assert selection.notes == ['Skipped 1 row with no "b" (1 blank): row 2.']


def test_counts():
    selection = choose({"x": [1, 2, 0, 4], "n": [2, None, 0, 1]}, counts="N", log=True)
    assert (selection.columns, selection.counts_column, selection.skipped) == (["x"], "n", 1)
    assert selection.counts[selection.used].tolist() == [2, 1]
    assert not selection.has_shares
    assert choose({"x": [1, 2], "n": [1, 0.5]}, counts="n").has_shares
    with pytest.raises(XlgmmError, match=r"Row 2 .*not a count"):
        choose({"x": [1, 2], "n": [1, -1]}, counts="n")
    with pytest.raises(XlgmmError, match="named twice"):
        choose({"x": [1, 2]}, "x", counts="x")


def test_zero_on_a_log_scale_is_named():
    with pytest.raises(XlgmmError, match=r'Row 1 .*"0".*--log'):
        choose([0, 1, 2, 50, 60], log=True)


def test_groups():
    sites = ["Ce\u0301u", " C\u00e9u", "NA", None, "na"]
    selection = choose({"x": [1, 2, 3, 4, 5.5], "site": sites}, by="site")
    assert selection.groups == ["Céu", "Céu", "NA", "", "na"]
    assert selection.used.tolist() == [True, True, True, False, True]
    assert '"NA" and "na" are fitted as separate groups.' in selection.notes
    assert choose({"x": [1.5, 2], "plate": [1.0, 2.0]}, by="plate").groups == ["1", "2"]


def test_merged_group_labels_do_not_lose_the_rows_below_them():
    with pytest.raises(XlgmmError, match=r"Row 2 .*unmerge"):
        choose({"x": [1, 2, 3, 4.5], "site": ["A", None, "B", None]}, by="site")


def test_a_frame_that_ends_in_a_total_is_not_trimmed_unasked():
    frame = {"id": ["a", "b", "Total"], "x": [1, 4, 5]}
    with pytest.raises(XlgmmError, match=r"row 3 .*Total"):
        choose(frame)
    assert choose(frame, missing=["Total"]).used.tolist() == [True, True, False]


def test_cells_of_a_frame():
    frame = pd.DataFrame({"id": [10**18, 2], "day": pd.to_datetime(["2024-05-01 08:00", None])})
    table = read_table(frame)
    assert table.cells("id") == ["1000000000000000000", 2]
    assert table.cells("day") == [datetime(2024, 5, 1, 8), None]
