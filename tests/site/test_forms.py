"""The form, the address and the answer agree, whatever a player does."""

import pytest
from playwright.sync_api import expect

from tests.site.visit import in_database


def test_back_and_forward_past_the_skip_link(visit):
    page = visit.open("index.html").open("dnd.html").page
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.select_option("[name=method]", "3d6")
    for move, method, chance in [
        (page.go_back, "4d6kh3", "56.23%"),
        (page.go_back, None, None),
        (page.go_forward, "4d6kh3", "56.23%"),
        (page.go_forward, "3d6", "9.56%"),
    ]:
        move()
        if method:
            expect(page.locator("#headline")).to_have_text(chance)
            assert page.input_value("[name=method]") == method
            assert ("method=3d6" in page.url) == (method == "3d6")


def test_an_error_and_a_search_survive_leaving_and_coming_back(visit):
    visit.open("arcs.html").page.fill("[name=raid]", "x")
    visit.open("buttons.html").page.fill("[name=recipe]", "star")
    visit.open("index.html").page.go_back()
    assert "Starchylde" in visit.words
    assert (visit.page.input_value("[name=recipe]"), visit.text("#found")) == (
        "star",
        "1 of 5 found",
    )
    visit.page.go_back()
    assert "whole number" in visit.words
    assert visit.page.input_value("[name=raid]") == "x"


def test_a_choice_made_by_keyboard_or_button_is_kept_in_the_address(visit, db):
    visit.open("arcs.html")
    visit.page.focus("[name=raid]")
    visit.page.keyboard.press("ArrowUp")
    visit.page.click("[aria-label='skirmish dice: one fewer']")
    visit.page.fill("[name=min_hits]", "")
    visit.page.fill("[name=min_keys]", "1")
    right = in_database(db, "from arcs_odds(0, 2, 1, min_keys := 1)")
    assert visit.figure == right
    visit.page.reload()
    assert visit.figure == right


def test_typing_replaces_a_tapped_number_and_limits_clear_at_once(visit):
    page = visit.open("arcs.html?min_hits=3&max_keys=1").page
    page.tap("[name=min_hits]")
    page.keyboard.type("4")
    assert page.input_value("[name=min_hits]") == "4"
    page.get_by_text("Clear the limits").click()
    assert (visit.words, visit.figure[0]) == ("Chance of any roll at all", "100%")
    assert page.input_value("[name=assault]") == "2"


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("arcs.html?raid=-1", "whole number"),
        ("arcs.html?down=luck", "no “luck” here"),
        ("arcs.html?min_keys=2&max_keys=1", "is more than"),
        ("battle.html?ships_fresh=1&enemy_fresh=6", "No pool can do that"),
        ("battle.html?goal=control", "no roll"),
        ("trips.html?trip=d1&target=d2%2Bd2", "may not attack"),
    ],
)
def test_a_question_without_a_chance_gets_words(visit, address, message):
    assert message in visit.open(address).words


def test_a_slow_answer_hides_the_old_one_and_never_covers_a_newer_one(visit, db):
    held = []
    visit.open("arcs.html").page.route("**/2-2-0.bin", lambda route: held.append(route))
    visit.page.fill("[name=skirmish]", "2")
    expect(visit.page.get_by_text("Fetching the figures")).to_be_visible()
    expect(visit.page.locator("#headline")).to_be_hidden()
    visit.page.fill("[name=skirmish]", "3")
    visit.settle()
    with visit.page.expect_request_finished():
        held[0].continue_()
    visit.page.wait_for_timeout(100)
    assert visit.figure == in_database(db, "from arcs_odds(3, 2, 0, min_hits := 3)")


def test_a_stalled_fetch_says_so_and_can_be_tried_again(visiting, site, db):
    with visiting(site) as visit:
        visit.page.clock.install()
        held = []
        visit.open("arcs.html").page.route("**/*.bin", lambda route: held.append(route), times=1)
        with visit.page.expect_request("**/*.bin"):
            visit.page.fill("[name=raid]", "1")
        visit.page.clock.fast_forward(20_000)
        assert "did not load" in visit.words
        assert (visit.figure, visit.text("#blocks")) == (("", ""), "")
        visit.page.get_by_text("Try again").click()
        assert visit.figure == in_database(db, "from arcs_odds(1, 2, 1, min_hits := 3)")


def test_every_figure_is_exact_by_touch_and_by_keyboard(visit):
    page = visit.open("trips.html").page
    page.locator("#trips tbody tr").nth(3).get_by_text("17.5").tap()
    assert visit.text("#reading") == "A trip d6 takes a d20: 17.50% 7/40"
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowDown")
    assert visit.text("#reading") == "A trip d8 takes a d30: 15.00% 3/20"
    page.reload()
    visit.settle().page.focus("[name=target]")
    page.keyboard.press("Tab")
    assert visit.text("#reading").startswith("A trip d1 takes a d1: 100%")
