from contextlib import suppress
from fractions import Fraction
from math import prod

import pytest
from hypothesis import given, settings

from oddsbook.buttonmen import initiative
from oddsbook.buttonmen.going_first import margins, reactions
from oddsbook.buttonmen.notation.positions import read_side
from oddsbook.buttonmen.questions.initiative import _within_limit
from oddsbook.buttonmen.rules.initiative import initiative_key
from oddsbook.buttonmen.rules.specials import Special
from oddsbook.dice.budget import Budget, Meter
from oddsbook.errors import InputError
from oddsbook.inputs.roster import read_roster
from oddsbook.progress import quietly
from tests.buttonmen.going_first import brute_force
from tests.buttonmen.recipe_strategies import read_recipe, recipes, shown
from tests.reference import case_file, cases

SIDES = recipes("sstwgG`FM", ["(0)", "(2)", "(3)", "(0/3)", "(2/4)", "(2,2)", "(1,2)", "(6):2"], 4)
REACTING = recipes("ffccccssHhkM", ["(2)", "(3)", "(3)", "(4)", "(2/3)", "(1,2)", "(6):2"], 3)
MADE_UP = [
    "(4) f(6) (8,8) (20) (X)",
    "(V) (W) (X) (Y) (Z)",
    "(2,3) (3,4) (4,5) (10,10) (T,T)",
    "(4/8) (6/12) (2/20) c(10) (R)",
]


def ways(mine, theirs):
    [row] = initiative(mine, theirs)
    return row.first.ways, row.tie.ways, row.second.ways


def rows_with_dice(mine, theirs):
    for row in initiative(mine, theirs):
        picked = zip((mine, theirs), row[:2], strict=True)
        sides = [read_recipe(text).pinned(label) for text, label in picked]
        yield row, [side.dice(*side.settings()) for side in sides]


def test_the_rule_and_the_count_match_the_sites_engine():
    for case in cases("bm_initiative"):
        mine, theirs = shown(case["a"]), shown(case["b"])
        expected = tuple(case["initiative"] == winner for winner in ("a", "tie", "b"))
        a, b = initiative_key(read_side(mine)), initiative_key(read_side(theirs))
        assert (a < b, a == b, a > b) == ways(mine, theirs) == expected


@given(SIDES, SIDES)
def test_initiative_matches_every_roll(mine, theirs):
    for row, dice in rows_with_dice(mine, theirs):
        assert (row.first.ways, row.tie.ways, row.second.ways) == brute_force.as_rolled(*dice)


@settings(max_examples=80)
@given(REACTING, REACTING)
def test_reactions_match_the_best_of_every_legal_reaction(mine, theirs):
    for row, dice in rows_with_dice(mine, theirs):
        assert row.after_reactions == brute_force.after_reactions(*dice)


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("c(3) c(4) (2)", "c(2) c(4) (3)"),
        ("f(3) c(4) (2)", "f(4) c(3) (2)"),
        ("c(T)? (4):3", "c(6) f(3)"),
    ],
)
def test_long_contests_match_the_best_of_every_legal_reaction(mine, theirs, monkeypatch):
    monkeypatch.setattr(reactions, "_BYTES_AT_ONCE", 50_000)
    for row, dice in list(rows_with_dice(mine, theirs))[:3]:
        assert row.after_reactions == brute_force.after_reactions(*dice)


@pytest.mark.parametrize(
    ("mine", "theirs", "chance"),
    [
        ("f(6)", "(6)", Fraction(5, 6) + Fraction(1, 72)),  # only a 1 holds, or tosses a coin
        ("c(6):5", "(6):3", Fraction(1, 3)),  # a tie fails
        ("f(6):2", "f(6):5", 0),  # whoever is behind takes the 1, and it cannot be beaten
        ("ft(6):6 (4):4", "(6):3", 0),
    ],
)
def test_known_reactions(mine, theirs, chance):
    assert initiative(mine, theirs)[0].after_reactions == chance


def test_reactions_past_the_budget_leave_the_opening_roll_answered():
    side = "c(20) c(12) c(10) c(8) (6)"
    answer = initiative(side, side)
    assert answer[0].first == answer[0].second
    assert answer[0].after_reactions is None
    assert "left out, because counting the reactions needs" in str(answer)


@pytest.mark.parametrize("giant", ["(20)", "f(20) c(4)"])
def test_giant_never_goes_first(giant):
    [row] = initiative(giant, "t(4)", special="Giant")
    assert (row.second, row.after_reactions) == (1, 0)
    assert initiative("(20)", "Giant", roster={"Giant": giant})[0].first == 1
    assert initiative_key(read_side("(4):1"), Special.GIANT) > initiative_key(())


def test_counts_past_64_bits_are_exact():
    side = "(30) " * 8
    first, tie, second = ways(side, side)
    assert first == second
    assert first + tie + second == 30**16
    # To tie with fourteen ones, every die must show 1.
    assert ways("(30) " * 14, "(1) " * 14) == (0, 1, 30**14 - 1)


def test_twenty_unlike_dice_meet_twenty():
    low, high = (" ".join(f"(99):{start + 2 * n}" for n in range(20)) for start in (1, 2))
    assert (ways(low, high), ways(low, low)) == ((1, 0, 0), (0, 1, 0))
    side = " ".join(f"({sides})" for sides in range(20, 40))
    first, tie, second = ways(side, side)
    assert first == second > tie > 0


def test_eight_unlike_twins_meet_eight_within_a_small_budget():
    side = " ".join(f"({sides},{sides + 1})" for sides in range(2, 10))
    [row] = initiative(side, side, budget=Budget(seconds=1))
    assert row.first == row.second > row.tie > 0
    assert row.first.out_of == prod(sides * (sides + 1) for sides in range(2, 10)) ** 2


def assert_even_against_itself(text):
    recipe = read_recipe(text).within(100)
    sides = _within_limit(recipe.at_middle_sizes(), recipe)
    first, tie, second = margins.as_rolled(sides, Meter(Budget(), "counting"), quietly)
    middle = recipe.settings().index(*recipe.at_middle_sizes().settings())
    assert first[0, middle] == second[0, middle]
    assert tie[0, middle] > 0


@pytest.mark.parametrize("text", MADE_UP)
def test_a_button_of_any_shape_is_even_against_itself(text):
    assert_even_against_itself(text)


def test_buttons_of_the_site_of_every_shape_are_even_against_themselves():
    by_shape = {}
    for button in read_roster(case_file("buttons.csv")):
        with suppress(InputError):
            recipe = read_recipe(button.recipe)
            twins = sum(len(written.die.sides) > 1 for written in recipe.written)
            by_shape[twins, recipe.setting_count.bit_length() // 4] = button.recipe
    assert len(by_shape) > 10
    for text in by_shape.values():
        assert_even_against_itself(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("(1/2) " * 14, "pairs of settings"), (" ".join(f"({n},9)" for n in range(2, 16)), "budget")],
)
def test_too_much_work_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        initiative(text, text, budget=Budget(seconds=0.2))
