"""Finds what is wrong in a folder: damage since it was built, or rows that fail a data check.

Damage is any difference from the records of the build. A data check is a query in `sql/checks/`
that must return no rows.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from string import Template

import duckdb

from oddsbook.answers.columns import Column
from oddsbook.stages.schema import Table
from oddsbook.store import database
from oddsbook.store.database import SCHEMA, Catalog, Connection, identifier, read_parquet, runs
from oddsbook.store.records import FileRecord, Records, TableRecord, all_files, all_tables
from oddsbook.store.sql_files import SQL, sql_files

_DIGEST = "select count(*), sum(hash(*columns(*))) from {}"


def file_faults(folder: Path, expected: Mapping[str, FileRecord]) -> list[str]:
    """A line for each of these files that is missing or has changed."""

    def fault(name: str) -> str:
        if not (folder / name).is_file():
            return f"{name} is missing"
        is_same = FileRecord.of(folder / name) == expected[name]
        return "" if is_same else f"{name} differs from what was built"

    with ThreadPoolExecutor() as threads:
        return list(filter(None, threads.map(fault, expected)))


def damage(
    connection: Connection, folder: Path, records: Records, comments: Catalog
) -> dict[str, list[str]]:
    """For each damaged stage, what is wrong with it."""
    # Replacing a table, view or macro drops its comment.
    present = {item for item, comment in comments.items() if comment}
    found = {}
    for stage, record in records.items():
        missing = sorted(name for name, _ in record.objects - present)
        lines = [f"{name} is missing from the database, or was replaced" for name in missing]
        lines += file_faults(folder, all_files(record.tables))
        for table in record.tables:
            if table.table.name not in missing and is_altered(connection, folder, table):
                lines += [f"table {table.table.name} in the database differs from what was built"]
        if lines:
            found[stage] = lines
    return found


def is_altered(connection: Connection, folder: Path, record: TableRecord) -> bool:
    """Compare a table with its Parquet file. The database has no hash: users may add to it."""
    table = record.table
    if connection.table(identifier(table.name)).columns != [c.name for c in table.columns]:
        return True
    try:
        [stored] = connection.execute(_DIGEST.format(identifier(table.name))).fetchall()
    except duckdb.Error:  # a bad block
        return True
    parquet = folder / f"{table.name}.parquet"
    if not parquet.is_file() or FileRecord.of(parquet) != record.files[parquet.name]:
        return bool(stored[0] != record.rows)
    typed = ", ".join(f"{identifier(c.name)}::{record.sql_type(c)}" for c in table.columns)
    published = _DIGEST.format(f"(select {typed} from {read_parquet(parquet)})")
    return [stored] != connection.execute(published).fetchall()


def unreadable_tables(connection: Connection, but: Collection[str] = ()) -> list[str]:
    """The tables with a bad block, which shows only when it is read."""
    query = "select schema_name, table_name from duckdb_tables() where not temporary"
    tables = connection.execute(query).fetchall()
    named = {(t if s == "main" else f"{s}.{t}"): identifier(s, t) for s, t in tables}
    return [n for n in named if n not in but and not runs(connection, _DIGEST.format(named[n]))]


def unreadable_work(connection: Connection, records: Records) -> list[str]:
    """A line for each of the user's own tables that is damaged."""
    ours = {table.table.name for table in all_tables(records)}
    return [
        f"your own table {name} is damaged, and no build can repair it: restore it or drop it"
        for name in unreadable_tables(connection, but=ours | {f"{SCHEMA}.stages"})
    ]


def failed_checks(
    connection: Connection, stage: str, tables: Sequence[TableRecord]
) -> Iterator[str]:
    """A line for each check of the stage that finds something wrong."""
    checks = {file.name: file.text for file in sql_files("checks") if file.stage == stage}
    for record in tables:
        checks |= _table_checks(record.table, is_padded=bool(record.padded))
    for name, query in checks.items():
        try:
            row = connection.execute(query).fetchone()
        except duckdb.Error as error:
            yield f"check {name} cannot run: {database.first_line(error)}"
        else:
            if row is not None:
                yield f"check {name} fails on {row}"


def _table_checks(table: Table, *, is_padded: bool) -> dict[str, str]:
    """The checks that follow from a table's description."""
    blanks = {"table": identifier(table.name), "key": _listed(table.key) or "*"}
    blanks["first_difference"] = " ".join(
        f"when {name} <> lag({name}) over () then {name} < lag({name}) over ()"
        for name in (identifier(column.name) for column in table.key)
    )
    values = {column.name for column in table.values}
    is_plays = {"best", "next_best", "margin"} <= values
    names = ["keys_are_unique"] if table.key else []
    if table.distribution_per is not None:
        blanks["distribution"] = _listed(table.distribution_per) or "1"
        exactly = "ways_sum_to_out_of" + ("_padded" if is_padded else "")
        names.append(exactly if "ways" in values else "decimal_chances_sum_to_one")
    if {"ways", "out_of", "probability"} <= values and not is_plays:
        names.append("probability_is_the_quotient")
    if is_plays:
        names.append("best_plays_are_best")
    texts = {name: (SQL / "checks" / f"{name}.sql.template").read_text("utf-8") for name in names}
    return {f"{name} of {table.name}": Template(texts[name]).substitute(blanks) for name in names}


def _listed(columns: Iterable[Column]) -> str:
    return ", ".join(identifier(column.name) for column in columns)
