"""Building the site, and a change of pool in Chromium, if there is one."""

import shutil
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.timing import Result, oddsbook, seconds
from oddsbook.site.preview import preview

# The seconds from a press of the button until the frame that holds the answer is painted.
ADD_A_RAID_DIE = """async () => {
  const start = performance.now();
  document.querySelector("[name=raid] + button").click();
  while (document.forms[0].ariaBusy === "true") await new Promise(requestAnimationFrame);
  await new Promise((painted) => setTimeout(painted));
  return (performance.now() - start) / 1000;
}"""


def measure() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        tables, site = f"{folder}/tables", f"{folder}/site"
        oddsbook("build", "--out", tables)
        built = seconds(lambda: oddsbook("site", "--out", tables, "--site", site), repeat=2)
        yield Result("oddsbook site", built, "")
        if chromium := shutil.which("chromium") or shutil.which("google-chrome"):
            yield from _changes_of_pool(Path(site), chromium)


def _changes_of_pool(site: Path, chromium: str) -> Iterator[Result]:
    with preview(site, 0) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        quiet = ["--disable-background-networking"]
        page = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page()
        address = f"http://127.0.0.1:{server.server_port}/arcs.html"

        def change_to(dice: int) -> float:
            page.goto(f"{address}?skirmish={dice}&assault={dice}&raid={dice - 1}&min_hits=3")
            page.wait_for_selector('form[aria-busy="false"]')
            return page.evaluate(ADD_A_RAID_DIE)

        for dice in (2, 6):
            best = min(change_to(dice) for _ in range(5))
            yield Result(f"site: a change of pool, to {dice} of each die", best, "about 100 ms")
        server.shutdown()
