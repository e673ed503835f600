"""A question about some rolls: how it is read, what is refused, and the words around its answer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from oddsbook.answers.answer import Answer
from oddsbook.dice.budget import Budget
from oddsbook.dice.chance import say_bound
from oddsbook.dice.distribution import Distribution
from oddsbook.dice.notation.spelling import spell
from oddsbook.dice.notation.symbols import Families, named_dice
from oddsbook.dice.notation.tree import Comparison, Logic, Tree
from oddsbook.dice.questions.aims import Aim
from oddsbook.dice.questions.asked import Asked, Decimals, Given
from oddsbook.dice.questions.book import Asks, Book, Entry
from oddsbook.dice.questions.cards import say_list
from oddsbook.dice.questions.values import Sweep, check_values, read_sweep
from oddsbook.errors import InputError, WrongTypeError, about, quoted

A = TypeVar("A", bound=Answer[Any])
Roll = str | Distribution[Any] | Entry
Named = Mapping[str, object]  # values by the names of their parameters, as they were given

PAST_THE_BUDGET = "Fractions would be past the budget, so this"


def read_rolls(
    rolls: Sequence[Roll],
    given: Sequence[Named],
    families: Families,
    book: Book,
    budget: Budget,
    decimals: Decimals = False,
) -> list[Asked]:
    """Any name that is `given` a value is a parameter, whatever else it looks like."""
    dice = named_dice(families) if families else {}
    names = tuple({name.strip().lower(): None for some in given for name in some})
    return [
        Given(one, f"roll {place}", decimals)
        if isinstance(one, Distribution)
        else Asked(one, dice, budget, decimals, names, book)
        for place, one in enumerate(rolls, start=1)
    ]


def sweep_of(
    rolls: Sequence[Asked], values: Named, cases: Sequence[Named] = (), plays: Sweep | None = None
) -> Sweep:
    """The values that are asked for. A mechanic of the book has its table's for the rest.

    The cases of its table of `plays`, if that is given, are taken first.
    """
    parameters = [name for one in rolls for name in one.parameters]
    if not (parameters or values or cases):
        return Sweep()
    tables = [one.entry.sweep.spelled_as(parameters) for one in rolls if one.entry]
    known = Sweep({name: some for table in tables for name, some in table.ranges.items()})
    sweep = read_sweep(values, cases, known.labelled).spelled_as(parameters)
    for table in [*([plays.spelled_as(parameters)] if plays else []), *reversed(tables)]:
        sweep = sweep.over(table)
    for one in rolls:
        of_others = {*map(str.lower, parameters)} - {*map(str.lower, one.parameters)}
        one.check_parameters([name for name in sweep.ranges if name.lower() not in of_others])
    for name, some in sweep.ranges.items():
        with about(None, "values", name.lower()):
            check_values(name, some, [one.mechanic for one in rolls], known.ranges.get(name, ()))
    return sweep


def check_symbols(rolls: Sequence[Asked]) -> None:
    for one in rolls:
        if isinstance(one, Given) or not (one.is_plain or one.has_symbols):
            raise InputError(
                f"{one.subject} has no symbols to ask about: make what you ask its result"
            )


def say_decimals(error_bound: float, subject: str = "This") -> str:
    return f"{subject} is counted in decimals, and proven to be within {say_bound(error_bound)}."


@dataclass
class Question:
    """What `roll_odds` or `plays` is asked. In a contest, the last of the rolls is the rival."""

    rolls: Sequence[Asked]
    sweep: Sweep
    aim: Aim | None = None
    is_contest: bool = False
    amount: str | None = None
    where: Sequence[str] = ()
    means: bool = False

    def __post_init__(self) -> None:
        """Refuse what cannot be asked of these rolls."""
        rolls = self.rolls
        if self.where or (self.amount and not any(one.has_symbols for one in rolls)):
            check_symbols(rolls)
        for one in (one for one in rolls if one.gives == "several"):
            if self.aim or self.is_contest:
                raise InputError(
                    f"{one.subject} has several results: end it with the one that is to be compared"
                )
            if (self.means and rolls[1:]) or any(other.parts != one.parts for other in rolls):
                raise InputError(f"{one.subject} has several results: ask about it by itself")
        for one in rolls:
            if one.gives == "label" and (self.means or self.is_contest):
                what = "have a mean" if self.means else "are higher or lower"
                raise InputError(f"{one.subject} gives labels, and only numbers {what}")
        self.aim = self.aim and self._fitted(self.aim)
        # If both played to beat the other unseen, the best play might have to be random.
        *mine, theirs = (one.choices and not one.goal for one in rolls)
        if self.is_contest and theirs and any(mine):
            raise InputError(
                "both sides have choices, and the best play of each depends on the other's: say "
                "what one plays for with `play for`, or write one mechanic in which `opponent:` "
                "chooses"
            )

    def _fitted(self, aim: Aim) -> Aim:
        """A bound is a label of every roll's ladder, or else a number."""
        fitted = aim
        for one in self.rolls:
            if one.ranks:
                with one.blamed():
                    fitted = aim.on_ladder(one.ranks)
            elif one.gives == "label":
                raise InputError(
                    f"{one.subject} gives labels, and only numbers are higher or lower, "
                    "unless a config gives the labels a ladder"
                )
        if fitted.labels and (numbers := [one for one in self.rolls if one.gives != "label"]):
            raise WrongTypeError(
                f"{numbers[0].subject} gives no labels, so a bound is a whole number, "
                f"not {quoted(fitted.labels[0])}"
            )
        return fitted

    @property
    def asks(self) -> Asks:
        """The question of the rolls' game, if it is the same for all."""
        first, *others = (one.entry.asks if one.entry else Asks() for one in self.rolls)
        return first if all(asks == first for asks in others) else Asks()

    def required(self, one: Asked) -> tuple[list[Tree], str]:
        """The conditions on a roll's symbols, with the bounds among them, and how they are said."""
        ends = zip((">=", "<="), self.aim or Aim(), strict=True)
        bounds = [Comparison(one.amount(self.amount), sign, n) for sign, n in ends if n is not None]
        every = [*bounds, *map(one.condition, self.where)]
        return every, spell(Logic("and", tuple(every)) if every[1:] else every[0])

    def title(self, amount: str | None = None, is_captioned: bool = False) -> str:
        """How each roll was read. Among several, those that need no words are left to the grid."""
        lines = []
        for one in self.rolls:
            if not one.is_long and (len(self.rolls) == 1 or one.reading != one.name):
                # A caption would repeat or contradict the `about` of a condition.
                is_brief = is_captioned and one.gives == "condition"
                lines.append(one.entry.title if one.entry and is_brief else one.reading)
        return "\n".join([*dict.fromkeys(lines), *([f"Counting {amount}"] if amount else [])])

    def notes(self, rolls: Sequence[Asked] = ()) -> list[str]:
        """The assumptions behind some rolls, or all: each entry's note, and who chose for what."""
        rolls = rolls or self.rolls
        lines = [one.entry.note for one in rolls if one.entry and one.entry.note]
        for place, one in enumerate(rolls, start=1):
            name = f"roll {place}" if one.is_long else one.name
            where = f"In {name}: " if rolls[1 + self.is_contest :] else ""
            is_rival = self.is_contest and place == len(self.rolls)
            lines += [where + line for line in self._who_chose(one, is_rival)]
        return list(dict.fromkeys(lines))

    def _who_chose(self, one: Asked, is_rival: bool) -> Iterator[str]:
        """A sentence for each player who has a choice. The rival of a contest is the opponent."""
        if one.goal:
            goal, sign = one.played_for
            goals = [f"the highest mean of {goal}", f"the lowest mean of {goal}"][::sign]
        elif self.aim or self.is_contest or one.gives == "condition":
            event = f" that the result is {self.aim}" if self.aim else ""
            event = " to be higher" if self.is_contest else event
            goals = [f"the best chance{event}", f"the lowest chance{event}"]
        else:
            goals = ["the highest mean", "the lowest mean"]
        for is_opponents, goal in enumerate(goals):
            who, ending = ("You", "") if is_opponents == is_rival else ("The opponent", "s")
            names: dict[str, dict[str, None]] = {}  # of what is chosen, for each verb
            for choice in (it for it in one.choices if it.is_opponents == is_opponents):
                names.setdefault(choice.verb + ending, {})[choice.name] = None
            if actions := [f"{verb} {say_list(list(some))}" for verb, some in names.items()]:
                yield f"{who} {say_list(actions)}, for {goal}."

    def with_bound(self, answer: A, bounds: Iterable[float]) -> A:
        """An answer says so if any of it is in decimals."""
        asked = {one.decimals for one in self.rolls}
        if not (bound := max(bounds, default=0)):
            return answer.in_decimals(0) if True in asked else answer
        note = say_decimals(bound, PAST_THE_BUDGET if asked == {"if_needed"} else "This")
        return replace(answer.in_decimals(bound), notes=[*answer.notes, note])
