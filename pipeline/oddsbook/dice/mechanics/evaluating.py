"""Works out an expression for all the states at once, with a few numpy calls."""

from collections.abc import Mapping
from functools import reduce
from typing import cast

import numpy as np
from numpy.typing import NDArray

from oddsbook.dice.mechanics.operators import COMPARISONS
from oddsbook.dice.mechanics.program import LABEL, Expression, Operation, Variable
from oddsbook.dice.mechanics.refusals import PAST_THE_LIMIT
from oddsbook.dice.notation.checks import MAX_RESULT
from oddsbook.errors import InputError

Column = NDArray[np.int64]

_OTHERS = {"max": np.maximum, "min": np.minimum, "/": np.floor_divide, "%": np.mod}


def column_of(expression: Expression, columns: Mapping[Variable, Column], rows: int) -> Column:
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
    if operator in "/%":
        values[0] = values[0].astype(np.int64, copy=False)
    return reduce(_OTHERS[operator], values)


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
