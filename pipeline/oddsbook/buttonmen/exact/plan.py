"""Finds every turn table that play can reach, and counts the work before any of it is done.

The result is a graph. A `TurnTable` has its mover's actions, each `Action` has an `Afterstate`,
and that has a `Transition` to each table that can come next.

The plan knows the size of every grid, so most positions that are too large are refused before any
solving. The length of the fractions is not known beforehand, so that work is counted later.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from math import prod
from random import Random
from typing import NamedTuple

from oddsbook.buttonmen.exact import grids
from oddsbook.buttonmen.exact.chances import CERTAIN, WinsAndDraws
from oddsbook.buttonmen.exact.grids import AttackPattern, Axes, Effect, GridRolls, GridSide
from oddsbook.buttonmen.rules.moves import Attack
from oddsbook.buttonmen.rules.rounds import LOSS, Situation
from oddsbook.dice.budget import PYTHON_STEP, STEPS_PER_SECOND, Meter
from oddsbook.dice.long_integers import INT64_BITS
from oddsbook.progress import Track, quietly

# What work costs, where one number of a grid costs one step.
_LOOKUP = 5 * PYTHON_STEP  # a few lines of Python, as to make a key and look it up
_CALL = 20 * PYTHON_STEP  # a function of the rules, on one roll
ITEM = 100 * PYTHON_STEP  # an action or a transition: a dozen or two calls to numpy
SET_UP = 4 * ITEM  # a table, a pattern or a branch, which passes through several modules
SORT = 12  # a number in a list: the logarithm of a length of some thousands
ITEM_BYTES = 500  # a few small tuples and arrays
POSITION_BYTES = 5 * 8  # a rank, an index, an entry, and the ways to win and to draw

# An extrapolation is trusted after so many steps, and is then seldom too high by this factor.
_SAMPLE, _TOO_HIGH = STEPS_PER_SECOND, 1.5


@dataclass(slots=True, eq=False)
class Afterstate:
    """A move made, with its dice not yet rolled. It is the same whatever those dice showed.

    Its chances are a grid on the dice that stood idle. They start at nothing, and each transition
    adds its part once the table that it leads to is solved.
    """

    shape: tuple[int, ...]
    chances: WinsAndDraws = CERTAIN[LOSS]
    unsolved: list["Transition"] = field(default_factory=list)

    @property
    def entries(self) -> int:
        """The size of its grid, as planned. An afterstate that decides the round needs none."""
        return prod(self.shape) if self.unsolved else 1


@dataclass(slots=True, eq=False)
class Transition:
    afterstate: Afterstate
    chance: Fraction
    table: "TurnTable"
    rolls: GridRolls  # on the axes of that table
    moved: Axes  # the dice that the move put there. The others are the afterstate's axes.


class Action(NamedTuple):
    pattern: AttackPattern
    axes: Axes  # all those of the table: the pattern's, and then the afterstate's
    afterstate: Afterstate

    @property
    def involved(self) -> Axes:
        return self.axes[: len(self.axes) - len(self.afterstate.shape)]


@dataclass(slots=True, eq=False)
class TurnTable:
    """A situation with its mover's actions. One that a pass leads to belongs to the one before."""

    situation: Situation[GridSide]
    shape: tuple[int, ...]
    size: int  # its positions
    actions: list[Action] = field(default_factory=list)
    after_pass: "TurnTable | None" = None  # if the mover may have to pass in any position
    ways_in: list[Transition] = field(default_factory=list)

    def with_passes(self) -> list["TurnTable"]:
        """This table and those that passes lead to, the last of them first."""
        return [*self.after_pass.with_passes(), self] if self.after_pass else [self]


@dataclass(slots=True)
class _Stratum:
    """Tables of like size. The cost of the others is extrapolated from those that are filled."""

    waiting: list[TurnTable] = field(default_factory=list)
    filled: int = 0
    steps: float = 0  # of the work on those that no other table can share
    reached: Counter[int] = field(default_factory=Counter)  # how many have been led to n times

    def steps_for(self, tables: float) -> float:
        return self.steps / self.filled * tables if self.filled else 0

    def unseen(self, share_filled: float) -> float:
        """Chao's estimate of the tables not yet found, for a sample without replacement."""
        once, twice = self.reached[1] - self.reached[2], self.reached[2] - self.reached[3]
        return once**2 / (2 * (twice + 1) + once * share_filled / (1 - share_filled))


