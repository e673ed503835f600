"""Helpers for the tests of the Button Men stages."""

import duckdb
import polars as pl

from oddsbook.stages.schema import Run
from oddsbook.store.sql_files import sql_files


def count(stage, **settings):
    """A stage's tables as frames, by name."""
    batches = {}
    for table, frame in stage.count(stage.settings(**settings), Run()):
        batches.setdefault(table.name, []).append(frame)
    return {name: pl.concat(frames) for name, frames in batches.items()}


def notices(built, check, damage):
    """Whether a check that passes on the built tables fails once one is damaged."""
    [query] = (file.text for file in sql_files("checks") if file.name == check)
    with duckdb.connect() as copy:
        for path in built.glob("bm_*.parquet"):
            if path.stem in query:
                copy.read_parquet(str(path)).to_table(path.stem)
        assert not copy.execute(query).fetchall()
        copy.execute(damage)
        return bool(copy.execute(query).fetchall())
