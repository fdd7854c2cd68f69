"""What an analyst does to a workbook, recalculated in LibreOffice."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import xlgmm
from tests.workbooks import Book, Reference, edited
from xlgmm.layouts.analyst.plan import RULE_LABELS

B = [1, 2, 3, 11, 12, 13]


def choose(name, value):
    return lambda book: book.type_in(name, [value])


def scale(factor):
    def edit(book):
        book.type_in("gmm_data", [v and v * factor for (v,) in book["gmm_data"]])

    return edit


def kept_outlier(value, start):
    def edit(book):
        book.type_in("gmm_start", [start])
        book.type_in("gmm_look_for_outliers", ["No"])
        book.type_in("gmm_data", [value], first_row=272)

    return edit


def overtype(header, formula):
    """The Summary's figure for cluster 2."""
    return lambda book: setattr(book.beside("Summary", header, 0).offset(2), "value", formula)


def below_the_rows(book):
    book.cells("gmm_data")[-1][0].offset(3, 0).value = 70


def new_level(book):
    book.type_in("gmm_rule", ["Mean + m SD"])
    book.type_in("gmm_levels", [2])
    book.type_in("gmm_grey", [0.8])


def stranded_start(book):
    scale(100)(book)
    book.type_in("gmm_start", ["Typed"])


EDITS = {
    "text": choose("gmm_data", "n.d."),
    "moved": scale(1.04),
    "shifted": lambda book: book.type_in("gmm_data", book.numbers("gmm_data")[:272] + 16),
    "other units": scale(1e-5),
    "emptied": lambda book: book.type_in("gmm_data", [None] * 272),
    "outlier": kept_outlier(7900, "Typed"),
    "collapse": kept_outlier(900, "Evenly spaced"),
    "wrong figure": overtype("Mean", "=MIN(gmm_means)"),
    "wrong count": overtype("Count", 99),
    "text for a level": choose("gmm_levels", "three"),
    "text for the grey zone": choose("gmm_grey", "high"),
    "below": below_the_rows,
    "level": new_level,
    "stranded": stranded_start,
    "step 7": lambda book: setattr(book.beside("One step", "Step to work out"), "value", 7),
    **{label: choose("gmm_rule", label) for label in RULE_LABELS.values()},
}


@pytest.fixture(scope="module")
def waiting(data_folder):
    return pd.read_csv(data_folder / "faithful.csv").waiting.to_numpy(float)


@pytest.fixture(scope="module")
def after(waiting, tmp_path_factory, recalculate):
    folder = tmp_path_factory.mktemp("live")
    built = xlgmm.build({"waiting": waiting}, folder / "built.xlsx", k=2, bootstrap=50).output
    files = [edited(built, folder / f"{i}.xlsx", edit) for i, edit in enumerate(EDITS.values())]
    paths = dict(zip(EDITS, recalculate(files, threaded=True), strict=True))

    def book(name, sound=True):
        found = Book(paths[name])
        found.path = paths[name]
        assert found.errors() == [] or not sound
        return found

    return book


def test_text_in_the_data_is_left_out_and_fails_a_check(after, waiting):
    book = after("text")
    assert book["gmm_ok"] is False
    assert "The data hold text" in book.text("Summary")
    assert book["gmm_loglik"] == pytest.approx(xlgmm.fit(waiting[1:], k=2).log_likelihood)


@pytest.mark.parametrize(("name", "factor"), [("moved", 1.04), ("other units", 1e-5)])
def test_moved_data_converge_again_and_typed_results_flag_themselves(after, waiting, name, factor):
    book = after(name)
    assert book["gmm_ok"] is True
    assert book["gmm_cutoffs"] == pytest.approx(66.58297 * factor, rel=1e-5)
    assert "out of date" in book.text("Summary")
    assert "OUT OF DATE" in book.text("Choice of k")
    labels = [label for label in chart_column(book, "Axis label") if label is not None]
    assert labels[0] <= waiting.min() * factor < waiting.max() * factor <= labels[-1]
    assert labels[-1] - labels[0] < 2 * np.ptp(waiting) * factor


def chart_column(book, header):
    first, end = (book.beside("Chart data", label).row for label in ("Slice", "Convergence"))
    return book.column("Chart data", header, first)[: end - first - 1]


def test_the_bars_count_every_value_once_and_the_cutoff_is_drawn_in_place(after):
    book = after("moved")
    bars = dict(zip(chart_column(book, "Its bin"), chart_column(book, "Data"), strict=True))
    assert sum(bars.values()) == 272
    x = np.array(chart_column(book, "x"))
    (drawn,) = x[np.array(chart_column(book, "Cutoff")) > 0]
    assert abs(drawn - book["gmm_cutoffs"]) <= (x[1] - x[0]) / 2


