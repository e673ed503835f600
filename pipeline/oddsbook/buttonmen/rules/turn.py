"""One turn: each way that a move can go, and its chance.

The attack is made (`clashes`), the attackers change (`changes`), and then every die meets its own
fate (`fates`). A `Branch` settles all but the values rolled, so that a solver can treat those as
whole arrays. `outcomes` spells them out.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

from oddsbook.buttonmen.rules import fates
from oddsbook.buttonmen.rules.clashes import Clash, clashes
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.fates import Fate, Fates
from oddsbook.buttonmen.rules.moves import Attack, Dice, Move, Places
from oddsbook.buttonmen.rules.rerolls import keeps_value
from oddsbook.buttonmen.rules.rulebook import rule_of
from oddsbook.buttonmen.rules.scoring import if_captured, is_scored_by_value
from oddsbook.errors import InputError

MAX_BRANCHES = 100_000  # five ornery mood dice, the most on any real button, have under 10,000


class Roll(NamedTuple):
    """The ways for some dice to show new values. Only a missed trip ties two dice together."""

    places: Places
    ways: Mapping[tuple[int, ...], int]


class Branch(NamedTuple):
    """One way that a turn can go. Places count through the mover's dice and then the other's."""

    chance: Fraction
    mine: tuple[Die, ...]
    theirs: tuple[Die, ...]
    rolls: tuple[Roll, ...]  # independent of each other. Any other die keeps its value.
    banked: int  # half points for the dice captured
    again: bool  # whether the mover has an extra turn


def branches(mine: Dice, theirs: Dice, move: Move) -> list[Branch]:
    """The ways that a legal move can go. Only the dice of `values_needed` must have values."""
    found: list[Branch] = []
    for clash in clashes(mine, theirs, move):
        own = list(_my_fates(mine, move, clash))
        other = list(_their_fates(theirs, move, clash))
        if len(found) + prod(map(len, own + other)) > MAX_BRANCHES:
            raise InputError(f"one attack can resize these dice in over {MAX_BRANCHES:,} ways")
        found += [_branch(clash, chosen, len(own)) for chosen in product(*own, *other)]
    return found


def values_needed(mine: Dice, theirs: Dice, move: Move) -> list[int]:
    """The places of the dice whose present values bear on what the move does."""
    dice, targets = [*mine, *theirs], [len(mine) + place for place in move.targets]
    if move.attack is Attack.TRIP:
        return [place for place in (*move.attackers, *targets) if keeps_value(dice[place])]
    attackers = [mine[place] for place in move.attackers]
    captured = [] if move.attack is Attack.BOOM else targets
    return [place for place in captured if is_scored_by_value(dice[place], attackers)]


def _my_fates(mine: Dice, move: Move, clash: Clash) -> Iterator[Fates]:
    for place, die in enumerate(mine):
        if place in move.attackers:
            yield from fates.of_attacker(place, move, clash)
        else:
            yield from fates.of_bystander(die, place, move)


def _their_fates(theirs: Dice, move: Move, clash: Clash) -> Iterator[Fates]:
    targets = dict(zip(move.targets, clash.targets, strict=True))
    for place, die in enumerate(theirs):
        if place in targets:
            yield from fates.of_target(targets[place], move, clash)
        else:
            yield [Fate(die)]


def _branch(clash: Clash, chosen: Sequence[Fate], mine: int) -> Branch:
    """The branch in which each die has one chosen fate. The first so many are the mover's."""
    dice = tuple([fate.die for fate in chosen])
    rolls = [
        Roll((place,), {(value,): ways for value, ways in fate.ways.items()})
        for place, fate in enumerate(chosen)
        if fate.ways
    ]
    if tripped := [at for at, fate in enumerate(chosen) if fate.tripped]:
        rolls.append(_left_of_trip(clash, tripped, mine))
    jolts = any(rule_of(die).gives_extra_turn for die in (*clash.attackers, *clash.captured))
    return Branch(
        clash.chance * prod([fate.chance for fate in chosen if fate.chance != 1]),
        dice[:mine],
        dice[mine:],
        tuple(rolls),
        sum(if_captured(die, clash.attackers) for die in clash.captured),
        jolts or clash.again or any(fate.again for fate in chosen),
    )


def _left_of_trip(clash: Clash, places: list[int], mine: int) -> Roll:
    """A trip's roll, for those of its two dice that still show it."""
    shown: dict[tuple[int, ...], int] = defaultdict(int)
    for (attacker, target), ways in clash.ways.items():
        shown[tuple([attacker if place < mine else target for place in places])] += ways
    return Roll(tuple(places), shown)
