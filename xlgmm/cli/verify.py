"""The verify command, for one workbook or a pile of them."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlgmm.cli.arguments import add_option, given
from xlgmm.cli.terminal import print_json

if TYPE_CHECKING:
    from xlgmm.api.verify import Result

_STATUS = {"unreadable": 2, "fail": 1, "inconclusive": 3, "pass": 0}  # the gravest first
_HINTS = {
    "data": "the data, such as Sheet1!A2:A31",
    "weights": "the starting weights, such as B2:B3 or H5,K5",
    "means": "the starting means",
    "sds": "the starting standard deviations",
    "variances": "the starting variances",
}
_READING = {
    "sheet": ("NAME", "the sheet to read"),
    "data-rows": ("ROWS", "the rows of data, as in 3-20,23-52"),
    "delimiter": ("MARK", "what separates the columns"),
    "decimal": ("MARK", "the decimal mark: . or ,"),
    "encoding": ("NAME", "of a text file, such as cp1252"),
    "counts": ("COLUMN", "the column that says how often each value occurs"),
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
    parser.add_argument(
        "--repair",
        metavar="FILE",
        help="write a copy with the faulty cells corrected; for several books, a folder of copies",
    )
    parser.add_argument("--marks", metavar="FILE", help="write a workbook with a row for each book")
    group = parser.add_argument_group("the data that the sheet should hold")
    group.add_argument("--expect", metavar="DATA", help="a CSV, TSV, xlsx, xls or ods file")
    add_option(group, "-c", "--column", action="append", metavar="NAME", help="may be repeated")
    add_option(group, "--header", type=int, metavar="ROW", help="the row of names, or 0 for none")
    add_option(
        group, "--missing", action="append", metavar="TEXT", help="skip cells with this text"
    )
    for name, (metavar, meaning) in _READING.items():
        add_option(group, f"--{name}", metavar=metavar, help=meaning)
    hints = parser.add_argument_group("where to look, if the check cannot find the fit by itself")
    for name, meaning in _HINTS.items():
        hints.add_argument(f"--{name}", metavar="CELLS", help=meaning)


def run(args: Namespace) -> int:
    from xlgmm.api.verify_all import books_in, verify_all

    options = given(args)
    patterns = options.pop("books")
    # A wildcard gives the same form of output however many files it matches.
    is_one = {book for pattern in patterns for book in books_in(pattern)} == {Path(patterns[0])}
    results = [_one(Path(patterns[0]), options)] if is_one else verify_all(patterns, **options)
    verdicts = {result.verdict for result in results}
    if args.json:
        files = [{"file": str(result.file), **_fields(result)} for result in results]
        verdict = "fail" if "fail" in verdicts else "pass" if verdicts == {"pass"} else None
        fields = _fields(results[0]) if is_one else {"verdict": verdict or "inconclusive"}
        fields |= {} if is_one else {"files": files}
        print_json(fields | ({"marks": args.marks} if args.marks else {}))
    else:
        from xlgmm.cli.verdicts import print_report, print_summary

        if is_one:
            print_report(results[0], args.marks)
        else:
            print_summary(results, args.annotate, args.repair, args.marks)
    return next(status for verdict, status in _STATUS.items() if verdict in verdicts)


def _one(book: Path, options: dict[str, Any]) -> "Result":
    from xlgmm.api.verify import verify_one
    from xlgmm.api.verify_all import copies_in

    for name, ending in (("annotate", "checked"), ("repair", "repaired")):
        copy = options[name]
        if copy and (Path(copy).is_dir() or not Path(copy).suffix or copy.endswith(("/", os.sep))):
            options[name] = copies_in([book], copy, ending)[book]
    return verify_one(book, **options)


def _fields(result: "Result") -> dict[str, Any]:
    if not result.report:
        nothing: dict[str, Any] = {"verdict": "inconclusive", "n": None, "k": None, "findings": []}
        return nothing | {"error": result.error}
    copy = {"annotated": str(result.annotated)} if result.annotated else {}
    return _finite(result.report.to_dict()) | copy


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, and a broken sheet can hold either."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and value - value != 0 else value
