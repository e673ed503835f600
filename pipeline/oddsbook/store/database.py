"""Talks to DuckDB: opens the database, lists and creates what is in it, and translates errors."""

import glob
import signal
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from oddsbook.answers.columns import DECIMAL_DIGITS, Column, Kind
from oddsbook.errors import InputError
from oddsbook.stages.schema import Table

FILE = "oddsbook.duckdb"
SCHEMA = "oddsbook_meta"  # holds the records of the build

Connection = duckdb.DuckDBPyConnection
Catalog = dict[tuple[str, str], str | None]  # the comment on each object, by its name and kind

_CONFIG: dict[str, Any] = {
    "storage_compatibility_version": "v1.0.0",  # DuckDB 2's own format opens in no older client
    "autoinstall_known_extensions": False,
}
_TYPES = {Kind.DIGITS: f"DECIMAL({DECIMAL_DIGITS},0)", Kind.TEXT: "VARCHAR"}  # others go by name
# For each of DuckDB's system tables, where to find the last four fields of an `Object`.
_SYSTEM_TABLES = {
    "tables": "'table', table_name, null, sql from duckdb_tables() where {own}",
    "views": "'view', view_name, null, sql from duckdb_views() where {own} order by view_oid",
    "macros": "replace(function_type, 'table_macro', 'macro table'), function_name,"
    " len(parameters), macro_definition from duckdb_functions() where {own}",
    "columns": "'column', table_name, column_name, data_type from duckdb_columns() where {own}",
    "indexes": "'index', table_name, index_name, sql from duckdb_indexes() where {here}",
}


class Object(NamedTuple):
    schema: str
    comment: str | None
    kind: str  # as `comment on` and `drop` name it
    name: str  # for a column or an index, the name of its table or view
    detail: Any  # the name of a column or an index, or the number of a macro's parameters
    sql: str  # its definition, or a column's type


class DamagedError(InputError):
    def __init__(self, what: Path | str) -> None:
        super().__init__(f"{what} is damaged: run `oddsbook build` to repair it")


def find(folder: Path) -> Path:
    if not (folder / FILE).is_file():
        raise InputError(f"no tables in {folder}: run `oddsbook build`, or name another folder")
    return folder / FILE


def connect(path: Path, *, writable: bool = False) -> Connection:
    """Open a database that exists, or say why not."""
    in_use = InputError(f"another program is using {path}: close it and try again")
    try:
        return _connect(path, writable)
    except duckdb.ResourceInUseException as error:  # by a connection in this very process
        raise in_use from error
    except duckdb.Error as error:
        import fcntl  # not at the top, as Windows lacks it

        # DuckDB raises one class of error for a locked file and for a damaged one. So take the
        # lock that it needs, and see whether it still fails.
        with path.open("r+b" if writable else "rb") as file:
            try:
                fcntl.lockf(file, fcntl.LOCK_NB | (fcntl.LOCK_EX if writable else fcntl.LOCK_SH))
                _connect(path, writable=False).close()
            except duckdb.Error:
                raise DamagedError(path) from error
            except (BlockingIOError, PermissionError):
                raise in_use from error
        raise


def create(path: Path) -> Connection:
    """Open a database in a scratch folder for writing, and create it if it is not there."""
    return frugally(_connect(path, writable=True))


def _connect(path: Path, writable: bool) -> Connection:
    # Attached, because `duckdb.connect(path)` hands back any connection that is still open to that
    # path, and with it the file that a build has since replaced.
    connection = duckdb.connect(config=_CONFIG)
    try:
        mode = "read_write" if writable else "read_only"
        connection.execute(f"attach {literal(path.absolute())} as oddsbook (type duckdb, {mode})")
        connection.execute("use oddsbook; set enable_progress_bar = false")  # it draws on stdout
        connection.execute(f"set temp_directory = {literal(f'{path.absolute()}.tmp')}")
        # A file that was cut short still opens, if its catalog happens to come first.
        needed = "select block_size * used_blocks from pragma_database_size()"
        if any(size > path.stat().st_size for (size,) in connection.execute(needed).fetchall()):
            raise DamagedError(path)
    except BaseException:
        connection.close()
        raise
    return connection


