"""`oddsbook arcs`, and its two commands about one roll."""

from pathlib import Path
from typing import Annotated

import typer

from oddsbook.cli.arcs_battle import battle
from oddsbook.cli.arcs_defend import defend
from oddsbook.cli.arcs_options import Assault, PoolOption, Raid, Skirmish, chosen_pool
from oddsbook.cli.arcs_options import number_option as number
from oddsbook.cli.options import (
    GIGABYTES,
    SECONDS,
    Format,
    FormatOption,
    GigabytesOption,
    SecondsOption,
)
from oddsbook.cli.output import print_answer
from oddsbook.dice.budget import Budget

app = typer.Typer(help="Arcs: the odds of a roll, the best dice, and your defence.")

Min = Annotated[int | None, number("At least N.")]
Max = Annotated[int | None, number("At most N.")]
# These commands read no tables, but a script may give every command the same --out.
UnusedOut = Annotated[Path | None, typer.Option("--out", hidden=True)]


@app.command()
def odds(
    skirmish: Skirmish = None,
    assault: Assault = None,
    raid: Raid = None,
    pool: PoolOption = None,
    min_hits: Min = None,
    max_hits: Max = None,
    min_self_hits: Min = None,
    max_self_hits: Max = None,
    min_building_hits: Min = None,
    max_building_hits: Max = None,
    min_intercepts: Min = None,
    max_intercepts: Max = None,
    min_keys: Min = None,
    max_keys: Max = None,
    with_function: Annotated[
        bool,
        typer.Option("--generating-function", "--gf", help="Also print the pool's polynomial."),
    ] = False,
    out: UnusedOut = None,
    seconds: SecondsOption = SECONDS,
    gigabytes: GigabytesOption = GIGABYTES,
    output: FormatOption = Format.TABLE,
) -> None:
    """The chance that a pool rolls what you need.

    oddsbook arcs odds -s 1 -a 2 --min-hits 3 --max-self-hits 1
    """
    from oddsbook import arcs

    answer = arcs.odds(
        chosen_pool(pool, skirmish, assault, raid) or arcs.Pool(),
        min_hits=min_hits,
        max_hits=max_hits,
        min_self_hits=min_self_hits,
        max_self_hits=max_self_hits,
        min_building_hits=min_building_hits,
        max_building_hits=max_building_hits,
        min_intercepts=min_intercepts,
        max_intercepts=max_intercepts,
        min_keys=min_keys,
        max_keys=max_keys,
        generating_function=with_function,
        budget=Budget(seconds, gigabytes),
    )
    print_answer(answer, output)
    if output is Format.TABLE and not answer[0].pool.dice:
        print("-s, -a and -r give the skirmish, assault and raid dice.")


@app.command()
def compare(
    down: Annotated[
        str,
        typer.Argument(
            metavar="SYMBOL", help="hits, self_hits, building_hits, intercepts or keys."
        ),
    ],
    across: Annotated[str, typer.Argument(metavar="SYMBOL", help="Another of them.")],
    skirmish: Skirmish = None,
    assault: Assault = None,
    raid: Raid = None,
    pool: PoolOption = None,
    out: UnusedOut = None,
    seconds: SecondsOption = SECONDS,
    gigabytes: GigabytesOption = GIGABYTES,
    output: FormatOption = Format.TABLE,
) -> None:
    """A heat map of two symbols.

    oddsbook arcs compare -s 2 -a 2 hits self_hits
    """
    from oddsbook import arcs

    dice = chosen_pool(pool, skirmish, assault, raid) or arcs.Pool()
    print_answer(arcs.compare(dice, down, across, budget=Budget(seconds, gigabytes)), output)


app.command()(battle)
app.command()(defend)
