"""Ranks the moves of a position, with whichever solver is asked for."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from oddsbook.answers.answer import Answer
from oddsbook.buttonmen.best_move import answers, score
from oddsbook.buttonmen.best_move.answers import RankedMove, UnsolvedError
from oddsbook.buttonmen.buttons.positions import read_position
from oddsbook.buttonmen.buttons.replies import read_game
from oddsbook.buttonmen.endgame.position import prospects
from oddsbook.buttonmen.rules.moves import PASS, Move
from oddsbook.buttonmen.rules.position import Position
from oddsbook.buttonmen.rules.words import ROUND_OVER, distinct_moves, without_idle_choices
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget
from oddsbook.dice.chance import DecimalChance
from oddsbook.errors import InputError, TooLargeError
from oddsbook.progress import Track, quietly

if TYPE_CHECKING:
    from oddsbook.buttonmen.rounds import Job

Solver = Literal["exact", "decimal", "exact if possible", "soonest"]

MAX_DICE = 12  # on a side: more than any real button has, even once its dice have split
DECIMAL_START_SECONDS = 0.8  # to import numba and load the compiled code


def solve(
    mine: str | Position,
    theirs: str | None = None,
    lead: float | None = None,
    *,
    scores: tuple[float | str, float | str] | None = None,
    special: str | None = None,
    their_special: str | None = None,
    solver: Solver = "exact if possible",
    budget: Budget = DEFAULT_BUDGET,
    track: Track = quietly,
) -> Answer[RankedMove]:
    """Every distinct move of the side to move, best first, under best play by both sides.

    Give a `Position`, or both sides' dice as the site's log prints them, with the `lead` or the
    two `scores`. Past the budget it raises `UnsolvedError`, which lists the legal moves.
    """
    if isinstance(mine, Position):
        if (theirs, lead, scores, special, their_special) != (None,) * 5:
            raise InputError("a Position already has both sides' dice, its lead and its specials")
        return _rank(mine, score.of_lead(mine.lead), solver, budget, track)
    if theirs is None:
        raise InputError('give their dice too, or "" if they have none left')
    lead, said = _lead(lead, scores)
    position = read_position(mine, theirs, lead, special=special, their_special=their_special)
    return _rank(position, said, solver, budget, track)


def solve_game(
    reply: str,
    *,
    solver: Solver = "exact if possible",
    budget: Budget = DEFAULT_BUDGET,
    track: Track = quietly,
) -> Answer[RankedMove]:
    """The same as `solve`, for the side to move in the site's reply to `loadGameData`."""
    game = read_game(reply)
    return _rank(game.position, score.of_game(game), solver, budget, track)


def _lead(lead: float | None, scores: tuple[float | str, float | str] | None) -> tuple[float, str]:
    if scores is None:
        return lead or 0, score.of_lead(lead or 0)
    if lead is not None:
        raise InputError("give the lead or the two scores, but not both")
    mine, theirs = map(score.read_score, scores)
    return mine - theirs, score.of_scores(mine, theirs)


def _rank(
    position: Position, said: str, solver: Solver, budget: Budget, track: Track
) -> Answer[RankedMove]:
    if solver not in _SOLVERS:
        raise InputError(f"the solver is one of {', '.join(map(repr, _SOLVERS))}, not {solver!r}")
    if (most := max(len(position.mine), len(position.theirs))) > MAX_DICE:
        raise InputError(f"a side has {most} dice: the limit in a position is {MAX_DICE}")
    dice, mine = without_idle_choices(position.mine + position.theirs), len(position.mine)
    position = replace(position, mine=dice[:mine], theirs=dice[mine:])
    moves = distinct_moves(position) or {ROUND_OVER: PASS}
    try:
        return _SOLVERS[solver](_Question(position, moves, said, track), budget)
    except TooLargeError as cause:
        raise UnsolvedError(str(cause), cause.limit, answers.unranked(list(moves), said)) from None


@dataclass(frozen=True)
class _Question:
    position: Position
    moves: dict[str, Move]
    said: str  # the sentence about the score
    track: Track

    def exact(self, budget: Budget) -> Answer[RankedMove]:
        found = prospects(self.position, list(self.moves.values()), budget, self.track)
        return answers.in_fractions(list(self.moves), found, self.said)

    def decimal(self, budget: Budget) -> Answer[RankedMove]:
        return self.exact(budget) if self.position.is_over else self._run(self._job(budget))

    def exact_if_possible(self, budget: Budget) -> Answer[RankedMove]:
        try:
            return self.exact(budget)
        except TooLargeError as from_exact:
            try:
                return self.decimal(budget)
            except InputError as from_decimals:
                raise _both(from_exact, from_decimals) from None

    def soonest(self, budget: Budget) -> Answer[RankedMove]:
        """The exact solver gets as long as the decimal one would take, and gives up early."""
        with suppress(TooLargeError):
            return self.exact(_at_most(budget, DECIMAL_START_SECONDS))
        try:
            job = self._job(budget)
        except InputError as from_decimals:
            try:
                return self.exact(budget)
            except TooLargeError as from_exact:
                raise _both(from_exact, from_decimals) from None
        if job.seconds > DECIMAL_START_SECONDS:
            with suppress(TooLargeError):
                return self.exact(_at_most(budget, job.seconds))
        return self._run(job)

    def _job(self, budget: Budget) -> "Job[list[DecimalChance]]":
        from oddsbook.buttonmen.rounds import plan_moves

        return plan_moves(self.position, list(self.moves.values()), budget)

    def _run(self, job: "Job[list[DecimalChance]]") -> Answer[RankedMove]:
        return answers.in_decimals(list(self.moves), job.solve(self.track), self.said)


_SOLVERS: dict[Solver, Callable[[_Question, Budget], Answer[RankedMove]]] = {
    "exact": _Question.exact,
    "decimal": _Question.decimal,
    "exact if possible": _Question.exact_if_possible,
    "soonest": _Question.soonest,
}


def _at_most(budget: Budget, seconds: float) -> Budget:
    return replace(budget, seconds=min(budget.seconds, seconds))


def _both(from_exact: TooLargeError, from_decimals: InputError) -> TooLargeError:
    """The decimal solver is the nearer to an answer, if it can play these dice at all."""
    if isinstance(from_decimals, TooLargeError):
        return from_decimals
    return TooLargeError(f"{from_exact}, and {from_decimals}", from_exact.limit)
