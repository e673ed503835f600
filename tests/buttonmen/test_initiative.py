import pytest
from hypothesis import given

from oddsbook.buttonmen.initiative import initiative, initiative_by_setting
from oddsbook.buttonmen.recipes import read_recipe
from oddsbook.errors import InputError
from tests.buttonmen import field_brute_force
from tests.buttonmen.recipe_strategies import recipes, shown
from tests.reference import cases

SIDES = recipes("sstwgG`FM", ["(0)", "(2)", "(3)", "(3)", "(4)", "(2,2)", "(6):2"], 4)


def dice(text):
    return read_recipe(text).dice(())


def test_initiative_matches_the_sites_engine():
    ways = {"a": (1, 0, 0), "tie": (0, 1, 0), "b": (0, 0, 1)}
    for case in cases("bm_initiative"):
        assert (
            initiative(dice(shown(case["a"])), dice(shown(case["b"]))) == ways[case["initiative"]]
        )


@given(SIDES, SIDES)
def test_initiative_matches_every_roll(mine, theirs):
    sides = dice(mine), dice(theirs)
    assert initiative(*sides) == field_brute_force.initiative(*sides)


def test_counts_past_64_bits_are_exact():
    side = dice("(30) " * 8)
    first, tie, second = initiative(side, side)
    assert first == second
    assert first + tie + second == 30**16
    # To tie with eight ones, every die must show 1.
    assert initiative(dice("(30) " * 14), dice("(1) " * 14)) == (0, 1, 30**14 - 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("(X) (Y)", "pairs of settings"), (" ".join(f"({n})" for n in range(2, 16)), "limit of work")],
)
def test_too_much_work_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        initiative_by_setting(read_recipe(text), read_recipe(text))
