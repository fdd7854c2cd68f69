"""Stand-ins for many rows of a few columns: small cells, each kept as its mean and covariance."""

from dataclasses import replace

import numpy as np

from xlgmm.mixture.arrays import Floats, Indexes
from xlgmm.mixture.em.points import Points

_EVEN_HALVINGS = 11  # leave cells of fewer rows than any cluster that a subsample could show
_UNEVEN_HALVINGS, _HALVED = 5, 1 / 3  # of the cells each time: those in the tails and the gaps
_STRAY = 2.5  # radii of its cell; a row further out may be an outlier, and stays as it is
CELLS = int(2**_EVEN_HALVINGS * (1 + _HALVED) ** _UNEVEN_HALVINGS)


def cubature(points: Points, units: Floats) -> Points:
    """Two points on each axis of each cell. Widths are measured in the columns' `units` (d,).

    One normal curve's log density is quadratic, so it sums to the same over these as over the
    rows. A mixture's differs only where its curves trade places within a cell.
    """
    z, masses = (points.x - points.centre[:, None]) / units[:, None], points.masses.copy()
    cells = _cells(z, masses)
    squares = (_centred(z, masses, cells)[2] ** 2).sum(axis=0)
    radii = np.bincount(cells, masses * squares) / np.bincount(cells, masses)
    is_kept = (squares > _STRAY**2 * radii[cells]) | (np.bincount(cells) <= 2 * points.d)[cells]
    kept = Points(points.x[:, is_kept], masses[None, is_kept])

    cells, masses = _packed(cells[~is_kept]), masses[~is_kept]
    sizes, means, offsets = _centred(z.compress(~is_kept, axis=1), masses, cells)
    weighted = offsets * masses
    scatters = np.array([[np.bincount(cells, a * b) for a in weighted] for b in offsets]).T
    variances, axes = np.linalg.eigh(scatters / sizes[:, None, None])
    arms = (axes * np.sqrt(points.d * variances.clip(0))[:, None]).transpose(1, 0, 2)
    nodes = (means[..., None] + np.concatenate([arms, -arms], axis=2)).reshape(points.d, -1)
    x = nodes * units[:, None] + points.centre[:, None]
    condensed = Points(x, sizes.repeat(2 * points.d)[None] / (2 * points.d)).joined(kept, None)
    return replace(condensed, source=points)


def _cells(z: Floats, masses: Floats) -> Indexes:
    """Each row's cell. A cell is halved at its mean, across the column in which it is widest."""
    cells, rows = np.zeros(z.shape[1], dtype=np.intp), np.arange(z.shape[1])
    for halving in range(_EVEN_HALVINGS + _UNEVEN_HALVINGS):
        sizes, _, offsets = _centred(z, masses, cells)
        scatters = np.array([np.bincount(cells, masses * column**2) for column in offsets])
        is_upper = offsets.take(scatters.argmax(axis=0)[cells] * len(rows) + rows) > 0
        if halving >= _EVEN_HALVINGS:
            errors = scatters.max(axis=0) ** 2 / sizes  # rows times the width's fourth power
            is_upper &= (errors >= np.quantile(errors, 1 - _HALVED))[cells]
        cells = _packed(2 * cells + is_upper)
    return cells


def _centred(z: Floats, masses: Floats, cells: Indexes) -> tuple[Floats, Floats, Floats]:
    """The cells' sizes and means (d, cells), and each row's offset (d, n) from its cell's mean."""
    sizes = np.bincount(cells, masses).astype(float)
    means = np.array([np.bincount(cells, masses * column) for column in z]) / sizes
    return sizes, means, z - means.take(cells, axis=1)


def _packed(cells: Indexes) -> Indexes:
    """Numbered again, so that no cell is empty."""
    return (np.cumsum(np.bincount(cells) > 0) - 1)[cells]
