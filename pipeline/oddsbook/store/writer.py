"""Writes one stage's tables to a draft of the database, and their files beside it."""

from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import polars as pl

from oddsbook.answers.columns import Kind
from oddsbook.progress import Track
from oddsbook.spreadsheet import as_text
from oddsbook.stages.schema import Stage, StageSettings, Table
from oddsbook.store.database import Connection, identifier, literal
from oddsbook.store.ddl import create_table
from oddsbook.store.records import FileRecord, TableRecord, file_names

# DuckDB loads a few large batches much faster than many small ones.
BUFFER_BYTES = 100_000_000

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
            _for_spreadsheets(frame, self.table).write_csv(csv, include_header=False)


def _for_spreadsheets(frame: pl.DataFrame, table: Table) -> pl.DataFrame:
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
