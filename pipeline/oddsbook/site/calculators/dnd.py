"""The calculator of ability scores."""

from oddsbook import dnd
from oddsbook.dnd.methods import Method, find_method
from oddsbook.errors import InputError
from oddsbook.site.calculators import reply, rolls
from oddsbook.site.calculators.question import BROWSER_BUDGET, Question
from oddsbook.site.calculators.reply import Json

HOUSE_METHOD = "house"


def scores(question: Question) -> Json:
    """The reply also has the `total` of the typed set, which the page marks on its chart."""
    method, typed = _method(question), dnd.read_scores(question.text("set"))
    total = sum(typed)
    (above,) = dnd.odds(method, total_above=total, budget=BROWSER_BUDGET)
    everywhere = dnd.odds(method, beats=typed, budget=BROWSER_BUDGET)
    rows = [
        [f"a total above {total}", reply.chance(above.chance)],
        ["as good or better in every position", reply.chance(everywhere[0].chance)],
    ]
    words, chance = f"Chance that six scores total more than {total}", above.chance
    if high := _high_scores(question, "wanted"):
        words = f"Chance that at least {high.replace('x', ' of six scores reach ')}"
        chance = dnd.odds(method, at_least=high, budget=BROWSER_BUDGET)[0].chance
    one = dnd.one_score(method, budget=BROWSER_BUDGET)
    blocks = (
        reply.text(f"For each score, roll {method.in_words()}."),
        reply.table(["against the set", "chance"], rows),
        reply.fold(
            f"One score, which averages {reply.mean(one.mean)['text']}",
            *rolls.draw([("score", one)], "score"),
            *reply.blocks(one.answer(), None),
        ),
    )
    remarked = " ".join([*everywhere.notes, words])
    return reply.reply(remarked, reply.chance(chance), *blocks) | {"total": total}


def _method(question: Question) -> Method:
    if question.text("method") != HOUSE_METHOD:
        house = {name: Method(**keys) for name, keys in question.house["methods"].items()}
        return find_method(question.text("method"), house)[1]
    if not question.text("house_score"):
        raise InputError("type the dice for one score, such as 4d6, drop the lowest")
    high = _high_scores(question, "house")
    return Method(
        question.text("house_score"),
        min_score=question.number("house_min_score"),
        rolls=question.count("house_rolls", Method.rolls),
        min_total=question.number("house_min_total"),
        max_total=question.number("house_max_total"),
        min_modifier_sum=question.number("house_min_modifier_sum"),
        at_least=(high,) if high else (),
    )


def _high_scores(question: Question, fields: str) -> str:
    """So many scores of so much or more, as in 2x15. With no score given, it asks for nothing."""
    if f"{fields}_high" not in question:
        return ""
    return f"{question.count(f'{fields}_count', 1)}x{question.count(f'{fields}_high')}"
