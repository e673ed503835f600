"""The calculator of any roll or mechanic."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product
from typing import Any

from oddsbook.answers.answer import Answer
from oddsbook.dice.budget import Budget
from oddsbook.dice.notation.parameters import MissingValueError
from oddsbook.dice.notation.symbols import named_dice
from oddsbook.dice.notation.tree import nodes
from oddsbook.dice.questions import plays, roll_odds
from oddsbook.dice.questions.advice import PlaysAnswer
from oddsbook.dice.questions.asked import AmountError, Asked, Decimals, FractionsError
from oddsbook.dice.questions.grids import GridAnswer
from oddsbook.dice.questions.question import PAST_THE_BUDGET, sweep_of
from oddsbook.dice.questions.values import compared_labels, read_values, spell_value
from oddsbook.errors import InputError, TooLargeError, quoted
from oddsbook.figures import decimal
from oddsbook.site.calculators import cases, reply, roll_box
from oddsbook.site.calculators import question as form
from oddsbook.site.calculators.question import Question, details_of, in_field, refusal
from oddsbook.site.calculators.reply import Json

ENDS = "at_least", "at_most"
PARAMETER = "for_"  # starts the name of a parameter's field
SITUATION = "now_"  # and that of a field of a situation
CHANCES, MEANS, RESULTS, PLAYS = "the chances", "the means", "every result", "every play"
HOW = "write one such as 5, a list such as 3,5,7, or a range such as 10..20"
UNASKED_SECONDS = 2  # of work on plays that nobody has asked for
NO_NUMBER = {
    "label": "labels are neither high nor low",
    "condition": "your roll already asks a question of yes or no",
    "several": "your roll has several results",
}


def rolls(question: Question) -> Json:
    """The reply lists the `parameters`, and so does a refusal, once the text has been read.

    A rule with choices also has the names of their `situation`, as far as they are known."""
    roll = _Roll(question)
    fields: Json = {"parameters": roll.parameters, "hasChoices": roll.has_choices}
    try:
        if missing := roll.missing_values():
            words = f"Give a value or a range for {', '.join(missing)}, such as 5 or 1..10."
            return reply.reply(words, None) | fields
        replied = roll.best_play() if roll.asks_for_plays else roll.odds_and_cards()
        csv = {"csv": roll.csv(question.text("csv"))} if "csv" in question else {}
    except InputError as error:
        details_of(error).update(fields)
        if isinstance(error, MissingValueError):
            details_of(error)["headline"] = {"more": "If it is right, give it a value below."}
        raise
    replied["blocks"].append({"kind": "csv", "parts": list(roll.downloads)})
    return replied | csv | fields


class _Roll:
    """What the form asks, once it has been read."""

    def __init__(self, question: Question) -> None:
        self.question, self.amount = question, question.text("amount")
        own = roll_box.read_families(question.fields.get(roll_box.DICE_FIELD, ""))
        self.families = question.house["families"] | own
        dice, typed = named_dice(self.families), question.fields.get(roll_box.FIELD, "")
        self.rolls, self.starts, versus = roll_box.read_box(typed, dice, question.budget)
        self.downloads: dict[str, Callable[[], Answer[Any]]] = {}  # one for each part on screen
        self.condition = _condition(question, versus)
        self.versus = self.condition.get("versus", "")
        for why in (NO_NUMBER[it.gives] for it in self.rolls if it.gives != "number"):
            if versus:
                raise refusal(f"it can have no opponent, as {why}", field=roll_box.FIELD)
            if self.condition:
                raise refusal(f"clear it, as {why}", field=min(self.condition))
        self.everyone = list(self.rolls)  # and then the opponent
        if self.versus:
            with in_field("versus"):
                self.everyone.append(Asked(self.versus, dice, question.budget))
        names = (name for it in self.everyone for name in it.parameters)
        self.parameters = list(dict.fromkeys(names))
        if self.parameters == [typed.strip()]:  # a lone word is a slip, which is refused later
            self.parameters = []
        self.values = {n: it for n, it in self._filled(PARAMETER).items() if n in self.parameters}
        self.names = _names(self.rolls)
        self.decimals: Decimals = "if_needed"
        self.has_choices = bool(self.rolls[0].choices) and not self.rolls[1:]
        self.at = self._filled(SITUATION)
        self.asks_for_plays = self.has_choices and bool(self.at or "plays" in question)

    def _filled(self, prefix: str) -> dict[str, str]:
        """The fields that have this prefix and some text, in the page's order."""
        texts = {it: self.question.text(it) for it in self.question.fields if it.startswith(prefix)}
        return {field.removeprefix(prefix): text for field, text in texts.items() if text}

    def missing_values(self) -> list[str]:
        tables = [it.entry.sweep for it in self.everyone if it.entry]
        trees = [tree for it in self.everyone for tree in nodes(it.mechanic)] if self.values else []
        for name, text in self.values.items():
            with in_field(PARAMETER + name):
                first, *_ = read_values(text, any(name.lower() in it.labelled for it in tables))
                # Any word reads as a label, but then a rule that adds it up would get the blame.
                is_known = '"' in text or any(first in it.labels for it in self.everyone)
                if isinstance(first, str) and not (is_known or compared_labels(name, trees)):
                    raise InputError(f"{quoted(first)} is not a number: {HOW}")
        given = {*self.values, *(name for table in tables for name in table.ranges)}
        missing = [name for name in self.parameters if name not in given]
        for roll, name in product(self.everyone, missing):
            others = [it for it in roll.parameters if it != name]
            try:
                with roll_box.placing(self.starts):
                    roll.check_parameters(others)
            except MissingValueError as error:
                if error.may_be_a_slip:
                    raise
        return missing

    def odds_and_cards(self) -> Json:
        replied = self.reply(self.odds(**self.condition))
        if not self.has_choices:
            return replied
        try:
            answer = self.plays(replace(self.question.budget, seconds=UNASKED_SECONDS))
        except TooLargeError:
            replied["blocks"].insert(0, reply.link("Work out the best play", {"plays": True}))
            return replied
        replied["blocks"].insert(0, reply.section("The best play", *_cards(answer)))
        return replied | {"situation": _situation(answer)}

    def best_play(self) -> Json:
        answer = self.plays(self.question.budget)
        words, figure, blocks = "The best plays are below.", None, _cards(answer)
        if len(answer.choices) == 1 and len({*(one := answer.choices[0]).plays.best}) == 1:
            words, figure = blocks.pop(0)["text"], {"text": one.say(one.plays.best[0])}
        blocks += reply.laid_out([answer.title])
        replied = reply.reply(words, figure, *blocks, more=_notes(answer))
        return replied | {"situation": _situation(answer)}

    def plays(self, budget: Budget) -> PlaysAnswer:
        [one] = self.rolls
        aim = {} if one.goal else self.condition
        at = [f"{name}={text}" for name, text in self.at.items()]
        with self._asking([one], **aim, plays=True, at=at) as (texts, asked):
            answer = plays(texts[0], **aim, **asked, at=self.at, budget=budget)
        self.downloads[PLAYS] = lambda: answer
        return answer

    def odds(self, rolls: Sequence[Asked] = (), **condition: Any) -> Any:
        with self._asking(rolls or self.rolls, **condition) as (texts, asked):
            asked |= {"amount": self.amount or None, "budget": self.question.budget}
            return roll_odds(*texts, **condition, **asked)

    def csv(self, part: str) -> str:
        try:
            return self.downloads[part]().to_csv() if part in self.downloads else ""
        except FractionsError:  # a grid has counted only its means so far
            self.decimals = True
            return str(self.odds().to_csv())

    @contextmanager
    def _asking(self, rolls: Sequence[Asked], **options: Any) -> Iterator[tuple[list[str], Json]]:
        """The texts, and what every question about them has. A mistake gets its field."""
        texts = [it.entry.name if it.entry else it.text for it in rolls]
        ranges = {"for": [f"{name}={text}" for name, text in self.values.items()]}
        # Dice of one's own would need a config.
        written = None if self.families else form.command("roll", *texts, **options, **ranges)
        asked = {"values": self.values, "families": self.families, "decimals": self.decimals}
        try:
            with form.or_else(written), roll_box.placing(self.starts):
                yield texts, asked
        except AmountError:
            raise refusal("say which symbol to count", field="amount") from None
        except InputError as error:
            if error.field == "values":
                [name] = (it for it in self.values if it.lower() == error.typed)
                raise refusal(error.why, field=PARAMETER + name) from None
            if error.field == "at":
                name = error.typed or list(self.at)[-1]
                raise refusal(error.why, field=SITUATION + name) from None
            if error.field in ("amount", "where"):
                details_of(error)["field"] = error.field
            elif error.field == "rolls" and error.typed == self.question.text("versus"):
                details_of(error).setdefault("field", "versus")
            raise

    def reply(self, answer: Any) -> Json:
        words = f"Chance that {'it' if self.names[1:] else self.names[0]} {self._wanted()}"
        if isinstance(answer, GridAnswer) and not self.rolls[1:]:
            words = answer.summaries[0].words
        gives = "condition" if self.condition else getattr(answer, "gives", "number")
        note, answer = _notes(answer), replace(answer, notes=())  # it goes in the headline
        if gives != "number":
            self.downloads[CHANCES] = lambda: answer
        # One chance or one chart says it all, unless it has cases or the game has its own words.
        own_words = isinstance(answer, GridAnswer) and not self.condition and answer.asks.words
        cased = answer if self.versus else answer.cases if isinstance(answer, GridAnswer) else ()
        if not (len(cased) > len(self.rolls) or gives in ("label", "several") or own_words):
            replied = self._charted(answer) if gives == "number" else self._chances(answer, words)
            replied["headline"]["more"] = f"{replied['headline']['more']} {note}".strip()
            return replied
        sweep, blocks = sweep_of(self.everyone, self.values), list[Json]()
        if self.versus:
            grid = cases.of_contests(answer, sweep, self.names, words)
        else:
            grid = cases.of_grid(answer, self.names)
        if gives == "condition" and not own_words:
            grid["summaries"][0]["words"] = words
        elif gives == "number":
            blocks = [] if grid["axes"] else self._charted(answer)["blocks"]
            self._offer_numbers(answer, self.rolls)
        elif gives == "several" and not grid["axes"]:
            blocks = cases.joint(answer, *answer.cases)
        given = {name: spell_value(value) for name, value in sweep.fixed.items()}
        return reply.reply("", None, *blocks) | {"cases": grid | {"given": given, "note": note}}

    def _chances(self, answer: Any, words: str) -> Json:
        blocks = [reply.rows(answer)] if answer[1:] or self.versus else []
        # The chart may be too large, or lack an amount. And one who rerolls plays otherwise for it.
        if self.condition and not any(it.choices for it in self.everyone):
            with suppress(InputError):
                blocks += self._charted(self.odds(self.everyone), self.everyone)["blocks"]
        chances = {
            f"{name} {self._wanted()}": row.higher if self.versus else row.chance
            for name, row in zip(self.names, answer, strict=True)
        }
        more = ""
        if answer[1:]:
            words = _leading(chances, "Chance that {}", "The best chance is that {}")
        elif self.versus and answer[0].tie:  # in many games, a tie is a success
            more = f"With ties, it is {reply.chance(answer[0].higher + answer[0].tie)['text']}."
        return reply.reply(words, reply.chance(max(chances.values())), *blocks, more=more)

    def _charted(self, answer: Any, rolls: Sequence[Asked] = ()) -> Json:
        rolls = rolls or self.rolls
        named = [(case.roll, case.distribution) for case in answer.cases]
        if is_by_roll := len(named) == len(rolls):  # and not by the symbols of one roll
            named = [(name, one) for name, (_, one) in zip(_names(rolls), named, strict=True)]
        figures = reply.blocks(answer, None)
        if len(named) > 1:  # then the first of them is the table of means
            figures = [figures[0], reply.fold("The figures", *figures[1:])]
        is_said = answer.title and all(it.is_plain for it in rolls)
        reading = [reply.note(answer.title)] if is_said else []
        blocks = *reply.charts(named), *reading, *figures
        self._offer_numbers(answer, rolls)
        if not is_by_roll:
            means = ", ".join(f"{decimal(one.mean)} {symbol}" for symbol, one in named)
            return reply.reply(f"On average: {means}", None, *blocks)
        amount = f"{self.amount} on " if self.amount else ""
        averages = {f"{amount}{name}": one.mean for name, one in named}
        words = _leading(averages, "The average of {}", "The highest average is that of {}")
        if isinstance(answer, GridAnswer) and not rolls[1:]:
            words = answer.summaries[0].words
        return reply.reply(words, reply.mean(max(averages.values())), *blocks)

    def _offer_numbers(self, answer: Answer[Any], rolls: Sequence[Asked]) -> None:
        self.downloads[MEANS] = lambda: self.odds(rolls, means=True)
        self.downloads[RESULTS] = lambda: answer

    def _wanted(self) -> str:
        if self.versus:
            verb = f"has more {self.amount}" if self.amount else "is higher"
            return f"{verb} than {self.versus}"
        verb = f"has {self.amount} of" if self.amount else "is"
        ends = [end for end in ENDS if end in self.condition]
        bounds = [f"{verb} {end.replace('_', ' ')} {self.condition[end]}" for end in ends]
        needs = [f"has {where}" for where in self.condition.get("where", ())]
        return " and ".join(bounds + needs) or "is true"


