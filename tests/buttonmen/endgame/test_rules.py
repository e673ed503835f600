from fractions import Fraction

from oddsbook.buttonmen.endgame.board import ME
from oddsbook.buttonmen.endgame.moves import Attack, legal, moves, sequels
from oddsbook.buttonmen.endgame.position import read_side, set_up
from oddsbook.buttonmen.endgame.scoring import if_kept
from tests.reference import cases


def side(dice):
    return read_side(" ".join(f"{die['recipe']}:{die['value']}" for die in dice))


def test_moves_and_scores_match_the_site():
    for case in cases("bm_moves"):
        mine, theirs = side(case["attacker"]), side(case["defender"])
        assert [sum(map(if_kept, dice)) / 2 for dice in (mine, theirs)] == case["score"]
        board = set_up(mine, theirs, case["score"][0] - case["score"][1])
        found = [
            (move.attack is Attack.TRIP, move.axes, sequels(board, move)[0].board.lead / 2)
            for move in moves(board, ME)
            if legal(board, move).all()
        ]
        expected = {
            (
                move["type"] == "trip",
                (*move["attackers"], *(len(mine) + index for index in move["defenders"])),
                move["score_after"][0] - move["score_after"][1],
            )
            for move in case["moves"]
        }
        assert sorted(found) == sorted(expected), case
        assert (not list(moves(board, ME))) == case["must_pass"], case


def test_trips_match_the_site():
    for case in cases("bm_trips"):
        board = set_up(side([case["attacker"]]), side([case["target"]]), 0)
        trips = [move for move in moves(board, ME) if move.attack is Attack.TRIP]
        assert bool(trips) == case["legal"], case
        if trips:
            rolls = sequels(board, trips[0])[0].trip
            assert Fraction(int(rolls.hits.sum()), rolls.rolls) == Fraction(case["p"]), case
            assert rolls.hits.sum() + rolls.misses.sum() == rolls.rolls
