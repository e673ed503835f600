from contextlib import suppress
from itertools import product

import pytest
from hypothesis import given

from oddsbook.buttonmen.opening.initiative import check_work, initiative_by_setting, within_limit
from oddsbook.buttonmen.recipes import read_recipe
from oddsbook.errors import InputError
from oddsbook.inputs.roster import read_roster
from tests.buttonmen import field_brute_force
from tests.buttonmen.recipe_strategies import recipes, shown
from tests.reference import case_file, cases

SIDES = recipes("sstwgG`FM", ["(0)", "(2)", "(3)", "(3)", "(4)", "(2,2)", "(1,2)", "(6):2"], 4)


def initiative(mine, theirs):
    [ways] = initiative_by_setting(read_recipe(mine), read_recipe(theirs)).values()
    return ways


def test_initiative_matches_the_sites_engine():
    ways = {"a": (1, 0, 0), "tie": (0, 1, 0), "b": (0, 0, 1)}
    for case in cases("bm_initiative"):
        assert initiative(shown(case["a"]), shown(case["b"])) == ways[case["initiative"]]


@given(SIDES, SIDES)
def test_initiative_matches_every_roll(mine, theirs):
    sides = (read_recipe(text).dice(()) for text in (mine, theirs))
    assert initiative(mine, theirs) == field_brute_force.initiative(*sides)


def test_counts_past_64_bits_are_exact():
    side = "(30) " * 8
    first, tie, second = initiative(side, side)
    assert first == second
    assert first + tie + second == 30**16
    # To tie with eight ones, every die must show 1.
    assert initiative("(30) " * 14, "(1) " * 14) == (0, 1, 30**14 - 1)


def test_twenty_unlike_dice_meet_twenty():
    side = " ".join(f"({sides})" for sides in range(80, 100))
    first, tie, second = initiative(side, side)
    assert first == second > tie > 0


def test_buttons_of_the_site_of_every_shape_can_meet():
    by_shape = {}
    for button in read_roster(case_file("buttons.csv")):
        with suppress(InputError):
            recipe = read_recipe(button.recipe)
            twins = sum(len(die.sides) > 1 for die in recipe.written)
            by_shape[twins, recipe.setting_count.bit_length()] = recipe
    for mine, theirs in product(by_shape.values(), repeat=2):
        check_work(*within_limit(mine, theirs))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("(X) (Y)", "pairs of settings"), (" ".join(f"({n},{n})" for n in range(2, 16)), "twins")],
)
def test_too_much_work_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        initiative_by_setting(read_recipe(text), read_recipe(text))
