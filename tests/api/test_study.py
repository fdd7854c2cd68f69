"""Groups that share a model, known samples, names, fixed cutoffs, and a fit to each column."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import xlgmm
from xlgmm.cli import main


def survey(seed=0, sizes=(13, 120, 200), rates=(0.15, 0.4, 0.8), known=(25, 10)):
    """Unknown samples at three sites, and then known negatives and positives."""
    random = np.random.default_rng(seed)
    sites = np.repeat(list("ABC")[: len(sizes)], sizes)
    is_positive = np.r_[
        random.random(len(sites)) < np.repeat(rates, sizes), np.repeat([0, 1], known)
    ]
    return pd.DataFrame(
        {
            "od": random.normal(10 + 5 * is_positive, 1 + 0.5 * is_positive).round(3),
            "site": [*sites, *["A"] * sum(known)],
            "status": [*[None] * len(sites), *np.repeat(["neg", "pos"], known)],
        }
    )


def maximised(frame, by=None):
    """Means, deviations, each group's positive share and the log-likelihood, without any EM."""
    groups = pd.factorize(frame[by], sort=True)[0] if by else np.zeros(len(frame), int)

    def loss(numbers):
        shares = special.expit(numbers[4:])[groups]
        shares = np.select([frame.status == "neg", frame.status == "pos"], [0, 1], shares)
        low, high = stats.norm.pdf(frame.od.to_numpy(), numbers[:2, None], numbers[2:4, None])
        return -np.log((1 - shares) * low + shares * high).sum()

    start = np.r_[10, 15, 1, 1.5, np.zeros(groups.max() + 1)]
    found = optimize.minimize(loss, start, method="BFGS", jac="3-point", tol=1e-9)
    return found.x[:2], found.x[2:4], special.expit(found.x[4:]), -found.fun


@pytest.fixture(scope="module")
def by_age(data_folder):
    options = {"column": "parvo", "k": 2, "log": True, "by": "age_group", "shared": True}
    return xlgmm.fit(data_folder / "serology.csv", bootstrap=200, **options)


def test_prevalence_by_age_matches_the_reference(by_age):
    right = {"<1": 0.125, "1-4": 0.1638, "5-9": 0.4821, "10-14": 0.6371, "15-19": 0.7755}
    right |= {"20-39": 0.7341, "40+": 0.8182}
    assert {age: fit.weights[1] for age, fit in by_age.groups.items()} == pytest.approx(
        right, abs=1e-4
    )
    assert list(by_age.groups) == list(right)
    assert by_age.log_likelihood == pytest.approx(-4491.644, abs=1e-3)
    for group in by_age.to_dict()["groups"]:
        assert group["means"] == pytest.approx([1.4366, 5.0548], abs=1e-4)
        assert group["sds"] == pytest.approx([0.5016, 0.6457], abs=1e-4)
        assert group["cutoffs"][0]["value"] == by_age.cutoffs[0].value
        positive = group["classes"][1]
        assert positive["low"] < positive["weight"] < positive["high"]


@pytest.mark.parametrize("known", [(25, 10), (25, 0), (0, 0)])
@pytest.mark.parametrize("by", [None, "site"])
def test_the_fit_is_the_one_that_direct_maximisation_finds(known, by):
    frame = survey(known=known)
    options = {"known": "status"} if any(known) else {}
    options |= {"by": by, "shared": True} if by else {}
    fit = xlgmm.fit(frame, column="od", k=2, bootstrap=0, **options)
    means, sds, shares, likelihood = maximised(frame, by)
    found = [one.weights[1] for one in fit.groups.values()] if by else fit.weights[1:]
    assert [*fit.means, *fit.sds, *found] == pytest.approx([*means, *sds, *shares], abs=2e-5)
    assert fit.log_likelihood == pytest.approx(likelihood, abs=1e-5)


def test_a_small_group_with_no_positives_still_has_a_wide_interval():
    frame = survey(rates=(0, 0.4, 0.8), known=(0, 0))
    positive = xlgmm.fit(frame, column="od", k=2, by="site", shared=True)["A"].classes[1]
    wilson = stats.binomtest(0, 13).proportion_ci(method="wilson")
    assert positive.weight < 1e-4
    assert (positive.low, positive.high) == pytest.approx(wilson, abs=1e-3)


def test_separate_fits_to_small_groups_point_to_shared():
    small, large = (survey(sizes=(n, 200, 200), rates=[0.5] * 3, known=(0, 0)) for n in (13, 200))
    for frame, is_told in ((small, True), (large, False)):
        fits = xlgmm.fit(frame, column="od", k=2, by="site")
        assert any("--shared" in warning for warning in fits.warnings) == is_told


def test_controls_do_not_move_the_weights():
    few, many = (xlgmm.fit(survey(known=(n, 0)), column="od", known="status") for n in (5, 900))
    assert few.weights == pytest.approx(many.weights, abs=0.02)
    assert sum(many.counts) == 333


