"""Picks the order in which to add a recipe's dice, and refuses a recipe that is too much work.

Work is estimated in steps, each about what it takes to count the field of one roll.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import ceil, prod
from typing import NamedTuple

from oddsbook.buttonmen.dice import Die, Skill, total_ways
from oddsbook.buttonmen.masks import words_for
from oddsbook.buttonmen.recipes import PICK_A_SIZE, Recipe
from oddsbook.buttonmen.rolls import check_memory
from oddsbook.dice.quotients import BIGINT_MAX
from oddsbook.errors import InputError

MAX_SETTINGS = 50_000
MAX_STEPS = 3_000_000_000

_STEPS_TO_MERGE = 4
_STEPS_TO_START = 5_000  # a die costs this much however few the rolls


class Plan(NamedTuple):
    """The indexes of the dice in the order to add them, and how many of the last go by faces."""

    order: tuple[int, ...]
    tail: int = 1


def plan(recipe: Recipe) -> Plan:
    hint = PICK_A_SIZE if recipe.setting_count > 1 else ""
    if recipe.setting_count > MAX_SETTINGS:
        raise InputError(
            f"{recipe.setting_count:,} settings are past the limit of {MAX_SETTINGS:,}{hint}"
        )
    largest = recipe.largest_dice()
    if total_ways(*(die.weights for die in largest)) * sum(d.size for d in largest) > BIGINT_MAX:
        raise InputError("these dice have too many rolls to count in 64-bit integers")
    typical = recipe.dice(tuple(c.sizes[2 * len(c.sizes) // 3] for c in recipe.choices))
    steps, best = min(
        (sum(_steps(recipe, typical, largest, plan)), plan) for plan in _plans(recipe, typical)
    )
    if steps > MAX_STEPS:
        times = ceil(steps / MAX_STEPS)
        raise InputError(f"these dice would take up to {times:,} times the limit of work{hint}")
    check_growth(1, (), [largest[index] for index in best.order[: -best.tail]])
    return best


def check_growth(rolls: int, added: Sequence[Die], to_come: Sequence[Die]) -> None:
    """Refuse if the distinct rolls of the dice added so far would outgrow memory with the rest."""
    held = [*added, *to_come]
    expected = rolls * _distinct_rolls(held) // _distinct_rolls(added)
    check_memory(expected * (1 + 2 * words_for(sum(die.size for die in held))))


def _plans(recipe: Recipe, dice: Sequence[Die]) -> set[Plan]:
    """Small dice first keep the rolls few. Fixed dice first are shared by every setting."""
    indexes = range(len(dice))
    # A stinger fills the gaps between sums, so the rolls that follow it merge far more.
    by_size = sorted(indexes, key=lambda i: (not dice[i].has(Skill.STINGER), len(dice[i].weights)))
    fixed_first = sorted(by_size, key=lambda i: recipe.picks[i] is not None)
    largest_last = sorted(fixed_first, key=lambda i: i == by_size[-1])
    plans = {Plan(tuple(order)) for order in (by_size, fixed_first, largest_last)}
    last_two = {(dice[i], recipe.picks[i]) for i in fixed_first[-2:]}
    if len(dice) > 1 and len(last_two) == 1:
        plans.add(Plan(tuple(fixed_first), tail=2))
    return plans


def _steps(
    recipe: Recipe, typical: Sequence[Die], largest: Sequence[Die], plan: Plan
) -> Iterator[int]:
    """The work of each die that is added whole, and then that of the tail."""
    words = words_for(sum(die.size for die in typical))
    head = plan.order[: -plan.tail]
    dice = [typical[index] for index in head]
    for count, die in enumerate(dice):
        rolls = _distinct_rolls(dice[:count]) * len(die.weights)
        repeats = _settings_of(recipe, head[: count + 1])
        yield repeats * (_STEPS_TO_START + _STEPS_TO_MERGE * words * rolls)
    last = plan.order[-1]
    # What a shadow face takes depends on the size of its die, so no two sizes share it.
    shared = not typical[last].has(Skill.SHADOW, Skill.QUEER)
    repeats = _settings_of(recipe, head if shared else plan.order)
    is_free = shared and repeats < recipe.setting_count
    sides = len((largest if is_free else typical)[last].weights)
    rolls = _distinct_rolls(dice)
    first_faces = (plan.tail - 1) * sides
    yield repeats * (1 + first_faces) * _STEPS_TO_START
    yield repeats * words * rolls * first_faces * _STEPS_TO_MERGE
    yield repeats * words * rolls * _sorted_rolls([sides] * plan.tail)


def _settings_of(recipe: Recipe, indexes: Sequence[int]) -> int:
    picks = {recipe.picks[index] for index in indexes}
    return prod(len(recipe.choices[pick].sizes) for pick in picks if pick is not None)


def _distinct_rolls(dice: Sequence[Die]) -> int:
    """Roughly, as if it mattered which die shows a value only between konstant dice and others."""
    konstant = [len(die.weights) for die in dice if die.has(Skill.KONSTANT)]
    others = [len(die.weights) for die in dice if not die.has(Skill.KONSTANT)]
    return _sorted_rolls(konstant) * _sorted_rolls(others)


def _sorted_rolls(sides: list[int]) -> int:
    by_highest = [1]
    for count in sorted(sides):
        by_highest = list(accumulate(by_highest + [0] * (count - len(by_highest))))
    return sum(by_highest)
