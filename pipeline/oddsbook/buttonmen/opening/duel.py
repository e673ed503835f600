"""The dice that can react to initiative, and every state that their reactions can reach."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import product
from math import lcm, prod
from typing import NamedTuple

from oddsbook.buttonmen.opening.bunches import opening_roll
from oddsbook.buttonmen.opening.edges import SIGNS, Focused, worth
from oddsbook.buttonmen.opening.rule import can_focus, can_take_a_chance
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.rerolls import resized, rolls


class Reactors(NamedTuple):
    """What one side can react with: its chance dice, and the minimums of its other focus dice."""

    chance_dice: tuple[Die, ...]
    focus_minimums: tuple[int, ...]

    @classmethod
    def among(cls, dice: Sequence[Die]) -> "Reactors":
        minimums = [die.minimum for die in dice if can_focus(die) and not can_take_a_chance(die)]
        return cls(tuple(filter(can_take_a_chance, dice)), tuple(minimums))

    @property
    def has_focus(self) -> bool:
        return bool(self.focus_minimums) or any(map(can_focus, self.chance_dice))


class Landing(NamedTuple):
    """A chance die at one value and size. Its sizes are numbered, as a reroll may resize it."""

    value: int
    size: int
    value_if_focused: int
    opening_ways: int
    sources: tuple[tuple[int, Fraction], ...]  # each size whose reroll gives this, and the chance


class DuelState(NamedTuple):
    focused: Focused
    places: tuple[int, ...]  # of each chance die, among its landings


@dataclass(frozen=True)
class Duel:
    sides: tuple[Reactors, Reactors]

    @cached_property
    def dice(self) -> list[tuple[int, list[Landing]]]:
        """Each chance die: its side, and its landings from the lowest value up."""
        return [(side, _landings(die)) for side in (0, 1) for die in self.sides[side].chance_dice]

    @property
    def focusings(self) -> list[Focused]:
        """From the furthest turned down to the opening roll."""
        mine, theirs = ([True, False] if side.has_focus else [False] for side in self.sides)
        return list(product(mine, theirs))

    @property
    def state_count(self) -> int:
        return len(self.focusings) * prod(len(landings) for _, landings in self.dice)

    @property
    def opening_out_of(self) -> int:
        return prod(sum(it.opening_ways for it in landings) for _, landings in self.dice)

    def states(self) -> Iterator[tuple[DuelState, int]]:
        """Each state with its bar, after all the states that a reaction could lead to."""
        for focused in self.focusings:
            every = product(*(range(len(landings)) for _, landings in self.dice))
            for places, bar in zip(every, self.bars(focused), strict=True):
                yield DuelState(focused, places), bar

    def bars(self, focused: Focused) -> list[int]:
        """For each state in order, the edge at which the other dice would make it a tie."""
        turned_down = zip(SIGNS, self.sides, focused, strict=True)
        edge = sum(s * worth(v) for s, it, down in turned_down if down for v in it.focus_minimums)
        bars = [-edge]
        for side, landings in self.dice:
            values = [it.value_if_focused if focused[side] else it.value for it in landings]
            bars = [bar - SIGNS[side] * worth(value) for bar in bars for value in values]
        return bars

    def opening_ways(self, state: DuelState) -> int:
        if any(state.focused):
            return 0
        places = zip(self.dice, state.places, strict=True)
        return prod([landings[place].opening_ways for (_, landings), place in places])

    def common_denominator(self) -> int:
        """A number of ways that every run of rerolls divides, to keep all chances whole.

        A die is rerolled at most once for each value, and once more than the other side reacts.
        """
        most_reactions = [int(side.has_focus) for side in self.sides]
        for side, landings in self.dice:
            most_reactions[side] += landings[-1].value
        return prod(
            lcm(*(chance.denominator for it in landings for _, chance in it.sources))
            ** (1 + min(landings[-1].value, most_reactions[1 - side]))
            for side, landings in self.dice
        )


@cache
def _landings(die: Die) -> list[Landing]:
    sizes = [die.showing(None)]
    for size in sizes:  # the list grows, until rerolls lead to no new size
        sizes += [after for after in dict.fromkeys(resized(size)) if after not in sizes]
    landings = []
    for number, size in enumerate(sizes):
        opening = opening_roll(die) if number == 0 else {}
        to_this_size = [Fraction(resized(it).count(size), len(resized(it))) for it in sizes]
        for value in {*rolls(size), *opening}:
            chances = (chance * rolls(size).chance(value) for chance in to_this_size)
            sources = tuple((source, chance) for source, chance in enumerate(chances) if chance)
            if_focused = size.minimum if can_focus(die) else value
            landings.append(Landing(value, number, if_focused, opening.get(value, 0), sources))
    return sorted(landings)
