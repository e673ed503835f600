"""One turn: each way that a move can go, and its chance.

First the attack itself goes some way, which is a `_Clash`. Only a trip can go several. Then the
attackers change (`changes`), and every die meets its own `_Fate`. A `Branch` settles all but the
values rolled, so that a solver can treat those as whole arrays.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

from oddsbook.buttonmen.rules import changes
from oddsbook.buttonmen.rules.attacks import trip_rolls, trip_succeeds
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.moves import Attack, Dice, Move, Places
from oddsbook.buttonmen.rules.rerolls import earns_a_turn, is_restless, keeps_value, resized, rolls
from oddsbook.buttonmen.rules.rulebook import rule_of, without
from oddsbook.buttonmen.rules.scoring import if_captured, is_scored_by_value
from oddsbook.errors import InputError

MAX_BRANCHES = 100_000  # five ornery mood dice, the most on any real button, have under 10,000


class RolledDice(NamedTuple):
    """The ways for some dice to show new values. Only a missed trip ties two dice together."""

    places: Places
    ways: Mapping[tuple[int, ...], int]


class Branch(NamedTuple):
    """One way that a turn can go. Places count through the mover's dice and then the other's."""

    chance: Fraction
    mine: tuple[Die, ...]
    theirs: tuple[Die, ...]
    rolls: tuple[RolledDice, ...]  # independent of each other. Any other die keeps its value.
    banked: int  # half points for the dice captured
    again: bool  # whether the mover has an extra turn

    def outcomes(self) -> Iterator[tuple[tuple[Die, ...], tuple[Die, ...], Fraction]]:
        """Each way for the rolled dice to fall: my dice and theirs with values, and its chance."""
        dice = [die.showing(die.value) for die in self.mine + self.theirs]  # none is still dizzy
        mine = len(self.mine)
        each_way = self.chance / prod(sum(roll.ways.values()) for roll in self.rolls)
        for fall in product(*(roll.ways.items() for roll in self.rolls)):
            for roll, (values, _) in zip(self.rolls, fall, strict=True):
                for place, value in zip(roll.places, values, strict=True):
                    dice[place] = dice[place].showing(value)
            yield tuple(dice[:mine]), tuple(dice[mine:]), each_way * prod(ways for _, ways in fall)


def branches(mine: Dice, theirs: Dice, move: Move) -> list[Branch]:
    """The ways that a legal move can go. Only the dice of `values_needed` must have values."""
    found: list[Branch] = []
    for clash in _clashes(mine, theirs, move):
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


# ---- The attack itself


class _Clash(NamedTuple):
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


def _clashes(mine: Dice, theirs: Dice, move: Move) -> Iterator[_Clash]:
    attackers, targets = move.dice(mine, theirs)
    if move.attack is not Attack.TRIP:
        yield _Clash(attackers, targets, captures=move.attack is not Attack.BOOM)
        return
    sizes = list(product(trip_rolls(move.tripper(mine)), trip_rolls(targets[0])))
    for by, on in sizes:
        yield from _trip(*by, *on, Fraction(1, len(sizes)))


def _trip(
    attacker: Die, by: Mapping[int, int], target: Die, on: Mapping[int, int], chance: Fraction
) -> Iterator[_Clash]:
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
        yield _Clash((attacker,), (target.showing(value),), falls, share, again, ways)


# ---- What then becomes of each die


class _Fate(NamedTuple):
    """A die that keeps its value, unless it shows one of `ways` or what it rolled in a trip."""

    die: Die
    ways: Mapping[tuple[int, ...], int] | None = None  # as in `RolledDice`
    chance: Fraction | int = 1
    again: bool = False  # whether its roll earns an extra turn
    tripped: bool = False


# The fates of one die, whose chances add up to 1.
_Fates = list[_Fate]


def _my_fates(mine: Dice, move: Move, clash: _Clash) -> Iterator[_Fates]:
    fired = dict(move.fire)
    for place, die in enumerate(mine):
        if place in move.attackers:
            yield from _fates_of_attacker(place, move, clash)
        elif is_restless(die) and move.attack is not Attack.PASS:
            yield _roll(resized(die))
        elif place in fired and len(die.sides) == 1:  # whereas a twin springs back
            yield [_Fate(die.showing(None), ways={(fired[place],): 1})]
        else:
            yield [_Fate(die)]


def _their_fates(theirs: Dice, move: Move, clash: _Clash) -> Iterator[_Fates]:
    targets = dict(zip(move.targets, clash.targets, strict=True))
    for place, before in enumerate(theirs):
        if (die := targets.get(place)) is None:
            yield [_Fate(before)]
        elif clash.captures:
            if rule_of(die).comes_back:
                yield _roll([without(die, lambda rule: rule.comes_back)])
        elif move.attack is Attack.TRIP:
            stable = without(die, lambda rule: rule.splits_attacker)
            yield [_Fate(stable, tripped=not keeps_value(die))]
        else:  # it was the target of a boom
            yield [_Fate(die)] if keeps_value(die) else _roll(resized(die))


def _fates_of_attacker(place: int, move: Move, clash: _Clash) -> list[_Fates]:
    """It leaves one die, or two if it splits, or none if it was a boom."""
    if move.attack is Attack.BOOM:
        return []
    attacker = clash.attackers[move.attackers.index(place)]
    split = changes.splits(clash.attackers, clash.targets)
    dice, is_new, swings = changes.changed(attacker, move.attack, clash.captured, split=split)
    if keeps_value(dice[0]) and not is_new:
        return [[_Fate(dice[0])]]
    if move.attack is Attack.TRIP:  # it has been resized and rolled already
        return [_roll([it], attacks=True) if is_new else [_Fate(it, tripped=True)] for it in dice]
    if (size := dict(move.turbo).get(place)) is not None:
        dice = (dice[0].with_choice(size),)
    at_full = rule_of(attacker).twin_attacks_at_full and len(attacker.sides) == 2 and not is_new
    return [_roll(resized(die, swing=swings), attacks=True, at_full=at_full) for die in dice]


def _roll(sizes: Dice, *, attacks: bool = False, at_full: bool = False) -> _Fates:
    """At any of some equally likely sizes. Values that earn an extra turn are a separate fate."""
    fates = []
    for die in sizes:
        ways: Mapping[int, int] = {die.size: 1} if at_full else rolls(die)
        parts: dict[bool, dict[tuple[int, ...], int]] = defaultdict(dict)
        for value, count in ways.items():
            parts[attacks and earns_a_turn(die, value)][(value,)] = count
        for again, part in parts.items():
            chance = Fraction(sum(part.values()), sum(ways.values()) * len(sizes))
            fates.append(_Fate(die.showing(None), part, chance, again))
    return fates


# ---- The dice together


def _branch(clash: _Clash, chosen: Sequence[_Fate], mine: int) -> Branch:
    """The branch in which each die has one chosen fate. The first so many are the mover's."""
    dice = tuple([fate.die for fate in chosen])
    rolls = [RolledDice((at,), fate.ways) for at, fate in enumerate(chosen) if fate.ways]
    if tripped := [at for at, fate in enumerate(chosen) if fate.tripped]:
        rolls.append(_left_of_trip(clash, tripped, mine))
    jolts = any(rule_of(die).gives_extra_turn for die in (*clash.attackers, *clash.captured))
    again = jolts or clash.again or any(fate.again for fate in chosen)
    chance = clash.chance * prod([fate.chance for fate in chosen if fate.chance != 1])
    banked = sum(if_captured(die, clash.attackers) for die in clash.captured)
    return Branch(chance, dice[:mine], dice[mine:], tuple(rolls), banked, again)


def _left_of_trip(clash: _Clash, places: list[int], mine: int) -> RolledDice:
    """A trip's roll, for those of its two dice that still show it."""
    shown: dict[tuple[int, ...], int] = defaultdict(int)
    for (attacker, target), ways in clash.ways.items():
        shown[tuple([attacker if place < mine else target for place in places])] += ways
    return RolledDice(tuple(places), shown)