def test_a_workbook_with_its_data_cleared_shows_instructions(after):
    book = after("emptied")
    assert book["gmm_ok"] is False
    assert "No data yet" in book.text("Summary")


def test_a_value_too_far_for_the_steps_fails_a_check_and_is_still_scored(after, waiting):
    book = after("outlier")
    assert "so far from every cluster" in book.text("Summary")
    densities = book.column("Data", "Log density")
    shown = Reference.of_names(book.numbers, 1)
    assert densities[272] == pytest.approx(shown.log_density(np.array([[7900], [60]]))[0])
    assert densities[272] < -800_000


def test_data_that_move_as_a_whole_lose_no_row_as_an_outlier(after):
    assert (after("shifted")["gmm_ok"], after("shifted")["gmm_outliers"]) == (True, 0)


def test_a_new_collapse_fails_a_check(after):
    assert "has collapsed onto one value" in after("collapse").text("Summary")


def test_steps_after_the_fit_has_settled_only_repeat_it(after):
    book = after("moved")
    moving, likelihoods = book.steps("1: take another step"), book.steps("Log-likelihood")
    settled = moving.index(0)
    assert 10 < settled < len(moving) - 1
    assert set(moving[settled:]) == {0}
    assert len(set(likelihoods[settled:])) == 1


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("wrong figure", "A formula has been changed"),
        ("wrong count", "A formula has been changed"),
        ("text for a level", "A result shows an error"),
        ("text for the grey zone", "probability must be a number"),
    ],
)
def test_the_checks_cover_what_the_reader_sees(after, name, advice):
    book = after(name, sound=False)
    assert book["gmm_ok"] is False
    assert advice in book.beside("Summary", "Clusters in waiting", 0).offset(2).value


def test_a_value_below_the_input_rows_fails_a_check(after):
    assert "below the yellow cells" in after("below").text("Summary")


def test_a_start_that_strands_a_cluster_is_explained(after):
    book = after("stranded")
    assert book["gmm_ok"] is False
    assert "left with no values" in book.text("Summary")


def test_any_step_can_be_worked_out(after):
    book = after("step 7")
    size = book.beside("One step", "Parameters after the step", 1).offset(2, 0).value
    assert size / 272 == pytest.approx(book.steps("Weight")[2 * 7])


@pytest.mark.parametrize("rule", [rule for rule in RULE_LABELS if rule != "fixed"])
def test_the_selector_picks_the_rule_that_makes_the_calls(after, waiting, rule):
    book, fit = after(RULE_LABELS[rule]), xlgmm.fit(waiting, k=2, cutoff=rule)
    cutoff = fit.cutoffs[0]
    assert book["gmm_cutoffs"] == pytest.approx(cutoff.value, rel=1e-8)
    assert book.column("Data", "Call by cutoff")[:272] == list(1 + (waiting > cutoff.value))
    shown = [book.beside("Cutoffs", "1 and 2", column).value for column in (2, 3, 6, 7)]
    rates = [
        norm.sf(cutoff.value, fit.means[1], fit.sds[1]),
        norm.cdf(cutoff.value, fit.means[0], fit.sds[0]),
    ]
    assert shown == pytest.approx([*rates, *cutoff.grey_zone], rel=1e-8)


def test_a_fixed_cutoff_with_no_value_asks_for_one(after):
    book = after(RULE_LABELS["fixed"])
    assert book["gmm_cutoffs"] == "none"
    assert "type its fixed value on the Cutoffs sheet" in book.text("Summary")


def test_typed_levels_are_used_and_predict_reads_them_back(after, waiting):
    book = after("level")
    expected = book.numbers("gmm_means")[0, 0] + 2 * book.numbers("gmm_sds")[0, 0]
    assert book["gmm_cutoffs"] == pytest.approx(expected)
    assert book.beside("Cutoffs", "1 and 2", 4).value == "out of date"
    scored = xlgmm.predict(book.path, waiting)
    assert list(scored["call"]) == book.column("Data", "Call by cutoff")[:272]
    assert list(scored.grey_zone) == [
        cell == "grey" for cell in book.column("Data", "Grey zone")[:272]
    ]
    assert 0 < scored.grey_zone.sum() < 20


def test_predict_refuses_a_workbook_whose_checks_fail(after):
    with pytest.raises(xlgmm.XlgmmError, match="A check fails"):
        xlgmm.predict(after("text").path, [60])


