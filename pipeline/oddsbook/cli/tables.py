"""The commands that build, check and read the folder of tables."""

import shutil
import textwrap
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from oddsbook.answers.display import grid
from oddsbook.cli.options import TABLES, ConfigOption, Format, FormatOption, OutOption, path_option
from oddsbook.cli.output import Exact, say, show, stream
from oddsbook.errors import InputError
from oddsbook.progress import with_bar

MAX_ROWS_ON_SCREEN = 1000
_WIDE_INTEGERS = {"BIGINT", "UBIGINT", "HUGEINT", "UHUGEINT", "BIGNUM", "DECIMAL(38,0)"}


def build(
    stages: Annotated[
        list[str] | None,
        typer.Argument(metavar="[STAGE]...", help="All of them, if none is named."),
    ] = None,
    config: ConfigOption = None,
    max_per_die: Annotated[
        int | None, typer.Option(metavar="N", help="Arcs dice of each kind: 6, or up to 10.")
    ] = None,
    max_dice: Annotated[
        int | None, typer.Option(metavar="N", help="A cap on the dice in an Arcs pool.")
    ] = None,
    max_sides: Annotated[
        int | None, typer.Option(metavar="N", help="The largest Button Men die: 30, or up to 99.")
    ] = None,
    roster: Annotated[
        Path | None,
        path_option("--roster", metavar="FILE", help="Buttons, as CSV or the site's JSON."),
    ] = None,
    out: OutOption = TABLES,
) -> None:
    """Count the tables and publish them.

    oddsbook build arcs --max-per-die 8
    """
    from oddsbook.inputs.config import load_config
    from oddsbook.stages import STAGES
    from oddsbook.store.build import build

    flags: dict[str, dict[str, object]] = {
        "arcs": {"max_per_die": max_per_die, "max_dice": max_dice},
        "bm-pairs": {"max_sides": max_sides},
        "bm-sets": {"max_sides": max_sides},
        "bm-buttons": {"roster": roster},
    }
    counted = build(out, load_config(config, flags, stages or STAGES), say, with_bar)
    say(f"published in {out}" if counted else f"{out} is up to date")


def verify(out: OutOption = TABLES, output: FormatOption = Format.TABLE) -> None:
    """Run every check, and compare every file with its hash.

    oddsbook verify
    """
    from oddsbook.store.damage import verify

    problems = verify(out)
    if output is not Format.TABLE:
        stream(["problem"], ([problem] for problem in problems), output)
    else:
        print("\n".join(problems) or f"{out} is whole: every check passes and every hash matches")
    if problems:
        say("run `oddsbook build` to repair it")
        raise typer.Exit(1)


def clean(
    everything: Annotated[
        bool, typer.Option("--all", help="Also remove the CSVs under 2 MB and the descriptor.")
    ] = False,
    out: OutOption = TABLES,
) -> None:
    """Remove the built tables. Your own tables and files stay.

    oddsbook clean --all
    """
    from oddsbook.store.clean import clean

    clean(out, say, everything=everything)


def tables(out: OutOption = TABLES, output: FormatOption = Format.TABLE) -> None:
    """List the tables, views and macros, and what each answers.

    oddsbook tables
    """
    from oddsbook.store.database import open_tables
    from oddsbook.store.query import contents

    with open_tables(out) as connection:
        entries = contents(connection)
    if not entries:
        raise InputError(f"no tables in {out}: run `oddsbook build`")
    room = max(40, shutil.get_terminal_size((120, 0)).columns - 44)
    lines = [
        (name, kind, None if rows is None else f"{rows:,}", textwrap.fill(meaning or "", room))
        for name, kind, rows, meaning in entries
    ]
    show(
        [entry._asdict() for entry in entries],
        output,
        lambda: grid(["name", "kind", "rows", "meaning"], lines),
    )


def query(
    sql: Annotated[str | None, typer.Argument(metavar="[SQL]", help="DuckDB SQL.")] = None,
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

    if file is not None and sql is None:
        from oddsbook.inputs.text import read_text

        sql = read_text(file)
    elif file is not None or sql is None:
        raise InputError("give the SQL either as an argument or with -f FILE")
    with open_tables(out) as connection:
        columns, fetched = run_read_only(connection, sql)
        rows = (list(map(_cell, row, columns.values())) for row in fetched)
        if output is not Format.TABLE:
            stream(list(columns), rows, output)
            return
        print(grid(list(columns), islice(rows, MAX_ROWS_ON_SCREEN)))
        if next(rows, None) is not None:
            say(f"these are the first {MAX_ROWS_ON_SCREEN:,} rows: --format csv prints them all")


def _cell(value: Any, sql_type: str) -> object:
    if value is not None and sql_type in _WIDE_INTEGERS:
        return Exact(value)
    return value if isinstance(value, int | float | None) else str(value)
