"""Check a pile of workbooks, such as a class's homework."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from xlgmm.api.marks import Result, is_marks, write_marks
from xlgmm.api.options import DefaultName, FilePath, Target
from xlgmm.api.verify import Checker, VerifyOptions
from xlgmm.errors import XlgmmError

_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def verify_all(
    books: FilePath | Iterable[FilePath],
    *,
    annotate: FilePath | None = None,
    repair: FilePath | None = None,
    expect: Any = None,
    marks: FilePath | None = None,
    force: bool = False,
    **options: Unpack[VerifyOptions],
) -> list[Result]:
    """`verify` for files, folders and wildcards. `annotate` and `repair` name folders.

    A file that cannot be checked has an `error` in place of its `report`, and costs no other.
    """
    patterns = [books] if isinstance(books, str | PathLike) else books
    found = list(dict.fromkeys(book for pattern in patterns for book in books_in(pattern)))
    found = [book for book in found if not book.name.startswith("~$")] or found
    if not found:
        raise XlgmmError("Name at least one workbook to check.")
    marked, mended = copies_in(found, annotate, "checked"), copies_in(found, repair, "repaired")
    table = None if marks is None else Target.of(marks, [".xlsx"], force, *found, expect)
    checker = Checker.of(expect, force, found, options)
    results = [result_of(checker, book, marked.get(book), mended.get(book)) for book in found]
    write_marks(table, results)
    return results


def result_of(checker: Checker, book: Path, *copies: DefaultName | None) -> Result:
    try:
        return checker.run(book, *copies)
    except XlgmmError as error:
        return Result(book, error=str(error))
    except Exception as error:  # a fault of our own must not cost the other files' results
        said = f"xlgmm failed on this file ({error!r}); run it alone for the details."
        return Result(book, error=said)


def books_in(pattern: FilePath) -> list[Path]:
    """The files that an argument means. Windows shells leave wildcards to the program."""
    import glob

    path = Path(pattern)
    try:
        if path.is_dir():
            found = [file for file in path.iterdir() if file.suffix.lower() in _SUFFIXES]
        elif path.exists():
            return [path]
        else:
            literal_brackets = str(pattern).replace("[", "[[]")
            found = list(map(Path, glob.glob(literal_brackets, recursive=True)))  # noqa: PTH207
    except OSError:
        return [path]  # the reader says what is wrong with it
    return sorted(file for file in found if not is_marks(file)) or [path]


def copies_in(books: list[Path], folder: FilePath | None, ending: str) -> dict[Path, DefaultName]:
    """A different name for each book's copy, also when all are called homework.xlsx."""
    if folder is None:
        return {}
    if Path(folder).is_file() or Path(folder).suffix.lower() in _SUFFIXES:
        raise XlgmmError("With several workbooks, give --annotate and --repair a folder.")
    copies: dict[Path, DefaultName] = {}
    stems = [book.stem.lower() for book in books]
    taken = set()
    for book in books:
        is_shared = stems.count(book.stem.lower()) > 1
        stem = name = f"{book.absolute().parent.name}-{book.stem}" if is_shared else book.stem
        number = 1
        while name.lower() in taken:
            number += 1
            name = f"{stem}-{number}"
        taken.add(name.lower())
        suffix = ".xlsm" if book.suffix.lower() == ".xlsm" else ".xlsx"
        copies[book] = DefaultName(Path(folder, f"{name}-{ending}{suffix}"))
    return copies
