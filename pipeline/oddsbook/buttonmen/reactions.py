"""How focus and chance dice should react to win the round, by the rules of `rules.initiative`.

Whether to react depends on the value of going first and of going second. A solver gives both, for
every roll that reactions can lead to, and for each set of dice that focus could leave dizzy. The
arrays have an axis for each die that can react, and hold floats or fractions.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.rules import initiative
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.position import Position
from oddsbook.buttonmen.rules.rerolls import rolls
from oddsbook.buttonmen.rules.rounds import ME, PLAYERS, THEM
from oddsbook.buttonmen.rules.specials import Special
from oddsbook.errors import InputError

MAX_ROLLS = 200_000  # of the two sides, that reactions can lead to
NO_REACTION = "none: go second"

Dizzy = frozenset[int]  # axes
Values = dict[Dizzy, NDArray[Any]]
# By the side that goes first, and then its dizzy dice: the other side's chance to win, by
# [my roll, their roll].
FirstTurns = Sequence[Values]
Reactors = Sequence[Mapping[int, Die]]  # by side, and then by axis


def can_react(die: Die) -> bool:
    """A reaction must leave the die showing something that it could have opened with."""
    focus, chance = initiative.can_focus(die), initiative.can_take_a_chance(die)
    opening = {die.showing(value) for value in rolls(die)}
    after = {*map(die.showing, initiative.focus_values(die, max(rolls(die))))}
    after.update(initiative.chance_rolls(die) if chance else ())
    if (focus and chance) or not after <= opening:
        raise InputError(f"oddsbook cannot play a {die.name} at initiative")
    return focus or chance


def dizzy_sets(reactors: Mapping[int, Die]) -> list[Dizzy]:
    """Each set of one side's dice that may be dizzy on the first turn."""
    already = frozenset(axis for axis, die in reactors.items() if die.dizzy)
    others = [axis for axis, die in reactors.items() if initiative.can_focus(die) and not die.dizzy]
    return [already.union(it) for n in range(len(others) + 1) for it in combinations(others, n)]


class Reacting:
    """Both sides' best reactions, by value iteration. Each success needs a lower roll than the
    last, so it converges exactly, in finitely many sweeps.
    """

    def __init__(self, reactors: Reactors, behind: NDArray[np.integer], first_turns: FirstTurns):
        """`behind` is above 0 where they have the initiative, and below 0 where I have."""
        self._reactors, self.is_first = reactors, (behind < 0, behind > 0)
        # By side, and then the dizzy dice of both: its chance if it goes second,
        self.second = [
            {
                its | own: values.reshape(behind.shape)
                for its, values in first_turns[1 - side].items()
                for own in first_turns[side]
            }
            for side in PLAYERS
        ]
        # and its chance if it lacks the initiative, and may still react.
        self.best = [*self.second]
        reacting = [side for side in PLAYERS if reactors[side]]
        while True:
            before = [*self.best]
            for side in reacting:
                self.best[side] = self._react(side)
            if len(reacting) < len(PLAYERS) or all(map(_same, before, self.best)):
                break

    def after_a_reroll(self, side: int, axis: int, dizzy: Dizzy) -> NDArray[Any]:
        """Term by term, as the order of numpy's own sums may differ between machines."""
        won, lost = 1 - self.best[1 - side][dizzy], self.second[side][dizzy]
        values = np.where(self.is_first[side], won, lost)
        ways = initiative.chance_rolls(self._reactors[side][axis])
        faces = sorted(ways, key=lambda face: face.shown)
        chances = np.array([Fraction(ways[face], ways.total()) for face in faces], values.dtype)
        return np.asarray(sum(it * values.take([at], axis) for at, it in enumerate(chances)))

    def _react(self, side: int) -> Values:
        is_first, best = self.is_first[side], dict(self.second[side])
        focused = {it: np.where(is_first, 1 - held, 0) for it, held in self.best[1 - side].items()}
        for axis, die in self._reactors[side].items():
            if initiative.can_focus(die):
                lower = {it: _best_below(focused[it], axis) for it in focused if axis in it}
                focused = {it: np.maximum(focused[it], lower[it | {axis}]) for it in focused}
            else:
                for dizzy, values in best.items():
                    best[dizzy] = np.maximum(values, self.after_a_reroll(side, axis, dizzy))
        return {dizzy: np.maximum(values, focused[dizzy]) for dizzy, values in best.items()}


