"""The tables of one mechanic: their descriptions, which need no counting, and their rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import chain
from operator import call
from typing import Any, NamedTuple

import polars as pl

from oddsbook.answers.columns import DECIMAL_DIGITS, Column, Kind, at_least, chance
from oddsbook.answers.frames import TYPES
from oddsbook.answers.measures import ERROR_BOUND
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget
from oddsbook.dice.chart import OR_LESS, OR_MORE
from oddsbook.dice.distribution import RESULT, Distribution
from oddsbook.dice.long_integers import INT64_MAX
from oddsbook.dice.questions import advice, aims, cards, grids
from oddsbook.dice.questions.answers import MEAN_COLUMNS, PART, SPREAD, check_free, parameter_column
from oddsbook.dice.questions.asked import Asked
from oddsbook.dice.questions.book import Entry
from oddsbook.dice.questions.question import Question
from oddsbook.dice.questions.values import MAX_VALUE, Sweep, Values
from oddsbook.errors import InputError, TooLargeError
from oddsbook.figures import digits
from oddsbook.progress import Say, silently
from oddsbook.stages.listings import listing_columns, mean_columns
from oddsbook.stages.schema import Batch, Table

MAX_ROWS = 2_000_000
MAX_DIGITS = 200_000_000  # in a table's out_of: its rows, times the longest
ENDS = OR_MORE, OR_LESS  # which a table has only if a result is endless

Cases = Sequence[tuple[Values, Distribution[Any]]]
Piece = Mapping[str, Any]  # some rows by column, with a list for each column that is not constant

_IN_DECIMALS = {  # what the floats mean where no counts stand beside them
    "probability": "The chance, to within error_bound.",
    "at_least": "The chance of this result or a higher one, to within error_bound.",
    "mean": "The mean, to within error_bound.",
    "standard_deviation": "The standard deviation of the decimal chances.",
}


class Tables(NamedTuple):
    chances: Table
    means: Table | None  # if any result is a number
    plays: Table | None  # whose columns are known only once it is counted

    @property
    def names(self) -> list[str]:
        return [table.name for table in self if table]


def tables_of(entry: Entry) -> Tables:
    asked, meanings = Asked(entry, {}, DEFAULT_BUDGET), entry.meanings
    parameters = [parameter_column(n, it, meanings.get(n, "")) for n, it in entry.values.items()]
    results = asked.parts or [grids.LABEL if asked.gives == "label" else RESULT]
    values = chance("to get exactly this result", Kind.DIGITS)
    if asked.gives == "condition":
        results, values = [], chance(entry.asks.chance or grids.TRUE, Kind.DIGITS)
    values += at_least(Kind.DIGITS) if asked.gives == "number" else ()
    values += aims.RANK_COLUMNS if entry.ranks else ()
    has_means = any(result.kind is Kind.INTEGER for result in results)
    check_free([result.name for result in results], values, "result")
    check_free(entry.values, [*results, *values, *([PART, *MEAN_COLUMNS] if has_means else [])])
    check_free(entry.values, ENDS if asked.gives == "number" else ())
    notes, fingerprint = Question([asked], entry.sweep).notes(), _fingerprint(entry)

    def table(ending: str, words: str, key: Iterable[Column], values: Sequence[Column]) -> Table:
        if entry.decimals:
            floats = [column for column in values if not column.is_exact]
            values = [*_meaning(floats, _IN_DECIMALS), ERROR_BOUND]
        meaning = " ".join([words, *notes])
        return Table(entry.table + ending, meaning, (*key,), (*values,), fingerprint=fingerprint)

    about = entry.about or f"The chances of the mechanic {entry.name}."
    subject = about if entry.title == entry.name else f"{entry.title}. {about}"
    chances = table("", subject, [*parameters, *_meaning(results, meanings)], values)
    ladder = f" Its ladder runs {aims.say_ladder(entry.ranks)}." if entry.ranks else ""
    per = tuple(parameters) if results else None
    chances = replace(chances, meaning=chances.meaning + ladder, distribution_per=per)
    of_means = f"The mean and spread of each distribution in {entry.table}."
    means = table("_means", of_means, parameters + [PART] * bool(asked.parts), MEAN_COLUMNS)
    of_plays = f"The best play in each situation of {entry.table}, and how much rests on it."
    plays = table("_plays", of_plays, (), ())
    return Tables(chances, means if has_means else None, plays if entry.plays else None)


def _meaning(columns: Iterable[Column], meanings: Mapping[str, str]) -> list[Column]:
    return [replace(it, meaning=meanings.get(it.name, it.meaning)) for it in columns]


def _fingerprint(entry: Entry) -> str:
    """Of the entry and of all that it calls. A tree holds the faces of the dice that it names."""
    called = entry.mechanic.program.calls if entry.mechanic.program else {}
    rules = [(name, rule.mechanic, rule.usual) for name, rule in called.items()]
    return sha256(repr((entry, entry.callee.mechanic, rules)).encode()).hexdigest()


def batches(entry: Entry, budget: Budget, say: Say = silently) -> list[Batch]:
    """Each table, whole. A refusal opens with the mechanic's name."""
    tables, asked, rows = tables_of(entry), Asked(entry, {}, budget), _sorted(entry.sweep)
    played = _sorted(entry.plays) if entry.plays else []
    solved = [asked.plays(row, None, {}) for row in played]
    counts, decisions = [counted for counted, _ in solved], []
    for row, (_, found) in zip(played, solved, strict=True):
        decisions += [it for it in advice.numbered(row, found) if it.player in entry.players]
    if sum(map(len, decisions)) > MAX_ROWS:
        raise InputError(f"{entry.name}: its plays are past the limit of {MAX_ROWS:,} rows")
    bound = max((one.error_bound or 0 for one in counts), default=0)
    # Finding the plays has solved the game, which need not be done again.
    each = asked.as_distributions(counts, rows) if played == rows else asked.distributions(rows)
    odds = _odds(asked, tables, [*zip(rows, each, strict=True)], say)
    return [*odds, _plays(entry, tables.plays, decisions, bound)] if tables.plays else odds


