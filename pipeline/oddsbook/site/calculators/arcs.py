"""The Arcs calculators: a battle, a defence, and the rolls of a pool."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from fractions import Fraction
from typing import Any

from oddsbook import arcs
from oddsbook.answers.answer import Answer
from oddsbook.arcs.dice import KINDS, SYMBOLS, Pool
from oddsbook.arcs.questions.advice import NextQuestion, Play, play_in_words
from oddsbook.arcs.rules import notation
from oddsbook.arcs.rules.battle import PIECES
from oddsbook.arcs.rules.notation import counted, listed
from oddsbook.dice.budget import Budget
from oddsbook.errors import TooLargeError
from oddsbook.site.calculators import reply
from oddsbook.site.calculators.question import Question, command, or_else, refusal
from oddsbook.site.calculators.reply import Json

AVERAGED = "ships lost", "trophies", "keys"
OWN_GOAL = "own"
MOST_TERMS_SHOWN = 60
POOL_BUDGET = Budget(seconds=2, gigabytes=0.2)  # every roll of the pool goes to the page


def battle(question: Question) -> Json:
    sides, goal, pool = _battle(question), _goal(question), _pool(question)
    battles, rolled = question.count("battles", 1), _rolled(question)
    used = [card for card in arcs.CARDS if f"used_{card}" in question]
    if goal == arcs.Goal() and (rolled or used or not pool):
        raise refusal("add something to it, or pick a pool to see what it costs", field="goal")
    if used and (prompt := _missing_faces(question)):
        return reply.reply(prompt, None)
    options = sides.as_options() | goal.as_options() | {"battles": battles}
    if rolled:
        with or_else(command("arcs battle", **options, rolled=rolled, used=used)):
            plays = arcs.advice(sides, goal, rolled, battles=battles, used=used, **question.work)
        return _advice(question, plays)
    with or_else(command("arcs battle", **options, pool=pool)):
        if pool and goal == arcs.Goal():
            words, blocks = _costs(question, sides, pool)
            return reply.reply(words, None, *blocks)
        work = question.work
        ranking = arcs.best_pools(sides, goal, battles=battles, pool=pool, lazy=False, **work)
    best, blocks = ranking[0], reply.blocks(ranking)
    if pool or ("costs" in question and best.chance and best.pool.dice):
        words, costs = _costs(question, sides, best.pool)
        section = reply.section("What it costs in one battle", reply.text(words), *costs)
        blocks = [*blocks, section] if pool or "ranked" in question else [section]
    elif best.chance and best.pool.dice:
        blocks.append(reply.link("What may this roll cost?", {"costs": True}))
    unpick = reply.link("Find the best pool", dict.fromkeys(KINDS)) if pool else None
    return reply.led_by(ranking, *blocks, onward=unpick)


def defence(question: Question) -> Json:
    sides, battles = _battle(question), question.count("battles", 1)
    percent = question.text("under").rstrip("% ").lstrip("+")
    if percent and not 0 < float(percent) < 100:
        raise refusal("enter more than 0% and less than 100%", field="under")
    if not (keys := question.count("keys", 1)):
        raise refusal("enter 1 or more", field="keys")
    asked: dict[str, Any] = {"battles": battles, "keys": keys, "pool": _pool(question)}
    asked["under"] = f"{percent}%" if percent else None
    options = sides.as_options() | {"ships": sides.enemy, "enemy": sides.ships}  # as the defender's
    with or_else(command("arcs defend", **options, **asked)):
        threats = arcs.defend(sides, **asked, **question.work)
    return reply.led_by(threats, *reply.blocks(threats))


def pool(question: Question) -> Json:
    """A pool that the tables lack, in the form of the files that `pages/arcs.py` writes."""
    dice = _pool(question) or Pool()
    try:
        rolls = arcs.outcomes(dice, budget=POOL_BUDGET)
    except TooLargeError:  # the one chance needs only the symbols that have limits
        asked = (name for name in question.fields if name.startswith(("min_", "max_")))
        limits: dict[str, Any] = {name: question.count(name) for name in asked}
        with or_else(command("arcs odds", pool=dice, **limits)):
            (row,) = arcs.odds(dice, **limits, budget=question.budget)
        return {"chance": reply.chance(row.chance)}
    columns = dict(zip(SYMBOLS, zip(*rolls, strict=True), strict=True))
    ways = list(map(str, rolls.values()))
    return {"rolls": columns | {"ways": ways}, "formula": formula(dice, rolls.items(), len(rolls))}


def formula(pool: Pool, rolls: Iterable[tuple[Sequence[int], int]], terms: int) -> list[Json]:
    """A pool's generating function, from each roll's symbols and its ways."""
    expanded = f"{terms:,} terms"
    if terms <= MOST_TERMS_SHOWN:
        expanded = f"{notation.write_polynomial(rolls)} / {pool.out_of}"
    return [
        reply.formula(f"{notation.generating_function(pool)} / {pool.out_of}"),
        reply.formula(f"= {expanded}"),
        reply.note(
            "Each term is a roll: its powers are the symbols, and its coefficient is the ways to "
            f"roll them. {notation.SYMBOL_KEY}."
        ),
    ]


def _battle(question: Question) -> arcs.Battle:
    given: dict[str, Any] = {"no_buildings": "no_buildings" in question}
    for name in PIECES:
        given[name] = question.count(f"{name}_fresh"), question.count(f"{name}_damaged")
    cards = {
        name: question.number(f"card_{name}") if card.counts else None
        for name, card in arcs.CARDS.items()
        if f"card_{name}" in question
    }
    hit, others = question.text("railgun_hit") or None, question.count("other_starports")
    return arcs.Battle(**given, cards=cards, railgun_hit=hit, other_starports=others)


def _goal(question: Question) -> arcs.Goal:
    """The goal that is picked from the list, and all that is added to it."""
    named = arcs.Goal(**question.house["goals"].get(question.text("goal"), {}))
    losses = [n for n in (named.max_losses, question.number("max_losses")) if n is not None]
    return arcs.Goal(
        clear=named.clear or "clear" in question,
        control=named.control or "control" in question,
        keys=max(named.keys, question.count("keys")),
        trophies=max(named.trophies, question.count("trophies")),
        no_outrage=named.no_outrage or "no_outrage" in question,
        max_losses=min(losses, default=None),
        destroy_city=named.destroy_city or "destroy_city" in question,
    )


def _pool(question: Question) -> Pool | None:
    counts = list(map(question.count, KINDS))
    return Pool(*counts) if any(counts) else None


def _costs(question: Question, sides: arcs.Battle, pool: Pool) -> tuple[str, list[Json]]:
    """The averages in words, and then as figures that a tap makes exact, above the chances."""
    costs = arcs.costs(sides, pool, **question.work)
    means = [
        reply.mean(sum((row.amount * row.chance for row in costs if row.measure == it), Fraction()))
        for it in AVERAGED
    ]
    averages = reply.table(["", *AVERAGED], [["on average", *means]])
    return costs.title, [averages, *reply.blocks(costs, None)]


def _rolled(question: Question) -> list[str]:
    return [
        f"{kind}={name}"
        for kind, names in arcs.FACE_NAMES.items()
        for name in names
        for _ in range(question.count(f"rolled_{kind}_{name}"))
    ]


def _tapped(question: Question, kind: str) -> int:
    return sum(question.count(f"rolled_{kind}_{name}") for name in arcs.FACE_NAMES[kind])


def _missing_faces(question: Question) -> str:
    """What is still to be tapped in after a reroll. `thrown_` has the dice of the whole roll."""
    if not any(f"thrown_{kind}" in question for kind in KINDS):
        return "" if _rolled(question) else "Tap in all your dice, as they lie after the reroll."
    short = {kind: question.count(f"thrown_{kind}") - _tapped(question, kind) for kind in KINDS}
    if missing := [counted(n, f"new {kind} face") for kind, n in short.items() if n > 0]:
        return f"Reroll the dice that you picked up, and tap in {listed(missing)}."
    extra = [counted(-n, f"{kind} face") for kind, n in short.items() if n < 0]
    return f"That is more dice than you rolled: take away {listed(extra)}." if extra else ""


def _advice(question: Question, plays: Answer[Play]) -> Json:
    best, onward = plays[0], None
    if best.card:
        picked_up = _after_picking_up(question, best)
        onward = reply.link("Pick them up, and tap in the new faces", picked_up)
    elif best.then:
        onward = reply.link("On to the next battle", _next_battle(question, best.then))
    rows = [[play_in_words(play), reply.chance(play.chance)] for play in plays]
    return reply.led_by(plays, reply.table(["your choices", "chance"], rows), onward=onward)


def _after_picking_up(question: Question, play: Play) -> Mapping[str, object]:
    changes: dict[str, object] = {f"used_{play.card}": True, "railgun_hit": play.railgun_hit}
    for kind, faces in zip(KINDS, play.reroll, strict=True):
        changes[f"thrown_{kind}"] = _tapped(question, kind)
        for face in faces:
            field = f"rolled_{kind}_{notation.write_face(face)}"
            changes[field] = question.count(field) - faces.count(face)
    return changes


def _next_battle(question: Question, then: NextQuestion) -> Mapping[str, object]:
    over = ("rolled_", "thrown_", "used_", "railgun_hit", *KINDS)
    changes: dict[str, object] = {name: None for name in question.fields if name.startswith(over)}
    for name in PIECES:
        changes[f"{name}_fresh"], changes[f"{name}_damaged"] = getattr(then.battle, name)
    changes |= {f"card_{name}": n for name, n in then.battle.cards if n is not None}
    # What is left of the goal goes by its name in the list, if it has one.
    goals = question.house["goals"]
    name = next((name for name in goals if goals[name] == asdict(then.goal)), OWN_GOAL)
    changes |= dict.fromkeys(asdict(then.goal), None)
    changes |= then.goal.as_options() if name == OWN_GOAL else {}
    return changes | {"goal": name, "battles": then.battles}
