import csv

import numpy as np
import pytest

from xlgmm.mixture import Sample, em_step


@pytest.fixture(scope="session")
def load(data_folder):
    def read(file, *columns):
        rows = csv.DictReader((data_folder / file).read_text(encoding="utf-8").splitlines())
        return Sample([[float(row[name]) for name in columns] for row in rows], names=columns)

    return read


@pytest.fixture
def two_humps():
    random = np.random.default_rng(1)
    return np.concatenate([random.normal(0, 1, 150), random.normal(6, 1, 100)])


@pytest.fixture
def blobs():
    """Three tilted clusters in three columns of very different scales."""
    random = np.random.default_rng(2)
    parts = [
        centre + random.normal(size=(size, 3)) @ (np.eye(3) + 0.3 * random.normal(size=(3, 3)))
        for centre, size in [(0, 80), (5, 60), (11, 40)]
    ]
    return np.concatenate(parts) * [1, 10, 0.1]


@pytest.fixture(scope="session")
def largest_move():
    """How far one more EM step moves a solution, in its own deviations."""

    def measure(sample, solution):
        model = solution.model
        moved, _ = em_step(sample, model, solution.floors)
        changes = [(moved.means - model.means) / model.sds, moved.sds / model.sds - 1]
        return max(np.abs(change).max() for change in [*changes, moved.weights - model.weights])

    return measure
