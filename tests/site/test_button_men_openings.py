"""A large opening is sent to the command after a short try, and not after the whole budget."""

import pytest

from oddsbook.site.calculators import buttonmen
from oddsbook.site.calculators.question import Question


@pytest.fixture(autouse=True)
def hardly_any_first_try(monkeypatch):
    monkeypatch.setattr(buttonmen, "OPENING_SECONDS", 1e-9)


def headline(mine, **score):
    return buttonmen.move(Question({"mine": mine, "theirs": "(6):4 (8):3", **score}, {}))[
        "headline"
    ]


def test_an_opening_past_the_first_try_is_sent_to_the_command():
    written = headline("(4):1 (6):5", opening="yes")["code"]
    assert written == "oddsbook bm solve '(4):1 (6):5' '(6):4 (8):3' --opening"


def test_an_opening_that_only_fractions_can_solve_gets_the_whole_budget():
    assert headline("D(4):1 (6):5", opening="yes")["figure"]


def test_a_later_position_gets_the_whole_budget():
    assert headline("(4):1 (6):5", score="9", their_score="4")["figure"]
