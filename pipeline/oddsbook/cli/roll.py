"""`oddsbook roll`."""

import re
import sys
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

from oddsbook.cli import options
from oddsbook.cli.options import GIGABYTES, SECONDS, Format
from oddsbook.dice.budget import Budget
from oddsbook.errors import InputError, TooLargeError

if TYPE_CHECKING:
    from oddsbook.answers.answer import Answer
    from oddsbook.dice.notation.symbols import Families
    from oddsbook.dice.questions.asked import Decimals
    from oddsbook.dice.questions.book import Entry


def _option(usage: str, words: str) -> Any:
    """From its flags and any name for its value, as in "-f --file FILE"."""
    *flags, last = usage.split()
    return Option(*flags, metavar=last, help=words) if flags else Option(last, help=words)


Texts = list[str] | None  # of an option that may be repeated

FOR = _option("--for NAME=VALUES", "As in ac=15, ac=10..20 or ac=10,15. Repeatable.")
_EXPR = Argument(
    metavar="EXPR", help="A roll such as 8d6, a whole mechanic, or a name in the book."
)
_FILE = _option("-f --file FILE", "Read a mechanic from a file, or - for a pipe.")
_CASE = _option("--case VALUES", "Values that go together, as in dice=2,sides=6. Repeatable.")
_AT_LEAST = _option("--at-least N", "The chance of N or more, or of a label or better.")
_AT_MOST = _option("--at-most N", "The chance of N or less, or of a label or worse.")
_MEANS = _option("--means", "One row of the mean and the spread for each case.")
_VERSUS = _option("--versus EXPR", "The chances of higher, tie and lower.")
_WHERE = _option("--where CONDITION", 'On symbols, as in "hits-evades>=2". Repeatable.')
_AMOUNT = _option("--amount SYMBOLS", 'What to count, as in "max(0,hits-evades)".')
_PLAYS = _option("--plays", "Show the best play in every situation.")
_AT = _option("--at NAME=VALUE", "Best play at total=19, or at p=1,5,6. Repeatable.")
_DECIMALS = _option("--decimals", "Count in decimals, with a proven bound.")
_EXACT = _option("--exact", "Refuse what is too large for fractions.")
_EXPLAIN = _option("--explain", "Print the program that it compiles to.")
_CHART = options.path_option("--chart", metavar="FILE", help="Also draw it, as .svg or .png.")

_NEGATIVE = re.compile(r"-[0-9dDm({]")
_TAKES_VALUE = re.compile(r"--[a-z-]+")
_SECOND_NAME = re.compile(r'^[^"]*=')
_NEXT_NAME = re.compile(r',(?=\s*\w+\s*=(?:[^"]*"[^"]*")*[^"]*$)')  # a comma, outside quotes
_VALUES = re.compile(r"(?![dD][0-9F])[A-Za-z_]\w*=[\w.,+-]+")
_SECTION = re.compile(r"^\s*\[book\.mechanics\.(\w+)\]", re.MULTILINE)
# Between two arguments, a sign that they are one roll: an operator, a word, or "2" and then "ram".
_ONE_ROLL = re.compile(
    r"\n ?[-+*/,]|[-+*/,]\n|^[0-9]+\n[a-z]|\n([kd][hl][0-9]*|(dis)?adv(antage)?)\n"
    r"|\n(with|keep|drop|re-?roll|exploding|plus|minus|of)\n",
    re.IGNORECASE,
)


