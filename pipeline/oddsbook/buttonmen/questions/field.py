"""What can my dice capture? The question, its rows, and how people see them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer, Headline, LazyRows
from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.display import Block, Grid, percentage
from oddsbook.arguments import checked
from oddsbook.buttonmen.fields.count import MAX_SETTINGS, count_fields
from oddsbook.buttonmen.notation.button import Button, Roster, find_button
from oddsbook.buttonmen.notation.notation import WrittenDie
from oddsbook.buttonmen.notation.recipes import NO_CHOICE, Recipe
from oddsbook.buttonmen.questions import settings
from oddsbook.buttonmen.rules.attacks import is_warrior
from oddsbook.buttonmen.rules.rerolls import resized
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget
from oddsbook.dice.chance import Chance, Mean
from oddsbook.dice.long_integers import Indexes, Integers
from oddsbook.errors import InputError, about
from oddsbook.figures import decimal
from oddsbook.progress import Track, quietly

FIELD_SUM = Column(
    "field_sum", Kind.BIGINT, "The size of the field of attack, added up over all rolls."
)
EXPECTED_FIELD = Column("expected_field", Kind.DOUBLE, "field_sum / out_of, correctly rounded.")
FIELD_SIZE = Column("field_size", Kind.INTEGER, "How many values the dice could capture.")
VALUE = Column("value", Kind.INTEGER, "The value that a lone regular target shows.")
OF_A_SIZE, OF_A_VALUE = "to roll a field of this size", "to have this value in the field"

_PLACES = 3


class FieldMean(NamedTuple):
    setting: str
    mean: Mean


class FieldChance(NamedTuple):
    """The chance of a field of `number` values, or that the value `number` is in the field."""

    setting: str
    number: int
    chance: Chance


@dataclass(frozen=True)
class _Chart:
    """One setting's rows. There can be millions in all, so each is made when it is asked for."""

    of: FieldMean
    numbers: Indexes
    ways: Integers

    def __len__(self) -> int:
        return len(self.numbers)

    def row(self, index: int) -> FieldChance:
        chance = Chance(int(self.ways[index]), self.of.mean.out_of)
        return FieldChance(self.of.setting, int(self.numbers[index]), chance)


@checked
def field(
    button: str | Button,
    *,
    swing: str | Iterable[str] = (),
    by: str | None = None,
    special: str | None = None,
    roster: Roster | None = None,
    budget: Budget = DEFAULT_BUDGET,
    track: Track = quietly,
) -> Answer[Any]:
    """How many values a button can expect to capture, at each setting, best first.

    `button` is a recipe, or a name in `roster`. `swing` picks sizes, as in "X=12". Rows have a
    `setting` and its `mean`. With `by="size"` they have the `chance` of each `number` of values
    in the field, and with `by="value"` the `chance` that each `number` is in it.
    """
    if by not in (None, "size", "value"):
        raise InputError(f"a field goes by 'size' or by 'value', not by {by!r}")
    found = find_button(button, special, roster)
    with about(found.name or None):
        whole = found.read()
        with about(None, "swing"):
            whole = whole.pinned(swing)
        counted = whole.within(MAX_SETTINGS)
        fields = count_fields(
            counted, by_size=by == "size", by_value=by == "value", budget=budget, track=track
        )
    notes = [*settings.notes_on(whole, counted, "The"), *_notes_on_resizing(counted)]
    means = map(Mean, fields.field_sum.tolist(), fields.out_of.tolist())
    rows = map(FieldMean, map(counted.label, fields.settings), means)
    # Floats are quicker to compare, and the fractions settle what they leave equal.
    ranked = sorted(enumerate(rows), key=lambda it: (float(it[1].mean), it[1].mean), reverse=True)
    if by is None:
        return _means(found.label, [row for _, row in ranked], notes)
    chances_at = fields.values if by == "value" else fields.sizes
    return _chances([_Chart(row, *chances_at(at)) for at, row in ranked], notes, by == "value")


