"""The chart of a distribution, or of several side by side: as rows of text, and as a plot."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, compress, count, groupby, pairwise
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from oddsbook.answers import display, measures
from oddsbook.answers.answer import Answer, Illustrated, LazyRows
from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.display import Grid
from oddsbook.answers.measures import Measure
from oddsbook.answers.plots import Plot
from oddsbook.dice.chance import Chance, chance_of

if TYPE_CHECKING:
    from oddsbook.dice.distribution import Distribution

# People see a longer chart with its thin tails folded, and a still longer one in groups.
FOLD_PAST, GROUP_PAST = 48, 100  # rows
THIN_TAIL = 2000  # under one way in this many
MOST_POINTS = 400  # about one to a pixel on a phone
FAINTEST = 2000  # a chart leaves out tails this many times less likely than its peak

Named = Sequence[tuple[str, "Distribution[int]"]]

OR_MORE = Column(
    "or_more", Kind.BOOLEAN, "Whether the row holds every higher result too, as dice explode."
)
OR_LESS = Column(
    "or_less", Kind.BOOLEAN, "Whether it holds every lower one, as exploding dice are subtracted."
)


class Outcome(NamedTuple):
    """A row of a chart. `name` tells the distributions of one chart apart."""

    value: Any
    chance: Chance
    at_least: Chance
    name: str = ""
    or_more: bool = False
    or_less: bool = False
    values: Mapping[str, Any] = {}  # of a mechanic's parameters

    @property
    def roll(self) -> str:
        return self.name


@dataclass(frozen=True)
class Listing:
    """The outcomes of one distribution. Where it is endless, the row at that end holds the rest."""

    ways: Mapping[Any, int]
    name: str = ""
    or_more: bool = False
    or_less: bool = False
    given: Mapping[str, Any] = field(default_factory=dict)  # the values of its parameters
    ranks: Mapping[Any, int] = field(default_factory=dict)  # of its labels, if they form a ladder
    error_bound: float = 0

    def __len__(self) -> int:
        return len(self.ways)

    @cached_property
    def values(self) -> list[Any]:
        return list(self.ways)

    @cached_property
    def tails(self) -> list[int]:
        """The ways to get each value or a later one, and then 0."""
        return [*accumulate(reversed([*self.ways.values()]), initial=0)][::-1]

    def outcome(self, place: int) -> Outcome:
        value = self.values[place]
        tail = self.or_better(value) if self.ranks else self.tails[place]
        chances = self.chance(self.ways[value]), self.chance(tail)
        ends = self.or_more and place == len(self.ways) - 1, self.or_less and place == 0
        return Outcome(value, *chances, self.name, *ends, self.given)

    def chance(self, ways: int) -> Chance:
        return chance_of(ways, self.tails[0], self.error_bound)

    def at_least(self, value: int) -> int:
        return self.tails[bisect_left(self.values, value)]

    def or_better(self, label: str) -> int:
        return sum(n for other, n in self.ways.items() if self.ranks[other] >= self.ranks[label])


class Outcomes(LazyRows[Outcome]):
    def __init__(self, listings: Iterable[Listing]) -> None:
        super().__init__(listings, Listing.outcome)


@dataclass(frozen=True, repr=False, eq=False)
class NumberChart(Illustrated[Outcome]):
    """An answer about distributions of whole numbers, each of which has a chart of its own."""

    distributions: Mapping[str, "Distribution[int]"] = field(default_factory=dict)  # by axis

    def plots(self) -> list[Plot]:
        each = self.distributions.items()
        return [plot for axis, one in each for plot in of_distributions([("", one)], axis)]


def layout(*keys: Measure[Outcome]) -> list[Measure[Outcome]]:
    """The columns that say which outcome a row is, and then those of its chances."""
    exactly: Measure[Outcome] = measures.chance("to get exactly this", lambda row: row.chance)
    return [*keys, exactly, measures.at_least(lambda row: row.at_least)]


def endless_ends() -> list[Measure[Outcome]]:
    return [measures.plain(end, attrgetter(end.name)) for end in (OR_MORE, OR_LESS)]


def label_layout(label: Column, parts: Sequence[Column] = ()) -> list[Measure[Outcome]]:
    """The column of a label, or one for each of several results, and then those of its chance."""

    def of_part(place: int, part: Column) -> Measure[Outcome]:
        kind = str if part.kind is Kind.TEXT else int
        return measures.plain(part, lambda row: kind(row.value[place]), part.name)

    keys = [of_part(place, part) for place, part in enumerate(parts)]
    keys = keys or [measures.plain(label, lambda row: str(row.value))]
    return [*keys, measures.chance("to get this", lambda row: row.chance)]


def bars(rows: Iterable[Outcome]) -> Measure[Outcome]:
    return measures.bar(lambda row: row.chance, max(row.chance for row in rows))


def of_distribution(distribution: "Distribution[Any]") -> Answer[Outcome]:
    listing, column = distribution.listing(), distribution.column
    rows, heading = Outcomes([listing]), column.name.replace("_", " ")
    if not all(type(value) is int for value in listing.ways):
        labels = label_layout(Column(column.name, Kind.TEXT, "The outcome."), distribution.parts)
        return Answer(rows, [*labels, bars(rows)], on_screen=GROUP_PAST)
    ends = endless_ends() if listing.or_more or listing.or_less else []
    columns = layout(measures.plain(column, lambda row: row.value), *ends)
    title, drawn = distribution.summary().capitalize(), [draw([listing], heading)]
    return NumberChart(rows, columns, title, pictures=drawn, distributions={heading: distribution})


def draw(listings: Sequence[Listing], heading: str) -> Grid:
    """Whole numbers down the side, and each listing's chance of them, and of them or more."""
    runs = _runs(listings)
    headings, columns = [heading], [_labels(runs, listings)]
    for listing in listings:
        tails = [listing.at_least(run[0]) for run in runs]
        ways = [tail - higher for tail, higher in zip(tails, [*tails[1:], 0], strict=True)]
        columns += [[display.percentage(listing.chance(n)) for n in of] for of in (ways, tails)]
        if len(listings) > 1:
            headings += [listing.name, "at least"]
        else:
            headings += ["chance", "at least", ""]
            columns.append([display.bar(n, max(ways)) for n in ways])
    return Grid(headings, list(zip(*columns, strict=True)))


