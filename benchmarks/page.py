"""The built page in Chromium, timed from a user's action to what they then see."""

import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import Row
from tests.page.visit import ROOT, Visit, chromium
from xlgmm.browser import limits

FITS = 50
# Timed inside the page, to the frame after the element changes, so that no driver's delay counts.
_WATCH = """([selector, action]) => {
    const text = () => document.querySelector(selector)?.textContent;
    window.taken = new Promise((resolve) => addEventListener(action, async () => {
        const [began, before] = [performance.now(), text()];
        while (text() === before && !document.querySelector("[role=alert] .notice"))
            await new Promise(requestAnimationFrame);
        resolve((performance.now() - began) / 1000);
    }, { once: true, capture: true }));
}"""


def timed(visit, selector, action, act):
    visit.page.evaluate(_WATCH, [selector, action])
    act()
    seconds = visit.page.evaluate("taken")
    visit.settle()
    assert not visit.alert.count(), visit.alert.inner_text()
    return seconds


def renderer_mb(visit, field):
    """Of the process that holds the page and its worker: VmRSS now, or VmHWM at its peak."""
    session = visit.page.context.browser.new_browser_cdp_session()
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    statuses = (Path(f"/proc/{one['id']}/status") for one in processes if one["type"] == "renderer")
    return max(int(re.search(rf"{field}:\s*(\d+)", s.read_text())[1]) for s in statuses) / 1000


def started(browser, file):
    visit = Visit(browser, file)
    visit.page.set_default_timeout(0)
    seconds = visit.page.wait_for_function(
        "() => document.querySelector('.python.ready') && performance.now() / 1000"
    )
    return visit, seconds.json_value()


def table(folder, rows, columns=1):
    random = np.random.default_rng(0)
    values = random.normal(np.where(random.random((rows, columns)) < 0.3, 55, 80), 6)
    path, names = folder / f"{rows}-by-{columns}.csv", [f"x{j}" for j in range(columns)]
    np.savetxt(path, values, "%.5f", ",", header=",".join(names), comments="")
    return path


def small_jobs(browser, file):
    visit, ready = started(browser, file)
    page, chart = visit.page, ".chart svg"
    drawn = page.evaluate("performance.getEntriesByName('first-contentful-paint')[0].startTime")
    yield Row("Drawn", drawn / 1000)
    yield Row("Ready", ready, note="aim: 4 s")
    answer = timed(visit, chart, "click", visit.button("Old Faithful").click)
    yield Row("Old Faithful, to the chart", answer, note="aim: 1 s")
    rule = timed(visit, chart, "change", lambda: visit.select("Cutoff rule", "Equal density"))
    yield Row("A changed rule, to the chart", rule)
    moved = timed(visit, ".readout", "keydown", lambda: page.get_by_role("slider").press("PageUp"))
    yield Row("A moved cutoff, to its figures", moved)
    book = timed(visit, ".downloaded", "click", lambda: visit.download("Workbook"))
    yield Row("Old Faithful's workbook", book)
    visit.tab("Check")
    yield Row("Checking the homework", timed(visit, ".verdict", "click", visit.button("Try").click))
    page.close()


def memory(browser, file):
    visit, _ = started(browser, file)
    began, sizes = time.perf_counter(), []
    for _ in range(2 * FITS):
        visit.give(re.compile("Choose a file|Open another"), ROOT / "faithful.csv")
        visit.press("waiting")
        sizes.append(renderer_mb(visit, "VmRSS"))
    note = ", ".join(f"{sizes[n - 1]:.0f} MB after {n}" for n in (10, FITS, 2 * FITS))
    each = (time.perf_counter() - began) / len(sizes)
    yield Row("Each of many files, with its intervals", each, peak_mb=max(sizes), note=note)
    visit.page.close()


def large_file(browser, file, rows, columns):
    visit, _ = started(browser, file)
    data, work = table(file.parent, rows, columns), f"{rows:,} rows of {columns}"
    shown = ".chart svg" if columns == 1 else ".column-card"
    seconds = timed(visit, shown, "change", lambda: visit.give("Choose a file", data))
    if columns > 1:
        seconds += timed(visit, ".chart svg", "click", visit.button("x0").click)
    note = f"{data.stat().st_size / 1e6:.0f} MB" + "; aim: 5 s" * (rows == 100_000)
    yield Row(f"{work}, to the chart", seconds, peak_mb=renderer_mb(visit, "VmHWM"), note=note)
    rule = timed(
        visit, ".chart svg", "change", lambda: visit.select("Cutoff rule", "Equal density")
    )
    yield Row(f"{work}, a changed rule", rule)
    kind = "Workbook" if rows <= limits.WORKBOOK.rows else "Calls"
    seconds = timed(visit, ".downloaded", "click", lambda: visit.download(kind))
    yield Row(f"{work}, the {kind.lower()}", seconds, peak_mb=renderer_mb(visit, "VmHWM"))
    visit.page.close()


def measure(quick):
    with TemporaryDirectory() as folder, chromium() as browser:
        file = Path(folder, "xlgmm.html")
        subprocess.run([sys.executable, ROOT / "run.py", "page", file], check=True, stdout=2)
        yield from small_jobs(browser, file)
        if not quick:
            yield from memory(browser, file)
            yield from large_file(browser, file, 100_000, 1)
            for rows, cells in (limits.WORKBOOK, limits.TABLE):
                yield from large_file(browser, file, rows, cells // rows)
