"""Who goes first.

Sorting both sides and finding the first lower value is the same as going up through the values
until one side has more dice showing one than the other: that side goes first. All that matters
on the way is how many dice of each group are *waiting*, that is, show a value still to come.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import product
from math import comb, isqrt, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.dice import Die, Skill, Weights, total_ways
from oddsbook.buttonmen.recipes import PICK_A_SIZE, Recipe, Setting
from oddsbook.errors import InputError
from oddsbook.progress import Track, quietly

LEFT_OUT = (Skill.TRIP, Skill.SLOW, Skill.STINGER, Skill.RAGE, Skill.WARRIOR)
MAX_MATCHES = 10_000
MAX_STEPS = 1_000_000_000

# Python integers, as two buttons soon have more rolls than 64 bits hold.
_Ways = NDArray[np.object_]
# Dice that have the same ways to show any value that they all can.
_Group = tuple[Weights, ...]


class Initiative(NamedTuple):
    """The ways for my side to go first, to tie and to go second."""

    first: int
    tie: int
    second: int

    @property
    def out_of(self) -> int:
        return sum(self)


class _Side(NamedTuple):
    """The values of the dice that have only one, and the other dice in groups."""

    shown: list[int]
    groups: list[_Group]


def within_limit(mine: Recipe, theirs: Recipe) -> tuple[Recipe, Recipe]:
    """Thin the settings until their pairs can be listed: at worst, theirs to just one."""
    theirs = theirs.within(max(isqrt(MAX_MATCHES), MAX_MATCHES // mine.setting_count))
    thinned = mine.within(MAX_MATCHES // theirs.setting_count)
    if thinned.setting_count * theirs.setting_count <= MAX_MATCHES:
        return thinned, theirs
    return mine.within(MAX_MATCHES), theirs.at_middle_sizes()


def initiative_by_setting(
    mine: Recipe, theirs: Recipe, track: Track = quietly
) -> dict[tuple[Setting, Setting], Initiative]:
    """The chances for each of my settings against each of theirs."""
    check_work(mine, theirs)
    my_sides, their_sides = (
        {setting: _side(recipe.dice(setting)) for setting in recipe.settings()}
        for recipe in (mine, theirs)
    )
    return {
        (my, their): _initiative(my_sides[my], their_sides[their])
        for my, their in track(list(product(my_sides, their_sides)), "settings")
    }


def check_work(mine: Recipe, theirs: Recipe) -> None:
    count = mine.setting_count * theirs.setting_count
    hint = PICK_A_SIZE if count > 1 else ""
    if count > MAX_MATCHES:
        raise InputError(f"{count:,} pairs of settings are past the limit of {MAX_MATCHES:,}{hint}")
    groups = _side(mine.largest_dice()).groups + _side(theirs.largest_dice()).groups
    shapes = ([len(_step(group, value).passing) for group in groups] for value in _values(groups))
    if count * sum(prod(shape) * sum(shape) for shape in shapes) > MAX_STEPS:
        raise InputError(f"these dice have too many unlike twins for the limit of work{hint}")


def _initiative(mine: _Side, theirs: _Side) -> Initiative:
    groups = mine.groups + theirs.groups
    my_dice, their_dice = (len(side.shown) + sum(map(len, side.groups)) for side in (mine, theirs))
    signs = [1] * len(mine.groups) + [-1] * len(theirs.groups)
    # One axis for each group, by its dice waiting: the ways for the others to be level so far.
    level: _Ways = np.zeros([len(group) + 1 for group in groups], object)
    level.flat[-1] = 1
    first = second = 0
    for value in sorted(_values(groups).union(mine.shown, theirs.shown)):
        steps = [_step(group, value) for group in groups]
        for step in steps:
            level = level.reshape(len(step.passing), -1).T @ step.passing
        level = level.ravel()
        my_passed = my_dice - sum(shown > value for shown in mine.shown)
        their_passed = their_dice - sum(shown > value for shown in theirs.shown)
        waiting = (sign * step.waiting for sign, step in zip(signs, steps, strict=True))
        lead = reduce(np.subtract.outer, waiting, np.array([my_passed - their_passed])).ravel()
        higher = reduce(np.multiply.outer, (step.higher for step in steps), np.ones(1, object))
        ways = level * higher.ravel()
        first += ways[lead > 0].sum()
        second += ways[lead < 0].sum()
        if not ways[lead == 0].any():
            break
        level[lead != 0] = 0
    out_of = total_ways(*(die for group in groups for die in group))
    return Initiative(first, out_of - first - second, second)


class _Step(NamedTuple):
    """What one value does to a group.

    `passing` is by [waiting before, waiting after]: the ways for the dice between to show the
    value, once those that wait on are picked. `higher` is by [waiting after]: the ways to pick
    them, and for them to show more.
    """

    passing: _Ways
    higher: _Ways
    waiting: NDArray[np.int64]


@lru_cache(maxsize=16_384)
def _step(group: _Group, value: int) -> _Step:
    sizes = [die[-1][0] for die in group]
    able = sum(size >= value for size in sizes)
    ways = dict(group[-1]).get(value, 0)
    # A die cannot wait past its size, so the axis shrinks as the values rise.
    after = range(sum(size > value for size in sizes) + 1)
    passing = np.zeros((able + 1, len(after)), object)
    for still in after:
        for before in range(still, able + 1):
            passing[before, still] = comb(able - still, before - still) * ways ** (before - still)
    above = (sum(count for shown, count in die if shown > value) for die in group)
    higher = reduce(np.convolve, (np.array([1, count], object) for count in above))
    return _Step(passing, higher[: len(after)], np.array(after))


def _side(dice: Sequence[Die]) -> _Side:
    """Single dice of all sizes make one group. A twin groups only with its like."""
    shown = []
    groups: defaultdict[Weights | None, list[Weights]] = defaultdict(list)
    for weights in sorted(die.weights for die in dice if not die.has(*LEFT_OUT)):
        if len(weights) == 1:
            shown.append(weights[0][0])
        else:
            is_single = weights[0][0] == 1
            groups[None if is_single else weights].append(weights)
    return _Side(shown, list(map(tuple, groups.values())))


def _values(groups: Sequence[_Group]) -> set[int]:
    return {value for group in groups for value, _ in group[-1]}
