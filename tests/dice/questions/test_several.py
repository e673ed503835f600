"""Several results, pools of symbols by their size, and calls of other mechanics."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from oddsbook import InputError, arcs, roll, roll_odds

ENDS = "p = (n)d4; low = lowest(p); high = highest(p); low, high"


def test_several_results_are_a_tuple_and_a_column_each():
    ways = Counter((min(dice), max(dice)) for dice in product(range(1, 5), repeat=3))
    assert dict(roll(ENDS, values={"n": 3})) == ways
    rows = roll_odds(ENDS, values={"n": [2, 3]}).to_polars().filter(n=3)
    assert {(low, high): int(n) for low, high, n in rows["low", "high", "ways"].rows()} == ways


def test_each_result_has_its_mean():
    assert "1.88 for low, 3.13 for high" in str(roll_odds(ENDS, values={"n": 2}))
    rows = roll_odds(ENDS, values={"n": 2}, means=True).records()
    assert [(row["result"], row["mean"]) for row in rows] == [("low", 1.875), ("high", 3.125)]


def test_a_label_among_several_results_is_text_and_has_no_mean():
    answer = roll_odds('a = d2; side = if a == 1 then "x" else "y"; top = a == 2; side, top')
    assert answer.to_polars()["side", "top"].rows() == [("x", 0), ("y", 1)]
    assert "The mean of top:" in str(answer)


def test_several_labels_head_a_column_as_words_and_stay_apart():
    text = 'a = d(n) == 1; x = if a then "a" else "a, b"; y = if a then "b, c" else "c"; x, y'
    grid = roll_odds(text, values={"n": [1, 2]}).blocks()[-1]
    assert grid.headings == ["n", 'a, "b, c"', '"a, b", c']


@pytest.mark.parametrize("asked", [{"at_least": 2}, {"versus": "d4"}])
def test_several_results_are_not_compared(asked):
    with pytest.raises(InputError, match="has several results"):
        roll_odds(ENDS, values={"n": 2}, **asked)


def test_a_grid_by_pool_size_equals_each_pool_by_itself():
    where, values = "hits>=3,self_hits<=1", {"n": "0..3", "k": "1..2"}
    for row in roll_odds("(n) assault + (k) skirmish", values=values, where=where):
        pool = arcs.Pool(assault=row.values["n"], skirmish=row.values["k"])
        assert row.chance == arcs.odds(pool, min_hits=3, max_self_hits=1)[0].chance
    net = {"dice": {"up": ["a", ["a", "a"], []], "down": ["b", []]}, "amount": "a-b"}
    assert roll("(n) up + (k) down", values={"n": 3, "k": 2}, **net) == roll("3 up + 2 down", **net)


def test_a_name_that_has_a_value_is_neither_a_die_nor_a_phrase():
    assert roll("raid + advantage", values={"raid": 1, "advantage": 2}).mean == 3


def test_a_text_calls_the_book_and_the_config(run, tmp_path):
    once = roll("risk", values={"attackers": 4, "defenders": 2}).chance(1)
    battle = "risk(attackers = 4, defenders = 2)"
    assert roll(f"{battle} and {battle}").chance(1) == once**2
    config = tmp_path / "rules.toml"
    config.write_text('[book.mechanics.blow]\nroll = "d(s)"\nfor = { s = "4..6" }')
    said = run("roll", "blow(s = 4) + blow(s = 8)", "--config", str(config), "--at-least", "12")
    assert str(Fraction(1, 32)) in said.stdout


def test_explain_prints_the_program(run):
    assert "sample" in run("roll", "a = d6; a * a + n", "--for", "n=2", "--explain").stdout
