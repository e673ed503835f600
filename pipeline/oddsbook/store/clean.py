"""Removes what builds wrote, and nothing that the user added."""

from pathlib import Path

from oddsbook.store import database, descriptor
from oddsbook.store.database import SCHEMA, Connection, catalog
from oddsbook.store.folder import Folder, Say, locked
from oddsbook.store.records import SMALL_CSV_BYTES, file_names


def clean(path: Path, say: Say, *, everything: bool) -> None:
    if not path.is_dir():
        return
    with locked(path, say) as folder:
        ours = [name for table in folder.our_tables() for name in file_names(table)]
        folder.remove(name for name in ours if everything or not _is_small_csv(path / name))
        if everything and ours:
            folder.remove([descriptor.FILE])
        if folder.current is None or not folder.records:
            return
        if not _holds_users_work(folder, folder.current):
            folder.remove([database.FILE])
            return
        with folder.draft(without=folder.records) as connection:
            connection.execute(f"drop table {SCHEMA}.stages")
        folder.publish_database()
        say(f"kept {folder.database}, which holds work of your own")


def _is_small_csv(path: Path) -> bool:
    return path.suffix == ".csv" and path.is_file() and path.stat().st_size < SMALL_CSV_BYTES


def _holds_users_work(folder: Folder, connection: Connection) -> bool:
    beyond_the_catalog = f"""
        select 1 from duckdb_tables() where schema_name = '{SCHEMA}' and table_name <> 'stages'
        union all select 1 from duckdb_types() where not internal
        union all select 1 from duckdb_sequences()
        union all select 1 from duckdb_schemas()
        where not internal and schema_name not in ('main', '{SCHEMA}')
    """
    added = catalog(connection).keys() - folder.our_objects()
    return bool(added or connection.execute(beyond_the_catalog).fetchall())
