"""A table with a fingerprint stands alone: it has its own types, and is kept if unchanged."""

from dataclasses import replace

import polars as pl
import pytest

from oddsbook.answers.columns import Column, Kind
from oddsbook.stages import sums
from oddsbook.stages.schema import Table


@pytest.fixture
def numbers(monkeypatch):
    """Makes `sums` a stage with a table for each of these numbers, and gives what it counts."""
    numbers, counted = {"short": 7, "long": 10**40, "longer": 10**50}, []

    def tables(_):
        column = Column("order", Kind.BIGINT, "It's a number.")
        return [
            Table(name, "One.", (), (column,), fingerprint=str(n)) for name, n in numbers.items()
        ]

    def count(settings, run):
        for table in (table for table in tables(settings) if table.name not in run.kept):
            counted.append(table.name)
            if numbers[table.name] > 2**63:
                table = replace(table, values=(replace(table.values[0], kind=Kind.DIGITS),))
            yield table, pl.DataFrame({"order": [table.fingerprint]})

    monkeypatch.setattr(sums, "STAGE", replace(sums.STAGE, tables=tables, count=count))
    monkeypatch.setattr("oddsbook.store.checks.sql_files", lambda folder: ())
    monkeypatch.setattr("oddsbook.store.plan.data_hash", lambda stage: str(numbers))
    return numbers, counted


def test_only_a_changed_table_is_counted_again(no_tables, numbers):
    tables, (numbers, counted) = no_tables, numbers
    assert tables("build", "sums").exit_code == 0
    assert tables.sql("from short, long") == [(7, str(10**40))]
    tables.sql('create index mine on long ("order")')
    written = (tables.path / "long.csv").stat().st_mtime_ns
    numbers["short"] = 8
    del numbers["longer"], counted[:]
    assert "before-1" not in tables("build", "sums").stderr
    assert counted == ["short"]
    assert tables.sql("select s, index_name from short as t(s), duckdb_indexes()") == [(8, "mine")]
    assert (tables.path / "long.csv").stat().st_mtime_ns == written
    assert "longer.csv" not in tables.files()
    assert tables.is_whole()
    (tables.path / "long.csv").unlink()
    tables("build", "sums")
    assert tables.is_whole()
