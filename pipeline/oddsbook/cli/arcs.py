"""`oddsbook arcs`. `odds` and `compare` ask the database's macros."""

from typing import TYPE_CHECKING, Annotated

import typer

from oddsbook.answers.display import grid, shade
from oddsbook.arcs import generating_function
from oddsbook.arcs.dice import FACES, SYMBOL_WORDS, SYMBOLS, Face
from oddsbook.cli.arcs_battle import battle
from oddsbook.cli.options import TABLES, Format, FormatOption, OutOption
from oddsbook.cli.output import chance, show
from oddsbook.errors import InputError
from oddsbook.figures import fraction, percent

if TYPE_CHECKING:
    from oddsbook.store.database import Connection

MAX_AMOUNT = 999
MAX_TERMS_SHOWN = 200

app = typer.Typer(help="Arcs: the odds of a roll, and the best dice for a battle.")


def _dice(kind: str) -> object:
    flags = f"-{kind[0]}", f"--{kind}"
    return typer.Option(*flags, min=0, max=MAX_AMOUNT, metavar="N", help=f"{kind.title()} dice.")


Skirmish = Annotated[int, _dice("skirmish")]
Assault = Annotated[int, _dice("assault")]
Raid = Annotated[int, _dice("raid")]
Min = Annotated[int | None, typer.Option(min=0, max=MAX_AMOUNT, metavar="N", help="At least N.")]
Max = Annotated[int | None, typer.Option(min=0, max=MAX_AMOUNT, metavar="N", help="At most N.")]


@app.command()
def odds(
    skirmish: Skirmish = 0,
    assault: Assault = 0,
    raid: Raid = 0,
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
    out: OutOption = TABLES,
    output: FormatOption = Format.TABLE,
) -> None:
    """The chance that a pool rolls what you need.

    oddsbook arcs odds -s 1 -a 2 --min-hits 3 --max-self-hits 1
    """
    from oddsbook.store.database import open_tables

    pool = dict(zip(FACES, (skirmish, assault, raid), strict=True))
    least = min_hits, min_self_hits, min_building_hits, min_intercepts, min_keys
    most = max_hits, max_self_hits, max_building_hits, max_intercepts, max_keys
    limits = list(zip(SYMBOLS, least, most, strict=True))
    wanted = [words for limit in limits if (words := _in_words(*limit))]
    named = [
        f"{end}_{symbol} := {amount}"
        for symbol, *amounts in limits
        for end, amount in zip(("min", "max"), amounts, strict=True)
        if amount is not None
    ]
    with open_tables(out, "arcs") as connection:
        call = f"select ways, out_of from arcs_odds({', '.join([_listed(pool), *named])})"
        [(ways, out_of)] = connection.execute(call).fetchall()
        row = pool | chance(ways, out_of)
        if wanted:
            lines = [
                f"{_pool_name(pool)}: {' and '.join(wanted)}",
                f"{percent(ways, out_of)}  ({fraction(ways, out_of)})",
            ]
        else:
            lines = [f"{_pool_name(pool)}: each symbol's chance of at least", ""]
            lines.append(_at_least_grid(connection, pool))
        if with_function:
            row["generating_function"] = generating_function.product(pool)
            lines += ["", *_function_lines(connection, pool, out_of)]
    show([row], output, lambda: "\n".join(lines))


