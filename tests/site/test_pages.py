"""The pages in a real browser. Every test also requires a clean console."""

from urllib.parse import urldefrag
from urllib.request import Request, urlopen

import duckdb
import pytest
from playwright.sync_api import expect

from oddsbook.figures import fraction, percent
from oddsbook.site.pages import PAGES

FILES = [page.file for page in PAGES]


def shown(visit):
    return visit.text("#headline"), visit.text("#exact")


def figures(db, query):
    ways, out_of = map(int, db.execute(f"select ways, out_of {query}").fetchone())
    return percent(ways, out_of), fraction(ways, out_of)


@pytest.mark.parametrize("name", FILES)
def test_a_page_fits_a_phone_and_its_links_resolve(visit, name):
    visit.open(name)
    assert visit.page.evaluate("document.documentElement.scrollWidth") == 375
    for link in set(visit.page.eval_on_selector_all("a", "links => links.map(a => a.href)")):
        address, fragment = urldefrag(link)
        assert address.startswith(visit.address)
        with urlopen(Request(address, method="GET" if fragment else "HEAD")) as response:
            assert not fragment or f'id="{fragment}"' in response.read().decode()


@pytest.mark.parametrize("name", [*FILES, "arcs.html?skirmish=6&assault=6&raid=6"])
def test_the_first_answer_takes_under_300_kb(visit, name):
    visit.page.context.new_cdp_session(visit.page).send("Network.clearBrowserCache")
    visit.page.goto("about:blank")
    visit.responses.clear()
    visit.open(name)
    assert sum(int(response.headers["content-length"]) for response in visit.responses) < 300_000


@pytest.mark.parametrize(
    ("pool", "limits"),
    [
        ((1, 2, 0), {"min_hits": 3, "max_self_hits": 1}),
        ((0, 0, 0), {}),
        ((6, 6, 6), {"min_keys": 3, "max_keys": 7, "max_intercepts": 0, "min_building_hits": 2}),
        ((0, 0, 6), {"min_keys": 12}),
    ],
)
def test_arcs_odds_equal_the_database(visit, db, pool, limits):
    chosen = dict(zip(("skirmish", "assault", "raid"), pool, strict=True)) | limits
    visit.open("arcs.html?" + "&".join(f"{name}={n}" for name, n in chosen.items()))
    arguments = ", ".join([*map(str, pool), *(f"{name} := {n}" for name, n in limits.items())])
    assert shown(visit) == figures(db, f"from arcs_odds({arguments})")


def test_arcs_heat_map_and_at_least_equal_the_database(visit, db):
    visit.open("arcs.html?skirmish=2&assault=3&raid=2&down=keys&across=hits")
    cells = visit.table("#heat-map", "title")
    on_page = {(a, b): c for a, row in enumerate(cells) for b, c in enumerate(row[1:]) if c}
    rows = db.execute("from arcs_compare(2, 3, 2, 'keys', 'hits')").fetchall()
    assert on_page == {(a, b): fraction(ways, out_of) for a, b, ways, out_of, _ in rows}
    rows = db.execute(
        "select at_least_ways, out_of from arcs_marginals"
        " where (skirmish, assault, raid, symbol) = (2, 3, 2, 'hits') and amount > 0"
    ).fetchall()
    assert [row[1] for row in visit.table("#at-least", "title")] == [fraction(*r) for r in rows]


def test_a_choice_made_by_keyboard_or_button_is_kept_in_the_url(visit, db):
    visit.open("arcs.html")
    visit.page.focus("[name=raid]")
    visit.page.keyboard.press("ArrowUp")
    visit.page.click("[aria-label='assault dice: one fewer']")
    visit.page.fill("[name=min_hits]", "")
    visit.page.fill("[name=min_keys]", "1")
    right = figures(db, "from arcs_odds(1, 1, 1, min_keys := 1)")
    assert shown(visit.settle()) == right
    assert shown(visit.open(visit.page.url.removeprefix(visit.address))) == right


def test_a_slow_answer_fades_the_old_one_and_never_covers_a_newer_one(visit, db):
    held = []
    visit.open("arcs.html").page.route("**/2-2-0.bin", lambda route: held.append(route))
    visit.page.fill("[name=skirmish]", "2")
    expect(visit.page.locator("#question")).to_have_css("opacity", "0.3")
    visit.page.fill("[name=skirmish]", "3")
    visit.settle()
    with visit.page.expect_request_finished():
        held[0].continue_()
    visit.page.wait_for_timeout(100)
    assert shown(visit) == figures(db, "from arcs_odds(3, 2, 0, min_hits := 3)")


def test_rows_that_fail_to_load_leave_no_old_figure_in_sight(visit):
    visit.open("arcs.html").page.route("**/*.bin", lambda route: route.fulfill(body="Sign in"))
    visit.page.fill("[name=raid]", "1")
    assert "did not load" in visit.settle().text("#question")
    for selector in ("#headline", "#heat-map", "#at-least", "#function", "#pool-csv"):
        assert visit.page.is_hidden(selector)


def test_the_largest_pool_fits_a_phone(visit):
    visit.open("arcs.html?skirmish=6&assault=6&raid=6")
    hidden = "boxes => boxes.map(box => box.scrollWidth - box.clientWidth)"
    assert visit.page.eval_on_selector_all(".scroll", hidden) == [0, 0]


