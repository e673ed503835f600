"""Each pass by itself, from a small program to another, and the printer that shows them."""

from math import inf
from textwrap import dedent

import pytest

from oddsbook.dice.mechanics import planning
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.counting import explain
from oddsbook.dice.mechanics.passes import loops
from oddsbook.dice.mechanics.passes.bounds import Bounds
from oddsbook.dice.mechanics.passes.dealing import dealt
from oddsbook.dice.mechanics.passes.deferring import deferred
from oddsbook.dice.mechanics.passes.faces import faces_of_pools
from oddsbook.dice.mechanics.passes.fusing import fused
from oddsbook.dice.mechanics.passes.liveness import Liveness, without_dead_code
from oddsbook.dice.mechanics.passes.scheduling import scheduled
from oddsbook.dice.mechanics.passes.simplifying import simplified
from oddsbook.dice.mechanics.printing import printed
from oddsbook.dice.mechanics.rolls import Roller
from oddsbook.dice.polynomials import default_meter
from tests.dice.mechanics.comparing import counted, read


def lowered(text):
    return read(text).program.block


def simple(text, **constants):
    return without_dead_code(simplified(without_dead_code(lowered(text)), constants))


def bounds(block):
    return Bounds(block, {}, 0, Roller(default_meter()))


def all_of(kind, block):
    return [one for one in ir.statements_in(block) if isinstance(one, kind)]


def rolls(block):
    return [
        line.partition("sample ")[2] for line in printed(block).splitlines() if "sample" in line
    ]


def test_the_printer_indents_blocks_and_numbers_the_names_of_one_stem():
    text = "hp = 5; while hp > 0 do hp = hp - d6 end; hp"
    assert printed(lowered(text)) == dedent("""\
        hp = 5
        going, hp2 = while from hp > 0, hp
          roll = sample d6
          hp3 = hp2 - roll
          give hp3 > 0, hp3
        give hp2""")


def test_the_printer_shows_labels_both_branches_and_who_chooses():
    text = 'if d2 == 1 do opponent: c = choose("x", "y") else c = "x" end; c == "y"'
    lines = explain(read(text), {}, default_meter()).splitlines()
    assert "opponent: choose" in lines[2]
    assert lines[-4:] == ["else", '  give "x"', 'result = c == "y"', "give result"]


def test_the_printer_brackets_what_binds_more_loosely():
    assert "= (a + b) * (a % 3)" in printed(lowered("a = d6; b = d8; (a + b) * (a % 3)"))


def test_dead_code_goes_even_from_a_loop_but_a_requirement_stays():
    text = "a = d6; b = d8; c = d10; repeat 3 do a = a + d4; b = b + d12 end; require c > 2; a"
    assert rolls(without_dead_code(lowered(text))) == ["d6", "d10", "d4"]


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        ("n + 2 * m + (if a > 3 then 5 else 0)", {"n": 1, "m": 2, "a": None}),
        ("t = n; while d2 == 1 do t = t + 1 end; -t", {"n": -1}),
        ("t = n; while d2 == 1 do t = t * 2 end; t", {"n": None}),
        ("if d2 == 1 then n else 2 * n", {"n": None}),
    ],
)
def test_liveness_finds_how_often_a_name_is_only_added(text, needs):
    assert Liveness(lowered(text), {"result": 1}).needs == needs


def test_simplifying_folds_constants_and_unrolls_a_for():
    text = "t = 0; for x in 1..n do t = t + x * x end; if t > 10 then t else d6"
    assert printed(simple(text, n=3)) == "give 14"


def test_simplifying_hoists_arithmetic_but_no_roll_and_nothing_that_can_fail():
    block = simple("a = d6; t = 0; repeat 3 do b = a * 3; t = t + b + 6 / a + d4 end; t")
    outside, _, inside = printed(block).partition("repeat")
    assert [("*" in part, "refused" in part, "d4" in part) for part in (outside, inside)] == [
        (True, False, False),
        (False, True, True),
    ]


@pytest.mark.parametrize(
    ("text", "is_fused"),
    [
        ("p = 30d10; count(p, >= 6) - count(p, 1)", True),
        ("p = 5d6 + 5d8; highest(only(p, >= 2), 2)", True),
        ("p = 30d10; count(p, >= 6) * count(p, 1)", False),
    ],
)
def test_fusing_leaves_no_pool_where_it_is_read_once(text, is_fused):
    assert ("pool(" not in printed(without_dead_code(fused(simple(text))))) == is_fused


