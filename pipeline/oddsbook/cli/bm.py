"""`oddsbook bm`."""

import re
import sys
from dataclasses import astuple
from functools import partial
from math import inf
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option, Typer

from oddsbook import buttonmen  # which loads each question on first use
from oddsbook.answers.answer import Answer
from oddsbook.cli import options
from oddsbook.cli.options import Format, FormatOption, GigabytesOption, SecondsOption, TopOption
from oddsbook.cli.output import print_answer, say
from oddsbook.dice.budget import MATCHUP_BUDGET, Budget, rounded_up
from oddsbook.errors import InputError, TooLargeError, quoted
from oddsbook.progress import with_bar

app = Typer(help="Button Men: fields of attack, initiative, moves and matchups.")

STANDARD_INPUT = Path("-")
_THE_SAME = "The same for the opponent's dice."

SwingOption = Annotated[
    list[str] | None,
    Option(metavar="X=12", help="Pick sizes: X=12, X=4,8,12, X=4..7 or 4/8=8. Repeatable."),
]
TheirSwingOption = Annotated[list[str] | None, Option(metavar="X=12", help=_THE_SAME)]
SpecialOption = Annotated[
    str | None, Option(metavar="BUTTON", help="Give the dice this button's special, as in Largo.")
]
TheirSpecialOption = Annotated[str | None, Option(metavar="BUTTON", help=_THE_SAME)]
RosterOption = Annotated[
    Path | None,
    options.path_option("--roster", metavar="FILE", help="Buttons, as CSV or Buttonweavers JSON."),
]
_GAME = options.path_option("--game", metavar="FILE", help="A loadGameData reply, or - to pipe it.")


@app.command()
def field(
    recipe: Annotated[
        str, Argument(help="A button's name, or its recipe. (8):3 is a d8 that shows 3.")
    ],
    swing: SwingOption = None,
    by: Annotated[
        Literal["size", "value"] | None,
        Option(help="Give the chance of each size of field, or of reaching each value."),
    ] = None,
    special: SpecialOption = None,
    roster: RosterOption = None,
    top: TopOption = None,
    seconds: SecondsOption = options.SECONDS,
    gigabytes: GigabytesOption = options.GIGABYTES,
    output: FormatOption = Format.TABLE,
) -> None:
    """How many values a button can expect to threaten.

    oddsbook bm field "s(6) (8) s(10) (12) (X)" --swing X=12 --by value
    """
    from oddsbook.buttonmen.questions.settings import ROWS_ON_SCREEN
    from oddsbook.inputs.roster import read_buttons

    answer = buttonmen.field(
        recipe,
        swing=swing or (),
        by=by,
        special=special,
        roster=read_buttons(roster),
        budget=Budget(seconds, gigabytes),
        track=with_bar,
    )
    is_long = len(answer) > ROWS_ON_SCREEN and answer[0].setting != answer[-1].setting
    _print_with_hint(answer, output, top, "--swing picks a size." if is_long else "")


@app.command()
def initiative(
    mine: Annotated[str, Argument(help="My button's name or recipe. (8):3 shows a 3.")],
    theirs: Annotated[str, Argument(help="Their button's name or recipe.")],
    swing: SwingOption = None,
    their_swing: TheirSwingOption = None,
    special: SpecialOption = None,
    their_special: TheirSpecialOption = None,
    roster: RosterOption = None,
    top: TopOption = None,
    seconds: SecondsOption = options.SECONDS,
    gigabytes: GigabytesOption = options.GIGABYTES,
    output: FormatOption = Format.TABLE,
) -> None:
    """The chance of going first, before and after reactions.

    oddsbook bm initiative "(4) f(6) t(8) (X)" Niles
    """
    from oddsbook.buttonmen.questions.settings import ROWS_ON_SCREEN
    from oddsbook.inputs.roster import read_buttons

    answer = buttonmen.initiative(
        mine,
        theirs,
        swing=swing or (),
        their_swing=their_swing or (),
        special=special,
        their_special=their_special,
        roster=read_buttons(roster),
        budget=Budget(seconds, gigabytes),
        track=with_bar,
    )
    hint = "--swing and --their-swing pick sizes." if len(answer) > ROWS_ON_SCREEN else ""
    if answer[0].after_reactions is None:
        hint = "--budget and --memory raise the budget, and --swing and --their-swing pick sizes."
    _print_with_hint(answer, output, top, hint)


def _print_with_hint(answer: Answer[Any], output: Format, top: int | None, hint: str) -> None:
    """CSV and JSON have no room to say that settings were left out, or what play is assumed."""
    if not output.is_for_people and answer.notes:
        say("\n".join([*answer.notes, hint]).strip())
    print_answer(answer, output, top)
    if output is Format.TABLE and hint:
        print(hint)


