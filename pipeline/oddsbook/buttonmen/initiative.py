"""Who goes first.

Sorting both sides and finding the first lower value is the same as going up through the values
until one side has more dice showing one than the other: that side goes first.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from math import comb, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.dice import Die, Skill, Weights, total_ways
from oddsbook.buttonmen.recipes import PICK_A_SIZE, Recipe, Setting
from oddsbook.dice.chance import BIGINT_MAX
from oddsbook.errors import InputError
from oddsbook.progress import Track, quietly

LEFT_OUT = (Skill.TRIP, Skill.SLOW, Skill.STINGER, Skill.RAGE, Skill.WARRIOR)
MAX_MATCHES = 10_000
MAX_STEPS_EACH = 100_000_000
MAX_STEPS = 500_000_000


class Initiative(NamedTuple):
    """The ways for my side to go first, to tie and to go second."""

    first: int
    tie: int
    second: int

    @property
    def out_of(self) -> int:
        return sum(self)


def initiative_by_setting(
    mine: Recipe, theirs: Recipe, track: Track = quietly
) -> dict[tuple[Setting, Setting], Initiative]:
    """The chances for each of my settings against each of theirs."""
    count = mine.setting_count * theirs.setting_count
    hint = PICK_A_SIZE if count > 1 else ""
    if count > MAX_MATCHES:
        raise InputError(f"{count:,} pairs of settings are past the limit of {MAX_MATCHES:,}{hint}")
    steps = _steps(_side(mine.largest_dice()), _side(theirs.largest_dice()))
    if steps > MAX_STEPS_EACH or count * steps > MAX_STEPS:
        raise InputError(f"these dice are past the limit of work{hint}")
    matches = list(product(mine.settings(), theirs.settings()))
    return {
        (my, their): initiative(mine.dice(my), theirs.dice(their))
        for my, their in track(matches, "settings")
    }


def initiative(mine: Sequence[Die], theirs: Sequence[Die]) -> Initiative:
    sides = _side(mine), _side(theirs)
    kinds = [(dict(weights), count) for side in sides for weights, count in side.items()]
    out_of = _out_of(*sides)
    # One axis for each kind of like dice: how many of them show the values passed so far.
    shape = [count + 1 for _, count in kinds]
    placed = np.indices(shape, sparse=True)
    my_axes = len(sides[0])
    lead = np.broadcast_to(sum(placed[:my_axes]) - sum(placed[my_axes:]), shape).ravel()
    level = np.zeros(lead.size, np.int64 if out_of <= BIGINT_MAX else object)
    level[0] = 1
    ahead, behind = lead > 0, lead < 0
    first = second = 0
    for value in sorted({value for ways, _ in kinds for value in ways}):
        _place_dice(level, kinds, value)
        higher = _ways_above(kinds, value, level.dtype)
        first += int(level[ahead] @ higher[ahead])
        second += int(level[behind] @ higher[behind])
        level[ahead | behind] = 0
        if not level @ higher:
            break
    return Initiative(first, out_of - first - second, second)


_Kinds = Sequence[tuple[dict[int, int], int]]


def _place_dice(level: NDArray[Any], kinds: _Kinds, value: int) -> None:
    """Let any of the dice not yet placed show this value."""
    before = 1
    for ways, count in kinds:
        by_placed = level.reshape(before, count + 1, -1)
        before *= count + 1
        for now in range(count, 0, -1) if value in ways else ():
            for was in range(now):
                choices = comb(count - was, now - was) * ways[value] ** (now - was)
                by_placed[:, now] += by_placed[:, was] * choices


def _ways_above(kinds: _Kinds, value: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    """The ways for all the dice not yet placed to show more than this value."""
    higher = np.ones(1, dtype)
    for ways, count in kinds:
        above = sum(weight for shown, weight in ways.items() if shown > value)
        by_placed = np.array([above**left for left in range(count, -1, -1)], dtype)
        higher = np.multiply.outer(higher, by_placed).ravel()
    return higher


def _side(dice: Sequence[Die]) -> Counter[Weights]:
    return Counter(die.weights for die in dice if not die.has(*LEFT_OUT))


def _out_of(mine: Counter[Weights], theirs: Counter[Weights]) -> int:
    return total_ways(*mine.elements(), *theirs.elements())


def _steps(mine: Counter[Weights], theirs: Counter[Weights]) -> int:
    """Additions of 64-bit integers. One of longer integers costs about ten."""
    states = prod(count + 1 for side in (mine, theirs) for count in side.values())
    values = len({value for side in (mine, theirs) for weights in side for value, _ in weights})
    return states * max(values, 20) * (1 if _out_of(mine, theirs) <= BIGINT_MAX else 10)
