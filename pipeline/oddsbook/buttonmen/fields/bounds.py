"""Cheap figures for the size of a count of fields, to refuse one that is too large at once."""

from collections.abc import Sequence
from itertools import accumulate
from math import prod

from oddsbook.buttonmen.fields.spreads import DiceGroup, Spread
from oddsbook.buttonmen.rules.dice import Skill


def most_ways(groups: Sequence[DiceGroup]) -> int:
    """The most equally likely rolls that any setting has."""
    dice = [spread for group in groups for spread in group.dice]
    return prod(max(sum(at_size.values()) for at_size in spread.by_size) for spread in dice)


def distinct_rolls(dice: Sequence[Spread], *, merging: bool = True) -> int:
    """About how many rolls are held at one setting, if like dice merge whatever their order."""
    if not merging:
        return prod(spread.most_at_one_size for spread in dice)
    konstant = [it.most_at_one_size for it in dice if it.die.has(Skill.KONSTANT)]
    others = [it.most_at_one_size for it in dice if not it.die.has(Skill.KONSTANT)]
    return _unordered_rolls(konstant) * _unordered_rolls(others)


def field_count(groups: Sequence[DiceGroup], *, merging: bool = True) -> int:
    """About how many fields are counted: each held roll with each showing of the last die.

    That is no more than with each setting apart, nor than with each group's rolls apart.
    """
    *held, last = [spread for group in groups for spread in group.dice]
    settings = prod(group.size_count for group in groups)
    setting_by_setting = settings * distinct_rolls(held, merging=merging) * last.most_at_one_size
    heads = [*(group.dice for group in groups[:-1]), groups[-1].dice[:-1]]
    group_by_group = prod(_at_all_sizes(dice, merging) for dice in heads) * len(last.distinct)
    return min(setting_by_setting, group_by_group)


def _at_all_sizes(dice: Sequence[Spread], merging: bool) -> int:
    """A shadow die has new showings at each size, so the rolls of its group are held for each."""
    repeats = max((len(it.distinct) / it.most_at_one_size for it in dice), default=1)
    return round(repeats * distinct_rolls(dice, merging=merging))


def _unordered_rolls(sides: list[int]) -> int:
    """Rising lists whose nth value is within the nth smallest die. For a d2 and a d3, 5."""
    by_highest = [1]
    for count in sorted(sides):
        by_highest = list(accumulate(by_highest + [0] * (count - len(by_highest))))
    return sum(by_highest)
