"""The copy that a browser keeps. `test_engine.py` uses it with no server."""

import json
import os
import shutil
import time

import pytest

from oddsbook.site.build import MANIFEST
from tests.site.visit import SAVED

NOT_YET = "It will be tried again."
BACK_ONLINE = "dispatchEvent(new Event('online'))"


def date_later(folder, hours):
    """HTTP tells files apart by the second, and a test writes several in one."""
    later = time.time() + 3600 * hours
    for path in folder.rglob("*"):
        os.utime(path, (later, later))


def publish(build, served, hours):
    shutil.rmtree(served, ignore_errors=True)
    shutil.copytree(build, served)
    date_later(served, hours)


def online(visit, figure):
    """On a busy machine, the worker may tire of waiting and give the page that it kept."""
    assert figure in (visit.open("buttons.html").figure[0] for _ in range(10))
    return visit.page


def offline(visit, served):
    """What the saved copy answers, while the server has nothing."""
    served.rename(away := served.with_name("away"))
    figure = visit.open("buttons.html").figure[0]
    away.rename(served)
    return figure


@pytest.mark.browser
def test_a_saved_copy_follows_the_site_to_a_new_build_and_back(visiting, two_builds, tmp_path):
    (old, new), served = two_builds, tmp_path / "served"
    publish(old, served, 0)
    with visiting(served, offline_copy=True) as visit:
        for hours, (build, figure) in enumerate([(old, "2.500"), (new, "3.500"), (old, "2.500")]):
            publish(build, served, hours)
            online(visit, figure).get_by_text(SAVED).wait_for()
            assert offline(visit, served) == figure
        visit.faults.clear()  # the browser's complaints of a server with nothing


@pytest.mark.browser
def test_a_build_is_kept_only_whole_and_a_failed_save_is_tried_again(
    visiting, two_builds, tmp_path
):
    (old, new), served = two_builds, tmp_path / "served"
    publish(old, served, 0)
    with visiting(served, offline_copy=True) as visit:
        (served / "index.html").rename(stale := served.with_name("index.html"))
        visit.open("buttons.html").page.get_by_text(NOT_YET).wait_for()
        shutil.copy(stale, served)
        visit.page.evaluate(BACK_ONLINE)
        visit.page.get_by_text(SAVED).wait_for()
        publish(new, served, 1)
        shutil.copy(stale, served)  # as a host's cache might serve it
        online(visit, "3.500").get_by_text(NOT_YET).wait_for()
        assert offline(visit, served) == "2.500"
        online(visit, "3.500").get_by_text(NOT_YET).wait_for()
        shutil.copy(new / "index.html", served)
        date_later(served, 2)
        visit.page.get_by_text(SAVED).wait_for()  # with no event to prompt it
        assert offline(visit, served) == "3.500"
        visit.faults.clear()


@pytest.mark.browser
def test_a_download_says_that_it_needs_a_connection(visit):
    page = visit.open("downloads.html").page
    page.evaluate("Object.defineProperty(navigator, 'onLine', { value: false })")
    page.locator("a[download]").first.click()
    assert "You are offline" in visit.text("#readoutText")


def test_the_manifest_names_icons_that_exist(site):
    manifest = json.loads((site / MANIFEST).read_text())
    assert manifest["display"] == "standalone"
    assert {icon["sizes"] for icon in manifest["icons"]} == {"192x192", "512x512"}
    assert all((site / icon["src"]).is_file() for icon in manifest["icons"])
