"""What holds for every public question, whichever game it is about."""

import pickle
import subprocess
import sys

import pytest

import oddsbook
from oddsbook import Budget, InputError, arcs, buttonmen, dnd, roll, roll_odds

BATTLE, GOAL = arcs.Battle("1,2", 2, cities=1), arcs.Goal(trophies=1)
QUESTIONS = {
    "charts": lambda: roll_odds("2d6", "d6!"),
    "a contest": lambda: roll_odds("2d6", versus="d12"),
    "scores": lambda: dnd.odds("d4"),
    "a roll": lambda: arcs.odds("1,1,1"),
    "a heat map": lambda: arcs.compare("1,1,1", "hits", "keys"),
    "pools": lambda: arcs.best_pools(BATTLE, GOAL),
    "advice": lambda: arcs.advice(BATTLE, GOAL, "assault=hs", battles=2),
    "costs": lambda: arcs.costs(BATTLE, "1,1,0"),
    "threats": lambda: arcs.defend(BATTLE),
    "fields": lambda: buttonmen.field("(4) (V)", by="value"),
    "initiative": lambda: buttonmen.initiative("(X)", "(X)"),
    "moves": lambda: buttonmen.solve("(4):3 (6):2", "(6):2", lead=0),
}


def through_pickle(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("ask", QUESTIONS.values(), ids=QUESTIONS)
def test_an_answer_is_the_same_in_every_form_after_pickling(ask):
    answer = ask()
    copy = through_pickle(through_pickle(answer))
    assert copy == answer != roll_odds("d7")
    assert (str(copy), copy._repr_html_()) == (str(answer), answer._repr_html_())
    assert str(copy.top(1)) == str(answer.top(1))
    assert copy.to_polars().equals(answer.to_polars())


@pytest.mark.parametrize(
    "ask",
    [
        lambda: roll("4d6r1"),
        lambda: roll("10d6>=5"),
        lambda: roll("500d100", budget=Budget(gigabytes=1e-9)),
        lambda: buttonmen.solve(
            "(8):3 (9):2", "(8):2 (9):3", lead=0, budget=Budget(1e-9), solver="exact"
        ),
    ],
)
def test_a_refusal_can_cross_to_another_process(ask):
    with pytest.raises(InputError) as refusal:
        ask()
    error, copy = refusal.value, through_pickle(refusal.value)
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda: arcs.Goal("control"), "clear is True or False, not 'control'"),
        (lambda: arcs.outcomes("1,1,1", []), "name at least one symbol"),
        (lambda: arcs.Battle(2, 2, cards="Mirror Plate"), "did you mean mirror-plating?"),
        (lambda: dnd.Method("3d6", rolls=6.5), "rolls is a whole number, not 6.5"),
        (lambda: dnd.Method("3d6", min_total="70"), "min_total is a whole number or None"),
        (lambda: dnd.odds("3d6", total_above="70"), "total_above is a number"),
        (lambda: dnd.odds("3d6", at_least=15), "at_least is text or a list"),
        (lambda: dnd.odds("3d6", methods={"mine": "3d6"}), "each item a Method"),
        (lambda: dnd.total(None), "method is text or a Distribution or a Method, not None"),
        (lambda: dnd.total("3d6", budget=60), "budget is a Budget, not 60"),
        (lambda: dnd.read_scores(15), "typed is text, not 15"),
        (lambda: Budget("60"), "seconds is a number, not '60'"),
        (lambda: oddsbook.build("none", defaults="no"), "defaults is True or False, not 'no'"),
        (lambda: oddsbook.build("none", settings={"arcs": 2}), "settings is a dictionary"),
        (lambda: oddsbook.open_tables(None), "folder is text or a path, not None"),
        (lambda: buttonmen.field("Pip", roster="club.csv"), "roster is a dictionary"),
    ],
)
def test_a_value_that_would_be_misread_is_refused(ask, cause):
    with pytest.raises(InputError, match=cause):
        ask()


def test_one_symbol_needs_no_list():
    assert dict(arcs.outcomes("1,0,0", "hits")) == {(0,): 1, (1,): 1}


def test_importing_the_package_loads_none_of_it():
    code = "import sys, oddsbook; print(*sorted(m for m in sys.modules if 'oddsbook.' in m))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "oddsbook.lazy\n"


@pytest.mark.parametrize(
    ("package", "some"),
    [(oddsbook, {"arcs", "roll"}), (arcs, {"CARDS", "odds"}), (buttonmen, {"Die", "solve"})],
)
def test_a_package_lists_the_names_that_it_loads_on_first_use(package, some):
    assert some <= set(dir(package)) == set(package.__all__)
    assert all(hasattr(package, name) for name in package.__all__)
    assert not hasattr(package, "missing")
