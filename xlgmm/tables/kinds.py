"""The kind of every cell in a grid, from which its structure is read."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from xlgmm.tables.cells import CODE, EMPTY, NUMBER, WORD, kind_of
from xlgmm.tables.table import Grid, Kinds

_SAME_DIGITS = bytes.maketrans(b"023456789", b"111111111")
_MOST_SHAPES = 400  # only names and random codes vary so much, and they need no close look
_kind = lru_cache(4096)(lambda shape: kind_of(shape.decode()))


def kinds_of(grid: Grid) -> Kinds:
    """An array with the grid's height and width."""
    columns = b"".join(_kinds(text) for c in range(grid.width) for text in grid.batches(c))
    return np.frombuffer(columns, np.uint8).reshape(grid.width, grid.height).T


def filled_in(kinds: Kinds) -> NDArray[np.int16]:
    """How many cells of each row are not empty. No row has more than the type can count."""
    return (kinds != EMPTY).sum(axis=1, dtype=np.int16)


def _kinds(batch: str) -> bytes:
    """A cell's shape is its text with every digit as 1. Most columns have only a few."""
    text = f"{batch}\0".encode(errors="replace")
    codes, first = np.frombuffer(text, np.uint8), text[: text.index(0)].translate(_SAME_DIGITS)
    count, has_blank = len(codes) - np.count_nonzero(codes), not (codes[1:] | codes[:-1]).all()
    is_numeric = _kind(first) == NUMBER and len(text.translate(None, b"0123456789.,-")) == count
    if (is_numeric and not has_blank) or text.translate(_SAME_DIGITS) == (first + b"\0") * count:
        return bytes([_kind(first)]) * count
    shapes = text[:-1].translate(_SAME_DIGITS).split(b"\0")
    if len(distinct := set(shapes)) > _MOST_SHAPES:
        label = {True: CODE, False: WORD}
        return bytes([label[ord("1") in s] if s.strip(b"1.,-") else _kind(s) for s in shapes])
    kinds = {shape: _kind(shape) for shape in distinct}
    is_mixed = len(set(kinds.values())) > 1
    return bytes(map(kinds.__getitem__, shapes)) if is_mixed else bytes([_kind(first)]) * count
