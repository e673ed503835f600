"""The calculator of ability scores."""

from collections.abc import Sequence
from typing import Any

from oddsbook import dnd
from oddsbook.dnd.rules import ABILITIES, METHODS, Method, find_method
from oddsbook.site.calculators import reply
from oddsbook.site.calculators.question import Question, command, in_field, or_else, refusal
from oddsbook.site.calculators.reply import Json

HOUSE_METHOD = "house"


def scores(question: Question) -> Json:
    """The reply also has the `total` of the typed set, which the page marks on its chart."""
    with in_field("set"):
        typed = dnd.read_scores(question.text("set"))
    method, high = _method(question), _high_scores(question, "wanted")
    # The command knows the listed methods and plain dice. Any other would need a config.
    name = next((name for name, known in METHODS.items() if known == method), None)
    name = str(method.score) if method == Method(method.score) else name
    asked = {"at_least": high} if high else {"total_above": sum(typed)}
    with or_else(name and command("dnd odds", name, **asked)):
        return _scores(question, method, typed, high)


def _scores(question: Question, method: Method, typed: Sequence[int], high: str) -> Json:
    total = sum(typed)
    above = dnd.odds(method, total_above=total, budget=question.budget)
    everywhere = dnd.odds(method, beats=typed, budget=question.budget)
    rows = [
        [f"a total above {total}", reply.chance(above[0].chance)],
        ["as good or better in every position", reply.chance(everywhere[0].chance)],
    ]
    asked = dnd.odds(method, at_least=high, budget=question.budget) if high else above
    one = dnd.one_score(method, budget=question.budget)
    blocks = (
        reply.text(f"For each score, roll {method.in_words()}."),
        reply.table(["against the set", "chance"], rows),
        *map(reply.note, everywhere.notes),
        reply.fold(
            f"One score, which averages {reply.mean(one.mean)['text']}",
            *reply.charts([("score", one)], "score"),
            *reply.blocks(one.answer(), None),
        ),
    )
    return reply.led_by(asked, *blocks) | {"total": total}


def _method(question: Question) -> Method:
    if question.text("method") != HOUSE_METHOD:
        house = {name: Method(**keys) for name, keys in question.house["methods"].items()}
        return find_method(question.text("method"), house)[1]
    if not (score := question.text("house_score")):
        raise refusal("type them, as in 4d6, drop the lowest", field="house_score")
    with in_field("house_score"):
        Method(score)
    with in_field("house_rolls"):
        rolls = Method("3d6", rolls=question.count("house_rolls", Method.rolls)).rolls
    high = _high_scores(question, "house")
    bounds = "min_score", "min_total", "max_total", "min_modifier_sum"
    given: dict[str, Any] = {bound: question.number(f"house_{bound}") for bound in bounds}
    return Method(score, rolls=rolls, at_least=(high,) if high else (), **given)


def _high_scores(question: Question, fields: str) -> str:
    """So many scores of so much or more, as in 2x15, or nothing if neither is given."""
    if f"{fields}_high" not in question:
        if f"{fields}_count" in question:
            raise refusal("enter the score that counts as high, such as 15", field=f"{fields}_high")
        return ""
    if not 1 <= (count := question.count(f"{fields}_count", 1)) <= ABILITIES:
        raise refusal(f"enter 1 to {ABILITIES}", field=f"{fields}_count")
    return f"{count}x{question.count(f'{fields}_high')}"
