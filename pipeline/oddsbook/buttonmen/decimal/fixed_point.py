"""How a chance is held: as a whole number of units, in tables cut into blocks of columns.

Sums of whole numbers do not depend on their order or on the processor, so every machine gets the
same bits. Rounding happens only where a mean is taken, and each such place states its bound.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Flags = NDArray[np.bool_]
Doubles = NDArray[np.float64]
# By [block, row, lane]. Column c is lane c % LANES of block c // LANES.
Blocks = NDArray[np.int32]

BITS = 30  # a certain win, and a weight times a value, then fit in 32 and 64 signed bits
ONE = 1 << BITS
UNIT = 1 / ONE
LANES = 16  # 64 bytes: one line of the processor's cache
BLOCK, NUMBER = LANES, LANES + 1  # in a cell of `Targets`, these follow a roll for each lane
PICKED = -1  # in place of a weight, for a size that a player picks


def weights(ways: Sequence[int]) -> list[int]:
    """Each share of the total, in units. Rounding the running total makes them add up to ONE."""
    total = sum(ways)
    ends = [so_far * ONE // total for so_far in accumulate(ways, initial=0)]
    return [end - start for start, end in pairwise(ends)]


def rounding_of_a_mean(terms: int) -> float:
    """The most that a mean by `weights`, rounded to a unit, can be off.

    Each weight is off by under a unit, and the errors add up to 0, so those of one sign add up to
    under half a unit a term. Values are from 0 to 1. Rounding the result adds half a unit.
    """
    return (terms + 1) / 2 * UNIT


def final_values(lead: Int64s | int) -> Int32s:
    """What a round that ends with a lead of this sign is worth: a draw is half a win."""
    return np.asarray((np.sign(lead) + 1) * (ONE // 2), np.int32)


def width(columns: int) -> int:
    """With the columns that pad the last block."""
    return -(-columns // LANES) * LANES


def in_blocks(matrix: NDArray[np.integer]) -> Blocks:
    rows, columns = matrix.shape
    padded = np.zeros((rows, width(columns)), np.int32)
    padded[:, :columns] = matrix
    return np.ascontiguousarray(padded.reshape(rows, -1, LANES).swapaxes(0, 1))


def from_blocks(blocks: Blocks, columns: int) -> Int32s:
    return blocks.swapaxes(0, 1).reshape(blocks.shape[1], -1)[:, :columns]
