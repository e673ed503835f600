"""Reads the database for a user: what it holds, and their own SQL."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from duckdb import StatementType

from oddsbook.errors import InputError
from oddsbook.store.database import Connection, catalog, identifier

# These can wrap any other statement (a PIVOT is a MULTI), so they run without access to files.
_WRAPPERS = {StatementType.EXPLAIN, StatementType.MULTI, StatementType.PRAGMA, StatementType.SET}


def run_read_only(
    connection: Connection, sql: str
) -> tuple[dict[str, str], Iterator[tuple[Any, ...]]]:
    """Run SQL that writes nothing. Gives the type of each column, and the rows."""
    kinds = {statement.type for statement in connection.extract_statements(sql)}
    if not kinds:
        raise InputError("the query is empty")
    # Opening read-only protects the tables, but COPY and ATTACH could still write over a file.
    if writing := kinds - _WRAPPERS - {StatementType.SELECT}:
        name = min(kind.name for kind in writing)
        raise InputError(f"query is read-only, so it cannot run {name}: use a DuckDB client")
    if kinds & _WRAPPERS:
        connection.execute("set enable_external_access = false")
    columns: dict[str, str] = {}
    for name, sql_type, *_ in connection.execute(sql).description:
        while name in columns:  # a JSON row would keep only one of the two
            name += "_"
        columns[name] = str(sql_type)
    return columns, _fetch(connection)


def _fetch(connection: Connection) -> Iterator[tuple[Any, ...]]:
    try:
        while rows := connection.fetchmany(10_000):
            yield from rows
    except OverflowError as error:
        raise InputError("a date or interval is out of range: cast it to varchar") from error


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
