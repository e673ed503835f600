"""The Button Men pages about plain dice: trips, pairs, and whether mixing pays."""

from fractions import Fraction
from typing import Any

import polars as pl

from oddsbook.figures import decimal
from oddsbook.site.calculators import reply
from oddsbook.site.calculators.reply import Json, Lines
from oddsbook.site.draft import Context, Draft
from oddsbook.store.sql_files import sql_files

COMMON_SIZES = (1, 2, 4, 6, 8, 10, 12, 20, 30)
CHARTED_SIZES = (6, 12, 20, 30)
KINDS_OF_PAIR = {
    "one of each": ("regular", "shadow"),
    **{kind: (kind, kind) for kind in ("queer", "regular", "shadow")},
}
MEASURES = {"overall": "every value", "in range": "values up to the dice's size"}

Rows = list[dict[str, Any]]


def trips(draft: Draft) -> Context:
    duels = draft.scan("bm_duels").filter(pl.col("attacker").str.starts_with("trip "))
    duels = duels.with_columns(pl.col("attacker").str.strip_prefix("trip ")).drop("probability")
    draft.write_data("trips", duels.collect())
    regular = draft.rows("select die from bm_dice where kind = 'regular' order by twin, sides")
    sizes = [row["die"] for row in regular]
    common = [f"d{size}" for size in COMMON_SIZES if f"d{size}" in sizes]
    first = {"trip": "d6", "target": common[-2:][0]}
    return {"sizes": {die: die for die in sizes}, "first": first, "data": {"common": common}}


def pairs(draft: Draft) -> Context:
    sets = _conjectures(draft) if "bm-sets" in draft.records else None
    return {"sets": sets, "pairs": _pairs(draft) if "bm-pairs" in draft.records else None}


def _pairs(draft: Draft) -> Context:
    every_die = draft.rows("select die, kind from bm_dice order by kind, twin, sides")
    names = [die["die"] for die in every_die]
    tables = (draft.parts(name, "die_a") for name in ("bm_pairs", "bm_pair_pmf", "bm_pair_reach"))
    for parts in zip(*tables, strict=True):
        (die,), _ = parts[0]
        frames = [rows.drop("die_a", pl.selectors.float()) for _, rows in parts]
        draft.write_data(f"pairs/{names.index(die)}", frames)
    chart = _chart("Values that two dice of one size can capture", "sides", _equal_pairs(draft))
    return {"dice": every_die, "data": {"dice": names}, "chart": [chart]}


def _equal_pairs(draft: Draft) -> Lines:
    query = """
        select a.sides, a.kind, b.kind as other, pair.field_sum, pair.out_of
        from bm_pairs as pair
        join bm_dice as a on pair.die_a = a.die
        join bm_dice as b on pair.die_b = b.die
        where a.sides = b.sides and not (a.twin or b.twin)
        order by a.sides
    """
    rows = [row.values() for row in draft.rows(query)]
    return {
        label: {sides: Fraction(*mean) for sides, a, b, *mean in rows if (a, b) == kinds}
        for label, kinds in KINDS_OF_PAIR.items()
    }


def _conjectures(draft: Draft) -> Context | None:
    """Each compares a set with the one of a die fewer, so they need sets of two sizes."""
    mixing = draft.rows(
        "select *, 100 * gain / greatest(all_regular, all_shadow) as gain_percent,"
        " 100 * queer_share as queer_percent from bm_set_mixing where sides >= 3"
    )
    examples = {file.name: file.text for file in sql_files("examples")}
    first, second = (
        [row for row in draft.rows(examples[name]) if row["measure"] == "overall"]
        for name in ("bm_conjecture_1_mixing", "bm_conjecture_2_queer")
    )
    if not first[1:]:
        return None
    gains = {row["dice"]: decimal(row["mean_gain_percent"], 1) for row in (first[0], first[-1])}
    title = "More values captured by the best mix, counting"
    charts = [_by_size(f"{title} {MEASURES[it]}", mixing, it, "gain_percent") for it in MEASURES]
    tally = _tally(first[1:], gains_more="gains more", half_is_best="half is best")
    on_mixing = {"verdict": _verdict(first[1:], "gains_more"), "charts": charts, "tally": tally}
    title = "Where a queer set stands, from unmixed (0%) to the best mix (100%)"
    charts = [_by_size(title, mixing, "overall", "queer_percent")]
    tally = _tally(second[1:], closer="comes closer")
    on_queer_dice = {"verdict": _verdict(second[1:], "closer"), "charts": charts, "tally": tally}
    return {"gains": gains, "on_mixing": on_mixing, "on_queer_dice": on_queer_dice}


def _verdict(counts: Rows, column: str) -> str:
    holds, cases = sum(row[column] for row in counts), sum(row["sizes"] for row in counts)
    if holds in (0, cases):
        return "Yes, at every size." if holds else "No, not at any size."
    return f"{'Mostly' if 2 * holds > cases else 'Seldom'}: in {holds} cases of {cases}."


def _tally(counts: Rows, **headings: str) -> Json:
    rows = (
        [str(row["dice"]), *(f"{row[column]} of {row['sizes']} sizes" for column in headings)]
        for row in counts
    )
    table = reply.table(["dice", *headings.values()], rows)
    return reply.fold("Each set against the one with a die fewer", table)


def _by_size(title: str, mixing: Rows, measure: str, column: str) -> Json:
    rows = [row for row in mixing if row["measure"] == measure]
    largest = max(row["sides"] for row in rows)
    lines = {
        f"d{size}": {row["dice"]: row[column] for row in rows if row["sides"] == size}
        for size in sorted({min(size, largest) for size in CHARTED_SIZES})
    }
    return _chart(title, "dice in the set", lines, "%")


def _chart(title: str, axis: str, lines: Lines, unit: str = "") -> Json:
    """A chart, with its figures folded under it."""

    def cell(y: Fraction | float) -> Json | str:
        return reply.mean(y) if isinstance(y, Fraction) else decimal(y) + unit

    xs = sorted({x for line in lines.values() for x in line})
    rows = ([str(x), *(cell(line[x]) for line in lines.values())] for x in xs)
    figures = reply.fold("The figures", reply.table([axis, *lines], rows))
    return reply.section("", reply.chart(title, axis, lines, unit), figures)
