"""The build: count, write, check, and only then publish."""

import time
from collections.abc import Mapping
from pathlib import Path

from oddsbook.errors import CheckError
from oddsbook.progress import Track
from oddsbook.stages import STAGES, load_stage
from oddsbook.stages.schema import Run, StageSettings
from oddsbook.store import descriptor
from oddsbook.store.checks import failed_checks
from oddsbook.store.damage import descriptor_matches
from oddsbook.store.database import Connection, DamagedError, plain_errors
from oddsbook.store.ddl import define
from oddsbook.store.folder import Folder, Say, locked
from oddsbook.store.plan import (
    Plan,
    as_recorded,
    check_nothing_is_overwritten,
    check_table_names,
    code_hash,
    plan,
)
from oddsbook.store.records import Records, StageRecord, file_names, write_records
from oddsbook.store.sql_files import definitions
from oddsbook.store.writer import write_tables


def build(path: Path, wanted: Mapping[str, StageSettings], say: Say, track: Track) -> list[str]:
    """Bring these stages up to date and repair any other. Returns the stages that were counted."""
    check_table_names(wanted)
    with locked(path, say) as folder:
        try:
            return _update(folder, wanted, track)
        except DamagedError:  # a bad block shows only when it is read
            if folder.current is None:
                raise
            folder.set_aside()
            return _update(folder, wanted, track)


@plain_errors()
def _update(folder: Folder, wanted: Mapping[str, StageSettings], track: Track) -> list[str]:
    stages = plan(folder, wanted)
    records = folder.records
    if stages:
        check_nothing_is_overwritten(folder, stages)
        records = _write_draft(folder, stages, track)
        _publish(folder, stages, records)
    if not descriptor_matches(folder.path, records):
        (folder.scratch / descriptor.FILE).write_bytes(descriptor.render(records))
        folder.publish([descriptor.FILE])
    return list(stages)


def _write_draft(folder: Folder, stages: Plan, track: Track) -> Records:
    with folder.draft(without=stages) as connection:
        records = folder.records | {
            name: _write_stage(connection, folder, name, settings, track)
            for name, settings in stages.items()
        }
        records = {name: records[name] for name in (*STAGES, *records) if name in records}
        write_records(connection, records)
    return records


def _write_stage(
    connection: Connection, folder: Folder, name: str, settings: StageSettings, track: Track
) -> StageRecord:
    start = time.perf_counter()
    run = Run(track, folder.say)
    written = write_tables(connection, folder.scratch, load_stage(name), settings, run)
    tables = [record.table for record in written]
    files = definitions(name, settings)
    for file in files:
        define(connection, file, tables)
    if failure := next(failed_checks(connection, name, tables), None):
        raise CheckError(f"{failure}; nothing was published")
    rows = sum(record.rows for record in written)
    folder.say(f"{name:<13} {rows:>11,} rows  {time.perf_counter() - start:5.1f} s")
    kinds = {file.name: file.kind for file in files}
    return StageRecord(as_recorded(settings), code_hash(), written, kinds, [f.text for f in files])


def _publish(folder: Folder, stages: Plan, records: Records) -> None:
    fresh = [record.table.name for name in stages for record in records[name].tables]
    # Tables that left the config go first, while the old records still mark their files as ours.
    for table, stage in folder.our_tables().items():
        if stage in stages and table not in fresh:
            folder.remove(file_names(table))
            folder.say(f"removed {table}, which is not in the config")
    folder.publish_database()
    folder.publish(name for table in fresh for name in file_names(table))