def _sorted(sweep: Sweep) -> list[Values]:
    return sorted(sweep.rows, key=lambda row: tuple(row.values()))


def _odds(asked: Asked, tables: Tables, cases: Cases, say: Say) -> list[Batch]:
    """Its chances, and any means. Under best play, a mean may cost far less than the chances."""
    table, means, _ = tables
    if asked.gives == "condition":
        return [_batch(asked, table, [{**row, **_chance(one)} for row, one in cases])]
    found = _means(cases) if asked.choices and asked.gives == "number" else None
    try:
        chances = _distributions(asked, table, cases)
    except TooLargeError as error:
        if not (found and means):
            raise
        say(f"book: {table.name} has only its means: {error.why}")
        empty = f"{table.meaning} It has no rows, as only its means were within the budget."
        nullable = (replace(it, nullable=it.name == SPREAD.name) for it in means.values)
        means = replace(means, values=tuple(nullable))
        return [(replace(table, meaning=empty), pl.DataFrame()), _batch(asked, means, found)]
    if not means:
        return [chances]
    if places := sorted(grids.number_parts(cases[0][1]).items()):
        cases = [({**row, PART.name: it}, one.part(n)) for row, one in cases for it, n in places]
    each = zip(found or _means(cases), cases, strict=True)
    rows = [{**row, SPREAD.name: one.standard_deviation} for row, (_, one) in each]
    return [chances, _batch(asked, means, rows)]


def _chance(one: Distribution[int]) -> Piece:
    ways, out_of, bound = one.get(1, 0), one.out_of, one.error_bound
    return {"ways": ways, "out_of": out_of, "probability": ways / out_of, "error_bound": bound}


def _means(cases: Cases) -> list[Piece]:
    return [
        {**row, **mean_columns(mean, int), ERROR_BOUND.name: getattr(mean, "error_bound", 0)}
        for row, mean in ((row, one.mean) for row, one in cases)
    ]


