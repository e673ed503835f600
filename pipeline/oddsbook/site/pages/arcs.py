"""The Arcs calculator and the battle look-up."""

import polars as pl

from oddsbook.arcs import generating_function
from oddsbook.arcs.dice import FACES, SYMBOL_WORDS, SYMBOLS
from oddsbook.site.draft import Context, Draft
from oddsbook.stages.arcs_battles import ATTACKER, GOALS


def calculator(draft: Draft) -> Context:
    outcomes = draft.scan("arcs_outcomes")
    pools = draft.scan("arcs_pools").select(*FACES).collect()
    for pool in pools.iter_rows(named=True):
        name = "-".join(map(str, pool.values()))
        rolls = outcomes.filter(**pool).collect()
        rolls.write_csv(draft.file(f"pools/{name}.csv"))
        draft.write_data(f"arcs/{name}", rolls.select(*SYMBOLS, "ways"))
    faces = draft.rows("from arcs_faces")
    return {
        "most": pools.max().row(0, named=True),
        "faces": {die: [face for face in faces if face["die"] == die] for die in FACES},
        "symbols": SYMBOL_WORDS,
        "letters": generating_function.LETTERS,
        "data": {
            "maxDice": pools.sum_horizontal().max(),
            "symbols": list(SYMBOL_WORDS.items()),
            "letters": generating_function.LETTERS,
            "factors": [(die, generating_function.factor(die)) for die in FACES],
        },
    }


def battle(draft: Draft) -> Context:
    attacker = [column.name for column in ATTACKER]
    best_pools = draft.scan("arcs_best_pools").drop("probability", "hits_taken_sum")
    for ships in best_pools.select(attacker).unique().collect().iter_rows(named=True):
        rows = best_pools.filter(**ships).drop(attacker).collect()
        for number, goal in enumerate(GOALS):
            name = "-".join(map(str, (*ships.values(), number)))
            draft.write_data(f"battles/{name}", rows.filter(pl.col("goal") == goal).drop("goal"))
    return {"goals": list(GOALS), "data": draft.records["arcs-battles"].settings}
