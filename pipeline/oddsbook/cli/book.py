"""`oddsbook book`."""

from typing import Annotated, Any

import typer

from oddsbook.cli import options
from oddsbook.cli.options import GIGABYTES, SECONDS, Format
from oddsbook.cli.roll import FOR, Texts, by_name
from oddsbook.dice.budget import Budget
from oddsbook.errors import InputError, quoted, suggestion

_NAME = "A name, or a game such as 5e. Without it, all are listed."


def book(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help=_NAME)] = None,
    values: Annotated[Texts, FOR] = None,
    config: options.ConfigOption = None,
    seconds: options.SecondsOption = SECONDS,
    gigabytes: options.GigabytesOption = GIGABYTES,
    output: options.FormatOption = Format.TABLE,
) -> None:
    """List the built-in mechanics, or show one with its text and table.

    oddsbook book risk
    """
    from oddsbook.answers.answer import Answer
    from oddsbook.cli.output import print_answer, print_with_notes
    from oddsbook.dice.questions import roll_odds
    from oddsbook.dice.questions.book import as_a_name, entries, listed, listed_names
    from oddsbook.dice.questions.pages import contents, page
    from oddsbook.inputs.mechanics import read_book

    key = as_a_name(name or "")
    if key in listed_names() and not config:  # the others need not be read
        known = {key: listed(key)}
    else:
        known = read_book(config) if config else entries()
        known = known if name is None else entries() | known
    found = [it for it in known.values() if name is None or it.is_about(name)]
    entry = known.get(key) or (found[0] if name and len(found) == 1 else None)
    if name is not None and not (entry or found):
        own = "" if config else " (one of your own needs --config FILE)"
        hint = suggestion(name, known, "mechanics")
        raise InputError(f"the book has no {quoted(name)}{own}: {hint}")
    if not entry:
        if values:
            raise InputError("--for is about one mechanic: give its name")
        print_answer(contents(found), output)
        return
    table: Answer[Any] = Answer([], [], "", ["It is only for calling, and has no table."], 0)
    if entry.has_table or values:
        table = roll_odds(entry, values=by_name(values), budget=Budget(seconds, gigabytes))
    print_with_notes(page(entry, table) if output.is_for_people else table, output)
    if entry.plays and output is Format.TABLE:
        own = " --config FILE" if config else ""
        print(f"`oddsbook roll {entry.name}{own} --plays` shows the best play.")
