"""Writes the odds macro of a family of dice, such as `siege_odds(2, 1, min_wall := 3)`.

Names of dice and symbols hold only letters, digits and underscores. The macro's own names have a
space in them, so that none of those can be taken for an argument, or an argument for one of them.
"""

from oddsbook.dice.family import Family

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


def odds_macro(name: str, family: Family) -> str:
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
