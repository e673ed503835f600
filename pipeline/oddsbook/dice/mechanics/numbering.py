"""Gives each new state the next number, and finds the number of one that has been met before."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.chains.graph import Places
from oddsbook.dice.mechanics.evaluating import Column
from oddsbook.dice.mechanics.states import MOST_IN_A_KEY

_MOST_IN_A_TABLE = 2**24  # places, at four bytes each. Beyond that the keys go in a dict


class Numbering:
    """A state's values are the digits of its key. Their ranges are widened as states arrive."""

    def __init__(self) -> None:
        self.batches: list[tuple[int, list[Column], int]] = []  # a first number, states, how many
        self._ranges: list[range] = []
        self._table: NDArray[np.int32] | None = np.full(1, -1, dtype=np.int32)
        self._others: dict[int, int] = {}

    def numbers(self, columns: list[Column], rows: int, next_number: int) -> Places:
        """States that are new are numbered on from `next_number`, and become the last batch."""
        self._make_room(columns)
        keys = self._keys(columns, rows)
        if self._table is None:
            keys, first, groups = np.unique(keys, return_index=True, return_inverse=True)
            numbers = np.array([self._others.get(key, -1) for key in keys.tolist()], dtype=np.intp)
            new = np.flatnonzero(numbers < 0)
            numbers[new] = self._add(keys[new], [c[first[new]] for c in columns], next_number)
            return numbers[groups]
        if len(unmet := np.flatnonzero(self._table[keys] < 0)):
            # Of the rows with one key, the last to write its place is the one that is left there.
            self._table[keys[unmet]] = unmet
            new = unmet[self._table[keys[unmet]] == unmet]
            self._add(keys[new], [column[new] for column in columns], next_number)
        return np.asarray(self._table[keys], dtype=np.intp)

    def _add(self, keys: NDArray[Any], columns: list[Column], first: int) -> Places:
        if len(keys):
            self.batches.append((first, columns, len(keys)))
        return self._enter(keys, first)

    def _enter(self, keys: NDArray[Any], first: int) -> Places:
        numbers = np.arange(first, first + len(keys), dtype=np.intp)
        if self._table is None:
            self._others.update(zip(keys.tolist(), numbers.tolist(), strict=True))
        else:
            self._table[keys] = numbers
        return numbers

    def _keys(self, columns: list[Column], rows: int) -> NDArray[Any]:
        fits = prod([digits.stop - digits.start for digits in self._ranges]) <= MOST_IN_A_KEY
        keys = np.zeros(rows, dtype=np.int64 if fits else object)
        for column, digits in zip(columns, self._ranges, strict=True):
            keys *= digits.stop - digits.start
            keys += column - digits.start
        return keys

    def _make_room(self, columns: list[Column]) -> None:
        """A range that is outgrown gains half again, so that keys are seldom made anew."""
        needed = [range(int(column.min()), int(column.max()) + 1) for column in columns]
        widened = []
        for old, new in zip(self._ranges or needed, needed, strict=True):
            spare = (max(old.stop, new.stop) - min(old.start, new.start)) // 2
            start = old.start if new.start >= old.start else new.start - spare
            start = max(start, 0) if min(old.start, new.start) >= 0 else start
            widened.append(range(start, old.stop if new.stop <= old.stop else new.stop + spare))
        if widened != self._ranges:
            self._ranges, self._others = widened, {}
            size = prod([digits.stop - digits.start for digits in widened])
            self._table = np.full(size, -1, dtype=np.int32) if size <= _MOST_IN_A_TABLE else None
            for first, states, rows in self.batches:
                self._enter(self._keys(states, rows), first)
