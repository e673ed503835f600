"""Changes a published folder without ever leaving a file in it half written.

All work happens in a scratch folder, on a copy of the database, so the user's own tables come
along untouched. Finished files are then renamed into place. The rename of the database is the
commit: after a kill, the next build discards the files if it had not happened, or else moves them.
"""

import os
import shutil
import zlib
from collections import UserDict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from oddsbook.errors import InputError
from oddsbook.progress import Say
from oddsbook.store import database, descriptor, records
from oddsbook.store.checks import damage
from oddsbook.store.database import Connection, DamagedError, identifier, interrupts
from oddsbook.store.records import FileRecord, Records, StageRecord, all_files, all_tables

LOCK = ".oddsbook-lock"
SCRATCH = ".oddsbook-scratch"
READY = ".oddsbook-ready"  # the scratch folder, once all that it holds is to be published
SAVED_WORK = ".saved-work"  # after the name of a stage


class Folder:
    """A folder that this process alone may change. Get one from `locked`."""

    def __init__(self, path: Path, say: Say, held: ExitStack) -> None:
        self.path = path
        self.scratch = path / SCRATCH
        self.database = path / database.FILE
        self._log = path / f"{database.FILE}.wal"
        self.say = say
        self.held = held
        self.described = descriptor.read(path)
        self.records: Records = {}
        self.objects: list[database.Object] = []  # its tables, views and macros
        self.catalog: database.Catalog = {}
        # While this stays open, no other program can write what the copy would then lose.
        self.current: Connection | None = None
        self.left_behind: list[str] = []  # what of the user's the draft does not have
        if self.database.is_symlink():
            raise InputError(f"{self.database} is a link, which a build would cut: link its folder")
        try:
            if self.database.exists():
                self._open()
        except DamagedError:
            self.give_up_database()

    def last_built(self, stage: str) -> StageRecord:
        """How a stage was built. Without a database, the descriptor still has its settings."""
        return self.records.get(stage) or self.described.record(stage)

    @cached_property
    def damage(self) -> dict[str, list[str]]:
        return damage(self.current, self.path, self.records, self.catalog) if self.current else {}

    def our_objects(self) -> set[tuple[str, str]]:
        return {item for record in self.records.values() for item in record.objects}

    def our_tables(self) -> dict[str, str]:
        """The stage of each table whose files are ours."""
        built = {t.table.name: stage for stage, it in self.records.items() for t in it.tables}
        return {it.name: it.stage for it in self.described.resources} | built

    @contextmanager
    def draft(self, without: Records) -> Iterator[Connection]:
        """A writable copy of the database, less what these records list."""
        path = self.scratch / database.FILE
        if self.current is not None:
            self._copy_database(path)
        with database.create(path) as connection:
            if ours := {item for record in without.values() for item in record.objects}:
                for name, kind in ours & self.catalog.keys():
                    connection.execute(f"drop {kind} {identifier(name)}")
                connection.execute("checkpoint")  # frees their blocks, so the file does not grow
            yield connection
            connection.execute("checkpoint")  # closing would too, but hides a full disk

    def publish(self, removing: Collection[str] = ()) -> None:
        """Move all that is in the scratch folder into place, with no stop for Ctrl-C."""
        if self.current is None and self.database.exists():
            raise InputError(f"another program created {self.database} meanwhile: build again")
        self._set_aside({*removing, *(file.name for file in self.scratch.iterdir())})
        with interrupts(wait=True):
            for name in removing:
                (self.path / name).unlink(missing_ok=True)
            draft = self.scratch.rename(self.path / READY) / database.FILE
            if draft.exists():
                draft.replace(self.database)
            _settle(self.path)

    def give_up_database(self) -> None:
        """Keep a damaged database under another name: the user's tables may yet be rescued."""
        self.held.close()
        self.current, self.left_behind = None, []
        self.records, self.objects, self.catalog, self.damage = {}, [], {}, {}
        shutil.rmtree(self.scratch)
        self.scratch.mkdir()
        aside = _unused_name(self.database, "damaged")
        if self._log.exists():
            self._log.rename(f"{aside}.wal")
        self.database.rename(aside)
        self.say(f"{self.database} cannot be read; it is kept as {aside.name}")

    def _set_aside(self, going: Collection[str]) -> None:
        """Keep a copy of the user's work, wherever it is about to be replaced or removed."""
        if self.left_behind:
            aside = _unused_name(self.database, "before")
            self._copy_database(self.scratch / aside.name).replace(aside)
            for what in self.left_behind:
                self.say(f"{what} is kept in {aside}")
        # The descriptor counts too, as a `git pull` brings new CSVs with their new hashes.
        built = *self.described.files.values(), *all_files(all_tables(self.records)).values()
        for csv in (self.path / name for name in sorted(going) if name.endswith(".csv")):
            if csv.is_file() and FileRecord.of(csv) not in built:
                aside = shutil.copyfile(csv, _unused_name(csv, "before"))
                self.say(f"your version of {csv.name} is kept as {aside.name}")

    def _open(self) -> None:
        if self._log.exists():
            # A client left changes in the log. Opening to write folds them into the file.
            with database.connect(self.database, writable=True) as connection:
                connection.execute("checkpoint")
        self.current = self.held.enter_context(database.connect(self.database))
        self.records = records.read_records(database.frugally(self.current))
        self.objects = database.objects(self.current)
        self.catalog = database.catalog(self.current, self.objects)

    def _copy_database(self, path: Path) -> Path:
        # Closing any handle on a file would drop DuckDB's lock on it, so this one stays open.
        original = self.held.enter_context(self.database.open("rb"))
        with path.open("wb") as copy:
            shutil.copyfileobj(original, copy)
        shutil.copymode(self.database, path)
        return path


def _unused_name(path: Path, why: str) -> Path:
    names = (path.with_stem(f"{path.stem}.{why}-{number}") for number in count(1))
    return next(name for name in names if not name.exists())


def _settle(path: Path) -> None:
    """Finish publishing if the database has been moved, and otherwise call it off."""
    ready = path / READY
    if ready.is_dir():
        is_committed = not (ready / database.FILE).exists()
        for file in sorted(ready.iterdir(), key=lambda file: file.name == database.FILE):
            if is_committed:
                file.replace(path / file.name)
            else:
                file.unlink()  # the database last, as it marks the rest as uncommitted
        ready.rmdir()


@contextmanager
def locked(path: Path, say: Say) -> Iterator[Folder]:
    with scratch_in(path, say), database.plain_errors(), ExitStack() as held:
        _settle(path)
        try:
            yield Folder(path, say, held)
        finally:
            _settle(path)


@contextmanager
def scratch_in(path: Path, say: Say) -> Iterator[Path]:
    """Wait for sole use of a folder, and give an empty one inside it to work in."""
    absolute = path.absolute()
    if set(absolute.as_posix()) & set("?\\"):
        raise InputError(f"DuckDB cannot write under {absolute}, which has a ? or a backslash")
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say(f"waiting for another build in {path}")
        lock.acquire()
    scratch = path / SCRATCH
    try:
        shutil.rmtree(scratch, ignore_errors=True)  # left by a build that was killed
        scratch.mkdir()
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()


class SavedWork(UserDict[str, Any]):
    """Finished pieces of a slow stage's work, kept in the folder across kills and builds.

    Its log is append-only: each line is a checksum, then a key and its value in JSON. A line that
    is torn or damaged fails its checksum and is passed over, so that piece of work is done again.
    """

    def __init__(self, folder: Path, stage: str) -> None:
        super().__init__()
        self.path = folder / f"{stage}{SAVED_WORK}"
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
