"""The Arcs calculators: a battle, a defence, and the rolls of a pool."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from fractions import Fraction

from oddsbook import arcs
from oddsbook.answers.answer import Answer
from oddsbook.arcs import generating_function
from oddsbook.arcs.dice import KINDS, SYMBOL_WORDS, SYMBOLS, Dice, Face, Pool
from oddsbook.arcs.questions.wording import battles_in_words, dice_in_words, listed
from oddsbook.arcs.rules.notation import write_face
from oddsbook.arcs.turn.advice import NextQuestion, Play
from oddsbook.dice.budget import Budget
from oddsbook.errors import InputError
from oddsbook.site.calculators import reply
from oddsbook.site.calculators.question import Question
from oddsbook.site.calculators.reply import Json

PIECES = "ships", "enemy", "cities", "starports", "blight"
STATES = "fresh", "damaged"
AVERAGED = "ships lost", "trophies", "keys"
OWN_GOAL = "own"
MOST_TERMS_SHOWN = 60
POOL_BUDGET = Budget(seconds=2, gigabytes=0.2)  # every roll of the pool goes to the page


def battle(question: Question) -> Json:
    sides, goal, pool = _battle(question), _goal(question), _pool(question)
    battles, rolled = question.count("battles", 1), _rolled(question)
    if goal == arcs.Goal():
        if rolled or not pool:
            raise InputError("add something to the goal, or pick a pool to see what it costs")
        words, blocks = _costs(question, sides, pool)
        return reply.reply(words, None, *blocks)
    if rolled:
        used = [card for card in arcs.CARDS if f"used_{card}" in question]
        plays = arcs.advice(sides, goal, rolled, battles=battles, used=used, **question.work)
        return _advice(question, plays)
    ranking = arcs.best_pools(sides, goal, battles=battles, pool=pool, **question.work)
    best, blocks = ranking[0], reply.blocks(ranking)
    if pool:
        words, costs = _costs(question, sides, pool)
        blocks.append(reply.section("What it costs in one battle", reply.text(words), *costs))
    elif best.chance and best.pool.dice:
        blocks.append(reply.link("What may this roll cost?", question.link(best.pool._asdict())))
    verdict = ranking.title
    if best.chance and best.pool.dice and "\n" not in verdict:  # then the grid says all the rest
        verb = "With" if pool else "Roll" if battles == 1 else "Open with"
        verdict = f"{verb} {dice_in_words(best.pool)}"
    return reply.reply(verdict, reply.chance(best.chance), *blocks)


def defence(question: Question) -> Json:
    battles, under = question.count("battles", 1), question.text("under")
    threats = arcs.defend(
        _battle(question),
        battles=battles,
        under=f"{under}%" if under else None,
        keys=question.count("keys", 1),
        pool=_pool(question),
        **question.work,
    )
    words = f"Their best chance to destroy all your ships, in {battles_in_words(battles)}"
    return reply.reply(words, reply.chance(threats[0].chance), *reply.blocks(threats))


def pool(question: Question) -> Json:
    """A pool that the tables lack, in the form of the files that `pages/arcs.py` writes."""
    dice = _pool(question) or Pool()
    rolls = arcs.outcomes(dice, budget=POOL_BUDGET)
    columns = dict(zip(SYMBOLS, zip(*rolls, strict=True), strict=True))
    rows = ((*amounts, ways) for amounts, ways in rolls.items())
    return {
        "rolls": columns | {"ways": list(map(str, rolls.values()))},
        "formula": formula(dice, rows, len(rolls)),
    }


def formula(pool: Pool, rolls: Iterable[Sequence[int]], terms: int) -> list[Json]:
    """A pool's generating function, from each roll's symbols and then its ways."""
    expanded = f"{terms:,} terms"
    if terms <= MOST_TERMS_SHOWN:
        written = generating_function.polynomial((Face(*roll[:-1]), roll[-1]) for roll in rolls)
        expanded = f"({written}) / {pool.out_of}"
    return [
        reply.formula(f"{generating_function.product(pool._asdict())} / {pool.out_of}"),
        reply.formula(f"= {expanded}"),
        reply.note(
            "Each term is a roll: its powers are the symbols, and its coefficient is the ways to "
            f"roll them. {generating_function.KEY}."
        ),
    ]


def face_in_words(face: Face) -> list[str]:
    """Such as ["2 hits", "self-hit"]."""
    amounts = zip(SYMBOL_WORDS.values(), face, strict=True)
    shown = [f"{n} {words}" if n > 1 else words.removesuffix("s") for words, n in amounts if n]
    return shown or ["blank"]


def _battle(question: Question) -> arcs.Battle:
    ships, enemy, cities, starports, blight = (
        [question.count(f"{name}_{state}") for state in STATES] for name in PIECES
    )
    cards = {
        name: question.number(f"card_{name}") if card.counts else None
        for name, card in arcs.CARDS.items()
        if f"card_{name}" in question
    }
    rules = "no_buildings" in question, cards, question.text("railgun_hit") or None
    return arcs.Battle(ships, enemy, cities, starports, blight, *rules)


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


def _advice(question: Question, plays: Answer[Play]) -> Json:
    best = plays[0]
    rows = [[_play_in_words(play), reply.chance(play.chance)] for play in plays]
    choices = reply.table(["your choices", "chance"], rows)
    if best.card:
        picked_up = question.link(_after_picking_up(question, best))
        onward = reply.link("Pick them up, and tap in the new faces", picked_up)
        return reply.reply(_play_in_words(best), reply.chance(best.chance), choices, onward=onward)
    if not best.then:
        return reply.reply(plays.title, None, choices)
    *steps, _ = plays.title.splitlines()  # the last says to ask again, which the link does
    onward = reply.link("On to the next battle", question.link(_next_battle(question, best.then)))
    return reply.reply("\n".join(steps), None, choices, onward=onward)


def _play_in_words(play: Play) -> str:
    if not play.card:
        return "Keep the dice"
    return f"With {arcs.CARDS[play.card].title}, reroll {_dice_in_words(play.reroll) or 'nothing'}"


def _dice_in_words(dice: Dice) -> str:
    phrases = [
        f"{faces.count(face)} {kind} showing {' + '.join(face_in_words(face))}"
        for kind, faces in zip(KINDS, dice, strict=True)
        for face in dict.fromkeys(faces)
    ]
    return listed(phrases) if phrases else ""


def _after_picking_up(question: Question, play: Play) -> Mapping[str, object]:
    changes: dict[str, object] = {f"used_{play.card}": True, "railgun_hit": play.railgun_hit}
    for kind, faces in zip(KINDS, play.reroll, strict=True):
        for face in faces:
            field = f"rolled_{kind}_{write_face(face)}"
            changes[field] = question.count(field) - faces.count(face)
    return changes


def _next_battle(question: Question, then: NextQuestion) -> Mapping[str, object]:
    over = ("rolled_", "used_", "railgun_hit", *KINDS)
    changes: dict[str, object] = {name: None for name in question.fields if name.startswith(over)}
    for name in PIECES:
        pieces = getattr(then.battle, name)
        changes |= {f"{name}_{state}": getattr(pieces, state) for state in STATES}
    return changes | asdict(then.goal) | {"goal": OWN_GOAL, "battles": then.battles}
