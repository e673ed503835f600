"""Opens the database, and quotes what goes into its SQL."""

import errno
import glob
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from oddsbook.errors import InputError

FILE = "oddsbook.duckdb"
SCHEMA = "oddsbook_meta"  # holds the records of the build

Connection = duckdb.DuckDBPyConnection


class DamagedError(InputError):
    def __init__(self, what: Path | str) -> None:
        super().__init__(f"{what} is damaged: run `oddsbook build` to repair it")


def connect(path: Path, *, writable: bool = False) -> Connection:
    """Open a database, or say why not."""
    # DuckDB 2's own storage format opens in no older client.
    config: dict[str, Any] = {
        "storage_compatibility_version": "v1.0.0",
        "autoinstall_known_extensions": False,
    }
    try:
        connection = duckdb.connect(path.absolute(), read_only=not writable, config=config)
    except duckdb.Error as error:
        if "lock on file" in str(error):  # DuckDB has no class of error for it
            raise InputError(f"another program is using {path}: close it and try again") from error
        _raise_if_disk_is_full(error)
        if not os.access(path, os.W_OK if writable else os.R_OK):
            raise
        raise DamagedError(path) from error
    # A file that was cut short still opens, if its catalog happens to come first.
    needed = "select block_size * used_blocks from pragma_database_size()"
    if any(size > path.stat().st_size for (size,) in connection.execute(needed).fetchall()):
        connection.close()
        raise DamagedError(path)
    return connection.execute("set enable_progress_bar = false")  # it draws on standard output


def frugally(connection: Connection) -> Connection:
    """Keep memory flat however long the tables are. More threads would each need their share."""
    return connection.execute("set memory_limit = '250MB'; set threads = 2")


@contextmanager
def open_tables(folder: Path, stage: str | None = None) -> Iterator[Connection]:
    """Open a built folder for reading. If a stage is named, it must have been built."""
    if not (folder / FILE).is_file():
        raise InputError(
            f"no tables in {folder}: run `oddsbook build`, or name a folder with --out"
        )
    with plain_errors(), connect(folder / FILE) as connection:
        if stage is not None and stage not in built_stages(connection):
            raise InputError(f"{stage} is not built in {folder}: run `oddsbook build {stage}`")
        yield connection


def built_stages(connection: Connection) -> list[str]:
    try:
        rows = connection.execute(f"select stage from {SCHEMA}.stages").fetchall()
    except duckdb.CatalogException:
        return []
    return [stage for (stage,) in rows]


def catalog(connection: Connection) -> dict[tuple[str, str], str | None]:
    """The comment on each table, view and macro in the main schema, by name and kind."""
    rows = connection.execute(
        """
        select name, kind, comment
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
        if "Corrupt database file" in str(error):
            raise DamagedError(FILE) from error
        _raise_if_disk_is_full(error)
        raise InputError(first_line(error).removeprefix("Invalid Input Error: ")) from error
    except RuntimeError as error:
        if "interrupted" in str(error):
            raise KeyboardInterrupt from error
        raise


def _raise_if_disk_is_full(error: duckdb.Error) -> None:
    for full in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        if os.strerror(full) in str(error):  # buried in a long message
            raise OSError(full, os.strerror(full)) from error
