from fractions import Fraction

import pytest

from oddsbook.figures import decimal, percent


@pytest.mark.parametrize(
    ("ways", "out_of", "as_percent"),
    [
        (0, 6, "0%"),
        (6, 6, "100%"),
        (2, 64, "3.13%"),
        (1, 10_001, "<0.01%"),
        (10_000, 10_001, ">99.99%"),
        (10**400, 3 * 10**400, "33.33%"),
    ],
    ids=range(6),
)
def test_a_chance_reads_as_certain_only_when_it_is(ways, out_of, as_percent):
    assert percent(ways, out_of) == as_percent


@pytest.mark.parametrize(
    ("number", "shown"),
    [("13.825", "13.83"), ("-0.125", "-0.13"), ("0", "0.00"), ("0.004", "<0.01"), ("7", "7.00")],
)
def test_a_mean_rounds_halves_up_as_a_percentage_does(number, shown):
    assert decimal(Fraction(number)) == shown
