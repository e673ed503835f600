"""Stage `bm-buttons`: the field of attack of each button of a roster, at each setting."""

from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

import numpy as np
import polars as pl
from msgspec import Meta

from oddsbook.answers.columns import Column, Kind
from oddsbook.buttonmen.fields.count import MAX_SETTINGS, Fields, count_fields
from oddsbook.buttonmen.notation.button import Button
from oddsbook.buttonmen.questions.field import FIELD_SIZE, VALUE
from oddsbook.buttonmen.questions.settings import SETTING
from oddsbook.errors import InputError, quoted
from oddsbook.stages.bm_columns import FIELD, SIZE_CHANCE, VALUE_CHANCE, field_columns
from oddsbook.stages.columns import chance_columns
from oddsbook.stages.roster_rows import BUILT_IN, RosterRow, by_unique_name
from oddsbook.stages.schema import Batch, Run, Stage, StageSettings, Table

_SETTINGS_IN_A_BATCH = 2_000


class Settings(StageSettings, frozen=True):
    max_settings: Annotated[int, Meta(ge=1, le=MAX_SETTINGS)] = 100
    buttons: tuple[RosterRow, ...] = BUILT_IN


_BUTTON = Column(
    "button", Kind.TEXT, "The button's name. A repeated name gets a number: Niles (2)."
)
_KEY = _BUTTON, SETTING
BUTTONS = Table(
    "bm_buttons",
    "The expected field of attack of each button's opening roll, at each setting.",
    _KEY,
    (
        Column("recipe", Kind.TEXT, "The recipe, as the roster has it."),
        *FIELD,
        Column(
            "all_settings",
            Kind.BOOLEAN,
            "False if the button has too many settings to list, so that only each swing letter's "
            "smallest, middle and largest size are here.",
        ),
    ),
)
PMF = Table(
    "bm_button_pmf",
    "The chance of each size that a button's field of attack can have.",
    (*_KEY, FIELD_SIZE),
    SIZE_CHANCE,
    distribution_per=_KEY,
)
REACH = Table(
    "bm_button_reach",
    "The chance that a button can capture each value, from 1 to the highest that it can.",
    (*_KEY, VALUE),
    VALUE_CHANCE,
)
SKIPPED = Table(
    "bm_buttons_skipped",
    "The buttons of the roster that could not be computed.",
    (_BUTTON,),
    (
        Column("recipe", Kind.TEXT, "The recipe, as the roster has it, if it has one.", True),
        Column("reason", Kind.TEXT, "Why the button was skipped."),
    ),
)


class _Row(NamedTuple):
    button: str
    setting: str
    recipe: str
    all_settings: bool
    fields: Fields
    place: int  # of this setting, among the button's fields


def count(settings: Settings, run: Run) -> Iterator[Batch]:
    buttons = by_unique_name(settings.buttons)
    rows: list[_Row] = []
    skipped = []
    for name in run(sorted(buttons), "buttons"):
        try:
            rows += _count_button(buttons[name], settings.max_settings)
        except InputError as reason:
            skipped.append((name, buttons[name].recipe, str(reason)))
        if len(rows) >= _SETTINGS_IN_A_BATCH:
            yield from _tables(rows)
            rows = []
    if rows:
        yield from _tables(rows)
    if not skipped:
        return
    name, _, why = skipped[0]
    if len(skipped) == len(buttons):
        raise InputError(f"no button of the roster is usable, starting with {quoted(name)}: {why}")
    run.say(f"skipped {len(skipped):,} of {len(buttons):,} buttons: {SKIPPED.name} says why")
    yield SKIPPED, pl.DataFrame(skipped, ["button", "recipe", "reason"], orient="row")


def _count_button(button: Button, max_settings: int) -> list[_Row]:
    whole = button.read()
    recipe = whole.within(max_settings)
    fields = count_fields(recipe, by_size=True, by_value=True)
    places = {recipe.label(setting): place for place, setting in enumerate(fields.settings)}
    return [
        _Row(button.name, label, button.recipe, recipe == whole, fields, places[label])
        for label in sorted(places)
    ]


def _tables(rows: Sequence[_Row]) -> Iterator[Batch]:
    frame = pl.DataFrame([row[:-2] for row in rows], _Row._fields[:-2], orient="row")
    out_of = np.array([row.fields.out_of[row.place] for row in rows], np.int64)
    field_sum = np.array([row.fields.field_sum[row.place] for row in rows], np.int64)
    yield BUTTONS, frame.with_columns(**field_columns(field_sum, out_of))
    for table, parts in (
        (PMF, [row.fields.sizes(row.place) for row in rows]),
        (REACH, [row.fields.values(row.place) for row in rows]),
    ):
        numbers, ways = map(np.concatenate, zip(*parts, strict=True))
        row = np.arange(len(rows)).repeat([len(part[0]) for part in parts])
        number = pl.Series(table.key[-1].name, numbers)
        keys = frame.select("button", "setting")[row]
        yield table, keys.with_columns(number, **chance_columns(ways, out_of[row]))


STAGE = Stage(
    "bm-buttons",
    "The field of attack of each Button Men button in a roster, at each setting.",
    Settings,
    lambda _: (BUTTONS, PMF, REACH, SKIPPED),
    count,
)
