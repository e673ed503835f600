"""Writes tables to a draft of the database, and their files beside it.

Counting is Python's work, and writing is DuckDB's and polars', so they share two cores well. The
caller's thread counts, one more writes the CSVs, and a third alone touches the database.
"""

import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import polars as pl

from oddsbook.answers.columns import DECIMAL_DIGITS, Kind
from oddsbook.answers.frames import TYPES, LongIntegers
from oddsbook.spreadsheet import as_text, marks
from oddsbook.stages.schema import Batch, Table
from oddsbook.store.database import Connection, create_table, identifier, literal
from oddsbook.store.records import FileRecord, TableRecord, file_names

# What one stage may hold in memory. DuckDB loads a few large batches much faster than many small.
BUFFER_BYTES = 100_000_000
# Rows with long integers are held as digits, again with their final type, and in part for the CSV.
LONG_INTEGER_COPIES = 2.5
# DuckDB needs the interpreter's lock many times a query, and would wait 5 ms for it each time.
SWITCH_SECONDS = 0.0002
SNIFFED_ROWS = 20_000  # DuckDB decides from the first 20,480 lines whether a file uses quotes
_QUOTED = '^$|[,"\r\n]'  # empty text is in quotes too, to tell it from a null


@dataclass(frozen=True)
class Writer:
    connection: Connection
    folder: Path
    database_thread: Executor
    csv_thread: Executor

    def write(
        self, tables: Sequence[Table], batches: Iterable[Batch]
    ) -> tuple[int, Future[list[TableRecord]]]:
        """Take all the rows of a stage, and return their number while the last are written."""
        writers: dict[str, _TableWriter] = {}
        rows = 0
        for table, batch in batches:
            rows += batch.height
            if table.name not in writers:
                writers[table.name] = _TableWriter(self, table)
            writers[table.name].add(batch)
            if sum(writer.buffered_bytes for writer in writers.values()) > BUFFER_BYTES:
                fullest = max(writers.values(), key=lambda writer: writer.buffered_bytes)
                self.database_thread.submit(fullest.flush).result()
        every = [writers.get(table.name) or _TableWriter(self, table) for table in tables]
        return rows, self.database_thread.submit(_finish, every)


@contextmanager
def writing(connection: Connection, folder: Path) -> Iterator[Writer]:
    """Whatever is unfinished at the end of the block is abandoned."""
    usual = sys.getswitchinterval()
    with ThreadPoolExecutor(1) as database_thread, ThreadPoolExecutor(1) as csv_thread:
        try:
            sys.setswitchinterval(SWITCH_SECONDS)
            yield Writer(connection, folder, database_thread, csv_thread)
        finally:
            sys.setswitchinterval(usual)
            for thread in database_thread, csv_thread:
                thread.shutdown(wait=False, cancel_futures=True)
            connection.interrupt()


def _finish(writers: Sequence["_TableWriter"]) -> list[TableRecord]:
    # One width for the stage, so that padded digits compare across its tables.
    shared = max((w.longest_integer() for w in writers if not w.table.fingerprint), default=0)
    return [w.finish(w.longest_integer() if w.table.fingerprint else shared) for w in writers]


