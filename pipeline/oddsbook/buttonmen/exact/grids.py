"""The rules as grids: at which values each attack is legal, and what it then does.

Every position of a situation is a cell of one grid, with an axis for each die: mine, then theirs.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache, partial, reduce
from itertools import product
from math import inf, prod
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.buttonmen.rules import fire, legal, scoring
from oddsbook.buttonmen.rules.attacks import reach
from oddsbook.buttonmen.rules.changes import every_form
from oddsbook.buttonmen.rules.dice import MAX_SIDES, Die, Skill
from oddsbook.buttonmen.rules.moves import REROLL_THEIR_TARGET, Attack, Move, Places
from oddsbook.buttonmen.rules.rerolls import is_restless, keeps_value, rolls
from oddsbook.buttonmen.rules.rounds import ME, Situation, Stakes
from oddsbook.buttonmen.rules.rulebook import rule_of
from oddsbook.buttonmen.rules.turn import Branch, branches, values_needed
from oddsbook.dice.long_integers import Indexes

# Dice, by their places in a grid.
Axes = tuple[int, ...]
Flags = NDArray[np.bool_]
_Values = tuple[int, ...]
_Skills = tuple[frozenset[Skill], ...]

CACHED = 2**15  # more than the distinct attacks of a whole round
# Up to this many positions, one table with no die pinned costs less than the several that it
# stands in for.
MOST_UNPINNED = 100_000


class GridDie:
    """The faces that a die can show. `grid_die` makes one for each die, so they compare quickly.

    A die with a value is *pinned* there, so its axis has length 1. Only a die that has been
    rerolled, and so has no value, multiplies the positions.
    """

    def __init__(self, die: Die) -> None:
        self.die, self.blank, rule = die, die.showing(None), rule_of(die)
        self.faces = [die] if die.value is not None else list(map(die.showing, rolls(die)))
        self.values = np.array([face.shown for face in self.faces], dtype=np.int16)
        self.length = len(self.faces)
        self.order = f"{die.size:03}{die}"  # numpy is fastest with its longest axis last
        self.kept = [scoring.if_kept(face) for face in self.faces]
        # Moves would only pin konstant and fire dice again, so those are never unpinned.
        stays = die.value is None or rule.keeps_value or rule.turns_down or len(rolls(die)) == 1
        self.unpinned: GridDie = self if stays else grid_die(self.blank)


GridSide = tuple[GridDie, ...]


@cache
def grid_die(die: Die) -> GridDie:
    if die.value is None and len(rolls(die)) == 1:
        return grid_die(die.showing(die.size))
    return grid_die(die.showing(die.value)) if die.dizzy else GridDie(die)


def dice_by_axis(situation: Situation[GridSide]) -> GridSide:
    mover, other, _, player, _ = situation
    return mover + other if player == ME else other + mover


def shape_of(situation: Situation[GridSide]) -> tuple[int, ...]:
    return tuple([die.length for die in dice_by_axis(situation)])


def my_result(situation: Situation[GridSide]) -> int | None:
    """My `WIN`, `DRAW` or `LOSS`, if it is the same in every position, whatever the play."""
    result = situation.result(partial(_at_stake, is_over=situation.is_over))
    return -result if result and situation.player != ME else result


@lru_cache(CACHED)
def _at_stake(side: GridSide, is_over: bool) -> Stakes:
    stakes = [die.kept if is_over else _stakes(die.blank) for die in side]
    return sum(map(min, stakes)), sum(map(max, stakes))


@cache
def _stakes(die: Die) -> Stakes:
    if (forms := every_form(die)) is None:
        return -inf, inf
    ends = [form.showing(end) for form in forms for end in (form.minimum, form.size)]
    return scoring.stakes(ends)


# ---- What a move does


class GridRoll:
    """The `RolledDice` of the rules as cells of a grid: one die, or the two of a missed trip."""

    def __init__(self, ways: tuple[tuple[_Values, int], ...], lowest: _Values) -> None:
        values, counts = zip(*ways, strict=True)
        self.cells = tuple((np.array(values, np.intp) - lowest).T)  # the indexes, for each axis
        self.ways = np.array(counts, dtype=np.int64)
        self.out_of: int = sum(counts)


GridRolls = tuple[tuple[Places, GridRoll], ...]


class GridBranch(NamedTuple):
    """A `Branch` of the rules. Places count through the mover's dice and then the other's."""

    chance: Fraction
    mover: GridSide
    other: GridSide
    rolls: GridRolls
    banked: int
    again: bool


@dataclass(frozen=True, eq=False)
class Effect:
    """Equivalent moves share one, so effects compare by identity."""

    branches: tuple[GridBranch, ...]
    is_pass: bool


_shared_roll = lru_cache(CACHED)(GridRoll)
_shared_effect = lru_cache(CACHED)(Effect)


@lru_cache(CACHED)
def effect_of(mine: tuple[Die, ...], theirs: tuple[Die, ...], move: Move) -> Effect:
    """Any of these dice that keeps its value must have one."""
    found = tuple(map(_on_a_grid, branches(mine, theirs, move)))
    return _shared_effect(found, move.attack is Attack.PASS)


def follow(
    idle: Situation[GridSide], branch: GridBranch, is_pass: bool
) -> tuple[Situation[GridSide], Axes]:
    """The situation of a branch's dice with those that stood idle, and the axes of the former.

    Each side's dice are kept in order, so that equal situations are alike and are solved once.
    """
    own, theirs = len(idle.mover) + len(branch.mover), len(idle.other) + len(branch.other)
    mover, movers_axes = _merged(idle.mover, branch.mover, 0 if idle.player == ME else theirs)
    other, others_axes = _merged(idle.other, branch.other, own if idle.player == ME else 0)
    after = idle.after_attack(mover, other, branch.banked, again=branch.again)
    if is_pass:
        after = idle._replace(mover=mover, other=other).after_pass()
    return after, movers_axes + others_axes


def unpinned(situation: Situation[GridSide]) -> tuple[Situation[GridSide], GridRolls]:
    """A small situation with its dice at every value, and certain rolls that put them back."""
    dice = dice_by_axis(situation)
    if prod([die.unpinned.length for die in dice]) > MOST_UNPINNED:
        return situation, ()
    pins = [
        ((axis,), _shared_roll((((die.die.shown,), 1),), (die.die.minimum,)))
        for axis, die in enumerate(dice)
        if die.unpinned is not die
    ]
    mover, other = (tuple([die.unpinned for die in side]) for side in situation[:2])
    return situation._replace(mover=mover, other=other), tuple(pins)


def _on_a_grid(branch: Branch) -> GridBranch:
    dice, rolls = list(map(grid_die, branch.mine + branch.theirs)), []
    for places, ways in branch.rolls:
        if len(ways) == 1:  # a certain value, as of a fire die turned down, is simply pinned
            for place, value in zip(places, *ways, strict=True):
                dice[place] = grid_die(dice[place].blank.showing(value))
        else:
            lowest = tuple([dice[place].faces[0].shown for place in places])
            rolls.append((places, _shared_roll(tuple(ways.items()), lowest)))
    mover, other = tuple(dice[: len(branch.mine)]), tuple(dice[len(branch.mine) :])
    return GridBranch(branch.chance, mover, other, tuple(rolls), branch.banked, branch.again)


@lru_cache(CACHED)
def _merged(side: GridSide, new: GridSide, first_axis: int) -> tuple[GridSide, Axes]:
    """A side with new dice put in order among the old, and the axes that they get."""
    merged, axes = list(side), list[int]()
    for die in new:
        at = bisect_right(merged, die.order, key=attrgetter("order"))
        merged.insert(at, die)
        axes = [axis + (axis >= first_axis + at) for axis in axes] + [first_axis + at]
    return tuple(merged), tuple(axes)


# ---- Where each attack is legal


class AttackCounts(NamedTuple):
    """How many dice of each kind an attack involves, in their order. The targets follow."""

    attackers: int
    lenders: int  # fire dice, of which at least one turns down
    restless: int  # ornery dice


class Placing(NamedTuple):
    """The axes of the dice that an attack involves, and of each side's dice that stand idle."""

    counts: AttackCounts
    involved: Axes
    movers_idle: Axes
    others_idle: Axes
    idle: Axes  # both of those, in order


