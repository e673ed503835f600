"""What an answer says about each of its rows, described once for programs and for people."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from operator import attrgetter
from typing import Any, Generic, TypeVar

from oddsbook.answers import columns, display
from oddsbook.answers.columns import Column, Kind
from oddsbook.figures import decimal, short_fraction

R = TypeVar("R")

OUT_OF = columns.out_of(Kind.DIGITS)
ERROR_BOUND = Column(
    "error_bound", Kind.DOUBLE, "A proven bound on the rounding in a chance that has no ways."
)
LONGEST_FRACTION = 45  # characters, past which a fraction would push the grid off the screen
LEFT_OUT = "..."


@dataclass(frozen=True)
class Measure(Generic[R]):
    """Columns for programs, and cells with headings for people, each read from a row by a function.

    The function of a column of counts gives the chance or mean itself. The answer puts all those
    of a row over one `out_of`.
    """

    values: Mapping[Column, Callable[[R], Any]]
    cells: Mapping[str, Callable[[R], str]]

    def for_programs(self) -> "Measure[R]":
        return replace(self, cells={})

    def for_people(self) -> "Measure[R]":
        return replace(self, values={})

    def read_from(self, rows: Sequence[R]) -> "Measure[R]":
        """The same measure for just these rows, as plain data."""
        return Measure(
            {column: _Readings(rows, [*map(read, rows)]) for column, read in self.values.items()},
            {heading: _Readings(rows, [*map(cell, rows)]) for heading, cell in self.cells.items()},
        )


@dataclass
class _Readings:
    """Stands in for a function, by looking up what it gave for each of some rows."""

    rows: Sequence[Any]
    readings: Sequence[Any]

    @cached_property
    def _by_identity(self) -> dict[int, Any]:  # equal rows can differ, as 1/2 and 2/4 do
        return dict(zip(map(id, self.rows), self.readings, strict=True))

    def __call__(self, row: Any) -> Any:
        return self._by_identity[id(row)]


def plain(column: Column, read: Callable[[R], Any], heading: str | None = None) -> Measure[R]:
    """A name or a whole number, which people and programs get alike."""
    heading = heading or column.name.replace("_", " ")
    return Measure({column: read}, {heading: lambda row: display.as_cell(read(row))})


def attributes(*named: Column) -> list[Measure[Any]]:
    """Plain columns, each of which is the attribute of a row that has its name."""
    return [plain(column, attrgetter(column.name)) for column in named]


def chance(of: str, read: Callable[[R], Any], heading: str = "chance") -> Measure[R]:
    """The row's main chance, as `ways`, `out_of` and `probability`. `of` completes "Ways ..."."""
    ways, _, probability = columns.chance(of, Kind.DIGITS)
    return Measure(_counts({(ways, probability): read}), {heading: percent(read)})


def at_least(read: Callable[[R], Any]) -> Measure[R]:
    ways, probability = columns.at_least(Kind.DIGITS)
    return Measure(_counts({(ways, probability): read}), {"at least": percent(read)})


def chances(reads: Mapping[str, Callable[[R], Any]]) -> Measure[R]:
    """Named chances, such as a win and a draw, as `win_ways` and `win_probability`."""
    counts, cells = {}, {}
    for name, read in reads.items():
        words = name.replace("_", " ")
        ways = Column(f"{name}_ways", Kind.DIGITS, f"Ways for: {words}.")
        counts[ways, columns.quotient(f"{name}_probability", ways.name)] = read
        cells[words] = percent(read)
    return Measure(_counts(counts), cells)


def mean(
    total: Column, rounded: Column, read: Callable[[R], Any], heading: str, places: int = 2
) -> Measure[R]:
    """An average, as its exact total over `out_of` and as a float."""

    def cell(row: R) -> str:
        return display.Figure.of(read(row), decimal(read(row), places))

    return Measure(_counts({(total, rounded): read}), {heading: cell})


def exactly(read: Callable[[R], Any], heading: str = "exactly") -> Measure[R]:
    """A chance or mean in lowest terms, for people. Programs have its counts."""
    return Measure({}, {heading: lambda row: fraction(read(row))})


def fraction(exact: Fraction) -> display.Figure:
    return display.Figure.of(exact, short_fraction(exact, LONGEST_FRACTION) or LEFT_OUT)


def error_bound(read: Callable[[R], Any]) -> Measure[R]:
    """How far a chance may be from the exact one, for programs."""
    return Measure({ERROR_BOUND: lambda row: getattr(read(row), "error_bound", 0)}, {})


def bar(read: Callable[[R], Any], longest: Fraction) -> Measure[R]:
    return Measure({}, {"": lambda row: display.bar(read(row), longest)})


def percent(read: Callable[[R], Any]) -> Callable[[R], str]:
    return lambda row: display.percentage(read(row))


def _counts(
    reads: Mapping[tuple[Column, Column], Callable[[R], Any]],
) -> dict[Column, Callable[[R], Any]]:
    """Exact counts, their `out_of`, and then the floats beside them."""
    exact = {counts: read for (counts, _), read in reads.items()}
    rounded = {floats: read for (_, floats), read in reads.items()}
    return exact | {OUT_OF: lambda row: None} | rounded
