"""The book: a list of its mechanics, and a page for each, drawn from its entry and its tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from math import ceil
from typing import Any, NamedTuple

import msgspec

from oddsbook.answers.measures import ERROR_BOUND
from oddsbook.dice.budget import Budget
from oddsbook.dice.chance import chance_of
from oddsbook.dice.chart import OR_MORE
from oddsbook.dice.distribution import RESULT, Distribution, as_ways, counted
from oddsbook.dice.questions.answers import Case
from oddsbook.dice.questions.asked import Asked
from oddsbook.dice.questions.book import Entry, entries, listed, listed_names
from oddsbook.dice.questions.grids import GridAnswer, error_bound, grid_answer
from oddsbook.dice.questions.question import Question, say_decimals
from oddsbook.dice.questions.values import Axis, Values, spell_values
from oddsbook.site.calculators import cases, reply
from oddsbook.site.calculators.reply import Json
from oddsbook.site.calculators.rolls import PARAMETER
from oddsbook.site.draft import Context, Draft
from oddsbook.site.pages.downloads import offered
from oddsbook.site.pages.plays import write_plays
from oddsbook.stages.book_tables import tables_of

BYTES_TO_A_FILE = 100_000  # before it is gzipped
_NUMBER = re.compile("0|-?[1-9][0-9]*")


class DropDown(NamedTuple):
    """One axis of a table, to pick from. It has several parameters where their cases are listed."""

    axis: Axis
    field: str
    options: dict[str, str]  # each value, and then all of them
    first: str
    means: list[dict[str, str]]  # what each option gives its parameters, as Any roll reads that
    hint: str


def book(draft: Draft) -> Context:
    built = _built(draft)
    index = [
        {
            "title": entry.title,
            "text": " ".join([entry.about, entry.rule, entry.edition, entry.name]),
            "keywords": " ".join(entry.keywords),
            "href": _file(entry),
        }
        for entry in built
    ]
    draft.write_data("book/index", index)
    return {"entries": built}


def mechanics(draft: Draft) -> Iterator[tuple[str, Context]]:
    """Each mechanic's file on the site, and what its template needs."""
    records = {record.table.name: record for record in draft.records["book"].tables}
    settings = draft.records["book"].settings
    for entry in _built(draft):
        asked = Asked(entry, {}, Budget(settings["seconds"], settings["gigabytes"]))
        answer, lists = _answer(draft, entry, asked), _lists(entry)
        grid, tables = cases.of_grid(answer), tables_of(entry).names
        sizes = {"figures": _write_cases(draft, entry, "figures", grid["cases"])}
        if answer.gives in ("number", "several"):
            results = [_results(answer, case) for case in answer.cases]
            sizes["results"] = _write_cases(draft, entry, "results", results)
        data = {
            "name": entry.name,
            "summaries": grid["summaries"],
            "note": " ".join(answer.notes).strip(),
            "prefix": PARAMETER,
            "fixed": _spelled([entry.sweep.fixed]),
            "lists": [{**it.axis._asdict(), "field": it.field, "means": it.means} for it in lists],
            "links": _links(lists),
            "casesToAFile": sizes,
            "plays": write_plays(draft, entry, asked),
        }
        context = {
            "entry": entry,
            "lists": lists,
            "onward": _onward(entry),
            "downloads": [name for table in tables for name in offered(records[table])],
            "data": data,
        }
        yield _file(entry), context


def _built(draft: Draft) -> list[Entry]:
    record = draft.records["book"]
    tables = {table.table.name for table in record.tables if table.rows}
    tables -= record.held_tables
    book = entries(record.settings["mechanics"], families=record.settings.get("families", {}))
    found = (it for it in book.values() if it.table in tables)
    return sorted(found, key=lambda entry: entry.title.casefold())


def _file(entry: Entry) -> str:
    return f"book/{entry.name}.html"


def _answer(draft: Draft, entry: Entry, asked: Asked) -> GridAnswer:
    """What the command would answer for the whole table."""
    question, found = Question([asked], entry.sweep), _distributions(draft, entry, asked)
    parts = [part.name for part in asked.parts if part.name in entry.meanings]
    notes = [entry.note, *(f"{name}: {entry.meanings[name]}" for name in parts)]
    notes += [note for note in question.notes() if note != entry.note]
    if bound := max(error_bound(it, asked.gives == "number") for it in found):
        notes.append(say_decimals(bound))
    caption = entry.asks.words or entry.about.rstrip(".") or "The chance that it is true"
    return replace(grid_answer(question, [found], caption), notes=notes)