class _TableWriter:
    """Streams rows to one table and its CSV.

    The type of a long integer is known only after the last row, so such rows wait, on disk if
    they are many.
    """

    def __init__(self, writer: Writer, table: Table) -> None:
        self.connection, self.csv_thread, self.table = writer.connection, writer.csv_thread, table
        csv, self.parquet = (writer.folder / name for name in file_names(table.name))
        self.integers = LongIntegers(c.name for c in table.columns if c.kind is Kind.DIGITS)
        self.csv = _CsvFile(csv, table, self.integers.lengths)
        self.must_wait = bool(self.integers.lengths)
        self.is_created = False
        self.buffer: list[pl.DataFrame] = []
        self.buffered_bytes = 0.0
        self.on_disk: list[Path] = []
        self.appending: list[Future[None]] = []
        # A bound on any sum of each column of counts. Nobody adds up `out_of`.
        self.totals = {c.name: 0.0 for c in table.values if c.kind is Kind.BIGINT}
        self.totals.pop("out_of", None)

    def add(self, batch: pl.DataFrame) -> None:
        if batch.is_empty():
            return
        frame = pl.DataFrame(batch[c.name].cast(TYPES[c.kind]) for c in self.table.columns)
        self.buffer.append(frame)
        copies = LONG_INTEGER_COPIES if self.must_wait else 1
        self.buffered_bytes += copies * frame.estimated_size()
        if not self.must_wait:
            self._append_to_csv(frame)

    def flush(self) -> None:
        frame = self._take_buffer()
        if self.must_wait:
            self.integers.see(frame)
            self.on_disk.append(self.parquet.with_suffix(f".{len(self.on_disk)}.arrow"))
            frame.write_ipc(self.on_disk[-1], compat_level=pl.CompatLevel.newest())
        else:
            self._insert(frame)

    def longest_integer(self) -> int:
        if self.must_wait and self.buffer:
            self.integers.see(pl.concat(self.buffer))
        return self.integers.width

    def finish(self, width: int) -> TableRecord:
        self._create()
        for frame in self._remaining_rows(width):
            if self.must_wait:
                self._append_to_csv(frame)
            self._insert(self.integers.typed(frame, width))
        csv = self.csv_thread.submit(self.csv.finish)
        parquet = self._write_parquet()
        files = {self.csv.path.name: csv.result(), self.parquet.name: parquet}
        digits, padded = self.integers.lengths, self.integers.padded
        return TableRecord(self.table, self.csv.rows, files, digits, padded)

    def _take_buffer(self) -> pl.DataFrame:
        frames, self.buffer, self.buffered_bytes = self.buffer, [], 0
        return pl.concat(frames, rechunk=False)

    def _remaining_rows(self, width: int) -> Iterator[pl.DataFrame]:
        """In slices that still fit the buffer once they are padded."""
        rows = 1 + BUFFER_BYTES // (1 + width * len(self.integers.padded))
        for path in self.on_disk:
            yield from pl.read_ipc(path.read_bytes()).iter_slices(rows)
            path.unlink()
        if self.buffer:
            yield from self._take_buffer().iter_slices(rows)

    def _append_to_csv(self, frame: pl.DataFrame) -> None:
        self.appending.append(self.csv_thread.submit(self.csv.append, frame.clone()))

    def _create(self) -> None:
        if not self.is_created:
            create_table(self.connection, self.table, self.integers.padded)
            self.is_created = True

    def _insert(self, frame: pl.DataFrame) -> None:
        self._create()
        for name in self.totals:
            self.totals[name] += float(frame[name].cast(pl.Float64).abs().sum())
        # As a bare Arrow stream, which DuckDB can scan without pyarrow.
        stream = SimpleNamespace(__arrow_c_stream__=frame.__arrow_c_stream__)
        self.connection.register("next rows", stream)
        self.connection.execute(f'insert into {identifier(self.table.name)} from "next rows"')
        self.connection.unregister("next rows")
        while self.appending:  # so that the CSV cannot fall behind and hold rows in memory
            self.appending.pop().result()

    def _write_parquet(self) -> FileRecord:
        """polars and pandas let a sum of BIGINTs wrap round, so a column that could is widened."""
        wide = [identifier(name) for name, total in self.totals.items() if total >= 2**62]
        casts = ", ".join(f"{name}::decimal({DECIMAL_DIGITS}, 0) as {name}" for name in wide)
        columns = f"* replace ({casts})" if casts else "*"
        self.connection.execute(
            f"copy (select {columns} from {identifier(self.table.name)})"
            f" to {literal(self.parquet.absolute())}"
            " (format parquet, compression zstd, compression_level 1)"
        )
        return FileRecord.of(self.parquet)


class _CsvFile:
    """A CSV that polars, pandas, DuckDB and spreadsheets open with no options."""

    def __init__(self, path: Path, table: Table, digits: Mapping[str, int]) -> None:
        self.path = path
        self.names = [column.name for column in table.columns]
        self.texts = [column.name for column in table.columns if column.kind is Kind.TEXT]
        self.digits = digits
        self.rows = 0
        self.first_quoted_row: int | None = None
        path.write_bytes(f"{','.join(self.names)}\n".encode())

    def append(self, frame: pl.DataFrame) -> None:
        texts = [self._as_text(frame[name]) for name in self.texts]
        integers = [_marked(frame[name], longest) for name, longest in self.digits.items()]
        with self.path.open("ab") as file:
            frame.with_columns(*texts, *integers).write_csv(file, include_header=False)
        self.rows += frame.height

    def finish(self) -> FileRecord:
        if (self.first_quoted_row or 0) > SNIFFED_ROWS:
            self._quote_the_header()
        return FileRecord.of(self.path)

    def _as_text(self, column: pl.Series) -> pl.Series:
        texts = column.unique().drop_nulls()
        if self.first_quoted_row is None and texts.str.contains(_QUOTED).any():
            self.first_quoted_row = self.rows + column.str.contains(_QUOTED).arg_true()[0]
        marked = {text: safe for text in texts if (safe := as_text(text)) != text}
        return column.replace(marked) if marked else column

    def _quote_the_header(self) -> None:
        with self.path.open("rb") as unquoted:
            self.path.unlink()
            unquoted.readline()
            with self.path.open("wb") as quoted:
                quoted.write(",".join(f'"{name}"' for name in self.names).encode() + b"\n")
                shutil.copyfileobj(unquoted, quoted)


def _marked(digits: pl.Series, longest: int) -> pl.Series:
    before, after = marks(longest)
    return (before + digits + after).alias(digits.name) if before or after else digits
