"""The table of one side's turn: its best attack in each position, or else what follows a pass."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from oddsbook.buttonmen.rounds.fixed_point import LANES, Flags, Indexes, block_count
from oddsbook.buttonmen.rounds.squads import Lineups
from oddsbook.buttonmen.rounds.states import Shown
from oddsbook.buttonmen.rounds.tables import Moment, Standing, ValueTable
from oddsbook.buttonmen.rounds.tactics import Tripper
from oddsbook.buttonmen.rounds.victims import Victims

if TYPE_CHECKING:
    from oddsbook.buttonmen.rounds.planner import Planner

# The kernels do about this many maxima or terms in the time of one step.
_OPERATIONS_A_STEP = 25
_STEPS_A_TABLE = 30_000  # of Python, to plan it and to call the kernel


class Way(NamedTuple):
    """Dice to attack, the tactics that may, and the table that they lead to."""

    victims: Victims
    tactics: tuple[int, ...]
    table: ValueTable


class Handover(NamedTuple):
    """Positions in which the other side moves next, with no die changed."""

    table: ValueTable
    movers: Flags  # by the mover's roll
    others: Flags  # by the other side's roll
    rolls: Lineups  # the other side's rolls, as that table knows them
    places: Indexes  # of each of the `others` in `rolls`


class TurnTable(ValueTable):
    is_opening = False

    def plan(self, planner: "Planner") -> None:
        """Settle its rows and columns, and ask for all that they need."""
        self.averages = planner.averages(self.rows)
        self.others = self.averages.rolls
        self.reach = planner.reach(self.columns)
        self.handovers: list[Handover] = []
        self.ways: list[Way] = []
        self.stuck = np.ones(len(self.columns), np.bool_)  # the rolls that may have no attack
        self.may_end = not self.standing.mover.dice
        if not self.may_end:
            self._plan_attacks(planner)
        self.sources = [way.table for way in self.ways] + [each.table for each in self.handovers]
        self.rounding = self.averages.rounding
        self.scratch = 4 * LANES * self.averages.count
        each_roll = sum(way.victims.count + 20 * len(way.tactics) for way in self.ways)
        each_roll += len(self.averages.terms) + len(self.others) + 2 * len(self.rows)
        operations = each_roll * LANES * block_count(len(self.columns))
        self.steps = _STEPS_A_TABLE + operations / _OPERATIONS_A_STEP

    def _plan_attacks(self, planner: "Planner") -> None:
        mover, _, banked = self.standing
        tactics = planner.tactics(mover)
        # For each of the other side's dice: the victims that it can be, and the tactics on them.
        threats: dict[int, list[tuple[Victims, tuple[int, ...]]]] = {}
        for victims in planner.victims(self.others):
            allowed: tuple[int, ...] = ()
            for gambit in tactics.against(victims.dice):
                allowed += gambit.tactics
                if not (results := self.reach.results_of(gambit.tactics, victims.numbers)):
                    continue
                if isinstance(gambit.effect, Tripper):
                    table = planner.trip(
                        self.standing, gambit.effect, victims.places[0], victims.dice[0]
                    )
                else:
                    after = Standing(victims.left.squad, mover, -banked - gambit.effect)
                    table = planner.turn(
                        after, Moment.TURN, victims.left if self.is_opening else None
                    )
                planner.want(table, results, victims.left)
                self.ways.append(Way(victims, gambit.tactics, table))
            if len(victims.places) == 1:
                threats.setdefault(victims.places[0], []).append((victims, allowed))
        if self.others.again.any():
            self._plan_extra_turn(planner)
        if threats:
            self._plan_pass(planner, list(threats.values()))

    def _plan_extra_turn(self, planner: "Planner") -> None:
        squad, earned = self.others.squad, self.others.again
        states = []
        for die, state in zip(squad.dice, self.others.states, strict=True):
            used = np.array([die.number[Shown(each)] for each in die.shown], np.int32)
            states.append(used[state[earned]])
        codes = squad.codes(states, int(earned.sum()))
        rolls, everyone = squad.lineups(codes), np.ones(len(self.columns), np.bool_)
        table = planner.turn(self.standing.turned(), Moment.EXTRA_TURN)
        planner.want(table, self.columns, rolls)
        self.handovers.append(Handover(table, everyone, earned, rolls, rolls.find(codes)))

    def _plan_pass(
        self, planner: "Planner", threats: list[list[tuple[Victims, tuple[int, ...]]]]
    ) -> None:
        """Few rolls ever pass: each die of the other side must be able to show what they miss."""
        stuck = self.stuck
        for die in threats:
            stuck &= np.logical_or.reduce(
                [
                    self.reach.misses(tactics, victims.numbers).any(axis=0)
                    for victims, tactics in die
                ]
            )
            if not stuck.any():
                return
        if self.moment is Moment.LAST_CHANCE:
            self.may_end = True
            return
        safe = ~self.others.again
        if not planner.is_small(self.standing):
            for victims, tactics in (each for die in threats for each in die):
                is_taken = np.zeros(victims.numbers[-1] + 1, np.bool_)
                misses = self.reach.misses(tactics, victims.numbers)[:, stuck]
                is_taken[list(victims.numbers)] = ~misses.any(axis=1)
                safe[victims.roll[is_taken[victims.number]]] = False
        if safe.any():
            table, rolls = (
                planner.turn(self.standing.turned(), Moment.LAST_CHANCE),
                self.others.where(safe),
            )
            planner.want(table, self.columns.where(stuck), rolls)
            places = np.arange(len(rolls), dtype=np.int32)
            self.handovers.append(Handover(table, stuck, safe, rolls, places))
