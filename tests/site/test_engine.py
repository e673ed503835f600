"""The games in the browser, where numpy's default integer has 32 bits, against the native ones.

The engine takes seconds to start, so these tests share one. It starts and runs offline.
"""

import json
from urllib.parse import parse_qsl, urlencode

import pytest
from playwright.sync_api import expect

from oddsbook import buttonmen
from tests.site.visit import SAVED, Visit, natively

pytestmark = pytest.mark.browser

# Asks the page's own engine, which then serves every test here.
ASK = """async (request) => {
  const script = document.querySelector("script[src$='site.js']").src;
  const { ask } = await import(new URL("engine.js", script));
  return JSON.stringify(await ask(request, new AbortController().signal, () => {}));
}"""
HOUSE = {
    "goals": {},
    "methods": {},
    "roster": {"Largo": ["(12) (20) (20) (X) (X)", "Largo"]},
    "families": {"siege": {"ram": [{"wall": 2}, "wall", "harm", [], ["wall", "harm"], []]}},
}
# Large enough that their counts pass 32 bits, and often 64.
QUESTIONS = {
    "rolls.rolls": [
        "rolls=14d6",
        "rolls=100d20%0A30d10kh12%0Ad100*d100&at_least=900",
        "rolls=8d6!&versus=4d12+%2B+2d8ro1",
        "rolls=40+ram&where=wall-harm>=12",
        "rolls=risk&for_attackers=20..22&for_defenders=19&csv=the chances",
        "rolls=largest_set(30d12)",
        "rolls=p %3D 9d6%0Areroll p%0Areroll 2 of p%0Alongest_run(p)&at_least=6",
        "rolls=count(draw(30, {1: n, 0: 99 - n}), 1)&for_n=35..37",
        "rolls=threes&for_dice=4&now_hand=0 1 6",
        "rolls=risk_defence&for_attackers=9&for_defenders=8",
        "rolls=a %3D 30d6; b %3D highest(a); c %3D count(a, 1); b, c",
        "rolls=(n) assault %2B (k) raid&for_n=13..14&for_k=3&where=hits>=15",
    ],
    "dnd.scores": [
        "set=18-17-16-12-10-8&method=colville&wanted_high=17&wanted_count=2",
        "set=[15,14,13,12,10,8]&method=house&house_score=6d6kh3&house_rolls=9&house_min_total=80",
    ],
    "arcs.pool": ["skirmish=12&assault=9&raid=1"],
    "arcs.battle": [
        "ships_fresh=15&enemy_fresh=7&enemy_damaged=2&cities_fresh=3&trophies=6&keys=2",
        "ships_fresh=6&enemy_fresh=4&cities_fresh=1&clear=yes&max_losses=1&battles=3",
        "ships_fresh=6&enemy_fresh=4&clear=yes&card_seeker-torpedoes=yes&card_empaths-vision=yes",
        "ships_fresh=3&enemy_fresh=3&control=yes&battles=2&card_skirmishers=2&card_railgun-arrays=y",
        "ships_fresh=14&enemy_fresh=5&starports_fresh=2&skirmish=4&assault=5&raid=5",
        "ships_fresh=5&blight_fresh=2&clear=yes&battles=2&rolled_assault_hh=2&rolled_skirmish_h=1",
    ],
    "arcs.defence": ["ships_fresh=5&enemy_fresh=3&cities_fresh=1&battles=2&under=20"],
    "buttonmen.field": [
        "recipe=Largo",
        "recipe=" + "(6) " * 14,
        "recipe=(99) s(70) q(30) k(20)&by=value",
        "recipe=F(8) (20,20) z(30) `(12) (X)?&by=size&swing=X%3D12",
    ],
    "buttonmen.initiative": [
        "mine=(99) (99) (99) (98) (97) (20,20) (X)&theirs=(99) (96) (95) (94) (30,30) (4)",
        "mine=f(8) (12) (20) (20) (30)&theirs=(10) (12) c(6) (20) (30)",
    ],
    "buttonmen.move": [
        "mine=t(6):6 (12):8 (20):3&theirs=(6):5 s(20):20 (12):2&score=20&their_score=21",
        "mine=t(4):2 t(6):6&theirs=t(8):5 (12):9&score=0&their_score=0",
        "mine=H(8):7 (X%3D12)?:3&theirs=p(20):6 B(10):4 k(6):3&score=0&their_score=0",
    ],
}


