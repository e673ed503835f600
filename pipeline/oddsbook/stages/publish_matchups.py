"""`make matchups`: counts the published matchups again, or adds pairings to them.

It rewrites the data file in the source folder. Every finished matchup is kept as it goes, so it
can be stopped and started again.
"""

import csv
import sys
from functools import partial
from math import inf
from typing import Annotated

import typer

from oddsbook.buttonmen.notation.button import ROSTER, find_button
from oddsbook.buttonmen.questions.matchups import results
from oddsbook.buttonmen.questions.matchups.results import PLACES, key_of, matchups, named
from oddsbook.dice.budget import MATCHUP_BUDGET, Budget
from oddsbook.errors import InputError, quoted
from oddsbook.progress import with_bar
from oddsbook.stages.bm_matchups import Names, Pairing, count_each, sides_of
from oddsbook.stages.schema import Run


def publish(pairings: list[Names], budget: Budget, run: Run) -> None:
    """Count these pairings, and write each once it is whole. Published chances are not reused."""
    for names in pairings:
        pairs = matchups(*sides_of(Pairing(*names))[2:])
        found = count_each(pairs.values(), budget, run, look_up=results.kept_chance)
        rows = []
        for pair, matchup in pairs.items():
            if isinstance(chance := found[matchup], str):
                raise InputError(f"{' against '.join(names)}, at {named(pair)}: {chance}")
            figures = f"{chance:.{PLACES}f}", f"{chance.error_bound:.{PLACES}f}"
            rows.append(results.PublishedRow(*names, *pair, *figures, key_of(matchup)))
        before = results.published_rows()
        _write(sorted([row for row in before if row[:2] != names] + rows, key=lambda row: row[:2]))
        same = len(set(rows).intersection(before))
        run.say(f"{' against '.join(names)}: {len(rows):,} rows, of which {same:,} are as before")


def read_pairing(text: str) -> Names:
    """Two built-in buttons, in the order of the alphabet."""
    names = sorted(find_button(name).name for name in text.split(":"))
    if len(names) != 2 or not set(names) <= set(ROSTER):
        raise InputError(f"{quoted(text)} is not two built-in buttons: write them as Avis:Niles")
    return names[0], names[1]


def _write(rows: list[results.PublishedRow]) -> None:
    draft = results.PUBLISHED.with_suffix(".new")
    with draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([results.PublishedRow._fields, *rows])
    draft.replace(results.PUBLISHED)


def main(
    pairings: Annotated[list[str] | None, typer.Argument(help="Such as Avis:Niles.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask cluster's address.")] = None,
    memory: Annotated[float, typer.Option(help="In GB.")] = MATCHUP_BUDGET.gigabytes,
) -> None:
    """Count these pairings, or else all that are published, and write them to the data file."""
    run = Run(with_bar, partial(print, file=sys.stderr), scheduler)
    try:
        every = [(row.button, row.opponent) for row in results.published_rows()]
        chosen = [*map(read_pairing, pairings)] if pairings else every
        publish(list(dict.fromkeys(chosen)), Budget(inf, memory), run)
    except InputError as error:
        sys.exit(f"oddsbook: {error}")


if __name__ == "__main__":
    typer.run(main)
