from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

from oddsbook.buttonmen import field
from oddsbook.buttonmen.fields import count, masks, rolls
from oddsbook.buttonmen.fields.count import count_fields
from oddsbook.buttonmen.fields.showings import showings
from oddsbook.buttonmen.notation.positions import read_side
from oddsbook.buttonmen.rules import rulebook
from oddsbook.buttonmen.rules.dice import Die, Skill
from oddsbook.buttonmen.rules.legal import legal_moves
from oddsbook.buttonmen.rules.moves import Attack
from oddsbook.buttonmen.rules.position import Position
from oddsbook.buttonmen.rules.rulebook import Rule
from oddsbook.buttonmen.rules.specials import Special
from oddsbook.dice.budget import Budget
from oddsbook.errors import InputError, TooLargeError
from tests.buttonmen.field_brute_force import by_size_and_value
from tests.buttonmen.recipe_strategies import read_recipe, recipes, shown
from tests.reference import cases

BODIES = ["(0)", "(1)", "(3)", "(4)", "(2,2)", "(2/3)", "(6):5"]
ROLLED = ["(4):1", "(6):4", "(2,3):3", "(5):5", "(8):2d"]
# The brute force has its own copy of the rules, so only the legal moves can check every skill.
EVERY_SKILL = sorted(set(Skill) - {Skill.RESERVE, Skill.AUXILIARY})


def nonzero(ways):
    return {number: count for number, count in enumerate(ways.tolist()) if count}


def reached(text):
    return list(nonzero(count_fields(read_recipe(text), by_value=True).by_value[0]))


def assert_matches_every_roll(text, special=None):
    recipe = read_recipe(text, special)
    fields = count_fields(recipe, by_size=True, by_value=True)
    for place, setting in enumerate(fields.settings):
        sizes, values = by_size_and_value(recipe.dice(setting), special is not Special.LARGO)
        assert (nonzero(fields.by_size[place]), nonzero(fields.by_value[place])) == (sizes, values)
        assert (fields.out_of[place], fields.field_sum[place]) == (sizes.total(), values.total())


def test_fields_match_the_sites_engine():
    for case in cases("bm_field"):
        assert reached(shown(case["dice"])) == case["field"], case


@given(recipes("sqkgdBzMtp`", BODIES, 4))
def test_any_skills_match_every_roll(text):
    assert_matches_every_roll(text)


@given(recipes("sqkgdBzFF`", BODIES, 3), recipes("skgdB`", ["F(3)", "F(2,2)", "F(2/4)"], 1))
def test_fire_dice_match_every_roll(text, fire_die):
    assert_matches_every_roll(f"{text} {fire_die}")


@given(recipes("sqkgdBzF`", BODIES, 3))
def test_a_button_without_skill_attacks_matches_every_roll(text):
    assert_matches_every_roll(text, Special.LARGO)


@given(recipes([*EVERY_SKILL, *"sqkgdBzFF`"], ROLLED, 4))
def test_a_field_is_what_the_legal_moves_capture(text):
    def captures(value):
        moves = legal_moves(Position(read_side(text), (Die((40,), value=value),), 0))
        return {move.attack for move in moves} - {Attack.TRIP, Attack.BOOM, Attack.PASS}

    assert reached(text) == list(filter(captures, range(1, 34)))


@pytest.mark.parametrize(
    ("times", "field"), [((1, 2), [1, 2, 3, 4, 5, 7, 9]), ((-1,), [1, 2, 3, 4, 5])]
)
def test_a_new_skill_needs_only_its_entry_in_the_rulebook(times, field, monkeypatch):
    def counts_as(die, value, spans):
        return tuple(range(by * value, by * value + 1) for by in times)

    caches = rulebook._combined, showings
    monkeypatch.setitem(rulebook.RULEBOOK, Skill.SLOW, Rule(counts_as=(counts_as,)))
    try:
        for cached in caches:
            cached.cache_clear()
        assert reached("w(6):2 (8):5") == field
    finally:
        for cached in caches:
            cached.cache_clear()


