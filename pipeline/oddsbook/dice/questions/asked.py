"""A roll that is asked about: text, a mechanic of the book, or a distribution made earlier."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from oddsbook.answers.columns import Column, Kind
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget, Meter
from oddsbook.dice.distribution import RESULT, Distribution, EndlessDistribution, counted
from oddsbook.dice.notation import reading as notation
from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.counting import count_ways
from oddsbook.dice.notation.parameters import fit_values
from oddsbook.dice.notation.spelling import say, spell
from oddsbook.dice.notation.symbols import SymbolPool
from oddsbook.dice.outcomes import Score
from oddsbook.dice.questions.aims import Aim, Ranked
from oddsbook.dice.questions.book import LISTED_RULES, Book, Entry, as_a_name, listed, listed_names
from oddsbook.dice.questions.values import Values, say_values
from oddsbook.dice.weights import lowest_terms
from oddsbook.errors import InputError, Place, TooLargeError, about, quoted, suggestion

if TYPE_CHECKING:
    from oddsbook.dice.mechanics.plays import Plays
    from oddsbook.dice.mechanics.program import Choice
    from oddsbook.dice.mechanics.results import Counted

T = TypeVar("T")

# "if_needed" is where fractions are past the budget. None is for fractions, unless an entry of the
# book says otherwise.
Decimals = Literal[False, True, "if_needed"] | None
Dice = Mapping[str, t.NamedDie]

_PRECISIONS = {False: "fractions", True: "decimals first", "if_needed": "fractions first"}
_BOOK_NAME = re.compile(r"[a-z_ -]{3,}", re.IGNORECASE)
_NEGATED = re.compile(r"-(\w*(?:\([^()]*\))?)")  # as in -turns, or -(a + b)


def _read(text: str, names: tuple[str, ...], dice: Dice, book: Book) -> t.Mechanic:
    """A pool such as `(n) ram + (k) bow` has no result, until an amount of it is asked for."""
    try:
        return notation.read_mechanic(text, dice, names, book)
    except t.PlacedError:
        pool = notation.parse_mechanic(text, dice, names)
        if pool.statements or t.is_plain(pool.result) or not t.has_symbols(pool.result):
            raise
    symbols = SymbolPool(pool.result, Meter(DEFAULT_BUDGET, "reading it"))
    every = symbols.mechanic(t.Sum(tuple(("+", symbol) for symbol in symbols.symbols)))
    return pool._replace(parameters=every.parameters, program=every.program)


@lru_cache(maxsize=256)
def read_once(text: str, names: tuple[str, ...] = ()) -> t.Mechanic:
    """Programs ask about one roll many times, and reading a small one takes as long as counting."""
    return _read(text, names, {}, LISTED_RULES)


class AmountError(InputError):
    """A question about the result of dice that have several symbols."""


class FractionsError(TooLargeError):
    """A question that is past the budget in fractions, and not in decimals."""

    def __init__(self, cause: TooLargeError) -> None:
        why = cause.why.removesuffix(f": {cause.advice}")
        super().__init__(f"in fractions, {why}, but decimals would do", cause.limit, cause.needs)
        self.values = cause.values


class Asked:
    """A roll that has been read. Every error from counting it names its text."""

    def __init__(
        self,
        roll: str | Entry,
        dice: Dice,
        budget: Budget,
        decimals: Decimals = None,
        names: tuple[str, ...] = (),
        book: Book = LISTED_RULES,
    ) -> None:
        """The `names` are those that are given values. The text may call the `book`."""
        self.entry = roll if isinstance(roll, Entry) else _in_the_book(roll, dice)
        self.text = self.entry.roll if self.entry else str(roll)
        is_in_decimals = self.entry and self.entry.decimals and decimals is not False
        self.decimals = True if is_in_decimals else decimals or False
        try:  # entering `blamed` every time would slow a small roll by a sixth
            if self.entry and not self.entry.takes_own_dice:
                self.mechanic = self.entry.mechanic
            elif dice or book.own:
                self.mechanic = _read(self.text, names, dice, book)
            else:
                self.mechanic = read_once(self.text, names)
        except InputError:
            with self.blamed():
                raise
        self.tree, self.parameters = self.mechanic.result, self.mechanic.parameters
        self.has_symbols = not self.mechanic.statements and t.has_symbols(self.tree)
        self.gives = "number" if self.has_symbols else self.mechanic.gives
        self.labels = () if self.has_symbols else self.mechanic.labels
        self.ranks = self.entry.ranks if self.entry else {}
        program = self.mechanic.program
        self.is_plain = not program
        self.choices: Sequence[Choice] = program.choices if program else ()
        self.goal = program.goal if program else ""  # what the text says to play for, if it does
        # A whole mechanic with no name would be hard to read on one line.
        has_lines = bool(self.mechanic.statements) or "\n" in self.text.strip()
        self.is_long = has_lines and not (self.entry or self.is_plain)
        advice = "roll fewer dice, or smaller ones" if self.is_plain else "use smaller numbers"
        self.meter = Meter(budget, "counting it", advice)

    @cached_property
    def subject(self) -> str:
        return self.entry.name if self.entry else quoted(self.text.strip())

    def blamed(self, values: Values | None = None) -> AbstractContextManager[None]:
        """Name this roll, and any values at fault, in an error from within the block."""
        case = f" with {say_values(values)}" if values else ""
        return about(self.subject + case, "rolls", self.text)

    @cached_property
    def name(self) -> str:
        return self.entry.name if self.entry else spell(self.mechanic)

    @cached_property
    def reading(self) -> str:
        """How it was read, in words. That is just its name if words would add nothing."""
        if self.entry:
            return f"{self.entry.title}\n{self.entry.about}".strip()
        words = say(self.mechanic)
        is_same = words.replace(" ", "") == self.name.replace(" ", "")
        return self.name if is_same else f"{self.name}: {words}"

    @property
    def played_for(self) -> tuple[str, int]:
        """The goal as a player thinks of it, and its sign: `-turns` is to have the fewest turns."""
        negated = _NEGATED.fullmatch(self.goal)
        return (negated[1], -1) if negated else (self.goal, 1)

    @property
    def parts(self) -> list[Column]:
        """One for each result, if it has several."""
        results = self.mechanic.program.results if self.mechanic.program else ()
        kinds = {name: Kind.TEXT if it == "label" else Kind.INTEGER for name, it in results if name}
        return [Column(name, kind, f"The result called {name}.") for name, kind in kinds.items()]

    def check_parameters(self, supplied: Collection[str]) -> None:
        """Refuse a missing parameter, and a value for a name that is not a parameter."""
        if isinstance(self.tree, t.Name) and not (self.mechanic.statements or supplied):
            hint = suggestion(self.tree.text, listed_names(), "mechanics")
            raise InputError(f"{self.subject} is not a roll, nor in the book: {hint}")
        with self.blamed():
            fit_values(self.mechanic, dict.fromkeys(supplied))

    def score(self, aim: Aim | None) -> Score | None:
        return aim and partial(aim.is_met, ranks=self.ranks)

    def distributions(
        self,
        rows: Sequence[Values],
        amount: str | None = None,
        score: Score | None = None,
        needs_ways: bool = True,
    ) -> list[Distribution[Any]]:
        """One for each row, in lowest terms. A row may have values for other rolls too.

        With "if_needed" and no `needs_ways`, only the mean has to fit the budget in fractions.
        """
        if self.is_plain:
            one = self.distribution(amount if self.has_symbols else None)
            if not (isinstance(one, EndlessDistribution) or one.error_bound):
                one = counted(lowest_terms(one), RESULT, one.budget)
            return [one] * len(rows)
        if self.has_symbols:
            return self.counting(self.amount(amount)).distributions(rows)
        own = self._own(rows)
        distinct = {tuple(row.values()): row for row in own}
        some, at_once = list(distinct.values()), needs_ways and self.decimals == "if_needed"
        counts = self._solved(self._counter(some, score, at_once))
        found = dict(zip(distinct, self.as_distributions(counts, some, score), strict=True))
        return [found[tuple(row.values())] for row in own]

    def distribution(self, amount: str | None) -> Distribution[int]:
        """Of a plain roll, or of an amount of its symbols."""
        tree = self.amount(amount) if amount is not None or self.has_symbols else None
        try:
            ways = count_ways(self.tree, self.meter) if tree is None else self.pool.ways(tree)
        except InputError:
            with self.blamed():
                raise
        return counted(ways, RESULT, self.meter.budget)

    @cached_property
    def pool(self) -> SymbolPool:
        with self.blamed():
            return SymbolPool(self.tree, self.meter)

    def amount(self, typed: str | None) -> t.Tree:
        symbols = self.pool.symbols
        if typed is not None:
            with about(repr(typed), "amount", typed):
                return notation.read_amount(typed, symbols)
        if len(symbols) > 1:
            raise AmountError(
                f"{self.subject} has the symbols {', '.join(symbols)}: say which amount is meant"
            )
        return symbols[0]

    def counting(self, amount: t.Tree, name: str = "") -> "Asked":
        """The mechanic that gives this amount of its symbols, or this condition on them."""
        asked = copy(self)
        with self.blamed():
            asked.mechanic = self.pool.mechanic(amount)
        asked.name, asked.reading = name or self.name, self.reading
        asked.gives = asked.mechanic.gives
        asked.has_symbols = asked.is_plain = False
        return asked

    def condition(self, typed: str) -> t.Tree:
        symbols = self.pool.symbols
        with about(repr(typed), "where", typed):
            return notation.read_condition(typed, symbols)

    def plays(
        self, row: Values, score: Score | None, at: Mapping[str, Any]
    ) -> "tuple[Counted, list[Plays]]":
        from oddsbook.dice.mechanics.counting import best_plays

        [own] = self._own([row])
        return self._solved(partial(best_plays, self.mechanic, own, score=score, at=at))

    def as_distributions(
        self, counts: "Sequence[Counted]", rows: Sequence[Values], score: Score | None = None
    ) -> list[Distribution[Any]]:
        found = []
        for one, row in zip(counts, rows, strict=True):
            again = None if one.error_bound else self._counter([row], score, needs_ways=True)
            found.append(one.distribution(self.meter.budget, self._refusing(again)))
        return self.described(found, rows)

    def described(
        self, found: list[Distribution[Any]], rows: Sequence[Values]
    ) -> list[Distribution[Any]]:
        """Give the distribution of each row its ladder, or the columns of its several results."""
        if parts := self.parts:
            for place, part in enumerate(parts):
                if any(isinstance(outcome[place], str) for one in found for outcome in one):
                    parts[place] = replace(part, kind=Kind.TEXT)
            for one in found:
                one.parts = parts
        for place, row in enumerate(rows if self.ranks else ()):
            with self.blamed(row):
                found[place] = Ranked(found[place], self.ranks)
        return found

    def _own(self, rows: Sequence[Values]) -> list[Values]:
        """The values of its own parameters, which another roll may spell in another case."""
        spelled = {name.lower(): name for name in rows[0]}
        names = [(name, spelled[name.lower()]) for name in self.parameters]
        return [{name: row[theirs] for name, theirs in names} for row in rows]

    def _counter(
        self, rows: Sequence[Values], score: Score | None, needs_ways: bool
    ) -> "Callable[..., list[Counted]]":
        from oddsbook.dice.mechanics.counting import count_mechanic  # a plain roll loads no numpy

        return partial(count_mechanic, self.mechanic, rows, score=score, needs_ways=needs_ways)

    def _solved(self, solve: Callable[..., T]) -> T:
        """`solve` takes a `meter` and a `precision`."""
        program = self.mechanic.program
        has_a_graph = program and (program.choices or program.block.has_a_while)
        with self._refusing(solve if has_a_graph and not self.decimals else None):
            return solve(meter=self.meter, precision=_PRECISIONS[self.decimals])

    @contextmanager
    def _refusing(self, solve: Callable[..., object] | None) -> Iterator[None]:
        """Name this roll in an error. If it is too large, but `solve` works in decimals, say so."""
        try:
            yield
        except InputError as error:
            with self.blamed(error.values):
                if not (solve and isinstance(error, TooLargeError)) or error.place:
                    raise
                try:
                    solve(meter=self.meter.afresh(), precision="decimals")
                except InputError:
                    raise error from None
                raise FractionsError(error) from None


class Given(Asked):
    """A distribution, which has no text, and so is called by its place in the question."""

    name = reading = text = goal = ""
    entry, mechanic = None, t.Mechanic((), 0, Place(1, 1))
    parameters = labels = choices = ()
    is_plain, has_symbols, is_long = True, False, False

    def __init__(self, given: Distribution[Any], name: str, decimals: Decimals) -> None:
        self.given, self.name, self.reading, self.subject = given, name, name, name
        self.tree, self.ranks, self.decimals = 0, {}, decimals or False
        outcomes = [] if isinstance(given, EndlessDistribution) else given
        self.gives = "number" if all(isinstance(one, int) for one in outcomes) else "label"

    def distribution(self, amount: str | None) -> Distribution[int]:
        return self.given


def _in_the_book(typed: str, dice: Dice) -> Entry | None:
    """The listed mechanic that the text names, unless one of the user's dice has that name."""
    name = as_a_name(typed) if _BOOK_NAME.fullmatch(typed.strip()) else ""
    return listed(name) if name and name not in dice and name in listed_names() else None
