"""The D&D page."""

from oddsbook.site.draft import Context, Draft


def methods(draft: Draft) -> Context:
    rows = draft.rows(
        """
        select method, definition, mean_total, out_of,
            list(ways order by score_total) as ways,
            list(score_total order by score_total) as totals,
            any_value(mean_array) as mean_array
        from dnd_methods join dnd_totals using (method, out_of)
        join (
            select method, list(mean_score order by rank) as mean_array from dnd_ranks group by all
        ) using (method)
        group by all
        order by mean_total, method
        """
    )
    numbers = {row["method"]: number for number, row in enumerate(rows)}
    for (method,), arrays in draft.parts("dnd_arrays", "method"):
        number = numbers[method]
        # A file for each lowest score, as only arrays with a high enough one can beat a set.
        by_lowest = arrays.select(r"^score_\d$", "ways").partition_by("score_6", as_dict=True)
        for (lowest,), part in by_lowest.items():
            draft.write_data(f"dnd/{number}_{lowest}", part)
        rows[number]["lowest"] = sorted(lowest for (lowest,) in by_lowest)
    return {"methods": rows}
