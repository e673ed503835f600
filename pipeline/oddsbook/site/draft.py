"""What a page may use while the site is being written."""

import gzip
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from oddsbook.site import calculators
from oddsbook.site.calculators.question import Question
from oddsbook.store.database import open_tables
from oddsbook.store.records import Records

PACKAGE = Path(str(files("oddsbook")))
DOCS = Path(str(files("oddsbook.docs")))
DOWNLOADS = "downloads"

Context = Mapping[str, object]


@dataclass(frozen=True)
class Draft:
    root: Path
    records: Records

    @cached_property
    def app(self) -> str:
        """The folder of scripts and rows. It is named for all that goes into the site, so that no
        cache can give a page the files of another build."""
        digest = hashlib.sha256(msgspec.json.encode(self.records))
        for path in sorted([*PACKAGE.rglob("*"), *DOCS.rglob("*.md")]):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
        return f"app/{digest.hexdigest()[:12]}"

    def rows(self, query: str) -> list[dict[str, Any]]:
        with open_tables(self.root / DOWNLOADS) as connection:
            names = [name for name, *_ in connection.execute(query).description]
            return [dict(zip(names, row, strict=True)) for row in connection.fetchall()]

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

    def write_data(self, name: str, content: object) -> None:
        """Gzipped JSON for a page's script.

        The name does not end in .gz, which some hosts would unpack on the way and some not.
        """
        text = msgspec.json.encode(content, enc_hook=_by_column)
        self.file(f"{self.app}/data/{name}.bin").write_bytes(gzip.compress(text, 5, mtime=0))

    def calculator(
        self, name: str, stored: Sequence[Mapping[str, str]] = (), house: Mapping[str, Any] = {}
    ) -> dict[str, object]:
        """What `static/calculator.js` needs. The `stored` questions are answered now, so that they
        need no engine. `house` is what the config adds to the game, such as a roster."""
        for number, fields in enumerate(stored):
            reply = calculators.reply_to(name, Question(fields, house))
            self.write_data(f"{name}/stored-{number}", reply)
        return {"calculator": name, "stored": stored, "house": house}


def _by_column(frame: pl.DataFrame) -> dict[str, list[Any]]:
    """Exact integers go as text, since JavaScript would round them."""
    exact = pl.Int64, pl.Decimal
    return {it.name: (it.cast(str) if it.dtype in exact else it).to_list() for it in frame}
