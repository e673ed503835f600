"""The best plays, as rows and as a strategy card, and who is said to choose."""

import pickle
from fractions import Fraction
from functools import cache
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook import InputError, plays, roll_odds
from oddsbook.dice.questions.book import read_entries
from oddsbook.dice.questions.cards import Every, Span, card_of

PIG_TURN = """total = 0; move = "roll"
while move == "roll" do
  r = d6
  total = if r == 1 then 0 else total + r
  if r == 1 or total >= 40 do move = "hold" else move = choose("roll", "hold") end
end
total"""
ONE_REROLL = "p = d6; reroll p; p"


@cache
def rolling_on(total):
    return sum(
        max(total + r, rolling_on(total + r) if total + r < 40 else 0) for r in range(2, 7)
    ) / Fraction(6)


def test_each_row_has_the_value_and_the_margin_of_a_brute_force():
    rows = plays(PIG_TURN)
    assert [row.situation["total"] for row in rows] == list(range(2, 40))
    for row in rows:
        total = row.situation["total"]
        assert row.value == max(total, rolling_on(total))
        assert row.margin == abs(total - rolling_on(total))
        assert row.best == ("roll" if rolling_on(total) >= total else "hold")


def test_a_turn_of_pig_reads_as_one_sentence_and_names_its_tie():
    said = str(plays(PIG_TURN))
    assert "roll up to 20, then hold." in said
    assert '"hold" is just as good at total = 20.' in said


def test_the_columns_are_those_of_a_table_of_plays():
    answer = plays("a = d(s); b = choose(a, 3); b", values={"s": [4, 6]}, at={"A": 4})
    first = {"s": 4, "choice": "b", "player": "you", "a": 4, "best": 4, "next_best": 3}
    assert next(answer.records()).items() >= (first | {"value": 4, "margin": 1}).items()
    assert answer.to_polars().columns[:3] == ["s", "choice", "player"]
    assert answer.to_polars().columns[-4:] == ["best", "next_best", "value", "margin"]
    assert list(pickle.loads(pickle.dumps(answer)).records()) == list(answer.records())


def test_a_name_that_a_column_has_is_told_apart_from_it():
    [row] = plays("best = d6; b = choose(best, 3); b", at={"best": 1}).records()
    assert (row["best_now"], row["best"]) == (1, 3)


@pytest.mark.parametrize("hand", ["6,1,5,2,6", "1 2 5 6 6", "{1, 2, 5, 6, 6}", [6, 6, 5, 2, 1]])
def test_a_hand_is_told_what_to_keep_at_each_reroll(hand):
    answer = plays("p = 5d6; reroll p; reroll p; largest_set(p) == 5", at={"p": hand})
    assert [(row.choice_number, row.best) for row in answer] == [(1, (6, 6)), (2, (6, 6))]
    assert answer[1].value == Fraction(1, 216)


def test_dice_that_are_kept_by_their_faces_alone_take_one_line():
    assert "Always keep every 4, 5 and 6." in str(plays("p = 4d6; reroll p; p"))
    assert "Always keep every die from 11 to 20." in str(plays("p = d20; reroll p; p"))


@pytest.mark.parametrize(
    ("text", "asked", "cause"),
    [
        (PIG_TURN, {"at": {"totl": 3}}, "did you mean total"),
        (PIG_TURN, {"at": {"total": 1}}, "no play reaches a choice with total = 1"),
        (PIG_TURN, {"at": {"total": "2..5"}}, "one value for a name"),
        ("p = d(s); reroll p; p", {"values": {"s": 6}, "at": {"s": 4}}, "is a parameter|no play"),
        ("2d6", {}, "has no plays"),
        ("p = d6; reroll p; play for -p; p", {"at_least": 3}, "says to play for -p"),
        (ONE_REROLL, {"versus": ONE_REROLL}, "both sides have choices"),
    ],
)
def test_a_refusal_names_its_cause(text, asked, cause):
    with pytest.raises(InputError, match=cause):
        plays(text, **asked)


