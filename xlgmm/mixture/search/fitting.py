"""Fitting a mixture: from the options to a solution."""

from dataclasses import replace
from itertools import takewhile

from numpy.typing import ArrayLike

from xlgmm.errors import XlgmmError
from xlgmm.mixture.em.converge import COMPARABLE, FIXED_POINT, accelerate, iterate
from xlgmm.mixture.em.newton import settle
from xlgmm.mixture.em.step import Stepper
from xlgmm.mixture.model.batch import Batch
from xlgmm.mixture.model.mixture import Mixture
from xlgmm.mixture.model.sample import Sample, whole_number
from xlgmm.mixture.model.shapes import COVARIANCES
from xlgmm.mixture.search.search import DEFAULT_STARTS, Search
from xlgmm.mixture.search.selection import Entry, solution_of, table, winner
from xlgmm.mixture.search.solution import Candidate, Solution
from xlgmm.mixture.search.spikes import resolvable
from xlgmm.mixture.search.starts import check_separable, given_start, labelled_start, named_start
from xlgmm.mixture.search.survey import MOST_CLUSTERS, Survey

LARGEST_AUTOMATIC_K = 9
MOST_STARTS = 1000
MOST_ITERATIONS = 100_000
_ROWS_A_CLUSTER = 3  # on average, when k is chosen
_STEPS_TO_COMPARE = 18
_STEPS_TO_CONVERGE = 6000
_WORK_TO_CONVERGE = 2e10  # steps times rows, columns and clusters
_WORTH_CONDENSING = 2000  # distinct values, when there is only one start


def fit_mixture(
    sample: Sample,
    k: int | str = "auto",
    covariance: str = "full",
    init: str | Mixture | ArrayLike = "auto",
    starts: int | None = None,
    iterations: int | None = None,
    seed: int = 0,
    hard: bool = False,
    standardize: bool = False,
    avoid_ties: bool = False,
) -> Solution:
    """The best mixture for the sample, by BIC where k or the covariance is "auto".

    `init` is "auto", a start's name, a mixture, or a label for each row. `starts` is the number
    of random starts. `iterations` asks for at most that many plain EM updates from the start.
    `avoid_ties` keeps narrow clusters off round values amid the data.
    """
    size = None if k == "auto" else number_of_clusters(k)
    seed = whole_number(seed, "The seed", 0)
    if starts is not None:
        starts = whole_number(starts, "The number of starts", 1, MOST_STARTS)
    if iterations is not None:
        iterations = whole_number(iterations, "The number of iterations", 0, MOST_ITERATIONS)

    survey = Survey.of(sample, avoid_ties)
    # For one column, diag and spherical are the same as full.
    names = COVARIANCES[: 2 if sample.d == 1 else None] if covariance == "auto" else [covariance]
    shapes = [survey.shape(name, standardize, hard) for name in names]
    feasible = [shape for shape in shapes if survey.most_clusters(shape) >= (size or 1)]
    is_searched = isinstance(init, str) and init == "auto"
    searched = replace(survey, may_use_cells=True) if is_searched and not hard else survey
    starts_wanted = starts or DEFAULT_STARTS
    searches = [Search(searched, shape, starts_wanted, seed, hard) for shape in feasible or shapes]
    if is_searched:
        return solution_of(survey, _searched(searches, size, iterations))
    entries = [
        _finished(search, start, iterations, near=False)
        for search in searches
        for start in _starts(search, size, init, several=(starts or 1) > 1)
    ]
    return solution_of(survey, entries)


def number_of_clusters(k: object) -> int:
    return whole_number(k, "k", 1, MOST_CLUSTERS)


def sketched(sample: Sample, largest: int) -> Solution:
    """The best by BIC of the sizes up to the largest, fitted well enough to be compared."""
    survey = Survey.of(sample, avoid_ties=True)
    return solution_of(survey, _sketches(Search(survey, survey.shape("full")), largest))


def other_sizes(solution: Solution, seed: int = 0) -> list[Candidate]:
    """Rows for the sizes around the solution's k."""
    model, survey = solution.model, solution.survey
    shape = survey.shape(model.covariance, model.scales is not None, solution.hard)
    survey = replace(survey, may_use_cells=not solution.hard)
    entries = _sketches(Search(survey, shape, seed=seed, hard=solution.hard), max(model.k + 2, 6))
    return [row for row in table(entries) if row.k != model.k]


