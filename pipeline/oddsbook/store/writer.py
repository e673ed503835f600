"""Writes one stage's tables, views and macros to a draft of the database, and its files beside."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import polars as pl

from oddsbook.progress import Track
from oddsbook.spreadsheet import as_text
from oddsbook.stages.schema import Kind, Stage, StageSettings, Table
from oddsbook.store.database import Connection, identifier, literal
from oddsbook.store.records import FileRecord, TableRecord, file_names
from oddsbook.store.sql_files import SqlFile

# DuckDB loads a few large batches much faster than many small ones.
BUFFER_BYTES = 100_000_000

SQL_TYPES = {
    Kind.INTEGER: "INTEGER",
    Kind.BIGINT: "BIGINT",
    Kind.DIGITS: "VARCHAR",
    Kind.DOUBLE: "DOUBLE",
    Kind.TEXT: "VARCHAR",
    Kind.BOOLEAN: "BOOLEAN",
}
_FRAME_TYPES: dict[Kind, type[pl.DataType]] = {
    Kind.INTEGER: pl.Int32,
    Kind.BIGINT: pl.Int64,
    Kind.DIGITS: pl.String,
    Kind.DOUBLE: pl.Float64,
    Kind.TEXT: pl.String,
    Kind.BOOLEAN: pl.Boolean,
}


class ArrowStream:
    """Shows DuckDB a frame as a bare Arrow stream, which it can scan without pyarrow."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self.__arrow_c_stream__ = frame.__arrow_c_stream__


class TableWriter:
    """Streams rows to one table of the database, while a second thread writes its CSV."""

    def __init__(self, connection: Connection, folder: Path, table: Table, aside: Executor) -> None:
        self.connection = connection
        self.table = table
        self.aside = aside
        self.csv, self.parquet = (folder / name for name in file_names(table.name))
        self.types = pl.Schema({c.name: _FRAME_TYPES[c.kind] for c in table.columns})
        self.buffer: list[pl.DataFrame] = []
        self.appending: list[Future[None]] = []
        self.buffered_bytes = 0.0
        self.rows = 0
        create_table(connection, table)
        self.csv.write_bytes(pl.DataFrame(schema=self.types).write_csv().encode())

    def add(self, batch: pl.DataFrame) -> None:
        if batch.is_empty():
            return
        frame = pl.DataFrame(batch[name].cast(kind) for name, kind in self.types.items())
        self.appending.append(self.aside.submit(self._append_to_csv, frame.clone()))
        self.buffer.append(frame)
        self.buffered_bytes += frame.estimated_size()
        self.rows += frame.height
        if self.buffered_bytes > BUFFER_BYTES:
            self._flush()

    def finish(self) -> TableRecord:
        csv = self.aside.submit(FileRecord.of, self.csv)
        self._flush()
        self.connection.execute(
            f"copy {identifier(self.table.name)} to {literal(self.parquet.absolute())}"
            " (format parquet, compression zstd, compression_level 1)"
        )
        files = {self.csv.name: csv.result(), self.parquet.name: FileRecord.of(self.parquet)}
        return TableRecord(self.table, self.rows, files)

    def _flush(self) -> None:
        if self.buffer:
            self.connection.register(
                "next rows", ArrowStream(pl.concat(self.buffer, rechunk=False))
            )
            self.connection.execute(f'insert into {identifier(self.table.name)} from "next rows"')
            self.connection.unregister("next rows")
        for append in self.appending:
            append.result()
        self.buffer, self.appending, self.buffered_bytes = [], [], 0

    def _append_to_csv(self, frame: pl.DataFrame) -> None:
        with self.csv.open("ab") as csv:
            for_spreadsheets(frame, self.table).write_csv(csv, include_header=False)


def for_spreadsheets(frame: pl.DataFrame, table: Table) -> pl.DataFrame:
    for name in (column.name for column in table.columns if column.kind is Kind.TEXT):
        texts = frame[name].unique().drop_nulls()
        if marked := {text: safe for text in texts if (safe := as_text(text)) != text}:
            frame = frame.with_columns(frame[name].replace(marked))
    return frame


def write_tables(
    connection: Connection, folder: Path, stage: Stage[Any], settings: StageSettings, track: Track
) -> list[TableRecord]:
    with ThreadPoolExecutor(max_workers=1) as aside:  # one thread keeps the rows in order
        writers = {
            t.name: TableWriter(connection, folder, t, aside) for t in stage.tables(settings)
        }
        for table, batch in stage.count(settings, track):
            writers[table.name].add(batch)
        return [writer.finish() for writer in writers.values()]


def define(connection: Connection, file: SqlFile, tables: Sequence[Table]) -> None:
    """Create a view or macro. A view's columns mean what they mean in the stage's tables."""
    connection.execute(file.text)
    connection.execute(f"comment on {file.kind} {file.name} is {literal(file.meaning)}")
    if file.kind == "view":
        inherited = {c.name: c.meaning for table in reversed(tables) for c in table.columns}
        meanings = inherited | file.column_meanings
        for column in connection.view(file.name).columns:
            connection.execute(_comment_on(file.name, column, meanings[column]))


def create_table(connection: Connection, table: Table) -> None:
    # No PRIMARY KEY: its index costs more than the whole stage. A check proves the key instead.
    name = identifier(table.name)
    columns = ", ".join(
        f"{identifier(c.name)} {SQL_TYPES[c.kind]} {'' if c.nullable else 'not null'}"
        for c in table.columns
    )
    statements = [
        f"create table {name} ({columns})",
        f"comment on table {name} is {literal(table.meaning)}",
        *(_comment_on(table.name, c.name, c.meaning) for c in table.columns),
    ]
    connection.execute(f"begin; {'; '.join(statements)}; commit")


def _comment_on(relation: str, column: str, meaning: str) -> str:
    return f"comment on column {identifier(relation)}.{identifier(column)} is {literal(meaning)}"
