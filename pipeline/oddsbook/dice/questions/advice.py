"""The best plays: a row for each situation, and a strategy card for people."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from oddsbook.answers import display, measures
from oddsbook.answers.answer import Answer, LazyRows
from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.display import Block, Figure, Grid
from oddsbook.answers.plots import Plot
from oddsbook.arguments import from_numpy
from oddsbook.dice.notation.parameters import set_names
from oddsbook.dice.notation.tree import RuleCall, nodes
from oddsbook.dice.outcomes import Shown
from oddsbook.dice.questions import cards
from oddsbook.dice.questions.answers import Measures, parameter_measures, to_beat
from oddsbook.dice.questions.asked import Asked
from oddsbook.dice.questions.cards import Rule, Span, say, say_situation
from oddsbook.dice.questions.question import Question
from oddsbook.dice.questions.values import Ranges, Value, Values, items_of, read_values
from oddsbook.errors import InputError, about, quoted, suggestion
from oddsbook.figures import decimal, percent

if TYPE_CHECKING:
    from oddsbook.dice.mechanics.plays import Plays
    from oddsbook.dice.mechanics.program import Choice

CHOICE = Column("choice", Kind.TEXT, "The name that the choice sets, or the pool that is rerolled.")
PLAYER = Column("player", Kind.TEXT, "Who chooses: you, or the opponent.")
VALUE = Column("value", Kind.DOUBLE, "The mean of what is played for, with best play from here.")
MARGIN = Column("margin", Kind.DOUBLE, "The value lost by taking the next best.", nullable=True)
NUMBER = Column("choice_number", Kind.INTEGER, "Which choice of the rule this is, from 1.")
_BEST = {"best": "The best option. For a reroll, the dice to keep.", "next_best": "The next best."}
FIGURES = *_BEST, VALUE.name, MARGIN.name  # the columns that are fields of `Plays`

_SCORED = " Points that are already scored count only if the situation shows them."
_SPACED_NUMBERS = re.compile(r"[-+0-9\s]+")

MOST_LINES = 40  # of one card, or of situations that are shown one by one
MOST_CARDS = 12


class Play(NamedTuple):
    """An option is a value, the dice that are picked, or the dice that a reroll keeps."""

    values: Values
    choice: str
    player: str
    situation: Mapping[str, Shown]
    best: Shown
    next_best: Shown | None
    value: Fraction | float
    margin: Fraction | float | None
    choice_number: int


@dataclass(frozen=True)
class Decision:
    """One choice of the text, at one call of it and with one set of values."""

    values: Values
    number: int  # from 1, in the order of the text
    plays: "Plays"

    @property
    def player(self) -> str:
        return "opponent" if self.plays.choice.is_opponents else "you"

    def __len__(self) -> int:
        return len(self.plays.best)

    def play(self, row: int) -> Play:
        plays = self.plays
        seen = {name: values[row] for name, values in plays.situation.items()}
        figures = plays.best[row], plays.next_best[row], plays.value[row], plays.margin[row]
        return Play(self.values, plays.choice.name, self.player, seen, *figures, self.number)

    def say(self, option: Any) -> str:
        """As an instruction, such as "hold" or "keep 5, 6"."""
        verb = self.plays.choice.verb
        if verb == "choose":
            return say(option)
        return f"{'keep' if verb == 'reroll' else verb} {say(option)}"


@dataclass(frozen=True, repr=False, eq=False)
class PlaysAnswer(Answer[Play]):
    """People get a card for each choice, or the figures if they asked about a few situations."""

    decisions: Sequence[Decision] = ()
    at: Mapping[str, Shown] | None = None
    goal: str = ""  # the name whose mean is played for, or "" for a chance
    sign: int = 1  # -1 if the lowest mean is wanted, so that a row's value is the mean negated
    may_leave_out_points: bool = False  # those of a running total that changes no play

    @cached_property
    def choices(self) -> list[Decision]:
        """One for each choice of the text. Parameters that vary join its situation."""
        first = self.decisions[0].values if self.decisions else {}
        varying = [n for n in first if any(it.values[n] != first[n] for it in self.decisions)]
        alike: dict[object, list[Decision]] = {}
        for one in self.decisions:
            choice = one.plays.choice
            key = one.number, one.plays.source, choice.name, choice.situation
            alike.setdefault(key, []).append(one)
        return [_joined(some, varying) for some in alike.values()] if varying else [*self.decisions]

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [self.title]
        is_few, choices = bool(self.at) and len(self) <= MOST_LINES, self.choices
        for one in choices[: None if is_few else MOST_CARDS]:
            blocks += [self.heading(one), *([self.figures(one)] if is_few else drawn(one))]
        if is_few and self.goal:
            value = f"A value is the mean of {self.goal}, with the best play from here."
            blocks.append(display.Prose(value + (_SCORED if self.may_leave_out_points else "")))
        if not is_few and len(choices) > MOST_CARDS:
            blocks.append(f"These are the first {MOST_CARDS} of {len(choices):,} choices.")
        return self.with_notes(*blocks)

    def plots(self) -> list[Plot]:
        raise InputError("plays have no chart: ask for the odds, or for the plays alone")

    def heading(self, one: Decision) -> str:
        words = say_choice(one.plays.choice)
        if NUMBER in self.columns:
            words += f" (choice {one.number}, on line {one.plays.source.place.line})"
        return f"{words}, with {say_situation(self.at)}:" if self.at else f"{words}:"

    def figures(self, one: Decision) -> Grid:
        """A line for each situation, with its value and its margin."""

        def figure(amount: Fraction | float) -> Figure:
            return Figure.of(amount, decimal(amount, 4) if self.goal else percent(amount))

        names, lines = [name for name in one.plays.situation if name not in (self.at or {})], []
        for it in map(one.play, range(len(one))):
            best = one.say(it.best), figure(self.sign * it.value + 0)  # + 0 turns -0.0 into 0.0
            second = ("", "") if it.margin is None else (one.say(it.next_best), figure(it.margin))
            lines.append([*(say(it.situation[name]) for name in names), *best, *second])
        return Grid([*names, "best", "value", "next best", "margin"], lines)


def plays_answer(question: Question, at: Mapping[str, object]) -> PlaysAnswer:
    (one, *rivals), sweep, seen = question.rolls, question.sweep, _read_situation(at)
    rows, of_rival = sweep.rows, 0.0
    scores = [one.score(question.aim)] * len(rows)
    if rivals:
        theirs = rivals[0].distributions(rows)
        scores, of_rival = [*map(to_beat, theirs)], 2 * max(it.error_bound for it in theirs)
        one.decimals = bool(of_rival) or one.decimals
    decisions: list[Decision] = []
    bounds = []  # on the error of any value or margin
    for row, score in zip(rows, scores, strict=True):
        counted, found = one.plays(row, score, seen)
        # The names of a situation are known only now, and may have been typed in another case.
        spelled = {name.lower(): name for it in found for name in it.choice.situation}
        if (fitted := {spelled.get(n.lower(), n): v for n, v in seen.items()}) != seen:
            seen = fitted
            counted, found = one.plays(row, score, seen)
        decisions += numbered(row, found)
        bounds.append((counted.error_bound or 0) + of_rival)
    shown = [it for it in decisions if len(it)]
    if seen and not shown:
        with about(one.subject, "at"):
            raise _no_such_situation(one, decisions, seen)
    layout, _ = plays_layout(sweep.ranges, decisions)
    situations, notes = LazyRows(shown, Decision.play), question.notes([one])
    details = shown, seen, *goal_of(question), _may_leave_out_points(one, decisions)
    answer = PlaysAnswer(situations, layout, sweep.titled(question.title()), notes, None, *details)
    return question.with_bound(answer, bounds)


def numbered(values: Values, found: "Sequence[Plays]") -> list[Decision]:
    return [Decision(values, number, plays) for number, plays in enumerate(found, start=1)]


def goal_of(question: Question) -> tuple[str, int]:
    """The `goal` and the `sign` of a `PlaysAnswer`."""
    one = question.rolls[0]
    is_a_chance = question.aim or question.is_contest or one.gives == "condition"
    return one.played_for if one.goal or is_a_chance else ("the result", 1)


def say_choice(choice: "Choice") -> str:
    whose = "The opponent's" if choice.is_opponents else "Your"
    return f"{whose} {'reroll' if choice.verb == 'reroll' else 'choice'} of {choice.name}"


def _joined(decisions: Sequence[Decision], parameters: Sequence[str]) -> Decision:
    each = [one.plays for one in decisions]
    situation: dict[str, list[Shown]] = {}
    for name in parameters:
        heading = f"{name} at first" if name in each[0].situation else name
        situation[heading] = [it.values[name] for it in decisions for _ in range(len(it))]
    for name in each[0].situation:
        situation[name] = [value for plays in each for value in plays.situation[name]]
    columns: Any = {name: [it for plays in each for it in getattr(plays, name)] for name in FIGURES}
    return Decision({}, decisions[0].number, each[0]._replace(situation=situation, **columns))


def drawn(one: Decision, most_lines: int = MOST_LINES) -> list[Block]:
    """Its strategy card. If the options are words, the last name's ranges become a sentence."""
    names, rules = cards.card_of(one.plays.situation, one.plays.best)
    rows = [list(row) for _, row in groupby(rules, lambda rule: rule.spans[:-1])]
    lines: Sequence[Sequence[object]]
    if not names:
        verb = "choose " if isinstance(rules[0].play, int) else ""
        return [f"Always {verb}{one.say(rules[0].play)}.", _ties(one)]
    if all(map(_is_a_sentence, rows)):
        if len(names) == 1:
            return [f"By {names[0]}: {_sentence(rules)}.", _ties(one)]
        headings = [*names[:-1], f"play, by {names[-1]}"]
        lines = [[*row[0].spans[:-1], _sentence(row)] for row in rows]
    else:
        headings, lines = [*names, "play"], [[*spans, one.say(play)] for spans, play in rules]
    more = f"These are the first {most_lines} of {len(lines):,} lines: ask about a situation."
    return [display.grid(headings, lines[:most_lines]), more if lines[most_lines:] else _ties(one)]


