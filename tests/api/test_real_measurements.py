"""The default fit on data with limits, bins, zeros, outliers and skew."""

import json

import numpy as np
import pandas as pd
import pytest

import xlgmm

RANDOM = np.random.default_rng(0)
TWO = np.r_[RANDOM.normal(10, 1, 150), RANDOM.normal(16, 1.5, 100)]
WILD = [-40, 70, 3, -25, 55]


@pytest.fixture(scope="module")
def serology(data_folder):
    return pd.read_csv(data_folder / "serology.csv")


def assert_digits(found, expected):
    for value, text in zip(np.ravel(found), expected.split(), strict=True):
        assert f"{value:.{len(text.split('.')[1])}f}" == text


def kinds(fit):
    return [warning.kind for warning in fit.warnings]


def test_the_reference_fit_with_limits(serology):
    fit = xlgmm.fit(serology, column="parvo_limited", k=2, log=True)
    assert_digits(fit.weights + fit.means + fit.sds, "0.3254 0.6746 1.4000 5.1907 0.4387 0.9108")
    assert_digits([fit.log_likelihood, fit.cutoffs[0].value], "-4847.751 13.908")
    assert (fit.n, fit.censored) == (3098, {"below": 236, "above": 900})
    assert list(fit.call(["<3", "> 200", 5, "10-11", "10 to 100"])) == [1, 2, 1, 1, 2]

    typed = serology.parvo_limited.str.lstrip("<>").astype(float)
    same = xlgmm.fit(typed, k=2, log=True, below=3, above=200)
    assert same.means == pytest.approx(fit.means, abs=2e-3)  # a few were measured as 3 or 200
    assert same.predict_proba([3])[0] == pytest.approx(same.predict_proba(["<3"])[0])


def test_the_reference_fit_of_the_pike(data_folder):
    fit = xlgmm.fit(data_folder / "pike.csv", counts="count", k=5, log=True, covariance="tied")
    assert_digits(fit.weights, "0.0997 0.5189 0.2268 0.1071 0.0476")
    assert_digits(fit.means + fit.sds[:1], "3.1334 3.5095 3.7108 3.9044 4.0968 0.10254")
    assert_digits([fit.log_likelihood, fit.goodness.statistic], "-1493.574 11.95")
    assert (fit.goodness.df, len(fit.classes)) == (14, 5)
    assert fit.centres == pytest.approx(np.exp(fit.means))


def test_the_reference_fit_of_the_crabs_from_labels_or_edges(data_folder):
    table = pd.read_csv(data_folder / "crabs.csv")
    edges = table.assign(ratio=[*(0.5835 + 0.004 * np.arange(28)), np.inf])
    for data, options in ((data_folder / "crabs.csv", {}), (edges, {"bins": "upper"})):
        fit = xlgmm.fit(data, column="ratio", counts="count", k=2, **options)
        assert_digits(fit.weights + fit.means, "0.4528 0.5472 0.63262 0.65469")
        assert_digits([*fit.sds, fit.log_likelihood], "0.01862 0.01248 -2952.696")
        assert (round(fit.goodness.statistic, 2), fit.goodness.df) == (22.11, 23)


def test_year_classes_are_pointed_to_logs_with_equal_spreads(data_folder):
    fit = xlgmm.fit(data_folder / "pike.csv", counts="count", k=5)
    assert (fit.better.log, fit.better.covariance) == (True, "tied")
    assert "--log --covariance tied -k 5" in repr(fit)
    assert len({(row.log, row.covariance) for row in fit.candidates}) == 4


def test_the_candidates_share_one_bic():
    x = np.exp(TWO / 6)
    plain, logged = (xlgmm.fit(x, k=2, log=log) for log in (False, True))
    for fit, other, sign in ((plain, logged, 1), (logged, plain, -1)):
        (row,) = [r for r in fit.candidates if (r.log, r.covariance) == (other.log, "full")]
        assert row.bic == pytest.approx(other.bic + sign * 2 * np.log(x).sum(), abs=0.05)


