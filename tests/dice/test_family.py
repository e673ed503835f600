from fractions import Fraction
from itertools import product
from unittest.mock import patch

import icepool
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbook.dice import family_bounds
from oddsbook.dice.family import Family
from oddsbook.dice.weights import weigh
from oddsbook.errors import InputError
from tests.dice.brute_force import chances


@st.composite
def dice(draw):
    amount = st.integers(-3, 4) | st.sampled_from([0, 1000, -700])
    face = st.tuples(*[amount] * draw(st.integers(1, 3)))
    return draw(st.lists(st.lists(face, min_size=1, max_size=4), min_size=1, max_size=3))


def family_of(faces, max_per_die, max_dice):
    symbols = tuple("xyz"[: len(faces[0][0])])
    named = {str(kind): weigh(die) for kind, die in enumerate(faces)}
    return Family(named, symbols, (max_per_die,) * len(faces), max_dice)


def counted(family):
    for pool, terms in family.count():
        totals = zip(*(a.tolist() for a in family.unpack(terms.exponents).values()), strict=True)
        shares = (Fraction(ways, family.out_of(pool)) for ways in terms.ways.tolist())
        yield pool, list(zip(totals, shares, strict=True))


def picked(faces, pool):
    return [die for die, count in zip(faces, pool, strict=True) for _ in range(count)]


@given(dice(), st.integers(1, 4), st.sampled_from([0, 6, 1000]))
def test_counting_equals_listing_every_roll(faces, max_dice, terms_kept):
    family = family_of(faces, 2, max_dice)
    pools = [p for p in product(range(3), repeat=len(faces)) if sum(p) <= max_dice]
    listed = [(p, sorted(chances(picked(faces, p), len(family.symbols)).items())) for p in pools]
    with patch("oddsbook.dice.family.MAX_TERMS_KEPT", terms_kept):
        assert list(counted(family)) == listed


@given(dice())
def test_counting_equals_icepool(faces):
    *_, (pool, ours) = counted(family_of(faces, 3, 9))
    first, *rest = (icepool.Die([icepool.Vector(f) for f in die]) for die in picked(faces, pool))
    theirs = sum(rest, first)
    assert dict(ours) == {tuple(o): Fraction(w, theirs.denominator()) for o, w in theirs.items()}


@given(dice())
def test_sums_and_size_bounds_agree_with_the_outcomes(faces):
    family = family_of(faces, 2, 4)
    bounds = family_bounds.most_outcomes(family, list(family.pools()))
    for (pool, outcomes), bound in zip(counted(family), bounds, strict=True):
        means = [sum(t[s] * p for t, p in outcomes) for s in range(len(family.symbols))]
        assert [Fraction(s, family.out_of(pool)) for s in family.amount_sums(pool)] == means
        assert len(outcomes) <= bound


def test_the_largest_pool_that_fits_is_exact_and_the_next_is_refused():
    coins = family_of([[(0,), (1,)]], 62, 62)
    family_bounds.check_size(coins)
    *_, (_, terms) = coins.count()
    assert terms.ways[31] == 465428353255261088  # 62 choose 31
    with pytest.raises(
        InputError, match="store exactly; max_per_die = 62 or max_dice = 62 would fit"
    ):
        family_bounds.check_size(family_of([[(0,), (1,)]], 63, 63))
