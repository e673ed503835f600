"""Sets of small numbers as bits, many sets at a time.

The first axis of an array of masks is the word: number n is bit n % 64 of word n // 64.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Masks = NDArray[np.uint64]
Integers = NDArray[np.int64]

WORD = 64
_BITS_OF_BYTE = (np.arange(256)[:, None] >> np.arange(8)) & 1


def words_for(highest: int) -> int:
    return highest // WORD + 1


def as_bits(numbers: Iterable[int]) -> int:
    """One set as a Python integer."""
    return sum(1 << number for number in set(numbers))


def pack(sets: Iterable[int], words: int) -> Masks:
    """Masks by [word, set], from Python integers."""
    packed = b"".join(bits.to_bytes(8 * words, "little") for bits in sets)
    return np.ascontiguousarray(np.frombuffer(packed, "<u8").reshape(-1, words).T)


def added(masks: Masks, amounts: list[int], words: int) -> Masks:
    """Each set with each amount added to all its numbers, by [word, amount, set]."""
    result = np.zeros((words, len(amounts), masks.shape[1]), np.uint64)
    lowest, highest = min(amounts), max(amounts)
    column = np.array(amounts)[:, None]
    for carry in range(lowest // WORD, -(-highest // WORD) + 1):
        first, last = max(0, carry), min(words, len(masks) + carry)
        if first >= last:
            continue
        source = masks[first - carry : last - carry, None]
        # A negative shift wraps to a huge one, and numpy shifts by 64 or more to nothing.
        shift = column - WORD * carry
        if highest >= WORD * carry:
            result[first:last] |= source << shift.astype(np.uint64)
        if lowest < WORD * carry:
            result[first:last] |= source >> (-shift).astype(np.uint64)
    return result


def sizes(masks: Masks) -> Integers:
    """How many numbers each set holds."""
    counts: Integers = np.bitwise_count(masks).sum(axis=0, dtype=np.int64)
    return counts


class BitCount:
    """Counts, for each of some groups of sets, the ways of the sets that hold each number.

    It counts whole bytes, and splits them into bits only once, at the end.
    """

    def __init__(self, groups: int, highest: int) -> None:
        self._by_byte = np.zeros((highest // 8 + 1, groups, 256), np.int64)

    def add(self, masks: Masks, ways: Integers, group: Integers, lowest: int, highest: int) -> None:
        """Add sets by [word, set]. Numbers outside `lowest` to `highest` may be left out."""
        as_bytes = np.ascontiguousarray(masks, "<u8").view(np.uint8).reshape(len(masks), -1, 8)
        first_bin = 256 * group
        for place in range(lowest // 8, highest // 8 + 1):
            bins = first_bin + as_bytes[place // 8, :, place % 8]
            np.add.at(self._by_byte[place].reshape(-1), bins, ways)

    def totals(self) -> Integers:
        """Ways by [group, number]."""
        return np.hstack(list(self._by_byte @ _BITS_OF_BYTE))


def merged(masks: Masks, ways: Integers) -> tuple[Masks, Integers]:
    """Equal columns as one, with their ways added, sorted by their first word (under 2**16).

    Sorting by a hash brings equal columns together. Neighbours are then compared in full, so a
    collision can only leave two equal columns apart, which changes no count.
    """
    hashes = np.zeros(len(ways), np.uint64)
    for word in masks[1:]:
        hashes ^= word
        hashes ^= hashes >> 29
        hashes *= 0x9E3779B97F4A7C15
    # The index rides in the low bits, because numpy sorts several times faster than it argsorts.
    index_bits = len(ways).bit_length()
    keys = masks[0] << 48 | hashes >> 16 + index_bits << index_bits
    keys |= np.arange(len(ways), dtype=np.uint64)
    keys.sort()
    order = (keys & (1 << index_bits) - 1).view(np.int64)
    masks = masks.take(order, axis=1)
    is_new = np.ones(len(ways), np.bool_)
    (masks[:, 1:] != masks[:, :-1]).any(axis=0, out=is_new[1:])
    starts = is_new.nonzero()[0]
    return masks.take(starts, axis=1), np.add.reduceat(ways.take(order), starts)
