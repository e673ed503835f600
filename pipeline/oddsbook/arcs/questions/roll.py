"""The odds of one roll of a pool, whatever the battle."""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer, Illustrated
from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.display import Block, grid, shade
from oddsbook.arcs.dice import KINDS, SYMBOL_WORDS, SYMBOLS, WEIGHTS, Pool, whole
from oddsbook.arcs.rules import notation
from oddsbook.arcs.rules.notation import PoolLike, counted
from oddsbook.arguments import checked
from oddsbook.dice.budget import DEFAULT_BUDGET, PYTHON_STEP, Budget, Meter
from oddsbook.dice.chance import Chance
from oddsbook.dice.distribution import Distribution
from oddsbook.dice.polynomials import symbol_product
from oddsbook.errors import InputError
from oddsbook.figures import percent

MAX_DICE = 30  # of a kind: five boxes of them
STEPS_PER_TERM = 10 * PYTHON_STEP  # to multiply, sort and judge it
BYTES_PER_TERM = 400
MAX_TERMS_SHOWN = 200
FUNCTION = Column("generating_function", Kind.TEXT, "The pool's polynomial, as a product.")


def _dice_of(kind: str) -> measures.Measure[Any]:
    column = Column(kind, Kind.INTEGER, f"{kind.title()} dice.", nullable=True)
    return measures.plain(column, lambda row: getattr(row.pool, kind))


POOL = list(map(_dice_of, KINDS))  # the layout of any row's `pool`


class PoolChance(NamedTuple):
    pool: Pool
    chance: Chance


class JointChance(NamedTuple):
    """The chance of exactly so much of each of two symbols."""

    down: int
    across: int
    chance: Chance


class _Bounds(NamedTuple):
    symbol: str
    least: int | None
    most: int | None

    def hold(self, amount: int) -> bool:
        return (self.least or 0) <= amount and (self.most is None or amount <= self.most)

    def __str__(self) -> str:
        name = SYMBOL_WORDS[self.symbol]
        if self.most is None:
            return f"at least {counted(self.least or 0, name[:-1])}"
        if self.most == 0:
            return f"no {name}"
        if not self.least:
            return f"at most {counted(self.most, name[:-1])}"
        start = "exactly" if self.least == self.most else f"{self.least} to"
        return f"{start} {counted(self.most, name[:-1])}"


@checked
def outcomes(
    pool: PoolLike, symbols: str | Sequence[str] = SYMBOLS, *, budget: Budget = DEFAULT_BUDGET
) -> Distribution[tuple[int, ...]]:
    """Every roll of a pool, as its amounts of some symbols, with the ways to roll it."""
    places = [SYMBOLS.index(_symbol(symbol)) for symbol in notation.as_list("symbols", symbols)]
    if not places:
        raise InputError(f"name at least one symbol: {', '.join(SYMBOLS)}")
    dice = [
        (Distribution(faces).map(lambda face: tuple(face[place] for place in places)), count)
        for faces, count in zip(WEIGHTS.values(), _within_limit(pool), strict=True)
    ]
    # There are no more terms than combinations of the amounts that each symbol can reach.
    reaches = [[count * max(amounts) for amounts in zip(*die, strict=True)] for die, count in dice]
    terms = prod(1 + sum(reach) for reach in zip(*reaches, strict=True))
    work = "counting so many symbols of this pool"
    budget.check(work, steps=terms * STEPS_PER_TERM, memory=terms * BYTES_PER_TERM)
    return Distribution(symbol_product(dice, Meter(budget, work)))


