"""The commands that build, check and read the folder of tables, and make a site of it."""

import shutil
import sys
import textwrap
from contextlib import nullcontext
from decimal import Decimal
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from oddsbook.answers.display import grid
from oddsbook.cli.bm import RosterOption
from oddsbook.cli.options import TABLES, ConfigOption, Format, FormatOption, OutOption, path_option
from oddsbook.cli.output import Exact, say, stream
from oddsbook.errors import InputError
from oddsbook.progress import with_bar

SITE = Path("site")
MAX_ROWS_ON_SCREEN = 1000
_FLAG_STAGES = {
    "max_per_die": ["arcs"],
    "max_dice": ["arcs"],
    "max_sides": ["bm-pairs", "bm-sets"],
    "roster": ["bm-buttons", "bm-matchups"],
}
# Every pair of a long roster would take weeks, so bm-matchups takes the flag only when it is named.
_UNLESS_NAMED = ["arcs", "bm-pairs", "bm-sets", "bm-buttons"]
_WIDE_INTEGERS = {"BIGINT", "UBIGINT", "HUGEINT", "UHUGEINT", "BIGNUM", "DECIMAL(38,0)"}


def _size(help: str) -> Any:
    return typer.Option(metavar="N", help=help)


def build(
    stages: Annotated[
        list[str] | None, typer.Argument(metavar="STAGE", help="All of them, if none is named.")
    ] = None,
    config: ConfigOption = None,
    max_per_die: Annotated[int | None, _size("Arcs dice of each kind: 6, or up to 10.")] = None,
    max_dice: Annotated[int | None, _size("A cap on the dice in an Arcs pool.")] = None,
    max_sides: Annotated[int | None, _size("The largest Button Men die: 30, or up to 99.")] = None,
    roster: RosterOption = None,
    defaults: Annotated[
        bool, typer.Option("--defaults", help="Forget the settings that earlier builds were given.")
    ] = False,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A Dask cluster to share the work of bm-matchups."),
    ] = None,
    out: OutOption = TABLES,
) -> None:
    """Count the tables and publish them. Settings are kept for later builds.

    oddsbook build arcs --max-per-die 8
    """
    from oddsbook.inputs.config import SettingError
    from oddsbook.store import api

    flags = dict(max_per_die=max_per_die, max_dice=max_dice, max_sides=max_sides, roster=roster)  # noqa: C408
    settings = _settings(stages, flags)
    try:
        counted = api.build(
            out,
            stages,
            config=config,
            settings=settings,
            defaults=defaults,
            scheduler=scheduler,
            say=say,
            track=with_bar,
        )
    except SettingError as error:
        if error.key not in settings.get(error.stage, {}):
            raise
        raise InputError(f"{_flag(error.key)} {flags[error.key]}: {error.problem}") from error
    say(f"published in {out}" if counted else f"{out} is up to date")


def _settings(stages: list[str] | None, flags: dict[str, Any]) -> dict[str, dict[str, object]]:
    """Hand each flag to those of its stages that are being built."""
    from oddsbook.inputs.config import check_stages

    check_stages(stages or ())
    settings: dict[str, dict[str, object]] = {}
    for key, value in flags.items():
        if value is None:
            continue
        takers = [stage for stage in _FLAG_STAGES[key] if stage in (stages or _UNLESS_NAMED)]
        if not takers:
            meant = " and ".join(_FLAG_STAGES[key])
            raise InputError(f"{_flag(key)} is for {meant}, which this build leaves out")
        for stage in takers:
            settings.setdefault(stage, {})[key] = value
    return settings


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def verify(out: OutOption = TABLES, output: FormatOption = Format.TABLE) -> None:
    """Run every check, and compare every file with its hash.

    oddsbook verify
    """
    from oddsbook.store.api import verify

    problems = verify(out)
    if output is not Format.TABLE:
        stream(["problem"], ([problem] for problem in problems), output)
    else:
        print("\n".join(problems) or f"{out} is whole: every check passes and every hash matches")
    if problems:
        say("`oddsbook build` repairs whatever a build wrote")
        raise typer.Exit(1)