def test_the_cutoff_is_judged_on_the_known_samples():
    frame = survey(known=(40, 30))
    fit = xlgmm.fit(frame, column="od", known="status", cutoff=11.5)
    for rate, label, is_right in (
        ("sensitivity", "pos", frame.od > 11.5),
        ("specificity", "neg", frame.od <= 11.5),
    ):
        own, seen = is_right[frame.status == label], fit.cutoffs[0].known[rate]
        exact = stats.binomtest(int(own.sum()), len(own)).proportion_ci()
        assert (seen.right, seen.of) == (own.sum(), len(own))
        assert (seen.low, seen.high) == pytest.approx(exact, abs=1e-9)
    assert fit.cutoffs[0].known.specificity.value < 1
    assert fit.cutoffs[0].specificity == pytest.approx(
        stats.norm.cdf(11.5, fit.means[0], fit.sds[0])
    )


@pytest.mark.parametrize("blank", ["", " ", "unknown", "NA", "?"])
def test_labels_as_people_type_them(blank):
    frame = survey()
    typed = frame.assign(status=frame.status.fillna(blank))
    typed.loc[333:340, "status"] = [" Neg", "NEG ", *["neg"] * 6]
    clean, fit = (xlgmm.fit(table, column="od", known="status") for table in (frame, typed))
    assert fit.log_likelihood == clean.log_likelihood
    assert [one.name.lower() for one in fit.classes] == ["neg", "pos"]


def test_labels_find_their_class_by_value_and_not_by_spelling():
    frame = survey()
    fit = xlgmm.fit(frame.assign(od=-frame.od), column="od", known="status")
    assert [one.name for one in fit.classes] == ["pos", "neg"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": "pos,neg", "known": "status"}, "order of rising values"),
        ({"names": "a,b,c", "k": 2}, "one name for each"),
        ({"known": "site", "k": 2}, "3 labels"),
        ({"shared": True}, "--by"),
    ],
)
def test_options_that_disagree_are_refused(options, message):
    with pytest.raises(xlgmm.XlgmmError, match=message):
        xlgmm.fit(survey(), column="od", **options)


def test_names_stand_wherever_a_number_would(tmp_path, capsys):
    survey().to_csv(data := tmp_path / "od.csv", index=False)
    model, report = tmp_path / "model.json", tmp_path / "report.html"
    options = f"-c od -k 2 --names Healthy,Ill --bootstrap 20 --save {model} --report {report}"
    assert main(["fit", str(data), *options.split()]) == 0
    for text in (capsys.readouterr().out, report.read_text()):
        assert "Healthy and Ill" in text
        assert "luster 2" not in text
    assert list(xlgmm.predict(model, [9, 16])["class"]) == ["Healthy", "Ill"]


def test_a_fixed_cutoff_makes_the_calls_and_is_saved(data_folder, tmp_path):
    fit = xlgmm.fit(data_folder / "serology.csv", column="parvo", k=2, log=True, cutoff=24)
    titres = pd.read_csv(data_folder / "serology.csv").parvo
    assert fit.cutoffs[0].value == pytest.approx(24)
    assert [one.count for one in fit.classes] == [(titres <= 24).sum(), (titres > 24).sum()]
    assert list(xlgmm.load(fit.save(tmp_path / "m.json")).call([23.99, 24, 24.01])) == [1, 1, 2]


def test_a_saved_shared_model_scores_each_row_with_its_own_groups_weights(by_age, tmp_path):
    new = pd.DataFrame({"parvo": 20.0, "age_group": ["1-4", "40+", "unheard of"]})
    scored = xlgmm.predict(by_age.save(tmp_path / "m.json"), new)
    shares = np.array([by_age["1-4"].weights, by_age["40+"].weights, by_age.weights])
    densities = shares * stats.norm.pdf(np.log(20), by_age.means, by_age.sds)
    assert list(scored.p_cluster_2) == pytest.approx(densities[:, 1] / densities.sum(axis=1))
    assert len(set(scored["call"])) == 1


def test_each_column_keeps_all_its_own_rows(data_folder, tmp_path, capsys):
    data, model = data_folder / "serology.csv", tmp_path / "m.json"
    options = f"-c parvo -c vzv --each -k 2 --json --save {model}"
    assert main(["fit", str(data), *options.split()]) == 0
    fits, scored = json.loads(capsys.readouterr().out)["fits"], xlgmm.predict(model, data)
    assert [fit["n"] for fit in fits] == [3098, 2762]
    for column, fit in zip(["parvo", "vzv"], fits, strict=True):
        alone = xlgmm.fit(data, column=column, k=2)
        assert (fit["means"], fit["log"]) == (alone.means, alone.log)
        assert scored[f"{column}_call"].equals(xlgmm.predict(alone, data)["call"])
