"""The book as people read it: its contents, and the page of one mechanic."""

from collections.abc import Iterable
from dataclasses import replace
from operator import attrgetter
from typing import Any

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer, Illustrated
from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.display import Block, Code, Grid, Prose
from oddsbook.dice.questions.aims import say_ladder
from oddsbook.dice.questions.book import Entry
from oddsbook.dice.questions.grids import GridAnswer
from oddsbook.dice.questions.values import say_values, spell_values

LINES_ON_A_PAGE = 40  # so that the table does not push the rule far off the screen

_NAME = Column("name", Kind.TEXT, "The name to ask for it by.")
_TITLE = Column("title", Kind.TEXT, "Its game and its subject.")
_ABOUT = Column("about", Kind.TEXT, "What it counts.")
_PARAMETERS = Column("parameters", Kind.TEXT, "The names that can be given values.")
_KEYWORDS = Column("keywords", Kind.TEXT, "Other names that its game goes by.")


def contents(entries: Iterable[Entry]) -> Answer[Entry]:
    layout: list[measures.Measure[Entry]] = [
        measures.plain(_NAME, lambda entry: entry.name),
        measures.Measure({_TITLE: lambda entry: entry.title}, {"mechanic": _subject}),
        measures.Measure({_ABOUT: lambda entry: entry.about}, {}),
        measures.plain(_PARAMETERS, lambda entry: ", ".join(entry.values)),
        measures.plain(_KEYWORDS, lambda entry: ", ".join(entry.keywords)).for_programs(),
    ]
    return Answer(sorted(entries, key=attrgetter("name")), layout)


def page(entry: Entry, table: Answer[Any]) -> Answer[Any]:
    """The answer for its usual values, its rule, its text and its parameters, above its table."""
    lead, notes = "", table.notes
    if isinstance(table, GridAnswer):
        if entry.usual:
            usual = entry.opening.items()
            case = max(table.cases, key=lambda it: len(it.values.items() & usual))  # the nearest
            said = table.lead.said(case.distribution)
            lead = f"With {say_values(case.values)}\n{said}\n{entry.note}".strip()
            notes = [note for note in notes if note != entry.note]
        table = replace(table, most_lines=LINES_ON_A_PAGE)
    limits = {
        "Edition": entry.edition,
        "Left out": entry.leaves_out,
        "From worst to best": say_ladder(entry.ranks),
    }
    blocks: list[Block] = [
        lead,
        Prose(entry.rule),
        Prose("\n".join(f"{heading}: {words}" for heading, words in limits.items() if words)),
        Code(entry.roll.strip("\n")),
        _parameters(entry) if entry.values else "",
        *replace(table, title="", notes=()).blocks(),
    ]
    return Illustrated([], [], f"{entry.title}\n{entry.about}".strip(), notes, pictures=blocks)


def _parameters(entry: Entry) -> Grid:
    columns = {"parameter": [*entry.values], "values": [*map(spell_values, entry.values.values())]}
    if entry.meanings:
        columns["meaning"] = [entry.meanings.get(name, "") for name in entry.values]
    return Grid(list(columns), list(zip(*columns.values(), strict=True)))


def _subject(entry: Entry) -> str:
    return entry.about if entry.title == entry.name else entry.title
