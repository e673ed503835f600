"""A table of states: a column of integers for each live variable, and a column of ways.

Each row also has an origin, such as the row of a grid that it belongs to. The ways of every origin
are out of one number, and fall short of it only by what `require` has dropped.

The ways are int64 for as long as that number fits, and Python's integers after. In a table of
decimals they are chances, and it counts how often each may have been rounded.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from math import gcd, lcm
from typing import Any, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.chains.graph import Places, ranges
from oddsbook.dice.long_integers import INT64_MAX
from oddsbook.dice.mechanics.operators import COMPARISONS
from oddsbook.dice.mechanics.program import LABEL, Expression, Operation, Variable
from oddsbook.dice.mechanics.refusals import PAST_THE_LIMIT
from oddsbook.dice.notation.checks import MAX_RESULT
from oddsbook.errors import InputError

Column = NDArray[np.int64]
Weights = NDArray[Any]  # int64, objects or float64

NUMPY_CALL = 8 * PYTHON_STEP  # what it costs to start on an array, however small

MOST_IN_A_KEY = 2**62
_UFUNCS = {"max": np.maximum, "min": np.minimum, "/": np.floor_divide, "%": np.mod}


class Outcomes(NamedTuple):
    """What a roll or a subprogram can give: a list of values for each of its results."""

    values: Sequence[Sequence[int]]
    ways: Sequence[int]
    out_of: int


@dataclass(slots=True)
class States:
    origins: Places
    columns: dict[Variable, Column]
    ways: Weights
    out_of: int = 1
    roundings: int = 0
    is_merged: bool = True

    @classmethod
    def certain(cls, columns: dict[Variable, Column], rows: int, in_decimals: bool = False) -> Self:
        """One state for each origin."""
        ways = np.ones(rows, dtype=np.float64 if in_decimals else np.int64)
        return cls(np.arange(rows, dtype=np.intp), columns, ways)

    def __len__(self) -> int:
        return len(self.ways)

    @property
    def in_decimals(self) -> bool:
        return bool(self.ways.dtype == np.float64)

    def rows(self, places: Places) -> "States":
        columns = {name: column.take(places) for name, column in self.columns.items()}
        origins, ways = self.origins.take(places), self.ways.take(places)
        return States(origins, columns, ways, self.out_of, self.roundings, self.is_merged)

    def column(self, expression: Expression) -> Column:
        return column_of(expression, self.columns, len(self))

    def parted(self, holds: Column) -> list["States"]:
        """The rows where a condition holds, and the others."""
        sides = np.flatnonzero(holds), np.flatnonzero(holds == 0)
        return [self if len(places) == len(self) else self.rows(places) for places in sides]

    def forget(self, names: Iterable[Variable]) -> None:
        for name in self.columns.keys() & names:
            del self.columns[name]
            self.is_merged = False

    def keep(self, names: Collection[Variable]) -> None:
        self.forget([name for name in self.columns if name not in names])

    def merged(self, meter: Meter, above: int = 1) -> "States":
        """With equal states added together, if there are more than so many to an origin."""
        if self.is_merged or len(self) <= above:
            return self
        if above > 1 and len(self) <= above * (int(self.origins.max() - self.origins.min()) + 1):
            return self
        meter.spend(steps=self._steps(len(self), self.out_of, calls=4))
        first, groups = grouped([self.origins, *self.columns.values()], len(self))
        merged = self.rows(first)
        merged.ways, merged.is_merged = np.zeros(len(first), dtype=self.ways.dtype), True
        np.add.at(merged.ways, groups, self.ways)
        if self.in_decimals:
            merged.roundings += int(np.bincount(groups).max())
        return merged

    def sampled(
        self, names: Sequence[Variable], groups: Places, outcomes: Sequence[Outcomes], meter: Meter
    ) -> "States":
        """Each row is repeated for each of the outcomes of its group."""
        sizes = np.array([len(one.ways) for one in outcomes], dtype=np.intp)
        repeats = sizes[groups]
        rows, out_of = int(repeats.sum(dtype=np.int64)), lcm(*[one.out_of for one in outcomes])
        if self.in_decimals:
            weights, out_of = [n / one.out_of for one in outcomes for n in one.ways], 1
        else:
            scaled = [(one.ways, out_of // one.out_of) for one in outcomes]
            weights = [n * scale for ways, scale in scaled for n in ways]
        before = self._ready_for(out_of)
        total = before.out_of * out_of
        self._spend(rows, total, meter)
        picks = ranges((np.cumsum(sizes) - sizes)[groups], repeats)
        after = before.rows(np.repeat(np.arange(len(self), dtype=np.intp), repeats))
        after.ways *= np.array(weights, dtype=after.ways.dtype).take(picks)
        for position, name in enumerate(names):
            values = chain.from_iterable([one.values[position] for one in outcomes])
            after.columns[name] = np.fromiter(values, np.int64, len(weights)).take(picks)
        after.out_of, after.roundings = total, self.roundings + 2
        return after

    def with_a_card(self, name: Variable, copies: Sequence[Column], meter: Meter) -> "States":
        """Each row has a deck with so many copies of each card, and draws one, by its number."""
        decks = np.stack(copies, axis=1)
        sizes, (places, cards) = decks.sum(axis=1), np.nonzero(decks)
        out_of = 1 if self.in_decimals else lcm(*np.unique(sizes).tolist())
        total = (before := self._ready_for(out_of)).out_of * out_of
        self._spend(len(places), total, meter)
        after, shares = before.rows(places), decks[places, cards].astype(before.ways.dtype)
        sizes = sizes.astype(before.ways.dtype)
        after.ways *= shares * (1 / sizes if self.in_decimals else out_of // sizes)[places]
        after.columns[name] = cards.astype(np.int64, copy=False)
        after.out_of, after.roundings = total, self.roundings + 3
        return after

    def foresee(self, rows: int, times: int, meter: Meter) -> None:
        """Stop now if so many rows like these, made so many times, would pass the budget."""
        steps = times * self._steps(rows, self.out_of, calls=6)
        meter.foresee(steps=steps, memory=2 * rows * _bytes_of(self.out_of))

    def out_of_as(self, out_of: int) -> "States":
        """The same chances, out of a multiple of what they were."""
        if out_of == self.out_of:
            return self
        ways = self.ways.astype(object) if out_of > INT64_MAX else self.ways
        scaled = ways * (out_of // self.out_of)
        return States(self.origins, self.columns, scaled, out_of, 0, self.is_merged)

    def _ready_for(self, factor: int) -> "States":
        """Able to be out of so many times more. Lowest terms often spare the long integers."""
        if self.out_of * factor <= INT64_MAX:
            return self
        ways, out_of = self.ways, self.out_of
        if ways.dtype != object:
            common = gcd(int(np.gcd.reduce(ways)), out_of)
        else:
            common = gcd(out_of, *ways.tolist())
        if common > 1:
            ways, out_of = ways // common, out_of // common
        ways = ways.astype(object if out_of * factor > INT64_MAX else np.int64, copy=False)
        return States(self.origins, self.columns, ways, out_of, 0, self.is_merged)

    def _spend(self, rows: int, out_of: int, meter: Meter) -> None:
        bytes_each = 8 * (len(self.columns) + 8) + _bytes_of(out_of)
        meter.spend(steps=self._steps(rows, out_of, calls=2), borrowed=2 * rows * bytes_each)

    def _steps(self, rows: int, out_of: int, calls: int) -> int:
        """Python works on long integers at some 150 bits to a step."""
        of_ways = PYTHON_STEP // 2 + out_of.bit_length() // 150 if out_of > INT64_MAX else 1
        return (len(self.columns) + 4) * calls * (NUMPY_CALL + rows // 2) + rows * of_ways


def joined(tables: Sequence[States], names: Iterable[Variable]) -> States:
    """The states of several paths, which have come together again."""
    if len(tables) == 1:
        return tables[0]
    out_of = lcm(*[table.out_of for table in tables])
    return States(
        np.concatenate([table.origins for table in tables]),
        {name: np.concatenate([table.columns[name] for table in tables]) for name in names},
        np.concatenate([table.out_of_as(out_of).ways for table in tables]),
        out_of,
        max(table.roundings for table in tables),
        is_merged=False,
    )


def grouped(columns: Sequence[NDArray[Any]], rows: int) -> tuple[Places, Places]:
    """One row of each group of equal rows, in their sorted order, and each row's group.

    The columns are packed into one key, as its digits. Where few keys are possible, a table with a
    place for each takes the place of sorting.
    """
    key, size = np.zeros(rows, dtype=np.int64), 1
    for column in columns:
        least = int(column.min())
        span = int(column.max()) - least + 1
        if span * size > MOST_IN_A_KEY:
            key, size = _ranks(key)
            (column, span), least = _ranks(column), 0
        if span > 1:
            key *= span
            key += column
            key -= least
            size *= span
    if size <= 8 * rows + 4096:
        present = np.zeros(size, dtype=bool)
        present[key] = True
        keys = np.flatnonzero(present)
        numbers = np.empty(size, dtype=np.intp)
        numbers[keys] = np.arange(len(keys), dtype=np.intp)
        groups, count = numbers[key], len(keys)
    else:
        ranks, count = _ranks(key)
        groups = ranks.astype(np.intp, copy=False)
    first = np.empty(count, dtype=np.intp)
    first[groups] = np.arange(rows, dtype=np.intp)
    return first, groups


def _ranks(column: NDArray[Any]) -> tuple[Column, int]:
    values, ranks = np.unique(column, return_inverse=True)
    return ranks.astype(np.int64, copy=False), len(values)


def _bytes_of(out_of: int) -> int:
    return 32 + out_of.bit_length() // 8 if out_of > INT64_MAX else 0


def column_of(expression: Expression, columns: Mapping[Variable, Column], rows: int) -> Column:
    """An expression for all the states at once, by a few numpy calls."""
    value = _value(expression, columns)
    if not value.ndim:
        return np.full(rows, value, dtype=np.int64)
    return value.astype(np.int64, copy=False)


def check_limit(column: Column) -> None:
    sizes = np.abs(column)
    if sizes.max() > MAX_RESULT and ((sizes > MAX_RESULT) & (column < LABEL)).any():
        raise InputError(PAST_THE_LIMIT)


def _value(expression: Expression, columns: Mapping[Variable, Column]) -> Column:
    """A constant has no dimension, and a condition may be an array of booleans."""
    if isinstance(expression, str):
        return columns[expression]
    if isinstance(expression, int):
        return np.int64(expression)  # type: ignore[return-value]
    operator, operands, _ = expression
    if operator == "+":
        return _sum(operands, columns)
    values = [_value(operand, columns) for operand in operands]
    if operator in COMPARISONS:
        return cast("Column", COMPARISONS[operator](*values))
    if operator == "if":
        return np.where(*values)
    if operator == "*":
        return reduce(_product, values)
    if operator == "neg":
        return np.negative(values[0], dtype=np.int64)
    if operator == "abs":
        return np.abs(values[0])
    if operator in ("/", "%"):
        values[0] = values[0].astype(np.int64, copy=False)
    return reduce(_UFUNCS[operator], values)


def _sum(terms: tuple[Expression, ...], columns: Mapping[Variable, Column]) -> Column:
    total = _value(terms[0], columns)
    for term in terms[1:]:
        if isinstance(term, Operation) and term.operator == "neg":
            total = np.subtract(total, _value(term.operands[0], columns), dtype=np.int64)
        else:
            total = np.add(total, _value(term, columns), dtype=np.int64)
    return total


def _product(first: Column, second: Column) -> Column:
    """It is tried in floats first, as numpy's integers would wrap."""
    may_grow = first.dtype != bool and second.dtype != bool
    if may_grow and np.abs(np.multiply(first, second, dtype=np.float64)).max() > MAX_RESULT:
        raise InputError(PAST_THE_LIMIT)
    return first * second