def test_each_side_of_a_contest_plays_to_be_higher():
    # Only a 6 beats a 5, so the 4 and the 5 that are kept for the mean are rerolled.
    assert roll_odds(ONE_REROLL, versus="5")[0].higher == Fraction(11, 36)
    assert roll_odds("5", versus=ONE_REROLL)[0].lower == Fraction(11, 36)
    assert plays(ONE_REROLL, versus="5", at={"p": 5})[0].best == ()
    fixed = "p = d6; reroll p; play for p; p"
    higher = [Fraction(n, 12) for n in (0, 1, 2, 3, 6, 9)]
    best = sum(max(chance, sum(higher) / 6) for chance in higher) / 6
    assert roll_odds(ONE_REROLL, versus=fixed)[0].higher == best


def test_the_bound_of_a_ladder_is_played_for():
    text = 'p = d6; reroll p; if p == 6 then "top" else if p >= 3 then "fair" else "poor"'
    [entry] = read_entries({"mine": {"roll": text, "ladder": ["poor", "fair", "top"]}}).values()
    assert roll_odds(entry, at_least="top")[0].chance == Fraction(11, 36)
    assert roll_odds(entry, at_least="fair")[0].chance == Fraction(8, 9)


def test_an_answer_names_each_choice_with_its_player_and_their_aim():
    text = "a = d6; b = d6; reroll a; reroll b; opponent: n = choose(0, 1); a + n * (b - 3)"
    assert roll_odds(text).notes == [
        "You reroll a and b, for the highest mean.",
        "The opponent chooses n, for the lowest mean.",
    ]


def covers(span, value):
    if span.low == span.high:
        return span.low in (None, value)
    return (span.low is None or value >= span.low) and (span.high is None or value <= span.high)


SITUATIONS = list(product(range(3), ["soft", "hard"], range(4), [(1,), (1, 2), (2,)]))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.dictionaries(st.sampled_from(SITUATIONS), st.sampled_from([(), (1,), (2,)]), min_size=1),
    st.sets(st.integers(0, 3)),
)
def test_a_card_has_one_rule_for_each_situation_and_it_is_the_best_play(table, places):
    table = {tuple(key[n] for n in places): play for key, play in table.items()}
    names = ["abcd"[n] for n in places]
    columns = {name: [key[n] for key in table] for n, name in enumerate(names)}
    card = card_of(columns, list(table.values()))
    for key, best in table.items():
        seen = dict(zip(names, key, strict=True))
        [play] = [
            rule.play
            for rule in card.rules
            if all(map(covers, rule.spans, map(seen.get, card.names)))
        ]
        if isinstance(play, Every):
            play = tuple(face for face in seen["d"] if face in play.faces)
        assert play == best


def test_a_card_merges_along_every_name_and_drops_those_that_do_not_matter():
    rows = list(product(range(2, 11), range(12, 21), range(3)))
    best = ["hit" if up >= 7 and total <= 16 else "stand" for up, total, _ in rows]
    card = card_of(dict(zip(["up", "total", "suit"], zip(*rows, strict=True), strict=True)), best)
    assert set(card.names) == {"up", "total"}
    assert len(card.rules) == 3
    assert [set(spans) for spans, play in card.rules if play == "hit"] == [
        {Span(7), Span(None, 16)}
    ]


@pytest.mark.parametrize(
    ("text", "value", "leaves_out"),
    [
        ("p = d6; reroll p; p + d4 + 1", 7, False),
        ("a = d4; p = d6; reroll p; p + a", Fraction(7, 2), True),
    ],
)
def test_a_value_says_so_only_if_it_may_leave_out_points(text, value, leaves_out):
    answer = plays(text, at={"p": 1})
    assert (answer[0].value, "already" in str(answer)) == (value, leaves_out)


@pytest.mark.parametrize(("goal", "shown"), [("-p", "p"), ("-(p + 0)", "(p + 0)")])
@pytest.mark.parametrize("decimals", [False, True])
def test_people_get_the_value_of_what_is_to_be_lowest_without_its_minus(goal, shown, decimals):
    answer = plays(f"p = d6; reroll p; play for {goal}; p", at={"p": 6}, decimals=decimals)
    assert answer.blocks()[1].cells == [["keep none", "3.5000", "keep 6", "2.5000"]]
    assert f"A value is the mean of {shown}," in str(answer)
    assert answer[0].value == pytest.approx(-3.5)
