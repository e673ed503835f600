"""Opens the database, and quotes what goes into its SQL."""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from oddsbook.errors import InputError

FILE = "oddsbook.duckdb"
WRITER_MEMORY = "400MB"

Connection = duckdb.DuckDBPyConnection


class DamagedError(InputError):
    """The database cannot be opened."""


def connect(path: Path, *, writable: bool = False) -> Connection:
    connection = duckdb.connect(
        path.absolute(),
        read_only=not writable,
        config={
            # DuckDB 2's own format opens in no older client.
            "storage_compatibility_version": "v1.0.0",
            "autoinstall_known_extensions": False,
            **({"memory_limit": WRITER_MEMORY} if writable else {}),
        },
    )
    return connection.execute("set enable_progress_bar = false")  # it draws on standard output


def is_in_use(error: Exception) -> bool:
    """Whether another program holds the file. DuckDB has no error class for that."""
    return "lock on file" in str(error)


def in_use(path: Path) -> InputError:
    return InputError(f"another program is writing to {path}: close it and try again")


@contextmanager
def open_tables(folder: Path, stage: str | None = None) -> Iterator[Connection]:
    """Open a built folder for reading. If a stage is named, it must have been built."""
    path = folder / FILE
    if not path.is_file():
        raise InputError(
            f"no tables in {folder}: run `oddsbook build`, or name a folder with --out"
        )
    try:
        connection = connect(path)
    except duckdb.Error as error:
        if is_in_use(error):
            raise in_use(path) from error
        raise DamagedError(f"{path} is damaged: run `oddsbook build` to repair it") from error
    with connection, plain_errors():
        if stage is not None and stage not in built_stages(connection):
            raise InputError(f"{stage} is not built in {folder}: run `oddsbook build {stage}`")
        yield connection


def built_stages(connection: Connection) -> list[str]:
    try:
        rows = connection.execute("select stage from oddsbook_meta.stages").fetchall()
    except duckdb.CatalogException:
        return []
    return [stage for (stage,) in rows]


def catalog(connection: Connection) -> dict[tuple[str, str], str | None]:
    """The comment on each table, view and macro in the main schema, by name and kind."""
    rows = connection.execute(
        """
        select lower(name), kind, comment
        from (
            select table_name, 'table', comment, database_name, schema_name from duckdb_tables()
            union all
            select view_name, 'view', comment, database_name, schema_name from duckdb_views()
            where not internal
            union all
            select function_name, if(function_type = 'macro', 'macro', 'macro table'),
                comment, database_name, schema_name
            from duckdb_functions() where not internal
        ) as objects(name, kind, comment, database_name, schema_name)
        where database_name = current_database() and schema_name = 'main'
        """
    )
    return {(name, kind): comment for name, kind, comment in rows.fetchall()}


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def read_parquet(path: Path) -> str:
    """SQL that reads one file, whose path DuckDB must take for neither a pattern nor partitions."""
    return f"read_parquet({literal(glob.escape(str(path.absolute())))}, hive_partitioning = false)"


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn what DuckDB raises into what the rest of Python does."""
    try:
        yield
    except duckdb.InterruptException as error:
        raise KeyboardInterrupt from error
    except duckdb.Error as error:
        raise InputError(first_line(error).removeprefix("Invalid Input Error: ")) from error
    except RuntimeError as error:
        if "interrupted" in str(error):
            raise KeyboardInterrupt from error
        raise
