"""A time limit that every long loop of a calculation can see."""

import time
from contextvars import ContextVar

from xlgmm.errors import XlgmmError

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


class OutOfTimeError(XlgmmError):
    """The calculation went on past its deadline."""


class Deadline:
    """Within `with`, `check_time` raises once `time.monotonic()` has passed the moment.

    None leaves an enclosing deadline in force.
    """

    def __init__(self, moment: float | None) -> None:
        self._moment = _deadline.get() if moment is None else moment

    def __enter__(self) -> None:
        self._token = _deadline.set(self._moment)

    def __exit__(self, *_: object) -> None:
        _deadline.reset(self._token)


def check_time() -> None:
    if (moment := _deadline.get()) is not None and time.monotonic() > moment:
        raise OutOfTimeError("The workbook's formulas take too long to calculate.")
