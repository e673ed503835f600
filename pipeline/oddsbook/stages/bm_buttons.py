"""Stage `bm-buttons`: the field of attack of each button of a roster, at each setting."""

from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

import numpy as np
import polars as pl
from msgspec import Meta

from oddsbook.answers.columns import Column, Kind
from oddsbook.buttonmen.field import Field, count_fields
from oddsbook.buttonmen.plan import MAX_SETTINGS
from oddsbook.buttonmen.recipes import NO_CHOICE, read_recipe
from oddsbook.errors import InputError
from oddsbook.progress import Track
from oddsbook.stages.bm_columns import (
    FIELD,
    FIELD_SIZE,
    SIZE_CHANCE,
    VALUE,
    VALUE_CHANCE,
    field_columns,
)
from oddsbook.stages.columns import chance_columns
from oddsbook.stages.roster_rows import BUILT_IN, RosterRow, by_unique_name
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table

_SETTINGS_IN_A_BATCH = 2_000


class Settings(StageSettings, frozen=True):
    max_settings: Annotated[int, Meta(ge=1, le=MAX_SETTINGS)] = 100
    buttons: tuple[RosterRow, ...] = BUILT_IN


_BUTTON = Column(
    "button", Kind.TEXT, "The button's name. A repeated name gets a number: Niles (2)."
)
_KEY = (
    _BUTTON,
    Column(
        "setting", Kind.TEXT, f"The swing and option sizes, as X=12 4/8=8, or else {NO_CHOICE}."
    ),
)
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
        Column(
            "recipe", Kind.TEXT, "The recipe, as the roster has it, if it has one.", nullable=True
        ),
        Column("reason", Kind.TEXT, "Why the button was skipped."),
    ),
)


class _Row(NamedTuple):
    button: str
    setting: str
    recipe: str
    all_settings: bool
    field: Field


def count(settings: Settings, track: Track) -> Iterator[Batch]:
    rows: list[_Row] = []
    skipped = []
    for name, button in track(sorted(by_unique_name(settings.buttons).items()), "buttons"):
        recipe = button.recipe
        try:
            rows += _count_button(name, recipe, settings.max_settings)
        except InputError as reason:
            skipped.append((name, recipe, str(reason)))
        if len(rows) >= _SETTINGS_IN_A_BATCH:
            yield from _tables(rows)
            rows = []
    if rows:
        yield from _tables(rows)
    if skipped:
        yield SKIPPED, pl.DataFrame(skipped, ["button", "recipe", "reason"], orient="row")


def _count_button(name: str, text: str, max_settings: int) -> list[_Row]:
    whole = read_recipe(text)
    recipe = whole.within(max_settings)
    fields = {recipe.label(setting): field for setting, field in count_fields(recipe).items()}
    return [_Row(name, label, text, recipe == whole, fields[label]) for label in sorted(fields)]


def _tables(rows: Sequence[_Row]) -> Iterator[Batch]:
    fields = [row.field for row in rows]
    frame = pl.DataFrame([row[:-1] for row in rows], _Row._fields[:-1], orient="row")
    out_of = np.array([field.out_of for field in fields])
    means = field_columns(np.array([field.field_sum for field in fields]), out_of)
    yield BUTTONS, frame.with_columns(**means)
    for table, parts in (
        (PMF, [field.sizes() for field in fields]),
        (REACH, [field.values() for field in fields]),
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