class AttackPattern(NamedTuple):
    """A move among the dice that it involves. Its places count through all but the targets."""

    move: Move
    effect: Effect
    cells: tuple[Indexes | slice, ...] | None  # where it is legal. None is everywhere.
    is_optional: bool


@lru_cache(1024)
def placings(mover: _Skills, other: _Skills, player: int) -> list[Placing]:
    """They depend on the skills of the dice alone, so most situations share theirs."""
    first, second = (0, len(mover)) if player == ME else (len(other), 0)
    own = {axis: Die((1,), skills) for axis, skills in enumerate(mover, first)}
    theirs = {axis: Die((1,), skills) for axis, skills in enumerate(other, second)}
    found = []
    for by, on in legal.groupings([*own.values()], [*theirs.values()]):
        attackers, targets = [first + place for place in by], [second + place for place in on]
        others = [axis for axis in own if axis not in attackers]
        fiery = [axis for axis in others if rule_of(own[axis]).turns_down]
        for lenders in [[], fiery] if fiery else [[]]:
            restless = [axis for axis in others if is_restless(own[axis]) and axis not in lenders]
            involved = (*attackers, *lenders, *restless, *targets)
            a, b = (tuple([at for at in side if at not in involved]) for side in (own, theirs))
            counts = AttackCounts(len(attackers), len(lenders), len(restless))
            found.append(Placing(counts, involved, a, b, tuple(sorted(a + b))))
    return found


