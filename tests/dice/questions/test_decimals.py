"""Answers in decimals: when they are given, and that none of them passes for exact."""

import pickle
from fractions import Fraction

import pytest

from oddsbook import Budget, Distribution, InputError, TooLargeError, plays, roll, roll_odds

LOOP = "t = 0; n = 0; while t < 9 do t = t + d4; n = n + 1 end; n"
SETBACKS = "t = 0; n = 0; while t < k do t = if d6 == 1 then t / 2 else t + d6; n = n + 1 end; n"
BATTLE = """a = n; b = n
while a > 0 and b > 0 do
  hits = count((a)d6, 1); a = max(a - count((b)d6, <= 2), 0); b = max(b - hits, 0)
end
a > 0"""
PIG_ALONE = """def turn(score) do
  total = 0; move = "roll"
  while move == "roll" do
    r = d6
    total = if r == 1 then 0 else total + r
    if r == 1 or score + total >= goal do move = "hold" else move = choose("roll", "hold") end
  end
  score + total
end
mine = 0; turns = 0
while mine < goal do mine = turn(mine); turns = turns + 1 end
play for -turns
turns"""
LARGE = {"values": {"n": 45}, "budget": Budget(seconds=1)}

READINGS = [
    lambda it: it.mean,
    lambda it: it.chance(4),
    lambda it: it.at_least(5),
    lambda it: it.chance_that(lambda n: n % 2),
    lambda it: it > 4,
    lambda it: it != 4,
    lambda it: (roll("d6") + it).mean,
    lambda it: (it - roll("d4!")).at_least(0),
    lambda it: roll("d6").versus(it).tie,
    lambda it: it.given(at_least=5).chance(5),
    lambda it: it.map(lambda n: n // 2).mean,
    lambda it: roll("d2").map(lambda n: it if n == 1 else 0).at_least(4),
    lambda it: roll("d2").map(lambda n: (n, it > 4)).chance((1, 1)),
    lambda it: it.repeated(3).at_most(12),
    lambda it: roll("d2").repeated(it).at_most(6),
    lambda it: pickle.loads(pickle.dumps(it)).mean,
    lambda it: it.answer()[1].at_least,
    lambda it: roll_odds(it, at_least=4)[0].chance,
]


@pytest.mark.parametrize("read", READINGS)
def test_whatever_comes_from_decimals_is_a_float_within_its_bound(read):
    found, exact = read(roll(LOOP, decimals=True)), read(roll(LOOP))
    assert isinstance(exact, Fraction)
    assert isinstance(found, float)
    assert abs(Fraction(float(found)) - exact) <= found.error_bound < 1e-8


def test_decimals_have_no_ways():
    found = roll(LOOP, decimals=True)
    assert sum(found.values()) == pytest.approx(found.out_of) == 1
    assert found != roll(LOOP)
    assert roll("a = d6; a", decimals=True).median == Fraction(7, 2)
    for answer in (found, roll_odds(LOOP, decimals=True), roll_odds(found)):
        columns = answer.to_polars().columns
        assert {"probability", "error_bound"} <= set(columns)
        assert not {"ways", "out_of", "at_least_ways"} & set(columns)
    with pytest.raises(InputError):
        Distribution(found)


@pytest.mark.parametrize("asked", [{}, {"means": True}, {"at_least": 4}, {"versus": "d6"}], ids=str)
def test_an_answer_in_decimals_says_so_and_shows_no_fraction(asked):
    said = str(roll_odds(LOOP.replace("9", "k"), values={"k": [8, 9]}, decimals=True, **asked))
    assert "counted in decimals, and proven to be within" in said
    assert "/" not in said


def test_fractions_are_refused_with_the_offer_of_decimals_only_where_they_would_do():
    with pytest.raises(TooLargeError, match="decimals would do"):
        roll(BATTLE, **LARGE).chance(1)
    with pytest.raises(TooLargeError) as refusal:
        roll(BATTLE, values={"n": 45}, budget=Budget(seconds=0.0001)).chance(1)
    assert "decimals" not in str(refusal.value)


def test_decimals_if_needed_are_given_only_past_the_budget():
    assert roll(BATTLE, values={"n": 3}, decimals="if_needed").error_bound == 0
    assert 0 < roll(BATTLE, decimals="if_needed", **LARGE).error_bound < 1e-9


def test_what_only_fractions_can_count_stays_exact():
    assert roll("a = d6!; a", decimals=True).mean == Fraction(21, 5)


def test_plays_that_decimals_cannot_prove_stay_exact():
    slow = "x = 0; while x == 0 do x = 700d2 == 1400 end; c = choose(1, 2); c"
    [play] = plays(slow, decimals=True)
    assert play.value == 2
    assert not isinstance(play.value, float)


def test_plays_in_decimals_have_the_bound():
    [row] = plays("p = d6; reroll p; p", at={"p": 2}, decimals=True).records()
    assert abs(row["value"] - 3.5) <= row["error_bound"] < 1e-9


def test_the_command_falls_back_on_decimals_unless_it_is_told_not_to(run):
    command = ["roll", BATTLE, "--for", "n=45", "--budget", "1"]
    assert "Fractions would be past the budget" in run(*command).stdout
    assert "decimals would do" in run(*command, "--exact").stderr


def test_a_chart_is_in_decimals_where_only_the_mean_fits_in_fractions(run):
    command = ["roll", PIG_ALONE, "--for", "goal=60", "--budget", "0.2"]
    assert "decimals" not in run(*command, "--means").stdout
    assert "Fractions would be past the budget" in run(*command).stdout
    assert "decimals would do" in run(*command, "--exact").stderr


def test_a_mean_and_its_spread_need_no_ways():
    for asked in ({"means": True}, {}):
        answer = roll_odds(SETBACKS, values={"k": [8, 9]}, decimals="if_needed", **asked)
        assert "standard deviation" in str(answer)
        assert all(case.distribution._is_uncounted for case in answer.cases)
