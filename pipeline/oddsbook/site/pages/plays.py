"""A book entry's table of plays, cut into the small files that `static/plays.js` looks in."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from oddsbook.dice.mechanics.plays import Plays
from oddsbook.dice.mechanics.program import NOWHERE, Choice
from oddsbook.dice.outcomes import Shown
from oddsbook.dice.questions import advice
from oddsbook.dice.questions.asked import Asked
from oddsbook.dice.questions.book import Entry
from oddsbook.dice.questions.question import Question
from oddsbook.dice.questions.values import spell_values
from oddsbook.site.calculators import reply
from oddsbook.site.calculators.reply import Json
from oddsbook.site.calculators.rolls import SITUATION
from oddsbook.site.draft import Draft

ROWS_TO_A_FILE = 4000  # about 25 KB
STEPS = 10**5  # of a value, which is one more place than a page shows
MOST_OPTIONS = 4  # that the name of a choice lists
_MEANINGS = {"repeats_left": "The passes that are left, counting this one."}


def write_plays(draft: Draft, entry: Entry, asked: Asked) -> Json | None:
    """Each of the `parts` is a file, of one choice with one set of `values`. Where that is too
    much, a part is `at` one value of a name of the situation."""
    table = draft.scan(f"{entry.table}_plays").collect() if entry.plays else pl.DataFrame()
    if table.is_empty():
        return None
    goal, sign = advice.goal_of(Question([asked], entry.sweep))
    table, columns = table.with_columns(pl.col("value") * sign), table.columns
    every = columns[columns.index(advice.PLAYER.name) + 1 : columns.index("best")]
    keys = [it.name for it in (advice.CHOICE, advice.PLAYER, advice.NUMBER) if it.name in columns]
    choices: dict[str, Json] = {}
    parts: list[Json] = []
    for rows in table.partition_by(*entry.values, *keys):
        first = rows.row(0, named=True)
        names = [name for name in every if first[name] is not None]
        choice, key = _choice(asked, first), str([*(first[it] for it in keys), names])
        if key not in choices:
            number, options = first.get(advice.NUMBER.name), rows["best"].unique().sort()
            choices[key] = {"names": names, **_words(choice, number, options)}
        values = {name: spell_values([first[name]]) for name in entry.values}
        for at, some in _cut(rows, names):
            content = _part(choice, some, [name for name in names if name not in at])
            draft.write_data(f"book/{entry.name}/plays-{len(parts)}", content)
            parts.append({"choice": list(choices).index(key), "values": values, "at": at})
    fields = [
        {
            "name": name,
            "hint": (_MEANINGS | dict(entry.meanings)).get(name, ""),
            "isCount": table[name].dtype.is_integer() and not (table[name] < 0).any(),
            "example": table[name].drop_nulls()[table[name].count() // 2],
            "choices": [n for n, it in enumerate(choices.values()) if name in it["names"]],
        }
        for name in every
    ]
    layout = {"prefix": SITUATION, "goal": goal, "outOf": 2 * STEPS, "fields": fields}
    return layout | {"choices": list(choices.values()), "parts": parts}


def _choice(asked: Asked, row: Json) -> Choice:
    wanted = row[advice.CHOICE.name], row[advice.PLAYER.name] == "opponent"
    return next(it for it in asked.choices if (it.name, it.is_opponents) == wanted)


def _words(choice: Choice, number: int | None, options: pl.Series) -> Json:
    """For a heading, and in `short` for a list of the choices."""
    words = advice.say_choice(choice) + (f" (choice {number})" if number else "")
    is_few = number and choice.verb == "choose" and len(options) <= MOST_OPTIONS
    short = f"{number}. {choice.name}: {', '.join(map(str, options))}"
    return {"words": words, "short": short if is_few else words}


def _cut(rows: pl.DataFrame, names: Sequence[str]) -> Iterator[tuple[Json, pl.DataFrame]]:
    """By the name, if any, whose values come nearest to a file each."""
    sizes = {"": len(rows)} | {name: len(rows) // rows[name].n_unique() for name in names}
    name = min(sizes, key=lambda it: max(sizes[it] / ROWS_TO_A_FILE, ROWS_TO_A_FILE / sizes[it]))
    for some in rows.sort(name, maintain_order=True).partition_by(name) if name else [rows]:
        yield {name: some[name][0]} if name else {}, some


def _part(choice: Choice, rows: pl.DataFrame, names: Sequence[str]) -> Json:
    """Its card, and its rows by column."""
    situation = {name: _read(rows[name], rows[name].dtype == pl.String) for name in names}
    options: Any = [_read(rows[it], choice.verb != "choose") for it in ("best", "next_best")]
    figures: Any = [rows[it].to_list() for it in ("value", "margin")]
    one = advice.Decision({}, 0, Plays(choice, NOWHERE, situation, *options, *figures))
    said = {option: one.say(option) for option in {*options[0], *options[1]} - {None}}
    # Halfway between two steps, a figure rounds as it would with all its digits.
    steps = pl.col("value", "margin") * STEPS
    return {
        "card": reply.laid_out(advice.drawn(one, reply.MOST_ROWS)),
        "situation": rows.select(names).to_dict(as_series=False),
        "best": list(map(said.get, one.plays.best)),
        "nextBest": list(map(said.get, one.plays.next_best)),
        **rows.select(steps.floor() + steps.ceil()).to_dict(as_series=False),
    }


def _read(column: pl.Series, may_be_pools: bool) -> list[Any]:
    """A table holds a pool as text."""

    def pool(text: str) -> Shown:
        faces = text.split(", ") if text != "none" else ()
        return tuple(int(it) if re.fullmatch("-?[0-9]+", it) else it for it in faces)

    pools = {it: pool(it) for it in column.drop_nulls().unique()} if may_be_pools else {}
    return [pools.get(it, it) for it in column.to_list()]
