"""The build: plan, count, write, check, and only then publish."""

import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import duckdb
from msgspec import structs

from oddsbook.errors import CheckError
from oddsbook.inputs.request import Request
from oddsbook.stages import STAGES, load_stage
from oddsbook.stages.schema import Run
from oddsbook.store import descriptor
from oddsbook.store.checks import failed_checks
from oddsbook.store.clashes import check_names, table_names
from oddsbook.store.code import code_hash
from oddsbook.store.damage import descriptor_matches, unreadable_work
from oddsbook.store.database import Connection
from oddsbook.store.ddl import define
from oddsbook.store.folder import Folder, locked
from oddsbook.store.plan import Order, as_recorded, plan
from oddsbook.store.records import (
    FORMAT_VERSION,
    Records,
    StageRecord,
    file_names,
    is_in_older_format,
    write_records,
)
from oddsbook.store.saved import SavedWork
from oddsbook.store.sql_files import definitions
from oddsbook.store.users_work import additions_kept


def update(path: Path, request: Request, run: Run) -> list[str]:
    """Bring the stages asked for up to date and repair any other. Returns those it counted."""
    with locked(path, run.say) as folder:
        try:
            return _update(folder, request, run)
        except duckdb.Error:
            if not folder.has_bad_blocks():
                raise
            folder.give_up_database()
            return _update(folder, request, run)


def _update(folder: Folder, request: Request, run: Run) -> list[str]:
    orders = plan(folder, request)
    counted = {name: order.settings for name, order in orders.items() if order.must_count}
    check_names(folder, counted)
    fresh = {table for stage in counted.items() for table in table_names(*stage)}
    gone = [t for t, stage in folder.our_tables().items() if stage in counted and t not in fresh]
    _announce(folder, gone)
    lost = unreadable_work(folder.current, folder.records) if folder.current else []
    records = _write_draft(folder, orders, run) if orders else folder.records
    if orders or not descriptor_matches(folder.path, records):
        (folder.scratch / descriptor.FILE).write_bytes(descriptor.render(records))
        folder.publish(removing=[name for table in gone for name in file_names(table)])
    if lost:
        raise CheckError(f"the built tables are up to date, but {'; '.join(lost)}")
    return list(counted)


def _announce(folder: Folder, gone: list[str]) -> None:
    if is_in_older_format(folder.records):
        folder.say(
            f"moving {folder.path} to format {FORMAT_VERSION}, which counts each stage again"
        )
    for line in (line for lines in folder.damage.values() for line in lines):
        folder.say(f"repairing: {line}")
    for table in gone:
        folder.say(f"removing {table}, which the settings no longer ask for")


def _write_draft(folder: Folder, orders: Mapping[str, Order], run: Run) -> Records:
    counted = [name for name, order in orders.items() if order.must_count]
    records = dict(folder.records)
    if is_in_older_format(records):  # which cannot tell all the user's changes from its own work
        folder.left_behind.append("the database as it was before the move")
    with folder.draft(without=counted) as draft, additions_kept(folder, counted, draft):
        for name, order in orders.items():
            if order.must_count:
                records[name] = _write_stage(draft, folder, name, order, run)
            else:
                records[name] = structs.replace(records[name], given=order.given)
        records = {name: records[name] for name in (*STAGES, *records) if name in records}
        write_records(draft, records)
    return records


def _write_stage(
    draft: Connection, folder: Folder, name: str, order: Order, run: Run
) -> StageRecord:
    from oddsbook.store.writer import write_tables  # polars, which an idle build does without

    start = time.perf_counter()
    run = replace(run, saved=SavedWork(folder.path, name))
    written = write_tables(draft, folder.scratch, load_stage(name), order.settings, run)
    tables = [record.table for record in written]
    files = definitions(name, order.settings)
    for file in files:
        define(draft, file, tables)
    if failure := next(failed_checks(draft, name, tables), None):
        raise CheckError(f"{failure}; nothing was published")
    rows = sum(record.rows for record in written)
    run.say(f"{name:<13} {rows:>11,} rows  {time.perf_counter() - start:5.1f} s")
    return StageRecord(
        settings=as_recorded(order.settings),
        code=code_hash(name),
        tables=written,
        definitions={file.name: file.kind for file in files},
        sql=[file.text for file in files],
        given=order.given,
        format_version=FORMAT_VERSION,
    )
