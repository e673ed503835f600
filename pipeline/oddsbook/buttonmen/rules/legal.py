"""Which moves are legal: first by the skills of the dice alone, then by their values."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, islice, product, zip_longest

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.rules import attacks, fire
from oddsbook.buttonmen.rules.changes import turbo_sizes
from oddsbook.buttonmen.rules.moves import PASS, REROLL_THEIR_TARGET, Attack, Dice, Move, Places
from oddsbook.buttonmen.rules.position import Position
from oddsbook.buttonmen.rules.rulebook import Spans, rule_of
from oddsbook.errors import InputError

MAX_MOVES = 100_000  # only many turbo or fire dice together come near it

# Stands for a die that cannot take part. Eleven other dice, each within 198 of 0, cannot bring its
# ends together, and twelve of these do not overflow 16 bits.
NO_SPAN = range(2500, -2499)

_ONE_ON_ONE = tuple(attack for attack in Attack if attack not in (Attack.RUSH, Attack.PASS))
_ONE_ON_MANY = Attack.SPEED, Attack.BERSERK
_ONE_ON_TWO = *_ONE_ON_MANY, Attack.RUSH


def legal_moves(position: Position) -> list[Move]:
    """Every move of the side to move. One capture may be there as several kinds of attack."""
    moves = (move for attack in _allowed(position) for move in _ways_to_make(attack, position))
    return _with_pass(_within_limit(moves), position)


def legal_attacks(position: Position) -> list[Move]:
    """The same without their turbo and fire choices, of which there can be too many to list."""
    found = [attack for attack in _allowed(position) if any(_ways_to_make(attack, position))]
    return _with_pass(found, position)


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
    is_alone = attack is Attack.SKILL and len(attackers) == 1
    if is_alone and (rule_of(attackers[0]).needs_company or target_rules[0].needs_company_to_fall):
        return False
    warriors = sum(map(attacks.is_warrior, attackers))
    return warriors <= 1 and all(attacks.can_make(die, attack) for die in attackers)


def hits(attack: Attack, attackers: Dice, targets: Dice) -> bool:
    """Whether the values suit an attack that the skills allow, with no help from fire dice."""
    if attack is Attack.TRIP:
        return attacks.trip_can_succeed(attackers[0], targets[0])
    shown = sum(die.shown for die in targets)
    return attack is Attack.BOOM or shown in attacks.sums(attack, attackers)


def span_ends(by_face: Sequence[Spans]) -> NDArray[np.int16]:
    """A die's `attacks.reach` on each of its faces, by [span, its low or high end, face]."""
    spans = zip_longest(*by_face, fillvalue=NO_SPAN)
    ends = [[(span.start, span.stop - 1) for span in by_span] for by_span in spans]
    return np.array(ends, np.int16).reshape(-1, len(by_face), 2).swapaxes(1, 2)


def all_hits(
    low: NDArray[np.int16], high: NDArray[np.int16], shown: NDArray[np.integer] | int
) -> NDArray[np.bool_]:
    """`hits` for many captures at once, from the sums of the attackers' ends and of the targets.

    A stinger 3 and a regular 4 have the ends (1, 3) and (4, 4), so they hit 5 to 7.
    """
    return (low <= shown) & (shown <= high)


def with_turbo(move: Move, mine: Dice, theirs: Dice) -> list[Move]:
    """The move at each size that its turbo dice may take. A trip must be able to succeed there."""
    return _within_limit(_at_each_size(move, mine, theirs))


def _at_each_size(move: Move, mine: Dice, theirs: Dice) -> Iterator[Move]:
    attackers, targets = move.dice(mine, theirs)
    choices = [
        [(place, size) for size in sizes]
        for place in move.attackers
        if (sizes := turbo_sizes(mine[place], move.attack, attackers, targets))
    ]
    for chosen in product(*choices):
        sized = move._replace(turbo=chosen)
        if move.attack is not Attack.TRIP or hits(move.attack, [sized.tripper(mine)], targets):
            yield sized


def _allowed(position: Position) -> Iterator[Move]:
    """The attacks that the skills allow, whatever the values, with no choices made."""
    mine, theirs, skill_attacks = position.mine, position.theirs, position.skill_attacks
    for by, on in groupings(mine, theirs):
        kinds = attacks_between([mine[at] for at in by], [theirs[at] for at in on], skill_attacks)
        yield from (Move(attack, by, on) for attack in kinds)


def _ways_to_make(move: Move, position: Position) -> Iterator[Move]:
    """Such an attack with each set of choices that makes it legal at the values shown."""
    mine, theirs = position.mine, position.theirs
    if move.attack is Attack.TRIP or hits(move.attack, *move.dice(mine, theirs)):
        yield from _at_each_size(move, mine, theirs)
    for assisted in fire.assisted(move, mine, theirs):
        yield from _at_each_size(assisted, mine, theirs)


def _with_pass(moves: list[Move], position: Position) -> list[Move]:
    """Captures, then trips and booms, and then a pass if the round goes on and allows one."""
    moves = sorted(moves, key=lambda move: move.attack in REROLL_THEIR_TARGET)
    may_pass = all(is_optional([position.mine[at] for at in move.attackers]) for move in moves)
    return [*moves, PASS] if may_pass and not position.is_over else moves


@cache
def _groupings(mine: int, theirs: int, takes_many: bool) -> list[tuple[Places, Places]]:
    found = list(product(_groups(mine, 1, mine), _groups(theirs, 1, 1)))
    if takes_many:
        found += [(by, on) for on in _groups(theirs, 2, theirs) for by in _groups(mine, 1, 1)]
    return found


def _groups(dice: int, fewest: int, most: int) -> list[Places]:
    return [it for size in range(fewest, most + 1) for it in combinations(range(dice), size)]


def _within_limit(moves: Iterable[Move]) -> list[Move]:
    listed = list(islice(moves, MAX_MOVES + 1))
    if len(listed) > MAX_MOVES:
        raise InputError(f"these dice can have more than {MAX_MOVES:,} moves in one position")
    return listed
