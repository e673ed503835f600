"""Moves a finished site into its folder. A list of what was written tells ours from the user's."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from oddsbook.errors import InputError

WRITTEN = ".oddsbook-site.json"


def install(draft: Path, folder: Path) -> None:
    fresh, ours = _files_in(draft), _written(folder)
    for name in sorted(fresh - ours):
        if os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name} is a file of your own: move it, or choose --site DIR"
            )
    _note(draft, folder, ours | fresh)  # first, so that no kill leaves a file of ours unlisted
    for name in fresh:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(folder / name)
    for name in _files_in(folder) & ours - fresh:
        (folder / name).unlink()
        with suppress(OSError):  # it stops at the first folder that holds anything
            os.removedirs((folder / name).parent)
    _note(draft, folder, fresh)


def _files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _written(folder: Path) -> set[str]:
    try:
        return msgspec.json.decode((folder / WRITTEN).read_bytes(), type=set[str])
    except (FileNotFoundError, msgspec.DecodeError):
        return set()


def _note(draft: Path, folder: Path, names: set[str]) -> None:
    (draft / WRITTEN).write_bytes(msgspec.json.encode(sorted(names)))
    (draft / WRITTEN).replace(folder / WRITTEN)
