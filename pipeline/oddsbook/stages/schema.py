"""What a stage is, and how it describes its tables.

A column is described once, here. The DDL, the comments in the database, `datapackage.json` and
the data dictionary are all drawn from that description.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import msgspec
import polars as pl

from oddsbook.answers.columns import Column
from oddsbook.progress import Track


@dataclass(frozen=True)
class Table:
    """A published table. Its rows are sorted by `key`, text in code-point order."""

    name: str
    meaning: str
    key: tuple[Column, ...]
    values: tuple[Column, ...]
    # In a table of distributions, the columns that pick one. Its ways must sum to `out_of`.
    distribution_per: tuple[Column, ...] | None = None

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.key + self.values


class StageSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A stage's section of the config. Subclasses give every field a default.

    Bounds go in `msgspec.Meta`. Any other check goes in `__post_init__`, raising `InputError`,
    so that bad settings are refused before any work.
    """


S = TypeVar("S", bound=StageSettings)

# The next rows of a table. A long table comes as many batches, in order, so that it streams.
# The writer picks its columns by name.
Batch = tuple[Table, pl.DataFrame]


@dataclass(frozen=True)
class Stage(Generic[S]):
    """A named function from settings to rows. It reads no file and no other stage's tables."""

    name: str
    summary: str
    settings: type[S]
    tables: Callable[[S], Sequence[Table]]
    count: Callable[[S, Track], Iterable[Batch]]
