"""Moves in the words of the game, with dice as the site's log prints them."""

from collections.abc import Callable
from dataclasses import replace

from oddsbook.buttonmen.rules.changes import changed
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.legal import legal_moves
from oddsbook.buttonmen.rules.moves import REROLL_THEIR_TARGET, Attack, Dice, Move
from oddsbook.buttonmen.rules.position import Position
from oddsbook.buttonmen.rules.rulebook import rule_of

ROUND_OVER = "round over"
_VERBS = {Attack.TRIP: "trips", Attack.BOOM: "rerolls"}


def describe(move: Move, mine: Dice, theirs: Dice) -> str:
    """The words for a move between dice that show values. Like dice give the same words."""
    if move.attack is Attack.PASS:
        return "pass"
    by = " + ".join(sorted([str(mine[place]) for place in move.attackers]))
    on = " + ".join(sorted([str(theirs[place]) for place in move.targets]))
    verb = _VERBS.get(move.attack, "take" if len(move.attackers) > 1 else "takes")
    whose = {at: f" {mine[at]}" if len(move.attackers) > 1 else "" for at, _ in move.turbo}
    turbo = [f"turbo{whose[at]} to {size}" for at, size in move.turbo]
    fire = [f"fire {mine[at]} to {value}" for at, value in move.fire]
    return ", ".join([f"{move.attack}: {by} {verb} {on}", *sorted(turbo), *sorted(fire)])


def distinct_moves(
    position: Position, moves_of: Callable[[Position], list[Move]] = legal_moves
) -> dict[str, Move]:
    """The legal moves by their words, with only the first of any that are equivalent.

    A capture by power and the same by a one-die skill attack are one move, unless the kind of
    attack changes the attacker, as it does a berserk die or a doppelganger.
    """
    firsts: dict[object, Move] = {}
    for move in moves_of(position):
        attackers, targets = move.dice(position.mine, position.theirs)
        results = tuple([changed(die, move.attack, targets, split=False) for die in attackers])
        kind = move.attack if move.attack in REROLL_THEIR_TARGET else None
        firsts.setdefault((kind, move[1:], results), move)
    return {describe(move, position.mine, position.theirs): move for move in firsts.values()}


def without_idle_choices(dice: Dice) -> tuple[Die, ...]:
    """The dice, with `(X=7)` as plain `(7)` wherever no size can be picked or drawn again."""
    if any(rule.uses_choice and rule.borrows_body for rule in map(rule_of, dice)):
        return tuple(dice)
    return tuple(die if rule_of(die).uses_choice else replace(die, choices=()) for die in dice)
