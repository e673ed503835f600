"""The answer to a question: typed rows, and the one layout from which every form is drawn."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from io import StringIO
from itertools import accumulate
from math import lcm
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar, overload

from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.csv_rows import write_csv
from oddsbook.answers.display import Block, Grid, as_html
from oddsbook.answers.measures import ERROR_BOUND, LEFT_OUT, OUT_OF, Measure

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

    from oddsbook.answers.plots import Plot

R = TypeVar("R")
G = TypeVar("G", bound=Sized)


class Headline(NamedTuple):
    """An answer in brief, as a page leads with it: some words, their figure, and small print."""

    words: str
    chance: Fraction | float | None = None
    more: str = ""


class LazyRows(Sequence[R]):
    """The rows of each of some groups in turn. `row(group, place)` makes one when it is asked for.

    People see only a few rows of an answer that may have a million.
    """

    def __init__(self, groups: Iterable[G], row: Callable[[G, int], R]) -> None:
        self._given: Iterable[Sized] = groups
        self._row: Callable[[Any, int], R] = row

    @cached_property
    def _groups(self) -> list[Sized]:
        return list(self._given)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self._groups))]

    def __len__(self) -> int:
        return self._starts[-1]

    def __iter__(self) -> Iterator[R]:
        return (self._row(group, place) for group in self._groups for place in range(len(group)))

    def __getitem__(self, index: Any) -> Any:
        place = range(len(self))[index]
        if isinstance(place, range):
            return [self[one] for one in place]
        group = bisect_right(self._starts, place) - 1
        return self._row(self._groups[group], place - self._starts[group])


@dataclass(frozen=True, repr=False, eq=False)
class Answer(Sequence[R]):
    """A sequence of rows, best first where they are ranked.

    People get the `title`, a grid of the first `on_screen` rows, and the `notes`. An answer that
    reads better in another shape, such as a heat map, is `Illustrated` or overrides `blocks`.
    """

    rows: Sequence[R]
    measures: Sequence[Measure[R]]
    title: str = ""
    notes: Sequence[str] = ()
    on_screen: int | None = None  # None for all the rows, and 0 where the title says it all
    headline: Headline | None = field(default=None, kw_only=True)

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[R]:
        return iter(self.rows)

    @overload
    def __getitem__(self, index: int) -> R: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[R]: ...
    def __getitem__(self, index: int | slice) -> R | Sequence[R]:
        return self.rows[index]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Answer):
            return NotImplemented
        return (self.title, self.columns, list(self)) == (other.title, other.columns, list(other))

    def __getstate__(self) -> dict[str, Any]:
        """Functions cannot be pickled, so a copy carries what its measures read from each row."""
        rows = list(self.rows)
        return vars(self) | {"rows": rows, "measures": [m.read_from(rows) for m in self.measures]}

    def top(self, count: int) -> Self:
        """Only the first rows, all of them shown."""
        on_screen = 0 if self.on_screen == 0 else None
        return replace(self, rows=self.rows[:count], on_screen=on_screen)

    def in_decimals(self, error_bound: float) -> Self:
        """With this bound on all its figures, in place of their counts and fractions."""
        kept = [
            Measure(
                {column: read for column, read in one.values.items() if not column.is_exact},
                {heading: cell for heading, cell in one.cells.items() if heading != "exactly"},
            )
            for one in self.measures
        ]
        return replace(self, measures=[*kept, Measure({ERROR_BOUND: lambda _: error_bound}, {})])

    @property
    def columns(self) -> list[Column]:
        return list(self._reads())

    def records(self) -> Iterator[dict[str, Any]]:
        """Each row as plain values under its columns' names, as CSV and JSON give it."""
        reads = {column.name: read for column, read in self._reads().items()}
        counts = [column.name for column in self.columns if column.is_exact]
        floats = [column.name for column in self.columns if column.kind is Kind.DOUBLE]
        for row in self.rows:
            yield _record({name: read(row) for name, read in reads.items()}, counts, floats)

    def to_csv(self) -> str:
        text = StringIO()
        write_csv(text, [column.name for column in self.columns], map(dict.values, self.records()))
        return text.getvalue()

    def to_polars(self) -> "pl.DataFrame":
        from oddsbook.answers.frames import to_frame

        return to_frame(self.columns, self.records())

    def plot(self, file: str | PathLike[str] | None = None) -> "Figure":
        """Its chart, as a matplotlib figure. It is also saved to any `file`, as .svg or .png."""
        from oddsbook.answers.drawing import draw

        return draw(self.plots(), self.title, self.notes, file)

    def plots(self) -> "list[Plot]":
        """The description of its chart."""
        from oddsbook.answers.plots import of_grid

        return [of_grid(replace(self, on_screen=self.on_screen or None).grid())]

    def grid(self) -> Grid:
        cells = [pair for measure in self.measures for pair in measure.cells.items()]
        return Grid(
            [heading for heading, _ in cells],
            [[cell(row) for _, cell in cells] for row in self.rows[: self.on_screen]],
        )

    def blocks(self) -> list[Block]:
        """What people see, from top to bottom."""
        grid, notes = self.grid(), list(self.notes)
        if any(LEFT_OUT in row for row in grid.cells):
            notes.append("Long fractions are left out here. CSV and JSON give every digit.")
        if self.is_cut_short:
            notes.append(f"These are the first {self.on_screen} of {len(self):,}.")
        blocks: list[Block] = [self.title, grid if grid.cells else "", "\n".join(notes)]
        return [block for block in blocks if block]

    def with_notes(self, *blocks: Block) -> list[Block]:
        """These blocks and then the notes, without any that is empty."""
        return [block for block in (*blocks, "\n".join(self.notes)) if block]

    @property
    def is_cut_short(self) -> bool:
        return 0 < (self.on_screen or 0) < len(self)

    def __repr__(self) -> str:
        return "\n\n".join(map(str, self.blocks()))

    def _repr_html_(self) -> str:
        return as_html(self.blocks())

    def _reads(self) -> dict[Column, Callable[[R], Any]]:
        return {c: read for measure in self.measures for c, read in measure.values.items()}


@dataclass(frozen=True, repr=False, eq=False)
class Illustrated(Answer[R]):
    """An answer whose title is followed by blocks of its own, in place of a grid of its rows."""

    pictures: Sequence[Block] = ()

    def blocks(self) -> list[Block]:
        return self.with_notes(self.title, *self.pictures)


def _record(values: dict[str, Any], counts: list[str], floats: list[str]) -> dict[str, Any]:
    """Put a row's chances and means over one `out_of`, unreduced if they already share one."""
    exact = {name: values[name] for name in counts if isinstance(values[name], Fraction)}
    out_of = lcm(*[getattr(value, "out_of", value.denominator) for value in exact.values()])
    for name in counts:
        if name in exact:
            values[name] = exact[name].numerator * (out_of // exact[name].denominator)
        elif isinstance(values[name], float):  # a decimal chance has no ways
            values[name] = None
    for name in floats:
        values[name] = None if values[name] is None else float(values[name])
    if exact and OUT_OF.name in values:
        values[OUT_OF.name] = out_of
    return values
