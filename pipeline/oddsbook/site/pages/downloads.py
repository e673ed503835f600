"""The downloads page, and the files that it offers."""

import base64
import gzip
import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import metadata
from pathlib import Path

import polars as pl
from msgspec.structs import replace

from oddsbook import __version__
from oddsbook.answers.columns import Kind
from oddsbook.site.draft import DOCS, DOWNLOADS, PACKAGE, Context, Draft
from oddsbook.site.runtime import write_zip
from oddsbook.stages import load_stage
from oddsbook.store import database, descriptor, records
from oddsbook.store.records import SMALL_CSV_BYTES, FileRecord, TableRecord, all_tables, file_names
from oddsbook.store.sql_files import SQL

WHEEL = f"oddsbook-{__version__}-py3-none-any.whl"
WHEEL_FORMAT = "Wheel-Version: 1.0\nGenerator: oddsbook\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
SPREADSHEET_ROWS = 1_048_576
SPREADSHEET_DIGITS = 15
SAMPLE_ROWS = 4
CHECKSUMS = "SHA256SUMS"
GZIP_LEVEL = 1  # higher levels take far longer, to save a tenth


def totals(draft: Draft) -> Context:
    tables = all_tables(draft.records)
    return {"tables": len(tables), "rows": sum(table.rows for table in tables)}


def downloads(draft: Draft) -> Context:
    folder = draft.root / DOWNLOADS
    with ThreadPoolExecutor() as threads:
        pack = partial(threads.map, partial(_packed, folder))
        built = {name: replace(it, tables=[*pack(it.tables)]) for name, it in draft.records.items()}
    tables = all_tables(built)
    (folder / descriptor.FILE).write_bytes(descriptor.render(built))
    _write_wheel(folder)
    whole = {name: FileRecord.of(folder / name) for name in (database.FILE, descriptor.FILE, WHEEL)}
    _write_checksums(folder, whole | records.all_files(tables))
    if pools := {path.name: FileRecord.of(path) for path in draft.root.glob("pools/*.csv")}:
        _write_checksums(draft.root / "pools", pools)
    return {
        "whole": whole | {CHECKSUMS: FileRecord.of(folder / CHECKSUMS)},
        "records": built,
        "load_stage": load_stage,
        "example": min(tables, key=lambda it: (not it.rows, it.table.name != "dice_sums")),
        "sample": partial(_sample, draft),
        "long_columns": {record.table.name: _long_columns(draft, record) for record in tables},
        "pools": sorted(pools),
        "spreadsheet_rows": SPREADSHEET_ROWS,
    }


def command(draft: Draft) -> Context:
    python = metadata.metadata("oddsbook")["Requires-Python"].lstrip(">=")
    size = (draft.root / DOWNLOADS / WHEEL).stat().st_size
    return {"wheel": WHEEL, "size": size, "python": python}


def _write_checksums(folder: Path, files: dict[str, FileRecord]) -> None:
    lines = (f"{file.sha256}  {name}\n" for name, file in sorted(files.items()))
    (folder / CHECKSUMS).write_text("".join(lines), encoding="utf-8")


def offered(record: TableRecord) -> tuple[str, str]:
    """The names of a table's files among the downloads. A large CSV is compressed."""
    csv, parquet = file_names(record.table.name)
    return csv if record.files[csv].bytes < SMALL_CSV_BYTES else f"{csv}.gz", parquet


def _packed(folder: Path, record: TableRecord) -> TableRecord:
    csv, parquet = file_names(record.table.name)
    if csv in offered(record):
        return record
    packed = folder / f"{csv}.gz"
    with (folder / csv).open("rb") as plain, gzip.GzipFile(packed, "wb", GZIP_LEVEL, mtime=0) as it:
        shutil.copyfileobj(plain, it)
    (folder / csv).unlink()
    files = {packed.name: FileRecord.of(packed), parquet: record.files[parquet]}
    return replace(record, files=files)


def _sample(draft: Draft, record: TableRecord) -> list[tuple[object, ...]]:
    """Rows from the middle, as a table starts with its dullest."""
    start = max(0, record.rows - SAMPLE_ROWS) // 2
    return draft.scan(record.table.name).slice(start, SAMPLE_ROWS).collect().rows()


def _long_columns(draft: Draft, record: TableRecord) -> list[str]:
    """The columns that hold more digits than a spreadsheet's numbers do."""
    wide = [column.name for column in record.table.columns if column.kind is Kind.BIGINT]
    largest = draft.scan(record.table.name).select(pl.col(wide).abs().max())
    digits = {it.name: len(str(it.item())) for it in largest.collect(engine="streaming")}
    return [name for name, most in (digits | record.digits).items() if most > SPREADSHEET_DIGITS]


def _write_wheel(folder: Path) -> None:
    """Pack the installed oddsbook. A build tool would need the source folder, which it may lack."""
    contents = {}
    for package, root in ("oddsbook", PACKAGE), ("oddsbook/docs", DOCS), ("oddsbook/sql", SQL):
        for path in filter(Path.is_file, root.rglob("*")):
            parts = path.relative_to(root).parts
            if not any(it.startswith((".", "__pycache__")) for it in parts):
                contents["/".join([package, *parts])] = path.read_bytes()
    contents = dict(sorted(contents.items()))
    info = f"oddsbook-{__version__}.dist-info"
    contents |= {f"{info}/{name}": text.encode() for name, text in _dist_info().items()}
    lines = "".join(f"{name},sha256={_hash(it)},{len(it)}\n" for name, it in contents.items())
    write_zip(folder / WHEEL, contents | {f"{info}/RECORD": f"{lines}{info}/RECORD,,\n".encode()})


def _dist_info() -> dict[str, str]:
    """As installed. An editable install may be an egg, whose metadata has another name."""
    read = metadata.distribution("oddsbook").read_text
    return {
        "METADATA": read("METADATA") or read("PKG-INFO") or "",
        "WHEEL": WHEEL_FORMAT,
        "entry_points.txt": read("entry_points.txt") or "",
    }


def _hash(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
