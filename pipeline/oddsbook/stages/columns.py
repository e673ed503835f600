"""Columns that mean the same in every table: how they are described, and how they are filled."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from oddsbook.answers.columns import Column, Kind
from oddsbook.dice.chance import quotients


def chance(of: str, kind: Kind = Kind.BIGINT) -> tuple[Column, ...]:
    """The three columns of a chance. `of` completes "Ways ...", as in "to roll this total"."""
    return (
        Column("ways", kind, f"Ways {of}."),
        Column("out_of", kind, "Ways in all: the exact chance is ways / out_of."),
        Column("probability", Kind.DOUBLE, "ways / out_of, correctly rounded."),
    )


def at_least(kind: Kind = Kind.BIGINT) -> tuple[Column, ...]:
    return (
        Column("at_least_ways", kind, "Ways to get this much or more, over the same out_of."),
        Column("at_least", Kind.DOUBLE, "at_least_ways / out_of, correctly rounded."),
    )


def chance_columns(ways: NDArray[np.int64], out_of: NDArray[np.int64]) -> dict[str, pl.Series]:
    return ratio_columns("ways", "probability", ways, out_of)


def ratio_columns(
    exact: str, rounded: str, counts: NDArray[np.int64], out_of: NDArray[np.int64]
) -> dict[str, pl.Series]:
    """A column of exact counts, their `out_of`, and a column of their quotients."""
    columns = {exact: counts, "out_of": out_of, rounded: quotients(counts, out_of)}
    return {name: pl.Series(column) for name, column in columns.items()}
