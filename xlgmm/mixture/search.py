"""The search for the best mixture of each size."""

import numpy as np

from xlgmm.mixture.batch import Batch
from xlgmm.mixture.condense import quadrature, subsample
from xlgmm.mixture.converge import accelerate
from xlgmm.mixture.em import Stepper
from xlgmm.mixture.shapes import Shape
from xlgmm.mixture.starts import seeded_starts
from xlgmm.mixture.survey import Survey


def best_start(survey: Survey, k: int, shape: Shape, starts: int | None, seed: int) -> Batch:
    random = np.random.default_rng([seed, k])
    points = survey.points
    if points.d == 1:
        points = quadrature(points, 256)
    else:
        points = subsample(points, 2000, np.ones(points.n), random)
    batch = seeded_starts(points, k, starts or 20, shape, survey.whole, random)
    run = accelerate(Stepper(shape, cancellation=1e8), points, batch, 1e-5, 150)
    thin = (run.batch.weights * points.total < 3 * points.d).any(axis=1) | (
        run.batch.sds < 2 * shape.floors
    ).any(axis=(1, 2))
    return run.batch[np.lexsort([-run.likelihoods, thin])[:1]]
