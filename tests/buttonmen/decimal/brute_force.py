"""Perfect play on the rules model, one position at a time, by plain value iteration."""

from dataclasses import replace
from functools import cache
from itertools import product
from math import prod
from statistics import fmean
from typing import NamedTuple

from oddsbook.buttonmen.rules.dice import Skill
from oddsbook.buttonmen.rules.initiative import can_focus, initiative_key
from oddsbook.buttonmen.rules.legal import legal_moves
from oddsbook.buttonmen.rules.moves import PASS
from oddsbook.buttonmen.rules.position import Position
from oddsbook.buttonmen.rules.rerolls import rolls
from oddsbook.buttonmen.rules.scoring import banked, kept_lead
from oddsbook.buttonmen.rules.specials import attack_specials
from oddsbook.buttonmen.rules.turn import branches


class Spot(NamedTuple):
    """A position, as a light key. Its dice are numbered, and the score is of captured dice."""

    mine: int
    theirs: int
    specials: tuple
    banked: int
    passed: bool


SIDES = []


@cache
def _number(dice):
    SIDES.append(dice)
    return len(SIDES) - 1


def _spot(position):
    specials = position.my_specials, position.their_specials
    sides = _number(position.mine), _number(position.theirs)
    return Spot(*sides, specials, banked(position), position.passed)


class Search:
    def __init__(self):
        self.moves, self.values = {}, {}

    def move_values(self, position):
        self._solve(spot := _spot(position))
        return {move: self._mean(sequels) for move, sequels in self.moves[spot].items()}

    def value(self, position):
        self._solve(spot := _spot(position))
        return self.values[spot]

    def _solve(self, spot):
        """Positions with fewer dice are solved first. Those with as many may recur."""
        if spot in self.values:
            return
        if not (SIDES[spot.mine] and SIDES[spot.theirs]):
            self.values[spot] = _result(spot)
            return
        level, self.values[spot], dice = [spot], 0.5, _count(spot)
        for here in level:
            moves = _outcomes(here.mine, here.theirs, here.specials)
            self.moves[here] = {move: _sequels(here, move, moves[move]) for move in moves}
            for sequels in self.moves[here].values():
                for after, _, _ in sequels:
                    if _count(after) < dice:
                        self._solve(after)
                    elif after not in self.values:
                        self.values[after] = 0.5
                        level.append(after)
        change = 1
        while change > 1e-13:
            change = 0
            for here in reversed(level):
                best = max(map(self._mean, self.moves[here].values()))
                change, self.values[here] = max(change, abs(best - self.values[here])), best

    def _mean(self, sequels):
        return sum(
            chance * (self.values[after] if is_mine else 1 - self.values[after])
            for after, is_mine, chance in sequels
        )


@cache
def _outcomes(mine, theirs, specials):
    """For each legal move: the dice after it, its gain, any extra turn, and the chance of those."""
    mine, theirs = SIDES[mine], SIDES[theirs]
    return {
        move: [
            (_number(tuple(own)), _number(tuple(other)), branch.banked, branch.again, float(chance))
            for branch in branches(mine, theirs, move)
            for own, other, chance in branch.outcomes()
        ]
        for move in legal_moves(Position(mine, theirs, 0, *specials))
    }


def _sequels(spot, move, outcomes):
    """Each position that follows, whether the mover is to move in it, and its chance."""
    if move == PASS and spot.passed:
        return [(Spot(_number(()), _number(()), spot.specials, _lead(spot), True), True, 1)]
    sequels = []
    for own, other, gain, again, chance in outcomes:
        if again:
            after = Spot(own, other, spot.specials, spot.banked + gain, False)
        else:
            after = Spot(other, own, spot.specials[::-1], -spot.banked - gain, move == PASS)
        sequels.append((after, again, chance))
    return sequels


def _count(spot):
    return len(SIDES[spot.mine]) + len(SIDES[spot.theirs])


def _lead(spot):
    return spot.banked + kept_lead(SIDES[spot.mine], SIDES[spot.theirs])


def _result(spot):
    return (_lead(spot) > 0) + (_lead(spot) == 0) / 2


class Reactions:
    """My value at the start of a round, when both sides react as well as they can."""

    def __init__(self, specials):
        self.specials, self.search, self.holding = specials, Search(), cache(self._holding)

    def is_ahead(self, sides, side):
        mine, theirs = map(initiative_key, sides, self.specials)
        return theirs < mine if side else mine < theirs

    def options(self, sides, side):
        """While the other side has the initiative: my value after each reaction, by its words."""
        first = 1 - side

        def changed(dice):
            return (sides[0], tuple(dice)) if side else (tuple(dice), sides[1])

        options = {"none: go second": self._value(sides, first)}
        for after in map(changed, product(*map(_turned_down, sides[side]))):
            if self.is_ahead(after, side):
                pairs = zip(sides[side], after[side], strict=True)
                turned = sorted(f"{a} to {b.value}" for a, b in pairs if a.value != b.value)
                options[f"focus: {', '.join(turned)}"] = self.holding(after, side)
        for place, die in enumerate(sides[side]):
            if die.has(Skill.CHANCE) and not die.has(Skill.KONSTANT):
                total = 0
                for rolled, chance in _rolled(die):
                    after = changed((*sides[side][:place], rolled, *sides[side][place + 1 :]))
                    won = self.is_ahead(after, side)
                    total += chance * (
                        self.holding(after, side) if won else self._value(after, first)
                    )
                options[f"chance: reroll {die}"] = total
        return options

    def _holding(self, sides, first):
        """While `first` has the initiative, and the other side may react."""
        return (max if first else min)(self.options(sides, 1 - first).values())

    def _value(self, sides, first):
        """Once `first` is sure to go first."""
        own, other = sides[first], [die.showing(die.value) for die in sides[1 - first]]
        rules = attack_specials(self.specials[first]), attack_specials(self.specials[1 - first])
        result = self.search.value(Position(own, other, kept_lead(own, other) / 2, *rules))
        return 1 - result if first else result


def round_value(mine, theirs, specials=(None, None)):
    """My value from before the roll, over every roll in every order, and every reaction."""
    reactions, total = Reactions(specials), 0
    for fall in product(*map(_rolled, (*mine, *theirs))):
        dice, chances = zip(*fall, strict=True)
        sides = dice[: len(mine)], dice[len(mine) :]
        starters = [side for side in (0, 1) if not reactions.is_ahead(sides, 1 - side)]
        total += prod(chances) * fmean(reactions.holding(sides, first) for first in starters)
    return total


def _rolled(die):
    return [(die.showing(value), ways / rolls(die).out_of) for value, ways in rolls(die).items()]


def _turned_down(die):
    lower = range(die.minimum, die.value) if can_focus(die) else ()
    return [die, *(replace(die, value=value, dizzy=True) for value in lower)]
