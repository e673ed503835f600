"""Solves the tables of a plan, from the end of the round backwards."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from math import prod

import numpy as np

from oddsbook.buttonmen.exact.best_play import BestPlay, best_play, solve_together
from oddsbook.buttonmen.exact.chances import RoundOdds, WinsAndDraws
from oddsbook.buttonmen.exact.grids import GridRolls, GridSide, effect_of
from oddsbook.buttonmen.exact.plan import ITEM, Planner, TurnTable, spend_on_long_numbers
from oddsbook.buttonmen.reactions import RolledOpening, dizzy_sets
from oddsbook.buttonmen.rules.legal import legal_moves
from oddsbook.buttonmen.rules.moves import Move
from oddsbook.buttonmen.rules.position import Position
from oddsbook.buttonmen.rules.rounds import PLAYERS, Situation
from oddsbook.buttonmen.rules.scoring import banked, kept_lead
from oddsbook.dice.budget import Meter
from oddsbook.dice.chains.components import components
from oddsbook.dice.chance import Chance
from oddsbook.progress import Track

_START = 40 * ITEM  # steps for a position that reactions can lead to: its moves, and reacting


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A plan is a million small objects that all stay alive. Scanning them doubles its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def value_moves(
    position: Position, moves: Sequence[Move], meter: Meter, track: Track
) -> list[RoundOdds]:
    """How the round ends after each of these legal moves, under best play from then on."""
    return _value_each([(position, moves)], meter, track)[0]


def value_reactions(opening: RolledOpening, meter: Meter, track: Track) -> list[Chance]:
    """My chance to win after each of the opening's reactions."""
    meter.foresee(steps=prod(opening.shape) * _START)
    starts, behind = (opening.position, opening.position.turned()), opening.behind()
    rolls, first_turns = [opening.rolls(side) for side in PLAYERS], []
    for side, start in zip(PLAYERS, starts, strict=True):
        values = {it: np.zeros(behind.shape, object) for it in dizzy_sets(opening.reactors[side])}
        cells = list(product(values, np.argwhere(behind >= 0 if side else behind <= 0).tolist()))
        meter.spend(steps=len(cells) * _START)
        positions = []
        for dizzy, cell in cells:
            own, other = rolls[side][cell[side]], rolls[1 - side][cell[1 - side]]
            by_axis = zip(opening.axes[side], own, strict=True)
            own = tuple([replace(die, dizzy=axis in dizzy) for axis, die in by_axis])
            positions.append(replace(start, mine=own, theirs=other, lead=kept_lead(own, other) / 2))
        found = _value_each([(it, legal_moves(it)) for it in positions], meter, track)
        for (dizzy, cell), moves in zip(cells, found, strict=True):
            values[dizzy][*cell] = 1 - max(Fraction(it.ways, it.out_of) for it in moves)
        first_turns.append(values)
    return [Chance(it.numerator, it.denominator) for it in opening.values(first_turns)]


@_collector_paused()
def _value_each(
    asked: Sequence[tuple[Position, Sequence[Move]]], meter: Meter, track: Track
) -> list[list[RoundOdds]]:
    """The positions have the same specials, and share their tables."""
    if not asked:
        return []
    planner = Planner(meter, (asked[0][0].skill_attacks, asked[0][0].turned().skill_attacks))
    afterstates = []
    for position, moves in asked:
        # Every die is in the effect, so none stands idle, and each afterstate is one number.
        idle = Situation[GridSide]((), (), banked(position), passes=int(position.passed))
        effects = (effect_of(position.mine, position.theirs, move) for move in moves)
        afterstates.append([planner.afterstate(effect, idle) for effect in effects])
    solve(planner, track)
    chances = [[afterstate.chances for afterstate in own] for own in afterstates]
    return [[RoundOdds.of(w.item(), d.item(), out_of) for w, d, out_of in own] for own in chances]


def solve(planner: Planner, track: Track) -> None:
    """Give every afterstate that the planner has made its chances under best play."""
    planner.explore(track)
    tables = [table for table in planner.tables.values() if table.ways_in]
    numbers = {table: number for number, table in enumerate(tables)}
    needs = [[numbers[later] for later in _leads_to(table)] for table in tables]
    for group in track(list(components(needs)), "exact tables"):
        members = [tables[number] for number in group]
        if len(group) > 1 or group[0] in needs[group[0]]:
            found = solve_together(members, planner.meter)
        else:
            found = [best_play(members[0], planner.meter)]
        for table, play in zip(members, found, strict=True):
            _pass_back(table, play, planner.meter)


def _leads_to(table: TurnTable) -> Iterable[TurnTable]:
    afterstates = [action.afterstate for each in table.with_passes() for action in each.actions]
    return dict.fromkeys([way.table for afterstate in afterstates for way in afterstate.unsolved])


def _pass_back(table: TurnTable, play: BestPlay, meter: Meter) -> None:
    """Add a solved table to each afterstate that leads to it, averaged over the dice rolled."""
    means: dict[GridRolls, WinsAndDraws] = {(): play.chances.at(play.entries)}
    for transition in table.ways_in:
        afterstate, mean = transition.afterstate, _mean(means, transition.rolls, meter)
        part = mean.apply(partial(np.squeeze, axis=transition.moved)).times(transition.chance)
        afterstate.chances = afterstate.chances.plus(part)
        afterstate.unsolved.remove(transition)
        kept = 0 if afterstate.unsolved else part.wins.size
        spend_on_long_numbers(meter, afterstate.chances.out_of, added=part.wins.size, kept=kept)


def _mean(means: dict[GridRolls, WinsAndDraws], rolls: GridRolls, meter: Meter) -> WinsAndDraws:
    """Afterstates that roll some of the same dice share the work on those."""
    if rolls not in means:
        (axes, roll), others = rolls[0], _mean(means, rolls[1:], meter)
        mean = means[rolls] = others.averaged(axes, roll)
        spend_on_long_numbers(meter, mean.out_of, added=mean.wins.size * len(roll.ways))
    return means[rolls]
