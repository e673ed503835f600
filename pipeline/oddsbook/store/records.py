"""What a folder remembers of each stage that was built in it.

The records live in the database, so they change in the same atomic step as the tables. They say
which tables and files are ours, and everything else in the folder is the user's.

Format 1 differs from format 2 in two ways. It held long integers as plain text, and it recorded
every setting without saying which of them the user had given. Any build counts all its stages
again, which moves a folder to format 2.
"""

import hashlib
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import msgspec

from oddsbook.answers.columns import Column
from oddsbook.errors import InputError
from oddsbook.inputs.request import DIRECTLY
from oddsbook.stages.schema import Table
from oddsbook.store.database import SCHEMA, Connection, DamagedError, literal, sql_type
from oddsbook.store.sql_files import SQL, SqlFile

FORMAT_VERSION = 2
SMALL_CSV_BYTES = 2_000_000  # a smaller CSV is committed, and is offered without compression

_PACKAGE = Path(__file__).parents[1]
_SHARED_CODE = "answers", "dice", "stages", "store"  # the folders that every stage depends on
_GAMES = {"arcs": "arcs", "bm": "buttonmen", "dnd": "dnd"}  # by the first word of a stage's name

_FORMAT_1_DEFAULTS: dict[str, dict[str, Any]] = {
    "arcs": {"max_per_die": 6, "max_dice": None},
    "bm-pairs": {"max_sides": 30},
    "sums": {"max_dice": 10, "sides": [2, 3, 4, 6, 8, 10, 12, 20], "families": {}},
    "dnd": {"methods": {}},
    "bm-sets": {"max_sides": 30, "max_dice": 5},
    "bm-buttons": {
        "max_settings": 100,
        "buttons": [
            {"name": "Niles", "recipe": "(6) (10) (10) (12) (X)"},
            {"name": "Peace", "recipe": "s(10) s(12) s(20) s(X) s(X)"},
            {"name": "Simon", "recipe": "q(4) q(6) q(12) q(20) q(X)"},
            {"name": "Starchylde", "recipe": "s(6) (8) s(10) (12) (X)"},
            {"name": "Wastenott", "recipe": "s(4) s(8) s(10) s(20) s(X)"},
        ],
    },
    "arcs-battles": {"max_ships": 8, "max_enemy_ships": 6, "max_buildings": 2},
    "bm-endgames": {
        "matchups": [
            {"mine": "(10)", "theirs": "t(6) (8)", "lead": 0.0},
            {"mine": "t(6) (12)", "theirs": "(6) (20)", "lead": -1.0},
        ]
    },
}


class FileRecord(msgspec.Struct, frozen=True):
    bytes: int
    sha256: str

    @classmethod
    def of(cls, path: Path) -> "FileRecord":
        with path.open("rb") as file:
            return cls(path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest())


class TableRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    table: Table
    rows: int
    files: dict[str, FileRecord]  # by name
    digits: dict[str, int] = {}  # in the longest value of each column of long integers
    padded: list[str] = []  # those of them that are stored as text
    unsortable: list[str] = []  # those that are text with no padding, which no build writes now

    def sql_type(self, column: Column) -> str:
        return sql_type(column, self.padded + self.unsortable)


class Respelling(NamedTuple):
    """A roll as it was typed, and its plain spelling, which goes on meaning what that did."""

    typed: str
    plain: str


class StageRecord(msgspec.Struct, frozen=True):
    settings: dict[str, Any]
    code: str = ""  # a hash of the code that counted it
    tables: list[TableRecord] = []
    definitions: dict[str, str] = {}  # its views and macros: the kind of each
    sql: list[str] = []  # what created them
    given: dict[str, str] = {}  # the settings that the user gave, and the config that gave each
    format_version: int = 1
    data: str = ""  # a hash of the built-in mechanics, for the book
    respelled: dict[str, Respelling] = {}  # of each of the user's rolls, by name
    held: dict[str, Any] = {}  # the user's mechanics that are refused today, and keep their tables

    @property
    def objects(self) -> set[tuple[str, str]]:
        """The name and kind of all that it put in the database."""
        return {(record.table.name, "table") for record in self.tables} | self.definitions.items()

    @property
    def sql_files(self) -> list[SqlFile]:
        return [SqlFile.of_definition(text) for text in self.sql]

    @property
    def all_settings(self) -> dict[str, Any]:
        """With the held mechanics put back."""
        mechanics = self.settings.get("mechanics", {}) | self.held
        return self.settings | {"mechanics": mechanics} if self.held else self.settings

    @property
    def held_tables(self) -> set[str]:
        endings = "", "_means", "_plays"
        return {f"book_{name.lower()}{ending}" for name in self.held for ending in endings}

    def without(self, tables: Collection[TableRecord]) -> "StageRecord":
        return msgspec.structs.replace(self, tables=[t for t in self.tables if t not in tables])


