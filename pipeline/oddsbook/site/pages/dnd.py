"""The D&D page."""

from fractions import Fraction

from oddsbook.dnd.rules import METHODS, Method
from oddsbook.site.calculators import reply
from oddsbook.site.calculators.dnd import HOUSE_METHOD
from oddsbook.site.calculators.reply import Json
from oddsbook.site.draft import Context, Draft

FIRST = {"set": "15 14 13 12 10 8", "method": "4d6kh3"}
RANKS = "best", "2nd", "3rd", "4th", "5th", "worst"


def methods(draft: Draft) -> Context:
    house = draft.records["dnd"].settings["methods"]
    known = METHODS | {name: Method(**keys) for name, keys in house.items()}
    rows = draft.rows(
        """
        select method, list(ways::varchar order by score_total) as ways,
            list(score_total order by score_total) as totals
        from dnd_totals join dnd_methods using (method)
        group by method, mean_total
        order by mean_total, method
        """
    )
    titles = {row["method"]: _title(row["method"], known[row["method"]]) for row in rows}
    stored = [FIRST | {"method": name} for name in titles]
    lowest = _write_sets(draft, list(titles))
    for row in rows:
        row |= {"title": titles[row["method"]], "lowest": lowest[row["method"]]}
    lookups = {"methods": rows, "firstSet": FIRST["set"]}
    return {
        "first": FIRST,
        "methods": titles | {HOUSE_METHOD: "a house method…"},
        "mean_arrays": _mean_arrays(draft, titles),
        "data": draft.calculator("dnd.scores", stored, {"methods": house}) | lookups,
    }


def _write_sets(draft: Draft, names: list[str]) -> dict[str, list[int]]:
    """A file for each method and lowest score, as only sets with a high enough one beat another."""
    lowest = {}
    for (name,), sets in draft.parts("dnd_arrays", "method"):
        by_lowest = sets.select(r"^score_\d$", "ways").partition_by("score_6", as_dict=True)
        for (score,), rows in by_lowest.items():
            draft.write_data(f"dnd/{names.index(name)}-{score}", rows)
        lowest[name] = sorted(score for (score,) in by_lowest)
    return lowest


def _title(name: str, method: Method) -> str:
    """A method that is known only by its dice is said in words."""
    return method.in_words() if name == method.score else name.replace("-", " ").capitalize()


def _mean_arrays(draft: Draft, titles: dict[str, str]) -> list[Json]:
    ranks, rows = draft.rows("from dnd_ranks order by method, rank"), []
    for name, title in titles.items():
        own = (row for row in ranks if row["method"] == name)
        means = [Fraction(int(row["score_sum"]), int(row["out_of"])) for row in own]
        rows.append([title, *(reply.mean(mean, 1) for mean in (*means, sum(means, Fraction())))])
    return [reply.table(["method", *RANKS, "total"], rows)]
