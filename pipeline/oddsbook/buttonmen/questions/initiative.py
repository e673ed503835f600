"""Who goes first? The question, its rows, and how people see them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from math import isqrt
from operator import attrgetter
from typing import Any, NamedTuple

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer, Headline
from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.display import Block, Grid, percentage
from oddsbook.arguments import checked
from oddsbook.buttonmen.going_first import margins, reactions
from oddsbook.buttonmen.notation.button import Button, Roster, facing, find_pairing, pinned_pair
from oddsbook.buttonmen.notation.recipes import NO_CHOICE, PICK_A_SIZE, Recipe
from oddsbook.buttonmen.questions import settings
from oddsbook.buttonmen.rules.initiative import initiative_key
from oddsbook.buttonmen.rules.specials import LOSES_INITIATIVE
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget, Meter
from oddsbook.dice.chance import Chance
from oddsbook.errors import InputError, TooLargeError
from oddsbook.figures import percent
from oddsbook.progress import Track, quietly

MAX_PAIRS = 10_000
ASSUMED_PLAY = (
    "After reactions: a coin settles a tie, and then whoever is behind plays only to go first.\n"
    "That side turns its focus dice all the way down, or rerolls its best chance die, whichever\n"
    "gives it the better chance, however dizzy or weak that leaves its dice."
)

# These have an out_of of their own, so that the opening roll's stays the number of its rolls.
_WAYS = Column("reacted_ways", Kind.DIGITS, "Ways to go first after reactions.", True)
_OUT_OF = Column("reacted_out_of", Kind.DIGITS, "Ways in all, for reacted_ways.", True)
_QUOTIENT = "reacted_ways / reacted_out_of, correctly rounded."
_PROBABILITY = Column("reacted_probability", Kind.DOUBLE, _QUOTIENT, True)
_REACTED: dict[Column, Callable[["Initiative"], Any]] = {
    _WAYS: lambda row: getattr(row.after_reactions, "ways", None),
    _OUT_OF: lambda row: getattr(row.after_reactions, "out_of", None),
    _PROBABILITY: lambda row: getattr(row.after_reactions, "probability", None),
}


class Initiative(NamedTuple):
    setting: str
    their_setting: str
    first: Chance
    tie: Chance
    second: Chance
    after_reactions: Chance | None


Groups = list[list[Initiative]]  # the rows of each of one side's settings


@checked
def initiative(
    mine: str | Button,
    theirs: str | Button,
    *,
    swing: str | Iterable[str] = (),
    their_swing: str | Iterable[str] = (),
    special: str | None = None,
    their_special: str | None = None,
    roster: Roster | None = None,
    budget: Budget = DEFAULT_BUDGET,
    track: Track = quietly,
) -> Answer[Initiative]:
    """The chances of going first, for each of my settings against each of theirs.

    Rows have the chances `first`, `tie` and `second` on the opening roll. `after_reactions` is the
    chance of going first once a coin has settled a tie and focus and chance dice have done their
    best. It is None if those dice alone are past the budget.
    """
    recipes = facing(*find_pairing(mine, theirs, special, their_special, roster))
    whole = pinned_pair(*recipes, swing, their_swing)
    sides = my, their = _within_limit(*whole)
    notes = settings.notes_on(whole[0], my, "My") + settings.notes_on(whole[1], their, "Their")
    labels = list(product(*(map(recipe.label, recipe.settings()) for recipe in sides)))
    if not LOSES_INITIATIVE.isdisjoint({my.special, their.special}):  # the dice do not matter
        own, other = (initiative_key((), recipe.special) for recipe in sides)
        ways = int(own < other), int(own == other), int(own > other)
        return _answer([_as_rolled(pair, *ways) for pair in labels], notes)

    advice = PICK_A_SIZE if my.setting_count * their.setting_count > 1 else ""
    rolled = margins.as_rolled(sides, Meter(budget, "counting who goes first", advice), track)
    rows = list(map(_as_rolled, labels, *rolled.reshape(3, -1)))
    if not any(reactions.can_react(written.die) for written in my.written + their.written):
        return _answer(rows, notes)
    try:
        meter = Meter(budget, "counting the reactions", advice)
        first, out_of = reactions.after_reactions(sides, meter, track)
    except TooLargeError as cause:
        lack = "memory" if cause.limit == "gigabytes" else "time"
        why = f"counting the reactions needs more {lack} than is allowed{advice and ': '}{advice}"
        notes.append(f"What focus and chance dice can do is left out, because {why}.")
        return _answer([row._replace(after_reactions=None) for row in rows], notes)
    reacted = zip(rows, map(Fraction, first.flat, out_of.flat), strict=True)  # in lowest terms
    rows = [row._replace(after_reactions=Chance(chance)) for row, chance in reacted]
    return _answer(rows, [*notes, ASSUMED_PLAY])


def _within_limit(mine: Recipe, theirs: Recipe) -> tuple[Recipe, Recipe]:
    """Thin the settings until their pairs can be listed: at worst, theirs to just one."""
    theirs = theirs.within(max(isqrt(MAX_PAIRS), MAX_PAIRS // mine.setting_count))
    thinned = mine.within(MAX_PAIRS // theirs.setting_count)
    if thinned.setting_count * theirs.setting_count <= MAX_PAIRS:
        return thinned, theirs
    mine = mine.within(MAX_PAIRS)
    if mine.setting_count > MAX_PAIRS:
        count = f"{mine.setting_count:,} pairs of settings"
        raise InputError(f"{count} are past the limit of {MAX_PAIRS:,}: {PICK_A_SIZE}")
    return mine, theirs.at_middle_sizes()


def _as_rolled(labels: tuple[str, ...], first: int, tie: int, second: int) -> Initiative:
    """With no reactions, a tie's coin is all that follows the roll."""
    out_of = first + tie + second
    chances = Chance(first, out_of), Chance(tie, out_of), Chance(second, out_of)
    return Initiative(labels[0], labels[1], *chances, Chance(2 * first + tie, 2 * out_of))


