"""What the commands print, and the progress display."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO

from xlgmm import progress
from xlgmm.errors import printable

_PATIENCE_SECONDS = 1.5


def print_json(fields: dict[str, Any]) -> None:
    import json

    print(json.dumps(fields, allow_nan=False))


def print_sentences(sentences: Iterable[str], lead: str = "") -> None:
    import shutil
    import textwrap

    width = min(100, shutil.get_terminal_size().columns)
    for sentence in map(printable, sentences):
        wrapped = textwrap.fill(
            lead + sentence, width, subsequent_indent="  ", break_long_words=False
        )
        print(wrapped if sys.stdout.isatty() else lead + sentence)


@contextmanager
def showing_progress() -> Iterator[None]:
    """On a terminal, a progress bar once the work has taken a while."""
    if not sys.stderr.isatty():
        yield
        return
    import threading

    latest = ("Working", 0, 0)
    finished = threading.Event()

    def listen(stage: str, done: int, total: int) -> None:
        nonlocal latest
        latest = printable(stage), done, total

    def display() -> None:
        if finished.wait(_PATIENCE_SECONDS):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn()
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
            task, shown = bar.add_task(""), None
            while not finished.wait(0.1):
                stage, done, total = latest
                if (stage, total) != shown:
                    bar.remove_task(task)
                    task, shown = bar.add_task(stage, total=total or None), (stage, total)
                bar.update(task, completed=done)

    thread = threading.Thread(target=display, daemon=True)
    thread.start()

    def finish() -> None:
        finished.set()
        thread.join()

    try:
        with progress.listening(listen), redirect_stdout(_Output(sys.stdout, finish)):
            yield
    finally:
        finish()


class _Output:
    """Standard output, which takes the progress bar away before anything is printed."""

    def __init__(self, stream: TextIO, before_use: Callable[[], None]) -> None:
        self._stream, self._before_use = stream, before_use

    def __getattr__(self, name: str) -> Any:
        self._before_use()
        return getattr(self._stream, name)
