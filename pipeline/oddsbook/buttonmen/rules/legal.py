"""Which moves are legal: first by the skills of the dice alone, then by their values."""

from collections.abc import Iterator
from itertools import combinations, product

from oddsbook.buttonmen.rules import attacks
from oddsbook.buttonmen.rules.changes import turbo_sizes
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.moves import PASS, Attack, Dice, Move
from oddsbook.buttonmen.rules.position import Position
from oddsbook.buttonmen.rules.rulebook import rule_of

_ONE_ON_ONE = Attack.POWER, Attack.SHADOW, Attack.SKILL, Attack.SPEED, Attack.BERSERK
_ONE_ON_MANY = Attack.SPEED, Attack.BERSERK, Attack.RUSH


def legal_moves(position: Position) -> list[Move]:
    """Every move of the side to move. One capture may be there as several kinds of attack."""
    if position.is_over:
        return []
    mine, theirs, moves = position.mine, position.theirs, []
    for aim in aims(mine, theirs, position.skill_attacks):
        if hits(aim.attack, *dice_as_aimed(aim, mine, theirs)):
            moves.append(aim)
        moves += _with_fire(aim, mine, theirs)
    may_pass = all(is_optional(move.dice(mine, theirs)[0]) for move in moves)
    return [*moves, PASS] if may_pass else moves


def is_optional(attackers: Dice) -> bool:
    """An attack is compulsory unless it brings in a warrior."""
    return any(map(attacks.is_warrior, attackers))


def aims(mine: Dice, theirs: Dice, skill_attacks: bool = True) -> Iterator[Move]:
    """The attacks that the skills allow, at each turbo size, whatever values the dice show."""
    for attack, by, on in _groupings(mine, theirs):
        attackers, targets = Move(attack, by, on).dice(mine, theirs)
        if (skill_attacks or attack is not Attack.SKILL) and may_attack(attack, attackers, targets):
            for sizes in turbo_choices(attack, attackers, targets):
                yield Move(attack, by, on, tuple([(by[index], size) for index, size in sizes]))


def may_attack(attack: Attack, attackers: Dice, targets: Dice) -> bool:
    """Whether the skills of these dice allow the attack."""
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


def turbo_choices(
    attack: Attack, attackers: Dice, targets: Dice
) -> list[tuple[tuple[int, int], ...]]:
    """Each way to pick sizes, as (index among the attackers, size). Without turbo there is one."""
    choices = [
        [(index, size) for size in sizes]
        for index, die in enumerate(attackers)
        if (sizes := turbo_sizes(die, attack, attackers, targets))
    ]
    return list(product(*choices))


def dice_as_aimed(move: Move, mine: Dice, theirs: Dice) -> tuple[Dice, Dice]:
    """The dice that `hits` is to judge: a turbo die trips at its new size."""
    attackers, targets = move.dice(mine, theirs)
    if move.attack is Attack.TRIP and move.turbo:
        return (attackers[0].with_choice(move.turbo[0][1]),), targets
    return attackers, targets


def hits(attack: Attack, attackers: Dice, targets: Dice) -> bool:
    """Whether the values suit an attack that the skills allow, with no help from fire dice."""
    first = attackers[0]
    match attack:
        case Attack.POWER | Attack.SHADOW:
            is_that_kind = attacks.is_shadow(first, first.shown) == (attack is Attack.SHADOW)
            return is_that_kind and targets[0].shown in attacks.power_targets(first, first.shown)
        case Attack.SKILL:
            return targets[0].shown in _sums(attackers)
        case Attack.SPEED | Attack.BERSERK | Attack.RUSH:
            return first.shown == sum(die.shown for die in targets)
        case Attack.TRIP:
            return attacks.trip_can_succeed(first, targets[0])
    return True


def fire_totals(attack: Attack, attackers: Dice, target: Die) -> list[int]:
    """The totals, from 1 up, that fire dice could lend to make an allowed attack hit."""
    room = sum(die.size - die.shown for die in attackers)
    if attack is Attack.POWER and not attacks.is_shadow(attackers[0], attackers[0].shown):
        return list(range(max(1, target.shown - attackers[0].shown), room + 1))
    if attack is Attack.SKILL:
        short = sorted(target.shown - total for total in _sums(attackers) if total <= target.shown)
        return short if short and 0 < short[0] <= room else []
    return []


def _groupings(
    mine: Dice, theirs: Dice
) -> Iterator[tuple[Attack, tuple[int, ...], tuple[int, ...]]]:
    """Each kind of attack, with each choice of as many attackers and targets as it takes."""
    by_one, on_one = _groups(mine, 1, 1), _groups(theirs, 1, 1)
    yield from ((attack, by, on) for by in by_one for on in on_one for attack in _ONE_ON_ONE)
    yield from product([Attack.SKILL], _groups(mine, 2, len(mine)), on_one)
    for attack in _ONE_ON_MANY:
        if any(attack in rule_of(die).makes for die in (*mine, *theirs)):
            most = 2 if attack is Attack.RUSH else len(theirs)
            yield from ((attack, by, on) for on in _groups(theirs, 2, most) for by in by_one)
    yield from product([Attack.TRIP, Attack.BOOM], by_one, on_one)


def _groups(dice: Dice, fewest: int, most: int) -> list[tuple[int, ...]]:
    places = range(len(dice))
    return [group for count in range(fewest, most + 1) for group in combinations(places, count)]


def _sums(attackers: Dice) -> set[int]:
    """What these dice can add up to in a skill attack."""
    totals = {0}
    for die in attackers:
        amounts = attacks.skill_values(die, die.shown)
        totals = {total + amount for total in totals for amount in amounts}
    return totals


def _with_fire(aim: Move, mine: Dice, theirs: Dice) -> Iterator[Move]:
    """The attack with each way to turn fire dice down that makes it hit."""
    rooms = {
        place: room
        for place, die in enumerate(mine)
        if (room := attacks.fire_room(die, die.shown)) and place not in aim.attackers
    }
    if not rooms:
        return
    attackers, targets = aim.dice(mine, theirs)
    for total in fire_totals(aim.attack, attackers, targets[0]):
        for lent in _shares(total, list(rooms.values())):
            turned = zip(rooms, lent, strict=True)
            yield aim._replace(fire=tuple((at, mine[at].shown - by) for at, by in turned if by))


def _shares(total: int, rooms: list[int]) -> Iterator[tuple[int, ...]]:
    """Each way to make up a total from parts that have these upper limits."""
    if not rooms:
        yield ()
        return
    first, *rest = rooms
    for part in range(max(0, total - sum(rest)), min(first, total) + 1):
        yield from ((part, *others) for others in _shares(total - part, rest))
