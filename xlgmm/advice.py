"""Advice that names a command-line option, for readers who have no command line.

A message is always worded for the command. The part that names an option passes through `advise`,
which tells any listener how to say it without one, and which options would follow the advice.
The message may then be joined to others, as any text may.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple


class Choice(NamedTuple):
    """One way to follow advice. An option of None goes back to its default, and `missing` adds
    to the markers that were given."""

    label: str
    options: dict[str, Any]


class ShownRow(NamedTuple):
    """A row of the user's file. One that is not `in_question` is there as a neighbour."""

    number: int
    cells: list[str]
    in_question: bool


class Advice(NamedTuple):
    plain: str
    choices: tuple[Choice, ...]
    rows: list[ShownRow]


_heard: ContextVar[dict[str, Advice] | None] = ContextVar("advice_heard", default=None)


def choice(label: str, **options: Any) -> Choice:
    return Choice(label, options)


def advise(
    text: str,
    plain: str | None = None,
    *choices: Choice,
    rows: Callable[[], list[ShownRow]] = list,
) -> str:
    """Returns `text`. `plain` says the same without an option, if `text` names any."""
    if (heard := _heard.get()) is not None:
        heard[text] = Advice(text if plain is None else plain, choices, rows())
    return text


@contextmanager
def listening() -> Iterator[dict[str, Advice]]:
    """All the advice that is given meanwhile, by its text."""
    token = _heard.set(heard := dict[str, Advice]())
    try:
        yield heard
    finally:
        _heard.reset(token)


def heard_so_far() -> dict[str, Advice]:
    heard = _heard.get()
    return {} if heard is None else heard
