"""What is my best move? Or my best reaction to an opening? The questions, and their rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import ceil, log10
from typing import Any, NamedTuple

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer, Headline
from oddsbook.answers.columns import Column, Kind
from oddsbook.arguments import checked
from oddsbook.buttonmen.exact.chances import RoundOdds
from oddsbook.buttonmen.notation.positions import TwoScores, read_position, read_score
from oddsbook.buttonmen.notation.replies import read_game
from oddsbook.buttonmen.questions.solvers import FIXED_LIMIT, Options, Question, Solver, Value
from oddsbook.buttonmen.reactions import NO_REACTION, RolledOpening
from oddsbook.buttonmen.rules.legal import legal_attacks
from oddsbook.buttonmen.rules.moves import PASS, Attack
from oddsbook.buttonmen.rules.position import Position
from oddsbook.buttonmen.rules.scoring import opening_score
from oddsbook.buttonmen.rules.specials import Special, read_special
from oddsbook.buttonmen.rules.words import ROUND_OVER, distinct_moves, without_idle_choices
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget
from oddsbook.dice.chance import Chance, DecimalChance
from oddsbook.errors import InputError, TooLargeError
from oddsbook.figures import percent
from oddsbook.progress import Track, quietly

MAX_DICE = 12  # on a side: more than any real button has, even once its dice have split
_REACTIONS_ON_SCREEN = 20
_THEIR_TURN = " It is not your turn, and these are their moves."


class RankedMove(NamedTuple):
    """`chance` is a win plus half a draw. The decimal solver gives only that."""

    move: str
    chance: Chance | DecimalChance | None = None
    win: Chance | None = None
    draw: Chance | None = None
    loss: Chance | None = None


class UnsolvedError(TooLargeError):
    """A position past the budget. `moves` lists its legal moves, without their chances.

    `needs` is for the decimal solver, if that plays such dice.
    """

    def __init__(self, cause: TooLargeError, moves: Answer[RankedMove]) -> None:
        super().__init__(cause.why, cause.limit, cause.needs, cause.advice)
        self.moves = moves


@checked
def solve(
    mine: str | Position,
    theirs: str | None = None,
    lead: float | None = None,
    *,
    scores: TwoScores | None = None,
    opening: bool = False,
    react: bool = False,
    their_turn: bool = False,
    special: str | None = None,
    their_special: str | None = None,
    solver: Solver | None = None,
    budget: Budget = DEFAULT_BUDGET,
    track: Track = quietly,
) -> Answer[RankedMove]:
    """Every distinct move of the side to move, best first, under best play by both sides.

    Give a `Position`, or both sides' dice as the site's log prints them. With the dice, give the
    `lead`, the two `scores`, or `opening=True` if nothing is captured yet. With `their_turn`, the
    moves and the chances are theirs. Past the budget it raises `UnsolvedError`, which lists the
    legal moves.

    With `react`, the side to move lacks the initiative in an opening, and the rows are its
    reactions with focus and chance dice.
    """
    if react and not opening:
        raise InputError("dice react only to an opening roll, so say that nothing is captured yet")
    if isinstance(mine, Position):
        if opening or (theirs, lead, scores, special, their_special) != (None,) * 5:
            raise InputError("a Position already has both sides' dice, its lead and its specials")
        position = mine
    elif theirs is None:
        raise InputError('give their dice too, or "" if they have none left')
    else:
        score: dict[str, Any] = {"scores": scores, "opening": opening}
        position = read_position(
            mine, theirs, lead, **score, special=special, their_special=their_special
        )
    if opening:
        own, other = opening_score(position.mine), opening_score(position.theirs)
        said = f"Nothing is captured yet. You have {_scores_in_words(own, other, 'their ')}"
    elif scores:
        own, other = map(read_score, scores)
        said = f"You have {_scores_in_words(own, other, 'their ')}"
    else:
        said = _lead_in_words(position.lead)
    specials = [read_special(special), read_special(their_special)]
    if their_turn:
        position, specials, said = position.turned(), specials[::-1], said + _THEIR_TURN
    asked = Question(_within_limits(position), said, their_turn, solver, budget, track)
    return _reactions(asked, specials) if react else _moves(asked)


@checked
def solve_game(
    reply: str | Mapping[str, Any],
    *,
    solver: Solver | None = None,
    budget: Budget = DEFAULT_BUDGET,
    track: Track = quietly,
) -> Answer[RankedMove]:
    """The same as `solve`, from the site's reply to `loadGameData`, as JSON text or parsed."""
    game = read_game(reply)
    mover, opponent = (f"{it.name} ({it.button})" for it in (game.mover, game.opponent))
    said = (
        f"{mover} is to move against {opponent}.{_THEIR_TURN * game.viewer_waits}\n"
        f"The score is {_scores_in_words(game.mover.score, game.opponent.score, '')}"
    )
    position = _within_limits(game.position)
    return _moves(Question(position, said, game.viewer_waits, solver, budget, track))


def _lead_in_words(lead: float) -> str:
    if not lead:
        return "The scores are level."
    return f"You are {abs(lead):g} {'ahead' if lead > 0 else 'behind'}."


