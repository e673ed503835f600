"""Blocks, sub-rules, decks, symbols and choices give just what playing every way out gives."""

import re
from fractions import Fraction

import pytest

from oddsbook import InputError
from oddsbook.dice.mechanics.counting import best_plays, count_mechanic
from oddsbook.dice.polynomials import default_meter
from tests.dice.mechanics.brute_force import TooManyStatesError
from tests.dice.mechanics.comparing import (
    check_decimals,
    check_fractions,
    check_plays,
    counted,
    played_out,
    read,
)
from tests.dice.mechanics.every_roll import FaultError
from tests.dice.mechanics.programs import GameWriter
from tests.reference import cases


def smallest_of_each(found):
    """The larger ones are for the benchmarks."""
    return list({case["name"]: case for case in reversed(found)}.values())


@pytest.mark.parametrize("case", smallest_of_each(cases("games")), ids=lambda case: case["name"])
def test_reference_cases(case):
    if "chances" in case:
        (found,) = counted(case["roll"], [case["values"]])
        written = {re.sub("[() ]", "", str(result)): str(p) for result, p in found.items()}
        assert written == case["chances"]
    else:
        (found,) = count_mechanic(read(case["roll"]), [case["values"]], default_meter())
        about = pytest.approx(case.get("about"), abs=1e-11)
        assert found.mean() == (Fraction(case["mean"]) if "mean" in case else about)


def check(text, rows=({},), score=None, **options):
    """In fractions, in decimals, and play by play. It gives the number of plays compared."""
    games = [played_out(text, row, score, **options) for row in rows]
    check_fractions(text, rows, games, score)
    check_decimals(text, rows, games, score)
    precisions = ["fractions", "decimals"] if games[-1].choices else []
    return sum(check_plays(text, rows[-1], games[-1], score, one) for one in precisions)