class RollCommand(TyperCommand):
    """Takes -d4+d20, and the -1 of `d20 -1`, for rolls and not for options."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spaced = [
            f" {typed}" if _NEGATIVE.match(typed) and not _TAKES_VALUE.fullmatch(before) else typed
            for before, typed in pairwise(["", *args])
        ]
        return super().parse_args(ctx, spaced)


def roll(
    expressions: Annotated[Texts, _EXPR] = None,
    files: Annotated[Texts, _FILE] = None,
    values: Annotated[Texts, FOR] = None,
    cases: Annotated[Texts, _CASE] = None,
    at_least: Annotated[str | None, _AT_LEAST] = None,
    at_most: Annotated[str | None, _AT_MOST] = None,
    means: Annotated[bool, _MEANS] = False,
    versus: Annotated[str | None, _VERSUS] = None,
    where: Annotated[Texts, _WHERE] = None,
    amount: Annotated[str | None, _AMOUNT] = None,
    plays: Annotated[bool, _PLAYS] = False,
    at: Annotated[Texts, _AT] = None,
    decimals: Annotated[bool, _DECIMALS] = False,
    exact: Annotated[bool, _EXACT] = False,
    explain: Annotated[bool, _EXPLAIN] = False,
    chart: Annotated[Path | None, _CHART] = None,
    config: options.ConfigOption = None,
    seconds: options.SecondsOption = SECONDS,
    gigabytes: options.GigabytesOption = GIGABYTES,
    output: options.FormatOption = Format.TABLE,
) -> None:
    """Exact odds for any roll or mechanic, or for several side by side.

    oddsbook roll 8d6 --at-least 31
    """
    from oddsbook.cli.output import print_with_notes
    from oddsbook.dice.notation.parameters import MissingValueError
    from oddsbook.dice.notation.reading import ThresholdError
    from oddsbook.dice.questions import rolls as questions
    from oddsbook.dice.questions.asked import AmountError
    from oddsbook.dice.questions.book import Book, Entry
    from oddsbook.dice.questions.grids import GridAnswer
    from oddsbook.progress import status_line

    if not expressions and not files:
        raise InputError("give a roll, such as 2d6+3, or a mechanic's file with -f FILE")
    families: Families = {}
    named: Mapping[str, str | Entry] = {}
    if config:
        from oddsbook.inputs.mechanics import read_declared  # other rolls need no TOML

        families, named = read_declared(config)
    rolls = [_meant(typed, named) for typed in _joined(expressions or [])]
    rolls += map(_from_file, files or ())
    given: dict[str, Any] = {
        "values": by_name(values),
        "cases": list(map(_case, cases or [])),
        "families": families,
        "book": Book({name: one for name, one in named.items() if isinstance(one, Entry)}),
        "budget": Budget(seconds, gigabytes),
    }
    asked: dict[str, Any] = {"at_least": _bound(at_least), "at_most": _bound(at_most)}
    asked |= {"versus": versus and _meant(versus, named), **given}
    if decimals and exact:
        raise InputError("ask for --decimals or for --exact, not both")
    if (plays or at or explain) and rolls[1:]:
        raise InputError("--plays, --at and --explain are about one mechanic at a time")
    if (plays or at) and (means or where or amount or chart):
        raise InputError("--plays and --at take no --means, --where, --amount or --chart")
    if explain and (plays or at or where or at_least or at_most or versus or chart):
        raise InputError("--explain shows the text's own program, so ask for nothing else")

    def answered(how: "Decimals") -> "Answer[Any]":
        if plays or at:
            seen = _case(",".join(at), "--at", "total=19") if at else {}
            return questions.plays(rolls[0], at=seen, decimals=how, **asked)
        answer = questions.roll_odds(
            *rolls, means=means, where=where or (), amount=amount, decimals=how, **asked
        )
        try:  # a grid counts no more than it shows, which may be past the budget in fractions
            if not output.is_for_people:
                next(answer.records(), None)
            elif isinstance(answer, GridAnswer):
                answer.blocks()
        except TooLargeError:
            if how != "if_needed":
                raise
            return answered(True)
        return answer

    try:
        if explain:
            print(questions.explain(rolls[0], amount=amount, **given))
            return
        with status_line():
            answer = answered(decimals or (False if exact else "if_needed"))
    except ThresholdError as error:
        bounds = {"--at-least": error.at_least, "--at-most": error.at_most}
        flags = " ".join(f"{flag} {n}" for flag, n in bounds.items() if n is not None)
        raise InputError(f"{error}, or ask with {flags}" if flags else str(error)) from error
    except AmountError as error:
        raise InputError(f"{error}, with --amount or --where") from error
    except MissingValueError as error:
        flags = " ".join(f"--for {name}=1..6" for name in error.missing)
        raise InputError(f"{error} (as in {flags})") from error
    except InputError as error:
        if (stray := error.typed or "") in (expressions or ()) and _VALUES.fullmatch(stray):
            raise InputError(f"give each name its own --for, as in --for {stray}") from error
        raise
    if chart:
        answer.plot(chart)
    print_with_notes(answer, output)


def _joined(arguments: list[str]) -> list[str]:
    """A roll that was typed without quotes, such as 2d6 + 3, comes as several arguments."""
    on_one_line = [argument.replace("\n", ";") for argument in arguments]
    return [" ".join(arguments)] if _ONE_ROLL.search("\n".join([*on_one_line, ""])) else arguments


def by_name(given: Texts) -> dict[str, str]:
    values: dict[str, str] = {}
    for option in given or ():
        name, equals, typed = option.partition("=")
        if not equals or _SECOND_NAME.search(typed):
            raise InputError(f"--for {option}: give each name its own, as in --for ac=10..20")
        if name in values:
            raise InputError(f"--for {name} is given twice: list its values once, as in 3,5,7")
        values[name] = typed
    return values


def _case(option: str, flag: str = "--case", example: str = "dice=2,sides=6") -> dict[str, str]:
    pairs = [part.partition("=") for part in _NEXT_NAME.split(option)]
    case = {name.strip(): typed for name, equals, typed in pairs if equals}
    if len(case) < len(pairs):
        raise InputError(f"{flag} {option}: give each name once, as in {flag} {example}")
    return case


def _bound(typed: str | None) -> int | str | None:
    """A whole number, or else a label."""
    try:
        return None if typed is None else int(typed)
    except ValueError:
        return typed


def _from_file(typed: str) -> "Entry":
    from oddsbook.dice.questions.book import Entry
    from oddsbook.inputs.text import read_stream, read_text

    if typed == "-":
        name, text = "standard input", read_stream(sys.stdin.buffer, "standard input")
    else:
        name, text = typed, read_text(options.from_home(Path(typed)))
    if section := _SECTION.search(text):
        raise InputError(f"{name} is a config: ask for `{section[1]} --config {name}`")
    return Entry(name, text, title=name, takes_own_dice=True)


def _meant(typed: str, named: "Mapping[str, str | Entry]") -> "str | Entry":
    """The roll that the config gives this name, in any case, or else the text itself."""
    in_any_case = {name.casefold(): roll for name, roll in named.items()}
    return named.get(typed) or in_any_case.get(typed.casefold(), typed)
