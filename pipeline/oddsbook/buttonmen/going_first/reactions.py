"""The chance of going first once both sides have reacted as well as they can, for that aim.

`rules.initiative` says what a reaction is. They are solved by backward induction, from the lowest
values of the chance dice up. For this aim, focus dice are best turned all the way down. The dice
that are not chance dice then matter only by their margin, and many margins are solved at once.

Say that I am behind with `c(6):4`, and only a 1 or a 2 would put me ahead. My reroll *succeeds*
with a sixth of my chance to *hold* initiative with a 1, plus a sixth of that with a 2. To hold is
for the other side's best reaction to fail.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, cached_property, partial, reduce
from itertools import compress, product
from math import lcm, prod
from typing import NamedTuple

import numpy as np

from oddsbook.buttonmen.going_first import margins
from oddsbook.buttonmen.going_first.margins import SIGNS, Focused, MarginTest, worth
from oddsbook.buttonmen.notation.recipes import Recipe
from oddsbook.buttonmen.rules import initiative
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.rerolls import opening_roll
from oddsbook.buttonmen.rules.rounds import PLAYERS
from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.long_integers import Indexes, Integers
from oddsbook.progress import Track

# A state takes some twenty calls into numpy, and four long sums for each margin.
_STEPS_FOR_A_STATE = 100 * PYTHON_STEP
_STEPS_FOR_A_MARGIN = 4 * margins.LONG_STEPS
_BYTES_AT_ONCE = 400_000_000

# Margins as some reactions tell them apart, by [margin, focusing]. See `Reactions.gaps_of`.
Gaps = Integers


def can_react(die: Die) -> bool:
    return initiative.can_focus(die) or _is_worth_rerolling(die)


def after_reactions(recipes: Sequence[Recipe], meter: Meter, track: Track) -> Integers:
    """My ways to go first in the end, and ways in all, by [those, my setting, their setting]."""
    # The dice that may react, each set with the index of the pairs of settings that have it.
    mine, theirs = map(_settings_by_reactors, recipes)
    contests = {Reactions(a, b): np.ix_(mine[a], theirs[b]) for a in mine for b in theirs}
    tests = _margin_tests(list(contests), meter)
    by_margins = margins.count_margins(recipes, _is_never_rerolled, tests, meter, track)
    reached, rolls = np.array(list(by_margins), object), np.stack(list(by_margins.values()))
    # The thresholds are those of all the settings, so any one setting finds many margins alike.
    alike = {it: np.unique(it.gaps_of(reached), axis=0, return_inverse=True) for it in contests}
    meter.spend(steps=sum(it.steps(len(gaps)) for it, (gaps, _) in alike.items()))
    wins = defaultdict(list)
    jobs = [(it, some) for it, (gaps, _) in alike.items() for some in it.batches(gaps)]
    for reactions, some in track(jobs, "reactions"):
        wins[reactions].append(_Induction(reactions, some).ways_to_go_first())
    first, out_of = ways = np.zeros((2, *rolls.shape[1:]), object)
    for reactions, (_, which) in alike.items():
        down, across = contests[reactions]
        its_rolls = rolls[:, down, across].astype(object)
        first[down, across] = np.tensordot(np.concatenate(wins[reactions])[which], its_rolls, 1)
        out_of[down, across] = reactions.out_of * its_rolls.sum(axis=0)
    return ways


def _is_worth_rerolling(die: Die) -> bool:
    return initiative.can_take_a_chance(die) and initiative.counts_for_initiative(die)


def _is_never_rerolled(die: Die) -> bool:
    return initiative.counts_for_initiative(die) and not initiative.can_take_a_chance(die)


class Reactors(NamedTuple):
    """What one side can react with: its chance dice, and the minimums of its other focus dice."""

    chance_dice: tuple[Die, ...]
    focus_minimums: tuple[int, ...]
    has_focus: bool


def _settings_by_reactors(recipe: Recipe) -> dict[Reactors, list[int]]:
    found = defaultdict(list)
    for place, dice in enumerate(map(recipe.dice, recipe.settings())):
        focus = list(filter(initiative.can_focus, dice))
        minimums = tuple(die.minimum for die in focus if _is_never_rerolled(die))
        chance_dice = tuple(filter(_is_worth_rerolling, dice))
        found[Reactors(chance_dice, minimums, bool(focus))].append(place)
    return found


def _margin_tests(contests: Sequence["Reactions"], meter: Meter) -> list[MarginTest]:
    """The margins to follow, each with the thresholds of every setting."""
    check = partial(meter.budget.check, meter.work, advice=meter.advice)
    check(steps=sum(it.steps(1) for it in contests))  # before the thresholds are even listed
    # The dice cannot reach every gap, so expect about one margin to every two thresholds.
    check(steps=sum(it.steps(len(it.thresholds[False, False]) // 2) for it in contests))
    return [
        MarginTest(sorted(set().union(*(it.thresholds[focused] for it in contests))), focused)
        for focused in contests[0].focusings
    ]


class _Face(NamedTuple):
    """A chance die at one value and size. Its sizes are numbered, as a reroll may resize it."""

    value: int
    size: int
    value_if_focused: int
    opening_ways: int
    sources: tuple[tuple[int, int], ...]  # each size whose reroll gives this, and the ways


class _ChanceDie(NamedTuple):
    side: int
    faces: list[_Face]  # from the lowest value up
    reroll_out_of: int


class _State(NamedTuple):
    focused: Focused
    places: tuple[int, ...]  # of each chance die, among its faces

    def reroll(self, die: int, size: int) -> Hashable:
        """The same for all the states that one die's reroll, from one size, can lead to."""
        return die, size, self.places[:die] + self.places[die + 1 :]

    def focus(self, side: int) -> Hashable:
        """The same before and after a side has turned its focus dice down."""
        return side, self.focused[1 - side], self.places


