"""Figures in print: those of "Standard Set or Dice Rolls?" and of AnyDice's article on 4d6."""

from collections import Counter
from fractions import Fraction
from itertools import permutations

from oddsbook.dnd.rules import METHODS, at_least, total_above
from oddsbook.dnd.sets import ScoreSets

FIRST_QUESTION = total_above(75)
SECOND_QUESTION = total_above(75) & at_least("2x15")


def chance(odds, condition):
    return odds.chance(condition)


def test_the_articles_two_questions_have_exact_answers():
    odds = ScoreSets(METHODS["4d6rr1kh3"])
    assert chance(odds, FIRST_QUESTION) == Fraction(9659791188143699, 11920928955078125)
    assert chance(odds, SECOND_QUESTION) == Fraction(7712972829983657, 11920928955078125)


def test_sampling_without_replacement_gives_the_articles_figures():
    # Its four dice all differ, so at most one shows 1. That die alone is drawn again, and is then
    # as likely to show any of 2 to 6.
    faulty = Counter(
        sum(sorted(redrawn if face == 1 else face for face in dice)[1:])
        for dice in permutations(range(1, 7), 4)
        for redrawn in range(2, 7)
    )
    odds = ScoreSets(METHODS["4d6rr1kh3"])
    odds.roll = dict(sorted(faulty.items()))
    assert round(chance(odds, FIRST_QUESTION), 6) == Fraction("0.940319")
    assert round(chance(odds, SECOND_QUESTION), 6) == Fraction("0.717029")


def test_two_scores_of_17_are_likelier_than_the_printed_4_03_percent():
    assert round(chance(ScoreSets(METHODS["4d6kh3"]), at_least("2x17")), 6) == Fraction("0.042972")
