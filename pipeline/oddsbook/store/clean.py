"""Removes what builds wrote, and nothing that the user added."""

from pathlib import Path

from oddsbook.store import database, descriptor
from oddsbook.store.database import Connection
from oddsbook.store.folder import Say, locked
from oddsbook.store.records import SCHEMA, SMALL_CSV_BYTES, file_names


def clean(path: Path, say: Say, *, everything: bool) -> None:
    if not path.is_dir():
        return
    with locked(path, say) as folder:
        ours = [name for table in folder.our_tables() for name in file_names(table)]
        folder.remove(name for name in ours if everything or not _is_small_csv(path / name))
        if everything and ours:
            folder.remove([descriptor.FILE])
        if not folder.records:
            return
        with folder.draft(without=folder.records) as connection:
            connection.execute(f"drop table {SCHEMA}.stages; checkpoint")
            holds_more = _holds_anything(connection)
        if holds_more:
            folder.publish([database.FILE])
            say(f"kept {folder.database}, which holds work of your own")
        else:
            folder.remove([database.FILE])


def _is_small_csv(path: Path) -> bool:
    return path.suffix == ".csv" and path.is_file() and path.stat().st_size < SMALL_CSV_BYTES


def _holds_anything(connection: Connection) -> bool:
    rows = connection.execute(
        f"""
        select 1 from duckdb_tables()
        union all select 1 from duckdb_views() where not internal
        union all select 1 from duckdb_functions() where not internal
        union all select 1 from duckdb_types() where not internal
        union all select 1 from duckdb_sequences()
        union all select 1 from duckdb_schemas()
        where not internal and schema_name not in ('main', '{SCHEMA}')
        """
    )
    return rows.fetchone() is not None