def headline_of(name: str, ranked: Sequence[FieldMean]) -> Headline:
    """Its figure is the first row's mean, which is no chance."""
    widest, *ties = [row.setting for row in ranked if row.mean == ranked[0].mean]
    words = f"Values that {name} can capture"
    if ranked[1:]:
        words += f" at its widest, {widest}" + f" or {len(ties)} more" * bool(ties)
    elif widest != NO_CHOICE:
        words += f" at {widest}"
    return Headline(words)


def _notes_on_resizing(recipe: Recipe) -> list[str]:
    def resizes(written: WrittenDie) -> bool:
        return any(resized(die) != (die,) for die in [written.die, *map(written.at, written.sizes)])

    unrolled = [it for it in recipe.written if it.die.value is None and not is_warrior(it.die)]
    resizing = " ".join(it.text for it in unrolled if recipe.is_mid_round and resizes(it))
    note = f"Some dice show values, so this is a reroll, which resizes {resizing}."
    return [note] if resizing else []


def _means(name: str, rows: Sequence[FieldMean], notes: Sequence[str]) -> Answer[FieldMean]:
    layout: list[measures.Measure[FieldMean]] = [
        settings.measure(settings.SETTING, shown=rows[0].setting != NO_CHOICE),
        measures.mean(FIELD_SUM, EXPECTED_FIELD, lambda row: row.mean, "expected field", _PLACES),
        measures.exactly(lambda row: row.mean),
        measures.bar(lambda row: row.mean, rows[0].mean),
    ]
    headline = headline_of(name, rows)
    return Answer(rows, layout, _summary(rows), notes, settings.ROWS_ON_SCREEN, headline=headline)


def _chances(charts: list[_Chart], notes: Sequence[str], by_value: bool) -> Answer[FieldChance]:
    number = VALUE if by_value else FIELD_SIZE
    longest = Chance(int(charts[0].ways.max()), charts[0].of.mean.out_of)
    layout: list[measures.Measure[FieldChance]] = [
        settings.measure(settings.SETTING, shown=len(charts) > 1),
        measures.plain(number, lambda row: row.number),
        measures.chance(OF_A_VALUE if by_value else OF_A_SIZE, lambda row: row.chance),
        measures.exactly(lambda row: row.chance),
        measures.bar(lambda row: row.chance, longest),
    ]
    rows, title = LazyRows(charts, _Chart.row), _summary([chart.of for chart in charts])
    grid = partial(_side_by_side, number, charts, notes) if charts[1:] else None
    return settings.BySetting(rows, layout, title, notes, side_by_side=grid)


def _summary(ranked: Sequence[FieldMean]) -> str:
    best, worst = (decimal(row.mean, _PLACES) for row in (ranked[0], ranked[-1]))
    if len(ranked) == 1:
        where = "" if ranked[0].setting == NO_CHOICE else f" at {ranked[0].setting}"
        return f"The expected field{where} is {best} values."
    if ranked[0].mean == ranked[-1].mean:
        return f"The expected field is {best} values at every setting."
    widest = f"The expected field is widest at {ranked[0].setting}, with {best} values"
    return f"{widest}, and narrowest at {ranked[-1].setting}, with {worst}."


def _side_by_side(number: Column, charts: Sequence[_Chart], notes: Sequence[str]) -> list[Block]:
    """The settings go across, from the widest field to the narrowest."""
    by_setting = {chart.of.setting: chart for chart in charts}
    shown = settings.as_columns(list(by_setting))
    rows = LazyRows([by_setting[setting] for setting in shown], _Chart.row)
    chances = {(row.setting, row.number): row.chance for row in rows}
    cells = [
        [str(down), *(percentage(chances.get((it, down), Chance(0))) for it in shown)]
        for down in sorted({down for _, down in chances})
    ]
    if len(shown) < len(charts):
        some = f"These are {len(shown)} of the {len(charts):,} settings."
        notes = [*notes, f"{some} Pick one to see its chart."]
    return [Grid([number.name.replace("_", " "), *shown], cells), "\n".join(notes)]
