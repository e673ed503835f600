"""Finished pieces of a slow stage's work, kept in the folder across kills and builds."""

import os
import zlib
from collections import UserDict
from pathlib import Path
from typing import Any

import msgspec

SUFFIX = ".saved-work"


class SavedWork(UserDict[str, Any]):
    """A dict with an append-only log: each line is a checksum, then a key and its value in JSON.

    A line that a kill cut short, or that was damaged later, fails its checksum and is passed over,
    so that piece of work is done again.
    """

    def __init__(self, folder: Path, stage: str) -> None:
        super().__init__()
        self.path = folder / f"{stage}{SUFFIX}"
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            checksum, _, entry = line.partition(b" ")
            if entry and checksum == _checksum(entry):
                self.data.update(msgspec.json.decode(entry))

    def __setitem__(self, key: str, value: Any) -> None:
        entry = msgspec.json.encode({key: value})
        with self.path.open("ab") as log:
            log.write(b"\n" + _checksum(entry) + b" " + entry)  # the newline ends any torn line
            log.flush()
            os.fsync(log.fileno())
        self.data.update(msgspec.json.decode(entry))  # as a later build will read it


def _checksum(entry: bytes) -> bytes:
    return b"%08x" % zlib.crc32(entry)