def side(button, score, *dice):
    keys = "recipe", "sides", "value", "properties"
    active = [dict(zip(keys, die, strict=False)) for die in dice]
    return {"button": {"name": button}, "roundScore": score, "activeDieArray": active}


GAME = json.dumps(
    {
        "gameState": "START_TURN",
        "activePlayerIdx": 1,
        "currentPlayerIdx": 0,
        "gameChatLog": ["private"],
        "playerDataArray": [
            side("Niles", 30.5, ("(10)", 10, 5), ("(4)", 4, 2)),
            side("Largo", 24, ("(6)", 6, 2), ("(8)", 8, 3), ("f(20)", 20, 9, ["Dizzy"])),
        ],
    }
)
QUESTIONS["buttonmen.move"].append(urlencode({"game": GAME}))


@pytest.fixture(scope="module")
def warm(visiting, engine_site):
    """A player who has made one visit, and whose server has then gone."""
    with visiting(engine_site.parent, offline_copy=True) as visit:
        visit.address += f"{engine_site.name}/"  # under a path, as on GitHub Pages
        visit.open("index.html").page.get_by_text(SAVED).wait_for()
        visit.server.shutdown()
        visit.server.server_close()
        yield visit.open("battle.html")


def test_the_books_plays_are_looked_up_offline(warm, db):
    with warm.page.context.new_page() as page:
        tab = Visit(page, warm.server)
        tab.address = warm.address
        tab.open("book/pig.html?now_score=41&now_theirs=49&now_total=22")
        for theirs, total in (49, 22), (3, 40):  # which are in different files
            page.get_by_label("theirs", exact=True).fill(str(theirs))
            page.get_by_label("total", exact=True).fill(str(total))
            query = "select best from book_pig_plays where (theirs, score, total) = (?, 41, ?)"
            assert [(tab.figure[0],)] == db.execute(query, [theirs, total]).fetchall()
        assert tab.open("book/yahtzee_turn.html?now_hand=5+2+3+1+5").table("#plays")
        tab.check()


def follow(visit, query):
    """Go to another question of the same page, which keeps its engine."""
    visit.page.evaluate("query => history.pushState(null, '', `?${query}`)", query)
    visit.page.evaluate("dispatchEvent(new Event('popstate'))")
    return visit


@pytest.mark.parametrize(
    ("calculator", "query"),
    [(name, query) for name in QUESTIONS for query in QUESTIONS[name]],
    ids=lambda text: text[:40],
)
def test_the_engine_gives_the_native_reply(warm, calculator, query):
    request = {"calculator": calculator, "fields": dict(parse_qsl(query)), "house": HOUSE}
    native = json.loads(natively(json.dumps(request)))
    assert "refusal" not in native
    assert json.loads(warm.page.evaluate(ASK, request)) == native


def test_the_other_pages_work_offline_too(warm):
    other = Visit(warm.page.context.new_page(), warm.server)
    other.address = warm.address
    assert other.open("trips.html?trip=d6&target=d10").figure == ("35.00%", "7/20")
    assert other.open("dnd.html?method=3d6&set=8,10,12,13,14,15").figure[0] == "9.56%"
    assert other.open("book/craps.html").figure == ("49.29%", "244/495")
    other.open("book.html").page.fill("#searchBox", "armies")
    other.page.locator("#searchHits a").first.wait_for()
    assert other.open("").page.title() == "oddsbook"
    other.check()
    other.page.close()


def test_a_card_and_a_defender_with_no_building(warm):
    page = follow(warm, "cities_fresh=1").page
    page.get_by_text("Cards and leaders").click()
    page.check("[name=card_seeker-torpedoes]")
    assert warm.figure[0] == "97.42%"
    page.locator("details.in-use").get_by_text("Clear", exact=True).click()
    page.select_option("[name=goal]", "1 key")
    page.get_by_label("They have no building anywhere").check()
    assert warm.figure[0] == "93.75%"


