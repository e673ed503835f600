"""The odds of a choice, and what makes one choice better than another."""

from collections.abc import Callable, Sequence
from math import lcm
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Odds(NamedTuple):
    """The ways to meet the goal, and the hits that the attacker takes summed over all ways."""

    ways: int
    hits_taken_sum: int
    out_of: int

    def after_hits(self, hits: int) -> "Odds":
        """With some hits that are taken whatever the roll."""
        if not hits:
            return self
        return self._replace(hits_taken_sum=self.hits_taken_sum + hits * self.out_of)


def best_first(choices: Sequence[T], odds: Callable[[T], Odds]) -> list[T]:
    """The highest chance first, then the fewest hits taken on average. Ties keep their order."""
    common = lcm(*{odds(choice).out_of for choice in choices})

    def key(choice: T) -> tuple[int, int]:
        ways, hits_taken_sum, out_of = odds(choice)
        scale = common // out_of
        return -ways * scale, hits_taken_sum * scale

    return sorted(choices, key=key)
