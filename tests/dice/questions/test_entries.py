"""The form of an entry: its ladder, its question, its note, its usual values and its cases."""

import pickle
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbook import InputError, roll, roll_odds
from oddsbook.dice.questions.book import read_entries
from tests.book import brute_force

D8 = {"target": 4, "sides": 8, "bonus": 0}
TIERS = 'a = d6; if a > n then "high" else if a == n then "level" else "low"'


def entry(text, **keys):
    ranges = {"for": keys.pop("ranges")} if "ranges" in keys else {}
    return read_entries({"mine": {"roll": text, **ranges, **keys}})["mine"]


def test_a_success_counts_the_raises():
    assert roll_odds("savage", values=D8, at_least="Success")[0].chance == Fraction(13, 16)
    assert roll_odds("savage", values=D8, at_most="failure")[0].chance == Fraction(3, 16)
    assert roll("savage", values=D8).at_least("success") == Fraction(13, 16)
    assert "with or without a raise:\n81.25%" in str(roll_odds("savage", values=D8))
    assert "success or better" in str(roll_odds("savage"))


@given(st.permutations(["low", "level", "high"]), st.booleans(), st.integers(0, 7))
def test_or_better_adds_up_the_ranks_from_there(order, is_tied, n):
    ranks = dict(zip(order, [1, 2, 3 - is_tied], strict=True))
    mine = entry(TIERS, ranges={"n": n}, ladder=[order[0], order[1:]] if is_tied else order)
    rolled = [ranks["high" if a > n else "level" if a == n else "low"] for a in range(1, 7)]
    for row in roll_odds(mine).records():
        assert row["rank"] == ranks[row["result"]]
        better = Fraction(sum(rank >= row["rank"] for rank in rolled), 6)
        assert Fraction(row["at_least_ways"], row["out_of"]) == better
    for least, most in product(order, repeat=2):
        if ranks[least] <= ranks[most]:
            within = Fraction(sum(ranks[least] <= rank <= ranks[most] for rank in rolled), 6)
            assert roll_odds(mine, at_least=least, at_most=most)[0].chance == within


def test_a_success_with_a_glitch_is_a_success():
    each = brute_force.shadowrun(dice=3, threshold=1)
    [row] = roll_odds("shadowrun", values={"dice": 3, "threshold": 1}, at_least="success")
    assert row.chance == each["success"] + each["success with glitch"]


def test_games_with_different_ladders_share_a_bound_but_no_ranks():
    values = {"bonus": 0, "dice": 1}
    rows = roll_odds("move", "blades", values=values, at_least="partial")
    assert [row.chance for row in rows] == [Fraction(21, 36), Fraction(1, 2)]
    both = roll_odds("move", "blades", values=values)
    assert "exactly each result" in str(both)
    assert "rank" not in next(both.records())


def test_games_side_by_side_each_say_what_their_chance_is_of():
    shown = str(roll_odds("risk", "craps", values={"attackers": 1, "defenders": 1}))
    assert "takes the territory" in shown
    assert "pass line wins" in shown


def test_an_answer_leads_with_the_question_of_its_game():
    six = {"pushed": 0, "gear": 1, "base": 3, "skill": 2}
    assert "at least one six:\n66.51%" in str(roll_odds("year_zero", values=six))
    assert "66.51%" in str(roll_odds("year_zero", values=six | {"skill": "1..2"}))
    hands = str(roll_odds("draws", values={"deck": 60, "copies": "3..4", "cards": 7}))
    assert hands.splitlines()[-1].split() == ["4", "39.95%", "6.32%", "0.39%", "<0.01%"]
    plain = entry("2d6", asks={"chance": "to stay low", "at_most": 3}, note="No luck.")
    assert "to stay low:\n8.33%" in str(roll_odds(plain))


@pytest.mark.parametrize("asked", [{}, {"at_most": 0}, {"versus": "d2"}, {"means": True}])
def test_a_note_is_said_whatever_is_asked(asked):
    assert "stays behind" in str(
        roll_odds("risk", values={"attackers": 4, "defenders": 2}, **asked)
    )
    assert roll_odds(entry("d6", note="No luck."), **asked).notes == ["No luck."]


@pytest.mark.parametrize(
    ("asked", "weapons"),
    [
        ({}, [(1, 4), (1, 6), (1, 8), (1, 10), (1, 12), (2, 6)]),
        ({"sides": 6}, [(1, 6), (2, 6)]),
        ({"dice": 2}, [(2, 6)]),
        ({"sides": [12, 20]}, [(1, 12), (1, 20), (2, 20)]),
        ({"dice": [1, 2], "sides": 8}, [(1, 8), (2, 8)]),
    ],
)
def test_values_narrow_the_listed_cases_or_go_past_them(asked, weapons):
    rest = {"mode": "normal", "modifier": 3, "bonus": 5, "ac": 15}
    cases = roll_odds("weapon", values=asked | rest).cases
    assert [(case.values["dice"], case.values["sides"]) for case in cases] == weapons


