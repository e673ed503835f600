"""The Button Men pages."""

from typing import Any

from oddsbook.site.charts import Chart, Lines
from oddsbook.site.draft import Context, Draft
from oddsbook.store.sql_files import sql_files

COMMON_SIZES = (1, 2, 4, 6, 8, 10, 12, 20, 30)
CHARTED_SIZES = (6, 12, 20, 30)
KINDS_OF_PAIR = {"mixed": "one of each", "queer": "queer", "regular": "regular", "shadow": "shadow"}


def dice(draft: Draft) -> Context:
    return {
        "pairs": _pairs(draft) if "bm-pairs" in draft.records else None,
        "sets": _sets(draft) if "bm-sets" in draft.records else None,
    }


def buttons(draft: Draft) -> Context:
    return {
        "buttons": draft.rows(
            """
            select *, min(expected_field) over (partition by button) as worst
            from bm_buttons
            qualify rank() over (partition by button order by expected_field desc, setting) = 1
            order by expected_field desc, button
            """
        ),
        "skipped": draft.rows("from bm_buttons_skipped"),
    }


def _pairs(draft: Draft) -> Context:
    every_die = draft.rows("select die, kind from bm_dice order by kind, twin, sides")
    names = [die["die"] for die in every_die]
    for table in ("bm_pairs", "bm_pair_pmf", "bm_pair_reach"):
        for (die,), rows in draft.parts(table, "die_a"):
            shown = rows.drop("die_a", "probability", strict=False)
            draft.write_data(f"{table}/{names.index(die)}", shown)
    duels = draft.rows("from bm_duels where attacker like 'trip %' and attacker not like '%+%'")
    fields = draft.rows("from bm_pair_fields")
    lines = {
        label: {row["sides"]: row[kind] for row in fields} for kind, label in KINDS_OF_PAIR.items()
    }
    return {
        "dice": every_die,
        "names": names,
        "sizes": [size for size in COMMON_SIZES if f"d{size}" in names],
        "trips": {(duel["attacker"], duel["target"]): duel for duel in duels},
        "chart": Chart("Expected field of a pair", "sides of both dice", lines),
    }


def _sets(draft: Draft) -> Context | None:
    mixing = draft.rows(
        "select *, 100 * gain / greatest(all_regular, all_shadow) as gain_percent,"
        " 100 * queer_share as queer_percent from bm_set_mixing where sides >= 3"
    )
    if not mixing:
        return None
    examples = {file.name: file.text for file in sql_files("examples")}
    gain = "Gain of the best mix, %s (%%)"
    return {
        "gains": [
            Chart(gain % measure, "dice in the set", _by_size(mixing, measure, "gain_percent"))
            for measure in ("overall", "in range")
        ],
        "queer": Chart(
            "Queer set, from unmixed (0) to best mix (100)",
            "dice in the set",
            _by_size(mixing, "overall", "queer_percent"),
        ),
        "first": draft.rows(examples["bm_conjecture_1_mixing"]),
        "second": draft.rows(examples["bm_conjecture_2_queer"]),
        "max_sides": max(row["sides"] for row in mixing),
    }


def _by_size(mixing: list[dict[str, Any]], measure: str, column: str) -> Lines:
    largest = max(row["sides"] for row in mixing)
    return {
        f"d{size}": {
            row["dice"]: row[column]
            for row in mixing
            if (row["sides"], row["measure"]) == (size, measure)
        }
        for size in sorted({min(size, largest) for size in CHARTED_SIZES})
    }
