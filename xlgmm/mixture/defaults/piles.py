"""Finding the values that hold piles, as no tip or no expression does."""

import numpy as np

from xlgmm.mixture.defaults.few import few
from xlgmm.mixture.em.points import Points
from xlgmm.mixture.model.population import Pile
from xlgmm.mixture.model.sample import Sample

_OUTNUMBERS = 3  # times as many rows as any rival value has, and two more for chance
_NEIGHBOURS = 3
_STRAYS = 0.01  # of the rows may lie beyond a value that is still an end of the data
_FEWEST_OTHERS = 10  # with fewer different values the data are a coarse score, and all are ties


def piles_in(observed: Sample) -> tuple[Pile, ...]:
    """Values that hold more than a few rows, and far more than their rivals.

    At an end of the data, where a floor or a ceiling makes piles, the rivals are the next few
    values. Elsewhere they are all the others. No inner value may be commoner than a pile, so that
    one round price among many is none.
    """
    exact = observed.only(~observed.is_range)
    if observed.d > 1 or not exact.n:
        return ()
    points, most = Points.distinct(exact), few(observed.total)
    values, counts = points.x[0], points.masses
    heavy = np.flatnonzero(counts > most)
    if points.n - len(heavy) < _FEWEST_OTHERS:
        return ()
    before, after = np.cumsum(counts) - counts, np.cumsum(counts[::-1])[::-1] - counts
    beyond = np.minimum(before, after)
    piles, others, is_inner = [], counts.copy(), beyond > _STRAYS * observed.total
    for place in heavy[np.argsort(beyond[heavy])]:
        inner = bool(is_inner[place])
        others[place] = 0
        near = others[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS + 1]
        rival = (others if inner else near).max()
        if counts[place] >= max(_OUTNUMBERS * rival + 2, others[is_inner].max(initial=0)):
            piles.append(Pile(float(values[place]), counts[place] / observed.total, inner))
        else:
            others[place] = counts[place]
    return tuple(sorted(piles, key=lambda pile: pile.value))
