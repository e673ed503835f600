"""A match, against a plain search that plays it out round by round."""

from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from itertools import product
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbook import buttonmen
from oddsbook.buttonmen.questions.matchups import question, results
from oddsbook.buttonmen.questions.matchups.results import Matchup
from oddsbook.dice.chance import DecimalChance
from oddsbook.errors import InputError, TooLargeError

SIZES = range(6, 13)  # of V
BUTTONS = "(V)", "s(V)"
TABLES = st.lists(st.integers(0, 100), min_size=49, max_size=49).map(
    lambda percents: dict(zip(product(SIZES, SIZES), percents, strict=True))
)


def search(percents, first_to):
    @cache
    def chance(wins, their_wins, mine, theirs):
        """Before a round at these sizes."""
        won, lost = 1, 0
        if wins + 1 < first_to:
            won = min(chance(wins + 1, their_wins, mine, size) for size in SIZES)
        if their_wins + 1 < first_to:
            lost = max(chance(wins, their_wins + 1, size, theirs) for size in SIZES)
        share = Fraction(percents[mine, theirs], 100)
        return share * won + (1 - share) * lost

    return chance


@contextmanager
def rounds_from(percents, *, is_slow=False):
    """Rounds are looked up and not counted. It gives the pairs of sizes that are asked for."""
    asked = []

    def look_up(matchup, *_):
        asked.append(tuple(side.dice[0].size for side in matchup))
        if asked[-1] not in percents:
            raise TooLargeError("it needs too much", "gigabytes")
        return DecimalChance(percents[asked[-1]] / 100, 0)

    longest = 0 if is_slow else question.LONGEST_WHOLE_TABLE
    with (
        patch.object(question, "LONGEST_WHOLE_TABLE", longest),
        patch.multiple(results, known_chance=lambda _: None, keep=lambda *_: None),
        patch.object(Matchup, "solve", look_up),
    ):
        yield asked


def sizes(row):
    return int(row.setting[2:]), int(row.their_setting[2:])


@given(TABLES, st.integers(1, 4), st.booleans(), st.data())
def test_every_chance_and_plan_agrees_with_the_search(percents, first_to, is_slow, data):
    wins = data.draw(st.tuples(*[st.integers(0, first_to - 1)] * 2))
    winners = [name for name, won in zip(("swing", "their_swing"), wins, strict=True) if won]
    kept = {data.draw(st.sampled_from(winners)): "V=8"} if winners else {}
    with rounds_from(percents, is_slow=is_slow) as asked:
        answer = buttonmen.matchup(*BUTTONS, first_to=first_to, wins=wins, **kept)
    assert len(asked) == len(set(asked))
    chance = search(percents, first_to)
    secured, conceded = dict.fromkeys(SIZES, 0), dict.fromkeys(SIZES, 0)
    for row in answer:
        mine, theirs = sizes(row)
        expected = chance(*wins, mine, theirs)
        assert abs(row.chance - expected) <= 1e-8 if row.chance is not None else is_slow
        secured[theirs] += row.share * expected
        conceded[mine] += row.their_share * expected
    assert min(secured[sizes(row)[1]] for row in answer) == pytest.approx(answer.value, abs=1e-6)
    assert max(conceded[sizes(row)[0]] for row in answer) == pytest.approx(answer.value, abs=1e-6)


SMALLER_WINS = {(a, b): 50 + 5 * (b - a) for a, b in product(SIZES, SIZES)}


def test_a_match_counts_only_the_rounds_that_it_can_come_to():
    with rounds_from(SMALLER_WINS) as asked:
        buttonmen.matchup(*BUTTONS, first_to=3, wins=(2, 1), their_swing="V=8")
    assert set(asked) == {(size, 8) for size in SIZES}


def test_a_slow_match_spares_the_sizes_that_cannot_be_best():
    with rounds_from(SMALLER_WINS, is_slow=True) as asked:
        answer = buttonmen.matchup(*BUTTONS, first_to=3)
    assert (answer.value, len(asked)) == (0.5, 13)


def test_a_chance_that_needs_a_refused_round_is_left_out():
    percents = {pair: it for pair, it in SMALLER_WINS.items() if pair != (12, 12)}
    with rounds_from(percents):
        answer = buttonmen.matchup(*BUTTONS, first_to=2, wins=(0, 1), their_swing="V=8")
    assert answer.is_partial
    assert {row.setting: row.left_out for row in answer if row.chance is None} == {
        "V=12": "it needs the round at V=12 against V=12, and it needs too much"
    }


def test_avis_against_iago_to_three():
    answer = buttonmen.matchup("Avis", "Iago", first_to=3)
    assert round(answer.value, 6) == 0.529618
    assert {row.setting for row in answer if row.share} == {"X=4"}
    assert "a coin settles a drawn round" in str(answer)


def test_the_best_size_for_a_round_can_lose_the_match():
    answer = buttonmen.matchup("Iago", "Avis", their_swing="X=7", first_to=3, wins=(0, 1))
    chances = {row.setting: round(row.chance, 4) for row in answer}
    assert (answer[0].setting, chances["X=4"], chances["X=6"]) == ("X=4", 0.3745, 0.2916)


def test_an_answer_for_one_round_says_so_and_what_the_match_would_pick():
    answer = buttonmen.matchup("Iago", "Avis", their_swing="X=7")
    assert "X=4 is better at 0-1:\nit wins 37.45% of matches, and X=6 wins 29.16%" in answer.title
    assert "the best opening is to pick X=4." in buttonmen.matchup("Avis", "Iago").title
    with rounds_from(SMALLER_WINS):
        unknown = buttonmen.matchup(*BUTTONS, their_swing="V=8")
    assert "match" not in unknown.title
    assert "This is for one round" in str(unknown)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"wins": (0, 1)}, "the number that wins the match"),
        ({"first_to": 0}, "1 to 20 rounds"),
        ({"first_to": 3, "wins": (3, 0)}, "0 to 2 rounds"),
        ({"first_to": 3, "wins": (0, -1)}, "0 to 2 rounds"),
        ({"first_to": 3, "wins": (1,)}, "two numbers"),
        ({"first_to": 3, "wins": (0, 1), "swing": "X=4"}, "give their one setting"),
        ({"first_to": 3, "wins": (1, 0), "their_swing": "X=4"}, "give your one setting"),
        ({"first_to": 3, "wins": (1, 1)}, "give that side's one setting"),
    ],
)
def test_a_score_that_cannot_be_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        buttonmen.matchup("Avis", "Iago", **given)
