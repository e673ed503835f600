from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.arcs import FACES, compare, odds, outcomes
from oddsbook.arcs.dice import SYMBOLS
from oddsbook.errors import InputError, TooLargeError

POOLS = st.tuples(*[st.integers(0, 6)] * 3)
LIMITS = st.fixed_dictionaries(
    {},
    optional={f"min_{symbol}": st.integers(0, 3) for symbol in SYMBOLS}
    | {f"max_{symbol}": st.integers(3, 8) for symbol in SYMBOLS},
)


def test_outcomes_are_those_of_rolling_each_die():
    rolls = product(FACES["skirmish"], FACES["assault"], FACES["assault"], FACES["raid"])
    counts = Counter(tuple(map(sum, zip(*faces, strict=True))) for faces in rolls)
    found = outcomes("1,2,1")
    assert {roll: found.chance(roll) for roll in found} == {
        roll: Fraction(count, 6**4) for roll, count in counts.items()
    }


@settings(max_examples=25)
@given(POOLS, LIMITS)
def test_the_macro_gives_the_same_odds(db, pool, limits):
    arguments = [*map(str, pool), *(f"{name} := {amount}" for name, amount in limits.items())]
    ((_, chance),) = odds(pool, **limits)
    found = db.execute(f"from arcs_odds({', '.join(arguments)})").fetchall()
    assert found == [(chance.ways, chance.out_of, chance.probability)]


@settings(max_examples=15)
@given(POOLS, st.permutations(SYMBOLS))
def test_the_macro_gives_the_same_comparison(db, pool, symbols):
    found = db.execute("from arcs_compare(?, ?, ?, ?, ?)", [*pool, *symbols[:2]]).fetchall()
    assert found == [tuple(row.values()) for row in compare(pool, *symbols[:2]).records()]


def test_a_limit_below_nothing_is_refused():
    with pytest.raises(InputError, match="a limit on keys"):
        odds("0,0,1", max_keys=-1)


def test_a_pool_past_the_budget_is_refused():
    with pytest.raises(TooLargeError):
        outcomes("30,30,30")
