"""The value of a round from before the opening roll, counted in as many parts as memory needs."""

import gc
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import fsum, inf
from typing import NamedTuple

import numpy as np

from oddsbook.buttonmen.decimal.dice import check_skills, states_of
from oddsbook.buttonmen.decimal.forecast import Forecast, Layout, forecast_start, layouts
from oddsbook.buttonmen.decimal.job import Job, Progress, TablePlanner, follow
from oddsbook.buttonmen.decimal.openings import Openings, going_first, openings, reacting
from oddsbook.buttonmen.decimal.sides import Side
from oddsbook.buttonmen.decimal.tables import DecidedTable, TurnTable, ValueTable, dice_in
from oddsbook.buttonmen.reactions import can_react
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.initiative import can_focus
from oddsbook.buttonmen.rules.rounds import ME, PLAYERS, THEM
from oddsbook.buttonmen.rules.specials import Special, attack_specials
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget, Meter
from oddsbook.dice.chance import DecimalChance
from oddsbook.errors import InputError, TooLargeError
from oddsbook.progress import Track, quietly

MOST_SLOWING = 100  # by parts, beside the time that it would take with memory enough
_FURTHER_TRIES = 6  # at finer layouts, if the plan of a part is larger than was forecast
_WORK = "this matchup"
_WORTH_SLICING = 50_000_000  # positions. Slices then save time too, as they touch less memory.
_WORTH_COLLECTING = 0.5  # seconds of work


class _Start(NamedTuple):
    """Some openings in which one side may go first, and the layouts left to try for them."""

    first: Openings
    second: Openings
    layouts: Sequence[Layout]

    def in_parts(self) -> Iterator["_Start"]:
        parts = self.layouts[0].parts(self.second.rolls)
        for part in np.unique(parts):
            yield self._replace(second=self.second.where(parts == part))


class Round:
    """Two sides' dice, which have sizes but no values. One past the budget is refused at once."""

    def __init__(
        self,
        mine: Sequence[Die],
        theirs: Sequence[Die],
        specials: Sequence[Special | None] = (None, None),
        budget: Budget = DEFAULT_BUDGET,
    ) -> None:
        if not (mine and theirs):
            raise InputError("each side needs a die to play a round")
        check_skills((*mine, *theirs))
        self._specials, self._budget = specials, budget
        own = _side(tuple(mine), ME), _side(tuple(theirs), THEM)
        self._sides, self._reactors = [side for side, _ in own], [reactors for _, reactors in own]
        # A reaction weighs going first against going second, so one plan must then have both.
        self._firsts = (ME,) if any(self._reactors) else PLAYERS
        chosen = [self._first_layout_to_fit(first) for first in self._firsts]
        self._layouts = [layouts for layouts, _ in chosen]
        steps, memory = zip(*[forecast for _, forecast in chosen], strict=True)
        self.forecast = Forecast(sum(steps) * 2 / len(steps), max(memory))
        budget.check(_WORK, steps=self.forecast.steps, memory=self.forecast.memory)

    def solve(self, track: Track = quietly, threads: int | None = None) -> DecimalChance:
        """My chance to win the round, with a draw as half a win."""
        shares: list[DecimalChance] = []
        follow(self._counting(shares, threads), track)
        return DecimalChance(fsum(shares), max(share.error_bound for share in shares))

    def _first_layout_to_fit(self, first: int) -> tuple[Sequence[Layout], Forecast]:
        """With those after it. If none fits, the forecast is for the one that comes nearest."""
        sides = self._sides[first], self._sides[1 - first]
        options, forecasts = layouts(sides[1].dice, any(self._reactors)), list[Forecast]()
        is_large = sides[0].roll_count * sides[1].roll_count > _WORTH_SLICING
        if is_large and options[1:] and options[1].captures == 1:
            options = options[1:]
        focus = [die for own in self._reactors for die in own if can_focus(die)]
        dizzy_sets = 2 ** len(focus) if any(self._reactors) else 0
        for index, layout in enumerate(options):
            forecast = forecast_start(*sides, layout, dizzy_sets)
            if forecasts and forecast.steps > MOST_SLOWING * forecasts[0].steps:
                break
            if self._budget.allows(memory=forecast.memory):
                return options[index : index + 1 + _FURTHER_TRIES], forecast
            forecasts.append(forecast)
        return [], min(forecasts, key=lambda forecast: forecast.memory)

    def _counting(self, shares: list[DecimalChance], threads: int | None) -> Progress:
        """Add each part's share of my wins to the list."""
        rolls = openings([Side(side.dice, side.player) for side in self._sides], self._specials)
        starts = [
            _Start(rolls[first], rolls[1 - first], options)
            for first, options in zip(self._firsts, self._layouts, strict=True)
        ]
        parts = [[part] for start in starts for part in start.in_parts()]
        if len(parts) == len(starts):  # after a pass, each needs many of the other's tables
            parts = [starts]
        done = 0.0
        while parts:
            part = parts.pop()
            try:
                job = self._plan(part)
            except TooLargeError:  # the forecast was too low
                if not (finer := _finer(part)):
                    raise
                parts += finer
                continue
            weight = sum(start.second.chances.sum() for start in part) / len(starts)
            yield from (done + weight * share for share in job.filling(threads))
            shares.append(DecimalChance(fsum(job.results()), job.error_bound))
            done += weight
            del job  # and its arrays, before the next is planned

    def _plan(self, part: list[_Start]) -> Job:
        if self.forecast.seconds > _WORTH_COLLECTING:
            gc.collect()  # Python is slow to free an earlier plan: large arrays, held in cycles
        sides = [Side(side.dice, side.player) for side in self._sides]  # with no lists yet
        meter = Meter(Budget(inf, self._budget.gigabytes), _WORK)  # the forecast checked the time
        planner = TablePlanner(sides, [*map(attack_specials, self._specials)], meter)
        tables: list[ValueTable] = []
        for first, second, (layout, *_) in part:
            first, second = first.on(sides), second.on(sides)
            if any(self._reactors):
                tables += reacting(planner, first, second, self._reactors)
            else:
                tables += going_first(planner, first, second, layout)
        planner.finish()
        return Job(meter, _in_order(tables))


