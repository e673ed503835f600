"""Stage `bm-pairs`: Button Men dice alone, against each other and in pairs."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Annotated, Any

import numpy as np
import polars as pl
from msgspec import Meta
from numpy.typing import NDArray

from oddsbook.answers.columns import Column, Kind, chance
from oddsbook.buttonmen.fields.pairs import KINDS, Pairs, dice_up_to
from oddsbook.buttonmen.questions.field import FIELD_SIZE, VALUE
from oddsbook.buttonmen.rules.dice import MAX_SIDES, Skill
from oddsbook.dice.long_integers import Integers
from oddsbook.progress import Track
from oddsbook.stages.bm_columns import FIELD, SIZE_CHANCE, VALUE_CHANCE, field_columns
from oddsbook.stages.columns import chance_columns
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table

_PAIRS_IN_A_BATCH = 5_000


class Settings(StageSettings, frozen=True):
    max_sides: Annotated[int, Meta(ge=1, le=MAX_SIDES)] = 30


_PAIR = (
    Column("die_a", Kind.TEXT, "One die of the pair, as in bm_dice."),
    Column("die_b", Kind.TEXT, "The other die. Every pair is listed in both orders."),
)
DICE = Table(
    "bm_dice",
    "Each Button Men die, and its field of attack: the values that it could capture.",
    (Column("die", Kind.TEXT, "The die in words: d6, shadow d6, queer d6, or d4+d4 for a twin."),),
    (
        Column("kind", Kind.TEXT, "regular, shadow or queer."),
        Column("sides", Kind.INTEGER, "The die's size: its highest value, so 8 for d4+d4."),
        Column("twin", Kind.BOOLEAN, "Whether the die is two equal dice, summed."),
        *FIELD,
    ),
)
DUELS = Table(
    "bm_duels",
    "The chance that one freshly rolled die captures another. A trip die attacks by tripping.",
    (
        Column("attacker", Kind.TEXT, "A die of bm_dice, or a trip die such as trip d6."),
        Column("target", Kind.TEXT, "A regular die of bm_dice."),
    ),
    (
        Column("legal", Kind.BOOLEAN, "False for a trip that cannot succeed, which has no ways."),
        *chance("to capture the target"),
    ),
)
PAIRS = Table("bm_pairs", "The expected field of attack of each pair of dice.", _PAIR, FIELD)
PMF = Table(
    "bm_pair_pmf",
    "The chance of each size that a pair's field of attack can have.",
    (*_PAIR, FIELD_SIZE),
    SIZE_CHANCE,
    distribution_per=_PAIR,
)
REACH = Table(
    "bm_pair_reach",
    "The chance that a pair can capture each value, from 1 to the sum of its sizes.",
    (*_PAIR, VALUE),
    VALUE_CHANCE,
)


def count(settings: Settings, track: Track) -> Iterator[Batch]:
    dice = (die for skills in KINDS.values() for die in dice_up_to(settings.max_sides, skills))
    pairs = Pairs(sorted(dice, key=attrgetter("name")))
    yield DICE, _dice(pairs)
    yield DUELS, _duels(pairs)
    every = range(len(pairs.dice))
    step = _PAIRS_IN_A_BATCH // len(every)
    for start in track(every[::step], "pairs"):
        yield from _pair_tables(pairs, every[start : start + step])


def _dice(pairs: Pairs) -> pl.DataFrame:
    kind_of = {skills: kind for kind, skills in KINDS.items()}
    rows = [(die.name, kind_of[die.skills], die.size, len(die.sides) > 1) for die in pairs.dice]
    frame = pl.DataFrame(rows, ["die", "kind", "sides", "twin"], orient="row")
    return frame.with_columns(**field_columns(pairs.reach_alone().sum(axis=1), pairs.out_of))


def _duels(pairs: Pairs) -> pl.DataFrame:
    """A trip die rolls as the regular die of its size does. A trip with no ways is illegal."""
    regular = [index for index, die in enumerate(pairs.dice) if not die.skills]
    trip_dice = [pairs.dice[index].with_skills(frozenset({Skill.TRIP})) for index in regular]
    attackers = pl.Series([die.name for die in (*pairs.dice, *trip_dice)])
    targets = pl.Series([pairs.dice[index].name for index in regular])
    ways = np.vstack([pairs.captures(), pairs.trips()[regular]])[:, regular]
    out_of = np.outer(np.append(pairs.out_of, pairs.out_of[regular]), pairs.out_of[regular])
    attacker, target = np.indices(ways.shape).reshape(2, -1)
    legal = (attacker < len(pairs.dice)) | (ways.ravel() > 0)
    keys = {"attacker": attackers.gather(attacker), "target": targets.gather(target)}
    frame = pl.DataFrame({**keys, "legal": legal, **chance_columns(ways.ravel(), out_of.ravel())})
    return frame.sort("attacker", "target")


def _pair_tables(pairs: Pairs, firsts: range) -> Iterator[Batch]:
    """The rows of the pairs that begin with these dice. Arrays are by [pair, size or value]."""
    names = [die.name for die in pairs.dice]
    name = pl.Series(names, dtype=pl.Enum(names))
    die_a, die_b = np.repeat(firsts, len(names)), np.tile(range(len(names)), len(firsts))
    keys = pl.DataFrame({"die_a": name.gather(die_a), "die_b": name.gather(die_b)})
    out_of = pairs.out_of[die_a] * pairs.out_of[die_b]

    def rows(column: Column, ways: Integers, wanted: NDArray[Any]) -> pl.DataFrame:
        pair, number = wanted.nonzero()
        chances = chance_columns(ways[wanted], out_of[pair])
        return keys[pair].with_columns(pl.Series(column.name, number), **chances)

    by_size = np.concatenate([pairs.field_sizes(first) for first in firsts])
    yield PAIRS, keys.with_columns(**field_columns(by_size @ np.arange(by_size.shape[1]), out_of))
    yield PMF, rows(FIELD_SIZE, by_size, by_size > 0)
    by_value = np.concatenate([pairs.reach(first) for first in firsts])
    value, size = np.arange(by_value.shape[1]), np.array([die.size for die in pairs.dice])
    in_reach = (value > 0) & (value <= (size[die_a] + size[die_b])[:, None])
    yield REACH, rows(VALUE, by_value, in_reach)


STAGE = Stage(
    "bm-pairs",
    "Button Men dice alone, against each other and in pairs.",
    Settings,
    lambda _: (DICE, DUELS, PAIRS, PMF, REACH),
    count,
)
