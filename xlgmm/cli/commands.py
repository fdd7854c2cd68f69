"""Every command but verify: each is a thin wrapper over the function of its name."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from typing import Any, NamedTuple

import xlgmm
from xlgmm.cli import arguments
from xlgmm.cli.arguments import add_option, given
from xlgmm.cli.terminal import print_json, print_sentences
from xlgmm.errors import printable


class Command(NamedTuple):
    summary: str
    example: str
    add_arguments: Callable[[ArgumentParser], None]
    run: Callable[[Namespace], int | None]


def _show(result: Any, args: Namespace) -> None:
    fields = result.to_dict()
    if args.json:
        print_json(fields)
        return
    if result.findings:
        print_sentences(result.findings)
        print()
    print(*result.tables(), sep="\n\n")
    if fields["notes"] or fields["warnings"]:
        print()
    print_sentences(fields["notes"], "Note: ")
    print_sentences(fields["warnings"], "Warning: ")
    written = [result.output, *map(vars(args).get, ("save", "plot", "report"))]
    if any(written):
        print("\nWrote", printable(" and ".join(str(path) for path in written if path)))


def _fit_arguments(parser: ArgumentParser) -> None:
    arguments.add_fit_options(parser, resamples="0, or 1000 with --shared or --report")
    add_option(parser, "--hard", action="store_true", help="give each row to one cluster only")


def _build_arguments(parser: ArgumentParser) -> None:
    arguments.add_fit_options(parser, resamples="1000")
    arguments.add_output(parser, "output/DATA-gmm.xlsx")
    add_option(parser, "--layout", choices=["analyst", "walkthrough"], help="default: analyst")
    add_option(
        parser,
        "--spare",
        type=int,
        metavar="N",
        help="empty rows for more data (default: 100 or more)",
    )


def _template_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-k", type=int, required=True, metavar="N", help="the number of clusters")
    arguments.add_output(parser, "output/template-kN.xlsx")
    add_option(
        parser, "--rows", type=int, metavar="N", help="room for so many values (default: 5000)"
    )
    add_option(
        parser,
        "--counts",
        action=BooleanOptionalAction,
        help="have a column for frequencies (default), or none",
    )
    arguments.add_model_options(parser)


def _template(args: Namespace) -> None:
    path = xlgmm.template(**given(args))
    if args.json:
        print_json({"k": args.k, "output": str(path)})
    else:
        print(
            printable(f"Wrote {path}."),
            "Paste your values into the Value column of its Data sheet.",
        )


def _add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="a .json from fit --save, or one of xlgmm's workbooks"
    )
    arguments.add_data(parser)


def _predict_arguments(parser: ArgumentParser) -> None:
    _add_model(parser)
    arguments.add_output(
        parser, "output/DATA-predicted.csv, or .xlsx for a spreadsheet; - prints CSV"
    )
    arguments.add_keep(parser)
    add_option(
        parser, "--against", metavar="MODEL", help="add the log-likelihood ratio to this model"
    )


def _predict(args: Namespace) -> None:
    from xlgmm.api.predicting import predicted

    options = given(args)
    to_screen = options.get("output") == "-"
    if to_screen:
        del options["output"]
    prediction = predicted(**options, by_default=not to_screen)
    summary = prediction.summary()
    if args.json:
        print_json(summary | {"rows": prediction.rows()})
    elif to_screen:
        content = prediction.content(".csv")
        if sys.stdout.isatty():
            print(*map(printable, content.decode("utf-8-sig").expandtabs().splitlines()), sep="\n")
        else:
            sys.stdout.buffer.write(content)
        for note in prediction.notes:
            print(printable(note), file=sys.stderr)
    else:
        for part in summary.get("fits", [summary]):
            _print_scored(part, f" of {part['columns'][0]}" * ("fits" in summary))
        print_sentences(prediction.notes, "Note: ")
        print(printable(f"Wrote {prediction.output}"))


def _print_scored(summary: dict[str, Any], subject: str) -> None:
    totals = zip(summary["names"], summary.get("calls", summary["counts"]), strict=True)
    counts = ", ".join(f"{count:,} in {name}" for name, count in totals)
    print(printable(f"Scored {summary['n']:,} rows{subject}: {counts}."))
    flags = "In a grey zone: {grey:,}. Anomalies: {anomalies:,}, of them outliers: {outliers:,}."
    print(flags.format(**summary))
    if (ratio := summary.get("mean_log_likelihood_ratio")) is not None:
        print(f"Mean log-likelihood ratio: {ratio:.4f} (above 0 favours the first model).")


def _adapt_arguments(parser: ArgumentParser) -> None:
    _add_model(parser)
    arguments.add_output(parser, "output/DATA-adapted.json")
    add_option(
        parser,
        "--relevance",
        type=float,
        metavar="R",
        help="new rows in a cluster that move its mean halfway (default: 16)",
    )


def _adapt(args: Namespace) -> None:
    from xlgmm.api.options import default_output
    from xlgmm.api.predicting import adapted

    options = given(args)
    options.setdefault("output", default_output(args.data, "-adapted.json"))
    model, path = adapted(**options)
    parameters = model.parameters()
    if args.json:
        print_json(parameters | {"output": str(path)})
        return
    centre = "median" if model.log else "mean"
    for j, means in zip(model.population.curve_places, model.mixture.means, strict=True):
        name = printable(model.population.cluster_name(j, capital=True))
        print(f"{name}: {centre}", ", ".join(f"{x:.6g}" for x in model.to_units(means)))
    print(printable(f"Wrote {path}"))


COMMANDS = {
    "example": Command(
        "Write the eight-point walkthrough, and compare it with the article.",
        "-o eight-point.xlsx",
        lambda parser: arguments.add_output(parser, "output/eight-point.xlsx"),
        lambda args: _show(xlgmm.example(**given(args)), args),
    ),
    "fit": Command(
        "Fit a mixture, and print its clusters and cutoffs.",
        "faithful.csv -c waiting --save model.json",
        _fit_arguments,
        lambda args: _show(xlgmm.fit(**given(args)), args),
    ),
    "build": Command(
        "Fit a mixture, and write a workbook whose formulas do the same fit.",
        "faithful.csv -c waiting",
        _build_arguments,
        lambda args: _show(xlgmm.build(**given(args)), args),
    ),
    "predict": Command(
        "Add probabilities, a cluster and an anomaly flag to each row of new data.",
        "model.json new.csv -o scored.xlsx",
        _predict_arguments,
        _predict,
    ),
    "adapt": Command(
        "Move a saved model's means towards a small new batch.",
        "model.json batch.csv -o adapted.json",
        _adapt_arguments,
        _adapt,
    ),
    "template": Command(
        "Write an empty workbook that fits whatever is pasted into it.",
        "-k 3 --rows 5000",
        _template_arguments,
        _template,
    ),
}
