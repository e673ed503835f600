"""Writes one stage's tables to a draft of the database, and their files beside it."""

from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import polars as pl

from oddsbook.answers.columns import Kind
from oddsbook.answers.frames import TYPES, LongIntegers
from oddsbook.stages.schema import Run, Stage, StageSettings, Table
from oddsbook.store.csv_file import CsvFile
from oddsbook.store.database import Connection, identifier, literal
from oddsbook.store.ddl import SQL_TYPES, create_table
from oddsbook.store.records import FileRecord, TableRecord, file_names

# DuckDB loads a few large batches much faster than many small ones.
BUFFER_BYTES = 100_000_000


def write_tables(
    connection: Connection, folder: Path, stage: Stage[Any], settings: StageSettings, run: Run
) -> list[TableRecord]:
    with ThreadPoolExecutor(max_workers=1) as aside:  # one thread keeps the rows in order
        writers = {
            t.name: TableWriter(connection, folder, t, aside) for t in stage.tables(settings)
        }
        for table, batch in stage.count(settings, run):
            writers[table.name].add(batch)
        # One width for the stage, so that padded digits compare across its tables.
        width = max((writer.integers.width for writer in writers.values()), default=0)
        return [writer.finish(width) for writer in writers.values()]


class ArrowStream:
    """Shows DuckDB a frame as a bare Arrow stream, which it can scan without pyarrow."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self.__arrow_c_stream__ = frame.__arrow_c_stream__


class TableWriter:
    """Streams rows to one table of the database, while a second thread writes its CSV.

    The type of a long integer is known only after the last row, so such rows wait on disk.
    """

    def __init__(self, connection: Connection, folder: Path, table: Table, aside: Executor) -> None:
        self.connection = connection
        self.table = table
        self.aside = aside
        csv, self.parquet = (folder / name for name in file_names(table.name))
        self.integers = LongIntegers(c.name for c in table.columns if c.kind is Kind.DIGITS)
        self.csv = CsvFile(csv, table, self.integers.lengths)
        self.waiting: list[Path] = []
        self.buffer: list[pl.DataFrame] = []
        self.buffered_bytes = 0.0
        self.appending: list[Future[None]] = []
        # A bound on any sum of each column of counts. Nobody adds up `out_of`.
        self.totals = {c.name: 0.0 for c in table.values if c.kind is Kind.BIGINT}
        self.totals.pop("out_of", None)
        if not self.integers.lengths:
            create_table(connection, table, padded=())

    def add(self, batch: pl.DataFrame) -> None:
        if batch.is_empty():
            return
        frame = pl.DataFrame(batch[c.name].cast(TYPES[c.kind]) for c in self.table.columns)
        for name in self.totals:
            self.totals[name] += float(frame[name].cast(pl.Float64).abs().sum())
        if self.integers.lengths:
            self.integers.see(frame)
            self.waiting.append(self.parquet.with_suffix(f".{len(self.waiting)}.arrow"))
            frame.write_ipc(self.waiting[-1], compat_level=pl.CompatLevel.newest())
        else:
            self._write(frame, frame.clone())

    def finish(self, width: int) -> TableRecord:
        if self.integers.lengths:
            create_table(self.connection, self.table, self.integers.padded)
            for frame in self._waiting_rows(width):
                self._write(self.integers.typed(frame, width), frame)
        csv = self.aside.submit(self.csv.finish)
        self._flush()
        files = {self.parquet.name: self._write_parquet(), self.csv.path.name: csv.result()}
        return TableRecord(
            self.table,
            self.csv.rows,
            dict(sorted(files.items())),
            self.integers.lengths,
            self.integers.padded,
        )

    def _waiting_rows(self, width: int) -> Iterator[pl.DataFrame]:
        """In slices that still fit the buffer once they are padded."""
        rows = 1 + BUFFER_BYTES // (1 + width * len(self.integers.padded))
        for path in self.waiting:
            frame = pl.read_ipc(path.read_bytes())
            path.unlink()
            yield from frame.iter_slices(rows)

    def _write(self, for_database: pl.DataFrame, for_csv: pl.DataFrame) -> None:
        self.appending.append(self.aside.submit(self.csv.append, for_csv))
        self.buffer.append(for_database)
        self.buffered_bytes += for_database.estimated_size()
        if self.buffered_bytes > BUFFER_BYTES:
            self._flush()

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

    def _write_parquet(self) -> FileRecord:
        """polars and pandas let a sum of BIGINTs wrap round, so a column that could is widened."""
        widened = {name for name, total in self.totals.items() if total >= 2**62}
        columns = ", ".join(
            f"{identifier(c.name)}::{SQL_TYPES[Kind.DIGITS]} as {identifier(c.name)}"
            if c.name in widened
            else identifier(c.name)
            for c in self.table.columns
        )
        self.connection.execute(
            f"copy (select {columns} from {identifier(self.table.name)})"
            f" to {literal(self.parquet.absolute())}"
            " (format parquet, compression zstd, compression_level 1)"
        )
        return FileRecord.of(self.parquet)
