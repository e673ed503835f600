"""`oddsbook bm matchup`."""

from math import inf
from typing import Annotated

import typer

from oddsbook.cli.bm_options import (
    RosterOption,
    SpecialOption,
    SwingOption,
    TheirSpecialOption,
    TheirSwingOption,
)
from oddsbook.cli.options import Format, FormatOption, GigabytesOption, TopOption
from oddsbook.cli.output import print_answer, say
from oddsbook.dice.budget import MATCHUP_BUDGET, Budget
from oddsbook.progress import with_bar


def matchup(
    mine: Annotated[str, typer.Argument(help="My button: its name or its recipe.")],
    theirs: Annotated[str, typer.Argument(help="Their button.")],
    swing: SwingOption = None,
    their_swing: TheirSwingOption = None,
    special: SpecialOption = None,
    their_special: TheirSpecialOption = None,
    roster: RosterOption = None,
    gigabytes: GigabytesOption = MATCHUP_BUDGET.gigabytes,
    top: TopOption = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """The chance to win a round, and the best sizes to pick.

    oddsbook bm matchup "(12) (X)" "s(10) s(20)"
    """
    from oddsbook import buttonmen
    from oddsbook.inputs.roster import read_buttons

    answer = buttonmen.matchup(
        mine,
        theirs,
        swing=swing or (),
        their_swing=their_swing or (),
        special=special,
        their_special=their_special,
        roster=read_buttons(roster),
        budget=Budget(inf, gigabytes),
        track=with_bar,
        say=say,
    )
    print_answer(answer, output, top)
