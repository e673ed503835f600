"""Where "How to conquer the galaxy (probably)" differs from the real dice."""

from fractions import Fraction

from oddsbook.arcs.dice import FACES
from tests.dice.brute_force import chances

PUBLISHED_RAID = [face._replace(hits=face.self_hits, self_hits=0) for face in FACES["raid"]]


def odds(db, call):
    return Fraction(*db.execute(f"select ways, out_of from arcs_odds({call})").fetchone())


def test_the_published_raid_die_never_hits_its_owner_but_the_real_one_does(db):
    published = chances([PUBLISHED_RAID] * 3, 5)
    assert sum(p for roll, p in published.items() if roll[1] == 0) == 1
    assert odds(db, "0, 0, 3, max_self_hits := 0") == Fraction(1, 8)


def test_the_published_raid_die_hits_ships_but_the_real_one_cannot(db):
    published = chances([PUBLISHED_RAID] * 3, 5)
    assert sum(p for roll, p in published.items() if roll[0] > 0) == Fraction(7, 8)
    assert odds(db, "0, 0, 3, min_hits := 1") == 0


def test_its_skirmish_and_assault_figures_are_right(db):
    rolls = db.execute("from arcs_rolls(1, 2, 0) order by roll_ways desc").fetchall()
    assert (len(rolls), rolls[0]) == (24, (3, 2, 0, 0, 0, 8, 72))
    assert odds(db, "1, 2, 0, max_hits := 0") == Fraction(1, 72)


def test_its_more_than_three_hits_means_three_or_more(db):
    assert odds(db, "1, 2, 0, min_hits := 3, max_self_hits := 1") == Fraction(31, 72)
    assert odds(db, "1, 2, 0, min_hits := 4, max_self_hits := 1") == Fraction(14, 72)
