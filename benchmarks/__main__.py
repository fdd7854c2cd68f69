"""Every benchmark, as a Markdown table: python -m benchmarks [--quick] [NAME ...]"""

import argparse
import importlib

SUITES = ("engine", "workbooks", "edits", "tables", "verify", "commands", "page")


def seconds(value):
    return "" if value is None else f"{value * 1000:.3g} ms" if value < 1 else f"{value:.3g} s"


def cells(row):
    ratio = row.peer_seconds and row.peer_seconds / row.seconds
    target = ""
    if row.target:
        target = f"{row.target:g}" + ("" if ratio and ratio >= row.target else " (missed)")
    return [
        row.work,
        seconds(row.seconds),
        row.peer,
        seconds(row.peer_seconds),
        "" if not ratio else f"{ratio:.0f}" if ratio >= 100 else f"{ratio:.3g}",
        target,
        "" if row.peak_mb is None else f"{row.peak_mb:.0f}",
        row.note,
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="NAME", help=", ".join(SUITES))
    parser.add_argument("--quick", action="store_true", help="small inputs only")
    args = parser.parse_args()
    for name in args.suites or SUITES:
        print(f"\n## {name.capitalize()}\n")
        print("| Work | xlgmm | Peer | Peer's time | Ratio | Target | Peak MB | Note |")
        print("| --- | ---: | --- | ---: | ---: | ---: | ---: | --- |")
        for row in importlib.import_module(f"benchmarks.{name}").measure(args.quick):
            print("|", " | ".join(cells(row)), "|", flush=True)


main()
