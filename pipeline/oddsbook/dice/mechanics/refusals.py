"""Says where in the text a mistake is, and through which calls it was reached."""

from collections.abc import Iterator
from contextlib import contextmanager

from oddsbook.dice.mechanics.program import Block, Require, Source, statements_in
from oddsbook.dice.notation.checks import MAX_RESULT
from oddsbook.dice.notation.tree import PlacedError
from oddsbook.errors import InputError, TooLargeError

MAX_PASSES = 10_000
ENDLESS_USE = (
    "an endless roll can be used here only if it is capped, as in min(d6!, 30), or compared with "
    "a bounded number; to compare two, name their difference, as in lead = d8! - d6!, and to "
    "keep one whole, read it once, as in 2 * a for a + a"
)
NO_POOL = (
    "exploding dice are a pool only while each explosion adds a die of one known face, or of faces "
    "that the rule counts alike: for others, cap each die, as in rolls(3, min(d6!, 30))"
)
FEWER_THAN_NO_PASSES = "a loop cannot be repeated {} times: put max(0,...) around it"
TOO_MANY_PASSES = f"it repeats {{}} times, and the limit is {MAX_PASSES:,}"
NOT_DICE = (
    "these are not dice that can be rerolled: cards, numbers, named totals, exploding dice and "
    "dice that were picked from a mix of kinds have no die to roll again"
)
UNFORESEEN_FACE = (
    "a face can be {}, and a pool's faces need a bound that the text shows: "
    "put min or max around what gives them"
)
TOO_DEEP = "it has too many calculations inside each other: give some of the parts names"
PAST_THE_LIMIT = f"a number in it can pass the limit of {MAX_RESULT:,}"


class NoEndError(PlacedError):
    """A loop can go on for ever."""


def mistake(why: str, source: Source) -> PlacedError:
    """Its place is always in the text that was asked about, and not in a mechanic that it calls."""
    place = source.place
    for call in reversed(source.calls):
        if call.is_another_mechanic:
            why = f"in {call.name}, at its line {place.line}, column {place.column}: {why}"
            place = call.place
        else:
            line, column = call.place
            why += f" (in {call.name}, called at line {line}, column {column})"
    return PlacedError(why, place)


@contextmanager
def within_depth() -> Iterator[None]:
    """The limits on calls and on nesting multiply, and together can pass Python's on recursion."""
    try:
        yield
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def never_holds(program: Block) -> PlacedError:
    first = next(one for one in statements_in(program) if isinstance(one, Require))
    return mistake("what is required never holds", first.source)


def placed(error: InputError, source: Source) -> InputError:
    """The innermost statement is the one to blame. Being too large is no one statement's fault."""
    if isinstance(error, PlacedError | TooLargeError):
        return error
    blamed = mistake(error.why, source)
    blamed.values = error.values
    return blamed


def check_passes(fewest: int, most: int) -> None:
    if fewest < 0:
        raise InputError(FEWER_THAN_NO_PASSES.format(fewest))
    if most > MAX_PASSES:
        raise InputError(TOO_MANY_PASSES.format(f"{most:,}"))
