"""What answers say about buttons and their settings, and how they fit many settings on a screen."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, Self, TypeVar

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer
from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.display import Block
from oddsbook.buttonmen.notation.recipes import NO_CHOICE, Recipe
from oddsbook.buttonmen.rules.specials import EFFECTS

T = TypeVar("T")

SETTING = Column(
    "setting", Kind.TEXT, f"The swing and option sizes, as X=12 4/8=8, or else {NO_CHOICE}."
)
THEIR_SETTING = Column("their_setting", Kind.TEXT, "The opponent's swing and option sizes.")
ROWS_ON_SCREEN = 30  # every size of any one swing letter
_GRID_WIDTH = 88  # characters, for all the columns of settings
_NARROWEST_COLUMN = len("50.00%")
_GUTTER = 4


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class BySetting(Answer[T]):
    """An answer whose settings can stand side by side, in place of its rows and its notes."""

    side_by_side: Callable[[], Iterable[Block]] | None = None

    def top(self, count: int) -> Self:
        return replace(super().top(count), side_by_side=None)

    def blocks(self) -> list[Block]:
        if not self.side_by_side:
            return super().blocks()
        return [block for block in (self.title, *self.side_by_side()) if block]


def measure(column: Column, *, shown: bool, heading: str | None = None) -> measures.Measure[Any]:
    """The row's attribute of the column's name. Programs always get it, and people if `shown`."""
    plain = measures.plain(column, attrgetter(column.name), heading)
    return plain if shown else plain.for_programs()


def notes_on(whole: Recipe, counted: Recipe, whose: str) -> list[str]:
    """A recipe's special, and whether only some of its settings were counted."""
    notes = [f"{whole.special} {EFFECTS[whole.special]}."] if whole.special else []
    if counted != whole:
        sizes = "middle" if counted.setting_count == 1 else "smallest, middle and largest"
        notes.append(
            f"{whose} {whole.setting_count:,} settings are too many to list: these have each swing "
            f"letter's {sizes} size. Pick sizes to see the rest."
        )
    return notes


def as_columns(settings: Sequence[str]) -> list[str]:
    """As many of these settings as fit across a screen."""
    width = max(_NARROWEST_COLUMN, *map(len, settings)) + _GUTTER
    return evenly(settings, max(2, _GRID_WIDTH // width))


def evenly(items: Sequence[T], most: int) -> list[T]:
    """The first, the last, and others at even steps between them."""
    if len(items) <= most:
        return list(items)
    return [items[round(step * (len(items) - 1) / (most - 1))] for step in range(most)]
