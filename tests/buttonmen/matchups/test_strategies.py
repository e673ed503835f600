import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from oddsbook.buttonmen.questions.matchups.strategies import equilibrium


def test_a_two_by_two_game_has_its_textbook_solution():
    # 0.7 p + 0.4 (1 - p) = 0.2 p + 0.6 (1 - p) at p = 2/7.
    mine, theirs, value = equilibrium(np.array([[0.7, 0.2], [0.4, 0.6]]))
    assert mine == pytest.approx([2 / 7, 5 / 7])
    assert theirs == pytest.approx([4 / 7, 3 / 7])
    assert value == pytest.approx(3.4 / 7)


@given(
    arrays(
        np.float64,
        array_shapes(min_dims=2, max_dims=2, max_side=6),
        elements=st.integers(0, 1000).map(lambda n: n / 1000),
        fill=st.nothing(),
    )
)
def test_neither_side_gains_by_picking_otherwise(chances):
    mine, theirs, value = equilibrium(chances)
    assert [mine.sum(), theirs.sum()] == pytest.approx([1, 1])
    assert min(*mine, *theirs) >= 0
    assert (mine @ chances).min() >= value - 1e-8
    assert (chances @ theirs).max() <= value + 1e-8
