"""One turn, in order: what a move does to each die, and the chance of each way that it can go.

A `Branch` settles all but the values rolled, so that a solver can treat those as whole arrays.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

from oddsbook.buttonmen.rules import changes, scoring
from oddsbook.buttonmen.rules.attacks import is_warrior, trip_rolls, trip_succeeds
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.moves import Attack, Dice, Move
from oddsbook.buttonmen.rules.rerolls import keeps_value, resized, rolls
from oddsbook.buttonmen.rules.rulebook import rule_of, skills_that
from oddsbook.errors import InputError

MAX_BRANCHES = 100_000  # five ornery mood dice, the most on any real button, have under 10,000

Ways = Mapping[tuple[int, ...], int]


class Roll(NamedTuple):
    """The ways for some dice to show new values. Only a missed trip ties two dice together."""

    places: tuple[int, ...]
    ways: Ways


class Branch(NamedTuple):
    """One way that a turn can go. Places count through the mover's dice and then the other's."""

    chance: Fraction
    mine: tuple[Die, ...]
    theirs: tuple[Die, ...]
    origins: tuple[int | None, ...]  # each die's old place if it keeps its value, or else None
    rolls: tuple[Roll, ...]  # independent of each other
    banked: int  # half points for the dice captured
    again: bool  # whether the mover has an extra turn


class _Fate(NamedTuple):
    """One thing that may become of a die: it keeps the value from `origin`, or it shows `ways`.

    With neither, it shows what it rolled in a trip.
    """

    die: Die
    origin: int | None = None
    ways: Mapping[int, int] | None = None
    chance: Fraction | int = 1
    again: bool = False


class _Contest(NamedTuple):
    """How the attack itself went. Only a trip can go more than one way."""

    attackers: Dice
    targets: Dice
    captures: bool
    chance: Fraction | int = 1
    again: bool = False
    ways: Ways | None = None  # by (attacker's value, target's value)


def branches(mine: Dice, theirs: Dice, move: Move) -> list[Branch]:
    """The ways that a legal move can go. Only the dice of `values_needed` must have values."""
    found: list[Branch] = []
    for contest in _contests(mine, theirs, move):
        my_fates = [
            fates for place in range(len(mine)) for fates in _mine(mine, place, move, contest)
        ]
        their_fates = _theirs(theirs, len(mine), move, contest)
        captured = contest.targets if contest.captures else ()
        attackers, _ = move.dice(mine, theirs)
        banked = sum(scoring.if_captured(die, attackers) for die in captured)
        again = contest.again or any(rule_of(it).gives_extra_turn for it in (*attackers, *captured))
        if len(found) + prod(map(len, my_fates + their_fates)) > MAX_BRANCHES:
            raise InputError(f"one attack can resize these dice in over {MAX_BRANCHES:,} ways")
        for fates in product(*my_fates, *their_fates):
            dice = tuple([fate.die for fate in fates])
            branch = Branch(
                Fraction(prod([fate.chance for fate in fates]) * contest.chance),
                dice[: len(my_fates)],
                dice[len(my_fates) :],
                tuple([fate.origin for fate in fates]),
                _rolls(fates, len(my_fates), contest),
                banked,
                again or any(fate.again for fate in fates),
            )
            found.append(branch)
    return found


def values_needed(mine: Dice, theirs: Dice, move: Move) -> list[int]:
    """The places of the dice whose present values bear on what the move does."""
    attackers, targets = move.dice(mine, theirs)
    places = [*move.attackers, *(len(mine) + place for place in move.targets)]
    if move.attack is Attack.TRIP:
        return [at for at, die in zip(places, attackers + targets, strict=True) if keeps_value(die)]
    captives = [scoring.as_captive(die, attackers) for die in targets]
    scored = zip(places[len(attackers) :], captives, strict=True)
    return [
        at for at, die in scored if rule_of(die).scores_its_value and move.attack != Attack.BOOM
    ]


def is_restless(die: Die) -> bool:
    """Whether its side's attacks reroll the die even when it takes no part."""
    return rule_of(die).rerolls_when_idle and not (is_warrior(die) or keeps_value(die))


def _contests(mine: Dice, theirs: Dice, move: Move) -> Iterator[_Contest]:
    attackers, targets = move.dice(mine, theirs)
    if move.attack is not Attack.TRIP:
        yield _Contest(attackers, targets, captures=move.attack is not Attack.BOOM)
        return
    sizes = list(product(trip_rolls(move.tripper(mine)), trip_rolls(targets[0])))
    for by, on in sizes:
        yield from _trip(*by, *on, Fraction(1, len(sizes)))


