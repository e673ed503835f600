"""Reads the files under `sql/`. Each opens with `-- STAGE: what it is`."""

import re
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files

_HEADER = re.compile(r"-- (?P<stage>[a-z-]+): (?P<meaning>.+)")
_COLUMN = re.compile(r"^-- column (\w+): (.+)", re.MULTILINE)
_COMMENT = re.compile(r"--.*")


@dataclass(frozen=True)
class SqlFile:
    name: str
    stage: str
    meaning: str
    text: str

    @property
    def column_meanings(self) -> dict[str, str]:
        return dict(_COLUMN.findall(self.text))

    @property
    def code(self) -> str:
        return _COMMENT.sub("", self.text).strip()

    @property
    def signature(self) -> str:
        """How a definition is called: its name, and a macro's parameters."""
        call = re.search(rf"{self.name}\s*\((.*?)\)\s+as\b", self.code, re.DOTALL)
        if self.kind == "view" or call is None:
            return self.name
        return f"{self.name}({' '.join(call[1].split())})"

    @property
    def kind(self) -> str:
        """What a definition creates, as `comment on` and `drop` name it."""
        if re.match(r"create (or replace )?view", self.code):
            return "view"
        return "macro table" if re.search(r"\)\s+as\s+table\b", self.code) else "macro"


@cache
def sql_files(folder: str) -> tuple[SqlFile, ...]:
    found = []
    for path in sorted((files("oddsbook.sql") / folder).iterdir(), key=lambda path: path.name):
        if path.name.endswith(".sql"):
            text = path.read_text(encoding="utf-8")
            header = _HEADER.match(text)
            if header is None:
                raise ValueError(f"sql/{folder}/{path.name} must open with `-- STAGE: meaning`")
            found.append(SqlFile(path.name[:-4], header["stage"], header["meaning"], text))
    return tuple(found)


def definitions(stage: str) -> list[SqlFile]:
    """A stage's macros and views, each after those that it uses."""
    named = {f.name: f for f in sql_files("macros") + sql_files("views") if f.stage == stage}
    uses = {
        name: sorted(named.keys() & set(re.findall(r"\w+", file.code)) - {name})
        for name, file in named.items()
    }
    return [named[name] for name in TopologicalSorter(uses).static_order()]


def template(name: str) -> str:
    return (files("oddsbook.sql") / "checks" / f"{name}.sql.template").read_text(encoding="utf-8")