class Planner:
    """`skill_attacks` says for each player whether the buttons' specials let it make them."""

    def __init__(self, meter: Meter, skill_attacks: tuple[bool, bool] = (True, True)) -> None:
        self.meter, self.skill_attacks = meter, skill_attacks
        self.tables: dict[Situation[GridSide], TurnTable] = {}
        self._afterstates: dict[tuple[Effect, Situation[GridSide]], Afterstate] = {}
        self._effects: set[Effect] = set()
        self._destination = cache(self._find_destination)
        self._patterns, self._actions = cache(self._find_patterns), cache(self._list_actions)
        self._strata: dict[tuple[int, int, int], _Stratum] = defaultdict(_Stratum)
        self._random = Random(0)  # seeded, so that every run refuses alike

    def explore(self, track: Track = quietly) -> None:
        """Follow all the afterstates made so far to the end of the round.

        Nothing tells how many tables there will be, so progress is in hundredths of the budget.
        """
        for percent in track(range(1, 101), "planning"):
            limit = self.meter.budget.seconds * STEPS_PER_SECOND * percent / 100
            while self.meter.steps < limit or percent == 100:
                if not self._fill_a_sample():
                    return

    def table(self, situation: Situation[GridSide]) -> TurnTable:
        if (table := self.tables.get(situation)) is None:
            table = self.tables[situation] = self._new_table(situation)
            self._stratum(table).waiting.append(table)
        return table

    def afterstate(self, effect: Effect, idle: Situation[GridSide]) -> Afterstate:
        """That of a move, given the situation with only the dice that stand idle."""
        if (afterstate := self._afterstates.get((effect, idle))) is not None:
            return afterstate
        afterstate = self._afterstates[effect, idle] = Afterstate(grids.shape_of(idle))
        for branch in effect.branches:
            after, moved = grids.follow(idle, branch, effect.is_pass)
            table, pins = self._destination(after)
            if not isinstance(table, TurnTable):
                afterstate.chances = afterstate.chances.plus(CERTAIN[table].times(branch.chance))
                continue
            rolls = sorted([(tuple([moved[at] for at in on]), roll) for on, roll in branch.rolls])
            transition = Transition(afterstate, branch.chance, table, (*rolls, *pins), moved)
            afterstate.unsolved.append(transition)
            table.ways_in.append(transition)
            if len(table.ways_in) <= 3:
                self._stratum(table).reached[len(table.ways_in)] += 1
        count, entries = len(effect.branches), afterstate.entries
        # Each branch adds to a grid of wins and one of draws.
        self.meter.spend(steps=count * (ITEM + entries), kept=count * ITEM_BYTES + 2 * 8 * entries)
        if effect not in self._effects:  # the rules have been asked about each roll
            self._effects.add(effect)
            ways = sum([len(roll.ways) for branch in effect.branches for _, roll in branch.rolls])
            self.meter.spend(steps=count * SET_UP + ways * _CALL, kept=2 * count * ITEM_BYTES)
        return afterstate

    def _find_destination(self, after: Situation[GridSide]) -> tuple[TurnTable | int, GridRolls]:
        """My result, if that is decided. Otherwise a table, and the rolls that pin its dice."""
        if (result := grids.my_result(after)) is not None:
            return result, ()
        after, pins = grids.unpinned(after)
        return self.table(after), pins

    def _stratum(self, table: TurnTable) -> _Stratum:
        mover, other = table.situation[:2]
        return self._strata[len(mover), len(other), table.size.bit_length()]

    def _new_table(self, situation: Situation[GridSide]) -> TurnTable:
        table = TurnTable(situation, shape := grids.shape_of(situation), prod(shape))
        self.meter.spend(steps=SET_UP + table.size, borrowed=POSITION_BYTES * table.size)
        return table

    def _fill_a_sample(self) -> bool:
        """Fill a table of each stratum, if any is waiting, and extrapolate to the rest.

        Many tables lead to each one. So those that are reached only once or twice tell how many
        are still to be found, and a plan that is too large shows it long before it is complete.
        """
        strata = [stratum for stratum in self._strata.values() if stratum.waiting]
        for stratum in strata:
            table = stratum.waiting.pop(self._random.randrange(len(stratum.waiting)))
            stratum.steps += self._fill(table)
            stratum.filled += 1
        self.meter.foresee(steps=sum([it.steps_for(len(it.waiting)) for it in strata]))
        filled = sum([it.filled for it in self._strata.values()])
        sampled = sum([it.steps for it in self._strata.values()])
        if self.meter.steps > _SAMPLE and sampled and filled < len(self.tables):
            share = filled / len(self.tables)
            to_come = sum([it.steps_for(len(it.waiting) + it.unseen(share)) for it in strata])
            total = self.meter.steps * (1 + to_come / sampled)  # shared work grows in proportion
            self.meter.foresee(steps=total / _TOO_HIGH - self.meter.steps)
        return bool(strata)

    def _fill(self, table: TurnTable) -> float:
        """List a table's actions, and return the steps that it will take to try them."""
        situation = table.situation
        if situation.is_over:
            return 0
        actions = self._actions(situation._replace(passes=0))  # earlier passes change no attack
        entries = sum([action.afterstate.entries for action in actions])
        trips = [action.pattern.move.attack for action in actions].count(Attack.TRIP)
        # Most actions are skill attacks, which suit one of the target's ten or so values. A trip
        # that recurs needs a grid of replies.
        steps, table.actions = len(actions) * (ITEM + table.size / 10) + entries * SORT, actions
        borrowed = ((1 + trips) * table.size + 2 * entries) * POSITION_BYTES
        self.meter.spend(steps=steps, kept=len(actions) * ITEM_BYTES, borrowed=borrowed)
        if all(it.pattern.cells is not None or it.pattern.is_optional for it in actions):
            table.after_pass = self._new_table(situation.after_pass())
            steps += self._fill(table.after_pass)
        return steps

    def _list_actions(self, situation: Situation[GridSide]) -> list[Action]:
        skills = [tuple([die.die.skills for die in side]) for side in situation[:2]]
        every = grids.placings(*skills, player := situation.player)
        self.meter.spend(steps=len(every) * _LOOKUP)
        skill_attacks = self.skill_attacks[player]
        at, actions, banked = grids.dice_by_axis(situation).__getitem__, [], situation.banked
        for counts, involved, movers_idle, others_idle, idle_axes in every:
            if found := self._patterns(tuple(map(at, involved)), counts, skill_attacks):
                mover, other = tuple(map(at, movers_idle)), tuple(map(at, others_idle))
                idle, axes = Situation(mover, other, banked, player), involved + idle_axes
                actions += [Action(it, axes, self.afterstate(it.effect, idle)) for it in found]
        return actions

    def _find_patterns(
        self, dice: GridSide, counts: grids.AttackCounts, skill_attacks: bool
    ) -> list[AttackPattern]:
        """They may be cached from another question, but each plan counts the work alike."""
        cells = prod([die.length for die in dice])
        steps, lenders = SET_UP + cells, dice[counts.attackers :][: counts.lenders]
        if lenders:  # the rules are asked about each cell, and each way to turn the lenders down
            turnings = prod([sum(die.values.tolist()) for die in lenders])
            steps += cells // prod([die.length for die in lenders]) * _CALL + turnings * SET_UP
        self.meter.spend(steps=steps, kept=4 * ITEM_BYTES + cells)
        return grids.patterns(dice, counts, skill_attacks)


def spend_on_long_numbers(
    meter: Meter, out_of: int, *, added: int = 0, ranked: int = 0, kept: int = 0
) -> None:
    """Count the work on so many chances, if they do not fit in 64 bits.

    Python holds 30 bits in a four-byte digit, and passes over five digits in a step. A new integer
    costs as much as fifty. To scale, compare and reduce one takes three copies and some ten
    passes, and products with factors a tenth as long.
    """
    if out_of.bit_length() >= INT64_BITS:
        digits = out_of.bit_length() / 30
        to_add, to_rank = (50 + digits) / 5, 3 * PYTHON_STEP + (10 * digits + digits**2 / 10) / 5
        size = 2 * (40 + 4 * digits)  # the wins and the draws, each with its header and pointer
        steps = added * to_add + ranked * to_rank
        meter.spend(steps=steps, kept=kept * size, borrowed=3 * ranked * size)
