import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from oddsbook.dice.long_integers import (
    INT64_MAX,
    IntegerTable,
    LimbArray,
    Lookup,
    dense_ranks,
    first_highest,
    fitted,
    keep_higher,
    quotients,
)

NEAR_A_POWER = st.builds(
    lambda bits, off: max(2**bits + off, 0), st.integers(0, 130), st.integers(-1, 1)
)
PAIRS = st.lists(st.tuples(NEAR_A_POWER, NEAR_A_POWER), min_size=2, max_size=6)


@given(PAIRS, st.integers(1, 2**37))
def test_limb_arrays_multiply_and_compare_as_tuples_of_integers_do(pairs, factor):
    every = np.arange(len(pairs))
    parts = [
        Lookup(IntegerTable(np.array(part, dtype=object)), every)
        for part in zip(*pairs, strict=True)
    ]
    scores = LimbArray.of(parts, bits=24)
    for _ in range(3):
        scores = scores.with_room(factor)
        scores = scores.holding(scores.limbs * factor).carry()
    pairs = [(first * factor**3, second * factor**3) for first, second in pairs]
    assert first_highest(scores.limbs[:, :, None]).tolist() == [pairs.index(max(pairs))]
    keep_higher(scores.limbs, scores.limbs[:, ::-1].copy())
    assert list(zip(*scores.integers(), strict=True)) == list(map(max, pairs, pairs[::-1]))


@given(st.lists(NEAR_A_POWER | NEAR_A_POWER.map(lambda n: -n), min_size=1, max_size=8))
def test_ranks_count_the_lower_numbers(numbers):
    ranks = dense_ranks(fitted(numbers, max(map(abs, numbers))))
    assert ranks.tolist() == [len({other for other in numbers if other < n}) for n in numbers]


def test_python_integers_take_over_exactly_where_int64_ends():
    assert fitted([1], 2**63 - 1).dtype == np.int64
    assert (fitted([2**62], 2**63) * 2).tolist() == [2**63]


@given(
    st.lists(st.tuples(st.integers(-INT64_MAX, INT64_MAX), st.integers(1, INT64_MAX)), min_size=1)
)
def test_quotients_are_correctly_rounded(pairs):
    ways, out_of = np.array(pairs).T
    assert quotients(ways, out_of).tolist() == [a / b for a, b in pairs]


def test_quotients_are_right_where_plain_numpy_is_not():
    out_of = 2**10 * 6**20
    ways = np.random.default_rng(1).integers(2**54, out_of, 1000)
    right = [w / out_of for w in ways.tolist()]
    assert (ways / out_of).tolist() != right
    assert quotients(ways, out_of).tolist() == right


def test_quotients_take_integers_of_any_length():
    assert quotients(np.array([10**400], dtype=object), 3 * 10**400).tolist() == [1 / 3]
