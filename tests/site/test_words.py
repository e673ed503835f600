"""A visitor has no command line, config or budget, so no page may speak of them."""

import ast
import re

import pytest

from oddsbook.dice.budget import Budget
from oddsbook.errors import TooLargeError
from oddsbook.site import calculators, runtime
from oddsbook.site.calculators.question import Question
from oddsbook.site.draft import PACKAGE
from tests.site.visit import NOT_A_VISITORS

# Where such words stand in the engine's code, and why no page can show them.
UNREACHABLE = {
    "arcs/rules/cards.py": "the form gives each card that counts a field for its number",
    "dice/budget.py": "a page words these from their data, as the last test shows",
    "dice/questions/question.py": "the page refuses a bound on labels before it asks",
}
HOUSE = {"goals": {}, "methods": {}, "roster": {}, "families": {}}
FLEETS = {"ships_fresh": "3", "enemy_fresh": "2", "clear": "yes", "battles": "2"}


def sentences_in(path):
    """Every text of several words that is not a docstring."""
    tree = ast.parse(path.read_text())
    docstrings = {id(it.value) for it in ast.walk(tree) if isinstance(it, ast.Expr)}
    texts = (
        it for it in ast.walk(tree) if isinstance(it, ast.Constant) and id(it) not in docstrings
    )
    return [it.value for it in texts if isinstance(it.value, str) and len(it.value.split()) > 2]


def test_no_sentence_in_the_engine_speaks_of_what_a_visitor_lacks():
    found = {
        (name, text)
        for path in runtime.sources()
        if path.suffix == ".py"
        and (name := path.relative_to(PACKAGE).as_posix()) not in UNREACHABLE
        for text in sentences_in(path)
        if re.search(NOT_A_VISITORS, text)
    }
    assert found == set()


@pytest.mark.parametrize("budget", [Budget(1e-9, 16), Budget(60, 1e-9)])
@pytest.mark.parametrize(
    ("calculator", "fields"),
    [
        ("rolls.rolls", {"rolls": "300d20kh150"}),
        ("rolls.rolls", {"rolls": "risk", "for_attackers": "30", "for_defenders": "30"}),
        ("rolls.rolls", {"rolls": "a = 0\nwhile a < 50 do a = a + d6 end\na"}),
        ("dnd.scores", {"set": "15 14 13 12 10 8", "method": "colville"}),
        ("arcs.battle", FLEETS),
        ("arcs.defence", FLEETS),
        ("buttonmen.field", {"recipe": "(4) (X) (20)"}),
    ],
)
def test_too_much_work_is_refused_in_a_visitor_s_words(calculator, fields, budget):
    with pytest.raises(TooLargeError) as raised:
        calculators.reply_to(calculator, Question(fields, HOUSE, budget=budget))
    reply = calculators.refused(raised.value)
    assert "too large for a browser" in reply["refusal"]
    assert not re.search(NOT_A_VISITORS, str([reply["refusal"], reply.get("blocks")]))
