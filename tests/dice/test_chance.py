import copy
import pickle
from fractions import Fraction

import numpy as np
import pytest

from oddsbook.dice.chance import Chance, DecimalChance, Mean
from oddsbook.errors import InputError


def test_a_chance_is_a_fraction_that_keeps_its_counts():
    chance = Chance(62, 144)
    assert chance == Fraction(31, 72)
    assert {chance} == {Fraction(31, 72)}
    assert (chance.ways, chance.out_of, chance.probability) == (62, 144, 31 / 72)
    assert 1 - chance == Fraction(41, 72)
    assert -1.5 < chance < 1.5
    assert (repr(chance), str(chance), f"{chance:.1%}") == ("43.06%  (31/72)", "31/72", "43.1%")


@pytest.mark.parametrize(
    "again", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_copies_keep_everything(again):
    assert again(Chance(2, 4)).out_of == 4
    assert again(Mean(-6, 4)).total == -6
    assert again(DecimalChance(0.25, 1e-6)).error_bound == 1e-6


def test_numpy_counts_do_not_wrap():
    chance = Chance(np.int32(2**30 + 1), np.int32(2**31 - 1))
    assert chance * chance == Fraction(2**30 + 1, 2**31 - 1) ** 2


@pytest.mark.parametrize(("ways", "out_of"), [(3, 2), (-1, 2), (0, 0), (-1, -2)])
def test_what_is_no_chance_is_refused(ways, out_of):
    with pytest.raises(InputError):
        Chance(ways, out_of)


def test_a_chance_of_any_length_prints():
    assert repr(Chance(10**5000 + 1, 2 * 10**5000)) == "50.00%  (too long a fraction to show)"


def test_a_decimal_chance_never_claims_to_be_certain():
    assert repr(DecimalChance(0, 1e-7)).startswith("<0.01%")
    assert repr(DecimalChance(1, 1e-7)).startswith(">99.99%")


@pytest.mark.parametrize(
    ("number", "spec", "shown"),
    [
        (Chance(1, 3), ".25f", "0." + "3" * 25),
        (Chance(1, 32), ".2%", "3.13%"),
        (Chance(1, 2), ">6.0%", "   50%"),
        (Chance(0), ".2f", "0.00"),
        (Mean(-10_001, 8), ",.2f", "-1,250.13"),
        (Chance(1, 3), ".2e", "3.33e-01"),
    ],
)
def test_a_format_gives_true_digits_and_rounds_as_the_answers_do(number, spec, shown):
    assert format(number, spec) == shown