class Reactions:
    """The dice that can react on both sides, and every state that they can reach."""

    def __init__(self, *sides: Reactors) -> None:
        self.sides = sides
        self.dice = [_chance_die(die, side) for side in PLAYERS for die in sides[side].chance_dice]
        mine, theirs = ([True, False] if side.has_focus else [False] for side in sides)
        self.focusings = list(product(mine, theirs))  # from the furthest turned down to the opening
        self.state_count = len(self.focusings) * prod(len(die.faces) for die in self.dice)
        # `certain` is a number of ways that every run of rerolls divides, to keep chances whole.
        # A die is rerolled at most once for each value, and once more than the other side reacts.
        most_reactions = [int(side.has_focus) for side in sides]
        for die in self.dice:
            most_reactions[die.side] += die.faces[-1].value
        self.certain: int = prod(
            die.reroll_out_of ** (1 + min(die.faces[-1].value, most_reactions[1 - die.side]))
            for die in self.dice
        )
        # The ways for the chance dice to open, for a coin to fall, and for rerolls to follow.
        openings = prod(sum(it.opening_ways for it in die.faces) for die in self.dice)
        self.out_of = openings * 2 * self.certain

    def steps(self, margin_count: int) -> int:
        return self.state_count * (_STEPS_FOR_A_STATE + margin_count * _STEPS_FOR_A_MARGIN)

    def batches(self, gaps: Gaps) -> list[Gaps]:
        """Some margins at a time, to bound the memory. There are fewer reactions than states."""
        step = max(1, _BYTES_AT_ONCE // (margins.LONG_BYTES * self.state_count))
        return [gaps[start : start + step] for start in range(0, len(gaps), step)]

    @cached_property
    def thresholds(self) -> dict[Focused, list[int]]:
        return {focused: sorted(set(self._tying_margins(focused))) for focused in self.focusings}

    def gaps_of(self, reached: Integers) -> Gaps:
        """A margin is numbered 2n + 1 if it is on threshold n, and 2n in the gap below that."""
        gaps = np.zeros(reached.shape, np.int64)
        for column, focused in enumerate(self.focusings):
            edges, own = np.array(self.thresholds[focused], object), reached[:, column]
            gaps[:, column] = edges.searchsorted(own) + edges.searchsorted(own, "right")
        return gaps

    def states(self, focused: Focused) -> Iterator[tuple[_State, int]]:
        """Each state with the number of its threshold, after all that a reroll could lead to."""
        gaps = {tying: 2 * number + 1 for number, tying in enumerate(self.thresholds[focused])}
        every = product(*(range(len(die.faces)) for die in self.dice))
        for places, threshold in zip(every, self._tying_margins(focused), strict=True):
            yield _State(focused, places), gaps[threshold]

    def _tying_margins(self, focused: Focused) -> list[int]:
        """For each state in order, the margin at which the other dice would make it a tie."""
        turned_down = compress(zip(SIGNS, self.sides, strict=True), focused)
        thresholds = [-sum(sign * sum(map(worth, it.focus_minimums)) for sign, it in turned_down)]
        for side, faces, _ in self.dice:
            values = [it.value_if_focused if focused[side] else it.value for it in faces]
            gains = [SIGNS[side] * worth(value) for value in values]
            thresholds = [threshold - gain for threshold in thresholds for gain in gains]
        return thresholds


@cache
def _chance_die(die: Die, side: int) -> _ChanceDie:
    sizes, rerolls = [die.showing(None)], []
    for before in sizes:  # the list grows, until rerolls lead to no new size
        rerolls.append(initiative.chance_rolls(before))
        reached = dict.fromkeys(face.showing(None) for face in rerolls[-1])
        sizes += [size for size in reached if size not in sizes]
    out_of = lcm(*(reroll.total() for reroll in rerolls))
    opening = {sizes[0].showing(value): ways for value, ways in opening_roll(die).items()}
    faces = []
    for face in set(opening).union(*rerolls):
        value, size = face.shown, sizes.index(face.showing(None))
        by_source = enumerate(reroll[face] * out_of // reroll.total() for reroll in rerolls)
        sources = tuple((source, ways) for source, ways in by_source if ways)
        lowest = initiative.focus_values(face, value)[0]
        faces.append(_Face(value, size, lowest, opening.get(face, 0), sources))
    return _ChanceDie(side, sorted(faces), out_of)


class _Reroll:
    """One chance die's reroll while the other dice stay as they are, by its owner's margin.

    It adds up the ways to hold, value by value. Once a value is too high to lead at some margin,
    so is every later one, and the sum there is turned into the ways for the reroll to fail.
    """

    def __init__(self, margin_count: int) -> None:
        self.ways: Integers = np.zeros(margin_count, object)
        self._finished = 0

    def failures(self, worst: int, certain: int, out_of: int) -> Integers:
        if worst > self._finished:
            sums = self.ways[self._finished : worst]
            sums[:] = certain - sums // out_of
            self._finished = worst
        return self.ways[:worst]


class _Induction:
    """Chances are whole numbers of ways out of `reactions.certain`.

    Each side lists the margins from its worst to its best. So in any state it is behind at the
    first few, then tied, then ahead, and its list reversed is that of the other side.
    """

    def __init__(self, reactions: Reactions, gaps: Gaps) -> None:
        self.reactions, self.gaps, self.count = reactions, gaps, len(gaps)
        self.orders: Sequence[Indexes] = ()  # the two sides' lists, at this focusing
        self.rerolls: dict[Hashable, _Reroll] = defaultdict(lambda: _Reroll(len(gaps)))
        self.focus_failures: dict[Hashable, Integers] = {}  # by margin, in the order given
        # Over the opening rolls, by [side, whether it leads outright or by the coin, margin]:
        self.leads = np.zeros((2, 2, self.count), np.int64)
        self.holds: Integers = np.zeros((2, 2, self.count), object)

    def ways_to_go_first(self) -> Integers:
        """My ways at each margin, out of `reactions.out_of`."""
        # Each focusing is solved after those that focus dice could lead to.
        for focused, gaps in zip(self.reactions.focusings, self.gaps.T, strict=True):
            order = gaps.argsort()
            self.orders, in_order = (order, order[::-1]), gaps[order].tolist()
            self.rerolls.clear()
            for state, gap in self.reactions.states(focused):
                behind = bisect_left(in_order, gap), self.count - bisect_right(in_order, gap)
                for side in PLAYERS:
                    if behind[side] < self.count or focused[side]:
                        self._add(state, side, behind[side], self.count - behind[1 - side])
        # I go first if I lead and hold, or if they lead and do not.
        they_fail = self.reactions.certain * self.leads[1].astype(object) - self.holds[1]
        outright, by_coin = self.holds[0] + they_fail[:, ::-1]
        return np.asarray(2 * outright + by_coin)[self.orders[0].argsort()]

    def _add(self, state: _State, side: int, tied: int, ahead: int) -> None:
        """Count a state for a side, which is tied from one margin on and ahead from another."""
        holds = self._failures(state, 1 - side, self.count - tied)[::-1]
        by_coin, outright = holds[: ahead - tied], holds[ahead - tied :]
        # A reaction that reaches this state succeeds only where it leads outright.
        if state.focused[side]:
            failures = np.full(self.count, self.reactions.certain, object)
            failures[self.orders[side][ahead:]] -= outright
            self.focus_failures[state.focus(side)] = failures
        opens = int(not any(state.focused))  # the ways for the opening roll to give this state
        for index, die in enumerate(self.reactions.dice):
            face = die.faces[state.places[index]]
            opens *= face.opening_ways
            for size, ways in face.sources if die.side == side else ():
                self.rerolls[state.reroll(index, size)].ways[ahead:] += _times(outright, ways)
        if opens:
            self.leads[side, 0, ahead:] += opens
            self.holds[side, 0, ahead:] += _times(outright, opens)
            if tied < ahead:
                self.leads[side, 1, tied:ahead] += opens
                self.holds[side, 1, tied:ahead] += _times(by_coin, opens)

    def _failures(self, state: _State, side: int, worst: int) -> Integers:
        """The ways for a side's best reaction to fail, at so many of its worst margins."""
        certain, options = self.reactions.certain, []
        for index, die in enumerate(self.reactions.dice):
            if die.side == side:
                reroll = self.rerolls[state.reroll(index, die.faces[state.places[index]].size)]
                options.append(reroll.failures(worst, certain, die.reroll_out_of))
        if self.reactions.sides[side].has_focus and not state.focused[side]:
            options.append(self.focus_failures[state.focus(side)][self.orders[side][:worst]])
        return reduce(np.minimum, options) if options else np.full(worst, certain, object)


def _times(holds: Integers, ways: int) -> Integers:
    """Nearly always there is one way, and to multiply long integers by it would double the work."""
    return holds if ways == 1 else holds * ways
