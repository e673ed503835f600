"""What a job promises apart from its value: its cost, its bits, and its manners."""

import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from fractions import Fraction
from math import inf

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.buttonmen.decimal import Round, estimate_moves, filler, plan_moves, schedule
from oddsbook.buttonmen.decimal import position as decimal_position
from oddsbook.buttonmen.decimal.fixed_point import ONE, rounding_of_a_mean, weights
from oddsbook.buttonmen.rules.legal import legal_moves
from oddsbook.dice.budget import Budget, rounded_up
from oddsbook.errors import TooLargeError
from tests.buttonmen.rules.printed import dice, position

MATCHUP = dice("(4) t(6) (8) (10)"), dice("(4) (6) s(8) (12)")


@given(st.lists(st.tuples(st.integers(1, 10**6), st.integers(0, ONE)), min_size=1, max_size=30))
def test_a_mean_by_weights_is_within_its_stated_rounding(terms):
    ways, values = zip(*terms, strict=True)
    total = sum(weight * value for weight, value in zip(weights(ways), values, strict=True))
    exact = Fraction(sum(count * value for count, value in terms), sum(ways))
    assert sum(weights(ways)) == ONE
    assert abs((total + ONE // 2) // ONE - exact) / ONE <= rounding_of_a_mean(len(terms))


def test_every_machine_and_number_of_threads_gets_the_same_bits():
    """If this value has to change by more than its error bound, so must METHOD_VERSION."""
    job = Round(*MATCHUP)
    assert {float.hex(job.solve(threads=count)) for count in (1, 3)} == {"0x1.fb8ac4642a3ccp-2"}


def test_jobs_can_run_side_by_side_and_leave_no_thread_behind():
    sides = [dice(f"(4) (6) ({size})") for size in (7, 8, 9, 10)]

    def solve(mine):
        return Round(mine, MATCHUP[1][1:]).solve()

    before = set(threading.enumerate())
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(solve, sides))
    assert together == [*map(solve, sides)]
    assert set(threading.enumerate()) <= before


def test_a_position_with_too_little_memory_fills_some_tables_twice(monkeypatch):
    monkeypatch.setattr(filler, "LARGE", 0)
    start = position("(3):1 (4):4 (5):2 (6):3 (7):7", "(2):2 (4):3 (5):1 (6):5", 0)
    roomy = plan_moves(start, legal_moves(start), Budget(gigabytes=0.22))
    tables = max(filling.held for filling in roomy._fillings)
    budget = Budget(gigabytes=(roomy.memory - tables / 8) / 1e9)
    tight = plan_moves(start, legal_moves(start), budget)
    assert tight.steps > roomy.steps
    assert tight.solve() == roomy.solve()


@pytest.mark.parametrize(
    ("limit", "tight"), [("gigabytes", {"gigabytes": 0.2}), ("seconds", {"seconds": 0.03})]
)
def test_a_refusal_gives_a_figure_that_is_enough(limit, tight):
    sides = dice("(4) t(6) (10)"), dice("(6) s(8) (12)")
    with pytest.raises(TooLargeError) as refusal:
        Round(*sides, budget=Budget(**tight))
    assert refusal.value.limit == limit
    figure = float(re.search(r"needs about ([\d.]+)", str(refusal.value))[1])
    assert Round(*sides, budget=Budget(**{limit: figure})).solve(threads=1) > 0


def test_what_is_too_large_even_to_plan_is_refused_with_an_estimate(monkeypatch):
    monkeypatch.setattr(decimal_position, "_BRIEFLY", 0.1)
    huge = dice("(20) (24) (30) (40) (50) (60)")
    with pytest.raises(TooLargeError, match=r"this matchup needs .* GB of memory"):
        Round(huge, huge, budget=Budget(inf, 8))
    start = position(*[" ".join(f"({size}):{size % 7 + 1}" for size in range(91, 99))] * 2)
    with pytest.raises(TooLargeError, match=r"needs .* GB of memory"):
        plan_moves(start, legal_moves(start))


def test_an_opening_with_a_trip_die_on_each_side_fits_the_usual_budget():
    start = position("t(4):3 (6):2 (8):5 (10):7 (12):11", "t(4):1 (6):5 (8):3 (10):9 (12):4")
    job, forecast = plan_moves(start, legal_moves(start)), estimate_moves(start)
    assert job.steps < forecast.steps < 2 * job.steps
    assert job.memory < forecast.memory < 3 * job.memory


@st.composite
def openings(draw):
    """Large enough for their tables to matter beside the program itself."""
    skills = st.sampled_from(["", "", "", "t", "t", "s", "z", "n", "h"])
    die = st.builds("{}({}):{}".format, skills, st.sampled_from([4, 6, 10, 20]), st.integers(1, 4))
    return position(*(" ".join(draw(st.lists(die, min_size=n, max_size=n))) for n in (3, 3)))


@settings(max_examples=12)
@given(openings(), st.sampled_from([0.01, 0.3]), st.sampled_from([0.001, 0.201, 0.21]))
def test_one_refusal_names_enough_and_the_forecast_is_near_the_plan(start, seconds, gigabytes):
    budget = Budget(seconds, gigabytes)
    try:
        job = plan_moves(start, legal_moves(start), budget)
    except TooLargeError as refusal:
        named = (float(rounded_up(need)) for need in refusal.needs)
        job = plan_moves(start, legal_moves(start), Budget(*map(max, named, astuple(budget))))
    forecast = estimate_moves(start)
    assert job.steps < 2 * forecast.steps
    assert job.memory < 2 * forecast.memory


def test_a_refusal_of_a_plan_that_is_cut_short_names_enough(monkeypatch):
    start = position("t(4):3 (6):2 (8):5 (10):7", "t(4):1 (6):5 (8):3")
    monkeypatch.setattr(decimal_position, "_BRIEFLY", 0.01)
    with pytest.raises(TooLargeError) as refusal:
        plan_moves(start, legal_moves(start), Budget(seconds=0.001))
    assert plan_moves(start, legal_moves(start), Budget(*refusal.value.needs))


def test_stopping_a_loop_early_is_covered_by_the_bound(monkeypatch):
    monkeypatch.setattr(schedule, "LOOP_TOLERANCE", 5e-6)
    start = position("t(2):1", "s(20):20")
    [value] = plan_moves(start, legal_moves(start)).solve()
    assert 1e-6 < 1 - value <= value.error_bound


def test_progress_is_reported_and_an_interrupt_passes_through():
    def track(steps, label):
        yield from list(steps)[: len(steps) // 2]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Round(MATCHUP[0][:3], MATCHUP[1][:3]).solve(track)


def test_planning_does_not_import_numba():
    program = """
import sys
from oddsbook.buttonmen.decimal import Round, plan_moves
from oddsbook.buttonmen.rules.dice import Die
from oddsbook.buttonmen.rules.moves import Attack, Move
from oddsbook.buttonmen.rules.position import Position
assert Round([Die((4,))], [Die((6,))]).forecast.seconds > 0
start = Position([Die((4,), value=3)], [Die((6,), value=2)], 0)
assert plan_moves(start, [Move(Attack.POWER, (0,), (0,))]).steps > 0
assert not {"numba", "llvmlite", "scipy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
