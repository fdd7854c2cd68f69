"""Seeded data of the kinds that real files hold and textbooks do not, with options to match."""

import numpy as np

KINDS = (
    *("pile", "outlier", "tiny", "huge", "offset", "counts", "log counts", "skewed"),
    *("dilutions", "few", "many clusters", "groups", "columns", "flat columns", "far apart"),
)


def awkward(seed):
    """A table of columns, and the options to build it with."""
    random, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    n, k = int(random.choice([40, 120, 260])), int(random.integers(2, 4))
    x = random.normal(10 + random.uniform(3, 8) * (np.arange(n) % k), random.uniform(0.5, 1.5))
    x = x.round(int(random.choice([0, 1, 2, 9])))
    table, options = {}, {"k": k} if random.random() < 0.6 else {}
    if random.random() < 0.25:
        options["covariance"] = "tied"
    if kind == "pile":
        x = np.r_[x, np.full(n // 4, random.choice([0, x.max(), 99.9]))]
    elif kind == "outlier":
        x = np.r_[x, random.choice([160, -999, 1e6, 1e12], int(random.integers(1, 3)))]
    elif kind in ("tiny", "huge"):
        x = x * 10.0 ** (random.choice([9, 15, 40, 90]) * (1 if kind == "huge" else -1))
        options["log"] = bool(random.random() < 0.3)
    elif kind == "offset":
        x = x + 10.0 ** random.integers(5, 12)
    elif kind in ("counts", "log counts"):
        x, counts = np.unique(x.round(), return_counts=True)
        table["n"] = counts * random.choice([1, 7, 1e6]) * (random.random(len(x)) > 0.1)
        table["n"][random.random(len(x)) < 0.05] = np.nan
        options |= {"counts": "n", "log": kind == "log counts", "k": 2}
    elif kind == "skewed":
        x = np.ceil(random.lognormal(1 + 3 * (np.arange(n) % 2), random.uniform(0.4, 1.5)))
        options["log"] = bool(random.random() < 0.6)
    elif kind == "dilutions":
        x, options["log"] = 10 * 2.0 ** (x / 2).round(), True
    elif kind == "few":
        x = x[: int(random.integers(7, 12))] + random.normal(0, 0.01)
        options.pop("k", None)
    elif kind == "many clusters":
        options["k"] = k = int(random.choice([7, 12, 20]))
        x = random.normal(6 * (np.arange(10 * k) % k))
    elif kind == "groups":
        labels = ["<1", "a/b", "it's", "x" * 40, "\x07bell", "😀" * 12, "History", "A", "a", "R1C1"]
        table["site"] = list(random.choice(labels, 3, replace=False)[np.arange(n) * 3 // n])
        options = {"by": "site"} | ({"k": 2} if n > 40 else {})
    elif kind in ("columns", "flat columns"):
        scale = 10.0 ** random.choice([0, 0, -40, 12])
        y = random.normal(x, 2) if kind == "columns" else np.where(x < 12, 0, random.normal(x, 2))
        table["y"] = y * scale
        table["z"] = random.normal(size=n).round(1)
        options["column"] = ["x", "y", "z"][: int(random.integers(2, 4))]
        options["covariance"] = random.choice(["full", "tied", "diag", "spherical"]).item()
        options["standardize"] = options["covariance"] == "spherical"
    elif kind == "far apart":
        x = x + 10.0 ** random.integers(3, 9) * (np.arange(n) % k == 1)
    x[random.random(len(x)) < 0.02] = np.nan
    return {"x": x, **table}, {"column": "x", "bootstrap": 40} | options