def _labels(runs: Sequence[Sequence[int]], listings: Sequence[Listing]) -> list[str]:
    labels = [f"{run[0]}..{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    if any(listing.or_less for listing in listings):
        labels[0] = f"{runs[0][-1]} or less"
    if any(listing.or_more for listing in listings):
        labels[-1] = f"{runs[-1][0]} or more"
    return labels


def _runs(listings: Sequence[Listing]) -> list[list[int]]:
    """The values that share each row."""
    values = sorted({value for listing in listings for value in listing.ways})
    if len(values) <= FOLD_PAST:
        return [[value] for value in values]
    bodies = [_body(listing) for listing in listings]
    low, high = min(low for low, _ in bodies), max(high for _, high in bodies)
    size = 1
    if sum(low <= value <= high for value in values) > GROUP_PAST:
        round_sizes = (digit * 10**zeros for zeros in count() for digit in (1, 2, 5))
        size = next(size for size in round_sizes if size * FOLD_PAST > high - low)

    def row(value: int) -> int:
        return min(max(value // size, low // size - 1), high // size + 1)

    return [list(run) for _, run in groupby(values, key=row)]


def _body(listing: Listing) -> tuple[int, int]:
    """The first and the last value that are in neither of the tails that are folded."""
    tails, out_of = listing.tails, listing.tails[0]
    thinner = (min(or_more, out_of - more) for or_more, more in pairwise(tails))
    body = list(compress(listing.values, (ways * THIN_TAIL >= out_of for ways in thinner)))
    return body[0], body[-1]


def of_distributions(named: Named, axis: str = "result") -> list[Plot]:
    """The chance of each result, and for several rolls the chance of that much or more.

    Every roll has a point at every result, so that one which it cannot give shows as a zero.
    """
    seen: list[int] = []
    for ways in (one.listing().ways for _, one in named):
        peak = max(ways.values())
        seen += (result for result, n in ways.items() if n * FAINTEST >= peak)
    low, high = min(seen), max(seen)
    width = (high - low) // MOST_POINTS + 1
    starts = range(low, high + 1, width)
    exactly, at_least = {}, {}
    for name, one in named:
        listing = one.listing(name, range(low - 1, high + width + 1))
        tail, out_of = listing.at_least, listing.tails[0]
        exactly[name] = {x: 100 * (tail(x) - tail(x + width)) / out_of for x in starts}
        at_least[name] = {x: 100 * tail(x) / out_of for x in starts}
    title = f"The chance of each {axis if width == 1 else f'run of {width:,} {axis}s'}"
    if len(named) == 1:
        return [Plot(title, axis, exactly, "%", "columns", width)]
    both = {title: exactly, "The chance of that or more": at_least}
    return [Plot(words, axis, lines, "%", "steps", width) for words, lines in both.items()]
