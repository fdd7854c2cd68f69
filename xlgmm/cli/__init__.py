"""The `xlgmm` command: arguments in, text out. Nothing heavy is imported until a command runs."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Sequence

from xlgmm import __version__
from xlgmm.cli import commands, verify
from xlgmm.cli.terminal import print_json, showing_progress
from xlgmm.errors import XlgmmError, printable

BAD_INPUT, INTERRUPTED = 2, 130
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

COMMANDS = {
    **commands.COMMANDS,
    "verify": commands.Command(
        "Check a mixture spreadsheet, and point at the cells that are wrong.",
        "homework.xlsx --annotate marked.xlsx",
        verify.add_arguments,
        verify.run,
    ),
}


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="xlgmm",
        description="Gaussian mixtures as live Excel workbooks, and a checker for hand-built ones.",
        epilog="Exit status: 0 done or passed, 1 verify found errors, 2 bad input, 3 verify could "
        "not decide.",
    )
    top.add_argument("--version", action="version", version=f"xlgmm {__version__}")
    choices = top.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        own = choices.add_parser(
            name,
            help=command.summary,
            description=command.summary,
            epilog=f"Example: xlgmm {name} {command.example}",
        )
        command.add_arguments(own)
        own.add_argument("--json", action="store_true", help="print one JSON object, and no more")
        own.add_argument(
            "--force", action="store_true", help="replace a file that may hold someone's work"
        )
        own.set_defaults(run=command.run)
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        try:
            return _run(sys.argv[1:] if arguments is None else arguments)
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        print("xlgmm: Stopped.", file=sys.stderr)
        return INTERRUPTED
    except OSError as error:
        if not isinstance(error, BrokenPipeError) and error.errno not in _NO_ROOM:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python flushes again
        if isinstance(error, BrokenPipeError):  # as in `xlgmm ... | head`
            return 0
        print(
            f"xlgmm: Cannot write the output ({error.strerror}); free some space.", file=sys.stderr
        )
        return BAD_INPUT


def _run(arguments: Sequence[str]) -> int:
    args = parser().parse_args(arguments or ["--help"])
    try:
        with showing_progress():
            return args.run(args) or 0
    except (XlgmmError, MemoryError) as error:
        message = str(error) if isinstance(error, XlgmmError) else "Out of memory; use fewer rows."
        print(f"xlgmm: {printable(message)}", file=sys.stderr)
        if args.json:
            print_json({"error": message})
        return BAD_INPUT
