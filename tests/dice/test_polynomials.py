import sys
from collections import Counter
from functools import partial
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbook.dice.budget import Budget, Meter
from oddsbook.dice.polynomials import kronecker, product, symbol_product
from oddsbook.dice.polynomials.arrays import pool_matrix
from oddsbook.errors import TooLargeError

WAYS = st.integers(1, 4) | st.just(10**12)
FACES = st.integers(-3, 6) | st.sampled_from([-1000, 40, 10**9])


def die_by_die(dice, nothing, add):
    totals = {nothing: 1}
    for die in (die for die, count in dice for _ in range(count)):
        before, totals = totals, Counter()
        for total, ways in before.items():
            for face, times in die.items():
                totals[add(total, face)] += ways * times
    return sorted(totals.items())


def pools(face):
    die = st.dictionaries(face, WAYS, min_size=1, max_size=4)
    return st.lists(st.tuples(die, st.integers(0, 4)), min_size=1, max_size=3)


@given(pools(FACES))
def test_a_product_equals_adding_die_by_die(dice):
    assert list(product(dice).items()) == die_by_die(dice, 0, int.__add__)


@given(pools(st.tuples(FACES, st.integers(-1, 2))))
def test_symbols_add_place_by_place(dice):
    expected = die_by_die(dice, (0, 0), lambda a, b: (a[0] + b[0], a[1] + b[1]))
    assert list(symbol_product(dice).items()) == expected


@pytest.mark.parametrize("count", [2, 9, 70])
@pytest.mark.parametrize("ways", [[1] * 6, [1, 7, 7, 7, 7, 7], [3, 0, 0, 1, 2], [5, 4, 3, 2, 1]])
def test_large_powers_and_their_products_equal_adding_die_by_die(ways, count):
    die = {face: n for face, n in enumerate(ways, -1) if n}
    dice = [(die, count), ({1: 1, 2: 1, 3: 1}, count)]
    assert list(product(dice).items()) == die_by_die(dice, 0, int.__add__)


def test_a_thousand_coins_give_the_binomial_coefficients():
    assert product([({0: 1, 1: 1}, 1000)]) == {heads: comb(1000, heads) for heads in range(1001)}


def test_a_product_past_the_budget_is_refused():
    with pytest.raises(TooLargeError):
        product([(dict.fromkeys(range(100), 1), 1000)], Meter(Budget(seconds=0.01), "this"))


def test_the_matrix_holds_each_pool_in_a_column():
    coin, die = {(0, 0): 1, (1, 0): 1}, {(2, 0): 1, (1, 1): 3, (0, 0): 2}
    totals, ways = pool_matrix([coin, die], 2)
    for pool, column in enumerate(ways.T.tolist()):
        listed = {tuple(total): n for total, n in zip(totals.T.tolist(), column, strict=True) if n}
        assert listed == symbol_product([(coin, pool // 3), (die, pool % 3)])


def test_ways_of_more_digits_than_python_prints_are_packed(request):
    request.addfinalizer(partial(sys.set_int_max_str_digits, sys.get_int_max_str_digits()))
    sys.set_int_max_str_digits(sys.int_info.default_max_str_digits)  # the command lifts it
    ways = {0: 10**5000, 2: 7}
    packing = kronecker.Packing(sum(ways.values()))
    assert packing.unpack(packing.pack(ways)) == ways
