"""Arcs battles: the ranking beside icepool, then whole commands and the stage."""

import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import Any

import icepool

from benchmarks.timing import Result, build_seconds, oddsbook, seconds
from oddsbook.arcs import FACES, Battle, Face, Goal, Pool
from oddsbook.arcs.dice import KINDS, POOLS
from oddsbook.arcs.turn.ranking import FirstBattle, RankedPool
from oddsbook.dice.budget import DEFAULT_BUDGET

SHIPS, ENEMY = 8, 3
BATTLE = Battle(SHIPS, ENEMY, cities=1, starports=1)

# icepool adds integers faster than vectors, so a roll is one number with a digit for each symbol.
BASE = 32


def clear(roll: Face, taken: int) -> bool:
    return roll.hits >= 2 * ENEMY


def clear_and_raid(roll: Face, taken: int) -> bool:
    """A starport and a city absorb three hits without Outrage, and each ship one without a loss."""
    on_buildings = roll.hits - 2 * ENEMY + roll.building_hits
    return clear(roll, taken) and roll.keys >= 2 and on_buildings <= 3 and taken <= SHIPS


def their_ranking(met: Callable[[Face, int], bool], seen: Face) -> list[tuple[Pool, Fraction]]:
    """Add one die to a smaller pool, keep only the symbols `seen`, and judge each total once."""

    def packed(face: Face) -> int:
        return sum(amount * seen[digit] * BASE**digit for digit, amount in enumerate(face))

    @cache
    def judged(total: int) -> tuple[bool, int]:
        roll = Face(*(total // BASE**digit % BASE for digit in range(len(seen))))
        taken = roll.self_hits + ENEMY * bool(roll.intercepts)
        return met(roll, taken), taken

    dice = {kind: icepool.Die([packed(face) for face in FACES[kind]]) for kind in KINDS}
    totals, rows = {Pool(): icepool.Die([0])}, []
    for pool in (pool for pool in POOLS if pool.dice <= SHIPS):
        if pool.dice:
            kind, count = next(dice for dice in pool._asdict().items() if dice[1])
            totals[pool] = totals[pool._replace(**{kind: count - 1})] + dice[kind]
        won = hits = 0
        for total, ways in totals[pool].items():
            success, taken = judged(total)
            won, hits = won + success * ways, hits + taken * ways
        out_of = totals[pool].denominator()
        rows.append((-Fraction(won, out_of), Fraction(hits, out_of), pool.dice, pool[::-1], pool))
    return [(row[-1], -row[0]) for row in sorted(rows)]


def forget() -> None:
    """Empty every cache of the Arcs code, as in a new process."""
    for cached in _caches():
        cached.cache_clear()


@cache
def _caches() -> list[Any]:
    modules = [m for name, m in sys.modules.items() if name.startswith("oddsbook.arcs")]
    return [f for module in modules for f in vars(module).values() if hasattr(f, "cache_clear")]


def our_ranking(aim: Goal) -> list[RankedPool]:
    forget()
    return FirstBattle.planned(BATTLE, aim, 1, None, DEFAULT_BUDGET, counts_ships=False).rank()


def beside_icepool(work: str, aim: Goal, met: Callable[[Face, int], bool], seen: Face) -> Result:
    ours, theirs = partial(our_ranking, aim), partial(their_ranking, met, seen)
    assert [(row.pool, row.chance) for row in ours()] == theirs()
    return Result(
        f"all pools of 8 ships, {work}", seconds(ours, 50), "100x", "icepool", seconds(theirs)
    )


def command(work: str, options: str, target: str, repeat: int = 3) -> Result:
    battle = "--enemy 4,3 --cities 1,0 --starports 1,1"
    aim = "--control --keys 2 --trophies 4 --no-outrage --max-losses 2"
    run = partial(oddsbook, "arcs", "battle", *f"{battle} {aim} {options}".split())
    return Result(f"arcs battle, {work}", seconds(run, repeat), target)


def measure() -> Iterator[Result]:
    every_symbol = Goal(clear=True, keys=2, no_outrage=True, max_losses=0)
    yield beside_icepool(
        "a goal of every symbol", every_symbol, clear_and_raid, Face(1, 1, 1, 1, 1)
    )
    yield beside_icepool("clear", Goal(clear=True), clear, Face(hits=1, self_hits=1, intercepts=1))
    yield command("15 ships", "--ships 15,0", "about 1 s")
    two_cards = "--card seeker-torpedoes --card empaths-vision"
    yield command("6 ships, two reroll cards", f"--ships 6,0 {two_cards}", "about 2 s")
    # Where the Railgun hit goes changes the reach of Seeker Torpedoes, so both must be counted.
    worst = f"--ships 6,9 {two_cards} --card skirmishers=6 --card gatekeepers --card railgun-arrays"
    yield command("four reroll cards", f"{worst} --card tricky=5", "about 8 s", repeat=1)
    yield command("three reroll cards, 6/6/6", f"{worst} --card committed", "about 8 s", repeat=1)
    stage, arcs = build_seconds("arcs-battles"), build_seconds("arcs")
    yield Result("build arcs-battles", stage, "within 5x", "the arcs stage", arcs)
