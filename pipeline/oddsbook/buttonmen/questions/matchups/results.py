"""A matchup: two buttons whose sizes are picked, before the opening roll.

Its chance can take hours to count, so some are published with oddsbook, and the rest are kept once
they are counted. A chance is stored under a key that changes whenever it could: a hash of the dice,
of the solver's `METHOD_VERSION`, and of what the rules say about those dice. A change to one skill
makes only the matchups with that skill stale, and a change that only tidies the code makes none.
"""

import csv
import hashlib
import json
import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from itertools import product
from math import ceil
from pathlib import Path
from typing import NamedTuple

from oddsbook.buttonmen import decimal
from oddsbook.buttonmen.notation.recipes import NO_CHOICE, Recipe
from oddsbook.buttonmen.rules import attacks, changes, initiative, legal, rerolls, scoring, turn
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.moves import Attack, Move
from oddsbook.buttonmen.rules.position import makes_skill_attacks
from oddsbook.buttonmen.rules.rounds import Situation
from oddsbook.buttonmen.rules.rulebook import rule_of
from oddsbook.buttonmen.rules.specials import Special, attack_specials
from oddsbook.dice.budget import Budget
from oddsbook.dice.chance import DecimalChance
from oddsbook.progress import Track, quietly

PLACES = 8  # published, which is finer than any bound on the error
PUBLISHED = Path(__file__).with_name("published.csv")
CACHE_VARIABLE = "ODDSBOOK_CACHE"
_PLAIN = Die((2,), value=1)

Pair = tuple[str, str]  # my setting and theirs


class Contender(NamedTuple):
    """A button at one setting. Those that play alike are equal, however they were written."""

    dice: tuple[Die, ...]
    special: Special | None

    def __str__(self) -> str:
        return " ".join(map(str, [*self.dice, *filter(None, [self.special])]))


class Matchup(NamedTuple):
    mine: Contender
    theirs: Contender

    @property
    def opposite(self) -> "Matchup":
        """As the opponent sees it."""
        return Matchup(self.theirs, self.mine)

    @property
    def in_order(self) -> "Matchup":
        """The canonical order, in which it is counted, so that both sides get the same digits."""
        return min(self, self.opposite, key=lambda each: str(each.mine))

    def forecast(self, budget: Budget) -> decimal.Forecast:
        """Its cost, roughly but at once. It refuses what cannot be counted."""
        forecast = self._round(budget).forecast
        return decimal.Forecast(0, 0) if self.mine == self.theirs else forecast

    def solve(self, budget: Budget, track: Track = quietly) -> DecimalChance:
        """My chance, rounded so that those of the two sides add up to 1."""
        if self != self.in_order:
            return other_side(self.opposite.solve(budget, track))
        game = self._round(budget)
        chance = DecimalChance(0.5, 0) if self.mine == self.theirs else game.solve(track)
        bound = (ceil(chance.error_bound * 10**PLACES) + 1) / 10**PLACES  # 1 more for this rounding
        return DecimalChance(round(chance, PLACES), bound)

    def _round(self, budget: Budget) -> decimal.Round:
        mine, theirs = self
        return decimal.Round(mine.dice, theirs.dice, (mine.special, theirs.special), budget)

    def __str__(self) -> str:
        return f"{self.mine} vs {self.theirs}"


def other_side(chance: DecimalChance) -> DecimalChance:
    return DecimalChance(round(1 - chance, PLACES), chance.error_bound)


def matchups(mine: Recipe, theirs: Recipe) -> dict[Pair, Matchup]:
    """At every pair of settings."""
    sides = product(_contenders(mine).items(), _contenders(theirs).items())
    return {(own, other): Matchup(me, rival) for (own, me), (other, rival) in sides}


def _contenders(recipe: Recipe) -> dict[str, Contender]:
    found = {}
    for setting in recipe.settings():
        dice = sorted(map(_as_played, recipe.dice(setting)), key=str)
        found[recipe.label(setting)] = Contender(tuple(dice), recipe.special)
    return found


def _as_played(die: Die) -> Die:
    """An (X=8) is an (8), unless it can swing again during the round."""
    rule = rule_of(die)
    return die if rule.swings_to or rule.picks_size else replace(die, choices=())


def named(pair: Pair) -> str:
    mine, theirs = pair
    if mine == NO_CHOICE:
        return f"their {theirs}"
    return mine if theirs == NO_CHOICE else f"{mine} against {theirs}"


# ---- Chances that need no counting


class PublishedRow(NamedTuple):
    """A line of the file. Each pairing is there from one side, at every pair of settings."""

    button: str
    opponent: str
    setting: str
    their_setting: str
    probability: str
    error_bound: str
    key: str


@cache
def published() -> dict[str, PublishedRow]:
    """By key."""
    return {row.key: row for row in published_rows()}


def published_rows() -> list[PublishedRow]:
    with PUBLISHED.open(encoding="utf-8", newline="") as lines:
        return [PublishedRow(**row) for row in csv.DictReader(lines)]


def known_chances(pairs: Mapping[Pair, Matchup]) -> dict[Pair, DecimalChance]:
    found = {pair: known_chance(matchup) for pair, matchup in pairs.items()}
    return {pair: chance for pair, chance in found.items() if chance is not None}


