"""The answer to "which button wins?": one chance, a ranking of settings, or a table of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from oddsbook.answers import measures
from oddsbook.answers.answer import Headline
from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.display import Block, grid, percentage
from oddsbook.answers.measures import ERROR_BOUND, Measure
from oddsbook.buttonmen.notation.button import Button
from oddsbook.buttonmen.notation.notation import read_dice
from oddsbook.buttonmen.notation.recipes import NO_CHOICE, is_in_play
from oddsbook.buttonmen.questions import settings
from oddsbook.buttonmen.questions.matchups import matches, strategies
from oddsbook.buttonmen.questions.matchups.matches import ONE_ROUND, Match, MatchTable
from oddsbook.buttonmen.questions.matchups.results import PLACES, Pair, named
from oddsbook.buttonmen.questions.matchups.strategies import Plans
from oddsbook.buttonmen.rules.specials import EFFECTS
from oddsbook.dice.chance import DecimalChance
from oddsbook.errors import InputError
from oddsbook.figures import percent

Chances = Mapping[Pair, DecimalChance]
Reasons = Mapping[Pair, str]

# Two reasons why a pair has no chance. Any other is the refusal to count it.
NOT_NEEDED, STOPPED = "not needed", "stopped"
_MOST_NAMED = 20  # of the pairs that are refused for one reason
_MOST_REASONS = 20
_MOST_IN_BRIEF = 3  # settings of a plan

OF_A_ROUND = (
    "This is for one round, and not for a match.\n"
    "Both sides play perfectly, and a draw counts as half a win."
)
OF_A_MATCH = (
    "The winner of a round keeps their sizes, and the loser picks again from all of theirs.\n"
    "Both sides play perfectly, and a coin settles a drawn round."
)

SHARE = Column("share", Kind.DOUBLE, "How often I should pick my setting, not seeing theirs.")
THEIR_SHARE = Column("their_share", Kind.DOUBLE, "How often they should pick theirs.")
GAME_VALUE = Column("game_value", Kind.DOUBLE, "My chance when both sides pick as they should.")
LEFT_OUT = Column("left_out", Kind.TEXT, "Why the pair was not counted, or null if it was.")


class SettingPair(NamedTuple):
    """My chance at one pair of settings, or why it was `left_out`. The shares are how often each
    side should pick its setting, which a partial answer cannot say.
    """

    setting: str
    their_setting: str
    chance: DecimalChance | None
    share: float | None
    their_share: float | None
    left_out: str | None = None


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class MatchupAnswer(settings.BySetting[SettingPair]):
    game_value: DecimalChance | None

    @property
    def is_partial(self) -> bool:
        """Whether a pair that might matter was stopped, or could not be counted."""
        return self.game_value is None

    @property
    def value(self) -> DecimalChance:
        """My chance to win when both sides pick their sizes as well as can be."""
        if self.game_value is None:
            raise InputError("the answer is partial, so it has no value: its rows say what is left")
        return self.game_value


def describe(
    found: Mapping[Pair, DecimalChance | str],
    me: Button,
    them: Button,
    narrowed: tuple[bool, bool] = (False, False),
    match: Match = ONE_ROUND,
    bounds: matches.Bounds = lambda _: (0, 1),
) -> MatchupAnswer:
    """`found` has a chance for every pair of my setting and theirs, or else why it has none.

    `narrowed` tells for each side whether only some of its settings were asked for. `bounds` has
    what is known of the pairs with no chance.
    """
    chances = {pair: it for pair, it in found.items() if not isinstance(it, str)}
    reasons = {pair: it for pair, it in found.items() if isinstance(it, str)}
    missing = {pair: reason for pair, reason in reasons.items() if reason != NOT_NEEDED}
    sides = mine, theirs = strategies.settings_of(found)
    whole = strategies.whole_settings(found, missing)
    both_pick = bool(mine[1:] and theirs[1:])

    def within(pair: Pair) -> tuple[float, float]:
        return (chances[pair], chances[pair]) if pair in chances else bounds(pair)

    plans = strategies.safest_plans(within, whole) if all(whole) else None
    # No chance is further off than the largest bound, so neither is the value of the game.
    bound = max(chance.error_bound for chance in chances.values())
    value, names = None, f"{me.label} against {them.label}"
    if plans and not missing:
        value = DecimalChance(round(plans.value, PLACES), bound)
        title = [f"{names}: {percent(value)} to win {match}."]
        title += _how_to_pick(plans, sides, [" of those asked for" * it for it in narrowed])
        words = f"Chance that {me.label} wins {match} against {them.label}"
        headline = _headline(words, value, plans, sides)
    else:
        what = "pairs of settings" if both_pick else "settings"
        title = [f"{names}: partial, with {len(chances):,} of {len(found):,} {what} counted."]
        headline = Headline(title[0])
        # A plan that ignored some counted pairs would not be the best of those counted.
        weighs_all = all(a in whole[0] and b in whole[1] for a, b in chances)
        if plans and weighs_all and not (both_pick and STOPPED in missing.values()):
            title += [f"Among those, it is {percent(plans.value)} to win {match}."]
            title += _how_to_pick(plans, sides, [" of those counted"] * 2)
    dice = [*read_dice(me.recipe), *read_dice(them.recipe)]
    notes = [
        *_what_is_left_out(reasons),
        *(f"{it.special} {EFFECTS[it.special]}." for it in (me, them) if it.special),
        *["Reserve and auxiliary dice are left out."] * (not all(map(is_in_play, dice))),
        OF_A_ROUND if match == ONE_ROUND else OF_A_MATCH,
        f"The chances are decimal: every roll is counted, to within {bound:.{PLACES}f}.",
    ]
    rows = _ranked(chances, reasons, None if missing else plans)
    layout = _layout(value, match, sides)
    answer = MatchupAnswer(rows, layout, "\n".join(title), notes, game_value=value)
    table = partial(_table, chances, sides, notes) if both_pick else None
    return replace(answer, on_screen=None if rows[1:] else 0, headline=headline, side_by_side=table)


def with_the_match(one_round: MatchupAnswer, table: MatchTable) -> MatchupAnswer:
    """The answer for one round, with what a match would have me pick instead, if that is known."""
    if not (one_round.headline and (otherwise := _for_a_match(one_round, table))):
        return one_round
    warning = f"That is for one round. In a match to {table.match.first_to}, {otherwise}."
    more = f"{one_round.headline.more} {' '.join(warning.splitlines())}"
    headline = one_round.headline._replace(more=more)
    return replace(one_round, title=f"{one_round.title}\n{warning}", headline=headline)


def _for_a_match(one_round: MatchupAnswer, table: MatchTable) -> str:
    asked = mine, theirs = strategies.settings_of(row[:2] for row in one_round)
    if one_round.is_partial or not mine[1:]:
        return ""
    if theirs[1:]:
        if strategies.undecided_pairs(table.bounds, asked):
            return ""
        plan = strategies.safest_plans(table.bounds, asked).mine
        is_same = plan.keys() == {row.setting for row in one_round if row.share}
        return "" if is_same else f"the best opening is to pick {in_words(plan, _MOST_IN_BRIEF)}"

    # I know their one setting, so they won the last round, at one of these scores.
    usual = one_round[0].setting, theirs[0]
    for score in (score for score in table.match.scores if score[1]):
        best = table.best_reply(theirs[0], score, among=mine)
        better, worse = table.chance(best, score), table.chance(usual, score)
        if better is not None and worse is not None and better - worse > 2 * better.error_bound:
            odds = f"it wins {percent(better)} of matches, and {usual[0]} wins {percent(worse)}"
            return f"{best[0]} is better at {matches.as_score(score)}:\n{odds}"
    return ""


def _headline(words: str, value: float, plans: Plans, sides: matches.Settings) -> Headline:
    mine, theirs = sides
    if theirs[1:]:
        words += ", with their size not yet seen" if mine[1:] else ", if they pick their best size"
    elif theirs != [NO_CHOICE]:
        words += f" at {theirs[0]}"
    if mine[1:]:
        return Headline(words, value, f"For that, pick {in_words(plans.mine, _MOST_IN_BRIEF)}.")
    return Headline(words, value, "" if mine == [NO_CHOICE] else f"Your size is {mine[0]}.")


def _ranked(chances: Chances, reasons: Reasons, plans: Plans | None) -> list[SettingPair]:
    """Their best setting comes first, and against each of theirs my best reply."""
    mine, theirs = plans[:2] if plans else ({}, {})
    left_to_me: dict[str, float] = defaultdict(float)
    for (a, b), chance in chances.items():
        so_far = left_to_me[b]
        left_to_me[b] = so_far + mine.get(a, 0) * chance if plans else max(so_far, chance)

    def row(pair: Pair) -> SettingPair:
        a, b = pair
        share, their_share = (mine.get(a, 0.0), theirs.get(b, 0.0)) if plans else (None, None)
        return SettingPair(a, b, chances.get(pair), share, their_share, reasons.get(pair))

    place = {b: (-theirs.get(b, 0), left, at) for at, (b, left) in enumerate(left_to_me.items())}
    counted = sorted(chances, key=lambda it: (place[it[1]], -chances[it]))
    return list(map(row, [*counted, *reasons]))


def _table(chances: Chances, sides: matches.Settings, notes: list[str]) -> Iterator[Block]:
    """Every chance, in as many grids as it takes to fit a screen."""
    yield "My chance, with my settings down and theirs across:"
    cells = {pair: percentage(chance) for pair, chance in chances.items()}
    mine, theirs = sides
    fit = len(settings.as_columns(theirs))
    for start in range(0, len(theirs), fit):
        across = theirs[start : start + fit]
        yield grid(["", *across], ([a, *map(cells.get, product([a], across))] for a in mine))
    yield "\n".join(notes)


def _what_is_left_out(reasons: Reasons) -> Iterator[str]:
    by_reason = defaultdict(list)
    for pair, reason in reasons.items():
        by_reason[reason].append(named(pair))
    if spared := by_reason.pop(NOT_NEEDED, None):
        yield (
            f"{len(spared):,} pairs are blank because they were not needed: no setting does better "
            "against the other side's plan. Ask for every pair to have them counted."
        )
    if by_reason.pop(STOPPED, None):
        yield "It was stopped. What was counted is kept, so asking again carries on from here."
    for reason, names in list(by_reason.items())[:_MOST_REASONS]:
        more = f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
        yield f"Not counted at {', '.join(names[:_MOST_NAMED])}{more}: {reason}."
    if len(by_reason) > _MOST_REASONS:
        yield "Others could not be counted either. CSV and JSON give the reason for each."


def _how_to_pick(plans: Plans, sides: matches.Settings, among: Sequence[str]) -> Iterator[str]:
    for whose, plan, own, of_those in zip(("My", "Their"), plans[:2], sides, among, strict=True):
        if len(plan) > 1:
            yield f"{whose} best plan{of_those} is to pick {in_words(plan)}."
        elif own[1:]:
            yield f"{whose} best setting{of_those} is {in_words(plan)}."
        elif own != [NO_CHOICE]:
            yield f"{whose} setting is {own[0]}."


def in_words(plan: Mapping[str, float], most: int | None = None) -> str:
    """What follows "pick"."""
    used = sorted(plan, key=lambda label: -plan[label])
    shares = ", ".join(f"{label} ({percent(plan[label])})" for label in used[:most])
    others = f" and {len(used) - most} more" if most and used[most:] else ""
    return f"at random: {shares}{others}" if used[1:] else used[0]


def _layout(value: float | None, match: Match, sides: matches.Settings) -> list[Measure[Any]]:
    def cell(row: SettingPair) -> str:
        return "not counted" if row.chance is None else percentage(row.chance)

    chance: Measure[SettingPair] = measures.chance(f"to win {match}", lambda row: row.chance)
    return [
        settings.measure(settings.SETTING, shown=len(sides[0]) > 1, heading="my setting"),
        settings.measure(settings.THEIR_SETTING, shown=len(sides[1]) > 1),
        Measure(chance.values, {"my chance": cell}),
        Measure({ERROR_BOUND: lambda row: getattr(row.chance, "error_bound", None)}, {}),
        settings.measure(SHARE, shown=False),
        settings.measure(THEIR_SHARE, shown=False),
        Measure({GAME_VALUE: lambda _: value}, {}),
        settings.measure(LEFT_OUT, shown=False),
    ]
