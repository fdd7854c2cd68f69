from dataclasses import replace

import numpy as np
import pytest

from xlgmm.mixture import Mixture, Sample, fit_mixture
from xlgmm.mixture.search import survey as surveys
from xlgmm.mixture.search.search import Search
from xlgmm.mixture.search.survey import Survey

ROWS = 110_000
ROUND = Mixture([0.6, 0.3, 0.1], [[0, 0], [3, 1], [0, 4]], [np.eye(2)] * 3)


def in_cells(x, counts=None):
    return replace(Survey.of(Sample(x, counts)), may_use_cells=True)


def test_cells_keep_the_moments_the_resolution_and_a_wild_row():
    x = ROUND.sample(ROWS) * [1, 1e6] + [1e3, 0]
    x[0] = 1020, 0
    counts = np.random.default_rng(0).integers(1, 4, ROWS)
    survey = in_cells(x, counts)
    cells = survey.fine
    assert cells.n < ROWS / 3
    assert cells.total == pytest.approx(counts.sum())
    assert cells.x @ cells.masses == pytest.approx(counts @ x, rel=1e-10)
    ours, theirs = (np.cov(p.x, aweights=p.masses, ddof=0) for p in (cells, survey.points))
    assert ours == pytest.approx(theirs, rel=1e-9)
    assert cells.levels is survey.points.levels
    assert (x[0] == cells.x.T).all(axis=1).any()


def test_a_search_in_cells_ends_where_one_on_the_rows_does(monkeypatch):
    sample = Sample(ROUND.sample(ROWS, seed=1))
    quick = fit_mixture(sample, 3)
    monkeypatch.setattr(surveys, "_MOST_COLUMNS_IN_CELLS", 1)
    slow = fit_mixture(sample, 3)
    assert quick.model.means == pytest.approx(slow.model.means, abs=1e-7)
    assert (quick.bic, quick.icl) == pytest.approx((slow.bic, slow.icl), abs=1e-3)


def test_every_size_is_scored_on_the_rows():
    x = ROUND.sample(ROWS, seed=2)
    solution = fit_mixture(Sample(x))
    assert solution.model.k == 3
    assert [row.k for row in solution.candidates] == list(range(1, 10))
    assert solution.log_likelihood == pytest.approx(solution.model.log_density(x).sum(), abs=1e-4)
    two = fit_mixture(Sample(x), 2).log_likelihood
    assert two - 1 < solution.candidates[1].log_likelihood < two + 1e-2


@pytest.mark.parametrize(("thickness", "keeps_cells"), [(1, True), (0.003, False)])
def test_a_cluster_thinner_than_the_cells_turns_the_search_to_the_rows(thickness, keeps_cells):
    along, across = np.ones((2, 2)), np.array([[1, -1], [-1, 1]])
    model = Mixture([0.5, 0.5], [[0, 0], [2, 2]], [np.eye(2), along + thickness**2 * across])
    survey = in_cells(model.sample(ROWS))
    search = Search(survey, survey.shape("full"))
    found = search.best(2).covariances[0, 1]
    assert search.survey.may_use_cells == keeps_cells
    assert np.linalg.eigvalsh(found)[0] == pytest.approx(2 * thickness**2, rel=0.05)


def test_a_size_that_loses_a_cluster_in_the_cells_is_tried_on_the_rows():
    model = Mixture([0.9, 0.1], [[0, 0], [1000, 0]], [np.eye(2)] * 2)
    survey = in_cells(model.sample(ROWS))
    cells = survey.fine
    is_near = cells.x[0] < 500  # leaves the second cluster without a stand-in
    vars(survey)["fine"] = replace(cells, x=cells.x[:, is_near], counts=cells.counts[:, is_near])
    search = Search(survey, survey.shape("full"))
    search._found = [Search(replace(survey, may_use_cells=False), search.shape)._grown(1)]
    assert search.reaches(2)
    assert search.good(2).means[0] == pytest.approx(model.means, abs=0.05)
