"""Tries a data check on tables that are whole, and then damaged."""

import duckdb

from oddsbook.store.sql_files import sql_files


def notices(built, check, damage):
    """Whether a check that passes on the built tables fails once one is damaged."""
    [query] = (file.text for file in sql_files("checks") if file.name == check)
    with duckdb.connect() as copy:
        for path in built.glob("*.parquet"):
            if path.stem in query:
                copy.read_parquet(str(path)).to_table(path.stem)
        assert not copy.execute(query).fetchall()
        copy.execute(damage)
        return bool(copy.execute(query).fetchall())
