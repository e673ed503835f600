from fractions import Fraction

import pytest

from oddsbook.figures import decimal, fraction, percent


@pytest.mark.parametrize(
    ("ways", "out_of", "as_percent", "as_fraction"),
    [
        (0, 6, "0%", "0"),
        (6, 6, "100%", "1"),
        (2, 64, "3.13%", "1/32"),
        (1, 10_001, "<0.01%", "1/10001"),
        (10_000, 10_001, ">99.99%", "10000/10001"),
        (10**400, 3 * 10**400, "33.33%", "1/3"),
    ],
    ids=range(6),
)
def test_a_chance_reads_as_certain_only_when_it_is(ways, out_of, as_percent, as_fraction):
    assert (percent(ways, out_of), fraction(ways, out_of)) == (as_percent, as_fraction)


@pytest.mark.parametrize(
    ("number", "shown"),
    [("13.825", "13.83"), ("-0.125", "-0.13"), ("0", "0.00"), ("0.004", "<0.01"), ("7", "7.00")],
)
def test_a_mean_rounds_halves_up_as_a_percentage_does(number, shown):
    assert decimal(Fraction(number)) == shown
