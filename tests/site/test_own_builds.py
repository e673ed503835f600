"""Sites of a user's own roster and sizes, built on a machine that cannot fetch the runtime."""

import shutil

import pytest

from oddsbook import dnd
from oddsbook.site import runtime
from tests.site.visit import lacking

pytestmark = pytest.mark.browser

MARKUP = "<img src=x>&lt;</script>"
CONFIG = """
dnd.methods.ten-of-them = { score = "3d6", rolls = 10 }
rolls.named."sneak attack" = "d8 + 3d6"
sums.families.siege.dice.ram = ["wall", "wall", "harm"]
"""
MECHANICS = f"""
[book.mechanics.index]
title = "{MARKUP}"
about = "{MARKUP}"
roll = '''if side == "{MARKUP}" and d4 > 1 then "{MARKUP}" else 0'''
for.side = ["{MARKUP}", "__proto__"]
meanings.side = "{MARKUP}"

[book.mechanics.debt]
roll = "d2 - 1 - d4!"
"""
ROSTER = f"""name,recipe
Niles,(6) (10) (10) (12) (X)
Zoë,s(6) (8)
Twin,"(3,3)"
{MARKUP},(4)
<b>x</b>,<i>(4)
"""


@pytest.fixture
def own_site(run, tmp_path, browser, no_runtime):
    def own_site(*arguments):
        assert run("build", *arguments, "--out", tmp_path / "tables").exit_code == 0
        built = run("site", "--site", tmp_path / "site", "--out", tmp_path / "tables")
        assert built.exit_code == 0
        assert "no engine" in built.stderr
        assert "npm is needed" in built.stderr
        return tmp_path / "site"

    return own_site


def test_a_roster_is_searched_by_name_and_by_dice_and_stays_text(own_site, visiting, tmp_path):
    (tmp_path / "r.csv").write_text(ROSTER, encoding="utf-8")
    with visiting(own_site("bm-buttons", "--roster", tmp_path / "r.csv")) as visit:
        visit.open("buttons.html")
        for typed, names in {
            "": ["Niles", "Zoë", "Twin", MARKUP, "<b>x</b>"],
            "s(6)": ["Zoë"],
            "(10) (10) (10)": [],
            "zoe": ["Zoë"],
            "6 10 10 12 X": ["Niles"],
        }.items():
            visit.page.fill("[name=recipe]", typed)
            assert visit.settle().page.locator("#roster a").all_text_contents() == names
        assert visit.figure[0] == "25.448"
        visit.page.fill("[name=recipe]", "3 3")  # two dice, and not the twin that it finds
        assert "built without" in visit.words
        assert "<b>x</b>" in visit.open("downloads.html").text("#bm_buttons_skipped")


@pytest.fixture(scope="module")
def search_packages():
    try:
        return [runtime.fetched(pin) for pin in (runtime.MINISEARCH, runtime.STEMMER)]
    except runtime.FetchError as error:
        lacking(str(error))


def test_a_user_s_mechanic_gets_a_page_and_its_words_stay_text(
    search_packages, own_site, visiting, tmp_path
):
    (cache := tmp_path / "cache" / "oddsbook").mkdir(parents=True)
    for package in search_packages:
        shutil.copy(package, cache)
    (tmp_path / "c.toml").write_text(MECHANICS)
    with visiting(own_site("book", "--config", tmp_path / "c.toml")) as visit:
        visit.open("book.html").page.fill("#searchBox", "img")
        visit.page.locator("#searchHits").get_by_text(MARKUP).first.click()
        visit.page.wait_for_url("**/book/index.html")
        assert visit.text("h1") == MARKUP
        assert visit.words.startswith(f"The likeliest result: {MARKUP}\n")
        assert visit.figure[1] == "3/4"
        visit.page.get_by_text("See every value of side").click()
        assert visit.settle().table("#cases", "textContent") == [
            [MARKUP, "25.00%", "75.00%"],
            ["__proto__", "100%", "0%"],
        ]
        assert visit.page.locator("[name=for_side] :checked").text_content() == "all"
        assert visit.page.get_by_text("See every value").count() == 0
        assert visit.page.locator("main img").count() == 0
        assert visit.open("book/debt.html").figure == ("-2.83", "-17/6")
        assert visit.table("#results")[0][0].endswith(" or less")


def test_the_smallest_build_has_working_pages(own_site, visiting, tmp_path):
    (tmp_path / "c.toml").write_text("[arcs-battles]\nmax_ships = 1\nmax_buildings = 0")
    small = "--max-dice", 1, "--max-sides", 1, "--config", tmp_path / "c.toml"
    with visiting(own_site("arcs", "bm-pairs", "bm-sets", "arcs-battles", *small)) as visit:
        for name in ("arcs.html", "battle.html", "defence.html", "trips.html", "button-men.html"):
            assert visit.open(name).figure[0]
        assert visit.open("manual.html").page.locator("search").count() == 0  # it has no library


def test_a_config_s_methods_rolls_and_dice_appear_on_their_pages(own_site, visiting, tmp_path):
    (tmp_path / "c.toml").write_text(CONFIG)
    with visiting(own_site("sums", "rolls", "dnd", "--config", tmp_path / "c.toml")) as visit:
        visit.open("dnd.html").page.select_option("[name=method]", label="Ten of them")
        kind = dnd.odds(dnd.Method("3d6", rolls=10), total_above=72)[0].chance
        assert visit.figure[1] == str(kind)
        visit.page.fill("[name=set]", "10, 15, 14, 13, 12, 8")  # which needs no engine either
        assert visit.figure[1] == str(kind)
        assert str(kind) in [row[2] for row in visit.table("#methods", "dataset.exact")]
        visit.open("roll.html").page.get_by_text("sneak attack").click()
        assert visit.page.input_value("[name=rolls]") == "d8 + 3d6"
        assert "2 ram" in visit.text("form")