def test_varicella_with_two_clusters(serology):
    fit = xlgmm.fit(serology, column="vzv", k=2)
    assert "log scale" in repr(fit).splitlines()[0]
    assert 20 < fit.cutoffs[0].value < 100
    assert fit.classes[1].weight == pytest.approx(0.89, abs=0.01)
    assert fit.censored.below == 5
    assert "below the least positive value, 1: rows" in fit.notes[-1]


@pytest.mark.parametrize("column", ["parvo", "vzv"])
def test_titres_give_two_classes_that_agree_with_the_laboratory(serology, column):
    fit = xlgmm.fit(serology, column=column, bootstrap=100)
    assert fit.k > len(fit.classes) == 2
    known = serology[serology[f"{column}_lab"].isin(["positive", "negative"])]
    assert np.mean((fit.call(known) == 2) != (known[f"{column}_lab"] == "positive")) < 0.025
    assert fit.classes[1].high - fit.classes[1].low < 0.08


@pytest.mark.parametrize("k", [2, "auto"])
@pytest.mark.parametrize(
    "wild", [[160], WILD, [-999] * 6, [98, 105, 161], [1e9, 160], [1.1], [1.1, 1.5]]
)
def test_wild_values_are_named_and_change_nothing(wild, k):
    clean, fit = xlgmm.fit(TWO, k=2, plain=True), xlgmm.fit([*TWO, *wild], k=k)
    assert fit.means + fit.sds == pytest.approx(clean.means + clean.sds, rel=1e-7)
    assert fit.outliers == {"count": len(wild), "values": wild}
    assert f"{wild[0]:.10g}" in fit.warnings[0]
    assert sum(fit.counts) + len(wild) == fit.n
    scored = xlgmm.predict(fit, [*TWO, *wild])
    assert list(np.flatnonzero(scored.outlier)) == list(range(250, 250 + len(wild)))
    assert scored.anomaly[250:].all()


@pytest.mark.parametrize("slips", [[1.0], [0.9, 1.0, 1.3, 1.5], [100.7, 106.5, 109.9, 111.1]])
def test_slips_of_the_decimal_point_beside_close_groups(slips):
    """One alone can draw a cluster far enough out to hide in. Several lie together."""
    x = [*TWO[:150], *TWO[150:] - 1.2]
    assert xlgmm.fit([*x, *slips], k=2).outliers["values"] == slips


def test_wild_values_do_not_spoil_a_strict_rule():
    fit = xlgmm.fit([*TWO, *WILD], cutoff="specificity:0.99")
    assert np.mean(fit.call(TWO[150:]) == 2) > 0.95


def test_a_wild_row_of_several_columns(data_folder):
    iris = pd.read_csv(data_folder / "iris.csv").iloc[:, :4].to_numpy()
    fit = xlgmm.fit(np.vstack([iris, [51, 3.5, 1.4, 0.2]]), k=3)
    assert fit.outliers["values"] == [[51, 3.5, 1.4, 0.2]]
    assert fit.log_likelihood == pytest.approx(xlgmm.fit(iris, k=3, plain=True).log_likelihood)


@pytest.mark.parametrize("k", [2, "auto"])
@pytest.mark.parametrize(("mean", "sd"), [(18, 1), (60, 8)])
def test_a_rare_group_is_not_taken_for_outliers(k, mean, sd):
    random = np.random.default_rng(3)
    fit = xlgmm.fit(np.r_[random.normal(10, 1, 1990), random.normal(mean, sd, 10)], k=k)
    assert (fit.counts, fit.outliers.count, fit.warnings) == ([1990, 10], 0, [])


def test_a_code_is_an_outlier_on_a_log_scale_too():
    fit = xlgmm.fit([*np.exp(TWO / 2 - 4), 0, -0.1, -999], k=2, log=True)
    assert (fit.outliers["values"], fit.censored.below) == ([-999], 2)


