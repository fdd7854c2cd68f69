"""Whole commands, start-up included, and the same jobs called from Python."""

import compileall
import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import xlgmm
from benchmarks.timing import Row, best_of, run_command

XLGMM = shutil.which("xlgmm", path=Path(sys.executable).parent)

# What a script with scikit-learn does for the same jobs. Its default fit stops short of ours.
PEER_FIT = """
import pandas, pickle, sys
from sklearn.mixture import GaussianMixture
x = pandas.read_csv(sys.argv[1])[["a"]]
pickle.dump(GaussianMixture(2, random_state=0).fit(x), open("peer.pickle", "wb"))
"""
PEER_PREDICT = """
import pandas, pickle, sys
table, model = pandas.read_csv(sys.argv[1]), pickle.load(open("peer.pickle", "rb"))
x = table[["a"]]
table[["p1", "p2"]] = model.predict_proba(x)
table["cluster"], table["log_density"] = model.predict(x), model.score_samples(x)
table.to_csv("peer.csv", index=False)
"""
PEER_CHOOSE_K = """
suppressMessages(library(mclust))
summary(Mclust(read.csv(commandArgs(TRUE)[1])$a, verbose = FALSE), parameters = TRUE)
"""


def measure(quick):
    compileall.compile_dir(Path(xlgmm.__file__).parent, quiet=1)  # as an installation does
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        yield _command("--help", "import numpy", _python("import numpy"), 1, repeats=9)
        imports = "import pandas, scipy.optimize"
        yield _command("example", imports, _python(imports), 1, repeats=5)
        yield _command("template -k 3", python=lambda: xlgmm.template(3))
        for n in (500,) if quick else (500, 50_000, 1_000_000):
            yield from _jobs(n)


def _jobs(n):
    random = np.random.default_rng(n)
    upper, name = random.random(n) < 0.3, f"rows{n}.csv"
    columns = {"id": np.arange(n), "site": random.choice(list("ABCD"), n)}
    columns |= {column: random.normal(20 + 9 * upper, 2).round(3) for column in "abc"}
    pd.DataFrame(columns).to_csv(name, index=False)
    repeats = 3 if n < 1000 else 1

    def job(line, python, *peer):
        return _command(line.replace("DATA", name), *peer, python=python, repeats=repeats)

    def fit(**options):
        return lambda: xlgmm.fit(name, **{"column": "a", "k": 2} | options)

    peer = "pandas and scikit-learn"
    yield job("fit DATA -c a -k 2 --save m.json", fit(), peer, _python(PEER_FIT, name), 2)
    scored = lambda: xlgmm.predict("m.json", name, "p.csv", force=True)  # noqa: E731
    yield job("predict m.json DATA --force", scored, peer, _python(PEER_PREDICT, name), 2)
    yield job("adapt m.json DATA", lambda: xlgmm.adapt("m.json", name))
    Path("choose.R").write_text(PEER_CHOOSE_K)
    in_r = ("Rscript with mclust", ["Rscript", "choose.R", name], 2) if n <= 1000 else ()
    yield job("fit DATA -c a", fit(k="auto"), *in_r)
    yield job(
        "fit DATA -c a -k 2 --log --by site --plot p.png", fit(log=True, by="site", plot="p.png")
    )
    yield job("fit DATA -c a -c b -c c", fit(column=list("abc"), k="auto"))
    if n < 1_000_000:
        yield job("build DATA -c a", lambda: xlgmm.build(name, column="a"))
        yield job(
            "build DATA -c a -c b -c c -k 2", lambda: xlgmm.build(name, column=list("abc"), k=2)
        )


def _python(script, *arguments):
    return [sys.executable, "-c", script, *arguments]


def _command(line, peer="", peer_command=None, target=None, python=None, repeats=3):
    seconds, peak = run_command([XLGMM, *line.split()], repeats)
    peer_seconds = run_command(peer_command, repeats)[0] if peer_command else None
    note = f"from Python, {best_of(python, repeats)[0]:.3g} s" if python else ""
    return Row(f"`xlgmm {line}`", seconds, peer, peer_seconds, target, peak, note)
