import pytest

from oddsbook.figures import fraction, percent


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
