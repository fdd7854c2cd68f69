"""The options that several commands share. One that is left out keeps the Python default."""

import argparse
from typing import Any


def add_option(group: Any, *flags: str, **details: Any) -> None:
    group.add_argument(*flags, default=argparse.SUPPRESS, **details)


def given(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments as keywords for the function of the command's name."""
    options = {name: value for name, value in vars(args).items() if name not in ("run", "json")}
    if "known" in options and not options.get("each"):
        options["known"] = options["known"][-1]
    return options


def add_output(parser: argparse.ArgumentParser, default: str) -> None:
    add_option(
        parser, "-o", "--output", metavar="FILE", help=f"where to write (default: {default})"
    )


def add_keep(parser: argparse.ArgumentParser) -> None:
    add_option(
        parser,
        "--keep",
        action="append",
        metavar="COLUMN",
        help="carry along only this other column; may be repeated (default: all that are visible)",
    )


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", metavar="DATA", help="a CSV, TSV, xlsx, xls or ods file, or - for standard input"
    )
    group = parser.add_argument_group("reading the data")
    add_option(
        group,
        "-c",
        "--column",
        action="append",
        metavar="NAME",
        help="the column to use; repeat it for several",
    )
    add_option(group, "--sheet", metavar="NAME", help="the sheet to read")
    add_option(group, "--header", type=int, metavar="ROW", help="the row of names, or 0 for none")
    add_option(group, "--data-rows", metavar="ROWS", help="the rows of data, as in 3-20,23-52")
    add_option(group, "--delimiter", metavar="MARK", help="what separates the columns")
    add_option(group, "--decimal", metavar="MARK", help="the decimal mark: . or ,")
    add_option(group, "--encoding", metavar="NAME", help="of a text file, such as cp1252")
    add_option(
        group,
        "--missing",
        action="append",
        metavar="TEXT",
        help="skip cells that hold this text; may be repeated",
    )


def add_model_options(group: Any) -> None:
    add_option(
        group, "--covariance", metavar="SHAPE", help="full (default), tied, diag, spherical or auto"
    )
    add_option(
        group,
        "--log",
        action=argparse.BooleanOptionalAction,
        help="fit the natural logarithms, or do not; results stay in the data's units",
    )
    add_option(
        group,
        "--cutoff",
        action="append",
        metavar="RULE",
        help="bayes (default), equal-density, mean+3sd, specificity:0.99, posterior:0.9, or a "
        "number to judge",
    )
    add_option(group, "--names", metavar="A,B", help="what to call the classes, from low to high")
    add_option(
        group,
        "--grey",
        type=float,
        metavar="P",
        help="a value is grey where no class is this probable (default: 0.95)",
    )


def add_fit_options(parser: argparse.ArgumentParser, resamples: str) -> None:
    add_data(parser)
    group = parser.add_argument_group("the model")
    add_option(
        group,
        "-k",
        type=_clusters,
        metavar="N",
        help="the number of clusters, or auto (default) to choose by BIC",
    )
    add_model_options(group)
    add_option(
        group,
        "--plain",
        action="store_true",
        help="the textbook fit: no piles, outliers, chosen scale or joined clusters",
    )
    add_option(group, "--below", type=float, metavar="X", help="X or less stands for <X")
    add_option(group, "--above", type=float, metavar="X", help="X or more stands for >X")
    add_option(
        group, "--bins", metavar="WHAT", help="each number is a bin's upper, lower or middle"
    )
    add_option(group, "--counts", metavar="COLUMN", help="how often each row occurs, or its share")
    add_option(group, "--by", metavar="COLUMN", help="fit each group on its own")
    add_option(
        group,
        "--shared",
        action="store_true",
        help="with --by: one set of clusters and cutoffs, and weights for each group",
    )
    add_option(
        group,
        "--known",
        action="append",
        metavar="COLUMN",
        help="the class of each known sample, and blanks for the others",
    )
    add_option(group, "--each", action="store_true", help="fit each -c column on its own")
    add_option(
        group,
        "--test-k",
        action="store_true",
        help="test k against k + 1 by the bootstrap; without -k, the tests choose k",
    )
    add_option(
        group,
        "--bootstrap",
        type=int,
        metavar="N",
        help=f"resamples for 95%% intervals, or 0 for none (default: {resamples})",
    )
    add_option(
        group,
        "--standardize",
        action="store_true",
        help="make spherical clusters round in standard units",
    )

    group = parser.add_argument_group("the search")
    add_option(
        group,
        "--init",
        metavar="START",
        help="auto (default), even, article, quantiles, kmeans++, means:50,80, labels:COLUMN "
        "or a model file",
    )
    add_option(group, "--starts", type=int, metavar="N", help="how many random starts to try")
    add_option(group, "--iterations", type=int, metavar="N", help="stop after N plain EM steps")
    add_option(
        group, "--seed", type=int, metavar="N", help="for the starts and the bootstrap (default: 0)"
    )

    add_keep(parser)
    add_option(parser, "--save", metavar="MODEL.json", help="write the model, for predict")
    add_option(parser, "--plot", metavar="FILE", help="write a picture: .png, .svg or .pdf")
    add_option(parser, "--report", metavar="FILE.html", help="write a page for a paper or a file")


def _clusters(text: str) -> int | str:
    if text != "auto" and not text.isdecimal():
        raise argparse.ArgumentTypeError(f"give a whole number of clusters or auto, not {text!r}")
    return text if text == "auto" else int(text)
