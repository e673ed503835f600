import pickle
import tracemalloc
from contextlib import contextmanager, nullcontext
from itertools import combinations
from math import inf
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.buttonmen.decimal import Round, filler, forecast, job, openings, tables, whole_round
from oddsbook.buttonmen.notation.button import ROSTER, Button
from oddsbook.buttonmen.rules.specials import Special
from oddsbook.dice.budget import Budget
from oddsbook.errors import InputError, TooLargeError
from tests.buttonmen.decimal.brute_force import round_value
from tests.buttonmen.decimal.strategies import sides
from tests.buttonmen.rules.printed import dice
from tests.reference import cases

SPECIALS = st.sampled_from([None, None, None, Special.GIANT, Special.LARGO])


@contextmanager
def as_if_large(rung):
    """Count from this rung of the ladder of layouts on, with slices of one value."""
    ladder = forecast.layouts.__wrapped__
    with (
        patch.object(tables, "SMALL_TABLE", 0),
        patch.object(filler, "LARGE", 0),
        patch.object(tables, "_MANY_PASSES", 0),
        patch.object(openings, "_POSITIONS_AT_ONCE", 0),
        patch.object(openings, "_WORTH_CLASSING", 0),
        patch.multiple(forecast, _SLICES=((1, 1), (1, 3)), _PARTS=(2,)),
        patch.object(whole_round, "layouts", lambda *of: ladder(*of)[rung:] or ladder(*of)),
    ):
        yield


def assert_agrees(mine, theirs, specials=(None, None)):
    """Both as a small matchup is counted, and as a large one is."""
    expected = round_value(mine, theirs, specials)
    for way in nullcontext(), as_if_large(rung=-1):
        with way:
            value = Round(mine, theirs, specials).solve()
        assert value == pytest.approx(expected, abs=value.error_bound)


@settings(max_examples=30)
@given(sides(), sides(), st.tuples(SPECIALS, SPECIALS))
def test_a_round_agrees_with_a_search_of_every_opening(mine, theirs, specials):
    assert_agrees(mine, theirs, specials)


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("f(4) (3)", "(2) (4)"),
        ("(2) (4)", "f(3) f(3)"),
        ("f(4) (2)", "f(4) s(3)"),
        ("c(4) (3)", "(2) (4)"),
        ("c(3) c(3)", "c(4) (2)"),
        ("c(1,2) f(4)", "c(3) f(3)"),
        ("tc(3) (2)", "kf(4) (2)"),
        ("of(3) (3)", "t(2) (4)"),
    ],
)
def test_focus_and_chance_dice_react_perfectly(mine, theirs):
    assert_agrees(dice(mine), dice(theirs))


def test_a_side_that_can_never_go_first_has_no_openings_to_count():
    assert_agrees(dice("(2) (2)"), dice("(3) (3)"), (Special.GIANT, None))


def test_a_chance_die_may_be_rerolled_against_giant():
    assert_agrees(dice("c(3) (2)"), dice("(3) (2)"), (Special.GIANT, None))


@pytest.mark.parametrize("die", ["cf(6)", "Hc(6)", "Mf(6)"])
def test_a_reaction_that_it_cannot_play_is_refused_by_name(die):
    with pytest.raises(InputError, match=f"{dice(die)[0].name} at initiative"):
        Round(dice(die), dice("(4)"))


def test_each_side_needs_a_die():
    with pytest.raises(InputError, match="each side needs a die"):
        Round(dice("(4)"), ())


def test_five_dice_a_side_match_the_reference():
    case = cases("bm_rounds")[0]
    value = Round(dice(case["mine"]), dice(case["theirs"])).solve()
    assert value == pytest.approx(case["value"], abs=0.000001)


@pytest.mark.parametrize("rung", [0, 1, 2])
def test_slices_and_parts_change_nothing_but_the_order_of_the_last_sum(rung):
    sides = dice("(2) s(3) (4)"), dice("(3) (3) z(5)")
    whole = Round(*sides).solve()
    with as_if_large(rung):
        assert Round(*sides).solve() == pytest.approx(whole, abs=1e-14)


def test_a_part_that_proves_too_large_is_cut_again(monkeypatch):
    sides = dice("(2) s(3) (4)"), dice("(3) (3) (5)")
    whole, plan, planned = Round(*sides).solve(), Round._plan, []

    def plan_only_small_parts(self, part):
        planned.append(sum(len(start.second.rolls) for start in part))
        if planned[-1] > 20:
            raise TooLargeError("too large", "gigabytes")
        return plan(self, part)

    monkeypatch.setattr(Round, "_plan", plan_only_small_parts)
    with as_if_large(rung=0):
        assert Round(*sides).solve() == pytest.approx(whole, abs=1e-14)
    assert planned[0] == 24 + 30


def test_it_keeps_within_a_budget_that_the_whole_would_pass(monkeypatch):
    monkeypatch.setattr(filler, "LARGE", inf)  # so that tracemalloc sees every table
    sides = dice("(4) (10) (10) (20)"), dice("(4) (12) (12) (20)")
    room = 0.9 * (Round(*sides).forecast.memory - job.PROGRAM_BYTES)
    game = Round(*sides, budget=Budget(gigabytes=(job.PROGRAM_BYTES + room) / 1e9))
    Round(dice("t(2)"), dice("(2)")).solve()  # the program itself is allowed for apart
    tracemalloc.start()
    try:
        game.solve(threads=2)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert room / 3 < peak < room


@pytest.mark.parametrize("size", [19, 20])
def test_the_largest_of_the_built_in_buttons_fit_4_gigabytes(size):
    largest = [Button(name, recipe).read().dice((size,)) for name, recipe in ROSTER.items()]
    for mine, theirs in combinations(largest, 2):
        assert Round(mine, theirs, budget=Budget(inf, 4)).forecast.memory <= 4e9


def test_the_two_sides_add_up_to_1_and_pickle():
    mine, theirs = dice("(4) t(6) p(8)"), dice("s(6) (6) (10)")
    value, other = Round(mine, theirs).solve(), Round(theirs, mine).solve()
    assert value + other == pytest.approx(1, abs=2 * value.error_bound)
    copy = pickle.loads(pickle.dumps(value))
    assert (copy, copy.error_bound) == (value, value.error_bound)
