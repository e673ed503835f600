from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.buttonmen.exact import best_play
from oddsbook.buttonmen.notation.positions import read_side
from oddsbook.buttonmen.questions import best_move
from oddsbook.dice import long_integers
from oddsbook.dice.chains import linear
from tests.buttonmen.exact import brute_force
from tests.reference import cases


def solve(mine, theirs, lead=0):
    return list(best_move.solve(mine, theirs, lead, solver="exact"))


def values(*position):
    return {row.move: row.chance for row in solve(*position)}


def assert_matches_brute_force(mine, theirs, lead):
    here, search = brute_force.position(mine, theirs, lead), brute_force.Search()
    expected = {}
    for (kind, by, on), move_odds in search.moves(here).items():
        by, on = (sorted(str(dice[i]) for i in at) for dice, at in ((here[0], by), (here[1], on)))
        verb = {"trip": "trips", "skill": "take"}.get(kind, "takes")
        expected[f"{kind}: {' + '.join(by)} {verb} {' + '.join(on)}"] = move_odds
    found = [(row.move, (row.win, row.draw)) for row in solve(mine, theirs, lead)]
    assert dict(found) == (expected or {"pass": search.odds(here)})
    merits = [brute_force.merit(move_odds) for _, move_odds in found]
    assert merits == sorted(merits, reverse=True)


def test_the_first_puzzle():
    assert list(values("(10):10", "t(6):4 (8):6", 0).items()) == [
        ("power: (10):10 takes t(6):4", Fraction(2, 5)),
        ("power: (10):10 takes (8):6", Fraction(39, 100)),
    ]


def test_the_second_puzzle():
    assert list(values("t(6):6 (12):8", "(6):5 (20):20", -1).items()) == [
        ("trip: t(6):6 trips (20):20", Fraction(281899, 864000)),
        ("power: t(6):6 takes (6):5", Fraction(101, 320)),
        ("power: (12):8 takes (6):5", Fraction(349, 1200)),
        ("trip: t(6):6 trips (6):5", Fraction(389, 1920)),
    ]


@pytest.mark.parametrize(
    ("mine", "theirs", "value"),
    [
        ("t(4):2", "q(8):7", Fraction(5, 11)),
        ("t(2):1", "s(20):20", 1),
        ("t(2):1", "s(99,99):198", 1),  # one trip in 19,602 succeeds, and it is never in danger
    ],
)
def test_recurring_positions_are_exact(mine, theirs, value):
    assert list(values(mine, theirs).values()) == [value]


def test_values_match_the_reference_cases():
    for case in cases("bm_endgames"):
        mine, theirs = (
            " ".join(f"{die['recipe']}:{die['value']}" for die in case[side])
            for side in ("mover", "opponent")
        )
        best = next(iter(values(mine, theirs, case["lead"]).values()))
        assert best == Fraction(case["win_plus_half_draw"]), case


@st.composite
def dice(draw, skills, bodies):
    letters = "".join(sorted(draw(st.sets(st.sampled_from(skills), max_size=2))))
    body = draw(st.sampled_from(bodies))
    sides = brute_force.read(f"({body})")[0].sides
    value, _ = draw(st.sampled_from(brute_force.rolls(sides)))
    return f"{letters}({body}):{value}"


def hands(skills, bodies, most):
    return st.lists(dice(skills, bodies), min_size=1, max_size=most).map(" ".join)


LEADS = st.integers(-12, 12).map(lambda halves: halves / 2)
WITHOUT_TRIPS = hands("sqzdpnw", ["2", "3", "4", "1", "0", "1,2", "2,2"], 3)
WITH_TRIPS = hands("tsqpnz", ["2", "3", "4", "1", "0", "2,2"], 2).map(
    lambda hand: " ".join(map(str, read_side(f"t{hand}")))
)


@given(WITHOUT_TRIPS, WITHOUT_TRIPS, LEADS)
def test_the_usual_skills_match_the_brute_force(mine, theirs, lead):
    assert_matches_brute_force(mine, theirs, lead)


@settings(max_examples=30)
@given(WITH_TRIPS, WITH_TRIPS, LEADS)
def test_trips_on_both_sides_match_the_brute_force(mine, theirs, lead):
    assert_matches_brute_force(mine, theirs, lead)


RECURRING = [
    ("st(3):3 t(2):1", "st(4):4 qt(3):1", 0),
    ("nt(2):1 st(3):3", "st(2):2 pt(3):2", 0),
    ("t(2):1 s(3):3 (2):1", "s(4):4 q(3):3", -1.5),
    ("st(2,2):4", "st(4):1 s(3):2", 1.5),
]


@pytest.mark.parametrize("position", RECURRING)
def test_a_poor_first_guess_changes_no_answer(position, monkeypatch):
    monkeypatch.setattr(best_play, "MAX_SWEEPS", 1)
    assert_matches_brute_force(*position)


def test_python_integers_give_the_same_answers_as_int64(monkeypatch):
    position = "t(4):1 (2,3):4 z(4):3", "s(4):2 n(6):6", 0
    expected = solve(*position)
    monkeypatch.setattr(long_integers, "INT64_MAX", 15)
    assert solve(*position) == expected


def test_between_moves_of_equal_value_a_side_plays_to_win():
    position = "(6):3 n(2):1", "(4):1 s(4):1", 3
    first, second, *_ = solve(*position)
    assert first.chance == second.chance
    assert first.win > second.win
    assert_matches_brute_force(*position)


def test_the_order_of_the_dice_changes_no_chance():
    one = solve("t(4):3 s(6):2 (6):6", "q(8):5 p(4):2", 0)
    other = solve("(6):6 t(4):3 s(6):2", "p(4):2 q(8):5", 0)
    assert set(one) == set(other)


def test_one_capture_by_power_skill_and_speed_is_one_move():
    assert list(values("z(6):3", "(4):3")) == ["power: z(6):3 takes (4):3"]


def test_like_dice_make_one_move():
    assert list(values("(6):3 (6):3", "(4):2 (4):2")) == ["power: (6):3 takes (4):2"]


def test_a_forced_pass_is_one_row():
    assert values("(6):1", "(8):8", 0) == {"pass": 0}


@pytest.mark.parametrize(("lead", "value"), [(0.5, 1), (0, Fraction(1, 2)), (-0.5, 0)])
def test_the_score_stands_when_nobody_can_attack_or_a_side_has_no_dice(lead, value):
    assert values("d(6):1", "(8):8", lead) == {"pass": value}
    assert values("", "(8):8", lead) == values("(8):8", " ", lead) == {"round over": value}


def test_a_die_with_one_face_needs_no_value():
    assert values("(0) (1)", "d(1)", -1) == {"skill: (0):0 + (1):1 take d(1):1": 1}


def test_long_division_gives_the_same_answers_as_elimination(monkeypatch):
    position = "st(5):5 t(4):1", "st(6):4 qt(3):1", 0
    expected = solve(*position)
    monkeypatch.setattr(linear, "_LARGEST_ELIMINATED", 1)
    assert solve(*position) == expected
