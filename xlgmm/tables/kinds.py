"""The kind of every cell in a grid, from which its structure is read."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from xlgmm.tables.cells import CODE, WORD, kind_of
from xlgmm.tables.table import Grid

Kinds = NDArray[np.uint8]

_SAME_DIGITS = str.maketrans("023456789", "111111111")
_MOST_SHAPES = 400  # only names and random codes vary so much, and they need no close look
_kind_of_shape = lru_cache(4096)(kind_of)


def kinds_of(grid: Grid) -> Kinds:
    """An array with the grid's height and width."""
    columns = b"".join(_kinds(text) for c in range(grid.width) for text in grid.batches(c))
    return np.frombuffer(columns, np.uint8).reshape(grid.width, grid.height).T


def _kinds(batch: str) -> bytes:
    """A cell's shape is its text with every digit as 1. Most columns have only a few."""
    shapes, kind = batch.translate(_SAME_DIGITS).split("\0"), _kind_of_shape
    if len(distinct := set(shapes)) > _MOST_SHAPES:
        return bytes(
            [(CODE if "1" in s else WORD) if s.strip("1.,- ") else kind(s) for s in shapes]
        )
    kinds = bytes(set(map(kind, distinct)))
    return kinds * len(shapes) if len(kinds) == 1 else bytes(map(kind, shapes))
