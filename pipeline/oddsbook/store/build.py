"""The build: plan, count, write, check, and only then publish."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import duckdb
from msgspec import structs

from oddsbook.errors import CheckError
from oddsbook.inputs.request import Request
from oddsbook.stages import STAGES, load_stage
from oddsbook.stages.schema import Run, Table
from oddsbook.store import descriptor, records, upgrade
from oddsbook.store.checks import failed_checks, unreadable_tables, unreadable_work
from oddsbook.store.database import Connection
from oddsbook.store.folder import Folder, SavedWork, locked
from oddsbook.store.plan import Order, check_names, plan, table_names
from oddsbook.store.records import FORMAT_VERSION, Records, StageRecord, TableRecord
from oddsbook.store.sql_files import definitions
from oddsbook.store.users_work import keep_additions

Writing = Future[list[TableRecord]]


def update(path: Path, request: Request, run: Run) -> list[str]:
    """Bring the stages asked for up to date and repair any other. Returns those it counted."""
    with locked(path, run.say) as folder:
        try:
            return _update(folder, request, run)
        except duckdb.Error:
            if not (folder.current and unreadable_tables(folder.current)):
                raise
            folder.give_up_database()
            return _update(folder, request, run)


def _update(folder: Folder, request: Request, run: Run) -> list[str]:
    orders = plan(folder, request)
    counted = {name: order.settings for name, order in orders.items() if order.must_count}
    check_names(folder, counted)
    staying = table_names(counted).union(*(it.record.held_tables for it in orders.values()))
    gone = [t for t, stage in folder.our_tables().items() if stage in counted and t not in staying]
    if records.is_in_older_format(folder.records):  # which cannot tell all the user's changes
        run.say(f"moving {folder.path} to format {FORMAT_VERSION}, which counts each stage again")
        folder.left_behind.append("the database as it was before the move")
    for line in (line for lines in folder.damage.values() for line in lines):
        run.say(f"repairing: {line}")
    for table in gone:
        run.say(f"removing {table}, which the settings no longer ask for")
    lost = unreadable_work(folder.current, folder.records) if folder.current else []
    built = _write_draft(folder, orders, run) if orders else folder.records
    if orders or not descriptor.matches(folder.path, built):
        (folder.scratch / descriptor.FILE).write_bytes(descriptor.render(built))
        folder.publish(removing=[name for table in gone for name in records.file_names(table)])
    if lost:
        raise CheckError(f"the built tables are up to date, but {'; '.join(lost)}")
    return list(counted)


def _write_draft(folder: Folder, orders: Mapping[str, Order], run: Run) -> Records:
    counted = {name: order for name, order in orders.items() if order.must_count}
    built = dict(folder.records)
    for name in orders.keys() - counted.keys():
        built[name] = structs.replace(built[name], given=orders[name].record.given)
    replaced = {s: built[s].without(it.record.tables) for s, it in counted.items() if s in built}
    with folder.draft(without=replaced) as draft:
        built |= _count(draft, folder, counted, run)
        for line in upgrade.misread(folder, built[upgrade.BOOK]) if upgrade.BOOK in counted else ():
            run.say(line)
        built = {name: built[name] for name in (*STAGES, *built) if name in built}
        records.write_records(draft, built)
        keep_additions(folder, replaced, draft)
    return built


def _count(draft: Connection, folder: Folder, orders: Mapping[str, Order], run: Run) -> Records:
    """Count each stage while the one before is written and checked."""
    from oddsbook.store.writer import writing  # polars, which an idle build does without

    checking: dict[str, Future[StageRecord]] = {}
    with writing(draft, folder.scratch) as writer:
        for name, order in orders.items():
            for finished in filter(Future.done, checking.values()):
                finished.result()  # a failure stops the build before it counts any more
            start, stage = perf_counter(), load_stage(name)
            tables, kept = stage.tables(order.settings), {t.table.name for t in order.record.tables}
            own_run = replace(run, saved=SavedWork(folder.path, name), kept=kept)
            batches = stage.count(order.settings, own_run)
            rows, done = writer.write([t for t in tables if t.name not in kept], batches)
            checking[name] = writer.database_thread.submit(_check, draft, name, order, tables, done)
            run.say(f"{name:<13} {rows:>11,} rows  {perf_counter() - start:5.1f} s")
        return {name: record.result() for name, record in checking.items()}


def _check(
    draft: Connection, name: str, order: Order, tables: Sequence[Table], done: Writing
) -> StageRecord:
    """Give a stage's tables their views and macros, run its checks, and complete its record."""
    by_name = {it.table.name: it for it in (*order.record.tables, *done.result())}
    written = [*(by_name.pop(table.name) for table in tables), *by_name.values()]  # and any held
    files = definitions(name, order.settings)
    for file in files:
        file.define(draft, [it.table for it in written])
    if failure := next(failed_checks(draft, name, done.result()), None):
        raise CheckError(f"{failure}; nothing was published")
    kinds, sql = {file.name: file.kind for file in files}, [file.text for file in files]
    return structs.replace(order.record, tables=written, definitions=kinds, sql=sql)
