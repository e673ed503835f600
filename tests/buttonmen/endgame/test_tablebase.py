from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from oddsbook.buttonmen.endgame import division
from oddsbook.buttonmen.endgame.position import ranked_moves, read_side
from oddsbook.buttonmen.endgame.tablebase import read_matchup, tablebases
from tests.buttonmen.endgame import brute_force


def rows(mine, theirs, lead):
    for sign, tablebase in zip((1, -1), tablebases(read_matchup(mine, theirs, lead)), strict=True):
        for (row, column), index in np.ndenumerate(tablebase.outlook_at):
            position = tablebase.movers[row], tablebase.opponents[column], sign * lead
            best_move = tablebase.best_moves[tablebase.best_move_at[row, column]]
            yield position, best_move, tablebase.outlooks[index]


def odds(outlook):
    return Fraction(outlook.win_ways, outlook.out_of), Fraction(outlook.draw_ways, outlook.out_of)


@pytest.mark.parametrize(
    "matchup",
    [
        ("(10)", "t(6) (8)", 0),
        ("z(2,2) n(3)", "p(2) q(3) d(2)", -1.5),
        ("t(3) s(4)", "qt(4) (2)", 1.5),
        ("t(2) (0)", "s(4)", 100),
        ("d(2)", "(3)", 0),
    ],
)
def test_every_position_matches_the_brute_force(matchup):
    search = brute_force.Search()
    for position, _, outlook in rows(*matchup):
        assert odds(outlook) == search.odds(brute_force.position(*position)), position


def test_each_best_move_is_the_first_that_the_position_alone_gives():
    for (mine, theirs, lead), *best in rows("z(4) t(2)", "q(3) (2)", 0):
        assert tuple(best) == ranked_moves(read_side(mine), read_side(theirs), lead)[0]


def test_a_large_recurring_board_satisfies_the_equations_of_best_play(monkeypatch):
    """Those equations have one solution, so this needs no second way of finding it."""
    sizes, inverse = [], division._RoughInverse
    monkeypatch.setattr(division, "_RoughInverse", lambda m: sizes.append(len(m)) or inverse(m))
    solved = {
        brute_force.position(*position): odds(outlook)
        for position, _, outlook in rows("pst(5) st(6)", "st(6) qt(5)", 0)
    }
    assert sizes, "no block was large enough for long division"
    search = brute_force.Search()

    @cache
    def odds_of_throw(throw):
        return brute_force.average(throw, lambda there: solved.get(there) or search.odds(there))

    for position, found in solved.items():
        assert found == brute_force.best(position, odds_of_throw)
