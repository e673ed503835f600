"""The choice between the exact solver and the decimal one, which is imported only if needed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Literal

from oddsbook.buttonmen.endgame.endings import Prospect
from oddsbook.buttonmen.endgame.position import prospects
from oddsbook.buttonmen.rules.moves import Move
from oddsbook.buttonmen.rules.position import Position
from oddsbook.dice.budget import STEPS_PER_SECOND, Budget, Meter
from oddsbook.dice.chance import DecimalChance
from oddsbook.errors import InputError, TooLargeError
from oddsbook.progress import Track

if TYPE_CHECKING:
    from oddsbook.buttonmen.rounds import Job

Solver = Literal["exact", "decimal", "exact if possible", "soonest"]
# For each move. They all come from one solver.
Values = Sequence[Prospect | DecimalChance]

DECIMAL_START_SECONDS = 1  # to plan, to import numba and to load the compiled code
_WORK = "solving this exactly"


@dataclass(frozen=True)
class Problem:
    """Some legal moves of a position, to be valued."""

    position: Position
    moves: Sequence[Move]
    budget: Budget
    track: Track

    def values(self, solver: Solver) -> Values:
        if solver == "decimal" and not self.position.is_over:
            return self._in_decimals(None)
        races = solver == "soonest"
        meter = (
            _Race(self.budget, self._seconds_in_decimals) if races else Meter(self.budget, _WORK)
        )
        try:
            return prospects(self.position, self.moves, meter, self.track)
        except TooLargeError as refusal:
            if solver == "exact":
                raise
            not_exactly = refusal.with_traceback(None)  # which would hold all the boards in memory
        return self._in_decimals(not_exactly)

    @cached_property
    def _job(self) -> "Job[list[DecimalChance]] | InputError":
        """The decimal solver's plan, or why it has none."""
        from oddsbook.buttonmen.rounds import plan_moves

        try:
            return plan_moves(self.position, self.moves, self.budget)
        except InputError as refusal:
            return refusal

    def _seconds_in_decimals(self) -> float:
        job = self._job
        return inf if isinstance(job, InputError) else job.seconds

    def _in_decimals(self, not_exactly: TooLargeError | None) -> list[DecimalChance]:
        if not isinstance(job := self._job, InputError):
            return job.solve(self.track)
        if not_exactly is None or isinstance(job, TooLargeError):  # then it is the nearer to done
            raise job
        raise TooLargeError(f"{not_exactly}, and {job}", not_exactly.limit)


class _Race(Meter):
    """Stops the exact solver once its work would take longer than the decimal solver's.

    That is asked only when it passes the decimal solver's start, so quick positions never ask.
    """

    def __init__(self, budget: Budget, rival_seconds: Callable[[], float]) -> None:
        super().__init__(budget, _WORK)
        self._rival_seconds = rival_seconds

    def spend(self, *, steps: float = 0, kept: float = 0, borrowed: float = 0) -> None:
        super().spend(steps=steps, kept=kept, borrowed=borrowed)
        overtime = self.steps / STEPS_PER_SECOND - DECIMAL_START_SECONDS
        if overtime > 0 and overtime > self._rival_seconds():
            raise TooLargeError("the decimal solver answers sooner")