def _distributions(draft: Draft, entry: Entry, asked: Asked) -> Sequence[Distribution[Any]]:
    table, rows = draft.scan(entry.table).collect(), entry.sweep.rows
    # Such a table lumps an endless tail, or holds nothing as only its means were counted.
    if OR_MORE.name in table.columns or table.is_empty():
        return asked.distributions(rows)
    is_exact = ERROR_BOUND.name not in table.columns
    has_numbers_as_text = asked.gives == "label" and not entry.ranks
    ways: dict[tuple[Any, ...], dict[Any, Any]] = {}
    bounds, parts = {}, [part.name for part in asked.parts]
    for row in table.iter_rows(named=True):
        key = tuple([row[name] for name in entry.values])
        outcome: Any = tuple([row[name] for name in parts]) or row.get(RESULT.name, 1)
        if has_numbers_as_text and _NUMBER.fullmatch(outcome) and outcome not in asked.labels:
            outcome = int(outcome)
        some = int(row["ways"]) if is_exact else row["probability"]
        ways.setdefault(key, {})[outcome], bounds[key] = some, row.get(ERROR_BOUND.name, 0)
        if asked.gives == "condition":
            ways[key][0] = (int(row["out_of"]) if is_exact else 1) - some
    keys = [tuple(row.values()) for row in rows]
    ways = ways if is_exact else {key: as_ways(chances) for key, chances in ways.items()}
    found = [counted(ways[key], error_bound=bounds[key]) for key in keys]
    return asked.described(found, rows)


def _results(answer: GridAnswer, case: Case) -> list[Json]:
    """One case's chart and table. The row at an endless end holds the rest."""
    if answer.gives == "several":
        return cases.joint(answer, case)
    listing = case.distribution.listing()
    results, tails = list(map(str, listing.ways)), listing.tails
    results[0] += " or less" * listing.or_less
    results[-1] += " or more" * listing.or_more
    cell = partial(_chance, tails[0], listing.error_bound)
    rows = zip(results, map(cell, listing.ways.values()), map(cell, tails[:-1]), strict=True)
    table = reply.table(["result", "chance", "at least"], rows, (), reply.LONG_AT_FIRST)
    return [*reply.charts([("", case.distribution)]), table | {"id": "results"}]


@lru_cache(maxsize=2**16)
def _chance(out_of: int, bound: float, ways: int) -> Json:
    """The cases of a table have most of their chances in common."""
    return reply.chance(chance_of(ways, out_of, bound))


def _write_cases(draft: Draft, entry: Entry, part: str, of_each: Sequence[object]) -> int:
    """Cut them into small files, in the order of the sweep. Gives the number in each file."""
    size = ceil(len(of_each) * BYTES_TO_A_FILE / len(msgspec.json.encode(of_each)))
    for number, start in enumerate(range(0, len(of_each), size)):
        draft.write_data(f"book/{entry.name}/{part}-{number}", of_each[start : start + size])
    return size


def _lists(entry: Entry) -> list[DropDown]:
    lists = []
    for axis in entry.sweep.axes:
        names = axis.name.split(", ")
        each = entry.sweep.cases if names[1:] else [{axis.name: value} for value in axis.values]
        each = [{name: case[name] for name in names} for case in each]
        means = [*(_spelled([case]) for case in each), _spelled(each)]
        words = [*map(str, axis.values), "all"]
        options = dict(zip(("; ".join(it.values()) for it in means), words, strict=True))
        first = list(options)[each.index({name: entry.opening[name] for name in names})]
        hint = " ".join(entry.meanings.get(name, "") for name in names).strip()
        lists.append(DropDown(axis, PARAMETER + "_".join(names), options, first, means, hint))
    return lists


def _spelled(some: Sequence[Values]) -> dict[str, str]:
    return {name: spell_values([*dict.fromkeys(it[name] for it in some)]) for name in some[0]}


def _links(lists: list[DropDown]) -> list[Json]:
    """To a chart along the last list, and to a grid of the last two."""
    links = []
    for some in [lists[-1:], lists[-2:]][: len(lists)]:
        words = f"See every value of {' and '.join(it.axis.name for it in some)}"
        links.append(reply.link(words, {it.field: list(it.options)[-1] for it in some}))
    return links


def _onward(entry: Entry) -> dict[str, dict[str, object]]:
    """Questions for Any roll. The bare text of a rule needs its note and its bound beside it."""
    comment = f"# {entry.note}\n" if entry.note else ""
    edited: Json = {"rolls": comment + entry.roll.strip()}
    if entry.asks.aims and entry.mechanic.gives == "number":
        edited |= {end: n for end, n in entry.asks.aims[0]._asdict().items() if n is not None}
    is_ours = entry.name in listed_names() and entry == listed(entry.name)  # as the engine has it
    if is_ours and entry.values:
        return {"Try values that are not listed": {"rolls": entry.name}, "Edit this rule": edited}
    return {"Edit this rule": edited}
