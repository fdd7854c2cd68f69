"""What joins xlgmm's calls to the worker: progress goes out, and a wish to stop comes in."""

import json
import time
from collections.abc import Awaitable, Callable
from tempfile import NamedTemporaryFile

from pyodide.ffi import can_run_sync, run_sync

from xlgmm.browser.calls import reply_to

_SECONDS_BETWEEN_REPORTS = 0.05


def warm_up() -> None:
    """A first answer would otherwise wait for libraries to load, and for their compilation."""
    with NamedTemporaryFile("w", suffix=".csv") as file:
        print("x", *(1, 2, 2.5, 4, 11, 12, 12.5, 15), sep="\n", file=file, flush=True)
        reply_to("explore", json.dumps({"file": file.name, "options": {}}), lambda *_: None)


def reply(
    name: str,
    arguments: str,
    report: Callable[[str, int, int], None],
    should_stop: Callable[[], Awaitable[bool]],
) -> str | None:
    """None if it was stopped. Only a browser that can suspend WebAssembly lets it hear of that."""
    reported = time.monotonic()

    def listen(stage: str, done: int, total: int) -> None:
        nonlocal reported
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
            report(stage, done, total)
            if can_run_sync() and run_sync(should_stop()):
                raise KeyboardInterrupt
            reported = time.monotonic()

    try:
        return reply_to(name, arguments, listen)
    except KeyboardInterrupt:
        return None
