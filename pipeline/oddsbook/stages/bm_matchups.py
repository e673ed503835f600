"""Stage `bm-matchups`: which button wins, for chosen pairings or for a whole roster."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import combinations, product
from math import inf
from typing import Annotated, Any

from msgspec import Meta

from oddsbook import __version__
from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.measures import ERROR_BOUND
from oddsbook.buttonmen.notation.button import Button, Roster, facing, find_button
from oddsbook.buttonmen.notation.recipes import Recipe
from oddsbook.buttonmen.questions.matchups import matches, question, results, strategies
from oddsbook.buttonmen.questions.matchups.matches import LEVEL, Match, MatchTable
from oddsbook.buttonmen.questions.matchups.results import Matchup, Pair, key_of, matchups
from oddsbook.buttonmen.questions.settings import SETTING, THEIR_SETTING
from oddsbook.dice.budget import MATCHUP_BUDGET, Budget
from oddsbook.dice.chance import DecimalChance
from oddsbook.errors import InputError, about
from oddsbook.figures import duration
from oddsbook.stages.cluster import on_cluster
from oddsbook.stages.roster_rows import RosterRow, by_unique_name
from oddsbook.stages.schema import Batch, Run, Stage, StageSettings, Table

MAX_MATCHUPS = 200_000
EVERY_SETTING, UNSEEN = "all", "unseen"
_SHARE_PLACES = 6  # which every machine agrees on
_WORTH_ANNOUNCING = 10  # seconds


class Pairing(StageSettings, frozen=True):
    """Two buttons, by name or recipe, and any of their sizes that are already picked."""

    mine: str
    theirs: str
    swing: str = ""
    their_swing: str = ""


SMALL_PAIRINGS = (
    Pairing("(12) (X)", "s(10) s(20)"),
    Pairing("(6) (10) (12)", "s(6) s(10) s(12)"),
    Pairing("(6) (10) (12)", "(6) s(10) (12)"),
    Pairing("(6) s(10) (12)", "s(6) s(10) s(12)"),
)


class Settings(StageSettings, frozen=True):
    pairings: tuple[Pairing, ...] | None = None
    buttons: tuple[RosterRow, ...] = ()  # without pairings, each of these meets every other
    max_settings: Annotated[int, Meta(ge=1, le=1000)] = 30  # for each button of the roster
    gigabytes: Annotated[float, Meta(gt=0)] = MATCHUP_BUDGET.gigabytes
    first_to: Annotated[int, Meta(ge=1, le=matches.MAX_FIRST_TO)] = matches.USUAL_FIRST_TO

    def __post_init__(self) -> None:
        _chosen(self)  # reading them refuses a wrong name or size before any stage is built


BUTTON = Column("button", Kind.TEXT, "The button's name, or its recipe if it has no name.")
OPPONENT = Column("opponent", Kind.TEXT, "The other button. A pairing is listed from both sides.")
KEY = (BUTTON, OPPONENT, SETTING, THEIR_SETTING)
MATCHUPS = Table(
    "bm_matchups",
    "The chance that a button wins a round from before the roll, with perfect play on both sides.",
    KEY,
    (
        Column("ways", Kind.BIGINT, "Null, since whole rounds are counted in decimals.", True),
        Column("out_of", Kind.BIGINT, "Null, as ways is.", True),
        Column("probability", Kind.DOUBLE, "The chance to win, with a draw as half a win."),
        ERROR_BOUND,
    ),
)
MATCHES = Table(
    "bm_matches",
    "A button's best setting in a match, for the first round and after each round that it loses. "
    f"In the first, their_setting is {UNSEEN}. A coin settles a drawn round.",
    (
        BUTTON,
        OPPONENT,
        Column("first_to", Kind.INTEGER, "The number of rounds that wins the match."),
        Column("wins", Kind.INTEGER, "The rounds that the button has won so far."),
        Column("their_wins", Kind.INTEGER, "The rounds that its opponent has won."),
        THEIR_SETTING,
        SETTING,
    ),
    (
        Column("share", Kind.DOUBLE, "How often to pick it. Only the first round can need a mix."),
        Column("probability", Kind.DOUBLE, "The chance to win the match from here."),
        ERROR_BOUND,
    ),
)
SKIPPED = Table(
    "bm_matchups_skipped",
    f"The matchups that could not be counted. A setting of {EVERY_SETTING} stands for every one.",
    KEY,
    (Column("reason", Kind.TEXT, "Why it was skipped."),),
)

Names = tuple[str, str]
Key = tuple[str, str, str, str]
Sides = tuple[Button, Button, Recipe, Recipe]


def count(settings: Settings, run: Run) -> Iterator[Batch]:
    import polars as pl

    listed: dict[Key, Matchup] = {}
    skipped: dict[Key, str] = {}
    pairings = [*_chosen(settings), *_published(settings, run), *_round_robin(settings, skipped)]
    for me, them, mine, theirs in pairings:
        for (own, other), matchup in matchups(mine, theirs).items():
            listed[me.label, them.label, own, other] = matchup
            listed[them.label, me.label, other, own] = matchup.opposite
    found = count_each(listed.values(), Budget(inf, settings.gigabytes), run)

    rows, rounds = [], defaultdict[Names, dict[Pair, DecimalChance]](dict)
    for key, matchup in listed.items():
        if isinstance(result := found[matchup], str):
            skipped[key] = result
        else:
            rows.append((*key, None, None, result.probability, result.error_bound))
            rounds[key[:2]][key[2:]] = result
    if skipped:
        run.say(f"some matchups could not be counted: {SKIPPED.name} says why")
    whole = {
        names
        for me, them, *_ in pairings
        if _is_every_pair(len(rounds[me.label, them.label]), *facing(me, them))
        for names in [(me.label, them.label), (them.label, me.label)]
    }
    match = Match(settings.first_to)
    picks = [(*it, match.first_to, *pick) for it in whole for pick in _picks(match, rounds[it])]
    reasons = [(*key, reason) for key, reason in skipped.items()]
    for table, its_rows in (MATCHUPS, rows), (MATCHES, picks), (SKIPPED, reasons):
        columns = [column.name for column in table.columns]
        yield table, pl.DataFrame(sorted(its_rows), columns, orient="row")


def _is_every_pair(counted: int, mine: Recipe, theirs: Recipe) -> bool:
    """A match can come to any pair of settings, so it needs the round at every one."""
    can_list = mine.setting_count * theirs.setting_count <= question.MAX_PAIRS_OF_SETTINGS
    return can_list and counted == len(mine.settings()) * len(theirs.settings())


def _picks(match: Match, rounds: Mapping[Pair, DecimalChance]) -> Iterator[tuple[Any, ...]]:
    """The best settings for the first round, and then the best reply after each lost round."""
    sides = strategies.settings_of(rounds)
    table = MatchTable(match, sides, rounds)
    plan, _, value = strategies.safest_plans(table.bounds, sides)
    for setting, share in plan.items():
        figures = round(share, _SHARE_PLACES), round(value, results.PLACES)
        yield *LEVEL, UNSEEN, setting, *figures, table.error_bound(LEVEL)
    for score, kept in product(match.scores, sides[1]):
        if score[1]:
            best = table.best_reply(kept, score)
            yield *score, kept, best[0], 1.0, table.chance(best, score), table.error_bound(score)


def sides_of(pairing: Pairing, roster: Roster | None = None) -> Sides:
    with about(f"{pairing.mine!r} against {pairing.theirs!r}"):
        me, them = (find_button(text, roster=roster) for text in (pairing.mine, pairing.theirs))
        return me, them, *question.pinned_recipes(me, them, pairing.swing, pairing.their_swing)


def _chosen(settings: Settings) -> list[Sides]:
    roster = by_unique_name(settings.buttons)
    default = () if roster else SMALL_PAIRINGS
    pairings = default if settings.pairings is None else settings.pairings
    return [sides_of(pairing, roster) for pairing in pairings]


def _published(settings: Settings, run: Run) -> Iterator[Sides]:
    """These join the default pairings, unless they would have to be counted again for hours."""
    rows = results.published_rows() if settings.pairings is None and not settings.buttons else []
    keys = {row.key for row in rows}
    for names in dict.fromkeys((row.button, row.opponent) for row in rows):
        sides = sides_of(Pairing(*names))
        if keys.issuperset(map(key_of, matchups(*sides[2:]).values())):
            yield sides
        else:
            why = "the rules or the solver have changed since it was counted"
            advice = "`make matchups` counts it again"
            run.say(f"{' against '.join(names)} is left out, as {why}: {advice}")


def _round_robin(settings: Settings, skipped: dict[Key, str]) -> Iterator[Sides]:
    """Every pairing of the roster, unless some are chosen. Unreadable ones go into `skipped`."""
    buttons = by_unique_name(settings.buttons).values() if settings.pairings is None else ()
    total = 0
    for me, them in combinations(buttons, 2):
        try:
            mine, theirs = (_thinned(it, settings.max_settings) for it in facing(me, them))
        except InputError as reason:
            for names in (me.name, them.name), (them.name, me.name):
                skipped[*names, EVERY_SETTING, EVERY_SETTING] = str(reason)
            continue
        total += mine.setting_count * theirs.setting_count
        if total > MAX_MATCHUPS:
            advice = "list fewer buttons, choose pairings, or lower max_settings"
            raise InputError(f"the roster has more than {MAX_MATCHUPS:,} matchups: {advice}")
        yield me, them, mine, theirs


def _thinned(recipe: Recipe, max_settings: int) -> Recipe:
    thinned = question.check_unrolled(recipe).within(max_settings)
    thinned = thinned if thinned.setting_count <= max_settings else recipe.at_middle_sizes()
    thinned.settings()  # which refuses sizes that a special bars
    return thinned


def count_each(
    wanted: Iterable[Matchup],
    budget: Budget,
    run: Run,
    look_up: Callable[[Matchup], DecimalChance | None] = results.known_chance,
) -> dict[Matchup, DecimalChance | str]:
    """Each matchup's chance, or why it has none. Either is saved as soon as it is known."""
    found: dict[Matchup, DecimalChance | str] = {}
    to_count: dict[Matchup, float] = {}  # with its seconds
    distinct = dict.fromkeys(matchup.in_order for matchup in wanted)
    for matchup in distinct:
        try:
            if saved := run.saved.get(key_of(matchup)):
                found[matchup] = DecimalChance(*saved)
            elif (chance := look_up(matchup)) is not None:
                found[matchup] = chance
            elif refusal := run.saved.get(_refusal_key(matchup, budget)):
                found[matchup] = refusal
            else:
                to_count[matchup] = matchup.forecast(budget).seconds
        except InputError as reason:
            found[matchup] = str(reason)
    if (seconds := sum(to_count.values())) > _WORTH_ANNOUNCING:
        left = f"{len(to_count):,} of {len(distinct):,} matchups are left to count"
        run.say(f"{left}: about {duration(seconds)} of one core")
    tasks = [(matchup, key_of(matchup)) for matchup in sorted(to_count, key=to_count.__getitem__)]
    work = partial(_chance_or_reason, budget)
    if run.scheduler and tasks:
        counted = on_cluster(run.scheduler, work, tasks, run.say)
    else:
        counted = ((task, work(task)) for task in tasks)
    for _, ((matchup, key), result) in zip(run(tasks, "matchups"), counted, strict=True):
        found[matchup] = result
        if isinstance(result, DecimalChance):
            run.saved[key] = [result.probability, result.error_bound]
            results.keep(matchup, result)
        else:
            run.saved[_refusal_key(matchup, budget)] = result
    for matchup, result in list(found.items()):
        opposite = result if isinstance(result, str) else results.other_side(result)
        found.setdefault(matchup.opposite, opposite)
    return found


def _chance_or_reason(budget: Budget, task: tuple[Matchup, str]) -> DecimalChance | str:
    matchup, key = task
    if key != key_of(matchup):
        raise InputError("a worker has other rules or another solver: install the same on each")
    try:
        return matchup.solve(budget)
    except InputError as reason:
        return str(reason)


def _refusal_key(matchup: Matchup, budget: Budget) -> str:
    """A refusal can take seconds of planning. More memory, or another release, may lift it."""
    return f"{__version__} within {budget.gigabytes} GB: {key_of(matchup)}"


STAGE = Stage(
    "bm-matchups",
    "The chance that one Button Men button beats another, with perfect play.",
    Settings,
    lambda _: (MATCHUPS, MATCHES, SKIPPED),
    count,
)
