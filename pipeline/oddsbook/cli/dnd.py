"""`oddsbook dnd`."""

from typing import Annotated

import typer

from oddsbook.cli.options import ConfigOption, Format, FormatOption

app = typer.Typer(help="D&D ability scores.")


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
    from oddsbook.cli import dnd_answers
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
        dnd_answers.show_distributions(name, title, counted, output)
    else:
        dnd_answers.show_chance(title, counted, condition, output)
