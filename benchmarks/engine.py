"""The mixture engine beside scikit-learn and mclust, with the log-likelihood each one reaches."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.mixture import GaussianMixture

from benchmarks.timing import Row, best_of, peak_mb
from xlgmm.mixture import (
    Mixture,
    Rule,
    Sample,
    bootstrap,
    em_step,
    fit_mixture,
    size_tests,
    starting_point,
)

OVERLAPPING = Mixture.univariate([0.5, 0.3, 0.2], [0, 2.5, 5], [1, 0.8, 1.2])
START = Mixture.univariate([1 / 3] * 3, [-1, 2, 6], [2, 2, 2])
MCLUST_SECONDS = 100  # past this, mclust is stopped and its time is a lower bound

# Each R job sets `seconds` and `loglik`. R's start-up and the reading of x are not timed.
R_FRAME = """
suppressMessages(library(mclust)); set.seed(0)
x <- readBin(commandArgs(TRUE)[1], "double", {n})
timed <- function(work) system.time(work)[["elapsed"]]
{job}
cat(seconds, format(loglik, digits = 15))
"""
R_FROM_START = """
start <- list(pro = rep(1/3, 3), mean = c(-1, 2, 6),
              variance = list(modelName = "V", d = 1, G = 3, sigmasq = c(4, 4, 4)))