def test_new_values_far_from_every_cluster(tmp_path, worked_out):
    built = xlgmm.build(B, tmp_path / "b.xlsx", k=2, bootstrap=0).output
    typed = edited(
        built, tmp_path / "typed.xlsx", lambda book: book.type_in("gmm_new", [100, 2, "x"])
    )
    book = worked_out(typed)
    header = book.cells("gmm_new")[0][0].row - 1
    assert book.errors() == []
    assert book.column("New values", "P(cluster 2)", header)[0] == 1
    assert book.column("New values", "Log density", header)[0] == pytest.approx(-5809.409, abs=1e-3)
    assert book.column("New values", "Anomaly", header)[:4] == ["anomaly", None, "not usable", None]


def test_too_few_steps_fail_a_check_in_words(tmp_path, waiting, worked_out):
    fit = xlgmm.build(waiting, tmp_path / "short.xlsx", k=2, init="even", iterations=5, bootstrap=0)
    book = worked_out(fit.output)
    assert (fit.converged, book["gmm_ok"]) == (False, False)
    assert "has not converged in its 5 steps" in book.text("Summary")
    assert book.numbers("gmm_means").ravel() == pytest.approx(fit.means, rel=1e-9)
    assert "The workbook opens with a failing check" in fit.warnings[-1]
    assert list(xlgmm.predict(fit.output, [50, 90])["call"]) == [1, 2]
    assert [item.kind for item in xlgmm.verify(fit.output).findings] == ["not-converged"]


def test_no_crossing_is_answered_in_words(tmp_path, worked_out):
    quantiles = lambda n: norm.ppf((np.arange(n) + 0.5) / n)  # noqa: E731
    x = np.r_[2 * quantiles(360), 1 + 0.5 * quantiles(40)]
    start = {"weights": [0.9, 0.1], "means": [0, 1], "sds": [2, 0.5]}
    fit = xlgmm.build(x, tmp_path / "nested.xlsx", init=start, bootstrap=0)
    book = worked_out(fit.output)
    assert (fit.cutoffs[0].value, book["gmm_cutoffs"], book.errors()) == (None, "none", [])
    assert "There is no cutoff for clusters 1 and 2" in book.text("Summary")
    assert book.column("Data", "Call by cutoff") == book.column("Data", "Cluster")


def test_pasting_into_a_template(tmp_path, worked_out):
    k = 3
    random = np.random.default_rng(k)
    x = random.normal(40 + 9 * (np.arange(240) % k), 2)
    empty = xlgmm.template(k, tmp_path / "empty.xlsx", rows=300)
    pasted = edited(empty, tmp_path / "pasted.xlsx", lambda book: book.type_in("gmm_data", x))
    before, book = map(worked_out, [empty, pasted])
    assert before.errors() == book.errors() == []
    assert "To begin, paste up to 300 values" in before.text("Summary")
    fit = xlgmm.fit(x, k=k)
    assert book["gmm_ok"] is True
    assert book.numbers("gmm_cutoffs").ravel() == pytest.approx(
        [c.value for c in fit.cutoffs], 1e-8
    )


def test_groups_are_live_each_on_its_own(tmp_path, waiting, worked_out):
    frame = pd.DataFrame({"plate": ["A"] * 150 + ["B"] * 120 + ["C"] * 2, "od": waiting})
    fits = xlgmm.build(frame, tmp_path / "plates.xlsx", by="plate", k=2, bootstrap=20)
    changed = edited(fits.output, tmp_path / "changed.xlsx", choose("gmm_data_2", 50))
    book = worked_out(changed)
    assert book.errors() == []
    assert book.beside("Overview", "A", 4).value == pytest.approx(fits["A"].cutoffs[0].value)
    again = xlgmm.fit([50, *waiting[151:270]], k=2)
    assert book.beside("Overview", "B", 4).value == pytest.approx(again.cutoffs[0].value)
    assert book.column("Not fitted", "od") == list(waiting[270:])
    assert (book["gmm_ok_1"], book["gmm_ok"]) == (True, False)


def test_beyond_what_formulas_carry_the_fit_is_typed_and_confirmed(tmp_path, worked_out):
    random = np.random.default_rng(1)
    x = random.normal(size=(180, 2)) + 12 * np.c_[np.arange(180) % 9, np.arange(180) % 9 % 2]
    fit = xlgmm.build(x, tmp_path / "nine.xlsx", k=9, bootstrap=0)
    changed = edited(fit.output, tmp_path / "changed.xlsx", choose("gmm_data", [3, 3]))
    built, book = map(worked_out, [fit.output, changed])
    assert "Typed fit (an input)" in built.text("Start")
    assert (built["gmm_ok"], book["gmm_ok"]) == (True, False)
    assert "the typed fit does not suit the data" in book.text("Summary")
    assert book.column("Data", "Log density")[0] == pytest.approx(fit.log_density([3, 3])[0])
