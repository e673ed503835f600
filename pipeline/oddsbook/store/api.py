"""All that can be done with a folder of tables: build, open, verify, clean and copy it."""

import shutil
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from os import PathLike
from pathlib import Path

from oddsbook.arguments import checked, from_numpy
from oddsbook.errors import InputError
from oddsbook.inputs.request import read_request
from oddsbook.progress import Say, Track, quietly, silently
from oddsbook.stages import STAGES
from oddsbook.stages.schema import Run
from oddsbook.store import checks, database, descriptor, records
from oddsbook.store.build import update
from oddsbook.store.folder import SAVED_WORK, locked
from oddsbook.store.records import SMALL_CSV_BYTES, Records, code_hash, file_names, read_records
from oddsbook.store.users_work import keep_additions

ON_A_CLUSTER = "bm-matchups"  # the one stage that can share its work


@checked
def build(
    folder: str | PathLike[str] = "tables",
    stages: str | Collection[str] | None = None,
    *,
    config: str | PathLike[str] | None = None,
    settings: Mapping[str, Mapping[str, object]] | None = None,
    defaults: bool = False,
    scheduler: str | None = None,
    say: Say = silently,
    track: Track = quietly,
) -> list[str]:
    """Bring these stages, or all of them, up to date. Returns the stages that were counted.

    `settings` overrides the config, and has its shape: `{"arcs": {"max_per_die": 8}}`. What
    earlier builds were told is kept, unless `defaults` is set. `say` hears what the build does.
    """
    stages = [stages] if isinstance(stages, str) else stages
    direct = from_numpy(settings or {})
    request = read_request(stages, Path(config) if config else None, direct, defaults)
    if not Path(folder).exists():  # a refused build leaves no folder behind
        for stage, given in request.given.items():
            request.check(stage, given.values)
    if scheduler is not None and ON_A_CLUSTER not in request.stages:
        raise InputError(f"only {ON_A_CLUSTER} uses a scheduler, and it is not being built")
    if idle := [f"[{name}]" for name in request.given if name not in request.stages]:
        say(f"{config}: {', '.join(idle)} not applied, as this build is of other stages")
    return update(Path(folder), request, Run(track, say, scheduler))


@checked
def open_tables(folder: str | PathLike[str] = "tables") -> database.Connection:
    """A read-only DuckDB connection to the tables. Close it, or use it in a `with`."""
    with ExitStack() as until_returned:
        connection = until_returned.enter_context(database.connect(database.find(Path(folder))))
        records.check_current(Path(folder), read_records(connection))
        until_returned.pop_all()
    return connection


@checked
def verify(folder: str | PathLike[str] = "tables") -> list[str]:
    """A line for each thing in the folder that is damaged or fails a check."""
    path = Path(folder)
    described = descriptor.read(path)

    def without_a_database(*problems: str) -> list[str]:
        """Only the descriptor's hashes are left to go by."""
        return [*problems, *checks.file_faults(path, described.files)]

    if described.resources and not (path / database.FILE).exists():
        return without_a_database(f"{database.FILE} is missing")
    try:
        with database.open_tables(path) as connection:
            built = read_records(database.frugally(connection))
            damage = checks.damage(connection, path, built, database.catalog(connection))
            problems = [line for lines in damage.values() for line in lines]
            problems += checks.unreadable_work(connection, built)
            # Today's checks describe today's tables. Other code's passed its own checks when they
            # were built, and the hashes show that they have not changed since.
            for stage in (stage for stage in built if built[stage].code == code_hash(stage)):
                problems += checks.failed_checks(connection, stage, built[stage].tables)
    except database.DamagedError:
        return without_a_database(f"{database.FILE} cannot be read")
    if not built:
        return without_a_database(f"{database.FILE} holds no built stage", *problems)
    if not records.is_in_older_format(built) and not descriptor.matches(path, built):
        problems.append(f"{descriptor.FILE} is missing, or differs from what was built")
    return problems


def clean(path: Path, say: Say, *, everything: bool) -> None:
    """Remove what builds wrote, and nothing that the user added."""
    if not path.is_dir():
        return
    with locked(path, say) as folder:
        ours = [name for table in folder.our_tables() for name in file_names(table)]
        csvs = filter(Path.is_file, path.glob("*.csv"))
        small = {csv.name for csv in csvs if csv.stat().st_size < SMALL_CSV_BYTES}
        removing = [name for name in ours if everything or name not in small]
        if everything:
            removing += [descriptor.FILE] if ours else []
            for file in path.glob(f"*{SAVED_WORK}"):
                say(f"removing {file.name}, so its stage will start afresh")
                removing.append(file.name)
        if folder.records:
            with folder.draft(without=folder.records) as draft:
                draft.execute(f"drop table {database.SCHEMA}.stages")
                keep_additions(folder, folder.records, draft)
                is_empty = database.is_empty(draft)
            if is_empty:
                (folder.scratch / database.FILE).unlink()
                removing.append(database.FILE)
            else:
                say(f"kept {folder.database}, which holds work of your own")
        folder.publish(removing)


def snapshot(folder: Path, copy: Path) -> Records:
    """Make a copy that is fit to hand out: checked, and with nothing of the user's."""
    with database.open_tables(folder) as connection:
        built = read_records(connection)
    if not built:
        raise InputError(f"no stage is built in {folder}: run `oddsbook build`")
    records.check_current(folder, built)
    # The site's pages and calculators expect today's columns, and today's reading of each roll.
    if stale := [s for s in STAGES if s in built and built[s].code != code_hash(s)]:
        raise InputError(f"other code built {stale[0]} in {folder}: run `oddsbook build` first")
    copy.mkdir()
    files = records.all_files(records.all_tables(built))
    for name in (name for name in files if (folder / name).is_file()):
        shutil.copyfile(folder / name, copy / name)
    # The copy is what gets checked, as a build may replace the original at any moment.
    if faults := checks.file_faults(copy, files):
        raise InputError(f"{faults[0]}: run `oddsbook build` to repair {folder}")
    # A new database: one with the user's tables dropped would keep their bytes in free blocks.
    with database.create(copy / database.FILE) as connection:
        for record in built.values():
            for it in record.tables:
                database.create_table(connection, it.table, it.padded)
                rows = database.read_parquet(copy / f"{it.table.name}.parquet")
                connection.execute(f"insert into {database.identifier(it.table.name)} from {rows}")
            for file in record.sql_files:
                file.define(connection, [it.table for it in record.tables])
        records.write_records(connection, built)
        connection.execute("checkpoint")
    return built
