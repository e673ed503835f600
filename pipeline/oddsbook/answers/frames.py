"""Rows as polars frames, in which exact integers of any length order and compare as numbers.

Only `Answer.to_polars` and the store load this, so the games need no polars.
"""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import polars as pl

from oddsbook.answers.columns import DECIMAL_DIGITS, Column, Kind
from oddsbook.figures import digits

TYPES: dict[Kind, type[pl.DataType]] = {
    Kind.INTEGER: pl.Int32,
    Kind.BIGINT: pl.Int64,
    Kind.DIGITS: pl.String,  # until `LongIntegers` has seen them all
    Kind.DOUBLE: pl.Float64,
    Kind.TEXT: pl.String,
    Kind.BOOLEAN: pl.Boolean,
}


class LongIntegers:
    """Chooses the type of a table's columns of digits, once it has seen all their values.

    A column is a decimal if its values fit 38 digits, the most that a decimal holds. Otherwise it
    is text, padded with zeros to one width, since digits of one length sort as their numbers do.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self.lengths = dict.fromkeys(names, 0)  # the digits in each column's longest value
        self.negatives: set[str] = set()

    def see(self, frame: pl.DataFrame) -> None:
        for name, longest in self.lengths.items():
            is_negative = frame[name].str.starts_with("-")
            lengths = frame[name].str.len_bytes() - is_negative
            self.lengths[name] = max(longest, lengths.to_frame().max().item() or 0)
            self.negatives.update(frame[name].filter(is_negative))

    @property
    def width(self) -> int:
        return max(self.lengths.values(), default=0)

    @property
    def padded(self) -> list[str]:
        """The columns that are text. All follow `out_of`, so that they still compare with it."""
        is_all_text = self.lengths.get("out_of", 0) > DECIMAL_DIGITS
        return [name for name, n in self.lengths.items() if is_all_text or n > DECIMAL_DIGITS]

    def typed(self, frame: pl.DataFrame, width: int) -> pl.DataFrame:
        return frame.with_columns(
            self._text(frame[name], width)
            if name in self.padded
            else frame[name].cast(pl.Decimal(DECIMAL_DIGITS, 0))
            for name in self.lengths
        )

    def _text(self, column: pl.Series, width: int) -> pl.Series:
        """Padding would sort negatives backwards, so each lower one gets one more zero instead.

        As text, -00012 < -007 < -05 < 000 < 003.
        """
        descending = sorted(self.negatives, key=Decimal, reverse=True)
        marked = {n: f"-{'0' * zeros}{n[1:]}" for zeros, n in enumerate(descending, start=1)}
        return column.replace_strict(
            marked, default=column.str.zfill(width), return_dtype=pl.String
        )


def to_frame(columns: Sequence[Column], records: Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    rows = list(records)
    frame = pl.DataFrame([_series(c, [row[c.name] for row in rows]) for c in columns])
    integers = LongIntegers(column.name for column in columns if column.is_exact)
    integers.see(frame)
    return integers.typed(frame, integers.width)


def _series(column: Column, values: list[Any]) -> pl.Series:
    if column.is_exact:
        return pl.Series(column.name, [None if n is None else digits(n) for n in values], pl.String)
    kind = Kind.BIGINT if column.kind is Kind.INTEGER else column.kind  # a roll can pass 32 bits
    return pl.Series(column.name, values, TYPES[kind])
