"""The Button Men pages about buttons: the best move, fields and initiative."""

from typing import Any

import msgspec
import polars as pl

from oddsbook.buttonmen.notation.button import Button
from oddsbook.buttonmen.questions.field import FieldMean, headline_of
from oddsbook.buttonmen.rules.specials import EFFECTS
from oddsbook.dice.chance import Mean
from oddsbook.site.calculators import reply
from oddsbook.site.calculators.buttonmen import matchup_command
from oddsbook.site.draft import Context, Draft
from oddsbook.site.pages import matchups
from oddsbook.stages.roster_rows import RosterRow, by_unique_name

FIRST_MOVE = {
    "mine": "t(6):6 (12):8",
    "theirs": "(6):5 (20):20",
    "score": "20",
    "their_score": "21",
}
FIRST_INITIATIVE = {"mine": "Niles", "theirs": "(4) (6) (8) (12) (20)"}
SPECIALS = {"": "no button"} | {name: f"{name}, who {EFFECTS[name]}" for name in sorted(EFFECTS)}
BUTTONS_TO_A_FILE = 20
FIELD_PLACES = 3


def move(draft: Draft) -> Context:
    data = draft.calculator("buttonmen.move", [FIRST_MOVE])
    return {"first": FIRST_MOVE, "specials": SPECIALS, "data": data}


def initiative(draft: Draft) -> Context:
    data = draft.calculator("buttonmen.initiative", [FIRST_INITIATIVE], _house(draft))
    return {"first": FIRST_INITIATIVE, "specials": SPECIALS, "data": data}


def buttons(draft: Draft) -> Context:
    """An index of the roster, widest field first, and files of each button's ranked settings."""
    settings = draft.scan("bm_buttons").sort("expected_field", descending=True, maintain_order=True)
    ranked = settings.collect().partition_by("button")
    roster, index = _roster(draft), []
    for file, start in enumerate(range(0, len(ranked), BUTTONS_TO_A_FILE)):
        some = ranked[start : start + BUTTONS_TO_A_FILE]
        shown = pl.concat(some).select("button", "setting", "field_sum", "out_of")
        draft.write_data(f"buttons/{file}", shown)
        index += [_entry(rows, roster) | {"file": file} for rows in some]
    index += draft.rows(
        "select button as name, coalesce(recipe, '') as recipe, reason from bm_buttons_skipped"
    )
    draft.write_data("buttons/index", index)
    data = draft.calculator("buttonmen.field", house=_house(draft))
    return {"specials": SPECIALS, "data": data | {"matchups": matchups.published(draft)}}


def _entry(settings: pl.DataFrame, roster: dict[str, Button]) -> dict[str, Any]:
    best = settings.row(0, named=True)
    means = settings.select("setting", "field_sum", "out_of").rows()
    ranked = [FieldMean(label, Mean(int(total), int(out_of))) for label, total, out_of in means]
    return {
        "words": headline_of(best["button"], ranked).words,
        "matchup": matchup_command(roster[best["button"]]) if ranked[1:] else None,
        "name": best["button"],
        "recipe": best["recipe"],
        "special": roster[best["button"]].special,
        "setting": best["setting"],
        "complete": best["all_settings"],
        "fields": [reply.mean(row.mean, FIELD_PLACES) for row in (ranked[0], ranked[-1])],
    }


def _roster(draft: Draft) -> dict[str, Button]:
    rows = msgspec.convert(draft.records["bm-buttons"].settings["buttons"], list[RosterRow])
    return by_unique_name(rows)


def _house(draft: Draft) -> dict[str, Any]:
    return {"roster": {name: (it.recipe, it.special) for name, it in _roster(draft).items()}}