@pytest.mark.parametrize(
    "text",
    [
        "k(99):70 k(64):64 s(66) (3)",
        "M(99,99) kM(64) d(63):63 q(4) M(65)",
        "kg(70):3 B(99):98 g(3) (2)",
        "k(70):66 F(80):40 (3) `(90)",
        "s(V) (2) q(V)",
        "(1,T) k(2/3)",
        "(V) (1/2) q(V) (1/3)",
        "`(V) (V) `(2/3) (2)",
        "k`(9) k(6) (2)",
        "d(4)",
        "(0) k(0)",
    ],
)
def test_wide_masks_and_shared_swings_match_every_roll(text):
    assert_matches_every_roll(text)


@pytest.mark.parametrize(
    "text",
    ["(3) s(4) (5) q(2,3)", "k(4) B(3) g(4) d(5) (2)", "k(3) q(V) q(V)", "F(3) (2) (V) (V)"],
)
def test_the_methods_for_many_rolls_change_no_count(text, monkeypatch):
    monkeypatch.setattr(rolls, "_MERGED_AT_ONCE", 3)
    monkeypatch.setattr(rolls, "_COUNTED_AT_ONCE", 7)
    monkeypatch.setattr(rolls, "_NUMBERS_AT_ONCE", 200)
    monkeypatch.setattr(count, "_MANY_ROLLS", 0)
    assert_matches_every_roll(text)


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("(6) (10) (10) (12) (X=12)", Fraction(13547, 600)),
        ("s(6) (8) s(10) (12) (X=12)", Fraction(1533371, 69120)),
        # Beside a 1, a die that shows v reaches every value up to v + 1.
        ("H(4) (8):1", Fraction(7, 2) + 1),
        ("h(8) (8):1", Fraction(7, 2) + 1),
        ("(X=5)? (8):1", Fraction(4 + 6 + 8 + 10 + 12 + 20 + 6, 12) + 1),
        ("(V=7)& (8):1", Fraction(6 + 8 + 10 + 12 + 4, 8) + 1),
        ("HM(4) (8):1", 7),
        ("H(4)", Fraction(5, 2)),  # nothing resizes for the opening roll
    ],
)
def test_known_means(text, mean):
    assert [row.mean for row in field(text)] == [mean]


def test_twenty_dice_are_counted_exactly():
    fields = count_fields(read_recipe("(6) " * 20), by_value=True)
    assert fields.out_of[0] == 6**20
    assert (fields.by_value[0, 1], fields.by_value[0, 120]) == (6**20, 1)
    assert fields.by_value.sum() == fields.field_sum[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(99) " * 6, "needs about"),
        ("F(20) " * 8, "needs about"),
        ("(10) " * 20, "64-bit"),
        ("(V) (W) (X) (Y) (Z)", "578,340 settings"),
    ],
)
def test_what_cannot_be_counted_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        count_fields(read_recipe(text))


def test_memory_is_bounded_even_if_the_first_figure_is_low():
    recipe, budget = read_recipe("s(30) (30) d(30) q(30) (30)"), Budget(gigabytes=0.008)
    count.FieldCounter(recipe, False, False, budget)
    with pytest.raises(TooLargeError, match="memory"):
        count_fields(recipe, budget=budget)


def test_unlike_dice_that_will_outgrow_memory_are_refused_early(monkeypatch):
    merged, counts = masks.merged, []
    monkeypatch.setattr(masks, "merged", lambda *it: counts.append(len(it[1])) or merged(*it))
    with pytest.raises(TooLargeError):
        count_fields(read_recipe("d(30) " * 4 + "(30) " * 4))
    assert sum(counts) < 2_000_000


def test_adding_to_masks_is_shifting_integers():
    sets, amounts = [1 << 130 | 1 << 127, 0b1011 << 190], [-127, -64, -1, 0, 63, 64, 65, 128]
    expected = [(bits << 128 + amount) >> 128 for amount in amounts for bits in sets]
    added = masks.added(masks.pack(sets, 4), amounts, 6)
    assert np.array_equal(added.reshape(6, -1), masks.pack(expected, 6))
