"""What the calculator and the writer need to know about a function."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import TypeVar

from xlgmm.sheet.arrays import Array, numbers
from xlgmm.sheet.formula import MAX_ARGUMENTS, FormulaError

Typed = Callable[[Array, int], Array]
Compute = TypeVar("Compute", bound=Callable[..., Array])


MAX_RANGE = 20_000_000
_AT_ONCE = 4_000_000


class SplitNeededError(Exception):
    """Formulas worked out together differ in the shape of a value, or together are too large."""


def afford(formulas: int, size: float) -> None:
    if formulas > 1 and formulas * size > _AT_ONCE:
        raise SplitNeededError
    if size > MAX_RANGE:
        raise FormulaError(f"a range or an array spans more than {MAX_RANGE:,} cells")


class Takes(Enum):
    """How an argument is evaluated in a formula that was not entered as an array."""

    VALUE = "v"  # a range is cut to one cell, unless an enclosing ARRAY argument prevents it
    CONDITIONAL = "c"  # a range is cut to one cell even inside an ARRAY argument, as in IF
    RANGE = "r"  # a range stays whole, but arithmetic on one is still cut
    BRANCH = "b"  # one of the results among which IF and its like choose; it may be a reference
    ARRAY = "a"  # everything inside is evaluated as an array


ELEMENTWISE = frozenset({Takes.VALUE, Takes.CONDITIONAL, Takes.BRANCH})


@dataclass(frozen=True)
class Function:
    """`compute` maps arrays to an array. Their last two axes are the rows and columns of a value,
    and the first two run over the cells of a filled block. It is None where the evaluator
    itself does the work. One that `coerces` skips all but the numbers in a range, yet converts
    a single value that is typed or calculated. `typed` is any other rule for such a value, and
    is also given its position.
    Excel puts @ before one that `spills` in an ordinary formula, since it may give many values.
    """

    compute: Callable[..., Array] | None
    signature: tuple[Takes, ...]
    repeated: tuple[Takes, ...]
    least: int
    prefix: str
    coerces: bool
    spills: bool
    typed: Typed | None

    @property
    def most(self) -> int:
        return MAX_ARGUMENTS if self.repeated else len(self.signature)

    def takes(self, position: int) -> Takes:
        extra = position - len(self.signature)
        return self.signature[position] if extra < 0 else self.repeated[extra % len(self.repeated)]


FUNCTIONS: dict[str, Function] = {}


def as_number(value: Array, _: int) -> Array:
    return numbers(value)


def define(
    names: str,
    arguments: str,
    compute: Callable[..., Array] | None,
    coerces: bool = False,
    spills: bool = False,
    typed: Typed | None = None,
) -> None:
    """`arguments` has a letter of Takes for each: required ones, "?" optional ones, "*" repeats."""
    fixed, _, repeated = arguments.partition("*")
    required, _, optional = fixed.partition("?")
    signature, tail = tuple(map(Takes, required + optional)), tuple(map(Takes, repeated))
    typed = typed or (as_number if coerces else None)
    for spelling in names.split():
        name = spelling.removeprefix("_xlfn.").removeprefix("_xlws.")
        prefix = spelling.removesuffix(name)
        FUNCTIONS[name] = Function(
            compute, signature, tail, len(required), prefix, coerces, spills, typed
        )


def function(
    names: str, arguments: str, coerces: bool = False, spills: bool = False
) -> Callable[[Compute], Compute]:
    def register(compute: Compute) -> Compute:
        define(names, arguments, compute, coerces, spills)
        return compute

    return register
