"""Stage `sums`: totals of ordinary dice, and the families of dice in the user's config."""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Any

import polars as pl
from msgspec import Meta

from oddsbook.answers.columns import Column, Kind, at_least, chance
from oddsbook.dice.family import Family
from oddsbook.dice.family_bounds import check_size
from oddsbook.dice.long_integers import INT64_MAX
from oddsbook.dice.own_dice import RESULT, by_plain_name, read_dice, symbols_of
from oddsbook.dice.weights import weigh
from oddsbook.errors import InputError, about
from oddsbook.progress import Track
from oddsbook.stages import families
from oddsbook.stages.families import AMOUNT, SYMBOL
from oddsbook.stages.schema import Batch, Stage, StageSettings, Table

MAX_FAMILIES = 100
_TAKEN = [column.name for column in (SYMBOL, AMOUNT, *chance(""), *at_least())]

Count = Annotated[int, Meta(ge=1, le=1000)]
Sides = Annotated[int, Meta(ge=2, le=1000)]
Sizes = Annotated[tuple[Sides, ...], Meta(min_length=1, max_length=100)]


class OwnFamily(StageSettings, frozen=True):
    """A family of dice as a user declares it in the config."""

    dice: dict[str, Any]  # `read_dice` checks them, and can say which die and face is wrong
    max_per_die: Count | dict[str, Count] = 6
    max_dice: Count | None = None

    def family(self) -> Family:
        faces = read_dice(self.dice)
        symbols = symbols_of(faces)
        dice = {
            name: weigh(tuple(face.get(symbol, 0) for symbol in symbols) for face in die)
            for name, die in faces.items()
        }
        most = self._most_of_each(list(dice))
        return Family(dice, symbols, most, self.max_dice or sum(most))

    def check(self) -> None:
        family = self.family()
        for word, uses in Counter([*family.dice, *family.symbols, *_TAKEN]).items():
            if uses > 1:
                raise InputError(f"{word!r} would name two columns: rename that die or symbol")
        check_size(family)

    def _most_of_each(self, dice: list[str]) -> tuple[int, ...]:
        if isinstance(self.max_per_die, int):
            return (self.max_per_die,) * len(dice)
        listed = by_plain_name(self.max_per_die)
        if listed.keys() != set(dice):
            raise InputError(f"max_per_die must list exactly its dice: {', '.join(self.dice)}")
        return tuple(self.max_per_die[listed[die]] for die in dice)


class Settings(StageSettings, frozen=True):
    max_dice: Annotated[int, Meta(ge=1, le=62)] = 20  # or as many as fit
    sides: Sizes = (2, 3, 4, 6, 8, 10, 12, 20, 100)
    families: Annotated[dict[str, OwnFamily], Meta(max_length=MAX_FAMILIES)] = {}  # noqa: RUF012

    def __post_init__(self) -> None:
        by_plain_name(self.families)
        for name, own in self.families.items():
            with about(f"family {name!r}"):
                own.check()

    def own_families(self) -> dict[str, Family]:
        return {name.lower(): own.family() for name, own in self.families.items()}


DICE = Column("dice", Kind.INTEGER, "How many dice are rolled.")
SIDES = Column("sides", Kind.INTEGER, "The sides of each die, numbered from 1.")
SUMS = Table(
    "dice_sums",
    "The chance of each total of several ordinary dice of one size, up to as many dice as "
    "BIGINT can count the rolls of: 14d20 and 9d100.",
    key=(DICE, SIDES, Column(RESULT, Kind.INTEGER, "The total.")),
    values=chance("to roll exactly this total") + at_least(),
    distribution_per=(DICE, SIDES),
)


def tables(settings: Settings) -> list[Table]:
    own = (_own_tables(name, family) for name, family in settings.own_families().items())
    return [SUMS, *(table for pair in own for table in pair)]


def count(settings: Settings, track: Track) -> Iterator[Batch]:
    sums = pl.concat(
        frame.with_columns(sides=sides, result="amount")
        for sides in set(settings.sides)
        for frame in families.marginal_frames(_ordinary(sides, settings.max_dice))
    )
    yield SUMS, sums.filter(pl.col("dice") > 0).sort("dice", "sides", RESULT)
    for name, family in settings.own_families().items():
        yield from families.family_batches(family, _own_tables(name, family), track)


def macros(settings: Settings) -> list[str]:
    return [_odds_macro(name, family) for name, family in settings.own_families().items()]


def _ordinary(sides: int, max_dice: int) -> Family:
    most = max(dice for dice in range(max_dice + 1) if sides**dice <= INT64_MAX)
    return Family({DICE.name: {(n,): 1 for n in range(1, sides + 1)}}, (RESULT,), (most,), most)


def _own_tables(name: str, family: Family) -> tuple[Table, Table]:
    symbols = tuple(Column(s, Kind.INTEGER, f"Total {s} on all the dice.") for s in family.symbols)
    return families.family_tables(name, name, families.pool_columns(family.dice), symbols)


# Names of dice and symbols hold only letters, digits and underscores. The macro's own names have a
# space in them, so that none of those can be taken for an argument, or an argument for one of them.
_MACRO = """\
-- sums: The exact chance that a pool of {name} dice rolls within limits on each symbol.
create macro {name}_odds({parameters}) as table
select "ways in" as ways, "ways in all" as out_of,
    sums_probability("ways in", "ways in all") as probability
from (
    select
        -- A null limit makes its test null, which rules nothing out.
        coalesce(sum(case when {outside} then 0 else "its ways" end), {unbuilt})::bigint
            as "ways in",
        coalesce(max("its out_of"), {unbuilt}) as "ways in all"
    from {name}_outcomes as "every roll"({columns})
    -- As doubles, or a count such as '1.5' would be rounded to one that was built.
    where {is_the_pool}
);
"""


def _odds_macro(name: str, family: Family) -> str:
    """Such as `siege_odds(2, 1, min_wall := 3)`."""
    limits = [f"{end}_{symbol}" for symbol in family.symbols for end in ("min", "max")]
    counts = {die: f'"{die} dice"' if die in limits else f'"{die}"' for die in family.dice}
    pool = ", ', ', ".join(f"{count}, ' {die}'" for die, count in counts.items())
    return _MACRO.format(
        name=name,
        parameters=", ".join([*counts.values(), *(f"{limit} := null" for limit in limits)]),
        columns=", ".join(f'"its {c}"' for c in (*family.dice, *family.symbols, "ways", "out_of")),
        is_the_pool=" and ".join(f'"its {die}" = {count}::double' for die, count in counts.items()),
        outside=" or ".join(
            f'"its {s}" < min_{s}::double or "its {s}" > max_{s}::double' for s in family.symbols
        ),
        unbuilt=f"error(concat('the pool of ', {pool}, ' was not built: see max_per_die and "
        "max_dice, or ask oddsbook roll'))",
    )


_SUMMARY = "Totals of ordinary dice, and dice of your own."
STAGE = Stage("sums", _SUMMARY, Settings, tables, count, macros)
