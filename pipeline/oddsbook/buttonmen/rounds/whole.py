"""The value of a round from before the opening roll."""

from collections.abc import Iterator, Sequence
from math import fsum

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.buttons.specials import Special, attack_specials
from oddsbook.buttonmen.initiative.rule import can_focus, can_take_a_chance, initiative_key
from oddsbook.buttonmen.rounds.job import Job
from oddsbook.buttonmen.rounds.openings import Openings, OpeningTable
from oddsbook.buttonmen.rounds.planner import Planner
from oddsbook.buttonmen.rounds.squads import Lineups, Squad
from oddsbook.buttonmen.rounds.states import (
    Rolling,
    UnplayableError,
    check_skills,
    states_of,
)
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget, Meter
from oddsbook.dice.chance import DecimalChance
from oddsbook.errors import InputError

# With more opening positions than this, some work is done twice so as to hold less at once.
LARGE_MATCHUP = 300_000_000


def plan_round(
    mine: Sequence[Die],
    theirs: Sequence[Die],
    my_special: Special | None = None,
    their_special: Special | None = None,
    budget: Budget = DEFAULT_BUDGET,
) -> Job[DecimalChance]:
    """My chance to win the round, with a draw as half a win. The dice have sizes but no values."""
    _check(mine, theirs)
    squads = [Squad([states_of(die.showing(None)) for die in dice]) for dice in (mine, theirs)]
    specials = attack_specials(my_special), attack_specials(their_special)
    planner = Planner(squads[0], squads[1], specials, Meter(budget, "this matchup"))
    rolls = [_opening_rolls(planner, squad) for squad in squads]
    keys = [*map(_initiative_keys, rolls, (my_special, their_special))]
    rank = {key: rank for rank, key in enumerate(sorted({*keys[0], *keys[1]}))}
    me, them = (
        Openings(each, _chances(each), np.array([rank[key] for key in own], np.int32))
        for each, own in zip(rolls, keys, strict=True)
    )
    is_large = len(me.rolls) * len(them.rolls) > LARGE_MATCHUP
    my_starts = list(_going_first(planner, me, them, in_parts=is_large))
    if is_large:
        planner.finish()
        planner.start_afresh()
    their_starts = list(_going_first(planner, them, me, in_parts=is_large))
    planner.finish()

    def read(error: float) -> DecimalChance:
        wins = [table.wins for table in my_starts]
        wins += [table.chance - table.wins for table in their_starts]
        return DecimalChance(fsum(wins), error)

    return Job(planner, [*my_starts, *their_starts], read)


def _going_first(
    planner: Planner, mover: Openings, other: Openings, *, in_parts: bool
) -> Iterator[OpeningTable]:
    """In parts, there is a table for each value of one die of the other side.

    The tables after the first capture are the largest of all. While that die is still in play it
    shows the same value in them, so each part needs only its own share of their columns.
    """
    if mover.ranks.min() > other.ranks.max():
        return
    parts = [other]
    if in_parts:
        dice = other.rolls.squad.dice
        place = max(range(len(dice)), key=lambda at: (dice.count(dice[at]) == 1, at))
        states = other.rolls.states[place]
        parts = [other.where(states == state) for state in np.unique(states)]
    for part in parts:
        table = OpeningTable(mover, part)
        planner.want(table, part.rolls, mover.rolls)
        yield table


def _check(mine: Sequence[Die], theirs: Sequence[Die]) -> None:
    if not (mine and theirs):
        raise InputError("each side needs a die to play a round")
    check_skills((*mine, *theirs))
    for word, can_react in ("focus", can_focus), ("chance", can_take_a_chance):
        if any(map(can_react, (*mine, *theirs))):
            raise UnplayableError(f"the decimal solver does not play {word} dice at initiative")


def _opening_rolls(planner: Planner, squad: Squad) -> Lineups:
    states = [np.array([die.number[die.first_roll]], np.int32) for die in squad.dice]
    return planner.averages(squad.lineups(squad.codes(states, 1))).rolls


def _chances(rolls: Lineups) -> NDArray[np.float64]:
    """A sorted roll stands for each order of its like dice: a multinomial coefficient."""
    dice, states = rolls.squad.dice, rolls.states
    chances, repeats = np.ones(len(rolls), np.float64), np.ones(len(rolls), np.int64)
    for place, die in enumerate(dice):
        if isinstance(die.first_roll, Rolling):
            ways = np.zeros(len(die.shown), np.float64)
            ways[[die.number[state] for state in die.first_roll.states]] = die.first_roll.ways
            chances *= (ways / sum(die.first_roll.ways))[states[place]]
        like = dice[: place + 1].count(die)
        repeats = 1 + repeats * (like > 1) * (states[place] == states[place - 1])
        chances *= like / repeats
    return chances


def _initiative_keys(rolls: Lineups, special: Special | None) -> list[tuple[float, ...]]:
    columns = zip(rolls.squad.dice, rolls.states, strict=True)
    shown = [[die.shown[state] for state in states.tolist()] for die, states in columns]
    return [initiative_key(roll, special) for roll in zip(*shown, strict=True)]
