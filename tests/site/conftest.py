import os
import shutil
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

from oddsbook.site.preview import preview

PHONE = {"width": 375, "height": 700}


@pytest.fixture(scope="session")
def site(built, made_once):
    return made_once("site", "site", "--out", built, "--site")


@pytest.fixture(scope="package")
def browser():
    names = os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop("no Chromium on PATH, and CHROMIUM names none")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


class Visit:
    """A browser tab on a served site, which notes all that it loads and all that goes wrong."""

    def __init__(self, page, address):
        self.page, self.address = page, address
        self.faults, self.responses = [], []
        page.on("console", lambda message: self.faults.append(message.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("response", lambda response: self.responses.append(response))

    def open(self, name):
        self.page.goto(self.address + name)
        return self.settle()

    def settle(self):
        if self.page.locator("form").count():
            self.page.wait_for_selector('form[aria-busy="false"]')
        return self

    def check(self):
        faults, self.faults = self.faults, []
        assert faults == []
        assert all(response.url.startswith(self.address) for response in self.responses)

    def text(self, selector):
        return self.page.text_content(selector)

    def table(self, selector, part="textContent"):
        script = f"rows => rows.map(row => [...row.cells].map(cell => cell.{part}))"
        return self.page.eval_on_selector_all(f"{selector} tbody tr", script)


@pytest.fixture(scope="package")
def visiting(browser):
    @contextmanager
    def visiting(folder):
        with preview(folder, 0) as server, browser.new_context(viewport=PHONE) as context:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            visit = Visit(context.new_page(), f"http://127.0.0.1:{server.server_port}/")
            try:
                yield visit
            finally:
                server.shutdown()
        visit.check()

    return visiting


@pytest.fixture(scope="package")
def shared_tab(visiting, site):
    with visiting(site) as visit:
        yield visit


@pytest.fixture
def visit(shared_tab):
    """The default site. One tab serves every test, as starting one takes longer than most tests."""
    yield shared_tab
    shared_tab.page.unroute_all()
    shared_tab.check()
