import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from oddsbook.arcs.one_battle.limbs import ScorePart, Scores, Wholes, first_best, keep_better

NEAR_A_POWER = st.builds(
    lambda bits, off: max(2**bits + off, 0), st.integers(0, 130), st.integers(-1, 1)
)
PAIRS = st.lists(st.tuples(NEAR_A_POWER, NEAR_A_POWER), min_size=2, max_size=6)


@given(PAIRS, st.integers(1, 2**37))
def test_scores_multiply_and_compare_as_tuples_of_integers_do(pairs, factor):
    every = np.arange(len(pairs))
    parts = [
        ScorePart(Wholes(np.array(part, dtype=object)), every) for part in zip(*pairs, strict=True)
    ]
    scores = Scores.of(parts, bits=24)
    for _ in range(3):
        scores = scores.with_room(factor)
        scores = scores.holding(scores.limbs * factor).carry()
    pairs = [(first * factor**3, second * factor**3) for first, second in pairs]
    assert first_best(scores.limbs[:, :, None]).tolist() == [pairs.index(max(pairs))]
    keep_better(scores.limbs, scores.limbs[:, ::-1].copy())
    assert list(zip(*scores.integers(), strict=True)) == list(map(max, pairs, pairs[::-1]))