@pytest.mark.parametrize(
    ("reading", "classes"),
    [
        ("count(p, >= 5) * count(p, 1)", [(1,), (2, 3, 4), (5, 6)]),
        ("count(p, {1, 6}) * count(p, 3)", [(1, 6), (2, 4, 5), (3,)]),
        ("count(highest(p, 2), {1, 6})", [(1,), (2, 3, 4, 5), (6,)]),
        ("largest_set(p)", [(face,) for face in range(1, 7)]),
    ],
)
def test_faces_that_nothing_tells_apart_are_one_class(reading, classes):
    block = simple(f"p = 20d6; {reading}")
    (faces,) = set(faces_of_pools(block, bounds(block)).values())
    assert sorted(faces.classes.values()) == classes


def test_dealing_samples_each_face_but_the_last_and_leaves_no_pool():
    block = simple("p = 3d3; largest_set(p)")
    block = dealt(block, bounds(block))
    assert [roll.partition("(")[0] for roll in rolls(block)] == ["deal{3}", "deal{2}"]
    assert not any(isinstance(name, ir.Pool) for one in block.statements for name in one.names)


def test_a_reroll_becomes_a_loop_that_picks_up_and_a_loop_that_rolls():
    block = simple("p = 2d2; reroll p; p")
    block = dealt(block, bounds(block))
    assert [loop.has_choice for loop in all_of(ir.While, block)] == [True, False]
    assert not all_of(ir.Reroll, block)


@pytest.mark.parametrize(
    ("text", "interval"),
    [
        ("a = d6; b = d4; a * b - 2", (-1, 22)),
        ("a = d6!; a + 1", (2, inf)),
        ("t = 0; while d2 == 1 do t = t - d6 end; t", (-inf, 0)),
        ("t = 0; while d2 == 1 do t = min(t + d6, 20) end; t", (0, 20)),
    ],
)
def test_bounds_hold_every_value(text, interval):
    block = simple(text)
    assert bounds(block).of(block.results[0]) == interval


@pytest.mark.parametrize(("step", "loops_left"), [("t + d6", 0), ("max(t, d6)", 1)])
def test_a_repeat_that_only_adds_becomes_a_power(step, loops_left):
    block = loops.with_loops_settled(simple(f"t = 0; repeat 50 do t = {step} end; t"), False)
    assert len(all_of(ir.Repeat, block)) == loops_left


@pytest.mark.parametrize(("test", "rewarded"), [("d6 > 1", 1), ("d6 > n", 0)])
def test_a_counter_that_the_loop_does_not_read_becomes_a_reward(test, rewarded):
    block = loops.with_loops_settled(simple(f"n = 0; while {test} do n = n + 1 end; n"), False)
    assert len(all_of(ir.RewardedWhile, block)) == rewarded


def test_a_situation_has_the_passes_left_and_no_running_total():
    text = "a = d6; t = 0; repeat 2 do c = choose(0, 1); t = t + c * (a > 3) end; t"
    block = loops.with_choices_in_whiles(without_dead_code(lowered(text)))
    (choose,) = all_of(ir.Choose, loops.with_situations(block, {"result": 1}))
    assert choose.choice.situation == ("a", "repeats_left")


def test_deferring_adds_independent_rolls_as_one():
    block = simple("a = 500d6; b = 500d8; a + b")
    assert printed(deferred(block, bounds(block), True)) == "give 500d6 + 500d8"


def test_deferring_clamps_an_endless_roll_where_its_totals_become_alike():
    block = simple("a = d6!; (a == 1) + (a >= 8)")
    (roll,) = all_of(ir.Sample, deferred(block, bounds(block), True))
    assert roll.within == (0, 9)


def test_scheduling_folds_two_dice_before_it_rolls_the_third():
    block = scheduled(simple("a = d4; b = d6; c = d8; require max(a, b, c) >= 5; a + b + c"))
    first, second, third = all_of(ir.Sample, block)
    later = ir.Block(block.statements[block.statements.index(third) :], block.results)
    assert later.reads.keys().isdisjoint([first.name, second.name])


def test_scheduling_moves_no_roll_past_a_choice():
    lines = printed(scheduled(simple("a = d4; c = choose(1, 2); b = d6; (b == c) + (a == c)")))
    assert lines.index("d4") < lines.index("choose") < lines.index("d6")


@pytest.mark.parametrize("name", ["fused", "scheduled"])
def test_a_pass_that_is_only_for_speed_changes_no_answer(name, monkeypatch):
    text = "p = 4d3; q = 2d4; a = d3; require a + q > 3; highest(p, 2) * a + count(q, >= a)"
    expected = counted(text)
    monkeypatch.setattr(planning, name, lambda block: block)
    assert counted(text) == expected
