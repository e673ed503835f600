"""Reads the files under `sql/`, and runs those that define a view or a macro.

Each opens with `-- STAGE: what it is`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from importlib.resources import files
from pathlib import Path

from oddsbook.stages import load_stage
from oddsbook.stages.schema import StageSettings, Table
from oddsbook.store.database import Connection, comment_on

SQL = Path(str(files("oddsbook.sql")))
_HEADER = re.compile(r"-- (?P<stage>[a-z-]+): (?P<meaning>.+)")
_COLUMN = re.compile(r"^-- column (\w+): (.+)", re.MULTILINE)
_CREATED = re.compile(r'create (?:or replace )?(?:macro|view) "?(\w+)')
_COMMENT = re.compile(r"--.*")
# As in PL/SQL, `dnd_arrays.ways%type` stands for the type of that column.
_ANCHORED_TYPE = re.compile(r"(\w+)\.(\w+)%type\b")


@dataclass(frozen=True)
class SqlFile:
    name: str
    stage: str
    meaning: str
    text: str

    @classmethod
    def of_definition(cls, text: str) -> "SqlFile":
        """A macro or view that no file holds."""
        return _parsed(_CREATED.findall(_COMMENT.sub("", text))[0], text)

    @property
    def column_meanings(self) -> dict[str, str]:
        return dict(_COLUMN.findall(self.text))

    @property
    def code(self) -> str:
        return _COMMENT.sub("", self.text).strip()

    @property
    def signature(self) -> str:
        """How a definition is called: its name, and a macro's parameters."""
        call = re.search(rf"{self.name}\"?\s*\((.*?)\)\s+as\b", self.code, re.DOTALL)
        if self.kind == "view" or call is None:
            return self.name
        return f"{self.name}({' '.join(call[1].split())})"

    @property
    def kind(self) -> str:
        """What a definition creates, as `comment on` and `drop` name it."""
        if re.match(r"create (or replace )?view", self.code):
            return "view"
        return "macro table" if re.search(r"\)\s+as\s+table\b", self.code) else "macro"

    def define(self, connection: Connection, tables: Sequence[Table]) -> None:
        """Create the view or macro. A view's columns mean what they mean in the stage's tables."""
        sql = _ANCHORED_TYPE.sub(lambda it: str(connection.table(it[1])[it[2]].types[0]), self.text)
        connection.execute(sql).execute(comment_on(self.kind, self.name, text=self.meaning))
        inherited = {c.name: c.meaning for table in reversed(tables) for c in table.columns}
        meanings = inherited | self.column_meanings
        for column in connection.view(self.name).columns if self.kind == "view" else ():
            connection.execute(comment_on("column", self.name, column, text=meanings[column]))


@cache
def sql_files(folder: str) -> tuple[SqlFile, ...]:
    paths = sorted((SQL / folder).glob("*.sql"))
    return tuple(_parsed(path.stem, path.read_text(encoding="utf-8")) for path in paths)


def _parsed(name: str, text: str) -> SqlFile:
    header = _HEADER.match(text)
    if header is None:
        raise ValueError(f"the SQL of {name} must open with `-- STAGE: meaning`")
    return SqlFile(name, header["stage"], header["meaning"], text)


def definitions(stage: str, settings: StageSettings) -> list[SqlFile]:
    """A stage's macros and views, each after those that it uses."""
    written = (f for f in sql_files("macros") + sql_files("views") if f.stage == stage)
    generated = map(SqlFile.of_definition, load_stage(stage).definitions(settings))
    named = {file.name: file for file in (*written, *generated)}
    uses = {
        name: sorted(named.keys() & set(re.findall(r"\w+", file.code)) - {name})
        for name, file in named.items()
    }
    return [named[name] for name in TopologicalSorter(uses).static_order()]
