"""`oddsbook dnd`."""

from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from oddsbook.cli.display import bar, grid
from oddsbook.cli.options import ConfigOption, Format, FormatOption
from oddsbook.cli.output import Exact, Row, chance, show
from oddsbook.dnd.distribution import Weights, or_more, weighted_sum
from oddsbook.figures import fraction, percent

if TYPE_CHECKING:
    from oddsbook.dnd.odds import Odds
    from oddsbook.dnd.rules import Condition

app = typer.Typer(help="D&D ability scores.")

# A longer distribution has its thin tails folded, and then its values grouped.
MAX_CHART_ROWS = 48
THIN_TAIL = 2000  # under one way in this many


@app.command()
def odds(
    method: Annotated[
        list[str],
        typer.Argument(metavar="METHOD", help="A method's name, or the dice for one score."),
    ],
    total_above: Annotated[
        list[int] | None, typer.Option(metavar="N", help="The six scores total more than N.")
    ] = None,
    at_least: Annotated[
        list[str] | None,
        typer.Option(metavar="KxV", help="At least K scores are V or more. Repeatable."),
    ] = None,
    beats: Annotated[
        list[str] | None,
        typer.Option(metavar="SCORES", help="Matches or beats these six scores in every position."),
    ] = None,
    config: ConfigOption = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Exact odds for six ability scores.

    oddsbook dnd odds 4d6rr1kh3 --total-above 75 --at-least 2x15
    """
    from oddsbook.dnd import rules
    from oddsbook.dnd.methods import find_method
    from oddsbook.dnd.odds import Odds

    house_methods = {}
    if config:
        from oddsbook.inputs.config import load_config

        house_methods = load_config(config, stages=["dnd"])["dnd"].methods
    condition = rules.all_of(
        *map(rules.total_above, total_above or ()),
        *map(rules.at_least, at_least or ()),
        *map(rules.beats, beats or ()),
    )
    name, found = find_method(" ".join(method), house_methods)
    counted, definition = Odds(found), found.definition()
    title = name if name == definition else f"{name}: {definition}"
    if condition == rules.ANYTHING:
        _show_distributions(name, title, counted, output)
    else:
        _show_chance(title, counted, condition, output)


def _show_chance(title: str, counted: "Odds", condition: "Condition", output: Format) -> None:
    ways, out_of = counted.ways(condition), counted.out_of
    answer = f"{percent(ways, out_of)} = {fraction(ways, out_of)}"
    show(
        [chance(ways, out_of)],
        output,
        lambda: f"{title}\nThe chance that {condition.in_words()}:\n{answer}",
    )


def _show_distributions(name: str, title: str, counted: "Odds", output: Format) -> None:
    scores, totals = counted.scores(), counted.totals()
    show(
        _rows(name, "score", scores) + _rows(name, "score_total", totals),
        output,
        lambda: "\n\n".join(
            [title, _chart("One score", "score", scores), _chart("Six scores", "total", totals)]
        ),
    )


def _rows(name: str, column: str, weights: Weights) -> list[Row]:
    """Rows as in `dnd_scores` or `dnd_totals`, with the other table's key left empty."""
    out_of, tails = sum(weights.values()), or_more(weights)
    return [
        {"method": name, "score": None, "score_total": None}
        | {column: value}
        | chance(ways, out_of)
        | {"at_least_ways": Exact(tails[value]), "at_least": tails[value] / out_of}
        for value, ways in weights.items()
    ]


def _chart(heading: str, column: str, weights: Weights) -> str:
    out_of, tails = sum(weights.values()), or_more(weights)
    runs = [(run, sum(weights[value] for value in run)) for run in _runs(weights)]
    longest = max(ways for _, ways in runs)
    rows = [
        (
            f"{run[0]}..{run[-1]}" if len(run) > 1 else run[0],
            percent(ways, out_of),
            percent(tails[run[0]], out_of),
            bar(ways, longest),
        )
        for run, ways in runs
    ]
    table = grid([column, "chance", "at least", ""], rows)
    return f"{heading}: mean {weighted_sum(weights) / out_of:.2f}\n{table}"


def _runs(weights: Weights) -> list[list[int]]:
    """The values that share each row of a chart."""
    if len(weights) <= MAX_CHART_ROWS:
        return [[value] for value in weights]
    out_of, tails = sum(weights.values()), or_more(weights)
    body = [
        value
        for value, ways in weights.items()
        if min(tails[value], out_of - tails[value] + ways) * THIN_TAIL >= out_of
    ]
    low, high = body[0], body[-1]
    step = (high - low) // MAX_CHART_ROWS + 1

    def row(value: int) -> int:
        return MAX_CHART_ROWS if value > high else max(-1, (value - low) // step)

    return [list(run) for _, run in groupby(weights, key=row)]
