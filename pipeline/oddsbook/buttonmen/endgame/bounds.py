"""What solving costs, in the steps and bytes of the one budget.

The sizes of all the grids are known from the plan, so most positions that are too large are
refused before any solving. Only solving tells how long the fractions get, so the extra work on
long ones is counted as it comes.
"""

from math import prod

from oddsbook.buttonmen.endgame.effects import Effect
from oddsbook.buttonmen.endgame.endings import INT64_BITS
from oddsbook.buttonmen.endgame.parties import Party
from oddsbook.dice.budget import PYTHON_STEP, Meter

Shape = tuple[int, ...]

ITEM_STEPS = 100 * PYTHON_STEP  # for each option, throw and sequel: a dozen or two calls to numpy
ITEM_BYTES = 500
POSITION_BYTES = 40  # a rank, an index, an entry, and the ways to win and to draw: 8 bytes each
SORT_STEPS = 12  # for each number in a list: about the logarithm of its length
_DIGIT_BITS = 30  # in each four bytes of one of Python's integers
_OBJECT_BYTES = 40  # of such an integer before its digits, with the array's pointer to it


def for_stand(meter: Meter, shape: Shape) -> None:
    """Looking up what is best in each position, and averaging it."""
    positions = prod(shape)
    meter.spend(steps=4 * ITEM_STEPS + positions, borrowed=POSITION_BYTES * positions)


def for_options(meter: Meter, shape: Shape, options: int, trips: int, entries: int) -> None:
    """Ranking the entries of some options, and trying each where it is legal.

    Most attacks are legal in few positions. A trip that recurs needs a grid of replies.
    """
    positions = prod(shape)
    meter.spend(
        steps=options * (ITEM_STEPS + positions / 10) + entries * SORT_STEPS,
        kept=options * ITEM_BYTES,
        borrowed=((1 + trips) * positions + 2 * entries) * POSITION_BYTES,
    )


def for_throw(meter: Meter, upshots: int, entries: int) -> None:
    """Adding up its upshots in a grid of wins and a grid of draws, which are kept."""
    meter.spend(steps=upshots * (ITEM_STEPS + entries), kept=upshots * ITEM_BYTES + 16 * entries)


def for_seatings(meter: Meter, seatings: int) -> None:
    """Looking up the tactics of each party on a board."""
    meter.spend(steps=seatings * 5 * PYTHON_STEP)


def for_party(meter: Meter, party: Party) -> None:
    """Finding where some pieces can attack.

    With fire, the rules are asked about each cell, and about each value that the fire dice may
    show with each lower one that they may be turned to.
    """
    cells = prod([each.length for each in party.pieces])
    steps = 4 * ITEM_STEPS + cells
    if party.lenders:
        turnings = prod([sum(each.values.tolist()) for each in party.lenders])
        steps += cells // prod([each.length for each in party.lenders]) * 20 * PYTHON_STEP
        steps += turnings * 4 * ITEM_STEPS
    meter.spend(steps=steps, kept=4 * ITEM_BYTES + cells)


def for_effect(meter: Meter, effect: Effect) -> None:
    """Asking the rules what a move does. They list the rolls of a trip one by one."""
    upshots = len(effect.upshots)
    rolls = sum([len(fall.ways) for upshot in effect.upshots for _, fall in upshot.falls])
    steps = upshots * 4 * ITEM_STEPS + rolls * 20 * PYTHON_STEP
    meter.spend(steps=steps, kept=upshots * 2 * ITEM_BYTES)


def for_long_sums(meter: Meter, count: int, out_of: int, kept: int = 0) -> None:
    """Adding so many numbers, if they do not fit in 64 bits, and keeping some for good."""
    if digits := _digits(out_of):
        meter.spend(steps=count * (PYTHON_STEP + digits) / 5, kept=kept * _bytes(digits))


def for_long_products(meter: Meter, count: int, out_of: int) -> None:
    """Bringing such numbers to one denominator, comparing and reducing them, in a few copies.

    That takes a few Python steps, and work that goes by the square of their length.
    """
    if digits := _digits(out_of):
        steps = count * (3 * PYTHON_STEP + 2 * digits + digits**2 / 50)
        meter.spend(steps=steps, borrowed=3 * count * _bytes(digits))


def for_sweep(meter: Meter, tries: list[int], entries: int) -> None:
    """One side's choice of moves on stands that recur, each with its positions times its trips."""
    steps = (len(tries) + 1) * 4 * ITEM_STEPS + sum(tries) + entries * SORT_STEPS
    meter.spend(steps=steps, borrowed=sum(tries) * POSITION_BYTES + entries * ITEM_BYTES)


def for_equations(meter: Meter, unknowns: int, links: int) -> None:
    """Sorting equations into blocks, in Python."""
    meter.spend(steps=(20 * unknowns + 2 * links) * PYTHON_STEP, borrowed=100 * (unknowns + links))


def for_inverse(meter: Meter, unknowns: int) -> None:
    """Five dense copies of a matrix. A quarter of it is inverted, at some 25 products a step."""
    meter.spend(steps=(unknowns / 2) ** 3 / 25 + 5 * unknowns**2, borrowed=5 * 8 * unknowns**2)


def for_digits(meter: Meter, unknowns: int, digits: int) -> None:
    """So many digits of a long division, each a product with that inverse."""
    meter.spend(steps=digits * (2 * ITEM_STEPS + PYTHON_STEP * unknowns + unknowns**2 / 25))


def _digits(out_of: int) -> float:
    return out_of.bit_length() / _DIGIT_BITS if out_of.bit_length() > INT64_BITS else 0


def _bytes(digits: float) -> float:
    """Of the wins and the draws together."""
    return 2 * (_OBJECT_BYTES + 4 * digits)
