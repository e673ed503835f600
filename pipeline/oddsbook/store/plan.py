"""Decides which stages a build must count, and refuses to overwrite what is the user's."""

import hashlib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import duckdb
import msgspec
import polars as pl

from oddsbook.errors import InputError
from oddsbook.stages import STAGES, load_stage
from oddsbook.stages.schema import StageSettings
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
    for stage, settings in wanted.items():
        names = _table_names(stage, settings)
        if names == _table_names(stage):
            continue  # which spares importing every other stage
        others = (_table_names(other, wanted.get(other)) for other in STAGES if other != stage)
        taken = set().union(*others)
        if clash := next((name for name in names if name in taken), None):
            raise InputError(f"the table name {clash} is taken: rename your family of dice")


def _table_names(name: str, settings: StageSettings | None = None) -> list[str]:
    stage = load_stage(name)
    return [table.name for table in stage.tables(settings or stage.settings())]


def check_nothing_is_overwritten(folder: Folder, stages: Plan) -> None:
    tables = sorted(table for stage in stages.items() for table in _table_names(*stage))
    if folder.current is not None:
        theirs = {name.lower() for name, _ in catalog(folder.current).keys() - folder.our_objects()}
        needed = tables + [file.name for stage in stages.items() for file in definitions(*stage)]
        if taken := theirs.intersection(needed):
            raise InputError(f"{folder.database} has a {min(taken)} of your own: rename it first")
    ours = folder.our_tables()
    unrecorded = [name for table in tables if table not in ours for name in file_names(table)]
    if not ours:
        unrecorded.append(descriptor.FILE)
    if found := [name for name in unrecorded if (folder.path / name).exists()]:
        named = found[0] + (f" and {len(found) - 1} more files" if found[1:] else "")
        raise InputError(
            f"{folder.path} has {named} that no recorded build wrote: make room, or use --out DIR"
        )


def _is_current(folder: Folder, name: str, settings: StageSettings) -> bool:
    record = folder.records.get(name)
    if record is None or record.code != code_hash():
        return False
    # Encoded, so that order counts: a family's dice are its columns, in the order declared.
    return msgspec.json.encode(record.settings) == msgspec.json.encode(settings)


def _recorded(folder: Folder, name: str, settings: dict[str, Any]) -> StageSettings:
    try:
        recorded: StageSettings = msgspec.convert(settings, load_stage(name).settings)
    except msgspec.ValidationError as error:
        raise InputError(
            f"the settings recorded for {name} in {folder.path} are damaged: build {name} too"
        ) from error
    return recorded
