"""Every position that can follow a move, with its exact chance."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product
from math import prod

from oddsbook.buttonmen.rules.moves import Attack, Move
from oddsbook.buttonmen.rules.position import Position
from oddsbook.buttonmen.rules.scoring import banked, kept_lead
from oddsbook.buttonmen.rules.turn import Branch, branches


def outcomes(position: Position, move: Move) -> dict[tuple[Position, bool], Fraction]:
    """Each position as the mover sees it, and whether the mover then goes again."""
    chances: dict[tuple[Position, bool], Fraction] = defaultdict(Fraction)
    already, passed = banked(position), move.attack is Attack.PASS
    for branch in branches(position.mine, position.theirs, move):
        for values, chance in _values(branch):
            dice = [
                die.showing(values.get(place, die.value))
                for place, die in enumerate(branch.mine + branch.theirs)
            ]
            mine, theirs = tuple(dice[: len(branch.mine)]), tuple(dice[len(branch.mine) :])
            lead = (already + branch.banked + kept_lead(mine, theirs)) / 2
            after = replace(position, mine=mine, theirs=theirs, lead=lead, passed=passed)
            chances[after, branch.again and not after.is_over] += chance
    return dict(chances)


def _values(branch: Branch) -> Iterator[tuple[dict[int, int], Fraction]]:
    """Each way for the rolled dice to fall, as their values by place."""
    places = [place for roll in branch.rolls for place in roll.places]
    each_way = branch.chance / prod(sum(roll.ways.values()) for roll in branch.rolls)
    for fall in product(*(roll.ways.items() for roll in branch.rolls)):
        values = [value for shown, _ in fall for value in shown]
        yield dict(zip(places, values, strict=True)), each_way * prod(ways for _, ways in fall)
