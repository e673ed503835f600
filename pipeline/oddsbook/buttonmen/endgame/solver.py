"""Solves the boards of a plan, from the end of the round backwards."""

from collections.abc import Iterator, Mapping
from functools import reduce
from math import inf, lcm

import numpy as np

from oddsbook.buttonmen.endgame.board import SIDES, Axes, Board
from oddsbook.buttonmen.endgame.choices import Choices, Option, Options, choose, to_front
from oddsbook.buttonmen.endgame.moves import Sequel, Trip
from oddsbook.buttonmen.endgame.odds import Array, Odds
from oddsbook.buttonmen.endgame.plan import Plan, Step
from oddsbook.buttonmen.endgame.recurring import settle
from oddsbook.buttonmen.endgame.work import Budget
from oddsbook.progress import Track, quietly


def solve(plan: Plan, track: Track = quietly) -> Options:
    """Each side's moves on the plan's first board, with their odds under best play."""
    # The plan had to guess how long the fractions get. This guards memory should it guess short.
    budget = Budget(max_seconds=inf)
    known: dict[Sequel, Odds] = {}
    for step in track(plan.rest, "boards"):
        complete, recurring = _options(step, known, budget)
        choices = choose(step.board, complete)
        if any(recurring):
            choices = settle(step.board, choices, recurring, budget)
        if step.turns:
            for sequel in step.wanted:
                budget.spend(step.averaging(sequel, choices.odds.out_of.bit_length()))
        known.update(_averages(step, choices))
    return _options(plan.first, known, budget)[0]


def _options(step: Step, known: Mapping[Sequel, Odds], budget: Budget) -> tuple[Options, Options]:
    """The options known in full, and the trips known only as far as their hits."""
    found = [
        (side, move, [known.get(sequel) for sequel in sequels])
        for side, turn in step.turns.items()
        for move, sequels in turn
    ]
    out_of = lcm(*{odds.out_of for *_, parts in found for odds in parts if odds})
    for turn in step.turns.values():
        budget.spend(step.choosing(turn, out_of.bit_length()))
    complete: Options = [], []
    recurring: Options = [], []
    for side, move, parts in found:
        options = complete if all(parts) else recurring
        options[side].append(Option(move, reduce(Odds.plus, filter(None, parts))))
    return complete, recurring


def _averages(step: Step, choices: Choices) -> Iterator[tuple[Sequel, Odds]]:
    """The odds of each way into the board, averaged over the dice rolled on that way."""
    for side in SIDES:
        if wanted := [sequel for sequel in step.wanted if sequel.side == side]:
            averages: dict[Axes, Odds] = {(): choices.odds.at(choices.entries(side))}
            for sequel in wanted:
                if sequel.trip:
                    yield sequel, _after_trip(averages[()], sequel.rolled, sequel.trip)
                else:
                    yield sequel, _after_reroll(step.board, sequel.rolled, averages)


def _after_reroll(board: Board, rolled: Axes, averages: dict[Axes, Odds]) -> Odds:
    if rolled not in averages:
        # The last axis goes first, so that the others keep their numbers.
        first = board.pieces[rolled[0]]
        rest = _after_reroll(board, rolled[1:], averages)
        averages[rolled] = rest.rolling(rolled[0], first.ways, first.rolls)
    return averages[rolled]


def _after_trip(odds: Odds, rolled: Axes, trip: Trip) -> Odds:
    if len(rolled) == 1:
        return odds.rolling(rolled[0], trip.hits, trip.rolls)
    missed = trip.misses > 0

    def by_miss(grid: Array) -> Array:
        front = to_front(grid, rolled)
        return np.asarray(np.broadcast_to(front, missed.shape + front.shape[2:])[missed])

    return odds.apply(by_miss).rolling(0, trip.misses[missed], trip.rolls)