def test_the_generating_function_is_the_pools(visit):
    visit.open("arcs.html?skirmish=2&assault=0&raid=0")
    assert visit.page.inner_html("#function") == "(1 + h)<sup>2</sup> / 4"
    assert visit.text("#expanded") == "= (1 + 2\u202fh + h2) / 4"


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("arcs.html?raid=7", "from 0 to 6"),
        ("arcs.html?raid=x", "whole number"),
        ("arcs.html?down=luck", "Pick one"),
        ("arcs.html?min_keys=2&max_keys=1", "is more than"),
        ("battle.html?ships_fresh=8&ships_damaged=1", "1 to 8 attacking ships"),
        ("battle.html?cities_fresh=2&starports_fresh=1", "2 buildings"),
        ("battle.html?ships_fresh=1&enemy_fresh=6", "No pool can do that"),
        ("battle.html?goal=control", "no roll"),
        ("dnd.html?set=15+14", "six whole numbers"),
    ],
)
def test_a_question_without_a_figure_gets_words(visit, address, message):
    assert message in visit.open(address).text("#question")


def test_the_best_pool_equals_the_database(visit, db):
    visit.open("battle.html?ships_fresh=3&ships_damaged=2&enemy_damaged=1&starports_damaged=1")
    visit.page.select_option("[name=goal]", "2 keys without outrage")
    best = "from arcs_best_pool([3, 2], [2, 1], [1, 0], [0, 1], '2 keys without outrage')"
    assert shown(visit.settle()) == figures(db, best)
    assert f"{db.execute(f'select raid {best}').fetchone()[0]}\xa0raid" in visit.text("#question")


def test_a_pair_and_the_trip_odds_equal_the_database(visit, db):
    visit.open("button-men.html?a=queer+d6%2Bd6&b=d30")
    pair = "where die_a = 'queer d6+d6' and die_b = 'd30'"
    mean = db.execute(f"select field_sum, out_of from bm_pairs {pair}").fetchone()
    assert visit.text("#exact") == fraction(*mean)
    for selector, table in {"#sizes": "bm_pair_pmf", "#reach": "bm_pair_reach"}.items():
        rows = db.execute(f"from {table} {pair}").fetchall()
        assert visit.table(selector) == [[str(r[2]), percent(r[3], r[4]), ""] for r in rows]
    trip = figures(db, "from bm_duels where attacker = 'trip d6' and target = 'd10'")
    assert visit.table("#trips", "title")[3][6] == trip[1] == "7/20"
    assert visit.page.locator("figure svg").count() == 4


def test_a_chart_rounds_a_half_as_the_look_up_does(visit):
    visit.open("button-men.html?a=d4&b=d4")
    assert shown(visit) == ("4.13", "33/8")
    assert visit.table("figure")[3][3] == "4.13"


def test_a_button_is_found_by_name(visit):
    visit.open("buttons.html").page.fill("#find", "nile")
    expect(visit.page.locator("tbody th:visible")).to_contain_text(["Niles"])
    assert visit.text("#found") == "1 of 5 found"


@pytest.mark.parametrize("method", ["4d6ro1kh3", "colville"])
def test_beating_a_typed_set_equals_the_database(visit, db, method):
    visit.open(f"dnd.html?method={method}")
    visit.page.fill("[name=set]", "10, 15,14 13 12 11")
    arguments = f"'{method}', [15, 14, 13, 12, 11, 10]"
    assert shown(visit.settle()) == figures(db, f"from dnd_beats_total({arguments})")
    visit.page.wait_for_selector("#positions b")
    in_position = visit.text("#positions b"), visit.text("#positions .exact")
    assert in_position == figures(db, f"from dnd_beats({arguments})")


def test_the_snippets_run_on_the_downloads(visit, site, monkeypatch):
    visit.open("downloads.html")
    monkeypatch.chdir(site / "downloads")
    with duckdb.connect() as connection:
        assert connection.execute(visit.text("#duckdb")).fetchall() == [(45, 72, 0.625)]
    names = {}
    exec(visit.text("#polars"), names)
    assert names["table"].height == 3215
    with urlopen(visit.text("#address")) as csv:
        assert csv.readline().startswith(b"dice,sides,result")


def test_users_names_stay_text(run, visiting, tmp_path):
    name = "<img src=x>&lt;</script>"
    (tmp_path / "r.csv").write_text(f"name,recipe\n{name},(4)\n<b>x</b>,<i>(4)\n")
    out = "--out", tmp_path / "tables"
    run("build", "bm-buttons", "--roster", tmp_path / "r.csv", *out)
    run("site", "--site", tmp_path / "site", *out)
    with visiting(tmp_path / "site") as visit:
        assert visit.open("buttons.html").table("#buttons")[0][0] == f"{name}(4)"
        assert visit.table("#skipped")[0][0] == "<b>x</b><i>(4)"
        assert name in visit.open("downloads.html").text("#bm_buttons")


def test_the_smallest_build_has_working_pages(run, visiting, tmp_path):
    (tmp_path / "c.toml").write_text("[arcs-battles]\nmax_ships = 1\nmax_buildings = 0")
    small = "--max-dice", 1, "--max-sides", 1, "--config", tmp_path / "c.toml"
    out = "--out", tmp_path / "tables"
    run("build", "arcs", "bm-pairs", "bm-sets", "arcs-battles", *small, *out)
    assert run("site", "--site", tmp_path / "site", *out).exit_code == 0
    with visiting(tmp_path / "site") as visit:
        for name in ("arcs.html", "battle.html", "button-men.html"):
            assert visit.open(name).text("#headline")
        assert "stop at 1" in visit.open("arcs.html?raid=1").text("#question")