def _condition(question: Question, versus: str) -> dict[str, Any]:
    """The keywords of `roll_odds` that ask something of the rolls."""
    if versus and question.text("versus"):
        raise refusal("clear it, as your roll already has an opponent", field="versus")
    versus = versus or question.text("versus")
    condition: dict[str, Any] = {end: question.number(end) for end in ENDS if end in question}
    if where := [line.strip() for line in question.text("where").splitlines() if line.strip()]:
        condition["where"] = where
    if versus and condition:
        raise refusal("clear it to set one roll against another", field=next(iter(condition)))
    return {"versus": versus} if versus else condition


def _notes(answer: Answer[Any]) -> str:
    """A visitor has no budget."""
    return " ".join(answer.notes).replace(PAST_THE_BUDGET, "This")


def _cards(answer: PlaysAnswer) -> list[Json]:
    return reply.laid_out(replace(answer, title="", notes=()).blocks())


def _situation(answer: PlaysAnswer) -> list[str]:
    return list(dict.fromkeys(name for it in answer.decisions for name in it.plays.situation))


def _names(rolls: Sequence[Asked]) -> list[str]:
    """Each is different, so that each gets its own line of a chart."""
    names = list(map(_name, rolls))
    return [f"{it} ({at + 1})" if names.count(it) > 1 else it for at, it in enumerate(names)]


def _name(roll: Asked) -> str:
    """A roll of one line goes by its text, and a plain one of several by how it was read."""
    text = roll.entry.name if roll.entry else roll.text.strip()
    if "\n" not in text:
        return text
    return roll.name if roll.is_plain else "the result"


def _leading(figures: Mapping[str, Fraction], alone: str, among_others: str) -> str:
    """The words for the highest of some figures. To name only one of a tie would mislead."""
    highest = max(figures.values())
    leaders = [name for name, figure in figures.items() if figure == highest]
    if len(figures) == 1:
        return alone.format(*leaders)
    if len(leaders) == 1:
        return among_others.format(*leaders)
    tie = "They are equal." if len(leaders) == len(figures) else f"{len(leaders)} tie for first."
    return f"{tie} {alone.format(', or '.join(leaders))}"
