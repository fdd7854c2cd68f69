"""Whether a study's tests and intervals keep their promises, and whether templates find the fit.

python -m benchmarks.study [size] [misfit] [groups] [templates] [pasting]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import xlgmm
from tests.libreoffice import RunningOffice
from xlgmm.mixture import Mixture, Sample, fit_mixture, size_tests

TEMPLATES = Path(__file__).parents[1] / "templates"
ONE = Mixture.univariate([1], [10], [1])
TWO = Mixture.univariate([0.6, 0.4], [10, 14.5], [1, 1.5])


def size():
    """How often the test of k against k + 1 rejects a true k at the 5% level."""
    for truth, n, samples in ((ONE, 100, 600), (ONE, 10_000, 400), (TWO, 300, 1200)):
        fits = (fit_mixture(Sample(truth.sample(n, seed)), truth.k) for seed in range(samples))
        p = np.array([size_tests(fit, True, seed)[-1].p for seed, fit in enumerate(fits)])
        yield f"k = {truth.k}, n = {n:,}: {np.mean(p <= 0.05):.1%} of {samples}"


def misfit(samples=400):
    """How often sound data lose their cutoff's precise rates."""
    for n, step in ((60, 0.001), (400, 0.001), (400, 0.5), (5000, 0.1)):
        rounded = ((TWO.sample(n, seed) / step).round() * step for seed in range(samples))
        cutoffs = (xlgmm.fit(x, k=2, plain=True).cutoffs[0] for x in rounded)
        denied = np.mean([bool(cutoff.sensitivity_range) for cutoff in cutoffs])
        yield f"n = {n:,}, rounded to {step}: {denied:.1%} of {samples}"


def groups(samples=1000):
    """How often each group's 95% interval holds its true share."""
    sizes, shares = np.array([13, 13, 60, 400]), np.array([0.1, 0.5, 0.9, 0.4])
    held, labels = np.zeros(len(sizes)), np.repeat(range(len(sizes)), sizes)
    for seed in range(samples):
        random = np.random.default_rng([23, seed])
        upper = (random.random(len(labels)) < shares[labels]).astype(int)
        x = random.normal(TWO.means[upper, 0], TWO.sds[upper, 0])
        fits = xlgmm.fit(x, k=2, by=labels, shared=True, seed=seed).groups.values()
        found = [fit.classes[1] for fit in fits]
        held += [one.low <= share <= one.high for one, share in zip(found, shares, strict=True)]
    for n, share, count in zip(sizes, shares, held, strict=True):
        yield f"{n} rows with a share of {share}: {count / samples:.1%} of {samples}"


def _pasted(office, k, x):
    office.open(TEMPLATES / f"template-k{k}.xlsx")
    office.paste("Data", 1, 1, x.tolist())


def templates(samples=40):
    """Random mixtures whose gaps are 3 to 40 deviations, pasted in a running LibreOffice."""
    with tempfile.TemporaryDirectory() as profile, RunningOffice(profile) as office:
        for k in (2, 3, 4):
            best = green_misses = 0
            for seed in range(samples):
                random = np.random.default_rng([29, k, seed])
                sds = random.lognormal(0, 0.4, k)
                gaps = np.exp(random.uniform(np.log(3), np.log(40), k))
                means = np.cumsum(gaps * (sds + np.roll(sds, 1)) / 2)
                truth = Mixture.univariate(random.dirichlet([3] * k), means, sds)
                _pasted(
                    office, k, x := truth.sample(random.choice([100, 300, 1000]), seed).round(2)
                )
                found, is_green = np.ravel(office.named("gmm_loglik", "gmm_ok"))
                is_best = found > xlgmm.fit(x, k=k, plain=True).log_likelihood - 0.01
                best, green_misses = best + is_best, green_misses + (is_green and not is_best)
            yield f"k = {k}: the best fit in {best} of {samples}; {green_misses:g} misses are green"


def pasting():
    """The seconds for one edit of a template, by the rows in use."""
    with tempfile.TemporaryDirectory() as profile, RunningOffice(profile) as office:
        for k, n in ((2, 100), (2, 1000), (2, 5000), (4, 100), (4, 1000), (4, 5000)):
            truth = Mixture.univariate([1 / k] * k, 10 + 4.5 * np.arange(k), [1] * k)
            _pasted(office, k, truth.sample(n, seed=n))
            office.errors()
            seconds = max(office.timed_edit("gmm_data", row, 10.5) for row in range(3))
            yield f"k = {k}, {n:,} values: {seconds:.1f} s"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (size, misfit, groups, templates, pasting)}
    for name in sys.argv[1:] or parts:
        for line in parts[name]():
            print(line, flush=True)
