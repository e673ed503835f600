"""Stage `book`: a table for each mechanic of the book, and for each that the config adds."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from typing import Annotated, Any

from msgspec import Meta, field

from oddsbook.dice.budget import DEFAULT_BUDGET, Budget
from oddsbook.dice.questions.asked import AmountError
from oddsbook.dice.questions.book import Entry, entries
from oddsbook.errors import InputError, TooLargeError, about
from oddsbook.progress import Say
from oddsbook.stages.aside import aside
from oddsbook.stages.book_tables import batches, tables_of
from oddsbook.stages.schema import Batch, Run, Stage, StageSettings, Table

MAX_MECHANICS = 500


class Settings(StageSettings, frozen=True):
    # They are built beside the listed ones, or in place of a namesake. `entries` checks them.
    mechanics: Annotated[dict[str, Any], Meta(max_length=MAX_MECHANICS)] = field(
        default_factory=dict
    )
    # Which of the listed ones are built: all, none, or those named.
    built_in: bool | tuple[str, ...] = True
    # The dice of the config's families, which its mechanics may name. Reading it puts them here.
    families: dict[str, dict[str, Any]] = field(default_factory=dict)
    # The budget of each mechanic.
    seconds: Annotated[float, Meta(gt=0, le=10**6)] = DEFAULT_BUDGET.seconds
    gigabytes: Annotated[float, Meta(gt=0, le=10**6)] = DEFAULT_BUDGET.gigabytes

    def __post_init__(self) -> None:
        tables(self)

    def published(self) -> list[Entry]:
        book = entries(self.mechanics, self.built_in, self.families)
        return [entry for entry in book.values() if entry.has_table]


def tables(settings: Settings) -> list[Table]:
    described: dict[str, Table] = {}
    for entry in settings.published():
        with about(f"mechanic {entry.name!r}"):
            for table in filter(None, tables_of(entry)):
                if described.setdefault(table.name, table) is not table:
                    raise InputError(
                        f"two mechanics would have a table called {table.name}: rename one"
                    )
    return list(described.values())


def count(settings: Settings, run: Run) -> Iterator[Batch]:
    """Games in decimals are the largest, so a second core counts those while there are others."""
    stale = [it for it in settings.published() if not {*tables_of(it).names} <= {*run.kept}]
    large = [entry.name for entry in stale if entry.decimals]
    large = large if len(large) < len(stale) else []
    with aside(partial(_counted_aside, settings, large)) if large else nullcontext() as later:
        for entry in run.track([it for it in stale if it.name not in large], "book"):
            found = _counted(settings, entry, run.say)
            yield from (batch for batch in found if batch[0].name not in run.kept)
        found, news = later() if later else ([], [])
        for line in news:
            run.say(line)
        yield from (batch for batch in found if batch[0].name not in run.kept)


def _counted_aside(settings: Settings, names: list[str]) -> tuple[list[Batch], list[str]]:
    news: list[str] = []
    large = (entry for entry in settings.published() if entry.name in names)
    return [batch for entry in large for batch in _counted(settings, entry, news.append)], news


def _counted(settings: Settings, entry: Entry, say: Say) -> list[Batch]:
    try:
        return batches(entry, Budget(settings.seconds, settings.gigabytes), say)
    except TooLargeError as error:
        raise InputError(f"mechanic {error} (`{error.limit}` under [book] raises it)") from error
    except AmountError as error:
        raise InputError(f'mechanic {error}, as in count(2 assault, "hits")') from error
    except InputError as error:
        raise InputError(f"mechanic {error}") from error


STAGE = Stage(
    "book",
    "The mechanics of popular games, and your own. Endless results also have or_more and or_less.",
    Settings,
    tables,
    count,
)
