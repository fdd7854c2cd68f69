import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from xlgmm.errors import XlgmmError
from xlgmm.mixture import LogScale, Mixture, Pile, Population, Rule, Sample, calls, fit_mixture
from xlgmm.mixture import cutoffs as cutoffs_in

BAYES = Rule("bayes")
RARE = Mixture.univariate([0.9, 0.1], [0, 4], [1, 1])
WIDE = Mixture.univariate([0.5, 0.5], [0, 4], [0.5, 2])
SWAMPED = Mixture.univariate([0.9, 0.1], [0, 1], [2, 1])
RULES = ["bayes", "equal-density", "mean+sd", "specificity", "posterior"]


def cutoffs(model, rule, grey=0.95, **form):
    return cutoffs_in(Population(model, **form), rule, grey)


def test_the_cutoff_is_not_the_midpoint():
    (cutoff,) = cutoffs(RARE, BAYES)
    assert cutoff.value == pytest.approx(2.549306, abs=1e-6)
    assert (cutoff.between, cutoff.second_crossing, cutoff.note) == ((1, 2), None, "")
    assert cutoff.sensitivity == pytest.approx(norm.sf(cutoff.value, 4))
    assert cutoff.specificity == pytest.approx(norm.cdf(cutoff.value))


def test_two_crossings():
    (cutoff,) = cutoffs(WIDE, BAYES)
    assert (cutoff.value, cutoff.second_crossing) == pytest.approx((1.103419, -1.636752), abs=1e-6)
    assert cutoff.note == "Below -1.636752 the wider cluster 2 wins again."


def test_no_crossing():
    (cutoff,) = cutoffs(SWAMPED, BAYES)
    assert cutoff.value is cutoff.sensitivity is None
    assert "cluster 1 is at least as likely as cluster 2 at every value" in cutoff.note


def test_a_crossing_outside_the_means():
    (cutoff,) = cutoffs(Mixture.univariate([0.9, 0.1], [0, 1], [1, 1]), BAYES)
    assert cutoff.value == pytest.approx(2.697225, abs=1e-6)
    assert cutoff.outside_means
    assert "outside the two means" in cutoff.note


@pytest.mark.parametrize(("name", "value"), [("bayes", 5.1758362), ("equal-density", 5.1190332)])
def test_the_eight_point_cutoffs(name, value):
    model = fit_mixture(Sample([6.0, 2.3, 4.2, 7.3, 1.9, 3.2, 6.8, 2.8])).model
    assert cutoffs(model, Rule(name))[0].value == pytest.approx(value, abs=1e-7)


def test_each_rule_meets_its_own_definition():
    def cutoff(text):
        return cutoffs(WIDE, Rule.parse(text))[0]

    assert cutoff("mean+2.5sd").value == 1.25
    assert cutoff("specificity:0.975").specificity == pytest.approx(0.975)
    assert WIDE.probabilities([cutoff("posterior:0.8").value])[0, 1] == pytest.approx(0.8)
    assert WIDE.probabilities(cutoffs(WIDE, BAYES, 0.9)[0].grey_zone)[:, 1] == pytest.approx(
        [0.1, 0.9]
    )


def test_a_grey_zone_may_lack_an_end():
    low, high = cutoffs(WIDE, BAYES, 0.99)[0].grey_zone
    assert low is None
    assert WIDE.probabilities([high])[0, 1] == pytest.approx(0.99)


def test_units_are_converted_in_the_note_too():
    (cutoff,) = cutoffs(WIDE, BAYES, scale=LogScale())
    assert cutoff.value == pytest.approx(np.exp(1.103419), rel=1e-6)
    assert "Below 0.19461" in cutoff.note


