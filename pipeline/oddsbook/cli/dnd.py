"""`oddsbook dnd`."""

import shlex
from dataclasses import replace
from typing import Annotated

import typer

from oddsbook.cli import options
from oddsbook.cli.output import print_answer
from oddsbook.dice.budget import Budget

app = typer.Typer(help="D&D ability scores.")

_METHOD = typer.Argument(metavar="METHOD", help="A method's name, or the dice for one score.")
_TOTAL = typer.Option(metavar="N", help="The six scores total more than N.")
_AT_LEAST = typer.Option(metavar="KxV", help="At least K scores are V or more. Repeatable.")
_BEATS = typer.Option(metavar="SCORES", help="No worse than these six, one by one. Repeatable.")


@app.command()
def odds(
    method: Annotated[list[str], _METHOD],
    total_above: Annotated[list[int] | None, _TOTAL] = None,
    at_least: Annotated[list[str] | None, _AT_LEAST] = None,
    beats: Annotated[list[str] | None, _BEATS] = None,
    config: options.ConfigOption = None,
    seconds: options.SecondsOption = options.SECONDS,
    gigabytes: options.GigabytesOption = options.GIGABYTES,
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """Exact odds for six ability scores. For one roll, see `oddsbook roll`.

    oddsbook dnd odds 4d6rr1kh3 --total-above 75 --at-least 2x15
    """
    from oddsbook import dnd
    from oddsbook.dnd.rules import find_method

    typed, house_methods = " ".join(method), {}
    if config:
        from oddsbook.inputs.config import load_config

        house_methods = load_config(config, stages=["dnd"])["dnd"].house_methods()
    answer = dnd.odds(
        typed,
        total_above=max(total_above) if total_above else None,
        at_least=at_least or (),
        beats=beats or (),
        methods=house_methods,
        budget=Budget(seconds, gigabytes),
    )
    dice = str(find_method(typed, house_methods)[1].score)
    one_roll = f"For one roll, and not six: oddsbook roll {shlex.quote(dice.strip())}"
    print_answer(replace(answer, notes=[*answer.notes, one_roll]), output)
