"""What the user has done to the tables, views and macros that a build is about to replace.

Indexes and comments go onto the new tables, and views are fitted to any new columns. For anything
that cannot be, the old database is kept under another name, so that nothing is lost.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from oddsbook.store.checks import is_altered
from oddsbook.store.database import Connection, Object, comment_on, identifier, objects, runs
from oddsbook.store.folder import Folder
from oddsbook.store.records import Records, StageRecord, all_tables, read_records

Names = Collection[tuple[str, str]]  # of columns with their tables, or of objects with their kinds

_CONSTRAINED = """
    select table_name from duckdb_constraints()
    where (database_name, schema_name) = (current_database(), 'main')
        and constraint_type <> 'NOT NULL'
"""


def keep_additions(folder: Folder, replaced: Records, draft: Connection) -> None:
    """Call this once all that these records list is rewritten in the draft, or dropped."""
    if (old := folder.current) is None:
        return
    lost, ours = folder.left_behind, folder.our_objects()
    found = [*objects(old, "indexes", "columns"), *folder.objects]
    for stage, record in replaced.items():
        lost += (f"your version of {name}" for name in sorted(_changed(folder, old, stage, record)))
        lost += (what for what, sql in _additions(found, record) if not runs(draft, sql))

    defined = (it for it in found if it.kind in ("view", "macro", "macro table"))
    theirs = [it for it in defined if it.schema != "main" or (it.name, it.kind) not in ours]
    new = read_records(draft)
    before, after = _column_types(found, ours), _column_types(objects(draft, "columns"), ours)
    reshaped = {table for (table, _), _ in before.items() ^ after.items()} & {t for t, _ in after}
    if reshaped or any(new[stage].sql != replaced[stage].sql for stage in new.keys() & replaced):
        were_text = {c for c in before.keys() & after.keys() if before[c] == "VARCHAR" != after[c]}
        for it in theirs:
            fits = _refit(it, found, were_text, draft) if it.kind == "view" else _binds(it, draft)
            if not fits and _binds(it, old):
                lost += [f"{_yours(it)} does not fit the new columns; a database where it runs"]
    # What reads a column that is now padded still runs, but may see other digits. Only its author
    # knows whether it meant the text or the number.
    padded = sorted(_padded(new) - _padded(folder.records))
    for it in theirs:
        words = set(re.findall(r"\w+", it.sql.lower()))
        if read := [".".join(column) for column in padded if words >= set(column)]:
            lost += [f"{_yours(it)} reads {read[0]}, now padded with zeros; the old database"]


def _changed(folder: Folder, old: Connection, stage: str, record: StageRecord) -> set[str]:
    """The stage's tables, views and macros that are no longer as it built them."""
    comments = folder.catalog
    present = record.objects & comments.keys()
    replaced = {name for name, kind in present if comments[name, kind] is None}
    files = (file for file in record.sql_files if (file.name, file.kind) in present)
    redefined = {file.name for file in files if comments[file.name, file.kind] != file.meaning}
    tables = {t.table.name: t for t in record.tables if (t.table.name, "table") in present}
    constrained = tables.keys() & {name for (name,) in old.execute(_CONSTRAINED).fetchall()}
    suspects = tables if stage in folder.damage else {}
    altered = {name for name in suspects if is_altered(old, folder.path, tables[name])}
    return replaced | redefined | constrained | altered


def _additions(found: Sequence[Object], record: StageRecord) -> Iterator[tuple[str, str]]:
    """Each index and comment of the user's, in words and as the statement that makes it."""
    tables, files = [written.table for written in record.tables], record.sql_files
    # A view whose SQL was not recorded is left out, as our comments on it look like the user's.
    names = {table.name for table in tables} | {file.name for file in files}
    ours = {None, "", *(meaning for file in files for meaning in file.column_meanings.values())}
    ours |= {table.meaning for table in tables} | {c.meaning for t in tables for c in t.columns}
    for it in (it for it in found if it.schema == "main" and it.name in names):
        if it.kind == "index":
            comment = comment_on("index", it.detail, text=it.comment)
            yield f"your index {it.detail}", it.sql + comment
        elif it.kind in ("table", "column") and it.comment not in ours:
            yield f"your comment on {'.'.join(_path(it))}", _comment(it)


def _refit(view: Object, found: Sequence[Object], were_text: Names, draft: Connection) -> bool:
    """Create a view again: it remembers its columns, and DuckDB 1 refuses it once they differ."""
    head, _, query = view.sql.removeprefix("CREATE").removesuffix(";").partition(" AS ")
    parts = (it for it in found if (it.schema, it.name) == (view.schema, view.name))
    comments = "".join(_comment(it) for it in parts if it.kind in ("view", "column"))
    attempts = query, _reading_text(query, were_text)
    return any(runs(draft, f"create or replace {head} as {it}; {comments}") for it in attempts)


def _reading_text(query: str, columns: Names) -> str:
    """The query, over tables in which these columns are text again, as `length(ways)` needs."""
    casts = defaultdict(list)
    for table, column in sorted(columns):
        if re.search(rf"\b{table}\b", query, re.IGNORECASE):
            casts[table].append(f"{identifier(column)}::varchar as {identifier(column)}")
    tables = (f"{t} as (select * replace ({', '.join(c)}) from main.{t})" for t, c in casts.items())
    return f"with {', '.join(tables)} from ({query})" if casts else query


def _binds(defined: Object, connection: Connection) -> bool:
    """Whether a view or macro finds its tables and columns. It is not run."""
    clause = "select" if defined.kind == "macro" else "from"
    arguments = "" if defined.kind == "view" else f"({', '.join(['null'] * defined.detail)})"
    name = identifier(defined.schema, defined.name)
    return runs(connection, f"describe {clause} {name}{arguments}")


def _column_types(found: Sequence[Object], ours: Names) -> dict[tuple[str, str], str]:
    columns = (it for it in found if (it.kind, it.schema) == ("column", "main"))
    return {(it.name, it.detail): it.sql for it in columns if (it.name, "table") in ours}


def _padded(records: Records) -> set[tuple[str, str]]:
    return {(t.table.name, column) for t in all_tables(records) for column in t.padded}


def _path(it: Object) -> list[str]:
    return [it.name, it.detail] if it.kind == "column" else [it.name]


def _comment(it: Object) -> str:
    return comment_on(it.kind, it.schema, *_path(it), text=it.comment)


def _yours(defined: Object) -> str:
    return f"your {defined.kind.removesuffix(' table')} {defined.name}"
