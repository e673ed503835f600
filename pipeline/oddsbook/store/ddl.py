"""Creates tables, views and macros in a database, each with its comments."""

from collections.abc import Sequence

from oddsbook.answers.columns import Kind
from oddsbook.stages.schema import Table
from oddsbook.store.database import Connection, identifier, literal
from oddsbook.store.sql_files import SqlFile

SQL_TYPES = {
    Kind.INTEGER: "INTEGER",
    Kind.BIGINT: "BIGINT",
    Kind.DIGITS: "VARCHAR",
    Kind.DOUBLE: "DOUBLE",
    Kind.TEXT: "VARCHAR",
    Kind.BOOLEAN: "BOOLEAN",
}


def define(connection: Connection, file: SqlFile, tables: Sequence[Table]) -> None:
    """Create a view or macro. A view's columns mean what they mean in the stage's tables."""
    connection.execute(file.text)
    connection.execute(f"comment on {file.kind} {file.name} is {literal(file.meaning)}")
    if file.kind == "view":
        inherited = {c.name: c.meaning for table in reversed(tables) for c in table.columns}
        meanings = inherited | file.column_meanings
        for column in connection.view(file.name).columns:
            connection.execute(_comment_on(file.name, column, meanings[column]))


def create_table(connection: Connection, table: Table) -> None:
    # No PRIMARY KEY: its index costs more than the whole stage. A check proves the key instead.
    name = identifier(table.name)
    columns = ", ".join(
        f"{identifier(c.name)} {SQL_TYPES[c.kind]} {'' if c.nullable else 'not null'}"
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
