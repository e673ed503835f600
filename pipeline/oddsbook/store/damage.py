"""Finds what in a folder differs from the records of its build."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

from oddsbook.store import database, descriptor
from oddsbook.store.checks import failed_checks
from oddsbook.store.database import (
    Connection,
    DamagedError,
    catalog,
    identifier,
    open_tables,
    read_parquet,
)
from oddsbook.store.records import FileRecord, Records, StageRecord, TableRecord, read_records


def verify(folder: Path) -> list[str]:
    """A line for each thing in the folder that is damaged or fails a check."""
    described = descriptor.read(folder)
    if described.resources and not (folder / database.FILE).exists():
        return [f"{database.FILE} is missing", *_csv_faults(folder, described)]
    try:
        with open_tables(folder) as connection:
            records = read_records(database.frugally(connection))
            problems = list(chain(*damage(connection, folder, records).values()))
            for stage, record in records.items():
                problems += failed_checks(connection, stage, [r.table for r in record.tables])
    except DamagedError:
        return [f"{database.FILE} cannot be read", *_csv_faults(folder, described)]
    if not records:
        return [f"{database.FILE} holds no built stage", *_csv_faults(folder, described)]
    if not descriptor_matches(folder, records):
        problems.append(f"{descriptor.FILE} is missing, or differs from what was built")
    return problems


def _csv_faults(folder: Path, described: descriptor.Described) -> Iterator[str]:
    """Without the database, only the descriptor's hashes are left to go by."""
    for resource in described.resources:
        expected = FileRecord(resource.bytes, resource.hash.removeprefix("sha256:"))
        if fault := file_fault(folder / f"{resource.name}.csv", expected):
            yield fault


def descriptor_matches(folder: Path, records: Records) -> bool:
    path = folder / descriptor.FILE
    return path.is_file() and path.read_bytes() == descriptor.render(records)


def damage(connection: Connection, folder: Path, records: Records) -> dict[str, list[str]]:
    """For each damaged stage, what is wrong with it."""
    # Replacing a table, view or macro drops its comment.
    present = (
        {item for item, comment in catalog(connection).items() if comment} if records else set()
    )
    found = {
        stage: list(_stage_damage(connection, folder, record, present))
        for stage, record in records.items()
    }
    return {stage: lines for stage, lines in found.items() if lines}


def _stage_damage(
    connection: Connection, folder: Path, record: StageRecord, present: set[tuple[str, str]]
) -> Iterator[str]:
    for name, _ in sorted(record.objects - present):
        yield f"{name} is missing from the database, or was replaced"
    files = {folder / name: file for table in record.tables for name, file in table.files.items()}
    with ThreadPoolExecutor() as threads:
        faults = dict(zip(files, threads.map(file_fault, files, files.values()), strict=True))
    yield from filter(None, faults.values())
    for table in record.tables:
        name = table.table.name
        parquet = folder / f"{name}.parquet"
        comparable = (name, "table") in present and faults[parquet] is None
        if comparable and not _same_rows(connection, table, parquet):
            yield f"table {name} in the database differs from what was built"


def file_fault(path: Path, expected: FileRecord) -> str | None:
    if not path.is_file():
        return f"{path.name} is missing"
    return None if FileRecord.of(path) == expected else f"{path.name} differs from what was built"


def _same_rows(connection: Connection, record: TableRecord, parquet: Path) -> bool:
    """Compare a table with its Parquet file. The database has no hash: users may add to it."""
    digest = "select count(*), sum(hash(*columns(*))) from {}"
    table = identifier(record.table.name)
    columns = connection.sql(f"from {table}").columns
    if columns != [column.name for column in record.table.columns]:
        return False
    try:
        with database.plain_errors():
            stored = connection.execute(digest.format(table)).fetchall()
    except DamagedError:  # replacing this one table may mend it, and keep the user's in place
        return False
    typed = (f"{identifier(c.name)}::{record.sql_type(c)}" for c in record.table.columns)
    published = f"(select {', '.join(typed)} from {read_parquet(parquet)})"
    return stored == connection.execute(digest.format(published)).fetchall()
