"""How good the default fit and its intervals are, on simulated data with a known answer.

python -m benchmarks.quality [optima] [fresh] [single] [coverage]
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.mixture import GaussianMixture

import xlgmm
from xlgmm.mixture import Mixture, Population, Rule, Sample, bootstrap, cutoffs, fit_mixture

DATA = Path(__file__).parents[1] / "tests" / "data"
REACHED = 0.01


def optima(seeds=30):
    """How often the default fit ends at the known optimum of a real data set."""
    cases = json.loads((DATA / "optima.json").read_text())
    reached = 0
    for case in cases:
        sample = Sample(pd.read_csv(DATA / case["file"])[case["columns"]])
        for seed in range(seeds):
            solution = fit_mixture(sample, case["k"], case["covariance"], seed=seed)
            reached += abs(solution.log_likelihood - case["log_likelihood"]) <= REACHED
    yield f"known optima reached: {reached} of {len(cases) * seeds}"


def fresh(problems=24):
    """The default fit beside the best of 16 scikit-learn starts, on mixtures made at random."""
    for number, kind in enumerate(
        ["plain", "rare", "overlapping", "rounded", "outliers", "skewed"]
    ):
        leads, default_leads = [], []
        for seed in range(problems):
            x, k = _problem(kind, np.random.default_rng([7, number, seed]))
            runs = [_peer(x, k, random_state=s, tol=1e-8, max_iter=1000) for s in range(16)]
            if np.isfinite(best := max(runs)):
                leads.append(fit_mixture(Sample(x), k).log_likelihood - best)
                default_leads.append(_peer(x, k, random_state=0) - best)
        yield (
            f"{kind}: of {len(leads)}, reached {np.sum(np.array(leads) >= -REACHED)} "
            f"(beaten {np.sum(np.array(leads) > REACHED)}, worst {min(leads):.2f}); "
            f"scikit-learn's default {np.sum(np.array(default_leads) >= -REACHED)}"
        )


def single(samples=200):
    """How often one normal sample, rounded to a step or not, is given one cluster."""
    for n in (30, 100, 400):
        for step in (0, 0.1, 0.5, 1):
            ones = 0
            for seed in range(samples):
                random = np.random.default_rng([11, n, int(10 * step), seed])
                x = random.normal(random.random(), 1, n)
                ones += xlgmm.fit(np.round(x / step) * step if step else x).k == 1
            yield f"k = 1 for n = {n}, step {step}: {ones / samples:.1%}"


def coverage():
    """How often the 95% intervals hold the true values."""
    apart = Mixture.univariate([0.36, 0.64], [54.6, 80.1], [5.9, 5.9])
    close = Mixture.univariate([0.8, 0.2], [0, 3.5], [1, 1.3])
    plane = Mixture([0.6, 0.4], [[0, 0], [2.5, 1]], [np.eye(2), [[1, 0.5], [0.5, 1]]])
    for name, truth, n, samples in [
        ("apart", apart, 272, 1000),
        ("close", close, 500, 500),
        ("close", close, 100_000, 300),
        ("two columns", plane, 20_000, 100),
    ]:
        found = [held(truth, Sample(truth.sample(n, seed)), seed) for seed in range(samples)]
        shares = (f"{what} {np.mean([h[what] for h in found]):.1%}" for what in found[0])
        yield f"coverage, {name}, n = {n:,}, {samples} samples: {', '.join(shares)}"


def held(truth, sample, seed):
    rule = Rule("bayes")
    intervals = bootstrap(fit_mixture(sample, 2), [rule], seed=seed)
    pairs = {
        "weights": (intervals.weights, truth.weights),
        "means": (intervals.means, truth.means),
        "deviations": (intervals.sds, truth.sds),
    }
    if truth.d == 1:
        pairs["cutoff"] = (intervals.cutoffs["bayes"], cutoffs(Population(truth), rule)[0].value)
    return {
        what: (ends[..., 0] <= true) & (true <= ends[..., 1])
        for what, (ends, true) in pairs.items()
    }


def _problem(kind, random):
    k, d, n = int(random.integers(2, 5)), random.choice([1, 1, 2, 3]), random.choice([60, 200, 600])
    weights = random.dirichlet(np.full(k, 4))
    if kind == "rare":
        weights[0] = 0.03
    labels = random.choice(k, n, p=weights / weights.sum())
    centres = random.normal(0, 1.5 if kind == "overlapping" else 5, (k, d)) / d**0.5
    shapes = (np.eye(d) + random.normal(0, 0.25, (k, d, d))) * random.lognormal(0, 0.4, (k, 1, 1))
    x = centres[labels] + np.einsum("nij,nj->ni", shapes[labels], random.normal(size=(n, d)))
    if kind == "rounded":
        x = np.round(2 * x) / 2
    elif kind == "outliers":
        x[:3] += random.normal(0, 20, (3, d))
    elif kind == "skewed":
        x = np.exp(0.7 * x / x.std(axis=0))
    return x, k


def _peer(x, k, **options):
    """scikit-learn's log-likelihood, or -inf if a cluster has collapsed or is a few flat rows."""
    with warnings.catch_warnings(action="ignore"):
        peer = GaussianMixture(k, **options).fit(x)
    thinnest = np.linalg.eigvalsh(peer.covariances_).min()
    collapsed = thinnest < 1e-5 or peer.weights_.min() * len(x) < x.shape[1] + 1.5
    return -np.inf if collapsed else peer.score(x) * len(x)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (optima, fresh, single, coverage)}
    for name in sys.argv[1:] or parts:
        for line in parts[name]():
            print(line, flush=True)
