"""Arcs battles: the ranking beside icepool, then whole commands and the stage."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, partial
from math import inf, prod
from operator import mul

from icepool import Die

from benchmarks.races import Race
from benchmarks.timing import Result, build_seconds, oddsbook, seconds
from oddsbook.arcs import FACES, Battle, Goal, Pool
from oddsbook.arcs.counting.ranking import RankedPool, plan
from oddsbook.arcs.dice import POOLS
from oddsbook.dice.budget import DEFAULT_BUDGET
from oddsbook.progress import quietly

SHIPS, ENEMY = 8, 3
BATTLE = Battle(SHIPS, ENEMY, cities=1, starports=1)

# icepool adds integers faster than vectors, so a roll is one number with a digit for each symbol.
BASE = 32


def their_ranking(keys: int, most_on_buildings: float, most_taken: float) -> list[tuple]:
    """Each pool's chance to clear within these limits.

    Raid dice that lack the keys are dropped before they meet the assault dice, skirmish dice are
    only looked up, and the hits taken, which break ties, come from each die's mean.
    """
    seen = {  # the digit of each symbol that the limits read
        "hits": 1,
        "keys": BASE**4 * (keys > 0),
        "building_hits": BASE * (most_on_buildings < inf),
    }
    seen |= {"self_hits": BASE**2, "intercepts": BASE**3} if most_taken < inf else {}
    dice = {
        kind: Die([sum(getattr(face, symbol) * seen[symbol] for symbol in seen) for face in faces])
        for kind, faces in FACES.items()
    }

    @cache
    def rolls(kind: str, count: int) -> Die:
        """Only those with the keys, and with any number of intercepts as one."""
        merged = Counter()
        for total, ways in (count @ dice[kind]).items():
            if kind != "raid" or total // BASE**4 >= keys:
                merged[total % BASE**3 + BASE**3 * (total % BASE**4 >= BASE**3)] += ways
        return Die(merged)

    @cache
    def by_hits(assault: int, raid: int) -> Counter:
        """The ways to each number of hits and of building hits, when not too many are taken."""
        ways_to = Counter()
        for total, ways in (rolls("assault", assault) + rolls("raid", raid)).items():
            if total // BASE**2 % BASE + ENEMY * (total >= BASE**3) <= most_taken:
                ways_to[total % BASE**2] += ways
        return ways_to

    @cache
    def ways_to_finish(skirmish: int, total: int) -> int:
        least = 2 * ENEMY - total % BASE
        most = least + most_on_buildings - total // BASE
        return sum(
            ways for hits, ways in rolls("skirmish", skirmish).items() if least <= hits <= most
        )

    own = [sum(face.self_hits for face in faces) for faces in FACES.values()]
    quiet = [sum(not face.intercepts for face in faces) for faces in FACES.values()]
    rows, out_of = [], 6**SHIPS
    for pool in (pool for pool in POOLS if pool.dice <= SHIPS):
        totals = by_hits(pool.assault, pool.raid).items()
        won = sum(ways * ways_to_finish(pool.skirmish, total) for total, ways in totals)
        unused = 6 ** (SHIPS - pool.dice)
        struck = out_of - prod(map(pow, quiet, pool)) * unused
        taken = sum(map(mul, own, pool)) * out_of // 6 + ENEMY * struck
        rows.append((-won * unused, taken, pool.dice, pool[::-1], pool))
    return [(row[-1], Fraction(-row[0], out_of)) for row in sorted(rows)]


def our_ranking(aim: Goal) -> list[RankedPool]:
    return plan(BATTLE, aim, 1, None, DEFAULT_BUDGET, quietly, counts_ships=False).rank()


def beside_icepool(work: str, aim: Goal, *limits: float) -> Race:
    def agree(ours: list[RankedPool], theirs: list[tuple[Pool, Fraction]]) -> bool:
        return [(row.pool, row.chance) for row in ours] == theirs

    ours, theirs = partial(our_ranking, aim), partial(their_ranking, *limits)
    return Race(f"all pools of 8 ships, {work}", ours, "2x", "icepool", theirs, agree)


def command(work: str, options: str, target: str, repeat: int = 3) -> Result:
    battle = "--enemy 4,3 --cities 1,0 --starports 1,1"
    aim = "--control --keys 2 --trophies 4 --no-outrage --max-losses 2"
    run = partial(oddsbook, "arcs", "battle", *f"{battle} {aim} {options}".split())
    return Result(f"arcs battle, {work}", seconds(run, repeat), target)


def measure() -> Iterator[Race | Result]:
    every_symbol = Goal(clear=True, keys=2, no_outrage=True, max_losses=0)
    # A starport and a city absorb three hits without Outrage, and each ship one without a loss.
    yield beside_icepool("a goal of every symbol", every_symbol, 2, 3, SHIPS)
    yield beside_icepool("clear", Goal(clear=True), 0, inf, inf)
    yield command("15 ships", "--ships 15,0", "about 1 s")
    two_cards = "--card seeker-torpedoes --card empaths-vision"
    yield command("6 ships, two reroll cards", f"--ships 6,0 {two_cards}", "about 2 s")
    # Where the Railgun hit goes changes the reach of Seeker Torpedoes, so both must be counted.
    worst = f"--ships 6,9 {two_cards} --card skirmishers=6 --card gatekeepers --card railgun-arrays"
    yield command("four reroll cards", f"{worst} --card tricky=5", "about 2 s")
    yield command("three reroll cards, 6/6/6", f"{worst} --card committed", "about 2 s")
    stage, arcs = build_seconds("arcs-battles"), build_seconds("arcs")
    yield Result("build arcs-battles", stage, "within 5x", "the arcs stage", arcs)
