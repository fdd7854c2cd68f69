"""The one table of strings, into which boxed text and errors are indexes."""

import threading
import weakref
from array import array

import numpy as np
from numpy.typing import NDArray

_PERMANENT = ("#DIV/0!", "#N/A", "#NUM!", "#REF!", "#VALUE!", "#UNKNOWN!")

_strings: list[str] = []
_indices: dict[str, int] = {}
_lowered = array("q")  # for each string, the index of its lower case; filled on demand
_lock = threading.RLock()
_leases: weakref.WeakSet["Lease"] = weakref.WeakSet()


class Lease:
    """Indexes stay valid while any lease is alive. The first new one after that frees them."""

    def __init__(self) -> None:
        with _lock:
            if not _leases:
                _start_afresh()
            _leases.add(self)

    def __deepcopy__(self, _: object) -> "Lease":
        return self


def index_of(text: str) -> int:
    if text not in _indices:
        with _lock:
            if text not in _indices:
                _strings.append(text)
                _indices[text] = len(_strings) - 1
    return _indices[text]


def text_at(index: int) -> str:
    return _strings[index]


def lowered(indices: NDArray[np.int64]) -> NDArray[np.int64]:
    """The indexes of the same strings in lower case."""
    with _lock:
        while len(_lowered) < len(_strings):
            _lowered.append(index_of(_strings[len(_lowered)].lower()))
        return np.frombuffer(_lowered, np.int64)[indices]


def _start_afresh() -> None:
    del _strings[:], _lowered[:]
    _indices.clear()
    for text in _PERMANENT:
        index_of(text)


_start_afresh()
