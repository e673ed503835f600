"""How a round flows: who moves next, when it ends, and when the score has decided it.

None of that depends on the values shown, so it works on a `Situation`. A solver may hold a side's
dice in any collection that has a length.
"""

from collections.abc import Callable, Sized
from typing import Generic, NamedTuple, Self, TypeVar

D = TypeVar("D", bound=Sized)

ME, THEM = PLAYERS = 0, 1
LOSS, DRAW, WIN = -1, 0, 1  # the sign of a side's lead when the round ends
_PASSES_TO_END = 2

# The least and the most that some dice can still add to their side's lead, in half points.
Stakes = tuple[float, float]


class Situation(NamedTuple, Generic[D]):
    """All of a position but the values that its dice show."""

    mover: D  # the dice of the side to move
    other: D
    banked: int = 0  # the mover's lead from captured dice alone, in half points
    player: int = ME  # whose turn it is
    passes: int = 0  # in a row, just before

    def turned(self) -> Self:
        """The same dice and score, with the other side to move."""
        return type(self)(self.other, self.mover, -self.banked, 1 - self.player, self.passes)

    def after_attack(self, mover: D, other: D, gain: int, *, again: bool = False) -> Self:
        """Once an attack has left these dice, and gained so many half points. A miss gains 0."""
        if again:
            return type(self)(mover, other, self.banked + gain, self.player)
        return type(self)(other, mover, -self.banked - gain, 1 - self.player)

    def after_pass(self) -> Self:
        """A side passes only where `legal.is_optional` holds of all its attacks, if it has any."""
        return type(self)(self.other, self.mover, -self.banked, 1 - self.player, self.passes + 1)

    @property
    def is_over(self) -> bool:
        return self.passes == _PASSES_TO_END or not (self.mover and self.other)

    def result(self, stakes_of: Callable[[D], Stakes]) -> int | None:
        """The mover's `WIN`, `DRAW` or `LOSS`, if nothing that can still happen would change it."""
        (own_least, own_most), (least, most) = stakes_of(self.mover), stakes_of(self.other)
        worst, best = self.banked + own_least - most, self.banked + own_most - least
        return WIN if worst > 0 else LOSS if best < 0 else DRAW if worst == best else None