@app.command()
def compare(
    down: Annotated[str, typer.Argument(metavar="SYMBOL", help=", ".join(SYMBOLS) + ".")],
    across: Annotated[str, typer.Argument(metavar="SYMBOL", help="Another of them.")],
    skirmish: Skirmish = 0,
    assault: Assault = 0,
    raid: Raid = 0,
    out: OutOption = TABLES,
    output: FormatOption = Format.TABLE,
) -> None:
    """A heat map of two symbols.

    oddsbook arcs compare -s 2 -a 2 hits self_hits
    """
    from oddsbook.store.database import open_tables

    pool = dict(zip(FACES, (skirmish, assault, raid), strict=True))
    with open_tables(out, "arcs") as connection:
        positions = "select arcs_symbol_position(?), arcs_symbol_position(?)"
        [found] = connection.execute(positions, [down, across]).fetchall()
        down, across = (SYMBOLS[position - 1] for position in found)
        if down == across:
            raise InputError(f"name two different symbols, not {down} twice")
        call = f"from arcs_compare({_listed(pool)}, '{down}', '{across}')"
        cells = connection.execute(call).fetchall()
    rows = [{down: a, across: b, **chance(ways, out_of)} for a, b, ways, out_of, _ in cells]
    title = f"{_pool_name(pool)}: {SYMBOL_WORDS[down]} down, {SYMBOL_WORDS[across]} across"
    ways = {(a, b): ways for a, b, ways, *_ in cells}
    show(rows, output, lambda: f"{title}\n\n{_heat_map(ways)}")


app.command()(battle)


def _in_words(symbol: str, least: int | None, most: int | None) -> str | None:
    name = SYMBOL_WORDS[symbol]
    if most is None:
        return None if least is None else f"at least {least} {_counted(name, least)}"
    if least is not None and least > most:
        flag = symbol.replace("_", "-")
        raise InputError(f"--min-{flag} {least} is above --max-{flag} {most}")
    if most == 0:
        return f"no {name}"
    if not least:
        return f"at most {most} {_counted(name, most)}"
    return (
        f"exactly {most} {_counted(name, most)}" if least == most else f"{least} to {most} {name}"
    )


def _at_least_grid(connection: "Connection", pool: dict[str, int]) -> str:
    rows = connection.execute(
        "select symbol, amount, at_least_ways, out_of from arcs_marginals"
        " where skirmish = ? and assault = ? and raid = ? and amount > 0",
        list(pool.values()),
    ).fetchall()
    cells = {(symbol, amount): percent(ways, out_of) for symbol, amount, ways, out_of in rows}
    symbols = [symbol for symbol in SYMBOLS if (symbol, 1) in cells]
    amounts = sorted({amount for _, amount in cells})
    if not symbols:
        return "Pick some dice with -s, -a and -r."
    lines = ([amount, *(cells.get((s, amount)) for s in symbols)] for amount in amounts)
    return str(grid(["", *(SYMBOL_WORDS[symbol] for symbol in symbols)], lines))


def _function_lines(connection: "Connection", pool: dict[str, int], out_of: int) -> list[str]:
    terms = connection.execute(f"from arcs_rolls({_listed(pool)}) order by all").fetchall()
    lines = [f"{generating_function.product(pool)} / {out_of}"]
    if len(terms) <= MAX_TERMS_SHOWN:
        expanded = generating_function.polynomial((Face(*t[:-2]), t[-2]) for t in terms)
        lines.append(f"= ({expanded}) / {out_of}")
    else:
        lines.append(f"Its {len(terms):,} terms are the pool's rows in arcs_outcomes.")
    return [*lines, generating_function.KEY]


def _heat_map(ways: dict[tuple[int, int], int]) -> str:
    out_of, likeliest = sum(ways.values()), max(ways.values())
    downs, acrosses = (range(max(amounts) + 1) for amounts in zip(*ways, strict=True))
    cells = {at: f"{percent(n, out_of)} {shade(n, likeliest)}" for at, n in ways.items()}
    lines = ([a, *(cells.get((a, b)) for b in acrosses)] for a in downs)
    return str(grid(["", *map(str, acrosses)], lines))


def _pool_name(pool: dict[str, int]) -> str:
    return ", ".join(f"{count} {die}" for die, count in pool.items() if count) or "No dice"


def _listed(pool: dict[str, int]) -> str:
    return ", ".join(map(str, pool.values()))


def _counted(plural: str, amount: int) -> str:
    return plural.removesuffix("s") if amount == 1 else plural