def test_taxi_fares_are_one_peak(data_folder):
    fit = xlgmm.fit(data_folder / "taxis.csv", column="total")
    assert repr(fit).startswith("No separate groups: one peak")
    assert (len(fit.classes), fit.cutoffs) == (1, [])
    assert min(fit.sds) > 1  # no cluster sits on a round price
    scored = xlgmm.predict(fit, data_folder / "taxis.csv")
    assert set(scored.call) == {1}
    assert not scored.grey_zone.any()


def test_no_tip_is_a_class(data_folder):
    fit = xlgmm.fit(data_folder / "taxis.csv", column="tip", k=3, bootstrap=100)
    assert (fit.means[0], fit.sds[0], fit.counts[0], fit.cutoffs[0].value) == (0, 0, 2311, 0)
    assert 3 < fit.cutoffs[1].value < 6
    assert fit.classes[0].low < 2311 / 6433 < fit.classes[0].high
    assert list(fit.call([0, 0.01, 2, 9])) == [1, 2, 2, 3]
    assert np.mean(fit.sample(4000) == 0) == pytest.approx(0.36, abs=0.03)


def test_a_pile_of_zeros_on_a_log_scale_is_valid_json():
    fit = xlgmm.fit([*np.exp(TWO / 2), *[0] * 60], k=3, log=True)
    assert json.loads(json.dumps(fit.to_dict(), allow_nan=False))["means"][0] is None
    assert (fit.centres[0], fit.censored.below, fit.counts[0]) == (0, 0, 60)


def test_a_pile_that_takes_a_needed_cluster_says_so():
    assert "Try k = 3" in " ".join(xlgmm.fit([*TWO, *[0] * 60], k=2).warnings)


def one_peak(kind):
    random = np.random.default_rng(5)
    if kind == "score":
        return random.choice(5, 3000, p=[0.03, 0.07, 0.15, 0.45, 0.3]) + 1.0
    if kind == "single precision":
        x = random.normal(50, 5, 2000).round(1)
        return np.r_[x[:1000].astype("f4"), x[1000:]]
    if kind == "round prices":
        x = random.lognormal(3, 0.5, 3000).round(2)
        return np.r_[(x[:1500] / 5).round() * 5, x[1500:]]
    return random.random(1000) if kind == "uniform" else random.gamma(2, 1, 1000)


@pytest.mark.parametrize("kind", ["uniform", "gamma", "score", "single precision", "round prices"])
def test_one_peak_is_said_first(kind):
    fit = xlgmm.fit(one_peak(kind))
    assert fit.finding.startswith("No separate groups")
    assert len(fit.cutoffs) <= 1
    assert not {"no-spread", "narrow-cluster"} & set(kinds(fit))


def test_two_values_are_two_piles(data_folder):
    fit = xlgmm.fit(data_folder / "exports" / "two-values.csv")
    assert fit.finding == "x: two piles, at 1 (50.0%) and 9 (50.0%)."
    assert (fit.counts, fit.cutoffs[0].value) == ([500, 500], pytest.approx(5))


def test_with_k_given_each_cluster_is_a_class(data_folder):
    chosen, given = (
        xlgmm.fit(data_folder / "faithful.csv", column="eruptions", k=k) for k in ("auto", 3)
    )
    assert [one.clusters for one in chosen.classes] == [[1, 2], [3]]
    assert [one.clusters for one in given.classes] == [[1], [2], [3]]


def test_a_call_against_the_probabilities_has_its_reason():
    fit = xlgmm.fit(TWO, k=2, cutoff="posterior:0.9999")
    scored = xlgmm.predict(fit, TWO)
    differs = scored.call != scored.cluster
    assert differs.any()
    assert list(scored.note != "") == list(differs)
    assert "most probable for" in repr(fit)


def test_messages_are_in_the_datas_units():
    zeros = xlgmm.fit([*TWO, *[0] * 40], k=3, plain=True)
    limit = xlgmm.fit([*TWO, *[200] * 40], k=3, plain=True, log=True)
    assert "tied at 0." in zeros.warnings[0]
    assert "tied at 200." in limit.warnings[0]


