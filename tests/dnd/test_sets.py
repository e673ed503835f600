from collections import Counter

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.dice.budget import Budget
from oddsbook.dice.distribution import Distribution
from oddsbook.dice.questions import roll
from oddsbook.dnd import rules
from oddsbook.dnd.arrays import check_listable, list_arrays
from oddsbook.dnd.rules import Method
from oddsbook.dnd.sets import ScoreSets
from oddsbook.errors import InputError, TooLargeError
from tests.dnd.brute_force import chances, sets_that_stand, stands, tally

# Each has three or four results. The last counts past 64 bits.
SMALL_ROLLS = ["2d2+7", "1d4rr2+10", "2d3kh1-2", "1d4ro1+12", "14d3kl1+8"]


@st.composite
def set_rules(draw, results):
    scores = st.integers(min(results) - 1, max(results) + 1)
    totals = st.none() | st.integers(6 * min(results), 6 * max(results))
    modifiers = st.integers(3 * min(results) - 33, 3 * max(results) - 30)
    counts = st.builds("{}x{}".format, st.integers(1, 6), scores)
    return {
        "min_total": draw(totals),
        "max_total": draw(st.none() | totals),
        "min_modifier_sum": draw(st.none() | modifiers),
        "at_least": tuple(draw(st.lists(counts, max_size=2))),
    }


@settings(max_examples=80, deadline=None)
@given(st.data(), st.sampled_from(SMALL_ROLLS))
def test_generated_methods_match_a_list_of_every_roll(data, score):
    results = dict(roll(score))
    min_score = data.draw(st.none() | st.sampled_from(list(results)))
    rolls = data.draw(st.integers(6, 6 if len(results) > 3 else 8))
    method = Method(score, min_score, rolls, **data.draw(set_rules(results)))
    sets = sets_that_stand(results, method)
    if not sets:
        with pytest.raises(InputError, match=r"for ever|never end"):
            ScoreSets(method)
        return

    odds, out_of = ScoreSets(method), sum(sets.values())
    arrays = list_arrays(odds)
    listed = dict(zip(map(tuple, arrays.scores.T.tolist()), arrays.ways.tolist(), strict=True))
    assert chances(listed) == chances(sets)
    assert list(listed) == sorted(listed)
    assert sum(listed.values()) == odds.out_of
    assert odds.totals() == tally(listed, sum)
    assert arrays.score_sums() == [
        sum(scores[rank] * ways for scores, ways in listed.items()) for rank in range(6)
    ]
    each_score = sum((tally(sets, lambda s, r=rank: s[r]) for rank in range(6)), Counter())
    assert chances(odds.scores()) == chances(each_score)

    question = Method(score, **data.draw(set_rules(results)))
    passing = sum(ways for scores, ways in sets.items() if stands(scores, question))
    assert odds.chance(question.set_rule).ways * out_of == passing * odds.out_of


@pytest.mark.parametrize(("rolled", "sides", "kept"), [(24, 6, 18), (10, 20, 3), (1, 100, 1)])
def test_conditions_on_wide_expressions_match_icepool(rolled, sides, kept):
    score = icepool.d(sides).highest(rolled, kept)
    high = score.quantile_high(70)
    total = 6 * score.median_high()
    # A high score carries a mark that outweighs any total.
    marked = 6 @ score.map(lambda value: value + 1000 * (value >= high))
    expected = sum(ways for both, ways in marked.items() if both >= 2000 and both % 1000 > total)
    odds = ScoreSets(Method(f"{rolled}d{sides}kh{kept}"))
    ways = odds.chance(rules.total_above(total) & rules.at_least(f"2x{high}")).ways
    assert ways * marked.denominator() == expected * odds.out_of


def test_a_wide_method_with_dropped_scores_matches_icepool():
    odds, pool = ScoreSets(Method("1d40", rolls=8)), icepool.d(40).pool(8)
    assert odds.totals() == dict(pool.highest(6).sum().items())
    any_kept = icepool.Die([pool[rank] for rank in range(2, 8)])
    assert chances(odds.scores()) == chances(dict(any_kept.items()))


@pytest.mark.parametrize(
    "method",
    [
        Method("3d6", min_score=19),
        Method("3d6", min_total=109),
        Method("3d6", at_least=("1x19",)),
        Method("3d6", min_modifier_sum=25),
        Method("3d6", max_total=32, at_least=("1x18",)),
        Method("1d3rr2", min_total=7, max_total=7),
    ],
)
def test_a_method_that_would_never_end_is_refused(method):
    with pytest.raises(InputError, match=r"for ever|never end"):
        ScoreSets(method)


def test_a_wide_method_with_every_kind_of_rule_is_within_the_budget():
    method = Method("3d60kh1", rolls=12, min_modifier_sum=100, at_least=("1x59", "3x50"))
    sets = ScoreSets(method, Budget(seconds=5))
    assert Distribution(sets.totals()).mean == 6 * Distribution(sets.scores()).mean


def test_a_method_past_the_budget_is_refused_and_a_larger_budget_answers_it():
    method = Method("1d101", rolls=7)
    assert sum(ScoreSets(method).totals().values()) == 101**7
    with pytest.raises(TooLargeError):
        ScoreSets(method, Budget(seconds=0.001)).totals()


@pytest.mark.parametrize(
    ("inside", "outside", "limit"),
    [("1d31", "1d32", "31 different scores"), ("10d6kh6", "11d6kh6", "digits")],
)
def test_limits_on_arrays_hold_from_both_sides(inside, outside, limit):
    check_listable(ScoreSets(Method(inside)))
    with pytest.raises(InputError, match=limit):
        check_listable(ScoreSets(Method(outside)))
