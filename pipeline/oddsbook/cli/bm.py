"""`oddsbook bm`."""

from enum import StrEnum
from typing import Annotated

import typer

from oddsbook.cli.bm_solve import solve
from oddsbook.cli.options import Format, FormatOption
from oddsbook.errors import about
from oddsbook.progress import with_bar

app = typer.Typer(help="Button Men: fields of attack, initiative and endgames.")


class By(StrEnum):
    SIZE = "size"
    VALUE = "value"


SwingOption = Annotated[
    list[str] | None,
    typer.Option(metavar="X=12", help="Pick a swing size, or an option as 4/8=8. Repeatable."),
]


@app.command()
def field(
    recipe: Annotated[str, typer.Argument(help="Dice as the site writes them. (8):3 shows a 3.")],
    swing: SwingOption = None,
    by: Annotated[
        By | None,
        typer.Option(help="Give the chance of each size of field, or of reaching each value."),
    ] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """How many values a button can expect to threaten, at each setting.

    oddsbook bm field "s(6) (8) s(10) (12) (X)" --swing X=12 --by value
    """
    from oddsbook.buttonmen.field import count_fields
    from oddsbook.buttonmen.plan import MAX_SETTINGS
    from oddsbook.buttonmen.recipes import read_recipe
    from oddsbook.cli import bm_answers

    whole = read_recipe(recipe).pinned(swing or ())
    counted = whole.within(MAX_SETTINGS)
    fields = count_fields(counted, reach=by is By.VALUE, track=with_bar)
    bm_answers.say_if_thinned("The", whole, counted, "--swing")
    labelled = {counted.label(setting): field for setting, field in fields.items()}
    if by is None:
        bm_answers.show_means(labelled, output)
    else:
        bm_answers.show_chances(labelled, "field_size" if by is By.SIZE else "value", output)


@app.command()
def initiative(
    mine: Annotated[str, typer.Argument(help="My recipe. (8):3 is a die that shows a 3.")],
    theirs: Annotated[str, typer.Argument(help="Their recipe.")],
    swing: SwingOption = None,
    their_swing: SwingOption = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """The chances of going first, tying and going second, at each setting.

    oddsbook bm initiative "(4) (6) t(8) (X)" "(6) (6) (20)"
    """
    from oddsbook.buttonmen.opening.initiative import initiative_by_setting, within_limit
    from oddsbook.buttonmen.recipes import read_recipe
    from oddsbook.cli import bm_answers

    recipes = []
    for whose, text, picked in (("my", mine, swing), ("their", theirs, their_swing)):
        with about(f"{whose} recipe"):
            recipes.append(read_recipe(text).pinned(picked or ()))
    my_whole, their_whole = recipes
    my, their = within_limit(my_whole, their_whole)
    chances = initiative_by_setting(my, their, with_bar)
    bm_answers.say_if_thinned("My", my_whole, my, "--swing")
    bm_answers.say_if_thinned("Their", their_whole, their, "--their-swing")
    labelled = {(my.label(a), their.label(b)): ways for (a, b), ways in chances.items()}
    bm_answers.show_initiative(labelled, output)


app.command()(solve)