def test_a_cluster_wholly_below_a_limit_is_called_rough():
    fit = xlgmm.fit([*["<12"] * 150, *TWO[150:] + 6], k=2)
    assert fit.weights[0] == pytest.approx(0.6, abs=1e-3)
    assert kinds(fit) == ["beyond-limit"]
    assert list(fit.call(["<12", 20])) == [1, 2]


def test_plain_is_the_textbook_fit():
    fit = xlgmm.fit([*TWO, 160], k=2, plain=True)
    assert (fit.outliers.count, fit.means[1]) == (0, pytest.approx(160))
    with pytest.raises(xlgmm.XlgmmError, match="no logarithm"):
        xlgmm.fit([0, 1, 2, 50, 60], log=True, plain=True)


@pytest.mark.parametrize("seed", range(10))
def test_clean_mixtures_get_the_plain_fit(seed):
    random = np.random.default_rng([9, seed])
    k, n = random.integers(1, 4), random.choice([80, 300, 1500])
    labels = random.choice(k, n, p=random.dirichlet([6] * k))
    x = random.normal(
        np.cumsum(random.uniform(5, 9, k))[labels], random.uniform(0.7, 1.3, k)[labels]
    )
    default, plain = xlgmm.fit(x), xlgmm.fit(x, plain=True)
    assert (default.means, default.cutoffs) == (plain.means, plain.cutoffs)


def test_groups_share_a_scale(serology):
    fits = xlgmm.fit(serology, column="vzv", by="age_group", k=2)
    assert {fit.log for fit in fits.groups.values()} == {True}


def test_several_columns_refuse_limits_by_name():
    with pytest.raises(xlgmm.XlgmmError, match=r'"<3" in column "b", a limit or a bin'):
        xlgmm.fit({"a": [1, 2, 3, 4], "b": [5, "<3", 7, 9]}, column=["a", "b"])


def test_a_saved_model_keeps_all_of_it(serology, tmp_path):
    x = [*serology.vzv.dropna()[:800], *[1e4] * 90, 1e9]
    fit = xlgmm.fit(x, log=True, below=4)
    assert len(fit.model.population.piles) == fit.outliers.count == 1
    new = [0, 3, 4.5, "<20", 700, 1e4, -5000, 1e9]
    pd.testing.assert_frame_equal(
        xlgmm.predict(fit.save(tmp_path / "m.json"), new), xlgmm.predict(fit, new)
    )


def test_a_model_of_the_first_format_keeps_its_pairwise_cutoffs(data_folder, tmp_path):
    stored = json.loads((data_folder / "model-format-1.json").read_text())
    stored |= {"weights": [0.3, 0.3, 0.4], "means": [0, 2, 3], "sds": [1, 1, 1], "log": False}
    (tmp_path / "old.json").write_text(json.dumps(stored | {"cutoff": "bayes"}))
    values = [cutoff.value for cutoff in xlgmm.load(tmp_path / "old.json").cutoffs]
    assert values == pytest.approx([1, 2.5 + np.log(0.3 / 0.4)])


def test_limits_typed_as_numbers_are_pointed_out(serology):
    said = " ".join(xlgmm.fit(serology.parvo.clip(3, 200), k=2).warnings)
    assert "give --below 3." in said
    assert "give --above 200." in said


def test_a_model_given_as_the_start_brings_its_scale(serology, tmp_path):
    titres = serology.vzv[serology.vzv.between(1, 1e4)]
    fit = xlgmm.fit(titres, k=2, log=True)
    again = xlgmm.fit(titres, init=fit.save(tmp_path / "m.json"))
    assert (again.log, again.means) == (True, pytest.approx(fit.means))


@pytest.mark.parametrize("seed", range(4))
def test_a_few_negatives_lend_the_log_scale_nothing(seed):
    """They would seem very likely there, if they counted as values and not as a range."""
    x = np.r_[np.random.default_rng(seed).normal(2, 1, 100), 1e-9, -0.1, -0.3]
    fit = xlgmm.fit(x)
    assert (fit.log, fit.k) == (False, 1)
