"""Stage `dnd`: ability scores, for the ten listed methods and the user's own."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
from msgspec import field
from numpy.typing import NDArray

from oddsbook.answers.columns import Column, Kind, at_least, chance
from oddsbook.dice.quotients import quotients
from oddsbook.dnd.arrays import Arrays, check_listable, list_arrays
from oddsbook.dnd.distribution import chance_rows, weighted_sum
from oddsbook.dnd.methods import METHODS, Method, check_name
from oddsbook.dnd.odds import Odds
from oddsbook.dnd.rules import ABILITIES, POINT_BUY_BUDGET
from oddsbook.errors import about
from oddsbook.progress import Track
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table

BATCH_ROWS = 200_000


class Settings(StageSettings, frozen=True):
    # House methods, by name. They are built beside the listed ones.
    methods: dict[str, Method] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, method in self.methods.items():
            with about(f"D&D method {name!r}"):
                check_name(name)
                Odds(method)


METHOD = Column("method", Kind.TEXT, "The name of a way to roll six ability scores.")
SCORE_TOTAL = Column("score_total", Kind.INTEGER, "The sum of the six scores.")
SETS = Column("out_of", Kind.DIGITS, "Ways to roll a set of scores that stands.")
RANKED_SCORES = tuple(
    Column(f"score_{rank}", Kind.INTEGER, f"The {place} score.")
    for rank, place in enumerate(
        ("highest", "second highest", "third highest", "fourth highest", "fifth highest", "lowest"),
        start=1,
    )
)

DND_METHODS = Table(
    "dnd_methods",
    "Each way to roll six ability scores, and its means.",
    key=(METHOD,),
    values=(
        Column("definition", Kind.TEXT, "The dice for one score, then any rules, in words."),
        Column("independent", Kind.BOOLEAN, "Whether the six scores are independent."),
        Column("total_sum", Kind.DIGITS, "The total of the six scores, summed over all the ways."),
        SETS,
        Column("mean_total", Kind.DOUBLE, "total_sum / out_of, correctly rounded."),
        Column("mean_score", Kind.DOUBLE, "total_sum / (6 * out_of), correctly rounded."),
    ),
)
DND_SCORES = Table(
    "dnd_scores",
    "One of the final six scores, picked at random, after every reroll and drop.",
    key=(METHOD, Column("score", Kind.INTEGER, "An ability score.")),
    values=(*chance("to get this score", Kind.DIGITS), *at_least(Kind.DIGITS)),
    distribution_per=(METHOD,),
)
DND_TOTALS = Table(
    "dnd_totals",
    "The total of the six scores.",
    key=(METHOD, SCORE_TOTAL),
    values=(*chance("to get this total", Kind.DIGITS), *at_least(Kind.DIGITS)),
    distribution_per=(METHOD,),
)
DND_RANKS = Table(
    "dnd_ranks",
    "The mean of the highest score, of the second highest, and so on.",
    key=(METHOD, Column("rank", Kind.INTEGER, "1 for the highest score, 6 for the lowest.")),
    values=(
        Column("score_sum", Kind.DIGITS, "The score of this rank, summed over all the ways."),
        SETS,
        Column("mean_score", Kind.DOUBLE, "score_sum / out_of, correctly rounded."),
    ),
)
DND_ARRAYS = Table(
    "dnd_arrays",
    "Every array of six scores that a method can give, sorted from highest to lowest.",
    key=(METHOD, *RANKED_SCORES),
    values=(
        SCORE_TOTAL,
        Column("modifier_sum", Kind.INTEGER, "The sum of the six modifiers, (score - 10) // 2."),
        Column(
            "point_buy_cost",
            Kind.INTEGER,
            "The array's price in fifth-edition point buy. Null where it cannot be bought: "
            f"a score is outside 8 to 15, or the price is above {POINT_BUY_BUDGET}.",
            nullable=True,
        ),
        *chance("to get these scores, in any order", Kind.DIGITS),
    ),
    distribution_per=(METHOD,),
)


def tables(settings: Settings) -> Sequence[Table]:
    # Not a check on the settings: `dnd odds` lists no arrays, and so takes wider methods.
    for name, method in settings.methods.items():
        with about(f"D&D method {name!r}"):
            check_listable(Odds(method))
    return DND_METHODS, DND_SCORES, DND_TOTALS, DND_RANKS, DND_ARRAYS


def count(settings: Settings, track: Track) -> Iterator[Batch]:
    methods = METHODS | settings.methods
    for name in track(sorted(methods), "D&D methods"):
        for table, frame in _batches(methods[name]):
            yield table, frame.select(pl.lit(name).alias(METHOD.name), pl.all())


def _batches(method: Method) -> Iterator[Batch]:
    odds = Odds(method)
    totals, arrays = odds.totals(), list_arrays(odds)
    yield DND_METHODS, _summary(method, odds, weighted_sum(totals))
    yield DND_SCORES, pl.DataFrame(chance_rows("score", odds.scores(), str))
    yield DND_TOTALS, pl.DataFrame(chance_rows(SCORE_TOTAL.name, totals, str))
    yield DND_RANKS, _ranks(arrays.score_sums(), odds.out_of)
    for start in range(0, len(arrays.ways), BATCH_ROWS):
        yield DND_ARRAYS, _array_frame(arrays, odds.out_of, slice(start, start + BATCH_ROWS))


def _summary(method: Method, odds: Odds, total_sum: int) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "definition": method.definition(),
            "independent": odds.independent,
            "total_sum": str(total_sum),
            "out_of": str(odds.out_of),
            "mean_total": total_sum / odds.out_of,
            "mean_score": total_sum / (ABILITIES * odds.out_of),
        }
    )


def _ranks(sums: list[int], out_of: int) -> pl.DataFrame:
    return pl.DataFrame(
        {"rank": rank, "score_sum": str(total), "out_of": str(out_of), "mean_score": total / out_of}
        for rank, total in enumerate(sums, start=1)
    )


def _array_frame(arrays: Arrays, out_of: int, rows: slice) -> pl.DataFrame:
    cost = pl.col("point_buy_cost")
    ranked = zip(RANKED_SCORES, arrays.scores[:, rows], strict=True)
    return pl.DataFrame(
        {
            **{column.name: scores for column, scores in ranked},
            "score_total": arrays.total[rows],
            "modifier_sum": arrays.modifier_sum[rows],
            "point_buy_cost": arrays.point_buy_cost[rows],
            "ways": _digits(arrays.ways[rows]),
            "out_of": str(out_of),
            "probability": quotients(arrays.ways[rows], out_of),
        }
    ).with_columns(pl.when(cost <= POINT_BUY_BUDGET).then(cost))


def _digits(integers: NDArray[Any]) -> pl.Series:
    if integers.dtype == object:
        return pl.Series(list(map(str, integers.tolist())), dtype=pl.String)
    return pl.Series(integers).cast(pl.String)


STAGE = Stage(
    "dnd", "D&D ability scores: one score, the total and every array.", Settings, tables, count
)