def bic_of_one(solution: Solution) -> float:
    """Of a single cluster with the solution's shape."""
    model, survey = solution.model, solution.survey
    search = Search(survey, survey.shape(model.covariance, model.scales is not None))
    return _sketch(search, 1).row.bic


def _sketches(search: Search, largest: int) -> list[Entry]:
    return [_sketch(search, k) for k in takewhile(search.reaches, _sizes(search, None, largest))]


def _sizes(search: Search, k: int | None, largest: int = LARGEST_AUTOMATIC_K) -> range:
    search.survey.check(k or 1, search.shape)
    if k:
        return range(k, k + 1)
    borne = max(1, int(search.survey.points.total / _ROWS_A_CLUSTER))
    return range(1, min(largest, borne, search.survey.most_clusters(search.shape)) + 1)


def _searched(searches: list[Search], k: int | None, iterations: int | None) -> list[Entry]:
    """Sketch every size and shape, and finish the best. If another then leads, finish that too."""
    wanted = [
        (search, size)
        for search in searches
        for size in (_sizes(search, k) if k else takewhile(search.reaches, _sizes(search, k)))
    ]
    if len(wanted) == 1:
        return [_finished(search, search.best(size), iterations) for search, size in wanted]
    entries = [_sketch(search, size) for search, size in wanted]
    finished = set()
    while (index := winner(entries)) not in finished:
        finished.add(index)
        search, size = wanted[index]
        entries[index] = _finished(search, search.best(size), iterations)
    return entries


def _starts(
    search: Search, k: int | None, init: str | Mixture | ArrayLike, several: bool
) -> list[Batch]:
    """The start that the caller asked for, at each size that is to be tried."""
    survey, shape = search.survey, search.shape
    if isinstance(init, str):
        sizes = _sizes(search, k)
        if init == "kmeans++" and several:
            return [search.best_seeded(size) for size in sizes]
        starts = [named_start(survey, size, init, shape, search.seed) for size in sizes]
    else:
        starts = [
            given_start(survey.sample, init, shape)
            if isinstance(init, Mixture)
            else labelled_start(survey, init, shape)
        ]
        if k not in (None, starts[0].k):
            raise XlgmmError(f"The start has {starts[0].k} clusters and k is {k}. Make them agree.")
        survey.check(starts[0].k, shape)
    if len(starts) == 1:
        check_separable(starts[0])
    return starts


def _sketch(search: Search, k: int) -> Entry:
    step, start = Stepper(search.shape, search.hard, rough=True), search.good(k)
    steps = 0 if search.hard else _STEPS_TO_COMPARE
    run = accelerate(step, search.survey.fine, start, COMPARABLE, steps)
    if search.survey.fine.source:  # cells lead to an optimum, but misstate its likelihood
        run = iterate(step, search.survey.points, run.batch, 1)
    return Entry.scored(search.survey, step, start, run)


def _finished(search: Search, start: Batch, iterations: int | None, near: bool = True) -> Entry:
    """Run from the start to convergence on every row, or for so many steps of plain EM."""
    survey, step = search.survey, Stepper(search.shape, search.hard)
    if iterations is not None or step.hard:
        most = _STEPS_TO_CONVERGE if iterations is None else iterations
        return Entry.scored(survey, step, start, iterate(step, survey.points, start, most))
    batch, steps, first = start, 0, 0 if near else 6
    if not near and survey.points.d == 1 and survey.points.n > _WORTH_CONDENSING:
        run = settle(step, survey.coarse, batch, 1e-6, _STEPS_TO_CONVERGE // 10, first)
        batch, steps, first = resolvable(run.batch, survey.coarse), run.steps, 0
    # Given long enough, a small cluster would close in on the stand-ins of a few cells.
    for points in dict.fromkeys([survey.fine.source or survey.fine, survey.points]):
        affordable = int(_WORK_TO_CONVERGE / (points.x.size * start.k))
        most = min(max(affordable, 300), _STEPS_TO_CONVERGE)
        run = settle(step, points, batch, FIXED_POINT, most, first)
        batch, steps = run.batch, steps + run.steps
    return Entry.scored(survey, step, start, replace(run, steps=steps))
