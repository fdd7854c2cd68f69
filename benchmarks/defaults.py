"""How well the default fit does on real and awkward data, and how little it changes clean data.

python -m benchmarks.defaults [labelled] [tumours] [clean] [gaps] [outliers] [coverage] [speed]
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.mixture import GaussianMixture

import xlgmm
from benchmarks.quality import DATA, held
from benchmarks.timing import best_of
from xlgmm.mixture import Mixture, Sample, places_of

CLOSE = Mixture.univariate([0.6, 0.4], [10, 14.5], [1, 1.5])


def labelled():
    """Percentage points miscalled with k = 2, beyond what the best possible cutoff miscalls."""
    errors = pd.read_csv(DATA / "labelled-errors.csv", index_col="case")
    for case, rows in pd.read_csv(DATA / "labelled.csv").groupby("case"):
        errors.loc[case, "xlgmm"] = _miscalled(rows.value, rows.upper)
    yield from _excess(errors)


def tumours():
    """The same on the 30 Wisconsin breast cancer measurements."""
    x, benign = load_breast_cancer(return_X_y=True)
    rows = []
    for values in x.T:
        upper = benign == (values[benign == 1].mean() > values[benign == 0].mean())
        peer = GaussianMixture(2, random_state=0).fit(values[:, None])
        theirs = peer.predict(values[:, None]) == peer.means_.argmax()
        rows.append(
            {
                "best": 100 * min(np.mean((values > cut) != upper) for cut in values),
                "sklearn": 100 * np.mean(theirs != upper),
                "xlgmm plain": _miscalled(values, upper, plain=True),
                "xlgmm": _miscalled(values, upper),
            }
        )
    yield from _excess(pd.DataFrame(rows))


def _miscalled(values, upper, **options):
    return 100 * np.mean((xlgmm.fit(values, k=2, **options).call(values) == 2) != upper)


def _excess(errors):
    for tool in errors.columns.drop("best"):
        excess = errors[tool] - errors["best"]
        yield f"{tool}: {excess.mean():.1f} points on average, {excess.max():.1f} at worst"


def clean(samples=200):
    """How often clean normal mixtures get the plain fit, with k given and with k chosen."""
    same = {"k given": 0, "k chosen, the curves": 0, "k chosen, the cutoffs too": 0}
    for seed in range(samples):
        random = np.random.default_rng([13, seed])
        k, n = int(random.integers(1, 5)), random.choice([100, 300, 1000, 5000])
        sds = random.lognormal(0, 0.35, k)
        steps = random.uniform(1.75, 4, k) * (sds + np.roll(sds, 1))
        x = Mixture.univariate(random.dirichlet([5] * k), np.cumsum(steps), sds).sample(n, seed)
        default, plain = (xlgmm.fit(x, k=k, plain=plain) for plain in (False, True))
        same["k given"] += default.means == plain.means
        default, plain = (xlgmm.fit(x, plain=plain) for plain in (False, True))
        same["k chosen, the curves"] += default.means == plain.means
        same["k chosen, the cutoffs too"] += default.cutoffs == plain.cutoffs
    yield from (f"{what}: {count / samples:.1%}" for what, count in same.items())


def gaps(samples=20):
    """How often the finding is that there are no separate groups."""
    shapes = {
        "uniform": lambda r, n: r.random(n),
        "gamma, shape 2": lambda r, n: r.gamma(2, 1, n),
        "lognormal, sigma 0.8": lambda r, n: r.lognormal(0, 0.8, n),
        "two normals 3 apart": lambda r, n: r.normal(20 + 3 * r.integers(0, 2, n)),
        "two normals 4 apart": lambda r, n: r.normal(20 + 4 * r.integers(0, 2, n)),
    }
    for number, (name, draw) in enumerate(shapes.items()):
        for n in (100, 300, 2000):
            randoms = (np.random.default_rng([17, number, n, seed]) for seed in range(samples))
            said = [xlgmm.fit(draw(r, n)).finding.startswith("No separate") for r in randoms]
            yield f"{name}, n = {n:,}: {sum(said)} of {samples}"


def outliers(samples=100):
    """How often slips of the decimal point leave the cutoff alone, and a rare group is kept."""
    unmoved = kept = 0
    for seed in range(samples):
        random = np.random.default_rng([19, seed])
        x = CLOSE.sample(300, seed)[:, 0]
        slips = random.choice(x, count := random.integers(1, 6)) * random.choice([0.1, 10], count)
        before, after = (xlgmm.fit(values, k=2).cutoffs[0].value for values in (x, [*x, *slips]))
        unmoved += after is not None and abs(after - before) < 0.05
        rare = random.normal(random.uniform(17, 40), random.uniform(0.7, 2.5), 5)
        kept += xlgmm.fit([*random.normal(10, 1, 995), *rare], k=2).counts[1] in (4, 5)
    yield f"cutoff unmoved by 1 to 5 slips: {unmoved} of {samples}"
    yield f"5 values in 1,000 found as a group: {kept} of {samples}"


def _limited(x):
    bounds = np.column_stack([x, x])
    bounds[x < 9], bounds[x > 15.5] = (-np.inf, 9), (15.5, np.inf)
    return bounds


def _binned(x):
    bounds = np.floor(x[:, None] / 0.8) * 0.8 + np.array([0, 0.8])
    return np.round(bounds, 9)


def coverage(samples=400, n=1000):
    """How often the 95% intervals hold the true values, with limits and with bins."""
    for name, seen in (("limits", _limited), ("bins", _binned)):
        bounds = (seen(CLOSE.sample(n, seed)[:, 0]) for seed in range(samples))
        found = [held(CLOSE, Sample(places_of(b), bounds=b), seed) for seed, b in enumerate(bounds)]
        shares = (f"{what} {np.mean([one[what] for one in found]):.1%}" for what in found[0])
        yield f"coverage with {name}, n = {n:,}, {samples} samples: {', '.join(shares)}"


def speed():
    """A fit with limits or bins, beside the same fit to exact values or to the bins' middles."""
    titres = pd.read_csv(DATA / "serology.csv")
    pike, crabs = (pd.read_csv(DATA / f"{name}.csv") for name in ("pike", "crabs"))
    big = CLOSE.sample(100_000)
    cases = {
        "parvovirus titres": (titres.parvo_limited, titres.parvo, {"k": 2, "log": True}, {}),
        "100,000 values": (big, big, {"k": 2}, {"below": 9, "above": 15.5}),
        "pike": (
            pike.length,
            18.75 + 2 * np.arange(len(pike)),
            {"counts": pike["count"], "k": 5, "log": True, "covariance": "tied"},
            {},
        ),
        "crabs": (
            crabs.ratio,
            0.5815 + 0.004 * np.arange(len(crabs)),
            {"counts": crabs["count"], "k": 2},
            {},
        ),
    }
    for name, (ranges, exact, options, limits) in cases.items():
        for resamples in (0, 1000):
            both = options | {"bootstrap": resamples}
            ours, base = (
                best_of(partial(xlgmm.fit, data, **both | more))[0]
                for data, more in ((ranges, limits), (exact, {}))
            )
            yield f"{name}, {resamples} resamples: {ours:.2f} s beside {base:.2f} s"


if __name__ == "__main__":
    every = (labelled, tumours, clean, gaps, outliers, coverage, speed)
    parts = {part.__name__: part for part in every}
    for name in sys.argv[1:] or parts:
        for line in parts[name]():
            print(line, flush=True)
