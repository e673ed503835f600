"""`oddsbook bm solve`."""

from typing import TYPE_CHECKING, Annotated

import typer

from oddsbook.answers.display import grid
from oddsbook.cli.options import Format, FormatOption
from oddsbook.cli.output import chance, endings, show
from oddsbook.errors import about
from oddsbook.figures import fraction, percent
from oddsbook.progress import with_bar

if TYPE_CHECKING:
    from oddsbook.buttonmen.endgame.position import Outlook

LONGEST_FRACTION = 45


def solve(
    mine: Annotated[str, typer.Argument(help="The dice of the side to move, with their values.")],
    theirs: Annotated[str, typer.Argument(help="The opponent's dice, with their values.")],
    lead: Annotated[
        float,
        typer.Option(metavar="L", help="Your score minus theirs, as the site shows them now."),
    ] = 0,
    output: FormatOption = Format.TABLE,
) -> None:
    """Rank every legal move by its exact value under best play.

    oddsbook bm solve "t(6):6 (12):8" "(6):5 (20):20" --lead -1
    """
    from oddsbook.buttonmen.endgame.position import ranked_moves, read_side

    with about("my dice"):
        my_dice = read_side(mine)
    with about("their dice"):
        their_dice = read_side(theirs)
    moves = ranked_moves(my_dice, their_dice, lead, with_bar)
    rows = [
        {"move": move}
        | chance(outlook.ways, outlook.out_of)
        | endings(outlook.endings, outlook.out_of)
        for move, outlook in moves
    ]
    show(rows, output, lambda: _for_people(moves, lead))


def _for_people(moves: list[tuple[str, "Outlook"]], lead: float) -> str:
    standing = f"You are {abs(lead):g} {'ahead' if lead > 0 else 'behind'}"
    lines = [
        f"{standing if lead else 'The scores are level'}. Value is a win plus half a draw.",
        "",
    ]
    fractions = [fraction(outlook.ways, outlook.out_of) for _, outlook in moves]
    rows = [
        [
            move,
            percent(outlook.ways, outlook.out_of),
            exactly if len(exactly) <= LONGEST_FRACTION else "...",
            *(percent(ways, outlook.out_of) for ways in outlook.endings.values()),
        ]
        for (move, outlook), exactly in zip(moves, fractions, strict=True)
    ]
    lines.append(str(grid(["move", "value", "exactly", "win", "draw", "loss"], rows)))
    if max(map(len, fractions)) > LONGEST_FRACTION:
        lines += ["", "Long fractions are left out: --format csv or json gives every digit."]
    return "\n".join(lines)
