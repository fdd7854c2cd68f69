"""Timing, and the rows that every benchmark reports."""

import subprocess
import time
import tracemalloc
from dataclasses import dataclass


@dataclass
class Row:
    """One comparison. `target` is the least acceptable peer_seconds / seconds."""

    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None
    peak_mb: float | None = None
    note: str = ""


def best_of(work, repeats=3):
    """The shortest of several runs in seconds, and the last run's result."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return min(times), result


def peak_mb(work):
    """The most memory that Python and NumPy hold at once during the work."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def run_command(command, repeats=3):
    """The shortest wall time of a command in seconds, and its peak resident memory in MB."""
    timed = ["/usr/bin/time", "--format=%M", *map(str, command)]
    seconds, done = best_of(lambda: subprocess.run(timed, capture_output=True, text=True), repeats)
    if done.returncode > 1:
        raise RuntimeError(done.stderr)
    return seconds, int(done.stderr.split()[-1]) / 1000
