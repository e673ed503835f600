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
    for frame in outcome_frames(family, track(list(family.pools()), outcomes.name)):
        yield outcomes, frame
    for frame in marginal_frames(family):
        yield marginals, frame


def outcome_frames(family: Family, pools: Iterable[Counts]) -> Iterator[pl.DataFrame]:
    """Whole pools at a time. `pools` is all the family's, and paces the counting."""
    batch: dict[Counts, ArrayPolynomial] = {}
    rows = 0
    for pool, (_, terms) in zip(pools, family.count(), strict=True):
        if rows >= BATCH_ROWS:
            yield _frame(family, batch)
            batch, rows = {}, 0
        batch[pool] = terms
        rows += len(terms.ways)
    yield _frame(family, batch)


def marginal_frames(family: Family) -> Iterator[pl.DataFrame]:
    alone = [family.only(family.symbols.index(symbol)) for symbol in sorted(family.symbols)]
    batch: list[dict[Counts, ArrayPolynomial]] = [{} for _ in alone]
    rows = 0
    for counted in zip(*(one.count() for one in alone), strict=True):
        if rows >= BATCH_ROWS:
            yield _marginal_frame(alone, batch)
            batch, rows = [{} for _ in alone], 0
        for of_symbol, (pool, terms) in zip(batch, counted, strict=True):
            of_symbol[pool] = terms
            rows += len(terms.ways)
    yield _marginal_frame(alone, batch)


def _marginal_frame(
    alone: Sequence[Family], batch: Sequence[dict[Counts, ArrayPolynomial]]
) -> pl.DataFrame:
    dice = list(alone[0].dice)
    frames = []
    for family, pools in zip(alone, batch, strict=True):
        (symbol,) = family.symbols
        tails = np.concatenate([terms.ways[::-1].cumsum()[::-1] for terms in pools.values()])
        frame = _frame(family, pools).rename({symbol: AMOUNT.name})
        frames.append(
            frame.with_columns(
                symbol=pl.lit(symbol),
                at_least_ways=tails,
                at_least=quotients(tails, frame["out_of"].to_numpy()),
            )
        )
    return pl.concat(frames).sort(dice, maintain_order=True)


def _frame(family: Family, pools: dict[Counts, ArrayPolynomial]) -> pl.DataFrame:
    rows = [len(terms.ways) for terms in pools.values()]
    counts = np.array(list(pools), dtype=np.int32).T  # axes: (die, pool)
    ways = np.concatenate([terms.ways for terms in pools.values()])
    out_of = np.array([family.out_of(pool) for pool in pools], dtype=np.int64).repeat(rows)
    return pl.DataFrame(
        {die: np.repeat(count, rows) for die, count in zip(family.dice, counts, strict=True)}
        | family.unpack(np.concatenate([terms.exponents for terms in pools.values()]))
        | chance_columns(ways, out_of)
    )
