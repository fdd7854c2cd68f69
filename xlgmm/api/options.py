"""The options that the public functions share, and the files that they write."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict

from xlgmm.advice import advise
from xlgmm.errors import XlgmmError
from xlgmm.mixture import Rule
from xlgmm.sheet import saving
from xlgmm.tables import RangeOptions, name_key

FilePath = str | PathLike[str]
OUTPUT_FOLDER = Path("output")
RESAMPLES = 1000
MAX_NAME = 100


def as_list(given: Any) -> list[str]:
    """An option that takes one value or several."""
    if given is None:
        return []
    return [str(given)] if isinstance(given, str | Real) else list(map(str, given))


class ReadOptions(TypedDict, total=False):
    column: str | Sequence[str] | None
    sheet: str | None
    header: int | None
    data_rows: str | None
    delimiter: str | None
    decimal: str | None
    encoding: str | None
    missing: str | Sequence[str]
    keep: str | Sequence[str] | None


class FitOptions(ReadOptions, total=False):
    k: int | str
    covariance: str
    init: Any
    starts: int | None
    iterations: int | None
    seed: int
    hard: bool
    standardize: bool
    log: bool | None
    plain: bool
    below: float | None
    above: float | None
    bins: str | None
    counts: Any
    by: Any
    shared: bool
    known: Any
    names: str | Sequence[str] | None
    each: bool
    test_k: bool
    cutoff: str | float | Sequence[str | float]
    grey: float
    bootstrap: int


@dataclass(frozen=True)
class Settings:
    """FitOptions with their defaults. docs/reference.md says what each does."""

    column: str | Sequence[str] | None = None
    sheet: str | None = None
    header: int | None = None
    data_rows: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    missing: str | Sequence[str] = ()
    keep: str | Sequence[str] | None = None
    k: int | str = "auto"
    covariance: str = "full"
    init: Any = "auto"
    starts: int | None = None
    iterations: int | None = None
    seed: int = 0
    hard: bool = False
    standardize: bool = False
    log: bool | None = None
    plain: bool = False
    below: float | None = None
    above: float | None = None
    bins: str | None = None
    counts: Any = None
    by: Any = None
    shared: bool = False
    known: Any = None
    names: str | Sequence[str] | None = None
    each: bool = False
    test_k: bool = False
    cutoff: str | float | Sequence[str | float] = "bayes"
    grey: float = 0.95
    bootstrap: int = 0

    @classmethod
    def of(cls, options: Any, **defaults: Any) -> "Settings":
        known = [option.name for option in fields(cls)]
        if unknown := set(options) - set(known):
            raise TypeError(f"There is no option {min(unknown)!r}; choose from {', '.join(known)}.")
        return cls(**defaults | options)

    @property
    def is_textbook(self) -> bool:
        """A start, a number of steps or hard assignment asks for one run of EM, and no more."""
        return self.plain or self.hard or self.iterations is not None or not self.is_searched

    @property
    def is_searched(self) -> bool:
        return isinstance(self.init, str) and self.init == "auto"

    @property
    def rule(self) -> Rule:
        """As with any option that is repeated, the last one counts."""
        return Rule.parse(as_list(self.cutoff)[-1])

    @property
    def class_names(self) -> tuple[str, ...]:
        given = self.names.split(",") if isinstance(self.names, str) else as_list(self.names)
        return tuple(" ".join(name.split()) for name in given)

    @property
    def ranges(self) -> RangeOptions:
        return RangeOptions(self.below, self.above, self.bins)

    def __post_init__(self) -> None:
        if not 0.5 <= self.grey < 1:
            option = advise("--grey is", "The grey zone takes")
            raise XlgmmError(f"{option} a probability from 0.5 to below 1, not {self.grey}.")
        if self.bootstrap < 0:
            raise XlgmmError("--bootstrap is a number of resamples, or 0 for no intervals.")
        if self.shared and self.by is None:
            raise XlgmmError("--shared needs --by, to name the column of the groups.")
        if self.hard and (self.shared or self.known is not None or self.test_k):
            raise XlgmmError("--shared, --known and --test-k need ordinary EM; leave out --hard.")
        names = self.class_names
        if "" in names or len(set(map(name_key, names))) < len(names):
            example = advise("--names Negative,Positive", "Negative, Positive")
            raise XlgmmError(f"Give each class a name of its own, as in {example}.")
        if max(map(len, names), default=0) > MAX_NAME:
            raise XlgmmError(f"A class's name takes up to {MAX_NAME} characters; shorten it.")


@dataclass(frozen=True)
class DefaultName:
    """A name that the user did not choose, and that may be another run's too."""

    path: Path


@dataclass(frozen=True)
class Target:
    """A file to write. It is checked when it is made, so that a refusal comes before the work."""

    path: Path
    force: bool
    inputs: tuple[Path, ...]
    may_be_numbered: bool = False

    @classmethod
    def of(
        cls, path: FilePath | DefaultName, suffixes: Sequence[str], force: bool, *sources: Any
    ) -> "Target":
        inputs = tuple(Path(source) for source in sources if isinstance(source, str | PathLike))
        if isinstance(path, DefaultName):
            if not force:
                saving.check_folder(path.path.parent / "new")
                return cls(path.path, force, inputs, may_be_numbered=True)
            path = path.path
        target = cls(Path(path), force, inputs)
        if target.suffix not in suffixes:
            raise XlgmmError(
                f"Cannot write {path}: give it a name that ends in {' or '.join(suffixes)}."
            )
        # A table cannot carry a seal, but may be replaced by the very same bytes.
        unsealed = not saving.can_seal(target.suffix)
        saving.check_target(target.path, force=force or unsealed, inputs=inputs)
        return target

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def write(self, content: bytes) -> Path:
        if self.may_be_numbered:
            return saving.save_beside(content, self.path)
        saving.save(content, self.path, force=self.force, inputs=self.inputs)
        return self.path


def default_output(data: Any, ending: str) -> DefaultName:
    named = isinstance(data, str | PathLike) and data != "-"
    return DefaultName(OUTPUT_FOLDER / f"{Path(data).stem if named else 'data'}{ending}")