def frugally(connection: Connection) -> Connection:
    """Keep memory flat however long the tables are. More threads would each need their share."""
    return connection.execute("set memory_limit = '250MB'; set threads = 2")


@contextmanager
def open_tables(folder: Path) -> Iterator[Connection]:
    """Open a built folder for reading, with DuckDB's errors turned into one line."""
    with plain_errors(), connect(find(folder)) as connection:
        yield connection


def objects(connection: Connection, *system_tables: str) -> list[Object]:
    """What the database holds, less DuckDB's own. A view comes after the views that it reads."""
    here = "database_name = current_database()"
    system_tables = system_tables or ("tables", "views", "macros")
    queries = (f"select schema_name, comment, {_SYSTEM_TABLES[it]}" for it in system_tables)
    queries = (query.format(here=here, own=f"{here} and not internal") for query in queries)
    return [Object(*row) for query in queries for row in connection.execute(query).fetchall()]


def catalog(connection: Connection, found: Collection[Object] = ()) -> Catalog:
    """The tables, views and macros of the main schema, which may have been `found` already."""
    found = found or objects(connection)
    return {(it.name, it.kind): it.comment for it in found if it.schema == "main"}


def is_empty(connection: Connection) -> bool:
    others = f"""
        select 1 from duckdb_types() where not internal
        union all select 1 from duckdb_sequences()
        union all select 1 from duckdb_schemas()
        where not internal and schema_name not in ('main', '{SCHEMA}')
    """
    return not (objects(connection) or connection.execute(others).fetchall())


def sql_type(column: Column, padded: Collection[str]) -> str:
    kind = Kind.TEXT if column.name in padded else column.kind
    return _TYPES.get(kind, kind.name)


def create_table(connection: Connection, table: Table, padded: Collection[str]) -> None:
    # No PRIMARY KEY: its index costs more than the whole stage. A check proves the key instead.
    columns = ", ".join(
        f"{identifier(c.name)} {sql_type(c, padded)} {'' if c.nullable else 'not null'}"
        for c in table.columns
    )
    statements = [
        f"create table {identifier(table.name)} ({columns});",
        comment_on("table", table.name, text=table.meaning),
        *(comment_on("column", table.name, c.name, text=c.meaning) for c in table.columns),
    ]
    connection.execute(f"begin; {''.join(statements)} commit")


def comment_on(kind: str, *names: str, text: str | None) -> str:
    """The statement that sets a comment, if there is one."""
    return "" if text is None else f"comment on {kind} {identifier(*names)} is {literal(text)};"


def identifier(*names: str) -> str:
    """A quoted name, or several joined by dots."""
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def literal(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def read_parquet(path: Path) -> str:
    """SQL that reads one file, whose path DuckDB must take for neither a pattern nor partitions."""
    return f"read_parquet({literal(glob.escape(str(path.absolute())))}, hive_partitioning = false)"


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]


def runs(connection: Connection, sql: str) -> bool:
    try:
        connection.execute(sql).fetchall()
    except duckdb.Error:
        return False
    return True


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn what DuckDB raises into what the rest of Python does."""
    with interrupts(wait=False):
        try:
            yield
        except duckdb.Error as error:
            raise InputError(first_line(error).removeprefix("Invalid Input Error: ")) from error


@contextmanager
def interrupts(*, wait: bool) -> Iterator[None]:
    """End in `KeyboardInterrupt` if Ctrl-C was pressed, whatever error DuckDB has made of it.

    With `wait`, the block first runs to its end.
    """
    if threading.current_thread() is not threading.main_thread():  # no other thread gets signals
        yield
        return
    pressed = False

    def notice(*_: object) -> None:
        nonlocal pressed
        pressed = True
        if not wait:
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGINT, notice)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if pressed:
            raise KeyboardInterrupt