def _distributions(asked: Asked, table: Table, cases: Cases) -> Batch:
    results, pieces, rows = table.key[len(cases[0][0]) :], [], 0
    for values, distribution in cases:
        listing = distribution.listing()
        with asked.blamed(values):
            if asked.gives != "number":
                listing = replace(listing, ways=_as_keys(listing.ways, results))
            ends = listing.values[0], listing.values[-1]  # of numbers, the lowest and the highest
            numbers = chain(*listing.ways) if results[1:] else ends
            if any(isinstance(n, int) and abs(n) > MAX_VALUE for n in numbers):
                raise InputError(f"a table holds results of up to {MAX_VALUE:,}")
            if (rows := rows + len(listing)) > MAX_ROWS:
                raise InputError(f"this takes its table past the limit of {MAX_ROWS:,} rows")
        piece = {**listing_columns(RESULT, listing, int), ERROR_BOUND.name: listing.error_bound}
        if asked.ranks:
            piece["rank"] = [asked.ranks[label] for label in listing.ways]
        for place, result in enumerate(results if results[1:] else ()):
            piece[result.name] = [outcome[place] for outcome in listing.ways]
        if (listing.or_more or listing.or_less) and OR_MORE not in table.values:
            table = replace(table, values=table.values + ENDS)
        pieces.append({**piece, **values})
    return _batch(asked, table, pieces)


def _as_keys(ways: Mapping[Any, int], results: Sequence[Column]) -> dict[Any, int]:
    """With text for a result that may be a label, and in the order of a table's key."""
    kinds = [str if result.kind is Kind.TEXT else int for result in results]
    keys = {
        tuple(map(call, kinds, outcome)) if results[1:] else str(outcome): count
        for outcome, count in ways.items()
    }
    if len(keys) < len(ways):
        raise InputError("a label reads as a number that is also a result: rename it")
    return dict(sorted(keys.items()))


def _batch(asked: Asked, table: Table, pieces: Sequence[Piece]) -> Batch:
    """In the narrowest exact type that the table's counts allow."""
    columns: dict[str, list[Any]] = {column.name: [] for column in table.columns}
    for piece in pieces:
        length = max((len(it) for it in piece.values() if type(it) is list), default=1)
        for name, column in columns.items():
            column += cells if type(cells := piece.get(name)) is list else [cells] * length
    counts = [column.name for column in table.values if column.is_exact]
    largest = max((max(map(abs, columns[name])) for name in counts), default=0)
    if largest <= INT64_MAX:
        narrow = (replace(c, kind=Kind.BIGINT) if c.is_exact else c for c in table.values)
        return replace(table, values=tuple(narrow)), pl.DataFrame(columns)
    rows, width = len(columns["out_of"]), len(digits(largest))
    if rows * width > MAX_DIGITS:
        raise InputError(
            f"{asked.name}: {rows:,} rows of {width:,} digits are past the limit of "
            f"{MAX_DIGITS:,} digits: give it fewer values, or smaller ones"
        )
    if width > DECIMAL_DIGITS:
        advice = f"Its longest counts are text, to add up as in sum({counts[0]}::varchar::bignum)."
        table = replace(table, meaning=f"{table.meaning} {advice}")
    return table, pl.DataFrame({**columns, **{n: list(map(digits, columns[n])) for n in counts}})


def _plays(entry: Entry, table: Table, decisions: Sequence[advice.Decision], bound: float) -> Batch:
    """The rows of `oddsbook.plays`, a column at a time, as a game may have a million situations."""
    layout, headings = advice.plays_layout(entry.values, decisions)
    names = {name: name for name in entry.values} | headings
    meanings = {names[name]: words for name, words in entry.meanings.items() if name in names}
    columns = _meaning((column for measure in layout for column in measure.values), meanings)
    table = replace(table, values=(*columns, *table.values))

    def series(column: Column, values: Sequence[Any]) -> pl.Series:
        if column.kind is Kind.TEXT:
            texts = {value: None if value is None else cards.say(value) for value in set(values)}
            values = list(map(texts.__getitem__, values))
        elif column.kind is Kind.INTEGER and any(abs(n or 0) > MAX_VALUE for n in set(values)):
            raise InputError(f"{entry.name}: a table of plays holds values of up to {MAX_VALUE:,}")
        return pl.Series(column.name, values, TYPES[column.kind])

    def frame(one: advice.Decision) -> pl.DataFrame:
        fixed = {"choice": one.plays.choice.name, "player": one.player, "choice_number": one.number}
        fixed |= {**one.values, ERROR_BOUND.name: bound}
        varied = {headings[name]: values for name, values in one.plays.situation.items()}
        varied |= {name: getattr(one.plays, name) for name in advice.FIGURES}
        return pl.DataFrame(
            series(it, varied[it.name])
            if it.name in varied
            else series(it, [fixed.get(it.name)]).new_from_index(0, len(one))
            for it in table.columns
        )

    return table, pl.concat(map(frame, decisions)) if decisions else pl.DataFrame()
