"""The Arcs pages."""

from dataclasses import asdict

import polars as pl

from oddsbook import arcs
from oddsbook.arcs.dice import DICE_OF_A_KIND, FACES, SYMBOL_WORDS, SYMBOLS, Pool
from oddsbook.arcs.rules.battle import Rules
from oddsbook.arcs.rules.notation import face_in_words, goal_in_words, write_face
from oddsbook.site.calculators.arcs import OWN_GOAL, formula
from oddsbook.site.draft import Context, Draft
from oddsbook.stages.arcs_columns import ATTACKER, DEFENDER, GOALS

GOALS_IN_WORDS = {
    "clear": "clear all their ships",
    "control": "take control",
    OWN_GOAL: "only what I add below",
}
FIRST_DEFENCE = {
    "enemy_fresh": "2",
    "cities_fresh": "1",
    "ships_fresh": "4",
    "battles": "1",
    "under": "25",
}


def dice(draft: Draft) -> Context:
    pools = []
    for pool, rolls in draft.parts("arcs_outcomes", *FACES):
        name = "-".join(map(str, pool))
        rolls.write_csv(draft.file(f"pools/{name}.csv"))
        if max(pool) <= DICE_OF_A_KIND:  # the rest would be a lot to keep offline
            pools.append(name)
            shown = rolls.select(*SYMBOLS, "ways")
            terms = ((row[:-1], row[-1]) for row in shown.iter_rows())
            written = formula(Pool(*pool), terms, shown.height)
            draft.write_data(f"arcs/{name}", {"rolls": shown, "formula": written})
    lookups = {"kinds": list(FACES), "symbols": list(SYMBOL_WORDS.items()), "pools": pools}
    return {
        "first": {"skirmish": 1, "assault": 2} if "1-2-0" in pools else {"assault": 1},
        "faces": {kind: list(map(face_in_words, faces)) for kind, faces in FACES.items()},
        "symbols": SYMBOL_WORDS,
        "data": draft.calculator("arcs.pool") | lookups,
    }


def battle(draft: Draft) -> Context:
    most = draft.records["arcs-battles"].settings
    lookups = {
        "kinds": list(FACES),
        "pieces": [column.name for column in (*ATTACKER, *DEFENDER)],
        "files": _write_best_pools(draft),
        "goals": {name: goal_in_words(goal) for name, goal in GOALS.items()},
        "ownGoal": OWN_GOAL,
    }
    house = {"goals": {name: asdict(goal) for name, goal in GOALS.items()}}
    return _rules() | {
        "first": {
            "ships_fresh": min(4, most["max_ships"]),
            "enemy_fresh": min(2, most["max_enemy_ships"]),
            "cities_fresh": min(1, most["max_buildings"]),
        },
        "goals": {name: name for name in GOALS} | GOALS_IN_WORDS,
        "reroll_cards": Rules(tuple((card, 1) for card in arcs.CARDS)).reroll_cards,
        "data": draft.calculator("arcs.battle", house=house) | lookups,
    }


def defence(draft: Draft) -> Context:
    data = draft.calculator("arcs.defence", [FIRST_DEFENCE])
    return _rules() | {"first": FIRST_DEFENCE, "data": data}


def _write_best_pools(draft: Draft) -> list[str]:
    """A file for each attacking fleet and number of battles, named as FRESH-DAMAGED-BATTLES."""
    attacker = [column.name for column in ATTACKER]
    parts = [((*ships, 1), rows) for ships, rows in draft.parts("arcs_best_pools", *attacker)]
    if "arcs-turns" in draft.records:
        turns = draft.scan("arcs_turns").collect()
        parts += turns.partition_by(*attacker, "battles", as_dict=True).items()
    files = {"-".join(map(str, key)): rows for key, rows in parts}
    unused = pl.selectors.starts_with("ships_lost")
    for name, rows in files.items():
        draft.write_data(f"battles/{name}", rows.drop(*attacker, pl.selectors.float(), unused))
    return list(files)


def _rules() -> dict[str, object]:
    faces = {kind: {write_face(it): face_in_words(it) for it in FACES[kind]} for kind in FACES}
    return {"cards": arcs.CARDS, "faces": faces}
