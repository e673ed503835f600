"""The value of each move of one position, or of each reaction to a rolled opening."""

from collections.abc import Iterable, Sequence
from math import inf

import numpy as np

from oddsbook.buttonmen.decimal import dice
from oddsbook.buttonmen.decimal.attacks import Tripper
from oddsbook.buttonmen.decimal.dice import DieStates, as_rerolled, plain, states_of
from oddsbook.buttonmen.decimal.fixed_point import Int32s
from oddsbook.buttonmen.decimal.forecast import Forecast, forecast_position
from oddsbook.buttonmen.decimal.job import GRACE, Job, TablePlanner
from oddsbook.buttonmen.decimal.openings import first_turns
from oddsbook.buttonmen.decimal.sides import Side, SideStates
from oddsbook.buttonmen.decimal.tables import Phase, Reading, TripKey, TurnKey, ValueTable
from oddsbook.buttonmen.reactions import FirstTurns, RolledOpening
from oddsbook.buttonmen.rules import scoring
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.moves import Attack, Move
from oddsbook.buttonmen.rules.position import Position
from oddsbook.buttonmen.rules.rounds import ME, THEM, Situation
from oddsbook.dice.budget import DEFAULT_BUDGET, GIGABYTE, STEPS_PER_SECOND, Budget, Meter
from oddsbook.errors import TooLargeError

_TOO_HIGH, _TOO_LOW = 100, 2  # the factors by which a forecast is seldom off
_BRIEFLY = 1  # second of planning

_Entry = tuple[ValueTable, SideStates, SideStates]  # a table, with one row and one column


def estimate_moves(position: Position) -> Forecast:
    """What `plan_moves` will find, roughly but at once. It refuses the same dice."""
    return forecast_position(*_sides(position))


def plan_moves(position: Position, moves: Sequence[Move], budget: Budget = DEFAULT_BUDGET) -> Job:
    """The mover's chance to win after each of these legal moves, with a draw as half a win."""
    sides = _sides(position)
    now = Situation(*sides, scoring.banked(position), ME, int(position.passed))
    planner = _planner(position, sides)
    entries = [_entry(planner, now, position, move) for move in moves]
    tables = [table for table, *_ in entries]
    values = Reading(tables, lambda: [table.value(row, column) for table, row, column in entries])
    return _job(planner, values, forecast_position(*sides), budget)


def plan_reactions(opening: RolledOpening, budget: Budget) -> Job:
    """My chance to win after each of the opening's reactions."""
    steps, memory = estimate_moves(opening.position)
    listed = []
    for player, own in enumerate(opening.reactors):
        by_axis = {axis: states_of(opening.dice[axis]) for axis in opening.axes[player]}
        by_axis |= {axis: states_of(die.showing(None), 1 + axis) for axis, die in own.items()}
        states = list(by_axis.values())
        shown = [list(map(DieStates.showing, states, roll)) for roll in opening.rolls(player)]
        listed.append(_listed(Side(states, player), states, shown))
    rolls, places = zip(*listed, strict=True)

    def react(turns: FirstTurns) -> Iterable[float]:
        order = np.ix_(*places)
        return opening.values([{dizzy: it[order] for dizzy, it in own.items()} for own in turns])

    planner = _planner(opening.position, [own.side for own in rolls])
    values = first_turns(planner, rolls, opening.reactors, react)
    forecast = Forecast(steps + 10 * values.scratch, memory + 3 * values.scratch)
    return _job(planner, values, forecast, budget)


def _planner(position: Position, sides: Sequence[Side]) -> TablePlanner:
    meter = Meter(Budget(inf, inf), "solving this in decimals")  # `_job` sets its limits
    return TablePlanner(sides, (position.my_specials, position.their_specials), meter)


def _job(planner: TablePlanner, wanted: Reading, forecast: Forecast, budget: Budget) -> Job:
    """A refusal names the time and the memory that the plan needs. If even the plan is too large,
    it names figures from the forecast, with a margin.
    """
    # The score or the values shown can make a position far easier than its forecast. So one that
    # looks hopeless is still planned, but only briefly.
    meter, (steps, memory) = planner.meter, forecast
    is_hopeless = not budget.allows(steps=steps / _TOO_HIGH, memory=memory / _TOO_HIGH)
    meter.budget = Budget(_BRIEFLY if is_hopeless else max(budget.seconds, GRACE), budget.gigabytes)
    try:
        planner.finish()
    except TooLargeError as stopped:
        if stopped.limit == "seconds":
            steps = max(steps, budget.seconds * STEPS_PER_SECOND * (not is_hopeless))
        else:
            memory = max(memory, budget.gigabytes * GIGABYTE)
        budget.check(meter.work, steps=_TOO_LOW * steps, memory=_TOO_LOW * memory)
        raise
    meter.budget = budget
    return Job(meter, [wanted])


def _sides(position: Position) -> tuple[Side, Side]:
    dice.check_skills(position.mine + position.theirs)
    return Side(map(states_of, position.mine), ME), Side(map(states_of, position.theirs), THEM)


def _entry(planner: TablePlanner, now: Situation[Side], position: Position, move: Move) -> _Entry:
    states = [_state_after(move, place, die) for place, die in enumerate(position.mine)]
    row, _ = _listed(now.mover, [*map(states_of, position.mine)], [states])
    left = [die for place, die in enumerate(position.theirs) if place not in move.targets]
    side = now.other.of(map(states_of, left))
    column, _ = _listed(side, [*map(states_of, left)], [[states_of(it).showing(it) for it in left]])
    attackers, targets = move.dice(position.mine, position.theirs)
    key: TurnKey | TripKey
    if move.attack is Attack.TRIP:
        place = now.mover.dice.index(states_of(attackers[0]))
        tripper = Tripper(place, as_rerolled(plain(move.tripper(position.mine))))
        target = now.other.dice.index(states_of(targets[0])), as_rerolled(plain(targets[0]))
        key = TripKey(now._replace(passes=0), tripper, *target)
    elif move.attack is not Attack.PASS:
        gain = sum(scoring.if_captured(target, attackers) for target in targets)
        key = TurnKey(now.after_attack(now.mover, side, gain), Phase.AFTER_A_CAPTURE)
    elif now.after_pass().is_over:
        return planner.decided(int(2 * position.lead)), row, column
    else:
        key = TurnKey(now.after_pass(), Phase.AFTER_A_PASS)
    return planner.want(key, row, column), row, column


def _state_after(move: Move, place: int, die: Die) -> int:
    states = states_of(die)
    if place not in move.attackers:
        shown = states.showing(die)
        return shown if move.attack is Attack.PASS else states.after_idling(shown)
    if move.attack is Attack.TRIP:
        return 0
    return states.after_attacking(plain(die), move.attack, dict(move.turbo).get(place))


def _listed(side: Side, own: list[DieStates], rolls: list[list[int]]) -> tuple[SideStates, Int32s]:
    """The list of some states, each given die by die, and the place of each in that list."""
    by_die = np.array(rolls, np.int32).T[sorted(range(len(own)), key=own.__getitem__)]
    return side.indexed(side.codes(list(by_die), len(rolls)))
