"""Where our figures differ from those of "Trip Dice and Shadow Dice", and why."""

from fractions import Fraction
from itertools import product

import pytest

SIZES = range(1, 31)
PUBLISHED_QUEER_PAIRS = """
    2.0 2.50 3.44 3.81 4.92 5.25 6.41 6.72 7.90 8.20 9.40 9.69 10.89 11.18 12.39
    12.67 13.89 14.17 15.39 15.66 16.89 17.16 18.39 18.66 19.88 20.15 21.38 21.65 22.88 23.15
"""
PUBLISHED = dict(zip(SIZES, map(Fraction, PUBLISHED_QUEER_PAIRS.split()), strict=True))
ROUNDING = Fraction(1, 200)


def published_formula(n):
    even, odd = 6 * n**3 + 5 * n**2 - 6 * n, 6 * n**3 + 9 * n**2 + 2 * n - 1
    return Fraction(odd if n % 2 else even, 8 * n**2)


def queer_pair(n, shadow_parity):
    def takes(value):
        return range(value, n + 1) if value % 2 == shadow_parity else range(1, value + 1)

    rolls = product(range(1, n + 1), repeat=2)
    return Fraction(sum(len({*takes(a), *takes(b), a + b}) for a, b in rolls), n * n)


@pytest.fixture(scope="module")
def pair(db):
    query = "select field_sum, out_of from bm_pairs where die_a = ? and die_b = ?"
    return lambda a, b: Fraction(*db.execute(query, [a, b]).fetchone())


@pytest.fixture(scope="module")
def ours(pair):
    return {n: pair(f"queer d{n}", f"queer d{n}") for n in SIZES}


def test_our_queer_pairs_are_shadow_when_odd_as_the_rule_says(ours):
    assert ours == {n: queer_pair(n, shadow_parity=1) for n in SIZES}


def test_all_30_published_figures_come_out_if_queer_dice_are_shadow_when_even():
    for n in SIZES:
        assert abs(queer_pair(n, shadow_parity=0) - PUBLISHED[n]) <= ROUNDING


def test_the_published_formula_for_odd_sizes_makes_the_same_mistake():
    for n in SIZES[::2]:
        assert published_formula(n) == queer_pair(n, shadow_parity=0)


def test_the_published_formula_for_even_sizes_also_has_minus_6n_for_plus_6n():
    assert published_formula(6) == 5
    for n in SIZES[1::2]:
        assert published_formula(n) + Fraction(12 * n, 8 * n**2) == queer_pair(n, shadow_parity=0)


def test_every_published_figure_but_the_d1_is_wrong(ours):
    assert [n for n in SIZES if abs(ours[n] - PUBLISHED[n]) <= ROUNDING] == [1]


def test_two_queer_d6_average_exactly_6_and_not_5_25(ours):
    assert (ours[6], PUBLISHED[6]) == (6, Fraction("5.25"))


def test_the_right_formulas(ours):
    for n in SIZES:
        even, odd = 6 * n**3 + 13 * n**2 - 6 * n, 6 * n**3 + 9 * n**2 - 2 * n + 3
        assert ours[n] == Fraction(odd if n % 2 else even, 8 * n**2)


def test_a_lone_queer_die_beats_a_regular_one_only_if_its_size_is_even(db):
    query = "select sides, expected_field from bm_dice where kind = 'queer' and not twin"
    assert dict(db.execute(query).fetchall()) == {n: (n + 2 - n % 2) / 2 for n in SIZES}


def test_the_published_formulas_of_the_other_three_columns_are_right(pair):
    for n in SIZES:
        regular, shadow = f"d{n}", f"shadow d{n}"
        assert pair(regular, regular) == Fraction(4 * n**3 + 9 * n**2 - n, 6 * n**2)
        assert pair(shadow, shadow) == Fraction(4 * n**3 + 6 * n**2 + 2 * n, 6 * n**2)
        assert pair(regular, shadow) == Fraction(5 * n**3 + 6 * n**2 + n, 6 * n**2)


def test_the_published_trip_formulas_are_right(db):
    rows = db.execute("select attacker, target, ways, out_of from bm_duels").fetchall()
    chances = {(attacker, target): chance for attacker, target, *chance in rows}
    for n, x in product(SIZES, SIZES):
        formula = Fraction(n + 1, 2 * x) if x >= n else Fraction(2 * n - x + 1, 2 * n)
        assert Fraction(*chances[f"trip d{n}", f"d{x}"]) == formula