def clean(
    everything: Annotated[
        bool, typer.Option("--all", help="Also remove the small CSVs, the settings and saved work.")
    ] = False,
    out: OutOption = TABLES,
) -> None:
    """Remove the built tables. Your own tables and files stay.

    oddsbook clean --all
    """
    from oddsbook.store.api import clean

    clean(out, say, everything=everything)


def tables(out: OutOption = TABLES, output: FormatOption = Format.TABLE) -> None:
    """List the tables, views and macros, and what each answers.

    oddsbook tables
    """
    from oddsbook.store.database import open_tables
    from oddsbook.store.query import Entry, contents

    with open_tables(out) as connection:
        entries = contents(connection)
    if not entries:
        raise InputError(f"no tables in {out}: run `oddsbook build`")
    if output is not Format.TABLE:
        stream(Entry._fields, entries, output)
        return
    room = max(40, shutil.get_terminal_size((120, 0)).columns - 44)
    lines = [
        (name, kind, None if rows is None else f"{rows:,}", textwrap.fill(meaning or "", room))
        for name, kind, rows, meaning in entries
    ]
    print(grid(Entry._fields, lines))


def query(
    sql: Annotated[
        str | None,
        typer.Argument(metavar="SQL", help="DuckDB SQL. Without it, standard input is read."),
    ] = None,
    file: Annotated[
        Path | None, path_option("-f", "--file", metavar="FILE", help="Read the SQL from a file.")
    ] = None,
    out: OutOption = TABLES,
    output: FormatOption = Format.TABLE,
) -> None:
    """Run read-only SQL on the tables.

    oddsbook query "from arcs_odds(1, 2, 0, min_hits := 3)"
    """
    from oddsbook.store.database import open_tables
    from oddsbook.store.query import run_read_only

    sql = _read_sql(sql, file)
    with open_tables(out) as connection, run_read_only(connection, sql) as (columns, rows):
        cells = (list(map(partial(_cell, output), row, columns.values())) for row in rows)
        if output is not Format.TABLE:
            stream(list(columns), cells, output)
            return
        print(grid(list(columns), islice(cells, MAX_ROWS_ON_SCREEN)))
        if next(rows, None) is not None:
            say(f"these are the first {MAX_ROWS_ON_SCREEN:,} rows: --format csv prints them all")


def _read_sql(sql: str | None, file: Path | None) -> str:
    from oddsbook.inputs.text import read_stream, read_text

    is_piped = sql is None and file is None and sys.stdin and not sys.stdin.isatty()
    if not is_piped and (sql is None) == (file is None):
        raise InputError("give the SQL as an argument, with -f FILE, or on standard input")
    if is_piped or str(file or sql) == "-":
        return read_stream(sys.stdin.buffer, "standard input")
    return read_text(file) if file else str(sql)


def _cell(output: Format, value: Any, sql_type: str) -> object:
    if value is not None and sql_type in _WIDE_INTEGERS:
        return Exact(value)
    is_number = isinstance(value, Decimal) and output is Format.CSV  # JSON readers would round it
    return value if is_number or isinstance(value, int | float | None) else str(value)


def site(
    folder: Annotated[
        Path, path_option("--site", metavar="DIR", help="The folder to write the site to.")
    ] = SITE,
    serve: Annotated[
        bool, typer.Option("--serve", help="Then preview it, on this machine only.")
    ] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The preview's port; 0 for any.")
    ] = 8000,
    out: OutOption = TABLES,
) -> None:
    """Turn the built tables into a static site.

    oddsbook site --serve
    """
    try:
        from oddsbook.site.build import build_site
    except ModuleNotFoundError as error:
        advice = "in the source folder, run `make site OUT=folder`, or `pip install '.[site]'`"
        raise InputError(f"the site needs {error.name}: {advice}") from error
    from oddsbook.site.preview import preview

    with preview(folder, port) if serve else nullcontext() as server:  # a busy port fails at once
        build_site(out, folder, say, with_bar)
        say(f"the site is in {folder}")
        if server:
            say(f"serving http://127.0.0.1:{server.server_port}/ until Ctrl-C")
            server.serve_forever()
