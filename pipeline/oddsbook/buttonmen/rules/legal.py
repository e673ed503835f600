"""Which moves are legal: first by the skills of the dice alone, then by their values."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, islice, product
from typing import TypeVar

from oddsbook.buttonmen.rules import attacks
from oddsbook.buttonmen.rules.changes import turbo_sizes
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.moves import PASS, REROLL_THEIR_TARGET, Attack, Dice, Move, Places
from oddsbook.buttonmen.rules.position import Position
from oddsbook.buttonmen.rules.rulebook import rule_of
from oddsbook.errors import InputError

T = TypeVar("T")

MAX_MOVES = 100_000  # only many turbo or fire dice together come near it

_ONE_ON_ONE = tuple(attack for attack in Attack if attack not in (Attack.RUSH, Attack.PASS))
_ONE_ON_MANY = Attack.SPEED, Attack.BERSERK
_ONE_ON_TWO = *_ONE_ON_MANY, Attack.RUSH


def legal_moves(position: Position) -> list[Move]:
    """Every move of the side to move. One capture may be there as several kinds of attack."""
    if position.is_over:
        return []
    moves = _within_limit(_legal_attacks(position.mine, position.theirs, position.skill_attacks))
    moves.sort(key=lambda move: move.attack in REROLL_THEIR_TARGET)
    may_pass = all(is_optional([position.mine[at] for at in move.attackers]) for move in moves)
    return [*moves, PASS] if may_pass else moves


def is_optional(attackers: Dice) -> bool:
    """An attack is compulsory unless it brings in a warrior."""
    return any(map(attacks.is_warrior, attackers))


def groupings(mine: Dice, theirs: Dice) -> list[tuple[Places, Places]]:
    """The places of each set of attackers and of targets that some kind of attack might take."""
    takes_many = any(set(rule_of(die).makes).intersection(_ONE_ON_TWO) for die in (*mine, *theirs))
    return _groupings(len(mine), len(theirs), takes_many)


def attacks_between(attackers: Dice, targets: Dice, skill_attacks: bool = True) -> list[Attack]:
    """The kinds of attack that the skills allow by just these dice on just those."""
    by_one = {1: _ONE_ON_ONE, 2: _ONE_ON_TWO}.get(len(targets), _ONE_ON_MANY)
    return [
        attack
        for attack in (by_one if len(attackers) == 1 else (Attack.SKILL,))
        if (skill_attacks or attack is not Attack.SKILL) and may_attack(attack, attackers, targets)
    ]


def may_attack(attack: Attack, attackers: Dice, targets: Dice) -> bool:
    """Whether the skills of these dice allow the attack, whatever values they show."""
    target_rules = [rule_of(die) for die in targets]
    if any(attack in rule.immune_to for rule in target_rules):
        return False
    if any(attack in rule.invites for rule in target_rules):
        return not any(die.dizzy or attack in rule_of(die).never_makes for die in attackers)
    if attack is Attack.SKILL and len(attackers) == 1:
        alone = attacks.makes_skill_attack_alone(attackers[0])
        return alone and not target_rules[0].needs_company_to_fall
    warriors = sum(map(attacks.is_warrior, attackers))
    return warriors <= 1 and all(attacks.can_make(die, attack) for die in attackers)


def hits(attack: Attack, attackers: Dice, targets: Dice) -> bool:
    """Whether the values suit an attack that the skills allow, with no help from fire dice."""
    if attack is Attack.TRIP:
        return attacks.trip_can_succeed(attackers[0], targets[0])
    return attack is Attack.BOOM or sum(die.shown for die in targets) in _sums(attack, attackers)


def fire_totals(attack: Attack, attackers: Dice, target: Die) -> list[int]:
    """The totals, from 1 up, that fire dice could lend to make an allowed attack hit."""
    room = sum(die.size - die.shown for die in attackers)
    if attack is Attack.POWER and not attacks.is_shadow(attackers[0], attackers[0].shown):
        return list(range(max(1, target.shown - attackers[0].shown), room + 1))
    if attack is Attack.SKILL:
        gaps = [target.shown - total for total in _sums(attack, attackers) if total <= target.shown]
        return sorted(gaps) if 0 < min(gaps, default=0) <= room else []
    return []


def with_fire(move: Move, mine: Dice, total: int) -> Iterator[Move]:
    """The move with each way for the fire dice outside it to lend so much."""
    rooms = _fire_rooms(move, mine)
    for lent in _shares(total, list(rooms.values())) if rooms else ():
        turned = zip(rooms, lent, strict=True)
        yield move._replace(fire=tuple((at, mine[at].shown - by) for at, by in turned if by))


def with_turbo(move: Move, mine: Dice, theirs: Dice) -> list[Move]:
    """The move at each size that its turbo dice may take. A trip must be able to succeed there."""
    attackers, targets = move.dice(mine, theirs)
    choices = [
        [(place, size) for size in sizes]
        for place in move.attackers
        if (sizes := turbo_sizes(mine[place], move.attack, attackers, targets))
    ]
    moves = _within_limit(move._replace(turbo=sizes) for sizes in product(*choices))
    if move.attack is not Attack.TRIP:
        return moves
    return [each for each in moves if hits(each.attack, [each.tripper(mine)], targets)]


def _legal_attacks(mine: Dice, theirs: Dice, skill_attacks: bool) -> Iterator[Move]:
    for by, on in groupings(mine, theirs):
        attackers, targets = [mine[at] for at in by], [theirs[at] for at in on]
        for attack in attacks_between(attackers, targets, skill_attacks):
            move = Move(attack, by, on)
            if attack is Attack.TRIP or hits(attack, attackers, targets):
                yield from with_turbo(move, mine, theirs)
            for total in (
                fire_totals(attack, attackers, targets[0]) if _fire_rooms(move, mine) else ()
            ):
                for assisted in with_fire(move, mine, total):
                    yield from with_turbo(assisted, mine, theirs)


@cache
def _groupings(mine: int, theirs: int, takes_many: bool) -> list[tuple[Places, Places]]:
    found = list(product(_groups(mine, 1, mine), _groups(theirs, 1, 1)))
    if takes_many:
        found += [(by, on) for on in _groups(theirs, 2, theirs) for by in _groups(mine, 1, 1)]
    return found


def _groups(dice: int, fewest: int, most: int) -> list[Places]:
    sizes = range(fewest, most + 1)
    return [group for size in sizes for group in combinations(range(dice), size)]


def _sums(attack: Attack, attackers: Dice) -> set[int]:
    """What these dice can add up to."""
    totals = {0}
    for die in attackers:
        spans = attacks.reach(die, die.shown, attack)
        totals = {total + amount for total in totals for span in spans for amount in span}
    return totals


def _fire_rooms(move: Move, mine: Dice) -> dict[int, int]:
    """How much each fire die outside the move could lend, by place."""
    others = [(place, die) for place, die in enumerate(mine) if place not in move.attackers]
    return {at: room for at, die in others if (room := attacks.fire_room(die, die.value or 0)) > 0}


def _shares(total: int, rooms: list[int]) -> Iterator[tuple[int, ...]]:
    """Each way to make up a total from parts that have these upper limits."""
    if not rooms:
        yield ()
        return
    first, *rest = rooms
    for part in range(max(0, total - sum(rest)), min(first, total) + 1):
        yield from ((part, *others) for others in _shares(total - part, rest))


def _within_limit(moves: Iterable[T]) -> list[T]:
    listed = list(islice(moves, MAX_MOVES + 1))
    if len(listed) > MAX_MOVES:
        raise InputError(f"turbo and fire dice give more than {MAX_MOVES:,} moves here")
    return listed