def _trip(
    attacker: Die, by: Mapping[int, int], target: Die, on: Mapping[int, int], chance: Fraction
) -> Iterator[_Contest]:
    """The rolls of a trip, grouped by all that the rest of the turn needs to know of them."""
    is_scored = rule_of(scoring.as_captive(target, [attacker])).scores_its_value
    groups: dict[tuple[bool, bool, int | None], dict[tuple[int, ...], int]] = defaultdict(dict)
    for mine, my_ways in by.items():
        again = not keeps_value(attacker) and _earns_a_turn(attacker, mine)
        for theirs, their_ways in on.items():
            falls = trip_succeeds(mine, theirs)
            scored_at = theirs if falls and is_scored else target.value
            groups[falls, again, scored_at][mine, theirs] = my_ways * their_ways
    each_way = chance / (sum(by.values()) * sum(on.values()))
    for (falls, again, value), ways in groups.items():
        share = each_way * sum(ways.values())
        yield _Contest((attacker,), (target.showing(value),), falls, share, again, ways)


def _mine(mine: Dice, place: int, move: Move, contest: _Contest) -> list[list[_Fate]]:
    """The fates of each die that one of the mover's dice leaves behind: none, one or two."""
    die = mine[place]
    if place in move.attackers:
        return [] if move.attack is Attack.BOOM else _attacker(place, move, contest)
    if is_restless(die) and move.attack is not Attack.PASS:
        return [_rolled(resized(die))]
    if (value := dict(move.fire).get(place)) is not None and len(die.sides) == 1:
        return [[_Fate(die.showing(None), ways={value: 1})]]  # a twin springs back instead
    return [[_Fate(die, place)]]


def _attacker(place: int, move: Move, contest: _Contest) -> list[list[_Fate]]:
    dice, is_new, swings = changes.changed(
        contest.attackers[move.attackers.index(place)],
        move.attack,
        contest.targets if contest.captures else (),
        split=changes.splits(contest.attackers, contest.targets),
    )
    if keeps_value(dice[0]) and not is_new:
        return [[_Fate(dice[0], place)]]
    if move.attack is Attack.TRIP:
        return [_rolled([die], attacked=True) if is_new else [_Fate(die)] for die in dice]
    if (size := dict(move.turbo).get(place)) is not None:
        dice = (dice[0].with_choice(size),)
    return [_rolled(resized(die, swing=swings), attacked=True) for die in dice]


def _theirs(theirs: Dice, first_place: int, move: Move, contest: _Contest) -> list[list[_Fate]]:
    fates = {place: [_Fate(die, first_place + place)] for place, die in enumerate(theirs)}
    for place, die in zip(move.targets, contest.targets, strict=True):
        if contest.captures and rule_of(die).comes_back:
            calmer = die.skills - skills_that(die, lambda rule: rule.comes_back)
            fates[place] = _rolled([die.with_skills(calmer)])
        elif contest.captures:
            del fates[place]
        elif move.attack is Attack.TRIP:
            stable = die.skills - skills_that(die, lambda rule: rule.splits_attacker)
            origin = first_place + place if keeps_value(die) else None
            fates[place] = [_Fate(die.with_skills(stable), origin)]
        elif not keeps_value(die):
            fates[place] = _rolled(resized(die))
    return list(fates.values())


def _rolled(sizes: Dice, *, attacked: bool = False) -> list[_Fate]:
    """A roll at any one of some sizes, with the values that earn an extra turn set apart."""
    fates = []
    for die in sizes:
        blank, ways = die.showing(None), rolls(die)
        if not (attacked and rule_of(die).extra_turn_when and not keeps_value(die)):
            fates.append(_Fate(blank, None, ways, Fraction(1, len(sizes)) if len(sizes) > 1 else 1))
            continue
        for again in (False, True):
            if part := {value: ways[value] for value in ways if _earns_a_turn(die, value) == again}:
                chance = Fraction(sum(part.values()), ways.out_of * len(sizes))
                fates.append(_Fate(blank, None, part, chance, again))
    return fates


def _earns_a_turn(die: Die, value: int) -> bool:
    return any(earns(value) for earns in rule_of(die).extra_turn_when)


def _rolls(fates: tuple[_Fate, ...], mine: int, contest: _Contest) -> tuple[Roll, ...]:
    found = [
        Roll((place,), {(value,): ways for value, ways in fate.ways.items()})
        for place, fate in enumerate(fates)
        if fate.ways
    ]
    tripped = [place for place, fate in enumerate(fates) if fate.origin is None and not fate.ways]
    if contest.ways and tripped:
        standing: dict[tuple[int, ...], int] = defaultdict(int)
        kept = slice(tripped[0] >= mine, 1 + (tripped[-1] >= mine))  # attacker, target or both
        for values, ways in contest.ways.items():
            standing[values[kept]] += ways
        found.append(Roll(tuple(tripped), standing))
    return tuple(found)
