"""Stage `arcs`: every roll of every pool of battle dice."""

from collections.abc import Iterator
from typing import Annotated

import polars as pl
from msgspec import Meta

from oddsbook.answers.columns import Column, Kind
from oddsbook.arcs.dice import DICE_OF_A_KIND, FACES, SYMBOL_WORDS, SYMBOLS
from oddsbook.dice.family import Family
from oddsbook.dice.weights import weigh
from oddsbook.progress import Track
from oddsbook.stages.families import family_batches, family_tables, pool_columns
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table

MAX_PER_DIE = 10  # 11 of each kind have more rolls than a BIGINT holds


class Settings(StageSettings, frozen=True):
    max_per_die: Annotated[int, Meta(ge=1, le=MAX_PER_DIE)] = DICE_OF_A_KIND
    max_dice: Annotated[int, Meta(ge=1, le=1000)] | None = None


POOL = pool_columns(FACES)
SYMBOL_COLUMNS = (
    Column("hits", Kind.INTEGER, "Hits, which go on defending ships, then on buildings."),
    Column("self_hits", Kind.INTEGER, "Self-hits, which go on the attacker's ships."),
    Column("building_hits", Kind.INTEGER, "Building hits, which go on buildings only."),
    Column("intercepts", Kind.INTEGER, "Intercept symbols. Any number has the effect of one."),
    Column("keys", Kind.INTEGER, "Keys, to spend on stealing."),
)

FACES_TABLE = Table(
    "arcs_faces",
    "The symbols on each face of the three Arcs battle dice.",
    key=(
        Column("die", Kind.TEXT, "assault, raid or skirmish."),
        Column("face", Kind.INTEGER, "The face, from 1 to 6. The order means nothing."),
    ),
    values=SYMBOL_COLUMNS,
)
POOLS_TABLE = Table(
    "arcs_pools",
    "What each pool of Arcs dice rolls on average, and its risk of an intercept.",
    key=POOL,
    values=(
        Column("dice", Kind.INTEGER, "Dice in the pool."),
        *(
            Column(f"mean_{s}", Kind.DOUBLE, f"Mean {SYMBOL_WORDS[s]}: {s}_sum / out_of.")
            for s in SYMBOLS
        ),
        Column("intercept_probability", Kind.DOUBLE, "intercept_ways / out_of."),
        *(
            Column(f"{s}_sum", Kind.DIGITS, f"The {SYMBOL_WORDS[s]} of all rolls, added up.")
            for s in SYMBOLS
        ),
        Column("intercept_ways", Kind.BIGINT, "Ways to roll at least one intercept."),
        Column("out_of", Kind.BIGINT, "Ways to roll the pool. A skirmish die counts as a coin."),
    ),
)
ROLL_TABLES = family_tables("arcs", "Arcs", POOL, SYMBOL_COLUMNS)
TABLES = FACES_TABLE, POOLS_TABLE, *ROLL_TABLES


def family(settings: Settings) -> Family:
    most = (settings.max_per_die,) * len(FACES)
    dice = {name: weigh(map(tuple, faces)) for name, faces in FACES.items()}
    return Family(dice, SYMBOLS, most, settings.max_dice or sum(most))


def count(settings: Settings, track: Track) -> Iterator[Batch]:
    dice = family(settings)
    faces = [
        {"die": die, "face": number, **face._asdict()}
        for die in sorted(FACES)
        for number, face in enumerate(FACES[die], start=1)
    ]
    yield FACES_TABLE, pl.DataFrame(faces)
    yield POOLS_TABLE, pl.DataFrame(list(_pool_rows(dice)))
    yield from family_batches(dice, ROLL_TABLES, track)


def _pool_rows(dice: Family) -> Iterator[dict[str, object]]:
    for pool, intercepts in dice.only(SYMBOLS.index("intercepts")).count():
        out_of, sums = dice.out_of(pool), dict(zip(SYMBOLS, dice.amount_sums(pool), strict=True))
        intercepted = out_of - int(intercepts.ways[0])  # the lowest term is of none at all
        yield {
            **dict(zip(FACES, pool, strict=True)),
            "dice": sum(pool),
            **{f"mean_{symbol}": total / out_of for symbol, total in sums.items()},
            **{f"{symbol}_sum": str(total) for symbol, total in sums.items()},
            "intercept_probability": intercepted / out_of,
            "intercept_ways": intercepted,
            "out_of": out_of,
        }


STAGE = Stage("arcs", "Every roll of every pool of Arcs dice.", Settings, lambda _: TABLES, count)
