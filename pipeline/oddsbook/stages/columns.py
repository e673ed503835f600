"""Fills the columns of a chance, for many rows at once."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from oddsbook.dice.long_integers import quotients


def chance_columns(ways: NDArray[np.int64], out_of: NDArray[np.int64]) -> dict[str, pl.Series]:
    return ratio_columns("ways", "probability", ways, out_of)


def ratio_columns(
    exact: str, rounded: str, counts: NDArray[np.int64], out_of: NDArray[np.int64]
) -> dict[str, pl.Series]:
    """A column of exact counts, their `out_of`, and a column of their quotients."""
    columns = {exact: counts, "out_of": out_of, rounded: quotients(counts, out_of)}
    return {name: pl.Series(column) for name, column in columns.items()}
