"""What a user does on the page, by the names that they would see."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[2]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE = 120_000  # milliseconds; no test depends on speed

expect.set_options(timeout=PATIENCE / 4)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


class Visit:
    """`requests` are all but those for the page and its own bytes; `complaints` its errors."""

    def __init__(self, browser, file):
        self.requests, self.complaints, self.folder = [], [], file.parent
        self.page = page = browser.new_page(viewport={"width": 1280, "height": 720})
        own = (file.as_uri(), "data:", "blob:")
        page.set_default_timeout(PATIENCE)
        page.context.on("request", lambda r: r.url.startswith(own) or self.requests.append(r.url))
        page.on("console", lambda said: self.complaints.append(said.text))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.goto(file.as_uri(), wait_until="commit")

    def start_over(self, folder):
        self.folder = folder
        self.requests.clear()
        self.complaints.clear()
        for name in ("Check", "Find"):
            self.tab(name)
            for close in self.button("Close", exact=True).all():
                close.click()

    def button(self, name, **how):
        return self.page.get_by_role("button", name=name, **how)

    def press(self, name):
        self.button(name).first.click()
        self.settle()

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()
        self.settle()

    def give(self, button, *files, waits=True):
        with self.page.expect_file_chooser() as chooser:
            self.button(button).click()
        chooser.value.set_files(files)
        if waits:
            self.settle()

    def select(self, label, option):
        self.page.get_by_label(label, exact=True).select_option(label=option)
        self.settle()

    def type(self, label, text):
        field = self.page.get_by_role("textbox", name=label, exact=True)
        field.fill(text)
        field.press("Enter")
        self.settle()

    def settle(self):
        """Until no work is under way, nor has any followed within two frames."""
        self.page.evaluate(
            """async () => {
                for (let calm = 0; calm < 3; calm = document.querySelector(".busy") ? 0 : calm + 1)
                    await new Promise(requestAnimationFrame);
            }"""
        )

    def download(self, label):
        with self.page.expect_download() as started:
            self.button(f"Download {label}").click()
        path = self.folder / "downloads" / started.value.suggested_filename
        started.value.save_as(path)
        return path

    @property
    def finding(self):
        return self.page.locator(".finding")

    @property
    def alert(self):
        return self.page.get_by_role("alert").filter(has=self.page.locator(".notice"))

    def readings(self):
        pairs = (one.inner_text().split("\n") for one in self.page.locator(".readout dl div").all())
        return {name: text.split(" was ")[0].strip() for name, text in pairs}
