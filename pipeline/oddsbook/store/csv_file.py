"""Writes a table as a CSV that polars, pandas, DuckDB and spreadsheets open with no options."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from oddsbook.answers.columns import Kind
from oddsbook.spreadsheet import as_text, marks
from oddsbook.stages.schema import Table
from oddsbook.store.records import FileRecord

SNIFFED_ROWS = 20_000  # DuckDB decides from the first 20,480 lines whether a file uses quotes
_QUOTED = '^$|[,"\r\n]'  # empty text is in quotes too, to tell it from a null


class CsvFile:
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
