"""Creates tables, views and macros in a database, each with its comments."""

import re
from collections.abc import Collection, Sequence

from oddsbook.answers.columns import DECIMAL_DIGITS, Column, Kind
from oddsbook.stages.schema import Table
from oddsbook.store.database import Connection, identifier, literal
from oddsbook.store.sql_files import SqlFile

SQL_TYPES = {
    Kind.INTEGER: "INTEGER",
    Kind.BIGINT: "BIGINT",
    Kind.DIGITS: f"DECIMAL({DECIMAL_DIGITS},0)",
    Kind.DOUBLE: "DOUBLE",
    Kind.TEXT: "VARCHAR",
    Kind.BOOLEAN: "BOOLEAN",
}
# As in PL/SQL, `dnd_arrays.ways%type` stands for the type of that column.
_ANCHORED_TYPE = re.compile(r"(\w+)\.(\w+)%type\b")


def sql_type(column: Column, padded: Collection[str]) -> str:
    return SQL_TYPES[Kind.TEXT if column.name in padded else column.kind]


def define(connection: Connection, file: SqlFile, tables: Sequence[Table]) -> None:
    """Create a view or macro. A view's columns mean what they mean in the stage's tables."""

    def stored_type(anchor: re.Match[str]) -> str:
        return str(connection.table(anchor[1])[anchor[2]].types[0])

    connection.execute(_ANCHORED_TYPE.sub(stored_type, file.text))
    connection.execute(f"comment on {file.kind} {identifier(file.name)} is {literal(file.meaning)}")
    if file.kind == "view":
        inherited = {c.name: c.meaning for table in reversed(tables) for c in table.columns}
        meanings = inherited | file.column_meanings
        for column in connection.view(file.name).columns:
            connection.execute(_comment_on(file.name, column, meanings[column]))


def create_table(connection: Connection, table: Table, padded: Collection[str]) -> None:
    # No PRIMARY KEY: its index costs more than the whole stage. A check proves the key instead.
    name = identifier(table.name)
    columns = ", ".join(
        f"{identifier(c.name)} {sql_type(c, padded)} {'' if c.nullable else 'not null'}"
        for c in table.columns
    )
    statements = [
        f"create table {name} ({columns})",
        f"comment on table {name} is {literal(table.meaning)}",
        *(_comment_on(table.name, c.name, c.meaning) for c in table.columns),
    ]
    connection.execute(f"begin; {'; '.join(statements)}; commit")


def _comment_on(relation: str, column: str, meaning: str) -> str:
    return f"comment on column {identifier(relation)}.{identifier(column)} is {literal(meaning)}"
