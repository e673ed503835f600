from fractions import Fraction

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.dnd.distribution import weighted_sum
from oddsbook.dnd.notation import read_expression
from tests.dnd.brute_force import chances, one_die, sorted_rolls, tally

REROLLS = {"": [], "ro1": [1], "rr2": [2], "ro<=2": [1, 2], "rr<=2": [1, 2], "ro>=3": [3, 4, 5]}
KEEPS = {
    "": slice(None),
    "kh2": slice(2),
    "kl1": slice(-1, None),
    "dl1": slice(-1),
    "dh2": slice(2, None),
}


@pytest.mark.parametrize("keep", KEEPS)
@pytest.mark.parametrize("reroll", REROLLS)
@pytest.mark.parametrize(("rolled", "sides"), [(3, 5), (5, 3)])
def test_dice_match_a_list_of_every_roll(rolled, sides, reroll, keep):
    die = one_die(sides, REROLLS[reroll], once="ro" in reroll)
    expected = tally(sorted_rolls(die, rolled, KEEPS[keep]), sum)
    assert chances(read_expression(f"{rolled}d{sides}{reroll}{keep}").weights()) == chances(
        expected
    )


@st.composite
def dice_terms(draw):
    """Dice as text, and as an icepool die."""
    rolled, sides = draw(st.integers(1, 9)), draw(st.integers(2, 12))
    text, die = f"{rolled}d{sides}", icepool.d(sides)
    if reroll := draw(st.sampled_from(["", "ro", "rr", "ro<=", "rr<="])):
        value = draw(st.integers(1, sides - 1))
        faces = list(range(1 if "<=" in reroll else value, value + 1))
        text += f"{reroll}{value}"
        die = die.reroll(faces, depth=1 if "ro" in reroll else "inf")
    kept = draw(st.integers(1, rolled))
    keep = draw(st.sampled_from([f"kh{kept}", f"kl{kept}", f"dl{rolled - kept}"]))
    return text + keep, die.lowest(rolled, kept) if "kl" in keep else die.highest(rolled, kept)


@settings(max_examples=60, deadline=None)
@given(dice_terms(), st.none() | dice_terms(), st.booleans(), st.integers(-20, 20))
def test_generated_expressions_match_icepool(first, second, subtract, bonus):
    text, die = first
    if second:
        text += ("-" if subtract else "+") + second[0]
        die = die - second[1] if subtract else die + second[1]
    expression = read_expression(f"{text}{bonus:+}")
    weights = expression.weights()
    assert chances(weights) == chances(dict((die + bonus).items()))
    assert list(weights) == sorted(weights)
    assert expression.results() == range(min(weights), max(weights) + 1)


@pytest.mark.parametrize(("rolled", "sides", "kept"), [(24, 6, 18), (10, 20, 3), (1, 100, 1)])
def test_wide_expressions_match_icepool(rolled, sides, kept):
    expected = icepool.d(sides).highest(rolled, kept)
    assert read_expression(f"{rolled}d{sides}kh{kept}").weights() == dict(expected.items())


@pytest.mark.parametrize("dropped", range(1, 7))
@pytest.mark.parametrize(
    ("reroll", "die"),
    [("ro1", icepool.d6.reroll([1], depth=1)), ("rr3", icepool.Die([1, 2, 4, 5, 6]))],
)
def test_dropping_a_few_of_many_dice_matches_icepool(reroll, die, dropped):
    for drop, kept in ("dl", die.highest), ("dh", die.lowest):
        weights = read_expression(f"20d6{reroll}{drop}{dropped}").weights()
        assert chances(weights) == chances(dict(kept(20, 20 - dropped).items()))


@pytest.mark.parametrize(
    ("text", "mean"), [("2d6ro<=2", Fraction(25, 3)), ("4d6rr1kh3", Fraction(8396, 625))]
)
def test_known_means(text, mean):
    weights = read_expression(text).weights()
    assert Fraction(weighted_sum(weights), sum(weights.values())) == mean
