"""Which fits get live steps, and that a typed fit is green only while it is right."""

import numpy as np
import pandas as pd
import pytest

import xlgmm
from tests.workbooks import Book, Reference
from xlgmm.layouts.analyst import schedule


def scheduled(values, **options):
    fit = xlgmm.fit(values, **options)
    return schedule.for_fit(
        fit.data, fit.solution, fit.data.n + 100, stepwise=False, from_even=False
    )


def two_groups(n, gap):
    return np.random.default_rng(n).normal(gap * (np.arange(n) % 2))


def test_steps_are_live_where_they_are_affordable_and_exact(data_folder):
    waiting = list(pd.read_csv(data_folder / "faithful.csv").waiting)
    assert scheduled(waiting, k=2).refits
    assert scheduled(waiting + [0] * 40, k=3).refits
    assert scheduled(two_groups(10_000, 5), k=2).refits
    assert "every edit slow" in scheduled(two_groups(10_000, 1.5), k=2).why_typed
    assert "every edit slow" in scheduled(two_groups(60_000, 5), k=2).why_typed
    assert "too far out" in scheduled([*waiting, 1e9], k=3, plain=True).why_typed


@pytest.mark.parametrize("gap", [1.5, 2.5, 5])
def test_the_allowance_for_slow_em_covers_the_true_distance(gap):
    x = two_groups(20_000, gap)
    typed = scheduled(x, k=2)
    fit = typed.typed_start
    x[0] += 2
    first_step = Reference(fit.weights, fit.means, fit.covariances).after(1, x[:, None], "full")
    true_distance = np.abs(np.array(xlgmm.fit(x, k=2).means) - fit.means.ravel()).max()
    estimate = typed.steps_to_go * np.abs(first_step.means - fit.means).max()
    assert true_distance < estimate < 300 * true_distance


def test_a_typed_fit_stays_green_through_an_edit_that_does_not_matter(
    tmp_path, office, monkeypatch
):
    monkeypatch.setattr(schedule, "_EDIT_SECONDS", 0)
    x = two_groups(300, 5)
    path = xlgmm.build(x, tmp_path / "typed.xlsx", k=2, bootstrap=0).output
    assert "Typed fit (an input)" in Book(path).text("Start")
    office.open(path)
    for change, holds in ((0.001, 1), (1, 0)):
        office.type_in("gmm_data", 0, 0, x[0] + change)
        assert office.named("gmm_ok") == [[[holds]]]