@lru_cache(CACHED)
def patterns(dice: GridSide, counts: AttackCounts, skill_attacks: bool) -> list[AttackPattern]:
    """Each move is left out where an earlier one has its effect, as a skill attack often is."""
    found, covered = [], dict[Effect, Flags]()
    is_optional = legal.is_optional([die.blank for die in dice[: counts.attackers]])
    for move, effect, where in _moves(dice, counts, skill_attacks):
        earlier = covered.get(effect, np.False_)
        if (new := where & ~earlier).any():
            covered[effect] = new | earlier
            found.append(AttackPattern(move, effect, _cells(new), is_optional))
    return found


def _moves(
    dice: GridSide, counts: AttackCounts, skill_attacks: bool
) -> Iterator[tuple[Move, Effect, Flags]]:
    """Each move as the rules give it, with its effect and a grid of where it is legal."""
    attackers, targets = dice[: counts.attackers], dice[sum(counts) :]
    by, on = [die.blank for die in attackers], [die.blank for die in targets]
    between = tuple(range(counts.attackers, sum(counts)))
    for attack in legal.attacks_between(by, on, skill_attacks):
        move = Move(attack, tuple(range(len(by))), tuple(range(len(on))))
        find_hits = _hits_with_fire if counts.lenders else _hits
        for lent, hits in find_hits(attack, attackers, targets).items():
            if not hits.any():
                continue
            grid = np.expand_dims(hits, between) if between else hits
            for mine, theirs, where in _pinned(dice, counts, move, grid):
                for assisted in fire.lent(move, mine, lent) if lent else [move]:
                    for sized in legal.with_turbo(assisted, mine, theirs):
                        yield sized, effect_of(_with_choices(mine, sized), theirs, sized), where


