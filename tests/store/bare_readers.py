"""Opens a CSV as someone who has read no manual would."""

import duckdb
import pandas as pd
import polars as pl


def _by_pandas(path):
    def series(name, column):
        if column.dtype.kind in "biuf":
            return pl.Series(name, column.to_numpy())
        return pl.Series(name, column.to_numpy(object, na_value=None).tolist(), pl.String)

    return pl.DataFrame(series(*column) for column in pd.read_csv(path).items())


def _by_duckdb(path):
    """Through a table, as a relation would guess the file's types several times over."""
    duckdb.execute("create or replace table bare as from read_csv(?)", [str(path)])
    return pl.DataFrame(duckdb.table("bare"))


READERS = pl.read_csv, _by_pandas, _by_duckdb


def assert_opens_bare(path):
    """Each value must be that of the Parquet file, or the float nearest to it."""
    stored = pl.read_parquet(path.with_suffix(".parquet"))
    frames = [read(path) for read in READERS]
    assert all(frame.columns == stored.columns for frame in frames)
    for column in stored:
        expected, floats = column.drop_nulls(), None
        for frame in frames:
            found = frame[column.name]
            found = found.filter(column.is_not_null()) if column.has_nulls() else found
            if found.dtype == pl.String:
                texts = found.str.strip_prefix("'")
                is_same = texts.equals(expected) or _unpadded(texts).equals(_unpadded(expected))
            else:
                floats = _floats(expected) if floats is None else floats
                is_same = found.cast(pl.Float64).equals(floats)
            assert is_same, (path.name, column.name)


def _floats(numbers):
    return (numbers.cast(pl.String) if numbers.dtype == pl.Decimal else numbers).cast(pl.Float64)


def _unpadded(texts):
    return texts.cast(pl.String).str.replace(r"^(-?)0+(\d+)$", "$1$2")
