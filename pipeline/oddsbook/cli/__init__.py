"""The `oddsbook` command. Its modules import numpy and polars only when a command needs them."""

import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from oddsbook import __version__
from oddsbook.cli import arcs, bm, book, dnd, roll, tables
from oddsbook.cli.options import BUDGET_FLAGS
from oddsbook.errors import CheckError, InputError, TooLargeError

PIPE_CLOSED = 141


class _RefusingRepeats(TyperCommand):
    """Refuses an option that is given twice, of which Typer would silently keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and isinstance(option, TyperOption):
                # A flag says the same each time, unless it has an opposite.
                holds_one = option.secondary_opts if option.is_flag else not option.multiple
                if holds_one:
                    name = max(option.opts, key=len)
                    raise InputError(f"{name} takes one value, and is given {times} times")
        return super().parse_args(ctx, args)


class _RollCommand(roll.RollCommand, _RefusingRepeats):
    """Negative rolls are told from options first."""


def _help_if_bare(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        print(context.get_help())


def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print("oddsbook", __version__)
        raise typer.Exit
    _help_if_bare(context)


app = typer.Typer(
    callback=_start,
    invoke_without_command=True,
    help="Exact odds for tabletop dice.\n\noddsbook roll 8d6 --at-least 31",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
_ON_TABLES = tables.build, tables.verify, tables.clean, tables.tables, tables.query, tables.site
for command in roll.roll, book.book, *_ON_TABLES:
    app.command()(command)
for name, game in {"arcs": arcs.app, "bm": bm.app, "dnd": dnd.app}.items():
    app.add_typer(game, name=name, callback=_help_if_bare, invoke_without_command=True)
for group in app, arcs.app, bm.app, dnd.app:
    for info in group.registered_commands:
        info.cls = _RollCommand if info.callback is roll.roll else _RefusingRepeats


def run(arguments: Sequence[str]) -> int:
    """Run a command and give its exit code. A user's mistake is reported in one line."""
    sys.set_int_max_str_digits(0)
    try:
        if any(re.search(r"[\ud800-\udfff]", argument) for argument in arguments):
            raise InputError("an argument holds bytes that are not UTF-8")
        code = _parser()(list(arguments), prog_name="oddsbook", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        return _fail(error.format_message(), 2)
    except TooLargeError as error:
        return _fail(f"{error} ({BUDGET_FLAGS[error.limit]} raises the budget)", 2)
    except InputError as error:
        return _fail(str(error), 2)
    except CheckError as error:
        return _fail(str(error), 1)
    except (BrokenPipeError, SystemExit):  # Typer turns the first into the second
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or exiting flushes again
        return PIPE_CLOSED
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _fail(f"{place}{error.strerror or error}", 2)
    return code if isinstance(code, int) else 0


@cache
def _parser() -> Any:
    """Typer would build this again for every command that one process runs."""
    return typer.main.get_command(app)


def _fail(message: str, code: int) -> int:
    print("oddsbook:", " ".join(message.split()), file=sys.stderr)
    return code
