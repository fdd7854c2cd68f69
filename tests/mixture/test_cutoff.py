import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from xlgmm.errors import XlgmmError
from xlgmm.mixture import Mixture, Rule, Sample, cutoffs, fit_mixture, goal_seek, grey_zones

BAYES = Rule("bayes")
RARE = Mixture.univariate([0.9, 0.1], [0, 4], [1, 1])
WIDE = Mixture.univariate([0.5, 0.5], [0, 4], [0.5, 2])
SWAMPED = Mixture.univariate([0.9, 0.1], [0, 1], [2, 1])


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
    with pytest.raises(XlgmmError, match="no cutoff between clusters 1 and 2"):
        goal_seek(SWAMPED, BAYES)


def test_a_crossing_outside_the_means():
    (cutoff,) = cutoffs(Mixture.univariate([0.9, 0.1], [0, 1], [1, 1]), BAYES)
    assert cutoff.value == pytest.approx(2.697225, abs=1e-6)
    assert cutoff.outside_means
    assert "outside the two means" in cutoff.note


@pytest.mark.parametrize(("name", "value"), [("bayes", 5.1758362), ("equal-density", 5.1190332)])
def test_the_eight_point_cutoffs(name, value):
    model = fit_mixture(Sample([6.0, 2.3, 4.2, 7.3, 1.9, 3.2, 6.8, 2.8])).model
    assert cutoffs(model, Rule(name))[0].value == pytest.approx(value, abs=1e-7)
    assert goal_seek(model, Rule(name)) == pytest.approx(value, abs=1e-7)


def test_each_rule_meets_its_own_definition():
    def cutoff(text):
        return cutoffs(WIDE, Rule.parse(text))[0]

    assert cutoff("mean+2.5sd").value == 1.25
    assert cutoff("specificity:0.975").specificity == pytest.approx(0.975)
    assert WIDE.probabilities([cutoff("posterior:0.8").value])[0, 1] == pytest.approx(0.8)
    assert WIDE.probabilities(grey_zones(WIDE, 0.9)[0])[:, 1] == pytest.approx([0.1, 0.9])


def test_a_grey_zone_may_lack_an_end():
    low, high = grey_zones(WIDE, 0.99)[0]
    assert low is None
    assert WIDE.probabilities([high])[0, 1] == pytest.approx(0.99)


def test_units_are_converted_in_the_note_too():
    (cutoff,) = cutoffs(WIDE, BAYES, np.exp)
    assert cutoff.value == pytest.approx(np.exp(1.103419), rel=1e-6)
    assert "Below 0.19461" in cutoff.note


@given(
    st.floats(0.01, 0.99),
    st.floats(0.1, 50),
    st.floats(0.01, 100),
    st.sampled_from(["bayes", "equal-density", "mean+sd", "specificity", "posterior"]),
)
def test_the_closed_form_agrees_with_root_finding(weight, gap, sd, name):
    model = Mixture.univariate([weight, 1 - weight, 1], [100, 100 + gap, -5], [1, sd, 1])
    value = cutoffs(model, Rule(name))[1].value
    if value is None:
        with pytest.raises(XlgmmError):
            goal_seek(model, Rule(name), lower=1)
    else:
        assert goal_seek(model, Rule(name), lower=1) == pytest.approx(value, rel=1e-11)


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
