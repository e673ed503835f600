"""Which button wins, and with which sizes? The question, and the counting of its rounds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf, prod

from oddsbook.arguments import checked
from oddsbook.buttonmen.decimal import cores
from oddsbook.buttonmen.notation.button import Button, Roster, facing, find_pairing, pinned_pair
from oddsbook.buttonmen.notation.recipes import PICK_A_SIZE, Recipe
from oddsbook.buttonmen.questions.matchups import answer, matches, results, strategies
from oddsbook.buttonmen.questions.matchups.matches import Match, MatchTable
from oddsbook.buttonmen.questions.matchups.results import Matchup, Pair, matchups, named
from oddsbook.buttonmen.questions.matchups.strategies import settings_of
from oddsbook.dice.budget import MATCHUP_BUDGET, STEPS_PER_SECOND, Budget
from oddsbook.dice.chance import DecimalChance
from oddsbook.errors import InputError, about
from oddsbook.figures import duration, percent
from oddsbook.progress import Say, Track, quietly, silently

MAX_PAIRS_OF_SETTINGS = 10_000  # one swing letter a side gives at most 900
LONGEST_WHOLE_TABLE = 600  # seconds. Past this, only the pairs that the plans need are counted.
# How many of each side's settings the plans usually need against all of the other's.
_SETTINGS_FOR_A_ROUND, _SETTINGS_FOR_A_MATCH = 4, 6
_SERIAL_SHARE = 0.15  # of the work, which runs in Python and so on only one core


class MatchupInterrupt(KeyboardInterrupt):
    """Ctrl-C, once some chances were known. `partial` is the answer so far."""

    def __init__(self, partial: answer.MatchupAnswer) -> None:
        self.partial = partial


@checked
def matchup(
    mine: str | Button,
    theirs: str | Button,
    *,
    swing: str | Iterable[str] = (),
    their_swing: str | Iterable[str] = (),
    first_to: int | None = None,
    wins: Sequence[int] | None = None,
    special: str | None = None,
    their_special: str | None = None,
    roster: Roster | None = None,
    every_pair: bool = False,
    budget: Budget = MATCHUP_BUDGET,
    track: Track = quietly,
    say: Say = silently,
) -> answer.MatchupAnswer:
    """My chance to win a round from before the roll, at each pair of settings left open.

    With `first_to`, it is my chance to win a match to so many rounds, of which I and they have won
    `wins`. The sizes that are given then hold for the coming round only.

    Where the pairs would take over ten minutes, only those that the best plans need are counted,
    unless `every_pair` is asked for. `say` is told how long it will take, and then each chance as
    it is found.
    """
    me, them = find_pairing(mine, theirs, special, their_special, roster)
    match, whole = _match(first_to, wins), facing(me, them)
    now = pinned_recipes(me, them, swing, their_swing)
    _check_the_winner_keeps_sizes(match, *now)
    sides = zip(match.may_pick_again, whole, now, strict=True)
    my, their = (later if picks_again else own for picks_again, later, own in sides)
    _check_pairs(my, their, "write a size into the recipe, as in (X=12), to keep it all match")
    counting = _Counting(match, list(matchups(*now)), matchups(my, their), budget, track, say)

    def described(otherwise: str) -> answer.MatchupAnswer | None:
        table, narrowed = counting.table(), (bool(swing), bool(their_swing))
        found = counting.chances(table, otherwise)
        return answer.describe(found, me, them, narrowed, match, table.bounds) if found else None

    try:
        counting.finish(every_pair)
    except KeyboardInterrupt:
        if (partial := described(answer.STOPPED)) is None:
            raise
        raise MatchupInterrupt(partial) from None
    if (found := described(answer.NOT_NEEDED)) is None:
        pair, refusal = next(iter(counting.refusals.items()))
        with about(f"at {named(pair)}" if len(counting.pairs) > 1 else None):
            raise refusal
    if match.first_to > 1 or prod(it.setting_count for it in whole) > MAX_PAIRS_OF_SETTINGS:
        return found
    every, usual = matchups(*whole), Match(matches.USUAL_FIRST_TO)
    known = MatchTable(usual, settings_of(every), results.known_chances(every))
    return answer.with_the_match(found, known)


def pinned_recipes(
    me: Button, them: Button, swing: str | Iterable[str] = (), their_swing: str | Iterable[str] = ()
) -> tuple[Recipe, Recipe]:
    """The recipes that two buttons play against each other, with only some of their sizes."""
    mine, theirs = map(check_unrolled, facing(me, them))
    mine, theirs = pinned_pair(mine, theirs, swing, their_swing)
    _check_pairs(mine, theirs, PICK_A_SIZE)
    return mine, theirs


def check_unrolled(recipe: Recipe) -> Recipe:
    if recipe.is_mid_round:
        advice = "leave out the values, or solve the position"
        raise InputError(f"a matchup starts before the roll: {advice}")
    return recipe


def _check_pairs(mine: Recipe, theirs: Recipe, advice: str) -> None:
    if (pairs := mine.setting_count * theirs.setting_count) > MAX_PAIRS_OF_SETTINGS:
        limit = f"the limit of {MAX_PAIRS_OF_SETTINGS:,}"
        raise InputError(f"{pairs:,} pairs of settings are past {limit}: {advice}")


def _match(first_to: int | None, wins: Sequence[int] | None) -> Match:
    if wins is None:
        return Match(1 if first_to is None else first_to)
    if first_to is None:
        raise InputError("with the rounds won so far, give the number that wins the match too")
    if len(wins) != 2:
        raise InputError("give two numbers of rounds won: yours, and then theirs")
    return Match(first_to, (wins[0], wins[1]))


def _check_the_winner_keeps_sizes(match: Match, mine: Recipe, theirs: Recipe) -> None:
    """Only the first round is picked unseen, so any other needs the sizes that were kept."""
    own, other = match.wins
    is_given = (own and mine.setting_count == 1) or (other and theirs.setting_count == 1)
    if (own or other) and not is_given:
        whose = "that side's" if own and other else "your" if own else "their"
        rule = f"at {own}-{other} the winner of the last round must keep their sizes"
        raise InputError(f"{rule}, so give {whose} one setting")


@dataclass
class _Counting:
    """Counts the rounds that a question needs: each at most once, and the cheapest first."""

    match: Match
    asked: Sequence[Pair]
    pairs: Mapping[Pair, Matchup]  # all that the match can reach
    budget: Budget
    track: Track
    say: Say

    def __post_init__(self) -> None:
        self.rounds = results.known_chances(self.pairs)
        self.refusals: dict[Pair, InputError] = {}
        self.solved: dict[Matchup, DecimalChance] = {}  # several pairs may be one matchup
        self.steps: dict[Pair, float] = {}

    def table(self) -> MatchTable:
        return MatchTable(self.match, settings_of(self.pairs), self.rounds)

    def chances(self, table: MatchTable, otherwise: str) -> dict[Pair, DecimalChance | str]:
        """Each chance that was asked for, or why it is missing. It is empty if they all are."""
        chances = {pair: it for pair in self.asked if (it := table.chance(pair)) is not None}
        reasons = dict.fromkeys(self.asked, otherwise)
        for pair, refused in self._blocked(table).items():
            needs = f"it needs the round at {named(refused)}, and " * (refused != pair)
            reasons[pair] = f"{needs}{self.refusals[refused]}"
        return {**reasons, **chances} if chances else {}

    def finish(self, every_pair: bool) -> None:
        """Settle all the pairs asked for, or if that is slow, just what the best plans need."""
        if not self.table().rounds_needed(self.asked):
            return
        for pair, matchup in self.pairs.items():
            try:
                self.steps[pair] = matchup.forecast(Budget(inf, self.budget.gigabytes)).steps
            except InputError as refusal:
                if pair not in self.rounds:
                    self.refusals[pair] = refusal
        mine, theirs = strategies.whole_settings(self.pairs, self.refusals)
        is_long = _seconds_here(sum(self.steps.values())) > LONGEST_WHOLE_TABLE
        plans_only = is_long and bool(mine[1:] and theirs[1:]) and not every_pair
        if needed := self._needed(plans_only):
            self._announce(1 / len(mine) + 1 / len(theirs) if plans_only else None)
        while needed:
            for pair in sorted(needed, key=lambda it: (self.steps[it], it)):
                self._count(pair, plans_only)
            needed = self._needed(plans_only)

    def _blocked(self, table: MatchTable) -> dict[Pair, Pair]:
        """The pairs that depend on a round which cannot be counted, each with such a round."""
        refused = self.refusals.keys()
        found = {pair: table.rounds_needed([pair]) & refused for pair in self.asked if refused}
        return {pair: pair if pair in it else min(it) for pair, it in found.items() if it}

    def _needed(self, plans_only: bool) -> set[Pair]:
        table = self.table()
        blocked = self._blocked(table)
        if not plans_only:
            return table.rounds_needed(pair for pair in self.asked if pair not in blocked)
        settings = strategies.whole_settings(self.asked, blocked)
        return table.rounds_needed(strategies.undecided_pairs(table.bounds, settings))

    def _announce(self, row_and_column: float | None) -> None:
        """If only the plans' pairs are counted, give the share of the table in a row and column."""
        left = self.steps.keys() - self.rounds.keys()
        steps = sum({self.pairs[pair].in_order: self.steps[pair] for pair in left}.values())
        words = "This will take" + " up to" * (not self.match.is_last_round)
        if row_and_column:
            words = f"Every pair would take about {duration(_seconds_here(steps))}. "
            words += "Only those that the best plans need are counted, which will probably take"
            usual = _SETTINGS_FOR_A_ROUND if self.match.is_last_round else _SETTINGS_FOR_A_MATCH
            steps = min(steps, usual * row_and_column * sum(self.steps.values()))
        self.budget.check("this matchup", steps=steps)
        if steps:
            self.say(f"{words} about {duration(_seconds_here(steps))}.")

    def _count(self, pair: Pair, plans_only: bool) -> None:
        matchup, is_last_round = self.pairs[pair], self.match.is_last_round
        try:
            if matchup not in self.solved:
                chance = matchup.solve(self.budget, self.track)
                results.keep(matchup, chance)
                self.solved |= {matchup.opposite: results.other_side(chance), matchup: chance}
            chance = self.rounds[pair] = self.solved[matchup]
            news = f"{percent(chance)}{'' if is_last_round else ' of rounds'} at {named(pair)}"
        except InputError as refusal:
            self.refusals[pair] = refusal.with_traceback(None)  # which holds the whole plan
            news = f"{named(pair)} cannot be counted"
        if is_last_round and not plans_only:  # only then is the total known
            news = f"{len(self.rounds) + len(self.refusals)} of {len(self.pairs)}: {news}"
        if len(self.pairs) > 1:
            self.say(news)


def _seconds_here(steps: float) -> float:
    """On this machine's cores, by Amdahl's law."""
    return steps / STEPS_PER_SECOND * (_SERIAL_SHARE + (1 - _SERIAL_SHARE) / cores())
