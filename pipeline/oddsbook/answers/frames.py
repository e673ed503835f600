"""An answer as a polars frame. Only `Answer.to_polars` loads this, so the games need no polars."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from oddsbook.answers.columns import Column, Kind

DECIMAL_DIGITS = 38

_TYPES: dict[Kind, type[pl.DataType]] = {
    Kind.INTEGER: pl.Int64,
    Kind.DOUBLE: pl.Float64,
    Kind.TEXT: pl.String,
    Kind.BOOLEAN: pl.Boolean,
}


def to_frame(columns: Sequence[Column], records: Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    rows = list(records)
    return pl.DataFrame([_series(column, [row[column.name] for row in rows]) for column in columns])


def _series(column: Column, values: list[Any]) -> pl.Series:
    if column.kind in _TYPES:
        return pl.Series(column.name, values, _TYPES[column.kind])
    digits = pl.Series(column.name, [None if n is None else str(n) for n in values], pl.String)
    width = max(map(len, digits.drop_nulls()), default=0)
    if width <= DECIMAL_DIGITS:
        return digits.cast(pl.Decimal(DECIMAL_DIGITS, 0))
    return digits.str.zfill(width)  # digits of one length sort as their numbers do
