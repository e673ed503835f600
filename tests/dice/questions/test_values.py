from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbook.dice.questions.values import (
    MAX_COMBINATIONS,
    MAX_VALUE,
    Sweep,
    read_values,
    spell_values,
)
from oddsbook.errors import InputError


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        (15, (15,)),
        ("+2", (2,)),
        ("-2..1", (-2, -1, 0, 1)),
        (" 7, 3 ,5,3,", (7, 3, 5)),
        ("1 .. 2, 10..35 By 10", (1, 2, 10, 20, 30)),
        ("-1 to 1, 10 TO 20 by 5", (-1, 0, 1, 10, 15, 20)),
        ('"1 to 4", 5 to 8 hits', ("1 to 4", "5 to 8 hits")),
        (["1 to 4"], ("1 to 4",)),
        ("50,100,200", (50, 100, 200)),
        ('normal, full house,"a, b","7"', ("normal", "full house", "a, b", "7")),
        (["1..2", 5], (1, 2, 5)),
        (["a, b"], ("a, b",)),
        (range(10, 5, -2), (10, 8, 6)),
        ({10, 9, -1}, (-1, 9, 10)),
        ((n * n for n in range(3)), (0, 1, 4)),
        (np.arange(2), (0, 1)),
        ([np.int8(3), True], (3, 1)),
    ],
)
def test_values_are_read_as_people_and_programs_give_them(typed, values):
    assert read_values(typed) == values


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("10-20", "range such as 10..20"),
        ("1.5", "not a value"),
        (["=1+1"], "a label with no letter needs double quotes"),
        ("1...5", "not a value"),
        ("3 5 7", "not a value"),
        ("1,000", "write 1000"),
        ("20..10", "goes upwards"),
        ("1..5 by 0", "goes upwards"),
        ("1,two", "'two' is among numbers"),
        ('"open', "not a label"),
        ("", "1 to 100,000 values"),
        ([], "1 to 100,000 values"),
        (f"0..{10**29}", "1 to 100,000 values"),
        (MAX_VALUE + 1, "2,147,483,647"),
        (2.0, "not 2.0"),
        (None, "not None"),
        ({1: 2}, "not {1: 2}"),
        ([[1]], r"not \[1\]"),
    ],
)
def test_a_doubtful_value_is_refused(typed, cause):
    with pytest.raises(InputError, match=cause):
        read_values(typed)


def test_the_limit_on_combinations_holds_from_both_sides():
    assert len(Sweep({"a": read_values(f"1..{MAX_COMBINATIONS}")}).rows) == MAX_COMBINATIONS
    with pytest.raises(InputError, match="100,001 combinations"):
        Sweep({"a": range(11), "b": range(9091)}).check_size()


LABELS = st.text(st.characters(exclude_characters='"'), min_size=1).filter(str.isprintable)
STEPS = st.builds(range, st.integers(-9, 9), st.integers(10, 50), st.integers(1, 5))


@given(
    st.lists(st.integers(-200, 200), min_size=1, unique=True) | STEPS | st.sets(LABELS, min_size=1)
)
def test_spelled_values_read_back(values):
    assert read_values(spell_values(tuple(values))) == tuple(values)


@given(st.text('0123456789.,-+ by"a\n'))
def test_any_text_gives_values_or_a_refusal(text):
    with suppress(InputError):
        assert read_values(text)