def _is_a_sentence(rules: Sequence[Rule]) -> bool:
    return len(rules) <= cards.MOST_RUNS and all(
        isinstance(play, str) and all(isinstance(end, int | None) for end in spans[-1])
        for spans, play in rules
    )


def _sentence(rules: Sequence[Rule]) -> str:
    *earlier, last = rules
    runs = [f"{rule.play} {Span(None, rule.spans[-1].high)}" for rule in earlier]
    return ", then ".join([*runs, str(last.play)])


def _ties(one: Decision) -> str:
    """A note on ties, since a card shows only the first of equal options."""
    tied = [row for row, margin in enumerate(one.plays.margin) if margin == 0]
    if len(tied) != 1:
        return f"Another option is just as good in {len(tied):,} situations." if tied else ""
    play = one.play(tied[0])
    where = say_situation(play.situation)
    return f'The option "{one.say(play.next_best)}" is just as good{where and " at "}{where}.'


def plays_layout(ranges: Ranges, decisions: Sequence[Decision]) -> tuple[Measures, dict[str, str]]:
    """The columns of every decision, even one that has no situation to show.

    With them comes the column that holds each name of a situation.
    """
    options = [one.plays.best for one in decisions] + [one.plays.next_best for one in decisions]
    figures = [_column(name, words, options) for name, words in _BEST.items()]
    figures += measures.attributes(VALUE, MARGIN)
    alike = Counter((*one.values.values(), one.plays.choice.name, one.player) for one in decisions)
    if max(alike.values(), default=0) > 1:
        figures += measures.attributes(NUMBER)
    keys = measures.attributes(CHOICE, PLAYER)
    keys = parameter_measures(ranges, [*keys, *figures]) + keys
    taken = {it.name.lower() for measure in [*keys, *figures] for it in measure.values}
    headings = {name: name for one in decisions for name in one.plays.situation}
    for name in headings:
        while headings[name].lower() in {*taken, measures.ERROR_BOUND.name}:
            headings[name] += "_now"
        taken.add(headings[name].lower())
        values = [one.plays.situation.get(name, ()) for one in decisions]
        meaning = f"The value of {name} at the choice, if it matters there."
        keys.append(_column(headings[name], meaning, values, name))
    return keys + figures, headings


