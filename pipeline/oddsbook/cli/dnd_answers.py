"""Prints the answers of `oddsbook dnd odds`."""

from itertools import groupby

from oddsbook.answers.display import bar, grid
from oddsbook.cli.options import Format
from oddsbook.cli.output import Exact, chance, show
from oddsbook.dnd.distribution import Weights, chance_rows, or_more, weighted_sum
from oddsbook.dnd.odds import Odds
from oddsbook.dnd.rules import Condition
from oddsbook.figures import fraction, percent

# A longer distribution has its thin tails folded, and then its values grouped.
MAX_CHART_ROWS = 48
THIN_TAIL = 2000  # under one way in this many


def show_chance(title: str, counted: Odds, condition: Condition, output: Format) -> None:
    ways, out_of = counted.ways(condition), counted.out_of
    answer = f"{percent(ways, out_of)}  ({fraction(ways, out_of)})"
    show(
        [chance(ways, out_of)],
        output,
        lambda: f"{title}\nThe chance that {condition.in_words()}:\n{answer}",
    )


def show_distributions(name: str, title: str, counted: Odds, output: Format) -> None:
    """Rows as in `dnd_scores` and `dnd_totals`, each with the other table's key left empty."""
    scores, totals = counted.scores(), counted.totals()
    rows = chance_rows("score", scores, Exact) + chance_rows("score_total", totals, Exact)
    show(
        [{"method": name, "score": None, "score_total": None} | row for row in rows],
        output,
        lambda: "\n\n".join(
            [title, _chart("One score", "score", scores), _chart("Six scores", "total", totals)]
        ),
    )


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
