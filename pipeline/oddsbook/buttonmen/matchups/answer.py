"""The answer to "which button wins?": one chance, a ranking of settings, or a game's table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer
from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.display import Block, grid, percentage
from oddsbook.buttonmen.buttons.recipes import NO_CHOICE
from oddsbook.buttonmen.matchups.matchup import PLACES
from oddsbook.buttonmen.matchups.strategies import equilibrium
from oddsbook.dice.chance import DecimalChance
from oddsbook.figures import percent

SETTING = Column("setting", Kind.TEXT, f"My sizes, as X=12 4/8=8, or else {NO_CHOICE}.")
THEIR_SETTING = Column("their_setting", Kind.TEXT, "The opponent's sizes, likewise.")
SHARE = Column("share", Kind.DOUBLE, "How often I should pick my setting, not seeing theirs.")
THEIR_SHARE = Column("their_share", Kind.DOUBLE, "How often they should pick theirs.")
GAME_VALUE = Column("game_value", Kind.DOUBLE, "My chance when both sides pick as they should.")


class SettingPair(NamedTuple):
    """My chance at one pair of settings, and how often each side should pick its own."""

    setting: str
    their_setting: str
    chance: DecimalChance
    share: float
    their_share: float


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MatchupAnswer(Answer[SettingPair]):
    """`value` is my chance to win the round when both sides pick their sizes as well as can be."""

    value: DecimalChance
    table: tuple[Block, ...] = ()  # shown in place of the rows when both sides have a choice

    def top(self, count: int) -> "MatchupAnswer":
        return replace(super().top(count), table=())

    def blocks(self) -> list[Block]:
        return [self.title, *self.table, *self.notes] if self.table else super().blocks()


def describe(
    chances: Mapping[tuple[str, str], DecimalChance], me: str, them: str
) -> MatchupAnswer:
    """`chances` has every pair of my setting and theirs. `me` and `them` name the buttons."""
    mine, theirs = (list(dict.fromkeys(labels)) for labels in zip(*chances, strict=True))
    matrix = np.array([[chances[a, b] for b in theirs] for a in mine], np.float64)
    best = equilibrium(matrix)
    # No chance is further off than the largest bound, so neither is the value of the game.
    value = DecimalChance(round(best.value, PLACES), max(c.error_bound for c in chances.values()))
    my_mix = dict(zip(mine, best.mine.round(PLACES).tolist(), strict=True))
    their_mix = dict(zip(theirs, best.theirs.round(PLACES).tolist(), strict=True))
    rows = [SettingPair(a, b, chance, my_mix[a], their_mix[b]) for (a, b), chance in chances.items()]
    # Each side's choice comes best first: theirs against my best mix, and mine against each of theirs.
    their_order = dict(zip(theirs, (best.mine @ matrix).round(PLACES - 1).tolist(), strict=True))
    rows.sort(key=lambda row: (their_order[row.their_setting], -row.their_share, row.their_setting, -row.chance))

    table: tuple[Block, ...] = ()
    if len(mine) > 1 and len(theirs) > 1:
        cells = ([a, *(percentage(chances[a, b]) for b in theirs)] for a in mine)
        table = "My chance, with my settings down and theirs across:", grid(["", *theirs], cells)
    title = [
        f"{me} against {them}: {percent(value)} to win the round.",
        *_how_to_pick("My", my_mix),
        *_how_to_pick("Their", their_mix),
    ]
    note = (
        "Both sides play perfectly, and a draw counts as half a win.\n"
        f"These chances are decimal: every roll is counted, to within {value.error_bound:.{PLACES}f}."
    )
    return MatchupAnswer(
        rows,
        _layout(value, len(mine) > 1, len(theirs) > 1),
        "\n".join(title),
        [note],
        on_screen=0 if len(rows) == 1 else None,
        value=value,
        table=table,
    )


def _how_to_pick(whose: str, mix: Mapping[str, float]) -> list[str]:
    used = sorted((label for label in mix if mix[label]), key=lambda label: -mix[label])
    if len(mix) == 1:
        return [] if used == [NO_CHOICE] else [f"{whose} setting is {used[0]}."]
    if len(used) == 1:
        return [f"{whose} best setting is {used[0]}."]
    shares = ", ".join(f"{label} ({percent(mix[label])})" for label in used)
    return [f"{whose} best plan is to pick at random: {shares}."]


def _layout(value: float, i_pick: bool, they_pick: bool) -> list[measures.Measure[SettingPair]]:
    setting = measures.plain(SETTING, attrgetter("setting"), "my setting")
    their_setting = measures.plain(THEIR_SETTING, attrgetter("their_setting"))
    return [
        setting if i_pick else setting.for_programs(),
        their_setting if they_pick else their_setting.for_programs(),
        measures.chance("to win the round", attrgetter("chance"), "my chance"),
        measures.error_bound(attrgetter("chance")),
        measures.plain(SHARE, attrgetter("share")).for_programs(),
        measures.plain(THEIR_SHARE, attrgetter("their_share")).for_programs(),
        measures.plain(GAME_VALUE, lambda _: value).for_programs(),
    ]