def _column(
    heading: str, meaning: str, values: Sequence[Sequence[object]], seen: str = ""
) -> measures.Measure[Play]:
    """Of an option, or of a name that is `seen`. It is text unless all its values are integers."""
    is_text = any({str, tuple} & set(map(type, some)) for some in values)

    def cell(row: Play) -> Any:
        value = row.situation.get(seen) if seen else getattr(row, heading)
        return say(value) if is_text and value is not None else value

    kind = Kind.TEXT if is_text else Kind.INTEGER
    return measures.plain(Column(heading, kind, meaning, nullable=True), cell)


def _may_leave_out_points(one: Asked, decisions: Sequence[Decision]) -> bool:
    """Whether a running total could be in some name that a situation does not show."""
    if RuleCall in map(type, nodes((one.mechanic.statements, one.tree))):
        return True  # a rule has names of its own
    choices = (decision.plays.choice for decision in decisions)
    return any({*set_names(one.mechanic)} - {it.name, *it.situation} for it in choices)


def _read_situation(at: Mapping[str, object]) -> dict[str, Shown]:
    seen: dict[str, Shown] = {}
    for typed, given in at.items():
        name = typed.strip()
        if name.lower() in map(str.lower, seen):
            raise InputError(f"{name} is given twice, as case does not matter")
        with about(name if name.isidentifier() else quoted(name), "at", name):
            faces = _faces(from_numpy(given))
        seen[name] = faces[0] if len(faces) == 1 else faces
    return seen


def _faces(given: object) -> tuple[Value, ...]:
    """One value, or the faces of a pool in any order."""
    if isinstance(given, str):
        text = "" if given.strip() == "none" else given.strip(" {}[]()")
        given = text.split() if _SPACED_NUMBERS.fullmatch(text) else items_of(text)
    each = [read_values([it]) for it in (given if isinstance(given, Iterable) else [given])]
    if any(values[1:] for values in each):
        raise InputError("a situation has one value for a name: leave it out to see them all")
    return tuple(values[0] for values in each)


def _no_such_situation(
    one: Asked, decisions: Sequence[Decision], seen: Mapping[str, Shown]
) -> InputError:
    each = list(dict.fromkeys(it.plays.choice.situation for it in decisions))
    names = dict.fromkeys(name for some in each for name in some)
    if (name := next((name for name in seen if name not in names), None)) is not None:
        if name.lower() in map(str.lower, one.parameters):
            return InputError(f"{name} is a parameter, so give it with the values instead")
        hint = suggestion(name, names, "names that matter") if names else "no name matters"
        return InputError(f"no choice depends on {quoted(name)}: {hint}")
    if not any(seen.keys() <= set(some) for some in each):
        offered = ", or by ".join(cards.say_list(some) for some in each if some)
        return InputError(f"no one choice has all those names: a choice goes by {offered}")
    return InputError(f"no play reaches a choice with {say_situation(seen)}")