def known_chance(matchup: Matchup) -> DecimalChance | None:
    """Published or kept, from either side's point of view."""
    for side in matchup, matchup.opposite:
        if row := published().get(key_of(side)):
            chance = DecimalChance(float(row.probability), float(row.error_bound))
            return chance if side is matchup else other_side(chance)
    return kept_chance(matchup)


def kept_chance(matchup: Matchup) -> DecimalChance | None:
    """One whose file is missing, damaged or fails its checksum is simply counted again."""
    if matchup != matchup.in_order:
        chance = kept_chance(matchup.opposite)
        return None if chance is None else other_side(chance)
    key = key_of(matchup)
    try:
        probability, bound, *checksum = json.loads((_folder() / f"{key}.json").read_bytes())
        chance = DecimalChance(float(probability), float(bound))
    except (OSError, ValueError, TypeError, OverflowError):
        return None
    if checksum:
        return chance if checksum == [_checksum(key, chance)] else None
    # Release 0.3 wrote no checksum. Its records can take hours to count, so they get one now.
    if chance != probability or not 0 <= chance.error_bound <= decimal.MAX_ERROR:
        return None
    keep(matchup, chance)
    return chance


def keep(matchup: Matchup, chance: DecimalChance) -> None:
    """No lock is needed: a truncated file is not JSON, and two processes write the same bytes."""
    key, folder = key_of(matchup.in_order), _folder()
    chance = chance if matchup == matchup.in_order else other_side(chance)
    record = chance.probability, chance.error_bound, _checksum(key, chance)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{key}.json").write_text(json.dumps(record))
    except OSError as error:
        _warn_once(f"{folder}: {error.strerror}")


def _checksum(key: str, chance: DecimalChance) -> str:
    """It covers the key too, so one matchup's record cannot pass for another's."""
    return _digest([key, float(chance), float(chance.error_bound)])


def _folder() -> Path:
    from platformdirs import user_cache_path  # a browser has no need of it

    return Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("oddsbook"), "matchups")


@cache
def _warn_once(cause: str) -> None:
    advice = f"{CACHE_VARIABLE} names another folder."
    logging.getLogger(__package__).warning(f"Finished matchups cannot be kept in {cause}. {advice}")


# ---- The keys. Any change to the facts that they hash discards every user's kept matchups.


def key_of(matchup: Matchup) -> str:
    mine, theirs = matchup
    facts = [decimal.METHOD_VERSION, _of_a_round(), _of_a_side(mine), _of_a_side(theirs)]
    for own, other in matchup, matchup.opposite:
        facts.append(makes_skill_attacks(*map(attack_specials, (own.special, other.special))))
        facts += [_of_attacks_on(other, die) for die in own.dice]
    return _digest(facts)


@cache
def _of_a_round() -> str:
    """Who moves next and when the round ends, after each kind of turn from a sample situation."""
    now = Situation("a", "bc", banked=1)
    captures = product(("b", ""), (False, True))
    after = [now.after_attack("a", left, 2, again=again) for left, again in captures]
    after += [now.after_pass(), now.after_pass().after_pass()]
    return _digest((*it, it.is_over, it.result(lambda dice: (len(dice),) * 2)) for it in after)


@cache
def _of_a_side(side: Contender) -> str:
    highest = [die.showing(die.size) for die in side.dice]
    goes_by = initiative.initiative_key(highest, side.special)
    return _digest([side, goes_by, *map(_at_every_size, side.dice)])


@cache
def _at_every_size(die: Die) -> str:
    sizes = [die]
    for each in sizes:  # which grows, if the die does
        sizes += [other for other in rerolls.resized(each) if other not in sizes]
    return _digest(map(_of_a_die, sizes))


@cache
def _of_a_die(die: Die) -> str:
    """What it rolls, what it hits and scores at each value, and what each attack does to it."""
    rolls, shown = dict(rerolls.rolls(die)), die.showing(die.size)
    facts: list[object] = [rolls, rerolls.is_restless(die), initiative.can_take_a_chance(die)]
    made = [attack for attack in Attack if attacks.can_make(die, attack)]
    for value in rolls:
        facts += [scoring.if_kept(die.showing(value)), initiative.focus_values(die, value)]
        facts += [attacks.reach(die, value, attack) for attack in made]
    for attack in made:
        facts += [attack, changes.turbo_sizes(shown, attack, [shown], [_PLAIN])]
        for branch in turn.branches([shown], [_PLAIN], Move(attack, (0,), (0,))):
            for mine, theirs, chance in branch.outcomes():
                outcome = *mine, *theirs, chance, branch.banked, branch.again
                facts.append(" ".join(map(str, outcome)))
    return _digest(facts)


@cache
def _of_attacks_on(side: Contender, die: Die) -> str:
    return "\n".join([_of_an_attack(die, target) for target in side.dice])


@cache
def _of_an_attack(die: Die, target: Die) -> str:
    """Which attacks are allowed, by any number of dice and on any number, and what they gain."""
    by, on = [die.showing(die.size)], [target.showing(target.size)]
    groups = [each for n in range(1, decimal.MAX_DICE + 1) for each in ((by * n, on), (by, on * n))]
    kinds = [" ".join(legal.attacks_between(*group)) for group in groups]
    return _digest([*kinds, scoring.if_captured(on[0], by)])


def _digest(facts: Iterable[object]) -> str:
    return hashlib.sha256("\n".join(map(str, facts)).encode()).hexdigest()[:20]