def _finer(part: list[_Start]) -> list[list[_Start]]:
    """The same openings in smaller plans, or none if they cannot be cut further."""
    if len(part) > 1:
        return [[start] for start in part]
    [start] = part
    finer = start._replace(layouts=start.layouts[1:])
    return [[each] for each in finer.in_parts()] if finer.layouts else []


def _in_order(openings: Sequence[ValueTable]) -> list[ValueTable]:
    """What to fill first, so that deep tables are dropped before the large ones are begun.

    The passes that the slices share are small, but are filled from the tables of the other side's
    start. Then for each start come the tables that its slices share, and then its slices.
    """
    turns = [table for table in openings if isinstance(table, TurnTable)]
    order = [it.table for table in turns for it in table.handovers if not it.table.slice]
    for player in PLAYERS:
        own = [table for table in turns if table.situation.player == player]
        shared = _shared_by(own)
        order += sorted(shared, key=lambda it: (-dice_in(it.situation), it.situation.mover.dice))
        order += own
    return [*order, *openings]


def _shared_by(openings: Sequence[ValueTable]) -> list[ValueTable]:
    """The tables of no slice that those of the slices read."""
    sliced = [table for table in openings if table.slice]
    seen = dict.fromkeys(sliced)
    for table in sliced:  # which grows
        new = {source: None for source in table.sources if source not in seen}
        sliced += [source for source in new if source.slice]
        seen |= new
    return [table for table in seen if not table.slice and not isinstance(table, DecidedTable)]


@lru_cache(maxsize=4096)
def _side(dice: tuple[Die, ...], player: int) -> tuple[Side, list[Die]]:
    """With those of its dice that can react to initiative."""
    blanks = [die.showing(None) for die in dice]
    reactors = list(filter(can_react, blanks))
    states = [states_of(die) for die in blanks if die not in reactors]
    states += [states_of(die, apart) for apart, die in enumerate(reactors, 1)]
    return Side(states, player), reactors
