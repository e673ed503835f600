"""The Arcs calculator and the battle look-up."""

from oddsbook.arcs import generating_function
from oddsbook.arcs.dice import FACES, SYMBOL_LETTERS, SYMBOL_WORDS, SYMBOLS
from oddsbook.site.draft import Context, Draft
from oddsbook.stages.arcs_battles import ATTACKER, GOALS


def calculator(draft: Draft) -> Context:
    for pool, rolls in draft.parts("arcs_outcomes", *FACES):
        name = "-".join(map(str, pool))
        rolls.write_csv(draft.file(f"pools/{name}.csv"))
        draft.write_data(f"arcs/{name}", rolls.select(*SYMBOLS, "ways"))
    pools = draft.scan("arcs_pools").select(*FACES).collect()
    faces = draft.rows("from arcs_faces")
    return {
        "most": pools.max().row(0, named=True),
        "faces": {die: [face for face in faces if face["die"] == die] for die in FACES},
        "symbols": SYMBOL_WORDS,
        "letters": SYMBOL_LETTERS,
        "data": {
            "maxDice": pools.sum_horizontal().max(),
            "symbols": list(SYMBOL_WORDS.items()),
            "letters": SYMBOL_LETTERS,
            "factors": [(die, generating_function.factor(die)) for die in FACES],
        },
    }


def battle(draft: Draft) -> Context:
    attacker = [column.name for column in ATTACKER]
    for (fresh, damaged), rows in draft.parts("arcs_best_pools", *attacker):
        shown = rows.drop(*attacker, "probability", "hits_taken_sum")
        draft.write_data(f"battles/{fresh}-{damaged}", shown)
    return {"goals": list(GOALS), "data": draft.records["arcs-battles"].settings}
