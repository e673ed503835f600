"""The attack itself, before anything is captured or changed. Only a trip can go several ways."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from oddsbook.buttonmen.rules.attacks import trip_rolls, trip_succeeds
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.moves import Attack, Dice, Move
from oddsbook.buttonmen.rules.rerolls import earns_a_turn
from oddsbook.buttonmen.rules.scoring import is_scored_by_value


class Clash(NamedTuple):
    """After a trip the dice have their new sizes, and `ways` has the values they may show."""

    attackers: Dice
    targets: Dice
    captures: bool
    chance: Fraction = Fraction(1)
    again: bool = False  # whether a trip's roll has earned an extra turn
    ways: Mapping[tuple[int, int], int] = {}  # by (attacker's value, target's value)

    @property
    def captured(self) -> Dice:
        return self.targets if self.captures else ()


def clashes(mine: Dice, theirs: Dice, move: Move) -> Iterator[Clash]:
    attackers, targets = move.dice(mine, theirs)
    if move.attack is not Attack.TRIP:
        yield Clash(attackers, targets, captures=move.attack is not Attack.BOOM)
        return
    sizes = list(product(trip_rolls(move.tripper(mine)), trip_rolls(targets[0])))
    for by, on in sizes:
        yield from _trip(*by, *on, Fraction(1, len(sizes)))


def _trip(
    attacker: Die, by: Mapping[int, int], target: Die, on: Mapping[int, int], chance: Fraction
) -> Iterator[Clash]:
    """The rolls of a trip, grouped by all that the rest of the turn needs to know of them."""
    is_scored = is_scored_by_value(target, [attacker])
    groups: dict[tuple[bool, bool, int | None], dict[tuple[int, int], int]] = defaultdict(dict)
    for my_value, my_ways in by.items():
        again = earns_a_turn(attacker, my_value)
        for their_value, their_ways in on.items():
            falls = trip_succeeds(my_value, their_value)
            scored_at = their_value if falls and is_scored else target.value
            groups[falls, again, scored_at][my_value, their_value] = my_ways * their_ways
    each_way = chance / (sum(by.values()) * sum(on.values()))
    for (falls, again, value), ways in groups.items():
        share = each_way * sum(ways.values())
        yield Clash((attacker,), (target.showing(value),), falls, share, again, ways)
