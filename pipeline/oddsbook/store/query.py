"""Reads the database for a user: what it holds, and their own SQL.

That SQL may write nothing. DuckDB cannot be allowed to read a file without being allowed to write
it, so a query is given copies of the files that it reads.
"""

import glob
import re
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from os.path import abspath, expanduser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import duckdb

from oddsbook.errors import InputError
from oddsbook.store import database
from oddsbook.store.checks import unreadable_tables, unreadable_work
from oddsbook.store.database import Connection, DamagedError, catalog, identifier, literal
from oddsbook.store.records import all_tables, read_records

_TOKEN = re.compile(rb"""'(?:[^']|'')*'|"(?:[^"]|"")*"|\w+|.""", re.DOTALL)
_READER = re.compile(r"read_\w+|parquet_\w+|sniff_csv")
_BEFORE_TABLES = {"from", "join", "describe", "summarize"}
_BEFORE_VALUES = {"select", "where", "on", "by", "having", "qualify", "values", "to", "in"}

# Other settings are locked, since some, such as the profiler's, write a file whatever is allowed.
_HARMLESS = "default_null_order default_order integer_division memory_limit threads TimeZone"


@contextmanager
def run_read_only(
    connection: Connection, sql: str
) -> Iterator[tuple[dict[str, str], Iterator[tuple[Any, ...]]]]:
    """Run SQL that can write nothing of the user's. Gives each column's type, and the rows."""
    if not connection.extract_statements(sql):
        raise InputError("the query is empty")
    _hide_unsortable(connection)
    with TemporaryDirectory() as sandbox, connection.cursor() as second, _explained(connection):
        # Even sandboxed, DuckDB may open the files of the database that it had attached. It refuses
        # to write them only while they are in use, which a `detach` would end. So keep them in use
        # from a second connection, which the SQL cannot reach.
        second.execute("use oddsbook; begin; from duckdb_tables() limit 1").fetchall()
        columns: dict[str, str] = {}
        confined = _confine(connection, sql, Path(sandbox))
        for name, sql_type, *_ in _execute(connection, confined).description:
            while name in columns:  # a JSON row would keep only one of the two
                name += "_"
            columns[name] = str(sql_type)
        yield columns, _fetch(connection)


def _hide_unsortable(connection: Connection) -> None:
    """Make it an error to read a number that would sort as text. All else can still be read."""
    refusal = literal("this column is in an older format: run `oddsbook build` to move it on")
    for written in all_tables(read_records(connection)):
        name = identifier(written.table.name)
        if errors := [f"error({refusal})::varchar as {identifier(c)}" for c in written.unsortable]:
            connection.execute(
                f"create temporary view {name} as"
                f" select * replace ({', '.join(errors)}) from oddsbook.main.{name}"
            )


def _execute(connection: Connection, sql: str) -> Connection:
    """On another thread, as DuckDB can ignore Ctrl-C for as long as one of its tasks takes."""
    with ThreadPoolExecutor(max_workers=1) as thread:
        try:
            return thread.submit(connection.execute, sql).result()
        except KeyboardInterrupt:
            connection.interrupt()
            raise


def _confine(connection: Connection, sql: str, sandbox: Path) -> str:
    """Sandbox DuckDB with copies of the files that the SQL reads. Gives the SQL to run.

    Inspecting the statement would not be enough, as DuckDB writes files from within a SELECT too.
    """
    confined = _with_copies(sql, sandbox)
    for view in database.objects(connection, "views"):
        if view.schema == "main" and re.search(rf"(?i)(?<!\w){re.escape(view.name)}(?!\w)", sql):
            definition = _with_copies(view.sql, sandbox)
            if definition != view.sql:  # a temporary view hides the stored one
                connection.execute(definition.replace("CREATE", "create temporary", 1))
    connection.execute(
        f"""
        set temp_directory = {literal(sandbox)};  -- which stays open to the engine
        set allowed_configs = {_HARMLESS.split()};
        set enable_external_access = false;
        set lock_configuration = true;
        """
    )
    return confined


@contextmanager
def _explained(connection: Connection) -> Iterator[None]:
    try:
        yield
    except duckdb.PermissionException as error:
        raise InputError(
            "query is read-only: it writes no file, and reads only one that exists and is named in"
            " quotes, as in from 'mine.csv'"
        ) from error
    except (duckdb.ProgrammingError, duckdb.DataError):
        raise
    except duckdb.Error as error:  # no fault of the SQL's, so perhaps a bad block
        if lost := unreadable_work(connection, read_records(connection)):
            raise InputError("; ".join(lost)) from error
        if ours := unreadable_tables(connection):
            raise DamagedError(f"table {ours[0]}") from error
        raise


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


def _with_copies(sql: str, folder: Path) -> str:
    """The SQL with each file that it reads swapped for a copy in the folder."""
    text = sql.encode()
    for token in reversed(list(_quoted_tables(text))):
        quote = token[0][:1]
        named = token[0][1:-1].replace(2 * quote, quote).decode()
        pattern = abspath(expanduser(named))  # noqa: PTH100, PTH111 (Path's differ on .. and ~x)
        found = [path for path in glob.glob(pattern, recursive=True) if Path(path).is_file()]  # noqa: PTH207
        if found and (quote == b"'" or "." in named):  # "notes" is a table, not a file
            for path in found:
                copy = Path(f"{folder}{path}")
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy)
            swapped = literal(f"{folder}{pattern}").encode()
            text = text[: token.start()] + swapped + text[token.end() :]
    return text.decode()


def _quoted_tables(sql: bytes) -> Iterator[re.Match[bytes]]:
    """What stands in quotes where a table can: after `from`, or in a call such as `read_csv`."""
    is_table_next = [False]  # for each bracket that is open
    previous = ""
    for start, _ in duckdb.tokenize(sql.decode()):
        if token := _TOKEN.match(sql, start):
            word = token[0].decode(errors="replace").lower()
            if word == "(":
                is_table_next.append(bool(_READER.fullmatch(previous)))
            elif word == ")" and is_table_next[1:]:
                is_table_next.pop()
            elif word in _BEFORE_TABLES | _BEFORE_VALUES:
                is_table_next[-1] = word in _BEFORE_TABLES
            elif word[0] in "'\"" and is_table_next[-1]:
                yield token
            previous = word