def _hits(attack: Attack, attackers: GridSide, targets: GridSide) -> dict[int, Flags]:
    """Where the attack hits, with 0 lent, on the axes of the attackers and the targets."""
    if attack in REROLL_THEIR_TARGET:
        return {0: np.ones((1, 1), dtype=np.bool_)}
    shown, grids = reduce(np.add.outer, [die.values for die in targets]), []
    for spans in product(*(_span_ends(die, attack) for die in attackers)):
        sums = (reduce(np.add.outer, ends) for ends in zip(*spans, strict=True))
        low, high = (each.reshape(each.shape + (1,) * len(targets)) for each in sums)
        grids.append(legal.all_hits(low, high, shown))
    return {0: reduce(np.logical_or, grids)}


def _hits_with_fire(attack: Attack, attackers: GridSide, targets: GridSide) -> dict[int, Flags]:
    """The same for each total that fire dice may lend. Such an attack has just one target."""
    shape = [die.length for die in (*attackers, targets[0])]
    grids: dict[int, Flags] = defaultdict(lambda: np.zeros(shape, dtype=np.bool_))
    for at, shown in enumerate(targets[0].values.tolist()):
        for total, rolls_that_hit in _lendings(attack, attackers, shown).items():
            grids[total].reshape(-1, shape[-1])[rolls_that_hit, at] = True
    return dict(sorted(grids.items()))


@lru_cache(CACHED)
def _lendings(attack: Attack, attackers: GridSide, shown: int) -> dict[int, list[int]]:
    """For each total that may be lent, the attackers' rolls that it helps to hit this value."""
    sides = (shown,) if shown <= MAX_SIDES else (MAX_SIDES, MAX_SIDES)  # only its value matters
    found, target = defaultdict(list), Die(sides, value=shown)
    for roll, faces in enumerate(product(*(die.faces for die in attackers))):
        for total in fire.totals(attack, faces, target):
            found[total].append(roll)
    return found


@cache
def _span_ends(attacker: GridDie, attack: Attack) -> NDArray[np.int16]:
    return legal.span_ends([reach(face, face.shown, attack) for face in attacker.faces])


def _pinned(
    dice: GridSide, counts: AttackCounts, move: Move, where: Flags
) -> Iterator[tuple[tuple[Die, ...], tuple[Die, ...], Flags]]:
    """The dice without values, save that those whose values matter show each of theirs in turn."""
    shown, mine = [die.blank for die in dice], sum(counts)
    pins = {
        *values_needed(shown[:mine], shown[mine:], move),
        *range(counts.attackers, counts.attackers + counts.lenders),
        *(place for place, die in enumerate(shown) if keeps_value(die)),
    }
    for faces in product(*(dice[place].faces for place in pins)):
        narrowed = where
        for place, face in zip(pins, faces, strict=True):
            shown[place] = face
            along_its_axis = [-1 if axis == place else 1 for axis in range(len(dice))]
            narrowed = narrowed & (dice[place].values == face.value).reshape(along_its_axis)
        yield tuple(shown[:mine]), tuple(shown[mine:]), narrowed


def _with_choices(mine: tuple[Die, ...], move: Move) -> tuple[Die, ...]:
    """The old size of a turbo die has no bearing on the effect, nor has the old value of a fire die
    that stays turned down. So all of those can share one.
    """
    dice = list(mine)
    for place, size in move.turbo:
        dice[place] = dice[place].with_choice(size) if dice[place].choice else dice[place]
    for place, value in move.fire:
        dice[place] = dice[place].showing(value) if len(dice[place].sides) == 1 else dice[place]
    return tuple(dice)


def _cells(grid: Flags) -> tuple[Indexes | slice, ...] | None:
    """An index of the cells that are set, with a slice where any value will do."""
    if grid.all():
        return None
    rows = zip(np.nonzero(grid), grid.shape, strict=True)
    return tuple([row if length > 1 else slice(None) for row, length in rows])
