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
    raw = np.frombuffer(text + b"\0\0", np.uint8)
    bits = np.frombuffer(bytearray(text + b" ").translate(_BIT_OF_BYTE), np.uint8)
    starts = np.flatnonzero(bits == _START)
    stops, first = np.r_[starts[1:], len(text)], raw[starts + 1]
    bits[starts[first == ord("-")] + 1] = _MARK
    holds = np.bitwise_or.reduceat(bits, starts)
    has_digit = holds & _DIGIT > 0
    kinds = np.full(len(holds), WORD, np.uint8)
    kinds[holds == _START] = EMPTY
    kinds[has_digit & (holds < _OTHER)] = NUMBER
    rest = np.flatnonzero(kinds == WORD)

    def exact_kinds(rows: Indexes, source: bytes) -> list[int]:
        cells = list(
            map(source.__getitem__, map(slice, (starts[rows] + 1).tolist(), stops[rows].tolist()))
        )
        known = {cell: _BY_NAME[kind_of(cell.decode())] for cell in set(cells)}
        return list(map(known.__getitem__, cells))

    probes = exact_kinds(rest[:: len(rest) // _PROBES + 1], text)
    if len(rest) < 100 * _PROBES or probes.count(WORD) < 0.8 * len(probes):
        kinds[rest] = exact_kinds(rest, text.translate(_ONE_DIGIT))
    is_caption = (raw[stops - 1] == ord(":")) | (raw[stops - 1] == ord("="))
    is_caption[first == ord("#")] |= np.isin(raw[starts[first == ord("#")] + 2], list(b" #"))
    kinds[is_caption & (kinds == WORD)] = CAPTION
    kinds[has_digit & (kinds == WORD)] = CODE
    return kinds
