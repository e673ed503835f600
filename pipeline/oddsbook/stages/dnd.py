"""Stage `dnd`: ability scores, for the ten listed methods and the user's own."""

from collections.abc import Iterator, Sequence

import polars as pl
from msgspec import field
from msgspec.structs import asdict

from oddsbook.answers.columns import Column, Kind, at_least, chance
from oddsbook.dice.chart import Listing
from oddsbook.dice.long_integers import quotients
from oddsbook.dnd.arrays import Arrays, check_listable, list_arrays
from oddsbook.dnd.questions import METHOD, SCORE, SCORE_TOTAL
from oddsbook.dnd.rules import ABILITIES, METHODS, POINT_BUY_BUDGET, Method, folded
from oddsbook.dnd.sets import ScoreSets
from oddsbook.errors import InputError, about
from oddsbook.figures import digits
from oddsbook.progress import Track
from oddsbook.stages.listings import check_label, listing_columns
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table

BATCH_ROWS = 200_000


class HouseMethod(StageSettings, frozen=True):
    """The keys of a `Method` in the config, where an unknown one is refused."""

    score: str
    min_score: int | None = None
    rolls: int = ABILITIES
    min_total: int | None = None
    max_total: int | None = None
    min_modifier_sum: int | None = None
    at_least: tuple[str, ...] = ()


class Settings(StageSettings, frozen=True):
    # House methods, by name. They are built beside the listed ones.
    methods: dict[str, HouseMethod] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, keys in self.methods.items():
            with about(f"D&D method {name!r}"):
                check_label(name)
                if folded(name) in METHODS:
                    raise InputError("a listed method has that name")
                ScoreSets(Method(**asdict(keys)))

    def house_methods(self) -> dict[str, Method]:
        return {name: Method(**asdict(keys)) for name, keys in self.methods.items()}


SETS = Column("out_of", Kind.DIGITS, "Ways to roll a set of scores that is not rerolled.")
_PLACES = "highest", "second highest", "third highest", "fourth highest", "fifth highest", "lowest"
_RANKED = {f"score_{rank}": f"The {place} score." for rank, place in enumerate(_PLACES, start=1)}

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
    key=(METHOD, SCORE),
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
    key=(METHOD, *(Column(name, Kind.INTEGER, meaning) for name, meaning in _RANKED.items())),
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
        Column(
            "point_buy_price",
            Kind.INTEGER,
            "The array's price in point buy, however high. Null where a score is outside 8 to 15.",
            nullable=True,
        ),
    ),
    distribution_per=(METHOD,),
)


def tables(settings: Settings) -> Sequence[Table]:
    # Not a check on the settings: `dnd odds` lists no arrays, and so takes wider methods.
    for name, method in settings.house_methods().items():
        with about(f"D&D method {name!r}"):
            check_listable(ScoreSets(method))
    return DND_METHODS, DND_SCORES, DND_TOTALS, DND_RANKS, DND_ARRAYS


def count(settings: Settings, track: Track) -> Iterator[Batch]:
    methods = METHODS | settings.house_methods()
    for name in track(sorted(methods), "D&D methods"):
        for table, frame in _batches(methods[name]):
            yield table, frame.select(pl.lit(name).alias(METHOD.name), pl.all())


def _batches(method: Method) -> Iterator[Batch]:
    sets = ScoreSets(method)
    totals, arrays, out_of = sets.totals(), list_arrays(sets), sets.out_of
    total_sum = sum(total * ways for total, ways in totals.items())
    summary = {
        "definition": method.definition(),
        "independent": sets.independent,
        "total_sum": digits(total_sum),
        "out_of": digits(out_of),
        "mean_total": total_sum / out_of,
        "mean_score": total_sum / (ABILITIES * out_of),
    }
    yield DND_METHODS, pl.DataFrame(summary)
    yield DND_SCORES, pl.DataFrame(listing_columns(SCORE, Listing(sets.scores())))
    yield DND_TOTALS, pl.DataFrame(listing_columns(SCORE_TOTAL, Listing(totals)))
    ranks = (
        {"rank": rank, "score_sum": digits(n), "out_of": digits(out_of), "mean_score": n / out_of}
        for rank, n in enumerate(arrays.score_sums(), start=1)
    )
    yield DND_RANKS, pl.DataFrame(ranks)
    for start in range(0, len(arrays.ways), BATCH_ROWS):
        batch = Arrays(*(column[..., start : start + BATCH_ROWS] for column in arrays))
        yield DND_ARRAYS, _array_frame(batch, out_of)


def _array_frame(arrays: Arrays, out_of: int) -> pl.DataFrame:
    scores, total, modifier_sum, price, ways = arrays
    columns = dict(zip(_RANKED, scores, strict=True))
    frame = pl.DataFrame(columns | {"score_total": total, "modifier_sum": modifier_sum})
    counts = pl.Series(list(map(digits, ways.tolist())) if ways.dtype == object else ways)
    prices = pl.lit(pl.Series(price))
    return frame.with_columns(
        ways=counts.cast(pl.String),
        out_of=pl.lit(digits(out_of)),
        probability=pl.Series(quotients(ways, out_of)),
        point_buy_price=pl.when(prices >= 0).then(prices),
        point_buy_cost=pl.when(prices.is_between(0, POINT_BUY_BUDGET)).then(prices),
    )


SUMMARY = "D&D ability scores: one score, the total and every array."
STAGE = Stage("dnd", SUMMARY, Settings, tables, count)
