"""The opening rolls of a round, and its first turn, without and with reactions to initiative."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from math import fsum, prod
from typing import NamedTuple

import numpy as np

from oddsbook.buttonmen.decimal import fixed_point, tables
from oddsbook.buttonmen.decimal.attacks import HIGHEST
from oddsbook.buttonmen.decimal.fixed_point import ONE, UNIT, Doubles, Flags, Int32s
from oddsbook.buttonmen.decimal.forecast import Layout
from oddsbook.buttonmen.decimal.job import TablePlanner
from oddsbook.buttonmen.decimal.sides import Side, SideStates
from oddsbook.buttonmen.decimal.tables import Phase, Reading, Slice, TurnKey, TurnTable, ValueTable
from oddsbook.buttonmen.reactions import Dizzy, FirstTurns, Reacting, Reactors, dizzy_sets
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.initiative import counts_for_initiative, initiative_key
from oddsbook.buttonmen.rules.rounds import ME, THEM, Situation
from oddsbook.buttonmen.rules.specials import Special

# A roll is played only against those that it goes before, as nearly as this many classes of the
# mover's rolls allow. That saves nearly half the work, if there are enough positions to matter.
_CLASSES, _WORTH_CLASSING = 4, 10_000_000
_POSITIONS_AT_ONCE = 2_000_000  # in which dice react
_BYTES_A_VALUE = 4 * 8  # reacting holds four sets of doubles


class Openings(NamedTuple):
    """Opening rolls of one side. The lower rank has the initiative."""

    rolls: SideStates
    chances: Doubles
    ranks: Int32s

    def where(self, flags: Flags) -> "Openings":
        return Openings(self.rolls.where(flags), self.chances[flags], self.ranks[flags])

    def on(self, sides: Sequence[Side]) -> "Openings":
        """The same rolls in another plan, which has these sides."""
        return self._replace(rolls=sides[self.rolls.side.player].listing(self.rolls.codes))


def openings(sides: Sequence[Side], specials: Sequence[Special | None]) -> list[Openings]:
    rolled = [side.rolled(lambda die: die.opening) for side in sides]
    keyed = [_initiative_keys(rolls, it) for (rolls, _), it in zip(rolled, specials, strict=True)]
    rank = {key: rank for rank, key in enumerate(sorted({*keyed[0][0], *keyed[1][0]}))}
    return [
        Openings(rolls, chances, np.array([rank[key] for key in keys], np.int32)[which])
        for (rolls, chances), (keys, which) in zip(rolled, keyed, strict=True)
    ]


def _initiative_keys(
    rolls: SideStates, special: Special | None
) -> tuple[list[tuple[float, ...]], Int32s]:
    """The different keys, and which each roll has. Rolls that show the same values on the dice
    that count have the same, so the rules are asked about only one of them.
    """
    dice = list(zip(rolls.side.dice, rolls.by_die, strict=True))
    values = [die.values[states] * counts_for_initiative(die.die) for die, states in dice]
    which = np.zeros(len(rolls), np.int64)
    for next_lowest in np.sort(values, axis=0):
        so_far = which * (HIGHEST + 1) + next_lowest
        _, examples, which = np.unique(so_far, return_index=True, return_inverse=True)
    shown = [[die.shown[state] for state in states[examples].tolist()] for die, states in dice]
    keys = [initiative_key(roll, special) for roll in zip(*shown, strict=True)]
    return keys, which.astype(np.int32)


def _first_turn(mover: SideStates, other: SideStates) -> TurnKey:
    situation = Situation(mover.side, other.side, player=mover.side.player)
    return TurnKey(situation, Phase.AFTER_A_CAPTURE)


class OpeningTable(TurnTable):
    """Positions in which the mover may go first. It keeps only a total for each of its rolls."""

    memory = 0

    def __init__(self, key: TurnKey, mover: Openings, other: Openings) -> None:
        super().__init__(key)
        self._mover, self._other = mover, other
        ranks = np.resize(mover.ranks, fixed_point.width(len(mover.ranks)))
        self.initiative = ranks, other.ranks, other.chances

    def wins(self, totals: Doubles) -> float:
        """The chance that the mover goes first in one of these positions, and that I win."""
        mover, other = self._mover, self._other
        wins = fsum(mover.chances * totals.ravel()[: len(mover.chances)]) * UNIT
        if self.situation.player != ME:
            at_rank = np.bincount(other.ranks, other.chances, minlength=mover.ranks.max() + 1)
            goes_first = np.cumsum(at_rank[::-1])[::-1] - at_rank / 2  # a coin settles a tie
            wins = fsum(mover.chances * goes_first[mover.ranks]) - wins
        return wins


def going_first(
    planner: TablePlanner, mover: Openings, other: Openings, layout: Layout
) -> Iterator[ValueTable]:
    """The tables of each slice in turn."""
    key, side = _first_turn(mover.rolls, other.rolls), other.rolls.side
    count = _CLASSES if len(mover.rolls) * len(other.rolls) > _WORTH_CLASSING else 1
    bounds = np.sort(mover.ranks)[np.arange(count) * len(mover.ranks) // count]
    classes = bounds.searchsorted(mover.ranks, side="right")
    by_class = [mover.where(classes == each) for each in np.unique(classes)]
    slices = layout.slices(other.rolls)
    for which in np.unique(slices).tolist():
        if layout.sliced is not None:
            fewest = tables.dice_in(key.situation) - layout.captures
            key = key._replace(slice=Slice(side.player, side.dice[layout.sliced], which, fewest))
        for movers in by_class:
            if (later := (slices == which) & (other.ranks >= movers.ranks.min())).any():
                others = other.where(later)
                yield planner.add(OpeningTable(key, movers, others), others.rolls, movers.rolls)


def first_turns(
    planner: TablePlanner,
    rolls: Sequence[SideStates],
    reactors: Reactors,
    then: Callable[[FirstTurns], Iterable[float]],
) -> Reading:
    """Some of my rolls against some of theirs, with either side first and any dice dizzy."""
    turns: list[dict[Dizzy, ValueTable]] = [{}, {}]
    for side, own in enumerate(reactors):
        mover, other = rolls[side], rolls[1 - side]
        places = {axis: at for at, axis in enumerate(own, len(mover.side) - len(own))}
        for dizzy in dizzy_sets(own):
            table = TurnTable(_first_turn(mover, other), tuple([places[axis] for axis in dizzy]))
            turns[side][dizzy] = planner.add(table, other, mover)

    def values(table: ValueTable) -> Doubles:
        matrix = fixed_point.from_blocks(table.blocks, len(table.columns))
        return np.ascontiguousarray(matrix.T if table.situation.player == ME else matrix) / ONE

    def read() -> Iterable[float]:
        return then([{dizzy: values(table) for dizzy, table in own.items()} for own in turns])

    scratch = _BYTES_A_VALUE * prod(map(len, rolls)) * prod(map(len, turns))
    return Reading([table for own in turns for table in own.values()], read, scratch)


def reacting(
    planner: TablePlanner, mine: Openings, theirs: Openings, reactors: Sequence[Sequence[Die]]
) -> Iterator[Reading]:
    """The share of my wins that comes from these rolls, a few million positions at a time.

    Each side has an axis for its other dice together, and then one for each die that can react. So
    rolls that differ only in those are side by side, and they stay in one table.
    """
    firsts = 1, 2 + len(reactors[ME])
    by_axis = [dict(enumerate(reactors[side], first)) for side, first in enumerate(firsts)]
    sides = mine.rolls.side, theirs.rolls.side
    own, other = ([len(die.opening) for die in side.dice if die.apart] for side in sides)

    def wins(some: Openings, turns: FirstTurns) -> list[float]:
        behind = np.subtract.outer(some.ranks, theirs.ranks)
        behind = behind.reshape(len(some.rolls) // prod(own), *own, -1, *other)
        best = Reacting(by_axis, behind, turns).best
        first, second = 1 - best[THEM][frozenset()], best[ME][frozenset()]
        values = np.where(behind == 0, (first + second) / 2, np.where(behind < 0, first, second))
        values = values.reshape(len(some.rolls), -1) * theirs.chances
        return [fsum(some.chances * np.cumsum(values, axis=1)[:, -1])]  # in a fixed order

    size = prod(own) * max(1, _POSITIONS_AT_ONCE // (prod(own) * len(theirs.rolls)))
    runs = np.arange(len(mine.rolls)) // size
    for some in (mine.where(runs == run) for run in range(runs[-1] + 1)):
        yield first_turns(planner, (some.rolls, theirs.rolls), by_axis, partial(wins, some))