@given(st.floats(0.01, 0.99), st.floats(0.1, 500), st.floats(0.01, 100))
def test_the_root_finder_agrees_with_the_closed_form(weight, gap, sd):
    model = Mixture.univariate([weight, 1 - weight], [100, 100 + gap], [1, sd])
    a, b = (1 - sd**-2) / 2, gap / sd**2
    c = np.log((1 - weight) / weight / sd) - (gap / sd) ** 2 / 2
    slope_squared, value = b * b - 4 * a * c, cutoffs(model, BAYES)[0].value
    if slope_squared < 0:
        assert value is None
    elif slope_squared > abs(a):  # otherwise the curves all but touch
        root = -2 * c / (b + np.sqrt(slope_squared))
        if -40 < root < gap + 40 * sd:
            assert value == pytest.approx(100 + root, rel=1e-10, abs=1e-9)


@pytest.mark.parametrize("name", RULES)
@pytest.mark.parametrize("seed", range(20))
def test_cutoffs_ascend_and_count_every_cluster(name, seed):
    random = np.random.default_rng(seed)
    weights, sds = random.dirichlet([2] * 4), random.lognormal(0, 0.7, 4)
    means = np.sort(random.uniform(0, 15, 4))
    model = Mixture.univariate(weights, means, sds)
    found = [one for one in cutoffs(model, Rule(name)) if one.value is not None]
    assert [one.value for one in found] == sorted(one.value for one in found)
    for one in found:
        lower, below = one.between[0], norm.cdf(one.value, means, sds)
        assert one.specificity == pytest.approx(np.average(below[:lower], weights=weights[:lower]))
        assert 1 - one.sensitivity == pytest.approx(
            np.average(below[lower:], weights=weights[lower:])
        )
        places = {0.05: one.grey_zone[0], 0.95: one.grey_zone[1], 0.5: one.second_crossing}
        for level, x in places.items():
            if x is not None:
                assert model.probabilities([x])[0, lower:].sum() == pytest.approx(level)
        if "one before" not in one.note and name in ("bayes", "posterior"):
            upper = model.probabilities([one.value])[0, lower:].sum()
            assert upper == pytest.approx(0.5 if name == "bayes" else 0.9)
        if "one before" not in one.note and name == "specificity":
            assert one.specificity == pytest.approx(0.99)


def test_no_cluster_wins_again_where_a_third_holds_the_ground():
    model = Mixture.univariate([0.3, 0.3, 0.4], [0, 10, 16], [3, 0.5, 2])
    assert cutoffs(model, BAYES, neighbours_only=True)[1].second_crossing == pytest.approx(
        7.9, abs=0.3
    )
    whole = cutoffs(model, BAYES)[1]
    assert whole.note == "Above 48.25819 the wider cluster 1 wins again."
    assert model.probabilities([whole.second_crossing])[0, 0] == pytest.approx(0.5)


def test_a_pile_keeps_its_own_rows_and_no_others():
    piles = (Pile(-9, 0.1), Pile(0.5, 0.1, inner=True), Pile(9, 0.2))
    population, rows = Population(RARE, piles=piles), Sample([-9, -8, 0.5, 0.6, 3, 9, 10])
    found, (probabilities, _) = cutoffs_in(population, BAYES), population.scored(rows)
    assert [one.value for one in found] == pytest.approx([-9, 2.549306, 2.549306, 9], abs=1e-6)
    called = calls(population, found, rows, probabilities.argmax(axis=1))
    assert list(called) == list(probabilities.argmax(axis=1)) == [0, 1, 2, 1, 3, 4, 3]
    assert population.weights == pytest.approx([0.1, 0.54, 0.1, 0.06, 0.2])


@pytest.mark.parametrize(
    ("text", "tidy"),
    [
        ("Bayes", "bayes"),
        ("mean + 2.5 SD", "mean+2.5sd"),
        ("mean+sd", "mean+3sd"),
        ("specificity", "specificity:0.99"),
        ("posterior:.9999999", "posterior:0.9999999"),
    ],
)
def test_rules_round_trip(text, tidy):
    assert str(Rule.parse(text)) == tidy
    assert Rule.parse(tidy) == Rule.parse(text)


@pytest.mark.parametrize("text", ["midpoint", "specificity:99", "posterior:0", "bayes:0.5", ""])
def test_bad_rules_are_refused(text):
    with pytest.raises(XlgmmError, match=r"specificity:0\.9|posterior:0\.9"):
        Rule.parse(text)
