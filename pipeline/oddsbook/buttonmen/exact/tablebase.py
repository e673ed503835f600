"""Every position that a matchup's dice can show, with its value and its best move."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.exact.best_play import BestPlay, Ranking, best_play, only_the_best, rank
from oddsbook.buttonmen.exact.chances import RoundOdds, to_front
from oddsbook.buttonmen.exact.grids import Flags, GridSide, dice_by_axis, grid_die
from oddsbook.buttonmen.exact.plan import Action, Planner, TurnTable
from oddsbook.buttonmen.exact.solver import solve
from oddsbook.buttonmen.rules.moves import PASS, REROLL_THEIR_TARGET, Dice
from oddsbook.buttonmen.rules.position import check_lead
from oddsbook.buttonmen.rules.rounds import ME, PLAYERS, Situation
from oddsbook.buttonmen.rules.rulebook import rule_of
from oddsbook.buttonmen.rules.words import describe, without_idle_choices
from oddsbook.dice.budget import Budget, Meter
from oddsbook.errors import InputError
from oddsbook.progress import Track

_Entries = NDArray[np.int32]  # places in a list
_PASSES = 0  # the entry of the pass, in the list of words


@dataclass(frozen=True)
class Tablebase:
    """The positions with one side to move. The grids are by [mover, opponent]."""

    movers: list[str]
    opponents: list[str]
    odds: list[RoundOdds]
    odds_at: _Entries
    best_moves: list[str]
    best_move_at: _Entries


class Endgame:
    """Two sides' dice at every value that they can roll, and one lead for the first side."""

    def __init__(self, mine: Dice, theirs: Dice, lead: float) -> None:
        if not (mine and theirs):
            raise InputError("each side of a matchup needs a die")
        check_lead(lead)
        blanks = [die.showing(None) for die in without_idle_choices([*mine, *theirs])]
        self.dice, self.lead = tuple(map(grid_die, blanks)), lead
        self.names = [" ".join(map(str, it)) for it in (blanks[: len(mine)], blanks[len(mine) :])]
        self.places = tuple(range(len(mine))), tuple(range(len(mine), len(blanks)))  # by player
        # The solver keeps each side's dice in order. This has the place as written of each axis.
        order = [(place >= len(mine), die.order) for place, die in enumerate(self.dice)]
        self.written = sorted(range(len(order)), key=order.__getitem__)

    def __str__(self) -> str:
        return f"{' vs '.join(self.names)}, lead {self.lead + 0:g}"

    def __len__(self) -> int:
        """The positions, with either side to move."""
        return len(PLAYERS) * prod(die.length for die in self.dice)

    def plan(self, budget: Budget) -> Planner:
        planner = Planner(Meter(budget, "solving this exactly"))
        for player in PLAYERS:
            for situation, _ in self._situations(player):
                planner.table(situation)
        planner.explore()
        return planner

    def tablebases(self, budget: Budget, track: Track) -> list[Tablebase]:
        """The tablebase with me to move, then the one with them to move."""
        planner = self.plan(budget)
        solve(planner, track)
        return [self._tablebase(planner, player) for player in PLAYERS]

    def _situations(self, player: int) -> Iterator[tuple[Situation[GridSide], tuple[slice, ...]]]:
        """Just one, unless value dice are to be pinned so that the lead stays the same. Each
        comes with its part of the whole grid.
        """
        parts = [
            [(grid_die(face), slice(at, at + 1)) for at, face in enumerate(die.faces)]
            if rule_of(die.die).scores_its_value
            else [(die, slice(None))]
            for die in (self.dice[place] for place in self.written)
        ]
        for chosen in product(*parts):
            dice, slices = zip(*chosen, strict=True)
            mine, theirs = dice[: len(self.places[ME])], dice[len(self.places[ME]) :]
            kept = sum(die.kept[0] for die in mine) - sum(die.kept[0] for die in theirs)
            situation = Situation(mine, theirs, int(2 * self.lead) - kept)
            yield situation if player == ME else situation.turned(), slices

    def _tablebase(self, planner: Planner, player: int) -> Tablebase:
        odds, words = list[RoundOdds](), [describe(PASS, (), ())]
        odds_at, word_at = np.zeros((2, *(die.length for die in self.dice)), dtype=np.int32)
        for situation, part in self._situations(player):
            table = planner.table(situation)
            (chances, entries), named = self._best_play(table, planner.meter, words)
            odds_at.transpose(self.written)[part] = len(odds) + entries
            word_at.transpose(self.written)[part] = named
            pairs = zip(chances.wins.tolist(), chances.draws.tolist(), strict=True)
            odds += [RoundOdds.of(wins, draws, chances.out_of, player) for wins, draws in pairs]
        movers, opponents = self._rolls(player), self._rolls(1 - player)
        odds_at, word_at = (
            to_front(grid, self.places[player]).reshape(len(movers), len(opponents))
            for grid in (odds_at, word_at)
        )
        return Tablebase(movers, opponents, odds, odds_at, words, word_at)

    def _rolls(self, player: int) -> list[str]:
        """Each way that one side's dice can stand, in the order of the grid's cells."""
        faces = (map(str, self.dice[place].faces) for place in self.places[player])
        return list(map(" ".join, product(*faces)))

    def _best_play(
        self, table: TurnTable, meter: Meter, words: list[str]
    ) -> tuple[BestPlay, _Entries | int]:
        if not table.actions:
            return best_play(table, meter), _PASSES
        after_pass = best_play(table.after_pass, meter) if table.after_pass else None
        ranking = rank(table, table.actions, after_pass, meter)
        actions = sorted(table.actions, key=self._order_as_written)
        return only_the_best(ranking), _name_best(table, actions, ranking, words)

    def _order_as_written(self, action: Action) -> tuple[object, ...]:
        """The order of `legal_moves`, so that equal moves are named as in a single position."""
        move, places = action.pattern.move, [self.written[axis] for axis in action.involved]
        by, on = sorted(places[: len(move.attackers)]), sorted(places[-len(move.targets) :])
        dice = (on, by) if len(on) > 1 else (by, on)
        return move.attack in REROLL_THEIR_TARGET, len(on), len(by), dice


def _name_best(
    table: TurnTable, actions: Iterable[Action], ranking: Ranking, words: list[str]
) -> _Entries:
    """Add the best moves to the words, and give each position's entry. Of equals, the first."""
    entries = np.full(table.shape, _PASSES, dtype=np.int32)
    for action in actions:
        view, move = entries.transpose(action.axes), action.pattern.move
        where = _where_best(action, ranking) & (view == _PASSES)
        # The words name the dice in the move and no others, so many positions share them.
        occurs = where.any(axis=tuple(range(len(action.involved), where.ndim)), keepdims=True)
        new = len(words) - 1 + occurs.cumsum(dtype=np.int32).reshape(occurs.shape)
        np.copyto(view, new, where=where)
        faces = [dice_by_axis(table.situation)[axis].faces for axis in action.involved]
        for cell in np.argwhere(occurs).tolist():
            dice = [own[step] for own, step in zip(faces, cell, strict=False)]
            words.append(describe(move, dice, dice[-len(move.targets) :]))
    return entries


def _where_best(action: Action, ranking: Ranking) -> Flags:
    """Where an action is legal and as good as any, on the action's axes."""
    best, legal = ranking.best.transpose(action.axes), action.pattern.cells or ...
    where = np.zeros(best.shape, dtype=np.bool_)
    where[legal] = best[legal] == ranking.by_afterstate[action.afterstate]
    return where
