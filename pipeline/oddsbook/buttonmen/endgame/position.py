"""One position: read from the site's notation, and its moves ranked."""

from collections.abc import Sequence
from fractions import Fraction
from math import gcd
from typing import NamedTuple

from oddsbook.buttonmen.dice import Die, Skill
from oddsbook.buttonmen.endgame.board import ME, Board, piece
from oddsbook.buttonmen.endgame.choices import choose
from oddsbook.buttonmen.endgame.odds import Odds
from oddsbook.buttonmen.endgame.plan import plan
from oddsbook.buttonmen.endgame.solver import solve
from oddsbook.buttonmen.endgame.words import PASS, ROUND_OVER, describe
from oddsbook.buttonmen.notation import mistake
from oddsbook.buttonmen.recipes import read_position
from oddsbook.errors import InputError
from oddsbook.progress import Track, quietly

SKILLS = frozenset(
    {
        Skill.SHADOW,
        Skill.QUEER,
        Skill.TRIP,
        Skill.SPEED,
        Skill.STEALTH,
        Skill.POISON,
        Skill.NULL,
        Skill.SLOW,
    }
)
MAX_DICE = 8
MAX_LEAD = 10_000
ENDINGS = "win", "draw", "loss"


class Outlook(NamedTuple):
    """How the round ends for the side to move, in ways out of one total.

    `ways` is the value: a win plus half a draw. The five numbers have no common factor.
    """

    ways: int
    out_of: int
    win_ways: int
    draw_ways: int
    loss_ways: int

    @property
    def endings(self) -> dict[str, int]:
        return dict(zip(ENDINGS, (self.win_ways, self.draw_ways, self.loss_ways), strict=True))

    @staticmethod
    def of(wins: int, draws: int, out_of: int, side: int = ME) -> "Outlook":
        """A side's outlook, from the ways that I win and draw."""
        losses = out_of - wins - draws
        if side != ME:
            wins, losses = losses, wins
        doubled = 2 * wins + draws, 2 * out_of, 2 * wins, 2 * draws, 2 * losses
        common = gcd(*doubled)
        return Outlook(*(number // common for number in doubled))


def read_side(text: str) -> tuple[Die, ...]:
    """One side's dice. A side that has none left is written as nothing."""
    dice = read_position(text, SKILLS, "in endgames") if text.strip() else ()
    if len(dice) > MAX_DICE:
        raise InputError(f"a side has {len(dice)} dice: the limit in endgames is {MAX_DICE}")
    return dice


def set_up(mine: Sequence[Die], theirs: Sequence[Die], lead: float) -> Board:
    if not abs(lead) <= MAX_LEAD:
        raise InputError(f"the lead must be from {-MAX_LEAD} to {MAX_LEAD}, not {lead:g}")
    if (2 * lead) % 1:
        raise InputError(f"the lead must be in whole or half points, as in -1.5, not {lead}")
    return Board(tuple(map(piece, (*mine, *theirs))), len(mine), int(2 * lead))


def ranked_moves(
    mine: Sequence[Die], theirs: Sequence[Die], lead: float, track: Track = quietly
) -> list[tuple[str, Outlook]]:
    """My distinct moves, best first: by value, then by the chance to win."""
    dice = [_shown(die) for die in (*mine, *theirs)]
    board = set_up(dice[: len(mine)], dice[len(mine) :], lead)
    if board.is_over:
        return [(ROUND_OVER, _outlook(Odds.at_the_end(board.lead)))]
    options = solve(plan(board, [ME]), track)
    if not options[ME]:
        choices = choose(board, options)
        return [(PASS, _outlook(choices.odds.at(choices.entries(ME))))]
    outlooks = {
        describe(attack, [dice[i] for i in attackers], [dice[i] for i in targets]): _outlook(odds)
        for (attack, attackers, targets), odds in options[ME]
    }
    return sorted(outlooks.items(), key=lambda row: _merit(row[1]), reverse=True)


def _shown(die: Die) -> Die:
    if die.value is not None:
        return die
    if len(die.rolls) > 1:
        raise mistake(str(die), f"give the value it shows, as in {die.showing(die.size)}")
    return die.showing(die.size)


def _outlook(odds: Odds) -> Outlook:
    return Outlook.of(odds.wins.item(), odds.draws.item(), odds.out_of)


def _merit(outlook: Outlook) -> tuple[Fraction, Fraction]:
    return Fraction(outlook.ways, outlook.out_of), Fraction(outlook.win_ways, outlook.out_of)
