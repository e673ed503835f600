import tracemalloc

import pytest

from oddsbook.buttonmen.endgame import plan as planning
from oddsbook.buttonmen.endgame import solver, work
from oddsbook.buttonmen.endgame.board import ME
from oddsbook.buttonmen.endgame.position import read_side, set_up
from oddsbook.errors import InputError


def plan(mine, theirs, lead=0):
    return planning.plan(set_up(read_side(mine), read_side(theirs), lead), [ME])


@pytest.mark.parametrize(
    "position",
    [
        ("(99):1 (98):2 (97):3", "(96):11 (95):2 (94):3"),
        ("(20):1 (19):2 (18):3 (17):4", "(20):11 (16):2 (19):3 (13):5"),
        ("st(30):5 st(29):4", "st(28):10 qt(30):3"),
        ("nstz(30):5 pqt(30):4", "nstz(30):10 pqt(30):3"),
        ("t(6):3 s(8):1 (12):5", "t(4):4 s(10):2 (20):7"),
    ],
)
def test_the_stated_reach_is_within_the_limits(position):
    assert plan(*position).rest


@pytest.mark.parametrize(
    "position",
    [
        ("(20):3 (20):1 (20):5 (20):9 (20):14", "(20):4 (20):2 (20):7 (20):4 (20):11"),
        ("t(20):3 t(20):1 t(20):5", "t(20):4 t(20):2 t(20):7"),
        ("t(99):3 t(99):1", "t(99):4 t(99):2"),
        ("t(60):3 t(59):1", "t(58):4 t(57):2"),
        ("st(40):3 st(39):1", "qt(38):4 st(37):2"),
    ],
)
def test_too_large_a_position_is_refused_by_the_plan(position):
    with pytest.raises(InputError, match="past the limit"):
        plan(*position)


@pytest.mark.parametrize("last", ["(2):1 (4):3", "t(4):3", "n(4):3"])
def test_planning_gives_up_early_on_more_than_a_plain_round(last, monkeypatch):
    monkeypatch.setattr(planning, "MAX_MOVES", 1000)
    with pytest.raises(InputError, match=" 1,000 moves"):
        plan(f"(2):1 (3):2 (2):2 (3):1 {last}", "(2):1 (3):2 (2):2 (3):1 (4):3")


def test_a_score_that_decides_the_round_ends_the_search():
    five = "(20):3 (20):1 (20):5 (20):9 (20):14"
    assert not any(step.turns for step in plan(five, five, 150.5).rest)


def test_memory_is_guarded_even_if_the_plan_guessed_short(monkeypatch):
    planned = plan("st(8):3 st(7):1", "st(8):4 st(6):2")
    monkeypatch.setattr(work, "MAX_BYTES", 100_000)
    with pytest.raises(InputError, match="memory"):
        solver.solve(planned)


@pytest.mark.parametrize(
    "position",
    [("(40):1 (40):2 (40):3", "(40):11 (40):2 (40):3"), ("t(12):3 t(12):1", "t(12):4 st(12):2")],
)
def test_the_estimate_of_memory_is_above_the_peak_and_of_its_order(position):
    planned = plan(*position)
    tracemalloc.start()
    try:
        solver.solve(planned)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < planned.estimate.kept + planned.estimate.borrowed < 10 * peak