@pytest.mark.parametrize(
    ("chooses", "rows"),
    [(False, [{}]), (True, [{}]), (True, [{"m": 0, "n": 2}, {"m": 1, "n": 1}, {"m": 2, "n": 1}])],
)
def test_generated_games_match_the_brute_force(chooses, rows):
    texts = (GameWriter(seed, rows[0], chooses).mechanic() for seed in range(60 // len(rows)))
    compared = []
    for text in (text for text in texts if len(text) < 330):
        try:
            compared.append(check(text, rows, most=400))
        except (TooManyStatesError, FaultError):
            continue
        except Exception as error:
            error.add_note(text)
            raise
    assert len(compared) > 12 // len(rows)
    assert any(compared) == chooses


TWO_WAYS = "def f() do x = choose(1, 2); x end"


@pytest.mark.parametrize(
    "text",
    [
        # Cards leave a pool in the order in which the text is read.
        "bag = deck{1..3}; draw(1, bag) * 10 + bag + draw(1, bag) * 100",
        "bag = deck{1..3}; a = d2 == 1 and draw(1, bag) > 1; a * 10 + count(bag)",
        "bag = deck{1..4}; t = 0; while draw(1, bag) != 4 do t = t + 1 end; t * 10 + bag",
        "bag = deck{1..3}; t = 0; for c in bag do t = t * 4 + draw(1, bag) * c end; t",
        "bag = deck{1..3}; wins(draw(1, bag), bag) + wins(bag, draw(1, bag)) * 10",
        "bag = deck{1..3}; def f(p) = draw(1, p); f(bag) + f(bag) + bag * 10",
        "bag = deck{1: n, 2: 2}; draw(2, bag) + count(bag, 1) * 10",
        "bag = deck{1..4}; h = draw(2, bag); k = pick(0..2, h); h + draw(count(k), bag)",
        # Symbols and labels
        's = (n) red + 1 blue; count(only(s, "a")) * 10 + count(s, {"a", "b"})',
        's = 2 red + 1 blue; k = pick(1, s); play for count(k, "a"); count(k, "a") + d2',
        's = 2d{["a", "b"], ["b", "a"], "a"}; largest_set(s)',
        'bag = deck{["a", "a"], "b": 2, []}; count(draw(2, bag), "a") * 10 + count(bag, "b")',
        'p = 2d{1, 2, "x"}; t = 0; for f in p do if f != "x" do t = t + f end end; t',
        # Loops over values, and tests of a face
        "t = 0; for x in n..1 by -1 do t = t * 3 + x + d2 end; t",
        "t = 0; for x in 1..5 by n + 1 do t = t * 3 + x end; t",
        "t = 0; k = 2; for x in 1..k do k = 5; x = x + 5; t = t + x end; t + k",
        "p = 3d3; t = 0; for x in p do p = d2; t = t * 3 + x + p end; t",
        "s = d3; for x in 1..3 do s = 2d2 end; count(s) * 10 + s",
        "h = 2d3; for x in h do h = d{7, 8} end; count(h, <= 3)",
        "for x in 1..2 do a = 2; while a > 0 do a = a - d2 end end; d2",
        "a = d3; count(2d3, a..2) + count(2d3, a+) + (a in {n, 2..n + 2})",
        "a = 3d3; b = 2d3; count(a, >= highest(b))",
        "a = d2; t = 0; repeat n do t = t + (d3 + a) / n end; t",
        "a = d3; {2d3 + a}kh1 * 10 + {a - 1}",
        "a = d2; p = 2d(a + 1); reroll 1 of p; p",
        # Sub-rules, and what a player has seen
        "def f(a) = a; def g(a) = f(a) + f(d2); a = d2; g(a) * 10 + a",
        "def f(p) do reroll p; p end; q = 2d3; f(q) * 10 + q",
        "blow(bonus = d2, ac = n) + flurry()",
        f"{TWO_WAYS}; opponent: a = f(); a * 10 + f()",
        f"{TWO_WAYS}; d2 == f()",
        f"{TWO_WAYS}; f() == d2",
        f"{TWO_WAYS}; count(2d2, f())",
        "a = 2; while a > 0 do a = a - d3; require a != 1 end; c = choose(-1, 0); a == c",
        "p = 2d3; t = 0; for f in 1..3 do c = choose(0, 1); t = t + c * (count(p, f) - 1) end; t",
        "p = 2d3; repeat 2 do reroll 1 of p; opponent: reroll 1 of p end; p",
        "p = 3d3; q = pick(0..2, p); reroll q; p = p + q; largest_set(p)",
        "p = 2d3min2; reroll p; count(p, 2)",
        "p = (n)d3; reroll p; count(p, 3)",
        "a = d2; b = d2; c = choose(0, 1); if c == 1 do b = b - a end; b",
        # Ties, which show only in what is not played for
        "c = choose(3, 1..2, 3, 0); play for c % 2 == 0; c",
        'opponent: c = choose("b", 1, "a"); play for 0; c',
        "p = 3d4; q = pick(1..2, p); play for count(q, >= 3) > 0; p * 10 + q",
        "h = 2d3; opponent: q = pick(0..1, h); play for h + count(q, 2); lowest(q) + 0",
        "h = 3d3; reroll 1 of h; play for count(h, 2); lowest(h, 2) + 0",
        "p = 3d4; reroll 2 of p; play for longest_run(p); p + 0",
        "p = 3d4; reroll 1 of p; play for count(p, {1, 3}); p + 0",
        "t = 0; u = 0; repeat 2 do c = choose(0, 1); t = t + c * d3; u = u + 2 - 2 * c end\n"
        "play for t + u; t, u",
    ],
)
def test_awkward_games_match_the_brute_force(text):
    check(text, [{"n": n} for n in range(4)] if "n" in read(text).parameters else [{}])


@pytest.mark.parametrize("seed", range(8))
def test_a_tally_with_no_bound_has_the_best_mean(seed):
    writer = GameWriter(seed, chooses=True)
    writer.numbers = ["a"]
    text = f"""a = 0; t = 0; go = 1
    while go > 0 do
      {writer.pick(["", "opponent: "])}c = choose(1, 2, 0); t = t + (c + {writer.number(0)}) % 3
      a = (a + c * d2) % 3; go = d4 > c + 1 - (a == 1) * (c > 0)
    end
    play for {writer.pick(["t", "-t"])}; t"""
    is_low = "for -t" in text
    # The brute force adds a tally to what is played for, so its own is signed.
    twin = text.replace("t = t + ", "t = t - ").replace("for -t", "for t") if is_low else text
    value = played_out(twin, tally="t").value()
    for precision in ("fractions", "decimals"):
        (found,) = count_mechanic(read(text), [{}], default_meter(), None, precision)
        assert abs(Fraction(found.value) - value) <= (found.error_bound or 0)
        assert abs(Fraction(found.mean()) - abs(value)) <= (found.error_bound or 0)


@pytest.mark.parametrize(
    "text",
    [
        "p = 2d3!; min(count(p, >= 2) - count(p, 1), 3)",
        "p = 2d4!; min(count(p, >= 3), 4) * 10 + count(p, 1)",
        "p = 2d3! + d2; min(count(p), 5) * 10 + min(p, 9)",
        "p = 2d3!; lowest(p, 3) * 10 + sets(p, 2)",
        "p = (d2)d3!; min(count(p, >= 2), 4) > count(p, 1)",
        "p = d3!; t = 0; for f in 1..3 do t = t + min(count(p, f), 2) * f end; t",
        "p = d3!; c = choose(1, 3); min(count(p, c), 3)",
        "y = d4!; q = d2; reroll q; y + q == 3",
        "x = d3!; if x > 2 then 3 else x",
        "x = 1; n = 2; while n > 0 do n = n - d2; x = x + max(d3!, d4!) end; x >= 4",
        "a = 3; n = 2; while n > 0 do a = a + (d3! > d4!); n = n - d2 end; a",
    ],
)
def test_exploding_dice_match_the_brute_force_as_deep_as_that_goes(text):
    (ours,), expected = counted(text), played_out(text).chances()
    assert max(abs(ours.get(n, 0) - expected.get(n, 0)) for n in ours | expected) < 1e-4


def test_the_player_may_be_after_a_score_of_the_result():
    text = "t = 0; repeat 3 do c = choose(0, 1); t = t + (if c == 1 then d3 - 1 else 1) end; t"
    check(text, score=lambda result: int(result >= 5))


@pytest.mark.parametrize(
    "text",
    [
        "bag = deck{1, 2}; t = 0; repeat d3 do t = t + draw(1, bag) end; t",
        "a = d2; c = choose(2..a); c",
        "p = 2d2; q = pick(1..2, p); q = pick(1, p); q",
        "a = 1; while a > 0 do opponent: c = choose(0, 1); a = max(c, d2 - 1) end; a",
    ],
)
def test_both_find_a_fault_that_only_some_play_reaches(text):
    with pytest.raises(FaultError):
        played_out(text)
    with pytest.raises(InputError):
        counted(text)


def test_the_value_of_a_play_leaves_out_only_what_has_been_added_up():
    text = "t = d6; a = d2; c = choose(0, 1); t + (if c == 1 then a * d3 else 3)"
    _, (plays,) = best_plays(read(text), {}, default_meter())
    assert plays.situation == {"a": [1, 2]}
    assert (plays.best, plays.value, plays.margin) == ([0, 1], [3, 4], [1, 1])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (
            "left = 1; turns = 0\n"
            "while left > 0 do step = choose(1, 2); left = left - (d6 > 2 * step)\n"
            "turns = turns + 1 end\nplay for -turns; turns",
            [Fraction(-3, 2)],
        ),
        (
            "t = d6; a = d2; if a > 0 do b = choose(1, a); t = t + 10 * a + b end; t + 100",
            [111, 122],
        ),
    ],
)
def test_a_plays_value_has_all_that_is_added_after_it_and_nothing_from_before(text, values):
    (plays,) = best_plays(read(text), {}, default_meter())[1]
    assert plays.value == values