def _scores_in_words(own: float, other: float, their: str) -> str:
    lead = f"{own - other:+g}" if own != other else "0"
    return f"{own:g} to {their}{other:g}, so the lead used is {lead}."


def _within_limits(position: Position) -> Position:
    if (most := max(len(position.mine), len(position.theirs))) > MAX_DICE:
        raise InputError(f"a side has {most} dice: the limit in a position is {MAX_DICE}")
    dice, mine = without_idle_choices(position.mine + position.theirs), len(position.mine)
    return replace(position, mine=dice[:mine], theirs=dice[mine:])


def _moves(asked: Question) -> Answer[RankedMove]:
    position = asked.position
    try:
        by_words = distinct_moves(position) or {ROUND_OVER: PASS}
    except InputError as too_many:
        attacks = _unranked(list(distinct_moves(position, legal_attacks)), asked, "moves")
        cause = f"{too_many}, so each attack is listed without its turbo and fire choices"
        raise UnsolvedError(TooLargeError(cause, FIXED_LIMIT), attacks) from None
    moves = list(by_words.values())
    answer = _ranked(list(by_words), moves, asked, "move")
    if any(move.fire and move.attack is Attack.POWER for move in moves):
        note = "To fire more than an attack needs, turn that on at Buttonweavers."
        return replace(answer, notes=[*answer.notes, note])
    return answer


def _reactions(asked: Question, specials: Sequence[Special | None]) -> Answer[RankedMove]:
    opening = RolledOpening(asked.position, specials)
    answer = _ranked(list(opening.reactions()), opening, asked, "reaction")
    [none] = [row.chance or 0 for row in answer if row.move == NO_REACTION]
    is_long = len(answer) > _REACTIONS_ON_SCREEN
    notes = [f"With no reaction, the value is {percent(none)}."] if is_long else []
    if len(answer) == 1:
        notes.append("No focus or chance die can react.")
    if opening.is_tied:
        notes.append("The initiative is tied, so this is for the side that has lost the coin toss.")
    return replace(answer, notes=[*notes, *answer.notes], on_screen=_REACTIONS_ON_SCREEN)


# ---- The rows

_MOVE: measures.Measure[RankedMove] = measures.plain(
    Column("move", Kind.TEXT, "The attack, with any turbo and fire choices, or the reaction."),
    lambda row: row.move,
)
_VALUE: measures.Measure[RankedMove] = measures.chance(
    "to win, plus half the ways to draw", lambda row: row.chance, "value"
)
_ENDINGS: measures.Measure[RankedMove] = measures.chances(
    {"win": lambda row: row.win, "draw": lambda row: row.draw, "loss": lambda row: row.loss}
)


def _ranked(words: list[str], options: Options, asked: Question, kind: str) -> Answer[RankedMove]:
    """Best first: by value, and then by the chance to win. `kind` is "move" or "reaction"."""
    try:
        values = asked.values(options)
    except TooLargeError as cause:
        raise UnsolvedError(cause, _unranked(words, asked, f"{kind}s")) from None
    rows = list(map(_row, words, values))
    rows.sort(key=lambda row: (row.chance, row.win or 0), reverse=True)
    best, notes = rows[0], []
    endings = _ENDINGS.for_programs() if best.win is None else _ENDINGS
    layout = [_MOVE, _VALUE, measures.exactly(lambda row: row.chance), endings]
    if isinstance(best.chance, DecimalChance):
        layout[2:] = [endings, measures.error_bound(lambda row: row.chance)]
        places = -ceil(log10(best.chance.error_bound))
        rounding = f"rounding is under {10**-places:.{places}f}"
        notes.append(f"These values are decimal: every roll is counted, and {rounding}.")
    title = f"{asked.said} Value is a win plus half a draw."
    return Answer(rows, layout, title, notes, headline=_headline(rows, asked.is_their_turn, kind))


def _headline(rows: Sequence[RankedMove], is_their_turn: bool, kind: str) -> Headline:
    best, whose = rows[0], "Their" if is_their_turn else "Your"
    if best.move == ROUND_OVER:
        words = "The round is over."
    else:
        is_tied = any(row.chance == best.chance for row in rows[1:])
        words = "It is their turn. " * is_their_turn
        words += f"{'One' if is_tied else 'The'} best {kind} is {best.move}."
    draws = "" if best.draw == 0 else ", with a draw as half"
    return Headline(f"{words}\n{whose} chance to win the round{draws}:", best.chance)


def _row(words: str, value: Value) -> RankedMove:
    if not isinstance(value, RoundOdds):
        return RankedMove(words, value)
    counts = value.ways, value.win_ways, value.draw_ways, value.loss_ways
    return RankedMove(words, *(Chance(ways, value.out_of) for ways in counts))


def _unranked(moves: Sequence[str], asked: Question, kinds: str) -> Answer[RankedMove]:
    layout = [_MOVE, _VALUE.for_programs(), _ENDINGS.for_programs()]
    title = f"{asked.said} These are the legal {kinds}, in no order of merit."
    return Answer(list(map(RankedMove, moves)), layout, title)
