from hypothesis import assume, given, settings
from hypothesis import strategies as st

from oddsbook.arcs.battle.advice import advise
from oddsbook.arcs.battle.notation import read_dice, write_dice
from oddsbook.arcs.dice import FACES
from tests.arcs.battle.battles import battles, rank, score, set_up
from tests.arcs.battle.brute_force import KINDS, BruteForce


def pairs(dice):
    return [(kind, face) for kind, faces in zip(KINDS, dice, strict=True) for face in faces]


@settings(max_examples=30)
@given(battles(most_dice=3, reroll_cards=2), st.data())
def test_the_advice_is_best_and_each_move_has_its_stated_odds(case, data):
    pools = [choice.pool for choice in rank(case) if choice.pool.dice]
    assume(pools)
    pool = data.draw(st.sampled_from(pools))
    rolled = tuple(
        tuple(data.draw(st.sampled_from(FACES[kind])) for _ in range(dice))
        for kind, dice in pool._asdict().items()
    )
    moves = advise(*set_up(case), rolled)
    brute_force, fleet = BruteForce(case), moves[0].fleet
    cards = frozenset(brute_force.reroll_limits(fleet))
    assert score(moves[0].odds) == brute_force.play(fleet, tuple(sorted(pairs(rolled))), cards)
    for move in moves:
        kept = pairs(rolled)
        for die in pairs(move.reroll):
            kept.remove(die)
        kinds = tuple(kind for kind, _ in pairs(move.reroll))
        unused = cards - {move.card} if move.card else frozenset()
        assert score(move.odds) == brute_force.roll(fleet, tuple(kept), kinds, unused)


def test_a_hit_is_rerolled_when_it_would_destroy_a_city():
    case = {
        "ships": (2, 0),
        "enemy": (0, 1),
        "cities": (0, 1),
        "cards": {"skirmishers": 2},
        "goal": {"clear": True, "no_outrage": True},
    }
    best, _ = advise(*set_up(case), read_dice(["skirmish=h,h"]))
    assert write_dice(best.reroll) == "skirmish=h"
    assert 2 * best.odds.ways == best.odds.out_of