Records = dict[str, StageRecord]


def all_tables(records: Records) -> list[TableRecord]:
    return [table for record in records.values() for table in record.tables]


def all_files(tables: Iterable[TableRecord]) -> dict[str, FileRecord]:
    return {name: file for table in tables for name, file in table.files.items()}


def file_names(table: str) -> tuple[str, str]:
    return f"{table}.csv", f"{table}.parquet"


def check_format(number: int) -> None:
    if number > FORMAT_VERSION:
        raise InputError(f"these tables are in format {number}: upgrade oddsbook to use them")


def is_in_older_format(records: Records) -> bool:
    return any(record.format_version < FORMAT_VERSION for record in records.values())


def check_current(folder: Path, records: Records) -> None:
    if is_in_older_format(records):
        raise InputError(f"{folder} is in an older format: run `oddsbook build` to move it on")


def decoded(stage: str, record: Mapping[str, Any]) -> StageRecord:
    """A record in any released format."""
    if record.get("format_version", 1) == 1:
        # A setting was given if it differs from the default of that time.
        defaults = _FORMAT_1_DEFAULTS.get(stage, {})
        given = {key: DIRECTLY for key, it in record["settings"].items() if it != defaults.get(key)}
        record = {**record, "given": given}
        for written in record.get("tables", ()):
            columns = written["table"]["values"]
            written["unsortable"] = [it["name"] for it in columns if it["kind"] == "digits"]
    return msgspec.convert(record, StageRecord)


def read_records(connection: Connection) -> Records:
    try:
        query = f"select stage, format_version, record from {SCHEMA}.stages"
        rows = connection.execute(query).fetchall()
        check_format(max((number or 0 for _, number, _ in rows), default=0))
        decode = msgspec.json.Decoder(dict).decode
        return {stage: decoded(stage, decode(text or "")) for stage, _, text in rows}
    except duckdb.CatalogException:  # nothing was ever built in it
        return {}
    except (duckdb.Error, msgspec.DecodeError, KeyError) as error:
        raise DamagedError(f"{SCHEMA}.stages") from error


def write_records(connection: Connection, records: Records) -> None:
    connection.execute(
        f"""
        create schema if not exists {SCHEMA};
        create or replace table {SCHEMA}.stages (stage text, format_version integer, record text);
        comment on table {SCHEMA}.stages is 'How each stage of this database was built.';
        comment on column {SCHEMA}.stages.stage is 'The stage.';
        comment on column {SCHEMA}.stages.format_version is 'The version of the storage format.';
        comment on column {SCHEMA}.stages.record is 'Its settings, tables and hashes, as JSON.';
        """
    )
    # As literals: to bind a parameter, DuckDB first imports pandas, if that is installed.
    rows = (
        f"({literal(stage)}, {r.format_version}, {literal(msgspec.json.encode(r).decode())})"
        for stage, r in records.items()
    )
    connection.execute(f"insert into {SCHEMA}.stages values {', '.join(rows)}")


def code_hash(stage: str) -> str:
    """Of the folders of code that a stage can use, the SQL, and the versions of the writers."""
    game = _GAMES.get(stage.partition("-")[0])
    folders = [_hash(_PACKAGE / it, "**/*.py", "**/*.csv") for it in (*_SHARED_CODE, game) if it]
    parts = [_hash(_PACKAGE, "[!_]*.py"), *folders, _hash(SQL, "*/*.sql*"), _libraries()]
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def data_hash(stage: str) -> str:
    """Of the built-in mechanics. They are apart from the code, so an edit spares the others."""
    return _hash(_PACKAGE / "book", "*.toml") if stage == "book" else ""


@cache
def _hash(folder: Path, *patterns: str) -> str:
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern))
    texts = (path.name + path.read_text(encoding="utf-8") for path in paths)
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()


@cache
def _libraries() -> str:
    return f"duckdb {duckdb.__version__}, polars {version('polars')}"
