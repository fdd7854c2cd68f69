"""The verify command, for one workbook or a pile of them."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xlgmm
from xlgmm.cli.terminal import print_json
from xlgmm.errors import XlgmmError

if TYPE_CHECKING:
    from xlgmm.api.verify import Report

_STATUS = {"unreadable": 2, "fail": 1, "inconclusive": 3, "pass": 0}  # the gravest first
_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_HINTS = {
    "data": "the data, such as Sheet1!A2:A31",
    "weights": "the starting weights, such as B2:B3 or H5,K5",
    "means": "the starting means",
    "sds": "the starting standard deviations",
    "variances": "the starting variances",
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "books", nargs="+", metavar="BOOK", help="xlsx, xlsm, xls or ods files, or a folder of them"
    )
    parser.add_argument(
        "--annotate",
        metavar="FILE",
        help="write a copy with the faulty cells marked; for several books, a folder of copies",
    )
    hints = parser.add_argument_group("where to look, if the check cannot find the fit by itself")
    for name, meaning in _HINTS.items():
        hints.add_argument(f"--{name}", metavar="CELLS", help=meaning)


def run(args: Namespace) -> int:
    books = list(dict.fromkeys(book for pattern in args.books for book in _expand(pattern)))
    # A wildcard gives the same form of output however many files it matches.
    if books == [Path(args.books[0])]:
        return _run_one(books[0], args)
    return _run_several([book for book in books if not book.name.startswith("~$")] or books, args)


def _run_one(book: Path, args: Namespace) -> int:
    copy = Path(args.annotate) if args.annotate else None
    if copy and (copy.is_dir() or args.annotate.endswith(("/", os.sep))):
        report, copy = _verify_into(book, _copies([book], copy)[book], [book], args)
    else:
        report = xlgmm.verify(book, annotate=copy, force=args.force, **_hints(args))
    if args.json:
        print_json(_fields(report, copy))
    else:
        from xlgmm.cli.verdicts import print_report

        print_report(book, report, copy)
    return _STATUS[report.verdict]


def _run_several(books: list[Path], args: Namespace) -> int:
    folder = Path(args.annotate) if args.annotate else None
    if folder and (folder.is_file() or folder.suffix.lower() in _SUFFIXES):
        raise XlgmmError("With several workbooks, give --annotate a folder for the copies.")
    copies = _copies(books, folder) if folder else {}
    outcomes: dict[Path, Report | str] = {}
    for book in books:
        try:
            if book in copies:
                outcomes[book], copies[book] = _verify_into(book, copies[book], books, args)
            else:
                outcomes[book] = xlgmm.verify(book, force=args.force, **_hints(args))
        except XlgmmError as error:
            outcomes[book] = str(error)
        except Exception as error:  # a fault of our own must not cost the other files' results
            outcomes[book] = f"xlgmm failed on this file ({error!r}); run it alone for the details."

    verdicts = {"unreadable" if isinstance(o, str) else o.verdict for o in outcomes.values()}
    if args.json:
        files = [
            {"file": str(book), **_fields(outcome, copies.get(book))}
            for book, outcome in outcomes.items()
        ]
        verdict = "fail" if "fail" in verdicts else "pass" if verdicts == {"pass"} else None
        print_json({"verdict": verdict or "inconclusive", "files": files})
    else:
        from xlgmm.cli.verdicts import print_summary

        print_summary(outcomes, folder)
    return next(status for verdict, status in _STATUS.items() if verdict in verdicts)


def _verify_into(
    book: Path, copy: Path, books: list[Path], args: Namespace
) -> tuple["Report", Path]:
    from xlgmm.api.verify import verify_into

    return verify_into(book, copy, args.force, books, **_hints(args))


def _hints(args: Namespace) -> dict[str, Any]:
    return {name: cells for name in _HINTS if (cells := getattr(args, name))}


def _expand(pattern: str) -> list[Path]:
    """The files that an argument means. Windows shells leave wildcards to the program."""
    import glob

    path = Path(pattern)
    try:
        if path.is_dir():
            found = [file for file in path.iterdir() if file.suffix.lower() in _SUFFIXES]
        elif path.exists():
            return [path]
        else:
            literal_brackets = pattern.replace("[", "[[]")
            found = list(map(Path, glob.glob(literal_brackets, recursive=True)))  # noqa: PTH207
    except OSError:
        return [path]  # the reader says what is wrong with it
    return sorted(found) or [path]


def _copies(books: list[Path], folder: Path) -> dict[Path, Path]:
    """A different name for each book's copy, also when all are called homework.xlsx."""
    copies: dict[Path, Path] = {}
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
        copies[book] = folder / f"{name}-checked{suffix}"
    return copies


def _fields(outcome: "Report | str", copy: Path | None) -> dict[str, Any]:
    if isinstance(outcome, str):
        return {"verdict": "inconclusive", "n": None, "k": None, "findings": [], "error": outcome}
    return _finite(outcome.to_dict()) | ({"annotated": str(copy)} if copy else {})


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, and a broken sheet can hold either."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and value - value != 0 else value
