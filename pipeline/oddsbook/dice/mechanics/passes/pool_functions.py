"""The functions of pools, as ordinary arithmetic on a count for each face.

Each goes through the faces in the order in which they are dealt, and keeps a running value. Then
a face's count is forgotten before the next is dealt. The largest set of 3d3 is

    best = threes;  best = max(best, twos);  best = max(best, ones)

To add a function, write it here, list it in `POOL_FUNCTIONS`, and give its arguments in
`notation/tree.py`. It is called with a `Tally`, a `Counts` for each pool, and then its numbers.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from oddsbook.dice.mechanics.operators import add, apply, subtract
from oddsbook.dice.mechanics.program import Expression


class Counts(NamedTuple):
    """How many dice show each face. Pools that are read together have the same faces."""

    by_face: dict[int, Expression]  # in the order of dealing, which is upwards or downwards
    size: Expression  # which is usually known before any face is dealt

    def is_dealt(self, from_highest: bool) -> bool:
        faces = list(self.by_face)
        return len(faces) < 2 or (faces[0] > faces[1]) == from_highest


class Tally:
    """Writes the steps of a reading. `let` gives a value a variable, so it is worked out once."""

    def __init__(self, let: Callable[[Expression], Expression]) -> None:
        self.let = let

    def running(self, operator: str, terms: Iterable[Expression]) -> Expression:
        """The sum or the maximum of some terms, or 0 if there are none."""
        so_far: Expression = 0
        for term in terms:
            so_far = self.let(apply(operator, so_far, term))
        return so_far

    def ahead_of(self, pool: Counts, from_highest: bool) -> dict[int, Expression]:
        """For each face, how many dice show a higher one, or else a lower one."""
        is_dealt_that_way = pool.is_dealt(from_highest)
        dealt: Expression = 0
        ahead = {}
        for face, count in pool.by_face.items():
            before, dealt = dealt, self.let(add(dealt, count))
            ahead[face] = before if is_dealt_that_way else subtract(pool.size, dealt)
        return ahead

    def first(self, pool: Counts, number: Expression, from_highest: bool) -> dict[int, Expression]:
        """For each face, how many of the highest so many dice show it, or else of the lowest."""
        if not pool.is_dealt(from_highest):
            ahead = self.ahead_of(pool, from_highest)
            return {f: between(subtract(number, ahead[f]), n) for f, n in pool.by_face.items()}
        taken = {}
        for face, count in pool.by_face.items():
            taken[face] = self.let(apply("min", count, number)) if count != 0 else 0
            number = self.let(subtract(number, taken[face]))
        return taken


def largest_set(tally: Tally, pool: Counts) -> Expression:
    return tally.running("max", pool.by_face.values())


def sets(tally: Tally, pool: Counts, size: Expression) -> Expression:
    return tally.running("+", (apply(">=", count, size) for count in pool.by_face.values()))


def longest_run(tally: Tally, pool: Counts) -> Expression:
    run: Expression = 0
    longest: Expression = 0
    previous = None
    for face, count in pool.by_face.items():
        so_far, previous = run if previous in (face - 1, face + 1) else 0, face
        run = tally.let(apply("if", apply(">", count, 0), add(so_far, 1), 0))
        longest = tally.let(apply("max", longest, run))
    return longest


def wins(tally: Tally, mine: Counts, theirs: Counts) -> Expression:
    """Their dice on a face pair up after their higher ones, and lose to mine that are left."""
    my_higher, their_higher = tally.ahead_of(mine, True), tally.ahead_of(theirs, True)
    losses = (
        between(subtract(my_higher[face], their_higher[face]), count)
        for face, count in theirs.by_face.items()
    )
    return tally.running("+", losses)


def between(number: Expression, most: Expression) -> Expression:
    """The number, but no less than 0 and no more than `most`."""
    at_least_0 = apply("max", number, 0)
    return 0 if 0 in (at_least_0, most) else apply("min", at_least_0, most)


POOL_FUNCTIONS: dict[str, Callable[..., Expression]] = {
    "largest_set": largest_set,
    "sets": sets,
    "longest_run": longest_run,
    "wins": wins,
}
