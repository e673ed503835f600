"""The choice between the exact solver and the decimal one, and what to say when neither answers."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from oddsbook.buttonmen.exact.chances import RoundOdds
from oddsbook.buttonmen.exact.solver import value_moves, value_reactions
from oddsbook.buttonmen.reactions import RolledOpening
from oddsbook.buttonmen.rules.moves import Move
from oddsbook.buttonmen.rules.position import Position
from oddsbook.dice.budget import Budget, Meter
from oddsbook.dice.chance import Chance, DecimalChance
from oddsbook.errors import InputError, TooLargeError
from oddsbook.progress import Track

Solver = Literal["exact", "decimal"]
Options = Sequence[Move] | RolledOpening  # some legal moves, or the reactions to an opening
Value = RoundOdds | Chance | DecimalChance

FIXED_LIMIT = "fixed"  # the `limit` of a refusal that no budget lifts
# A position within both of these is solved exactly, unless a solver is named.
SMALL_DICE = 8  # on both sides together
SMALL_SECONDS = 3


class Question(NamedTuple):
    position: Position
    said: str  # the score, in words
    is_their_turn: bool
    solver: Solver | None
    budget: Budget
    track: Track

    def values(self, options: Options) -> Sequence[Value]:
        """Fractions for a small position, and otherwise decimals if the decimal solver can answer.

        A refusal has the decimal solver's `needs`, if that plays such dice.
        """
        position, budget = self.position, self.budget
        if self.solver is None and len(position.mine + position.theirs) <= SMALL_DICE:
            with suppress(TooLargeError):
                return self._exactly(options, min(budget.seconds, SMALL_SECONDS))
        decimal_refusal = None
        if self.solver != "exact" and not position.is_over:
            from oddsbook.buttonmen import decimal  # a small position should not wait for this

            try:
                if isinstance(options, RolledOpening):
                    return decimal.plan_reactions(options, budget).solve(self.track)
                return decimal.plan_moves(position, options, budget).solve(self.track)
            except (decimal.UnplayableError, TooLargeError) as refusal:
                if self.solver == "decimal":
                    raise
                if isinstance(refusal, TooLargeError):  # it reaches further than fractions
                    decimal_refusal = refusal.with_traceback(None)
        try:
            return self._exactly(options, budget.seconds)
        except TooLargeError as refusal:
            raise decimal_refusal or _with_advice(refusal, position) from None

    def _exactly(self, options: Options, seconds: float) -> Sequence[Value]:
        meter = Meter(Budget(seconds, self.budget.gigabytes), "solving this exactly")
        try:
            if isinstance(options, RolledOpening):
                return value_reactions(options, meter, self.track)
            return value_moves(self.position, options, meter, self.track)
        except InputError as refusal:  # past the budget, or past a fixed limit of the rules
            cause = str(refusal)
            limit = refusal.limit if isinstance(refusal, TooLargeError) else FIXED_LIMIT
        raise TooLargeError(cause, limit)  # made anew, as the old traceback holds every table


def _with_advice(refusal: TooLargeError, position: Position) -> TooLargeError:
    """With what the decimal solver would need, or else the dice that it does not play."""
    from oddsbook.buttonmen import decimal

    if refusal.limit == FIXED_LIMIT:
        return refusal
    skills = [(die, decimal.unplayed_skills([die])) for die in position.mine + position.theirs]
    if names := [f"the {' '.join(words)} die {die}" for die, words in skills if words]:
        advice = (
            f"the solver for large positions does not play {' or '.join(names)}, "
            f"so ask again once {'each' if names[1:] else 'it'} is captured or has lost that skill"
        )
        return TooLargeError(f"{refusal}: {advice}", refusal.limit, None, advice)
    with suppress(decimal.UnplayableError):
        refusal.needs = decimal.estimate_moves(position).needs
    return refusal