control <- emControl(tol = c({tolerance}, 1e-8))
run <- function() fit <<- emV(data = x, parameters = start, control = control)
seconds <- min(replicate({repeats}, timed(run())))
loglik <- fit$loglik
"""
R_CHOOSE_K = "seconds <- timed(fit <- Mclust(x, verbose = FALSE)); loglik <- fit$bic"
R_BOOTSTRAP = """
fit <- Mclust(x, G = 3, modelNames = "V", verbose = FALSE); loglik <- fit$loglik
seconds <- timed(MclustBootstrap(fit, nboot = {refits}, type = "bs", verbose = FALSE))
"""
R_TEST_K = """
run <- function() mclustBootstrapLRT(x, "V", nboot = {resamples}, maxG = 2, verbose = FALSE)
seconds <- timed(test <- run()); loglik <- test$obs[1]
"""


def measure(quick: bool):
    sizes = partial(_sizes, quick)
    for n, d in [(n, 1) for n in sizes(10**5, 10**6)] + [(10**5, 2), (10**5, 8)]:
        yield one_step(n, d)
    for n in sizes(10**3, 10**5, 10**6):
        yield from_one_start(n)
    yield default_fit(10**5 if quick else 10**6)
    for n in sizes(300, 1000, 10**4, 10**5):
        yield choosing_k(n)
    yield choosing_k_in_columns(200_000 if quick else 10**6)
    for n in sizes(10**4, 10**5):
        yield refits(n)
    yield testing_k(10**4)
    yield memory(10**6 if quick else 10**7)


def one_step(n, d):
    random = np.random.default_rng(d)
    x = random.normal(size=(n, d)) + 2.5 * random.integers(3, size=(n, 1))
    sample = Sample(x)
    model = starting_point(sample, 3, "kmeans++")
    peer = GaussianMixture(3, reg_covar=0)

    def peer_step():  # the body of its loop, without the checks and the last E step of `fit`
        peer.weights_, peer.means_ = model.weights, model.means
        peer.precisions_cholesky_ = np.linalg.cholesky(np.linalg.inv(model.covariances))
        mean_log_density, log_shares = peer._e_step(x)
        peer._m_step(x, log_shares)
        return mean_log_density * n

    seconds, (_, ours) = best_of(lambda: em_step(sample, model), 9)
    peer_seconds, theirs = best_of(peer_step, 9)
    work = f"One EM step, k = 3, n = {n:,}, {d} column{'s' * (d > 1)}"
    peak = peak_mb(lambda: em_step(sample, model))
    return Row(work, seconds, "scikit-learn", peer_seconds, 12, peak, _lead(ours, theirs))


def from_one_start(n):
    x = OVERLAPPING.sample(n, seed=n)
    work = partial(_fit, x, k=3, init=START)
    seconds, solution = best_of(work)
    # mclust's test is on the relative gain of a step; this one brings it within about 0.01.
    job = R_FROM_START.format(tolerance=1e-5 / n, repeats=5 if n <= 1000 else 1)
    peer_seconds, note = _mclust(job, x, solution.log_likelihood)
    name, target = f"To the optimum from one start, n = {n:,}", 5 if n <= 1000 else 100
    return Row(name, seconds, "mclust", peer_seconds, target, peak_mb(work), note)


def default_fit(n):
    x = OVERLAPPING.sample(n, seed=1)
    work = partial(_fit, x, k=3)
    seconds, solution = best_of(work)
    peer_seconds, peer = best_of(lambda: GaussianMixture(3, random_state=0).fit(x))
    note = _lead(solution.log_likelihood, peer.score(x) * n)
    name = f"Default fit, k = 3, n = {n:,}"
    return Row(name, seconds, "scikit-learn", peer_seconds, 2, peak_mb(work), note)


def choosing_k(n):
    x = OVERLAPPING.sample(n, seed=2)
    work = partial(_fit, x, covariance="auto")  # Mclust tries equal and unequal variances too
    seconds, solution = best_of(work)
    peer_seconds, note = _mclust(R_CHOOSE_K, x, -solution.bic, "-BIC")
    name, target = f"Choosing k from 1 to 9 and the shape, n = {n:,}", 2 if n >= 10**4 else 0.5
    return Row(name, seconds, "mclust", peer_seconds, target, peak_mb(work), note)


def choosing_k_in_columns(n):
    random = np.random.default_rng(6)
    shapes = np.eye(3) + random.normal(0, 0.3, (3, 3, 3))
    x = Mixture([0.5, 0.3, 0.2], random.normal(0, 2, (3, 3)), shapes @ shapes.mT).sample(n)
    seconds, solution = best_of(partial(_fit, x), 1)
    name, note = f"Choosing k, 3 columns, n = {n:,}", f"k = {solution.model.k} of a true 3"
    return Row(name, seconds, "the time aimed for", 5, 1, peak_mb(partial(_fit, x)), note)


def refits(n):
    x = OVERLAPPING.sample(n, seed=3)
    solution = _fit(x, k=3)
    work = partial(bootstrap, solution, [Rule()])
    seconds, _ = best_of(work)
    timed = 10**7 // n
    peer_seconds, note = _mclust(R_BOOTSTRAP.format(refits=timed), x, solution.log_likelihood)
    if peer_seconds and timed < 1000:
        peer_seconds *= 1000 / timed
        note += f"; mclust's time is scaled up from {timed} refits"
    name = f"1,000 bootstrap refits, n = {n:,}"
    return Row(name, seconds, "mclust", peer_seconds, 2, peak_mb(work), note)


def testing_k(n, timed=49):
    x = Mixture.univariate([0.6, 0.4], [0, 4], [1, 1.5]).sample(n, seed=5)
    work = partial(size_tests, _fit(x, k=2), True, 0)
    seconds, tests = best_of(work)
    job = R_TEST_K.format(resamples=timed)
    peer_seconds, note = _mclust(job, x, tests[0].statistic, "statistic")
    note += f"; mclust's time is scaled up from {timed} resamples"
    name = f"Testing 1 against 2 and 2 against 3, 999 resamples, n = {n:,}"
    scaled = peer_seconds and peer_seconds * 999 / timed
    return Row(name, seconds, "mclust", scaled, 2, peak_mb(work), note)


def memory(n):
    x = OVERLAPPING.sample(n, seed=4)
    work = partial(_fit, x)
    seconds, _ = best_of(work, 1)
    peak = peak_mb(work)
    note = f"with the data, {1 + peak * 1e6 / x.nbytes:.1f} times their size; the target is 5"
    return Row(f"Default fit choosing k, n = {n:,}", seconds, peak_mb=peak, note=note)


def _fit(x, **options):
    return fit_mixture(Sample(x), **options)


def _sizes(quick, *sizes):
    return sizes[:1] if quick else sizes


def _lead(ours, theirs, figure="log-likelihood"):
    if abs(ours - theirs) < 0.005:
        return f"same {figure}"
    return f"our {figure} is {abs(ours - theirs):,.2f} {'higher' if ours > theirs else 'LOWER'}"


def _mclust(job, x, ours, figure="log-likelihood"):
    """mclust's seconds for the job, and a note on how its result compares."""
    if not shutil.which("Rscript"):
        return None, "R is not installed"
    with tempfile.TemporaryDirectory() as folder:
        data, script = Path(folder, "x.bin"), Path(folder, "job.R")
        x.tofile(data)
        script.write_text(R_FRAME.format(n=len(x), job=job))
        try:
            done = subprocess.run(
                ["Rscript", script, data], capture_output=True, timeout=MCLUST_SECONDS + 2
            )
        except subprocess.TimeoutExpired:
            return MCLUST_SECONDS, f"mclust was stopped unfinished after {MCLUST_SECONDS} s"
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    seconds, theirs = map(float, done.stdout.split())
    return seconds, _lead(ours, theirs, figure)