@checked
def odds(
    pool: PoolLike,
    *,
    min_hits: int | None = None,
    max_hits: int | None = None,
    min_self_hits: int | None = None,
    max_self_hits: int | None = None,
    min_building_hits: int | None = None,
    max_building_hits: int | None = None,
    min_intercepts: int | None = None,
    max_intercepts: int | None = None,
    min_keys: int | None = None,
    max_keys: int | None = None,
    generating_function: bool = False,
    budget: Budget = DEFAULT_BUDGET,
) -> Answer[PoolChance]:
    """The chance that a pool rolls within every limit. With none, it shows each symbol alone."""
    pool = _within_limit(pool)
    least = min_hits, min_self_hits, min_building_hits, min_intercepts, min_keys
    most = max_hits, max_self_hits, max_building_hits, max_intercepts, max_keys
    limits = [b for b in map(_Bounds, SYMBOLS, least, most) if b[1:] != (None, None)]
    for symbol, low, high in limits:
        name = SYMBOL_WORDS[symbol]
        lowest, highest = (whole(n or 0, f"a limit on {name}") for n in (low, high))
        if high is not None and lowest > highest:
            raise InputError(f"the minimum of {low} {name} is above the maximum of {high}")
    rolls = outcomes(pool, [limit.symbol for limit in limits] or ["hits"], budget=budget)
    chance = rolls.chance_that(lambda amounts: all(map(_Bounds.hold, limits, amounts)))
    layout = [*POOL, measures.chance("to roll within the limits", lambda row: row.chance)]
    if limits:
        title, pictures = f"{_name(pool)}: {' and '.join(map(str, limits))}\n{chance!r}", []
    else:
        title = f"{_name(pool)}: each symbol's chance of at least"
        pictures = [_each_symbol(pool, budget)]
    if generating_function:
        layout.append(measures.plain(FUNCTION, lambda _: notation.generating_function(pool)))
        pictures.append(_written_out(pool, budget))
    return Illustrated([PoolChance(pool, chance)], layout, title, pictures=pictures)


@checked
def compare(
    pool: PoolLike, down: str, across: str, *, budget: Budget = DEFAULT_BUDGET
) -> Answer[JointChance]:
    """The chance of each pair of amounts of two symbols, shown as a heat map."""
    pool, down, across = _within_limit(pool), _symbol(down), _symbol(across)
    if down == across:
        raise InputError(f"name two different symbols, not {down} twice")
    rolls = outcomes(pool, [down, across], budget=budget)
    rows = [JointChance(a, b, rolls.chance((a, b))) for a, b in rolls]
    layout: list[measures.Measure[JointChance]] = [
        measures.plain(Column(down, Kind.INTEGER, "The first amount."), lambda row: row.down),
        measures.plain(Column(across, Kind.INTEGER, "The second amount."), lambda row: row.across),
        measures.chance("to roll exactly both amounts", lambda row: row.chance),
    ]
    title = f"{_name(pool)}: {SYMBOL_WORDS[down]} down, {SYMBOL_WORDS[across]} across"
    return Illustrated(rows, layout, title, pictures=[_heat_map(rolls)])


def _within_limit(pool: PoolLike) -> Pool:
    pool = notation.read_pool(pool)
    if max(pool) > MAX_DICE:
        raise InputError(f"a pool has at most {MAX_DICE} dice of a kind, not {max(pool)}")
    return pool


def _symbol(text: str) -> str:
    """`Self-hit` is `self_hits`."""
    name = text.lower().replace("-", "_").replace(" ", "_").rstrip("s") + "s"
    if name not in SYMBOLS:
        raise InputError(f"unknown symbol {text}: use {', '.join(SYMBOLS[:-1])} or {SYMBOLS[-1]}")
    return name


def _name(pool: Pool) -> str:
    return ", ".join(f"{dice} {kind}" for kind, dice in pool._asdict().items() if dice) or "No dice"


def _each_symbol(pool: Pool, budget: Budget) -> Block:
    columns = {}
    for symbol, words in SYMBOL_WORDS.items():
        if max(rolls := outcomes(pool, [symbol], budget=budget).map(sum)):
            columns[words] = {row.value: percent(row.at_least) for row in rolls.answer()}
    if not columns:
        return "Pick some dice."
    amounts = range(1, max(map(max, columns.values())) + 1)
    return grid(["", *columns], ([n, *(c.get(n) for c in columns.values())] for n in amounts))


def _written_out(pool: Pool, budget: Budget) -> str:
    rolls = outcomes(pool, budget=budget)
    expanded = f"Multiplied out, it has {len(rolls):,} terms."
    if len(rolls) <= MAX_TERMS_SHOWN:
        expanded = f"= {notation.write_polynomial(rolls.items())} / {pool.out_of}"
    product = f"{notation.generating_function(pool)} / {pool.out_of}"
    return "\n".join([product, expanded, notation.SYMBOL_KEY])


def _heat_map(rolls: Distribution[tuple[int, ...]]) -> Block:
    likeliest = max(rolls.values())
    downs, acrosses = (range(max(amounts) + 1) for amounts in zip(*rolls, strict=True))
    cells = {at: f"{percent(n, rolls.out_of)} {shade(n, likeliest)}" for at, n in rolls.items()}
    lines = ([a, *(cells.get((a, b)) for b in acrosses)] for a in downs)
    return grid(["", *map(str, acrosses)], lines)
