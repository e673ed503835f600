"""What a page is, and what it may use while the site is being written."""

import gzip
import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from oddsbook.store.database import Connection
from oddsbook.store.records import Records

DOWNLOADS = "downloads"

Context = Mapping[str, object]


@dataclass(frozen=True)
class Draft:
    root: Path
    connection: Connection
    records: Records

    @cached_property
    def data_folder(self) -> str:
        """Named for the tables, so that no page is given the cached rows of another build."""
        return f"data/{hashlib.sha256(msgspec.json.encode(self.records)).hexdigest()[:8]}"

    def rows(self, query: str) -> list[dict[str, Any]]:
        result = self.connection.execute(query)
        names = [name for name, *_ in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def scan(self, table: str) -> pl.LazyFrame:
        path = self.root / DOWNLOADS / f"{table}.parquet"
        return pl.scan_parquet(path, glob=False, hive_partitioning=False)

    def parts(self, table: str, *key: str) -> Iterator[tuple[tuple[Any, ...], pl.DataFrame]]:
        """A table's rows for each value of the first columns of its key, read in one pass."""
        pieces = (
            piece
            for batch in self.scan(table).collect_batches()
            for piece in batch.partition_by(key, as_dict=True).items()
        )
        for values, alike in groupby(pieces, itemgetter(0)):
            yield values, pl.concat(frame for _, frame in alike)

    def file(self, name: str) -> Path:
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write_data(self, name: str, frame: pl.DataFrame) -> None:
        """Rows for a page's script: gzipped JSON, column by column, with exact integers as text.

        The name does not end in .gz, which some hosts would unpack on the way and some not.
        """
        columns = frame.cast({pl.Int64: pl.String}).select(pl.all().implode()).write_ndjson()
        packed = gzip.compress(columns.encode(), compresslevel=5, mtime=0)
        self.file(f"{self.data_folder}/{name}.bin").write_bytes(packed)


@dataclass(frozen=True)
class Page:
    """A template, and the function that gathers its figures and writes the files it loads."""

    file: str
    title: str
    summary: str
    stages: frozenset[str]  # it appears if any of these is built, or if there are none
    prepare: Callable[[Draft], Context]
