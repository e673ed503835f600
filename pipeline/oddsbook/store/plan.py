"""Decides which stages a build must count, and refuses to overwrite what is the user's."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import duckdb
import msgspec
import polars as pl

from oddsbook.errors import InputError
from oddsbook.stages import STAGES
from oddsbook.stages.schema import StageSettings, Table
from oddsbook.store import descriptor
from oddsbook.store.damage import damage
from oddsbook.store.database import catalog
from oddsbook.store.folder import Folder
from oddsbook.store.records import file_names
from oddsbook.store.sql_files import definitions

Plan = dict[str, StageSettings]


def plan(folder: Folder, wanted: Mapping[str, StageSettings]) -> Plan:
    """The wanted stages that are out of date, and any stage in the folder that is damaged."""
    stale = {name: s for name, s in wanted.items() if not _is_current(folder, name, s)}
    kept = {name: record for name, record in folder.records.items() if name not in stale}
    damaged = damage(folder.current, folder.path, kept) if folder.current else {}
    repairs = {name: kept[name].settings for name in damaged} | {
        name: settings
        for name, settings in folder.described.config.items()
        if name not in folder.records
    }
    for line in (line for lines in damaged.values() for line in lines):
        folder.say(f"repairing: {line}")
    return {
        name: wanted[name] if name in wanted else _recorded(folder, name, repairs[name])
        for name in STAGES
        if name in stale or name in repairs
    }


def as_recorded(settings: StageSettings) -> dict[str, Any]:
    return msgspec.json.decode(msgspec.json.encode(settings), type=dict[str, Any])


@cache
def code_hash() -> str:
    """Changes whenever the code that counts or writes the tables does."""
    digest = hashlib.sha256(f"{duckdb.__version__} {pl.__version__}".encode())
    for package, pattern in (("oddsbook", "*.py"), ("oddsbook.sql", "*.sql*")):
        for path in sorted(Path(str(files(package))).rglob(pattern)):
            digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


def check_table_names(wanted: Mapping[str, StageSettings]) -> None:
    """A name from the config may clash with a table of any stage, built today or later."""
    names = Counter(
        table.name
        for name, stage in STAGES.items()
        for table in stage.tables(wanted.get(name) or stage.settings())
    )
    for name in (name for name, uses in names.items() if uses > 1):
        raise InputError(f"the table name {name} is taken: rename your family of dice")


def check_nothing_is_overwritten(folder: Folder, stages: Plan) -> None:
    tables = [table for name, settings in stages.items() for table in STAGES[name].tables(settings)]
    if folder.current is not None:
        ours = {item for record in folder.records.values() for item in record.objects}
        theirs = {name for name, _ in catalog(folder.current).keys() - ours}
        needed = [t.name for t in tables] + [f.name for name in stages for f in definitions(name)]
        for name in theirs.intersection(needed):
            raise InputError(f"{folder.database} has a {name} of your own: rename it first")
    for table in tables:
        if table.name not in folder.our_tables() and not _starts_like(folder.path, table):
            for name in file_names(table.name):
                if (folder.path / name).exists():
                    raise InputError(f"{folder.path / name} is a file of your own: move it first")
    if not (folder.records or folder.described.config) and descriptor.is_foreign(folder.path):
        raise InputError(f"{folder.path / descriptor.FILE} is a file of your own: move it first")


def _starts_like(folder: Path, table: Table) -> bool:
    """Whether the CSV has our header, as in a folder whose records were deleted."""
    path = folder / f"{table.name}.csv"
    if not path.is_file():
        return False
    header = ",".join(column.name for column in table.columns).encode() + b"\n"
    with path.open("rb") as csv:
        return csv.read(len(header)) == header


def _is_current(folder: Folder, name: str, settings: StageSettings) -> bool:
    record = folder.records.get(name)
    if record is None or record.code != code_hash():
        return False
    # Encoded, so that order counts: a family's dice are its columns, in the order declared.
    return msgspec.json.encode(record.settings) == msgspec.json.encode(settings)


def _recorded(folder: Folder, name: str, settings: dict[str, Any]) -> StageSettings:
    try:
        recorded: StageSettings = msgspec.convert(settings, STAGES[name].settings)
    except msgspec.ValidationError as error:
        raise InputError(
            f"the settings recorded for {name} in {folder.path} are damaged: build {name} too"
        ) from error
    return recorded
