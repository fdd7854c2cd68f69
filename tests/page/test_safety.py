"""Bad files, cancelled work, users' text, the network, and readers who do not use a mouse."""

import http.server
import re
import threading

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect

import xlgmm
from tests.page.visit import ROOT, Visit
from xlgmm.browser import limits

FAITHFUL = ROOT / "faithful.csv"
MARKUP = "<img src=x onerror=alert(1)>"


def test_a_bad_file_gives_a_sentence_and_leaves_the_work(visit, tmp_path):
    visit.press("Old Faithful")
    before = visit.finding.inner_text()
    (torn := tmp_path / "torn.xlsx").write_bytes(b"PK\3\4 and no more")
    with (huge := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.FILE_MEGABYTES * 10**6 + 1)
    for bad, said in ((torn, "torn.xlsx"), (huge, f"{limits.FILE_MEGABYTES} MB")):
        visit.give("Open another", bad)
        expect(visit.alert).to_contain_text(said)
        expect(visit.finding).to_have_text(before)
    visit.select("Clusters", "2")
    visit.type("Names, from low to high", "A, B, C")
    expect(visit.alert).to_contain_text("give one name for each")
    expect(visit.page.get_by_label("Names")).to_have_value("")
    assert visit.download("Model").name == "faithful-model.json"


def test_a_question_shows_its_rows_and_takes_a_choice(visit, tmp_path):
    values = FAITHFUL.read_text().splitlines()
    (file := tmp_path / "typo.csv").write_text("\n".join([*values[:9], "3.1,oops", *values[9:]]))
    visit.give("Choose a file", file)
    visit.press("waiting")
    expect(visit.alert.locator(".in-question")).to_have_text("10, in question3.1oops")
    assert "--" not in visit.alert.inner_text()
    visit.press("Skip rows")
    expect(visit.finding).to_contain_text("66.58")
    expect(visit.page.get_by_text("Skipped 1 row")).to_be_visible()


def test_pasted_and_dropped_text_stays_text(visit):
    cells = "\n".join([f"{MARKUP}\t=1+1", *FAITHFUL.read_text().replace(",", "\t").split()[1:]])
    visit.page.evaluate(
        """([text, name]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], name));
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }""",
        [cells, f"{MARKUP}.tsv"],
    )
    expect(visit.page.get_by_role("heading", name=f"{MARKUP}.tsv")).to_be_visible()
    visit.page.evaluate(
        """(text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        }""",
        cells,
    )
    expect(visit.page.get_by_role("heading", name="pasted.tsv")).to_be_visible()
    visit.press(MARKUP)
    visit.type("Names, from low to high", "datum.x'], <b>high</b>")
    expect(visit.page.locator(".chart svg").first).to_contain_text(MARKUP)
    expect(visit.page.locator(".chart svg").first).to_contain_text("<b>high</b>")
    expect(visit.page.locator("img")).to_have_count(0)
    assert "<img" not in visit.download("Report").read_text(encoding="utf-8")
    heading = openpyxl.load_workbook(visit.download("Calls")).active["B1"]
    assert (heading.value, heading.data_type) == ("=1+1", "s")


def test_a_file_is_taken_while_python_starts_and_long_work_can_be_cancelled(
    browser, page_file, tmp_path
):
    rows = np.random.default_rng(0).normal([0, 8], 1, (40_000, 2))
    np.savetxt(long := tmp_path / "long.csv", rows.ravel(), "%.4f", header="x", comments="")
    visit, downloads = Visit(browser, page_file), []
    visit.folder = tmp_path
    visit.page.on("download", lambda started: downloads.append(started.suggested_filename))
    visit.give("Choose a file", long)
    visit.button("Download Workbook").click()
    expect(visit.page.locator(".busy")).to_contain_text(re.compile("k = |Bootstrap|formulas|cells"))
    visit.press("Cancel")
    visit.download("Model")
    assert downloads == ["long-model.json"]
    assert visit.requests == visit.complaints == []
    visit.page.close()


def test_a_worker_that_does_not_stop_is_replaced_and_the_work_is_as_it_was(visit):
    visit.press("Old Faithful")
    page, before = visit.page, visit.finding.inner_text()
    (first_worker,) = page.workers
    first_worker.evaluate("onmessage = null")
    page.get_by_label("Clusters", exact=True).select_option(label="3")
    expect(visit.button("Download Model")).to_be_disabled()
    visit.press("Cancel")
    expect(visit.finding).to_have_text(before)
    expect(page.get_by_label("Clusters", exact=True).locator(":checked")).to_have_text("Auto (2)")
    assert xlgmm.load(visit.download("Model")).mixture.k == 2
    assert page.workers != [first_worker]


def test_neither_the_page_nor_its_worker_can_reach_a_server(visit):
    heard = []

    class Listener(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            heard.append(self.path)
            self.send_response(204)
            self.end_headers()

    attempt = """async (address) => {
        const request = new XMLHttpRequest();
        request.open("GET", address);
        await new Promise((ended) => { request.onloadend = ended; request.send(); });
        await import(address).catch(() => {});
    }"""
    visit.press("Old Faithful")
    with http.server.HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        visit.page.evaluate(attempt, f"{address}/page")
        visit.page.workers[-1].evaluate(attempt, f"{address}/worker")
        unguarded = visit.page.context.browser.new_page()
        unguarded.goto((ROOT / "README.md").as_uri())
        unguarded.evaluate(attempt, f"{address}/unguarded")
        unguarded.close()
        server.shutdown()
    assert set(heard) == {"/unguarded"}
    assert any("Content Security Policy" in said for said in visit.complaints)
    visit.complaints.clear()
    visit.requests.clear()


def test_the_page_carries_its_licences(visit):
    visit.press("Stays on this computer")
    visit.page.get_by_text("Licences of the libraries").click()
    for library in (
        "numpy-",
        "python_calamine-",
        "pyodide ",
        "vega-lite ",
        "preact ",
        "PYTHON SOFT",
    ):
        expect(visit.page.get_by_role("dialog")).to_contain_text(library)
    visit.page.keyboard.press("Escape")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_in_any_of_the_four_jobs(visit, scheme):
    visit.page.emulate_media(color_scheme=scheme)
    visit.page.evaluate((ROOT / "web/node_modules/axe-core/axe.min.js").read_text(encoding="utf-8"))
    steps = [
        lambda: visit.give("Choose a file", ROOT / "examples" / "assay.csv"),
        lambda: visit.press(re.compile("^od")),
        lambda: visit.give("Open another", ROOT / "README.md"),
        lambda: (visit.tab("Score"), visit.give("Choose a file", ROOT / "examples" / "assay.csv")),
        lambda: (visit.tab("Check"), visit.press("Try one")),
        lambda: visit.tab("Learn"),
    ]
    for step in [visit.settle, *steps]:
        step()
        found = visit.page.evaluate("axe.run().then((results) => results.violations)")
        assert [(one["id"], one["nodes"][0]["html"]) for one in found] == []
