"""Removes what builds wrote, and nothing that the user added."""

from pathlib import Path

from oddsbook.progress import Say
from oddsbook.store import database, descriptor, saved
from oddsbook.store.database import SCHEMA, Connection, catalog
from oddsbook.store.folder import locked
from oddsbook.store.records import SMALL_CSV_BYTES, file_names
from oddsbook.store.users_work import keep_additions


def clean(path: Path, say: Say, *, everything: bool) -> None:
    if not path.is_dir():
        return
    with locked(path, say) as folder:
        ours = [name for table in folder.our_tables() for name in file_names(table)]
        removing = [name for name in ours if everything or not _is_small_csv(path / name)]
        if everything:
            removing += [descriptor.FILE] if ours else []
            for file in path.glob(f"*{saved.SUFFIX}"):
                say(f"removing {file.name}, so its stage will start afresh")
                removing.append(file.name)
        if folder.current is not None and folder.records:
            with folder.draft(without=folder.records) as draft:
                draft.execute(f"drop table {SCHEMA}.stages")
                keep_additions(folder, folder.records, draft)
                is_empty = _is_empty(draft)
            if is_empty:
                (folder.scratch / database.FILE).unlink()
                removing.append(database.FILE)
            else:
                say(f"kept {folder.database}, which holds work of your own")
        folder.publish(removing)


def _is_small_csv(path: Path) -> bool:
    return path.suffix == ".csv" and path.is_file() and path.stat().st_size < SMALL_CSV_BYTES


def _is_empty(connection: Connection) -> bool:
    beyond_the_catalog = f"""
        select 1 from duckdb_tables() where schema_name = '{SCHEMA}'
        union all select 1 from duckdb_types() where not internal
        union all select 1 from duckdb_sequences()
        union all select 1 from duckdb_schemas()
        where not internal and schema_name not in ('main', '{SCHEMA}')
    """
    return not (catalog(connection) or connection.execute(beyond_the_catalog).fetchall())