def _answer(rows: Sequence[Initiative], notes: Sequence[str]) -> Answer[Initiative]:
    """Against each of their settings in turn, my best comes first."""
    by_theirs, reacts = _grouped(rows, lambda row: row.their_setting), ASSUMED_PLAY in notes
    ranked = [row for some in by_theirs for row in sorted(some, key=_score, reverse=True)]
    mine, theirs = rows[0][:2]
    reacted = measures.Measure(_REACTED, {"first, after reactions": measures.percent(_score)})
    layout: list[measures.Measure[Initiative]] = [
        settings.measure(settings.SETTING, shown=mine != NO_CHOICE, heading="my setting"),
        settings.measure(settings.THEIR_SETTING, shown=theirs != NO_CHOICE),
        measures.chances({name: attrgetter(name) for name in ("first", "tie", "second")}),
        measures.exactly(lambda row: row.first, "first, exactly"),
        reacted if reacts else reacted.for_programs(),
    ]
    by_mine, on_screen = _mine_by_worst_case(rows), settings.ROWS_ON_SCREEN
    answer = settings.BySetting(ranked, layout, _summary(by_mine, reacts), notes, on_screen)
    grids = partial(_grids, ranked, notes) if 1 < len(by_theirs) < len(rows) > on_screen else None
    return replace(answer, headline=_headline(by_mine), side_by_side=grids)


def _headline(ranked: Groups) -> Headline:
    """The chance of going first at my best setting, whichever theirs is."""
    words = "Chance that you go first"
    if ranked[1:]:
        words += " at your best setting"
    if ranked[0][1:]:
        words += ", if they choose their best"
    if ranked[0][0].after_reactions is None:
        words += ", before any die reacts"
    return Headline(words, min(map(_score, ranked[0])))


def _score(row: Initiative) -> Fraction:
    """The chance of going first in the end, as nearly as it is known."""
    return row.first + row.tie / 2 if row.after_reactions is None else row.after_reactions


def _grouped(rows: Sequence[Initiative], key: Callable[[Initiative], str]) -> Groups:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return list(groups.values())


def _mine_by_worst_case(rows: Sequence[Initiative]) -> Groups:
    """The rows of each of my settings, first those whose worst case is best."""
    by_mine = _grouped(rows, lambda row: row.setting)
    return sorted(by_mine, key=lambda some: min(map(_score, some)), reverse=True)


def _summary(ranked: Groups, reacts: bool) -> str:
    worst, best = min(ranked[0], key=_score), max(ranked[0], key=_score)
    counting = "After reactions" if reacts else "With a coin toss for a tie"
    if ranked[0][0].after_reactions is None:
        counting = "Before any focus or chance die reacts"
    where = f" at my best setting, {best.setting}," if len(ranked) > 1 else ""
    start, least = f"{counting}, my chance of going first{where} is", percent(_score(worst))
    if _score(worst) == _score(best):
        return f"{start} {least}."
    most = f"{percent(_score(best))} against {best.their_setting}"
    return f"{start}\nfrom {least} against {worst.their_setting} to {most}."


def _grids(rows: Sequence[Initiative], notes: Sequence[str]) -> Iterator[Block]:
    """My settings go down and theirs across, each from its best to its worst."""
    ranked, by_pair = _mine_by_worst_case(rows), {row[:2]: row for row in rows}
    down = settings.evenly([some[0].setting for some in ranked], settings.ROWS_ON_SCREEN)
    across = settings.as_columns([row.their_setting for row in sorted(ranked[0], key=_score)])

    def grid(read: Callable[[Initiative], Fraction]) -> Grid:
        cells = [[my, *(percentage(read(by_pair[my, it])) for it in across)] for my in down]
        return Grid(["my setting", *across], cells)

    yield "First on the roll, ties apart, by their setting:"
    yield grid(lambda row: row.first)
    if ASSUMED_PLAY in notes:
        yield "First after reactions:"
        yield grid(_score)
    count = f"These are {len(down) * len(across):,} of {len(rows):,} pairs of settings."
    yield "\n".join([*notes, f"{count} Pick sizes to see any other, with its ties."])