@app.command()
def solve(
    mine: Annotated[
        str | None, Argument(help="The dice of the side to move, with their values.")
    ] = None,
    theirs: Annotated[str | None, Argument(help="The opponent's dice, with their values.")] = None,
    score: Annotated[
        str | None, Option(metavar="S", help="Your score, as Buttonweavers shows it.")
    ] = None,
    their_score: Annotated[str | None, Option(metavar="S", help="The opponent's score.")] = None,
    lead: Annotated[
        float | None, Option(metavar="L", help="Your score minus theirs, in place of both.")
    ] = None,
    opening: Annotated[
        bool, Option("--opening", help="Nothing is captured yet, so the dice give the score.")
    ] = False,
    react: Annotated[
        bool, Option("--react", help="Rank your focus and chance reactions to the opening.")
    ] = False,
    special: SpecialOption = None,
    their_special: TheirSpecialOption = None,
    game: Annotated[Path | None, _GAME] = None,
    exact: Annotated[bool, Option("--exact", help="Insist on fractions.")] = False,
    decimal: Annotated[bool, Option("--decimal", help="Insist on decimals.")] = False,
    top: TopOption = None,
    seconds: SecondsOption = options.SECONDS,
    gigabytes: GigabytesOption = options.GIGABYTES,
    output: FormatOption = Format.TABLE,
) -> None:
    """Rank every legal move by its value under best play.

    oddsbook bm solve "t(6):6 (12):8" "(6):5 (20):20" --lead -1
    """
    if exact and decimal:
        raise InputError("give --exact or --decimal, but not both")
    if react and not opening:
        raise InputError("dice react only to an opening roll, so --react needs --opening")
    if game is not None:
        if opening or {mine, theirs, score, their_score, lead, special, their_special} != {None}:
            raise InputError("--game has the dice, the scores and the specials: give no others")
        ask = partial(buttonmen.solve_game, _read(game))
    elif mine is None or theirs is None:
        raise InputError("give your dice and their dice, or --game FILE")
    else:
        scores = None if score is None or their_score is None else (score, their_score)
        if not scores and (score, their_score) != (None, None):
            raise InputError("give both --score and --their-score")
        if (scores is not None) + (lead is not None) + opening != 1:
            raise InputError(
                "the best move depends on the score, so give just one of these: --score with "
                "--their-score, --lead, or --opening if nothing is captured yet"
            )
        ask = partial(buttonmen.solve, mine, theirs, lead, scores=scores, opening=opening)
        ask = partial(ask, react=react, special=special, their_special=their_special)
    budget = Budget(seconds, gigabytes)
    try:
        solver: Any = "exact" if exact else "decimal" if decimal else None
        answer = ask(solver=solver, budget=budget, track=with_bar)
    except buttonmen.UnsolvedError as unsolved:
        print_answer(unsolved.moves, output)
        raise _with_flags(unsolved, budget, exact) from None
    if not output.is_for_people and lead is None:
        say(answer.title)  # which lead was used
    print_answer(answer, output, top)


def _with_flags(refusal: TooLargeError, budget: Budget, exact: bool) -> InputError:
    """It names every flag that the position needs, or none if no budget would do."""
    from oddsbook.buttonmen.questions.solvers import FIXED_LIMIT

    if refusal.limit == FIXED_LIMIT:
        return InputError(str(refusal))
    if exact or refusal.needs is None:  # which are the decimal solver's
        return refusal
    needs = zip(options.BUDGET_FLAGS.values(), refusal.needs, astuple(budget), strict=True)
    flags = [f"{flag} {rounded_up(need)}" for flag, need, given in needs if need > given]
    return InputError(f"{refusal} (ask again with {' '.join(flags)})")


def _read(game: Path) -> str:
    from oddsbook.inputs.text import read_stream, read_text

    is_piped = game == STANDARD_INPUT
    return read_stream(sys.stdin.buffer, "standard input") if is_piped else read_text(game)


@app.command()
def matchup(
    mine: Annotated[str, Argument(help="My button: its name or its recipe.")],
    theirs: Annotated[str, Argument(help="Their button.")],
    swing: SwingOption = None,
    their_swing: TheirSwingOption = None,
    first_to: Annotated[
        int | None, Option(metavar="N", help="Ask about a match to N rounds, not one round.")
    ] = None,
    wins: Annotated[
        str | None, Option(metavar="MINE,THEIRS", help="The rounds won so far in the match.")
    ] = None,
    special: SpecialOption = None,
    their_special: TheirSpecialOption = None,
    roster: RosterOption = None,
    every_pair: Annotated[
        bool, Option("--every-pair", help="Count all pairs, even if no best plan needs them.")
    ] = False,
    gigabytes: GigabytesOption = MATCHUP_BUDGET.gigabytes,
    top: TopOption = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """The chance to win a match or a round, and the best sizes.

    oddsbook bm matchup Iago Avis --first-to 3 --wins 0,1 --their-swing X=7
    """
    from oddsbook.buttonmen.questions.matchups import question
    from oddsbook.buttonmen.questions.matchups.answer import MatchupAnswer
    from oddsbook.inputs.roster import read_buttons

    def show(answer: MatchupAnswer) -> None:
        print_answer(answer, output, top)
        if answer.is_partial and not output.is_for_people:  # CSV and JSON have no title
            say(answer.title.splitlines()[0])
        sys.stdout.flush()

    if wins is not None and first_to is None:
        raise InputError("--wins needs the length of the match too, as in --first-to 3")
    try:
        answer = question.matchup(
            mine,
            theirs,
            swing=swing or (),
            their_swing=their_swing or (),
            first_to=first_to,
            wins=None if wins is None else _read_wins(wins),
            special=special,
            their_special=their_special,
            roster=read_buttons(roster),
            every_pair=every_pair,
            budget=Budget(inf, gigabytes),
            track=with_bar,
            say=say,
        )
    except question.MatchupInterrupt as interrupt:
        show(interrupt.partial)
        raise
    show(answer)


def _read_wins(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*([0-9]{1,9})\s*[,-]\s*([0-9]{1,9})\s*", text)):
        raise InputError(f"--wins takes your rounds and then theirs, as in 1,2, not {quoted(text)}")
    return int(found[1]), int(found[2])
