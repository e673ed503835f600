"""Changes a published folder without ever leaving a file in it half written.

All work happens in a scratch folder, on a copy of the database, so the user's own tables come
along untouched. Finished files are then renamed into place, the database first: it holds the
records by which the next build finishes whatever a kill cut short.
"""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from oddsbook.errors import InputError
from oddsbook.store import database, descriptor
from oddsbook.store.database import Connection, DamagedError, identifier
from oddsbook.store.records import Records, read_records

LOCK = ".oddsbook-lock"
SCRATCH = ".oddsbook-scratch"

Say = Callable[[str], None]


class Folder:
    """A folder that this process alone may change. Get one from `locked`."""

    def __init__(self, path: Path, say: Say, held: ExitStack) -> None:
        self.path = path
        self.scratch = path / SCRATCH
        self.database = path / database.FILE
        self.say = say
        self.held = held
        self.described = descriptor.read(path)
        self.records: Records = {}
        # While this stays open, no other program can write what the copy would then lose.
        self.current: Connection | None = None
        if self.database.is_symlink():
            raise InputError(f"{self.database} is a link, which a build would cut: link its folder")
        try:
            if self.database.exists():
                self._open()
        except DamagedError:
            self.set_aside()

    def our_objects(self) -> set[tuple[str, str]]:
        return {item for record in self.records.values() for item in record.objects}

    def our_tables(self) -> dict[str, str]:
        """The stage of each table whose files are ours."""
        described = {r.name: r.stage for r in self.described.resources}
        return described | {
            r.table.name: stage for stage, record in self.records.items() for r in record.tables
        }

    @contextmanager
    def draft(self, without: Iterable[str]) -> Iterator[Connection]:
        """A writable copy of the database, less these stages."""
        path = self.scratch / database.FILE
        if self.current is not None:
            # Closing any handle on a file would drop DuckDB's lock on it, so this one stays open.
            original = self.held.enter_context(self.database.open("rb"))
            with path.open("wb") as copy:
                shutil.copyfileobj(original, copy)
        with database.frugally(database.connect(path, writable=True)) as connection:
            for stage in self.records.keys() & set(without):
                for name, kind in self.records[stage].objects:
                    connection.execute(f"drop {kind} if exists {identifier(name)}")
            connection.execute("checkpoint")  # frees their blocks, so that the file does not grow
            yield connection
            connection.execute("checkpoint")  # closing would too, but hides a full disk

    def publish_database(self) -> None:
        if self.current is not None:
            shutil.copymode(self.database, self.scratch / database.FILE)
        elif self.database.exists():
            raise InputError(f"another program created {self.database} meanwhile: build again")
        self.publish([database.FILE])

    def publish(self, names: Iterable[str]) -> None:
        for name in names:
            (self.scratch / name).replace(self.path / name)

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            (self.path / name).unlink(missing_ok=True)

    @database.plain_errors()
    def _open(self) -> None:
        if self._log.exists():
            # A client left changes in the log. Opening to write folds them into the file.
            with database.connect(self.database, writable=True) as connection:
                connection.execute("checkpoint")
        self.current = self.held.enter_context(database.connect(self.database))
        self.records = read_records(database.frugally(self.current))

    def set_aside(self) -> None:
        """Keep a damaged database: the user's tables may still be rescued from it."""
        self.held.close()
        self.current, self.records = None, {}
        shutil.rmtree(self.scratch)
        self.scratch.mkdir()
        names = (self.path / f"oddsbook.damaged-{number}.duckdb" for number in count(1))
        aside = next(name for name in names if not name.exists())
        if self._log.exists():
            self._log.rename(f"{aside}.wal")
        self.database.rename(aside)
        self.say(f"{self.database} cannot be read; it is kept as {aside.name}")

    @property
    def _log(self) -> Path:
        return self.path / f"{database.FILE}.wal"


@contextmanager
def locked(path: Path, say: Say) -> Iterator[Folder]:
    with scratch_in(path, say), database.plain_errors(), ExitStack() as held:
        yield Folder(path, say, held)


@contextmanager
def scratch_in(path: Path, say: Say) -> Iterator[Path]:
    """Wait for sole use of a folder, and give an empty one inside it to work in."""
    if set(path.absolute().as_posix()) & set("?\\"):
        raise InputError(
            f"DuckDB cannot write under {path.absolute()}, which has a ? or a backslash"
        )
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
