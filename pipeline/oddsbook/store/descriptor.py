"""`datapackage.json`: the Frictionless description of the CSVs.

It is committed, so it holds only what is the same on every machine.
"""

import re
from pathlib import Path
from typing import Annotated, Any

import msgspec

from oddsbook.answers.columns import Column, Kind
from oddsbook.spreadsheet import marks
from oddsbook.store import records
from oddsbook.store.records import FORMAT_VERSION, FileRecord, Records, StageRecord, TableRecord

FILE = "datapackage.json"

# Every other kind is an integer.
_TYPES = {Kind.DOUBLE: "number", Kind.TEXT: "string", Kind.BOOLEAN: "boolean"}


def render(built: Records) -> bytes:
    respelled = {stage: record.respelled for stage, record in built.items() if record.respelled}
    held = {stage: record.held for stage, record in built.items() if record.held}
    package = {
        "name": "oddsbook",
        "title": "Exact odds for tabletop dice",
        "profile": "tabular-data-package",
        "format_version": FORMAT_VERSION,
        "config": {stage: record.settings for stage, record in built.items()},
        "given": {stage: record.given for stage, record in built.items() if record.given},
        **({"respelled": respelled} if respelled else {}),
        **({"held": held} if held else {}),
        "resources": [_resource(stage, table) for stage in built for table in built[stage].tables],
    }
    return msgspec.json.format(msgspec.json.encode(package)) + b"\n"


def matches(folder: Path, built: Records) -> bool:
    return (folder / FILE).is_file() and (folder / FILE).read_bytes() == render(built)


def _resource(stage: str, record: TableRecord) -> dict[str, object]:
    table = record.table
    path, csv = next((name, file) for name, file in record.files.items() if ".csv" in name)
    return {
        "name": table.name,
        "description": table.meaning,
        "stage": stage,
        "profile": "tabular-data-resource",
        "path": path,
        "format": "csv",
        "mediatype": "text/csv",
        **({"compression": "gz"} if path.endswith(".gz") else {}),
        "encoding": "utf-8",
        "dialect": {"delimiter": ",", "skipInitialSpace": False},
        "rows": record.rows,
        "bytes": csv.bytes,
        "hash": f"sha256:{csv.sha256}",
        "schema": {
            "fields": [_field(column, record) for column in table.columns],
            **({"primaryKey": [column.name for column in table.key]} if table.key else {}),
        },
    }


def _field(column: Column, record: TableRecord) -> dict[str, object]:
    kind = _TYPES.get(column.kind, "integer")
    field: dict[str, object] = {"name": column.name, "type": kind, "description": column.meaning}
    before, after = marks(record.digits.get(column.name, 0))
    if not before and not after:
        return field
    # If it were declared a number, most readers that use a descriptor would round it.
    pattern = f"{before}-?[0-9]+{re.escape(after)}"
    return {**field, "type": "string", "constraints": {"pattern": pattern}}


class Resource(msgspec.Struct):
    name: Annotated[str, msgspec.Meta(pattern=r"^\w+\Z")]
    stage: str
    bytes: int
    hash: str


class Described(msgspec.Struct):
    """What a folder without its database, such as a fresh clone, still says about itself."""

    format_version: int = FORMAT_VERSION
    config: dict[str, dict[str, Any]] = {}
    given: dict[str, dict[str, str]] = {}
    respelled: dict[str, dict[str, records.Respelling]] = {}
    held: dict[str, dict[str, Any]] = {}
    resources: list[Resource] = []

    @property
    def files(self) -> dict[str, FileRecord]:
        hashes = ((it, it.hash.removeprefix("sha256:")) for it in self.resources)
        return {f"{it.name}.csv": FileRecord(it.bytes, sha256) for it, sha256 in hashes}

    def record(self, stage: str) -> StageRecord:
        """As much as it knows of a stage's record, which is the settings."""
        known = {
            "settings": self.config.get(stage, {}),
            "given": self.given.get(stage, {}),
            "respelled": self.respelled.get(stage, {}),
            "held": self.held.get(stage, {}),
            "format_version": self.format_version,
        }
        return records.decoded(stage, known)


def read(folder: Path) -> Described:
    try:
        described = msgspec.json.decode((folder / FILE).read_bytes(), type=Described)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return Described()
    records.check_format(described.format_version)
    return described
