"""The exact solver with every skill, against a plain search on the rules model."""

from fractions import Fraction

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from oddsbook.buttonmen.exact import best_play, grids
from oddsbook.buttonmen.exact.solver import value_moves
from oddsbook.buttonmen.rules.dice import Skill
from oddsbook.buttonmen.rules.legal import legal_moves
from oddsbook.buttonmen.rules.position import AttackSpecial, Position
from oddsbook.dice.budget import DEFAULT_BUDGET, Meter
from oddsbook.errors import InputError
from oddsbook.progress import quietly
from tests.buttonmen.exact.rules_search import TooManyError, move_endings
from tests.buttonmen.rules.printed import die, position
from tests.reference import cases


def endings(start):
    moves, meter = legal_moves(start), Meter(DEFAULT_BUDGET, "solving this")
    return {
        move: (Fraction(found.win_ways, found.out_of), Fraction(found.draw_ways, found.out_of))
        for move, found in zip(moves, value_moves(start, moves, meter, quietly), strict=True)
    }


def test_values_match_the_reference_cases():
    for case in cases("bm_skill_endgames"):
        found = endings(position(case["mine"], case["theirs"], case["lead"])).values()
        assert max(win + draw / 2 for win, draw in found) == Fraction(case["value"]), case


@st.composite
def dice(draw):
    skills = draw(st.frozensets(st.sampled_from(sorted(set(Skill) - {Skill.RESERVE})), max_size=2))
    assume(not {Skill.DOPPELGANGER, Skill.RAGE} <= skills)
    body = die(f"({draw(st.sampled_from(['2', '3', '1', '0', '1,2', '1/3=3']))})")
    return body.with_skills(skills).showing(draw(st.integers(body.minimum, body.size)))


HANDS = st.lists(dice(), min_size=1, max_size=2)
SPECIALS = st.frozensets(st.sampled_from(list(AttackSpecial)), max_size=1)
LEADS = st.integers(-6, 6).map(lambda halves: halves / 2)


@settings(max_examples=100)
@given(st.builds(Position, HANDS, HANDS, LEADS, SPECIALS, SPECIALS, st.booleans()))
def test_any_skills_match_the_search(start):
    try:
        expected = move_endings(start, most=200)
    except TooManyError:
        assume(False)
    assert endings(start) == expected


RECURRING = [
    ("t(1):1", "s(V=6)?:4", -1),  # a miss may lead to any of four tables
    ("st(1/3=3)!:2", "st(3):3 o(2):1", 0),
    ("^st(3):3", "s(4):1", 0),
    ("st(2):2 `(1):1", "s(3):3 (2):1", -1),  # a pass is a choice
    ("st(3):3", "s(2):1 `(2):2", 0.5),
    ("kt(3):2 (2):1", "sv(4):1", 0),
    ("hst(4):4", "hs(6):1", 1),
]


@pytest.mark.parametrize("start", RECURRING)
def test_recurring_positions_match_the_search_however_poor_the_guess(start, monkeypatch):
    expected = move_endings(position(*start))
    for sweeps in 1, 40:
        monkeypatch.setattr(best_play, "MAX_SWEEPS", sweeps)
        assert endings(position(*start)) == expected


@pytest.mark.parametrize(
    "start",
    [
        ("F(4):4 F(3):2 (3):1", "(4):3 (2):2", -2),
        ("g(3):3 k(2):2 (2):1", "d(4):2 (3):1", -1),
        ("B(4):3 #(2):2", "(2):1 (2):2 %(1):1", -3),
    ],
)
def test_attacks_by_many_dice_and_on_many_match_the_search(start):
    assert endings(position(*start)) == move_endings(position(*start))


def test_fire_helps_to_take_a_twin_that_shows_more_than_any_one_die_can():
    start = position("F(2):2 M(50):50 k(51):50 (1):1", "k(99,2):101 (1):1", 0)
    assert endings(start) == move_endings(start)


@pytest.mark.parametrize("most", [0, 40])
@pytest.mark.parametrize(
    "start", [("t(2):1 st(3):3", "s(V=6)?:4", 1), ("(4):3 (3):2", "z(4):4 (3):1", 0)]
)
def test_unpinning_the_dice_of_small_tables_changes_no_chance(start, most, monkeypatch):
    expected = endings(position(*start))
    monkeypatch.setattr(grids, "MOST_UNPINNED", most)
    assert endings(position(*start)) == expected


def test_the_score_decides_nothing_that_a_rage_dies_second_life_could_change():
    start = position("(4):1 (2):1", "Gs(3):3 (1):1", -7)
    assert endings(start) == move_endings(start)


def test_a_round_that_never_ends_is_refused():
    with pytest.raises(InputError, match="for ever"):
        endings(position("D(1):1", "DG(1):1"))
