"""The kind of every cell in a grid, from which its structure can be read."""

import numpy as np
from numpy.typing import NDArray

from xlgmm.tables.cells import as_text, kind_of
from xlgmm.tables.table import Grid, as_list

Kinds = NDArray[np.uint8]
Indexes = NDArray[np.intp]
Mask = NDArray[np.bool_]

# As in `kind_of`, but labels come last and in three patterns: "S12", "Total" and "Gain:".
EMPTY, MISSING, NUMBER, RESULT, CODE, WORD, CAPTION = range(7)
_BY_NAME = {"empty": EMPTY, "missing": MISSING, "number": NUMBER, "result": RESULT, "label": WORD}

_START, _DIGIT, _MARK, _OTHER = 1, 2, 4, 8
_BITS = {0: _START, 32: 0} | dict.fromkeys(b"0123456789", _DIGIT) | dict.fromkeys(b".,", _MARK)
_BIT_OF_BYTE = bytes(_BITS.get(byte, _OTHER) for byte in range(256))
_ONE_DIGIT = bytes.maketrans(b"23456789", b"11111111")
_PROBES = 200


def kinds_of(grid: Grid) -> Kinds:
    kinds = np.zeros((grid.height, grid.width), np.uint8, order="F")
    for column in range(grid.width if grid.height else 0):
        if grid.text:
            text = grid.text(column)
        else:
            cells = as_list(grid.read(column, 0, grid.height))
            text = "\0".join(
                "1" if type(c) is float else as_text(c).replace("\0", " ") for c in cells
            )
        kinds[:, column] = _column_kinds(f"\0{text}".encode(errors="replace"))[: grid.height]
    return kinds


def any_in_row(cells: Kinds | Mask) -> Mask:
    return np.asarray(cells.any(axis=1))


def _column_kinds(text: bytes) -> Kinds:
    """Each cell follows a zero byte. Plain numbers and long lists of labels need no closer look."""
    bits = np.frombuffer(text.translate(_BIT_OF_BYTE), np.uint8)
    starts = np.flatnonzero(bits == _START)
    holds = np.bitwise_or.reduceat(bits, starts)
    has_digit = holds & _DIGIT > 0
    kinds = np.full(len(holds), WORD, np.uint8)
    kinds[holds == _START] = EMPTY
    kinds[has_digit & (holds < _OTHER)] = NUMBER
    rest = np.flatnonzero(kinds == WORD)
    probes = starts[rest[:: len(rest) // _PROBES + 1]].tolist()
    cells = (text[at + 1 : at + 99].partition(b"\0")[0].decode(errors="replace") for at in probes)
    are_labels = [kind_of(cell) == "label" for cell in cells]
    if not all(are_labels) and (len(rest) < 100 * _PROBES or np.mean(are_labels) < 0.8):
        shapes = text.translate(_ONE_DIGIT).decode().split("\0")[1:]
        shapes = [shapes[row] for row in rest.tolist()]
        known = {shape: _BY_NAME[kind_of(shape)] for shape in set(shapes)}
        kinds[rest] = list(map(known.__getitem__, shapes))
    raw = np.frombuffer(text + b"\0\0", np.uint8)
    last, is_comment = raw[np.r_[starts[1:], len(text)] - 1], raw[starts + 1] == ord("#")
    is_comment[is_comment] = np.isin(raw[starts[is_comment] + 2], list(b" #"))
    kinds[(is_comment | (last == ord(":")) | (last == ord("="))) & (kinds == WORD)] = CAPTION
    kinds[has_digit & (kinds == WORD)] = CODE
    return kinds
