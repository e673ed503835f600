"""What solving costs, in the steps and bytes of the one budget.

The sizes of all the grids are known from the plan, so most positions that are too large are
refused before any solving. Only solving tells how long the fractions get, so the extra work on
long ones is counted as it comes.
"""

from math import prod

from oddsbook.buttonmen.endgame.endings import INT64_BITS
from oddsbook.dice.budget import PYTHON_STEP, Meter

Shape = tuple[int, ...]

ITEM_STEPS = 100 * PYTHON_STEP  # for each option, throw and sequel: some tens of calls to numpy
ITEM_BYTES = 500
POSITION_BYTES = (
    40  # a rank, an entry and an index, and the ways to win and draw with a copy of one
)
SORT_STEPS = 20  # for each number in a list: about the logarithm of its length
_DIGIT_BITS = 30  # in each four bytes of one of Python's integers


def for_stand(meter: Meter, shape: Shape) -> None:
    """A few passes over the positions: to clear them, to see which ranks are used, to look up."""
    positions = prod(shape)
    meter.spend(steps=4 * ITEM_STEPS + 2 * positions, borrowed=POSITION_BYTES * positions)


def for_options(meter: Meter, shape: Shape, options: int, trips: int, entries: int) -> None:
    """Ranking the entries of some options, and trying each option where it is legal.

    If a trip recurs, it will be tried everywhere again and again, with a grid of replies.
    """
    positions = prod(shape)
    meter.spend(
        steps=options * (ITEM_STEPS + positions / 4) + entries * SORT_STEPS,
        kept=options * ITEM_BYTES,
        borrowed=((1 + trips) * positions + 2 * entries) * POSITION_BYTES,
    )


def for_throw(meter: Meter, upshots: int, entries: int) -> None:
    meter.spend(steps=upshots * (ITEM_STEPS + entries), kept=upshots * ITEM_BYTES + 16 * entries)


def for_party(meter: Meter, cells: int, *, cell_by_cell: bool) -> None:
    """Finding where some pieces can attack. The rules are asked about fire one cell at a time."""
    each = 10 * PYTHON_STEP if cell_by_cell else 1
    meter.spend(steps=2 * ITEM_STEPS + cells * each, kept=4 * ITEM_BYTES + cells)


def for_long_numbers(meter: Meter, count: int, out_of: int, passes: int, kept: int = 0) -> None:
    """So many passes of arithmetic over `count` numbers, if they do not fit in 64 bits."""
    if out_of.bit_length() > INT64_BITS:
        digits = out_of.bit_length() / _DIGIT_BITS
        each = 2 * (40 + 4 * digits)  # bytes, for the wins and the draws
        # Adding takes a step for every two digits, and multiplying goes by their square.
        steps = count * passes * (12 + digits / 2 + digits**2 / 500)
        meter.spend(steps=steps, kept=kept * each, borrowed=min(passes, 3) * count * each)


def for_sweep(meter: Meter, tries: list[int], entries: int) -> None:
    """One side's choice of moves on stands that recur, each with its positions times its trips."""
    steps = (len(tries) + 1) * 6 * ITEM_STEPS + 2 * sum(tries) + entries * SORT_STEPS
    meter.spend(steps=steps, borrowed=sum(tries) * POSITION_BYTES + entries * ITEM_BYTES)


def for_equations(meter: Meter, unknowns: int, links: int) -> None:
    """Sorting equations into blocks, in Python."""
    meter.spend(steps=(30 * unknowns + 3 * links) * PYTHON_STEP, borrowed=100 * (unknowns + links))


def for_inverse(meter: Meter, unknowns: int) -> None:
    """A dense matrix and its inverse. A linear algebra library does some fifty products a step."""
    meter.spend(steps=unknowns**3 / 200 + 4 * unknowns**2, borrowed=40 * unknowns**2)


def for_digits(meter: Meter, unknowns: int, digits: int) -> None:
    """So many digits of a long division."""
    meter.spend(steps=digits * (2 * ITEM_STEPS + 50 * unknowns + unknowns**2 / 25))