def test_cases_are_crossed_with_the_other_values():
    cases = [{"n": 2, "S": 6}, {"s": 12, "n": 1}]
    answer = roll_odds("(n)d(s) + k", cases=cases, values={"k": [0, 1]}, means=True)
    assert [(*row.values.values(), float(row.mean)) for row in answer] == [
        *((2, 6, 0, 7), (2, 6, 1, 8), (1, 12, 0, 6.5), (1, 12, 1, 7.5))
    ]
    assert str(answer).splitlines()[-1].split() == ["1,", "12", "6.50", "7.50"]


def test_a_page_opens_on_a_case_of_its_table():
    cases = [{"n": 1, "s": 12}, {"n": 2, "s": 6}]
    mine = entry("(n)d(s) + k", cases=cases, ranges={"k": "3..5"}, usual={"S": 6})
    assert mine.opening == {"n": 2, "s": 6, "k": 3}


def test_a_usual_label_that_looks_like_a_number_needs_no_quotes():
    mine = entry('if size == "2" then d4 else d6', ranges={"size": '"2", big'}, usual={"size": 2})
    assert mine.opening == {"size": "2"}


def test_means_of_plain_rolls_and_of_symbols():
    assert [row["mean"] for row in roll_odds("2d6", "d6!", means=True).records()] == [7, 4.2]
    dice = {"red": [{"hits": 2}, {"hits": 1, "keys": 1}]}
    rows = roll_odds("2 red", dice=dice, means=True).records()
    assert [(row["symbol"], row["mean"]) for row in rows] == [("hits", 3), ("keys", 1)]


@pytest.mark.parametrize(("name", "asked"), [("move", {}), ("sets", {}), ("runs", {"means": True})])
def test_an_answer_survives_pickling(name, asked):
    answer = roll_odds(name, **asked)
    copy = pickle.loads(pickle.dumps(answer))
    assert (str(copy), copy.to_csv()) == (str(answer), answer.to_csv())


def test_a_whole_mechanic_is_not_echoed():
    text = "first = d6; first + d4"
    for answer in roll_odds(text), roll_odds(text, at_least=3), roll_odds(text, versus="d8"):
        assert "first" not in str(answer)


@pytest.mark.parametrize(
    ("rolls", "asked", "cause"),
    [
        (["savage"], {"at_least": 4}, "runs critical failure < failure < success < raise"),
        (["move"], {"at_least": "success", "at_most": "miss"}, "nothing is at least"),
        (["2d6"], {"at_least": "hit"}, "a bound is a whole number"),
        (["move", "2d6"], {"at_least": "miss"}, "a bound is a whole number"),
        ([TIERS], {"at_least": "low", "values": {"n": 1}}, "gives the labels a ladder"),
        (["move"], {"means": True}, "only numbers have a mean"),
        (["2d6"], {"means": True, "at_least": 3}, "not both"),
        (["d6 + mean"], {"means": True, "values": {"mean": 1}}, "two columns"),
        (["d6 + n"], {"cases": [{"n": 1}], "values": {"n": 2}}, "takes no others"),
        (["n + m"], {"cases": [{"n": 1, "m": 1}, {"n": 2}]}, "case 2: every case"),
        (["d6 + n"], {"cases": [{"n": 1}, {"n": "x"}]}, "a label in another"),
    ],
)
def test_a_question_that_cannot_be_meant_is_refused(rolls, asked, cause):
    with pytest.raises(InputError, match=cause):
        roll_odds(*rolls, **asked)


@pytest.mark.parametrize(
    ("text", "keys", "cause"),
    [
        (TIERS, {"ladder": ["low", "hihg"]}, "did you mean high"),
        (TIERS, {"ladder": ["low", ["high", "low"]]}, "twice"),
        (TIERS, {"ladder": ["low", 3]}, "a label in quotes"),
        (TIERS, {"ladder": [["low", "level", "high"]]}, "two steps"),
        (TIERS, {"ladder": ["low", "high"]}, "'level' is not a label of its ladder"),
        (TIERS, {"asks": {"chance": "to win", "at_least": "high"}}, "need a ladder"),
        ("d6 + n", {"ladder": ["low", "high"]}, "the result is a number"),
        ("d6 + n", {"asks": {"chance": "to win"}}, "chance with at_least"),
        ("d6 + n", {"asks": {"chance": "to win", "at_least": "high"}}, "not a number"),
        ("d6 + n", {"asks": {"chance": "to win", "at_least": "1..13"}}, "the limit is 12"),
        ("p = d6; reroll p; p + n", {"asks": {"chance": "x", "at_least": 6}}, "make it the result"),
        ("d6 > n", {"asks": {"chanse": "to win"}}, "did you mean chance"),
        ("d6 > n", {"usual": {"n": 9}}, "one of its values: 2, 3"),
        ("d6 > n", {"usual": {"m": 2}}, "no parameter called 'm'"),
        ("d6 > n", {"keywords": [5]}, "a list of texts"),
        ("d6 > n", {"cases": [[1, 2]]}, "a list of tables"),
        (
            "a + b + n",
            {"cases": [{"a": 1, "b": 1}, {"a": 2, "b": 2}], "usual": {"a": 1, "b": 2}},
            "no case has a = 1, b = 2",
        ),
    ],
)
def test_a_bad_entry_names_its_fault(text, keys, cause):
    with pytest.raises(InputError, match=cause):
        roll_odds(entry(text, ranges={"n": [2, 3]}, **keys))
