"""A large opening is sent to the command after a short try, unless the visitor will wait."""

import pytest

from oddsbook.buttonmen import solve
from oddsbook.dice.budget import Budget
from oddsbook.site.calculators import buttonmen
from oddsbook.site.calculators.question import Question
from tests.site.replies import followed

OPENING = {"mine": "(4):1 (6):5", "theirs": "(6):4 (8):3", "opening": "yes"}
CHANCE = str(solve(OPENING["mine"], OPENING["theirs"], opening=True)[0].chance)


@pytest.fixture(autouse=True)
def hardly_any_first_try(monkeypatch):
    monkeypatch.setattr(buttonmen, "OPENING_SECONDS", 1e-9)


def headline(fields, **work):
    return buttonmen.move(Question(fields, {}, **work))["headline"]


def test_an_opening_past_the_first_try_is_sent_to_the_command():
    assert headline(OPENING)["code"] == "oddsbook bm solve '(4):1 (6):5' '(6):4 (8):3' --opening"


def test_its_link_works_it_out_anyway():
    assert headline(followed(OPENING, headline(OPENING)["link"]))["figure"]["exact"] == CHANCE


@pytest.mark.parametrize(
    ("tick", "budget"), [({"patient": "yes"}, Budget(1e-6, 2)), ({}, Budget(60, 1e-12))]
)
def test_no_longer_try_is_offered_where_it_cannot_help(tick, budget, monkeypatch):
    monkeypatch.setattr(buttonmen, "OPENING_SECONDS", 1e-9 if tick else 4)
    assert headline(OPENING | tick, budget=budget)["link"]["text"] == "Get the command"


def test_an_opening_that_only_fractions_can_solve_gets_the_whole_budget():
    assert headline(OPENING | {"mine": "D(4):1 (6):5"})["figure"]


def test_a_later_position_gets_the_whole_budget():
    later = {"mine": "(4):1 (6):5", "theirs": "(6):4 (8):3", "score": "9", "their_score": "4"}
    assert headline(later)["figure"]


@pytest.mark.browser
def test_a_visitor_with_only_a_phone_gets_the_answer(visit):
    page = visit.open("move.html?mine=(4):1 (6):5&theirs=(6):4 (8):3&opening=yes").page
    assert visit.text("#code").startswith("oddsbook bm solve")
    assert page.locator("#blocks").get_by_text("Get the command").is_visible()
    page.locator("#answer").get_by_text("Work it out here anyway").tap()
    assert visit.figure[1] == CHANCE
    assert page.is_checked("[name=patient]")
