"""Fire dice that are not in an attack can be turned down, to lend it what they lose."""

from collections.abc import Iterator

from oddsbook.buttonmen.rules.attacks import fire_room, is_shadow, sums
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.moves import Attack, Dice, Move


def assisted(move: Move, mine: Dice, theirs: Dice) -> Iterator[Move]:
    """An attack that the skills allow, with each way to turn fire dice down that makes it hit."""
    if _rooms(move, mine):
        attackers, targets = move.dice(mine, theirs)
        for total in totals(move.attack, attackers, targets[0]):
            yield from lent(move, mine, total)


def totals(attack: Attack, attackers: Dice, target: Die) -> list[int]:
    """The totals, from 1 up, that would make an attack hit.

    A power attack may take more than it needs, up to its die's size. A skill attack takes any that
    makes it exact, if it cannot hit unaided and its dice have room for the least of them.
    """
    room = sum(die.size - die.shown for die in attackers)
    if attack is Attack.POWER and not is_shadow(attackers[0], attackers[0].shown):
        return list(range(max(1, target.shown - attackers[0].shown), room + 1))
    if attack is Attack.SKILL:
        gaps = [target.shown - total for total in sums(attack, attackers) if total <= target.shown]
        return sorted(gaps) if 0 < min(gaps, default=0) <= room else []
    return []


def lent(move: Move, mine: Dice, total: int) -> Iterator[Move]:
    """The move with each way for the fire dice outside it to lend so much."""
    rooms = _rooms(move, mine)
    for shares in _shares(total, list(rooms.values())):
        turned = zip(rooms, shares, strict=True)
        yield move._replace(fire=tuple((at, mine[at].shown - by) for at, by in turned if by))


def _rooms(move: Move, mine: Dice) -> dict[int, int]:
    """How much each fire die outside the move could lend, by place."""
    others = [(at, die) for at, die in enumerate(mine) if die.value and at not in move.attackers]
    return {at: room for at, die in others if (room := fire_room(die, die.shown))}


def _shares(total: int, rooms: list[int]) -> Iterator[tuple[int, ...]]:
    """Each way to make up a total from parts that have these upper limits."""
    if not rooms:
        yield from [] if total else [()]
        return
    first, *rest = rooms
    for part in range(max(0, total - sum(rest)), min(first, total) + 1):
        yield from ((part, *others) for others in _shares(total - part, rest))