class RolledOpening:
    """An opening in which I lack the initiative. Each die is an axis: mine, and then theirs."""

    def __init__(self, position: Position, specials: Sequence[Special | None]) -> None:
        self.position = position
        self._key = [partial(initiative.initiative_key, special=special) for special in specials]
        self.dice = position.mine + position.theirs
        self.axes = range(len(position.mine)), range(len(position.mine), len(self.dice))
        self.reactors = [
            {axis: self.dice[axis] for axis in axes if can_react(self.dice[axis].showing(None))}
            for axes in self.axes
        ]
        self._faces = [_faces(die) for die in self.dice]
        self.shape = tuple(map(len, self._faces))
        self._start = self._places(self.dice)
        mine, theirs = self._key[ME](position.mine), self._key[THEM](position.theirs)
        if mine < theirs:
            raise InputError(
                "the side to react has the initiative already, so only the other may react"
            )
        self.is_tied, self._their_key = mine == theirs, theirs
        if (listed := sum(prod(self.shape[at] for at in axes) for axes in self.axes)) > MAX_ROLLS:
            raise InputError(f"reactions can lead to {listed:,} rolls: the limit is {MAX_ROLLS:,}")

    def rolls(self, side: int) -> list[tuple[Die, ...]]:
        """All that reactions can leave a side showing, in the order of the arrays."""
        return list(product(*(self._faces[axis] for axis in self.axes[side])))

    def behind(self) -> NDArray[np.int64]:
        """By [my roll, their roll]."""
        keys = [[*map(self._key[side], self.rolls(side))] for side in PLAYERS]
        rank = {key: rank for rank, key in enumerate(sorted({*keys[ME], *keys[THEM]}))}
        mine, theirs = (np.array([rank[key] for key in own], np.int64) for own in keys)
        return np.subtract.outer(mine, theirs)

    def reactions(self) -> dict[str, int | tuple[Die, ...] | None]:
        """By their words: the axis of a die to reroll, my dice once turned down, or None."""
        found: dict[str, int | tuple[Die, ...] | None] = {NO_REACTION: None}
        mine = self.position.mine
        for axis, die in self.reactors[ME].items():
            if initiative.can_take_a_chance(die):
                found[f"chance: reroll {die}"] = axis
        lower = [map(die.showing, initiative.focus_values(die, die.shown)) for die in mine]
        for after in product(*lower):
            if self._key[ME](after) < self._their_key:
                pairs = zip(mine, after, strict=True)
                turned = [f"{old} to {new.value}" for old, new in pairs if old.value != new.value]
                found[f"focus: {', '.join(sorted(turned))}"] = after
        return found

    def values(self, first_turns: FirstTurns) -> Iterator[Any]:
        """My chance after each of my `reactions`."""
        solved = Reacting(self.reactors, self.behind().reshape(self.shape), first_turns)
        dizzy = frozenset(axis for axis, die in enumerate(self.dice) if die.dizzy)
        for reaction in self.reactions().values():
            if reaction is None:
                yield solved.second[ME][dizzy][self._start]
            elif isinstance(reaction, int):
                mean = solved.after_a_reroll(ME, reaction, dizzy)
                yield np.broadcast_to(mean, self.shape)[self._start]
            else:
                after = self._places(reaction + self.position.theirs)
                turned = dizzy.union(at for at, face in enumerate(after) if face != self._start[at])
                yield 1 - solved.best[THEM][turned][after]

    def _places(self, dice: Sequence[Die]) -> tuple[int, ...]:
        by_axis = zip(dice, self._faces, strict=True)
        return tuple([faces.index(die.showing(die.value)) for die, faces in by_axis])


def _faces(die: Die) -> list[Die]:
    """What reactions can leave a die showing, from the lowest value up."""
    if die.dizzy and not initiative.can_focus(die):
        raise InputError(f"die '{die}' cannot be dizzy, as focus cannot turn it down")
    if initiative.can_take_a_chance(die):
        return sorted(initiative.chance_rolls(die), key=lambda face: face.shown)
    return [die.showing(value) for value in initiative.focus_values(die, die.shown)]


def _best_below(values: NDArray[Any], axis: int) -> NDArray[Any]:
    """The most that turning the die down gives, or 0 where it is at its lowest."""
    best = np.zeros_like(values)
    shown, below = values.swapaxes(0, axis), best.swapaxes(0, axis)
    for value in range(1, len(shown)):
        np.maximum(below[value - 1], shown[value - 1], out=below[value])
    return best


def _same(first: Values, second: Values) -> bool:
    return all(np.array_equal(first[dizzy], second[dizzy]) for dizzy in first)
