"""Opens a CSV as someone who has read no manual would."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl

READERS = (
    lambda path: {column.name: column.to_numpy() for column in pl.read_csv(path)},
    lambda path: {name: column.to_numpy() for name, column in pd.read_csv(path).items()},
    lambda path: duckdb.execute("from read_csv(?)", [str(path)]).fetchnumpy(),
)


def assert_opens_bare(path):
    """Each value must be that of the Parquet file, or the float nearest to it."""
    stored = pl.read_parquet(path.with_suffix(".parquet"))
    for read in READERS:
        loaded = read(path)
        assert list(loaded) == stored.columns
        for column in stored:
            known = column.is_not_null().to_numpy()
            found, expected = np.asarray(loaded[column.name])[known], column.drop_nulls()
            if found.dtype != object:
                expected = expected.cast(pl.String) if column.dtype == pl.Decimal else expected
                assert np.array_equal(found, expected.cast(pl.Float64)), (path.name, column.name)
            else:
                texts = pl.Series(found.tolist(), dtype=pl.String).str.strip_prefix("'")
                is_same = texts.equals(expected) or _unpadded(texts).equals(_unpadded(expected))
                assert is_same, (path.name, column.name)


def _unpadded(texts):
    return texts.cast(pl.String).str.replace(r"^(-?)0+(\d+)$", "$1$2")
