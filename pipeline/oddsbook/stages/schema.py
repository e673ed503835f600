"""What a stage is, and how it describes its tables.

A column is described once, here. The DDL, the comments in the database, `datapackage.json` and
the data dictionary are all drawn from that description.
"""

from collections.abc import Callable, Collection, Iterable, MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import msgspec

from oddsbook.answers.columns import Column
from oddsbook.progress import Say, Track, quietly, silently

if TYPE_CHECKING:  # a build that finds nothing to count never loads polars
    import polars as pl

T = TypeVar("T")


@dataclass(frozen=True)
class Table:
    """A published table. Its rows are sorted by `key`, text in code-point order."""

    name: str
    meaning: str
    key: tuple[Column, ...]
    values: tuple[Column, ...]
    # In a table of distributions, the columns that pick one. Its ways must sum to `out_of`.
    distribution_per: tuple[Column, ...] | None = None
    # A table that stands alone gives a hash of all that it depends on beside the code. It is
    # counted again only when that changes, and its long integers have a width of their own.
    fingerprint: str = ""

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
# The writer picks its columns by name. It goes by the `Table` of the first batch, so a stage may
# choose the types once it has counted.
Batch = tuple[Table, "pl.DataFrame"]


@dataclass(frozen=True)
class Run:
    """How a stage is run, none of which may change its rows. It also serves as a `Track`."""

    track: Track = quietly
    say: Say = silently
    scheduler: str | None = None  # the address of a cluster to share the work with
    # Finished pieces of slow work, as JSON values. They outlive kills and changes to the code,
    # so a key must name all that its value depends on.
    saved: MutableMapping[str, Any] = field(default_factory=dict)
    kept: Collection[str] = ()  # the tables whose fingerprint is unchanged, which need no rows

    def __call__(self, steps: Collection[T], label: str) -> Iterable[T]:
        return self.track(steps, label)


@dataclass(frozen=True)
class Stage(Generic[S]):
    """A named function from settings to rows. It reads no file and no other stage's tables."""

    name: str
    summary: str
    settings: type[S]
    tables: Callable[[S], Sequence[Table]]
    count: Callable[[S, Run], Iterable[Batch]]
    # Macros and views that depend on the settings, each written as a file of `sql/macros` is.
    definitions: Callable[[S], Iterable[str]] = lambda _: ()