def test_the_plus_button_goes_past_the_tables_and_the_rules_say_where_it_ends(warm):
    more = follow(warm, "ships_fresh=8&enemy_fresh=6").page.get_by_label(
        "Your ships, fresh: one more"
    )
    with_eight = warm.figure
    more.click()
    assert warm.figure not in (with_eight, ("", ""))
    follow(warm, "ships_fresh=15")
    more.click()
    assert "15 ships" in warm.words


def test_tapped_faces_lead_through_a_reroll_to_the_next_battle(warm):
    page = follow(warm, "ships_fresh=2&cities_fresh=0&battles=2&card_seeker-torpedoes=yes").page
    page.get_by_text("After the roll").click()
    page.get_by_label("assault, 2 hits: one more").click()
    page.get_by_label("assault, blank: one more").click()
    assert warm.words.endswith("With Seeker Torpedoes, reroll 1 assault showing blank")
    page.get_by_text("Pick them up").click()
    assert (warm.words.endswith("1 new assault face."), warm.figure) == (True, ("", ""))
    page.get_by_label("assault, hit and self-hit: one more").click()
    assert "destroy 1 fresh ship" in warm.words
    promised = warm.table("#blocks", "dataset.exact")[0][1]
    page.get_by_text("On to the next battle").click()
    assert warm.words.startswith("To clear all their ships:\nRoll")
    assert warm.figure[1] == promised
    assert page.input_value("[name=enemy_damaged]") == "1"


def test_a_recipe_of_my_own_and_a_pasted_game(visit, engine_site):
    visit.open("buttons.html").page.fill("[name=recipe]", "4 s8 X")
    ranked = buttonmen.field("(4) s(8) (X)")
    assert visit.figure[1] == str(ranked[0].mean)
    assert [row[0] for row in visit.table("#blocks")] == [row.setting for row in ranked[:12]]
    visit.open("move.html").page.get_by_text("Paste a whole game").click()
    visit.page.fill("#game", GAME)
    assert visit.figure[1] == str(buttonmen.solve_game(GAME)[0].chance)
    assert visit.words.startswith("It is their turn.")
    assert visit.page.input_value("[name=theirs]") == "(6):2 (8):3 f(20):9d"
    assert "private" not in visit.page.url


def test_a_set_is_read_however_it_is_typed(visit, engine_site):
    visit.open("dnd.html?method=3d6")
    for typed in ("15-14-13-12-10-8", "[15, 14, 13, 12, 10, 8]"):
        visit.page.fill("[name=set]", typed)
        assert visit.figure[0] == "9.56%"
    for score in (88, -8):
        visit.page.fill("[name=set]", f"15 14 13 12 10 {score}")
        assert f"{score} is not an ability score" in visit.words


@pytest.mark.parametrize("query", ["method=colville&set=9,17,16,12,12,7", "set=18 18 18 18 18 18"])
def test_a_set_reads_the_same_from_the_tables_and_from_the_engine(visit, engine_site, query):
    def shown(address):
        return visit.open(address).text(".reply"), visit.table("#blocks", "outerHTML")

    assert shown(f"dnd.html?{query}") == shown(f"dnd.html?{query.replace('set=', 'set=[')}]")


def test_an_engine_that_fails_to_load_says_so(visiting, engine_site):
    with visiting(engine_site) as visit:
        visit.page.context.route("**/*.wasm", lambda route: route.abort())
        assert "did not load" in visit.open("roll.html?rolls=d7").words
        assert visit.page.is_visible("#retry")
        visit.faults.clear()


def test_long_work_shows_progress_and_can_be_cancelled(warm):
    page = follow(
        warm, "ships_fresh=15&enemy_fresh=15&battles=4&cities_fresh=2&control=yes&keys=2"
    ).page
    page.wait_for_selector("#progress[value]")
    page.get_by_text("Cancel").click()
    assert (warm.words, warm.figure) == ("Cancelled.", ("", ""))
    expect(page.get_by_text("Try again")).to_be_visible()
    assert follow(warm, "cities_fresh=0&card_seeker-torpedoes=yes").figure[0] == "97.42%", (
        warm.words
    )
    warm.check()
