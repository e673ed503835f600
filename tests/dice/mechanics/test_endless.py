"""Loops with no cut-off and exploding rolls with names, against closed forms and deep cut-offs."""

from fractions import Fraction

import pytest

from oddsbook import roll


def test_gamblers_ruin_is_solved_exactly():
    text = "m = 12; while m > 0 and m < 40 do m = m + (if d38 <= 18 then 1 else -1) end; m == 40"
    odds = Fraction(20, 18)
    assert roll(text).chance(1) == (odds**12 - 1) / (odds**40 - 1)


def test_a_fair_walk_lasts_the_product_of_its_distances():
    passes = roll("m = 3; n = 0; while m > 0 and m < 8 do m = m + d{-1,1}; n = n + 1 end; n")
    assert (passes.mean, passes.chance(3), passes.chance(4)) == (15, Fraction(1, 8), 0)


def test_the_wait_for_three_sixes_in_a_row():
    wait = roll("s = 0; n = 0; while s < 3 do s = if d6 == 6 then s + 1 else 0; n = n + 1 end; n")
    assert wait.mean == 6 + 36 + 216
    assert [wait.chance(n) * 6**4 for n in (2, 3, 4)] == [0, 6, 5]


def test_collecting_every_face_takes_the_harmonic_sum():
    rolls = roll("have = 0; n = 0; while have < 6 do have = have + (d6 > have); n = n + 1 end; n")
    assert rolls.mean == 6 * sum(Fraction(1, k) for k in range(1, 7))


@pytest.mark.parametrize(
    "step",
    [
        "x = x + d3 - 2; n = n + d2",
        "x = if d3 == 1 then 1 else x + d2; n = n + (x == 1) * 3 + 1",
        "r = d4; x = x + (r == 4); n = n + r; require r != 3 or x > 1",
    ],
)
def test_an_endless_count_agrees_with_one_that_is_capped(step):
    """Once capped inside the loop, the count is part of the state and takes another path."""
    loop = "x = 1; n = 0; while x > 0 and x < 4 do {} end; min(n, 9) * 10 + x"
    assert roll(loop.format(step)) == roll(loop.format(f"{step}; n = min(n, 9)"))


def test_a_count_may_lose_on_its_way_and_gain_without_end():
    again = """pool = 3; hits = 0
    while pool > 0 do
      p = (pool)d10; hits = hits + count(p, >= 8) - count(p, 1); pool = count(p, 10)
    end
    hits"""
    one_die = "n = 0; while d10 == 1 do n = n + 1 end; n + d{-1, 0: 6, 1: 2}"
    assert roll(again) == roll(one_die).repeated(3)


def test_a_count_may_fall_without_end():
    left = roll("gold = 10; while d4 > 1 do gold = gold - 2 end; gold")
    assert (left.mean, left.at_least(8)) == (4, Fraction(7, 16))


def test_an_endless_count_may_be_read_many_times():
    text = """n = 1; while d2 == 1 do n = n + 1 end
    if n < 3 then "soon" else if n < 30 then "late" else "ages" """
    assert roll(text).chance("ages") == Fraction(1, 2**29)


@pytest.mark.parametrize(
    "result",
    [
        "(a == 1) + (a >= 25) + 2 * (max(a, b) > 9)",
        "min(a + b, 14) * (a < 7)",
        "min((a - 2) / 4, 3) + (b - 1 == 0) - (a * 2 > d8)",
        "count(2d10, < a) + (a != 12)",
        "if -a > -3 then min(b, 5) else max(3 - b, 0)",
    ],
)
def test_named_exploding_rolls_agree_with_ones_capped_far_out(result):
    assert roll(f"a = d4!; b = d6!; {result}") == roll(
        f"a = min(d4!, 60); b = min(d6!, 60); {result}"
    )


def test_exploding_rolls_that_are_read_once_stay_whole():
    assert roll("a = d8!; b = d6!; a > b").chance(1) == (roll("d8!") > roll("d6!"))
    assert roll("if d2 == 1 then d6! else 0").mean == Fraction(21, 10)


def test_a_named_difference_of_exploding_rolls_has_three_results():
    result = roll(
        'lead = d8! - d6!; if lead > 0 then "win" else if lead == 0 then "tie" else "loss"'
    )
    assert tuple(map(result.chance, result)) == roll("d8!").versus(roll("d6!"))


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("t = 0; while d2 == 1 do repeat d2 do t = t + 1 end end; min(t, 2)", Fraction(7, 8)),
        ("x = d6!; require x < 10; x", Fraction(38, 11)),
        ("x = d3!; y = max(d2!, d3!); repeat 2 do x = x + y / 2 end; min(x, 4)", Fraction(65, 18)),
    ],
)
def test_a_bound_is_seen_through_an_inner_loop_or_a_requirement(text, mean):
    assert roll(text).mean == mean


@pytest.mark.parametrize(("pool", "plain"), [("3d4!!", "3d4!!kh2"), ("3d4!", "3d4!kh2")])
def test_a_keep_from_a_named_exploding_pool_is_the_plain_roll(pool, plain):
    assert roll(f"p = {pool}; highest(p, 2)") == roll(plain)
