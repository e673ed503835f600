"""Reads the database for a user: what it holds, and their own SQL."""

from typing import NamedTuple

from duckdb import StatementType

from oddsbook.errors import InputError
from oddsbook.store.database import Connection, catalog, identifier

# These can wrap any other statement (a PIVOT is a MULTI), so they run without access to files.
_WRAPPERS = {StatementType.EXPLAIN, StatementType.MULTI, StatementType.PRAGMA, StatementType.SET}


def run_read_only(connection: Connection, sql: str) -> dict[str, str]:
    """Run SQL that writes nothing. Gives the type of each column; the rows are left to fetch."""
    kinds = {statement.type for statement in connection.extract_statements(sql)}
    if not kinds:
        raise InputError("the query is empty")
    # Opening read-only protects the tables, but COPY and ATTACH could still write over a file.
    for kind in kinds - _WRAPPERS - {StatementType.SELECT}:
        raise InputError(f"query is read-only, so it cannot run {kind.name}: use a DuckDB client")
    if kinds & _WRAPPERS:
        connection.execute("set enable_external_access = false")
    columns: dict[str, str] = {}
    for name, sql_type, *_ in connection.execute(sql).description:
        while name in columns:  # a JSON row would keep only one of the two
            name += "_"
        columns[name] = str(sql_type)
    return columns


class Entry(NamedTuple):
    name: str
    kind: str
    rows: int | None
    meaning: str | None


def contents(connection: Connection) -> list[Entry]:
    """Tables, then views, then macros."""
    entries = []
    for (name, kind), meaning in catalog(connection).items():
        rows = len(connection.sql(f"from {identifier(name)}")) if kind == "table" else None
        entries.append(Entry(name, kind.removesuffix(" table"), rows, meaning))
    return sorted(entries, key=lambda e: (["table", "view", "macro"].index(e.kind), e.name))
