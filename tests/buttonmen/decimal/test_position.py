from dataclasses import replace
from fractions import Fraction
from math import inf
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.buttonmen.decimal import UnplayableError, plan_moves, tables
from oddsbook.buttonmen.decimal.dice import check_skills
from oddsbook.buttonmen.exact.solver import value_moves
from oddsbook.buttonmen.rules.dice import Die, Skill
from oddsbook.buttonmen.rules.legal import legal_moves
from oddsbook.buttonmen.rules.rulebook import RULEBOOK, Rule
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget, Meter
from oddsbook.progress import quietly
from tests.buttonmen.decimal.brute_force import Search
from tests.buttonmen.decimal.strategies import positions
from tests.buttonmen.rules.printed import position
from tests.reference import cases


def values(start):
    moves = legal_moves(start)
    return dict(zip(moves, plan_moves(start, moves).solve(), strict=True))


def exact_values(start):
    moves = legal_moves(start)
    found = value_moves(start, moves, Meter(DEFAULT_BUDGET, "solving"), quietly)
    return {move: Fraction(each.ways, each.out_of) for move, each in zip(moves, found, strict=True)}


def assert_within_bound(start, expected):
    """With whole tables, and with only the parts of them that the position reaches."""
    for small in tables.SMALL_TABLE, 0:
        with patch.object(tables, "SMALL_TABLE", small):
            for move, value in values(start).items():
                error = abs(Fraction(value) - Fraction(expected[move]))
                assert error <= value.error_bound <= 0.00001, move


@settings(max_examples=60)
@given(positions())
def test_every_move_agrees_with_a_search_of_the_rules(start):
    assert_within_bound(start, Search().move_values(start))


@given(st.one_of(positions(most=(3, 2)), positions(most=(2, 3)), positions("sqzdpn", (3, 3))))
def test_every_move_agrees_with_the_exact_solver(start):
    assert_within_bound(start, exact_values(start))


@pytest.mark.parametrize(
    ("mine", "theirs", "lead"),
    [
        ("H(4):3 (6):2", "(6):2 h(10):5", 0),
        ("(X=6)?:3 (6):2", "(6):2 (V=7)&:5", -1),
        ("(V=6)!:5 (4):2", "(W=4)!:2 (8):5", -2),
        ("B(9):7 (4):2", "(4):3 (4):4 (8):5", -5),
        ("t(4/8=4)!:2 (4):2", "(V=8)?:3 (2):1", -3),
        ("Ht(2):2 k(4):1", "h(8):7 v(4):3", -2),
        ("t(1):1 t(20):3", "s(20):15 t(2):1", 0),
        ("t(4):2 o(3):3", "t(3):3 s(6):5", 0),
        ("t(4):2 t(4):3", "t(6):6 s(8):8", -1),
        ("t^(4):2 o(4):3", "t^(3):3 (6):5", 0),
        ("(4):1 (4):1 (4):2", "(6):6 (6):5 s(8):7", 0),
        ("z(8):6 (4):4 (2):1", "(4):1 (4):2 (4):3", 0),
    ],
)
def test_resizing_trips_and_like_dice_agree_with_the_exact_solver(mine, theirs, lead):
    start = position(mine, theirs, lead)
    assert_within_bound(start, exact_values(start))


@pytest.mark.parametrize(
    ("mine", "theirs", "lead", "value"),
    [
        ("t(4):2", "q(8):7", 0, Fraction(5, 11)),
        ("t(2):1", "s(20):20", 0, 1),
        ("t(6):6 (12):8", "(6):5 (20):20", -1, Fraction(281899, 864000)),
    ],
)
def test_positions_that_recur_come_within_the_bound(mine, theirs, lead, value):
    best = max(values(position(mine, theirs, lead)).values())
    assert abs(Fraction(best) - value) <= best.error_bound


def test_a_dizzy_die_sits_out_one_turn():
    start = position("f(6):1 (2):1", "(4):3 (4):4", 0)
    start = replace(start, mine=(replace(start.mine[0], value=4, dizzy=True), start.mine[1]))
    assert_within_bound(start, Search().move_values(start))


@pytest.mark.parametrize("index", [0, 1])
def test_openings_of_five_dice_a_side_match_the_reference(index):
    for case in cases("bm_rounds")[index]["openings"][1:3]:
        found = {
            f"{' '.join(map(str, move.attackers))}>{move.targets[0]}": value
            for move, value in values(position(case["mine"], case["theirs"], case["lead"])).items()
        }
        assert found == pytest.approx(case["captures"], abs=0.000001)


def test_a_settled_score_gives_exactly_0_or_1():
    assert set(values(position("(6):5 (8):3", "(4):2 (4):3", 100)).values()) == {1}
    assert set(values(position("(6):5 (8):3", "(4):2 (4):3", -100)).values()) == {0}


def test_a_round_that_is_over_has_no_moves():
    assert values(position("(6):5", "", 3)) == {}


@pytest.mark.parametrize("skill", [*map(Skill, "F`bGJmD%")])
def test_every_other_skill_is_refused_by_name(skill):
    start = replace(position("(6):5", "(4):2"), theirs=(Die((4,), frozenset({skill}), 4),))
    with pytest.raises(UnplayableError, match=f"does not play {skill.word} dice"):
        values(start)


def test_a_large_trip_die_beside_an_unlikely_one_is_within_the_bound():
    start = position("t(1):1 t(99):3", "s(99):50 t(2):1", 0)
    assert plan_moves(start, legal_moves(start)).error_bound < 0.000005


def test_a_trip_too_unlikely_to_bound_is_refused():
    start = position("t(2):1", "s(99,99):198 s(99,99):198", -400)
    with pytest.raises(UnplayableError, match=r"cannot keep its error under 0\.00001"):
        plan_moves(start, legal_moves(start), Budget(seconds=inf))


def test_a_skill_is_played_or_refused_by_the_fields_of_its_rule(monkeypatch):
    check_skills(Die((4,), frozenset(letter)) for letter in "sqz#tIdgk?&hH!MoB^vpnwfcr+")
    monkeypatch.setitem(RULEBOOK, Skill.SLOW, Rule(comes_back=True))
    with pytest.raises(UnplayableError, match="does not play slow dice"):
        check_skills([Die((4,), frozenset("w"))])


def test_the_trip_of_the_manual_is_the_mean_of_its_four_outcomes():
    start = position("t(2):1", "(2):2", 0)
    [(move, value)] = values(start).items()
    assert (move.attack, value) == ("trip", 0.75)
