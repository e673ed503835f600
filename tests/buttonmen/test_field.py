from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

from oddsbook.buttonmen import masks, rolls
from oddsbook.buttonmen.field import count_fields
from oddsbook.buttonmen.plan import Plan, plan
from oddsbook.buttonmen.recipes import read_recipe
from oddsbook.errors import InputError
from tests.buttonmen.field_brute_force import by_size_and_value
from tests.buttonmen.recipe_strategies import recipes, shown
from tests.reference import cases


def nonzero(ways):
    return {number: count for number, count in enumerate(ways.tolist()) if count}


def assert_matches_every_roll(text):
    recipe = read_recipe(text)
    for setting, field in count_fields(recipe).items():
        counted = nonzero(field.by_size), nonzero(field.by_value)
        assert counted == by_size_and_value(recipe.dice(setting)), setting


def test_fields_match_the_sites_engine():
    for case in cases("bm_field"):
        [field] = count_fields(read_recipe(shown(case["dice"]))).values()
        assert list(nonzero(field.by_value)) == case["field"], case


@given(recipes("sqkgdBzMtp", ["(0)", "(1)", "(3)", "(4)", "(2,2)", "(2/3)", "(6):5"], 4))
def test_any_skills_match_every_roll(text):
    assert_matches_every_roll(text)


@pytest.mark.parametrize(
    "text",
    [
        "k(99):70 k(64):64 s(66) (3)",
        "M(99,99) kM(64) d(63):63 q(4) M(65)",
        "kg(70):3 B(99):98 g(3) (2)",
        "s(V) (2) q(V)",
        "(1,T) k(2/3)",
        "d(4)",
        "(0) k(0)",
    ],
)
def test_wide_masks_and_shared_swings_match_every_roll(text):
    assert_matches_every_roll(text)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0)])
@pytest.mark.parametrize("tail", [1, 2])
def test_the_plan_changes_no_count(order, tail, monkeypatch):
    monkeypatch.setattr("oddsbook.buttonmen.field.plan", lambda _: Plan(order, tail))
    assert_matches_every_roll("k(3) (T) (T)")


def test_two_like_swing_dice_on_a_large_button_go_by_faces():
    assert plan(read_recipe("(10) (12) (20) (30) (30) (30) (X) (X)")).tail == 2


@pytest.mark.parametrize("text", ["(3) s(4) (5) q(2,3)", "k(4) B(3) g(4) d(5) (2)"])
def test_working_in_small_pieces_changes_no_count(text, monkeypatch):
    monkeypatch.setattr(rolls, "_MERGED_AT_ONCE", 3)
    monkeypatch.setattr(rolls, "_COUNTED_AT_ONCE", 7)
    assert_matches_every_roll(text)


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("(6) (10) (10) (12) (X=12)", Fraction(13547, 600)),
        ("s(6) (8) s(10) (12) (X=12)", Fraction(1533371, 69120)),
    ],
)
def test_known_buttons(text, mean):
    [field] = count_fields(read_recipe(text)).values()
    assert Fraction(field.field_sum, field.out_of) == mean


def test_twenty_dice_are_counted_exactly():
    [field] = count_fields(read_recipe("(6) " * 20)).values()
    assert field.out_of == 6**20
    assert (field.by_value[1], field.by_value[120]) == (6**20, 1)
    assert field.by_value.sum() == field.field_sum


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(6) F(8)", r"'F\(8\)': fire"),
        ("(6) `(8)", "warrior"),
        ("(99) " * 6, "limit of work"),
        ("(10) " * 20, "64-bit"),
        ("(V) (W) (X) (Y) (Z)", "578,340 settings"),
    ],
)
def test_what_cannot_be_counted_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        count_fields(read_recipe(text))


def test_memory_is_bounded_even_if_the_estimate_is_low(monkeypatch):
    monkeypatch.setattr(rolls, "MAX_WORDS", 300)
    recipe = read_recipe("(12) s(12) (12)")
    plan(recipe)
    with pytest.raises(InputError, match="memory"):
        count_fields(recipe)


def test_unlike_dice_that_will_outgrow_memory_are_refused_early(monkeypatch):
    merged, counts = masks.merged, []
    monkeypatch.setattr(masks, "merged", lambda *it: counts.append(len(it[1])) or merged(*it))
    with pytest.raises(InputError, match="memory"):
        count_fields(read_recipe("d(30) " * 4 + "(30) " * 4))
    assert sum(counts) < 2_000_000


def test_adding_to_masks_is_shifting_integers():
    sets, amounts = [1 << 130 | 1 << 127, 0b1011 << 190], [-127, -64, -1, 0, 63, 64, 65, 128]
    expected = [(bits << 128 + amount) >> 128 for amount in amounts for bits in sets]
    added = masks.added(masks.pack(sets, 4), amounts, 6)
    assert np.array_equal(added.reshape(6, -1), masks.pack(expected, 6))
