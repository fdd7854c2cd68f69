from math import inf

import pytest

from xlgmm import XlgmmError
from xlgmm.tables import RangeOptions, Selection, read_range, read_table

SPELLINGS = {
    (-inf, 3): [
        "<3",
        "< 3",
        "<=3",
        "<= 3.0",
        "≤3",
        "≤ 3",
        "＜3",
        "under 3",
        "(-Inf, 3]",
        "3 or less",
    ],
    (200, inf): [">200", "> 200", ">=200", "≥ 200", "200+", "[200, inf)", "Over 200", ">2e2"],
    (10, 20): [
        "10-20",
        "10 - 20",
        "10–20",
        "10 to 20",
        "10-<20",
        "[10, 20)",
        "(10,20]",
        "[10; 20[",
    ],
    (-5, -2.5): ["-5--2.5", "-5 to -2.5", "(-5, -2.5]"],
    (1e-5, 2e-5): ["1e-5-2e-5", "1E-05 to 2E-05"],
    (1000, 2500): ["1,000-2,500", "$1,000 - $2,500"],
}


@pytest.mark.parametrize(("ends", "text"), [(e, t) for e, ts in SPELLINGS.items() for t in ts])
def test_spellings(ends, text):
    assert read_range(text, ".") == ends


@pytest.mark.parametrize("text", ["20-10", "5-5", "<", "<LOD", "2024-01-05", "A-1", "<>3", "3<"])
def test_other_text_is_no_range(text):
    assert read_range(text, ".") is None


def bounds(tmp_path, text, **options):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    counts = "n" if text.split("\n")[0].endswith("n") else None
    chosen = Selection(
        read_table(tmp_path / "t.csv"), counts=counts, ranges=RangeOptions(**options)
    )
    return chosen.bounds[chosen.used].tolist()


@pytest.mark.parametrize("mark", ",.")
def test_either_decimal_mark_beside_semicolons(tmp_path, mark):
    text = "x;n\n<1,5;3\n1,5-2,5;4\n2,5-3,5;6\n>3,5;1\n".replace(",", mark)
    assert bounds(tmp_path, text) == [[-inf, 1.5], [1.5, 2.5], [2.5, 3.5], [3.5, inf]]


def test_bins_of_rounded_values_meet_halfway(tmp_path):
    text = "x,n\n<10,3\n10-19,4\n20-29,6\n30-39,2\n40+,1\nTotal,16\n"
    edges = [-inf, 9.5, 19.5, 29.5, 39.5, inf]
    assert bounds(tmp_path, text) == [edges[i : i + 2] for i in range(5)]


@pytest.mark.parametrize(
    ("meaning", "numbers", "expected"),
    [
        ("upper", "2 4 8", [[-inf, 2], [2, 4], [4, 8]]),
        ("upper", "2 4 Inf", [[-inf, 2], [2, 4], [4, inf]]),
        ("lower", "2 4 8", [[2, 4], [4, 8], [8, inf]]),
        ("middle", "0.1 0.2 0.3 0.5", [[0.05, 0.15], [0.15, 0.25], [0.25, 0.35], [0.45, 0.55]]),
        ("middle", "2 4 7", [[1, 3], [3, 5.5], [5.5, 8.5]]),
    ],
)
def test_numbers_as_bins(tmp_path, meaning, numbers, expected):
    text = "x,n\n" + "".join(f"{number},5\n" for number in numbers.split())
    assert bounds(tmp_path, text, bins=meaning) == expected


def test_numbers_as_limits(tmp_path):
    found = bounds(tmp_path, "x\n1.5\n3\n7\n200\n", below=3, above=200)
    assert found == [[-inf, 3], [-inf, 3], [7, 7], [200, inf]]


def test_a_stray_bin_is_taken_for_a_slip(tmp_path):
    with pytest.raises(XlgmmError, match=r'Row 4 .* "10-12" .* a bin among plain numbers'):
        bounds(tmp_path, "x\n1.5\n3\n10-12\n7\n9\n")


@pytest.mark.parametrize(
    "options",
    [{"bins": "edges"}, {"below": 5, "above": 3}, {"below": inf}, {"bins": "upper", "below": 1}],
)
def test_senseless_options_are_refused(options):
    with pytest.raises(XlgmmError, match=r"--bins|--below"):
        RangeOptions(**options)
