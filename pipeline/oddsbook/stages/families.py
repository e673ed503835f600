"""The outcome and marginal tables of any family of dice: Arcs', or the user's own."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import polars as pl

from oddsbook.answers.columns import Column, Kind, at_least, chance
from oddsbook.dice.family import Counts, Family
from oddsbook.dice.long_integers import quotients
from oddsbook.dice.polynomials.arrays import ArrayPolynomial
from oddsbook.progress import Track
from oddsbook.stages.columns import chance_columns
from oddsbook.stages.schema import Batch, Table

Counted = dict[Counts, ArrayPolynomial]  # the generating function of each pool

BATCH_ROWS = 250_000

SYMBOL = Column("symbol", Kind.TEXT, "The symbol, named as its column in the outcomes table.")
AMOUNT = Column("amount", Kind.INTEGER, "How much of the symbol is rolled.")


def pool_columns(dice: Iterable[str]) -> tuple[Column, ...]:
    return tuple(Column(die, Kind.INTEGER, f"Number of {die} dice in the pool.") for die in dice)


def family_tables(
    name: str, label: str, pool: tuple[Column, ...], symbols: tuple[Column, ...]
) -> tuple[Table, Table]:
    outcomes = Table(
        f"{name}_outcomes",
        f"The chance of each possible roll of each pool of {label} dice, all symbols together.",
        key=pool + symbols,
        values=chance("to roll exactly this"),
        distribution_per=pool,
    )
    marginals = Table(
        f"{name}_marginals",
        f"The chance of each amount of one symbol, for each pool of {label} dice.",
        key=(*pool, SYMBOL, AMOUNT),
        values=chance("to roll exactly this amount") + at_least(),
        distribution_per=(*pool, SYMBOL),
    )
    return outcomes, marginals


def family_batches(family: Family, tables: Sequence[Table], track: Track) -> Iterator[Batch]:
    outcomes, marginals = tables
    pools = track(list(family.pools()), outcomes.name)
    yield from ((outcomes, frame) for frame in outcome_frames(family, pools))
    yield from ((marginals, frame) for frame in marginal_frames(family))


def outcome_frames(family: Family, pools: Iterable[Counts]) -> Iterator[pl.DataFrame]:
    """Whole pools at a time. `pools` is all the family's, and paces the counting."""
    return (_frame(family, batch) for [batch] in _batches([family], pools))


def marginal_frames(family: Family) -> Iterator[pl.DataFrame]:
    alone = [family.only(family.symbols.index(symbol)) for symbol in sorted(family.symbols)]
    for batch in _batches(alone, family.pools()):
        frames = map(_marginal_frame, alone, batch)
        yield pl.concat(frames).sort(list(family.dice), maintain_order=True)


def _batches(families: Sequence[Family], pools: Iterable[Counts]) -> Iterator[list[Counted]]:
    """Count families that have the same pools side by side, about `BATCH_ROWS` at a time."""
    batch: list[Counted] = [{} for _ in families]
    rows = 0
    for pool, *counted in zip(pools, *(family.count() for family in families), strict=True):
        if rows >= BATCH_ROWS:
            yield batch
            batch, rows = [{} for _ in families], 0
        for of_family, (_, terms) in zip(batch, counted, strict=True):
            of_family[pool] = terms
            rows += len(terms.ways)
    yield batch


def _marginal_frame(of_one_symbol: Family, pools: Counted) -> pl.DataFrame:
    [symbol] = of_one_symbol.symbols
    tails = np.concatenate([terms.ways[::-1].cumsum()[::-1] for terms in pools.values()])
    frame = _frame(of_one_symbol, pools).rename({symbol: AMOUNT.name})
    chances = quotients(tails, frame["out_of"].to_numpy())
    return frame.with_columns(symbol=pl.lit(symbol), at_least_ways=tails, at_least=chances)


def _frame(family: Family, pools: Counted) -> pl.DataFrame:
    rows = [len(terms.ways) for terms in pools.values()]
    counts = np.array(list(pools), dtype=np.int32).T  # axes: (die, pool)
    ways = np.concatenate([terms.ways for terms in pools.values()])
    out_of = np.array([family.out_of(pool) for pool in pools], dtype=np.int64).repeat(rows)
    return pl.DataFrame(
        {die: np.repeat(count, rows) for die, count in zip(family.dice, counts, strict=True)}
        | family.unpack(np.concatenate([terms.exponents for terms in pools.values()]))
        | chance_columns(ways, out_of)
    )
