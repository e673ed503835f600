from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.arcs.battle import limbs, rerolls
from oddsbook.arcs.battle.pieces import Pieces
from tests.arcs.battle.battles import battles, rank, score
from tests.arcs.battle.brute_force import BruteForce, hit_ships
from tests.reference import cases

ALL_REROLLS = {"skirmishers": 6, "seeker-torpedoes": True, "tricky": 5, "empaths-vision": True}
EVERY_SYMBOL = {
    "ships": (9, 0),
    "enemy": (1, 1),
    "cities": (1, 0),
    "starports": (0, 1),
    "goal": {"keys": 2, "trophies": 3, "no_outrage": True, "max_losses": 0},
}


def chance(case, pool):
    (choice,) = rank(case, pool)
    return score(choice.odds)[0]


def assert_matches_brute_force(case):
    found = [(score(choice.odds), -choice.pool.dice, choice.pool) for choice in rank(case)]
    assert {pool: odds for odds, _, pool in found} == BruteForce(case).best_scores()
    merits = [merit[:2] for merit in found]
    assert merits == sorted(merits, reverse=True)


def test_every_reference_case_has_its_chance_and_best_pools():
    for case in cases("arcs_battles"):
        chances = {choice.pool: score(choice.odds)[0] for choice in rank(case)}
        best = next(iter(chances.values()))
        assert best == Fraction(case["chance"]), case
        winners = sorted(list(pool) for pool in chances if chances[pool] == best)
        assert winners == sorted(case["best_pools"]), case


@settings(max_examples=80)
@given(battles(most_dice=3))
def test_one_roll_matches_brute_force(case):
    assert_matches_brute_force(case)


@pytest.mark.parametrize("cards", [1, 2, 4])
@settings(max_examples=15)
@given(data=st.data())
def test_rerolls_match_brute_force(cards, data):
    assert_matches_brute_force(data.draw(battles(most_dice=2, reroll_cards=cards)))


def test_rerolls_of_all_three_kinds_match_brute_force():
    cards = {**ALL_REROLLS, "tricky": 1, "signal-breaker": True}
    case = {**EVERY_SYMBOL, "ships": (3, 0), "cards": cards}
    assert_matches_brute_force(case | {"goal": {"keys": 1, "trophies": 2, "no_outrage": True}})


@pytest.mark.parametrize("ships", [(1, 2), (2, 1)])
@pytest.mark.parametrize("goal", [{"clear": True}, {"control": True}, {"max_losses": 0}])
def test_the_railgun_hit_is_placed_best_for_the_rerolls_to_come(ships, goal):
    cards = {"railgun-arrays": True, "seeker-torpedoes": True, "skirmishers": 1}
    assert_matches_brute_force({"ships": ships, "enemy": (1, 1), "cards": cards, "goal": goal})


def test_placements_are_those_of_one_hit_at_a_time():
    for fresh in range(5):
        for damaged in range(5):
            for hits in range(14):
                assert set(Pieces(fresh, damaged).after(hits)) == hit_ships((fresh, damaged), hits)


def test_a_card_that_picks_up_nothing_gives_the_ranking_of_one_roll():
    case = {**EVERY_SYMBOL, "ships": (7, 2), "cards": {"mirror-plating": True}}
    assert rank(case | {"cards": {"mirror-plating": True, "skirmishers": 0}}) == rank(case)


def test_wide_limbs_and_small_blocks_change_nothing(monkeypatch):
    case = {**EVERY_SYMBOL, "cards": ALL_REROLLS}
    expected = rank(case, (3, 3, 3))
    monkeypatch.setattr(limbs, "BIGINT_MAX", 1000)
    monkeypatch.setattr(rerolls, "BLOCK", 1000)
    assert rank(case, (3, 3, 3)) == expected


def test_the_largest_denominators_do_not_wrap():
    # Every die must show its most hits, and each has three tries.
    cards = {**ALL_REROLLS, "gatekeepers": True, "irregular": 30}
    case = {"ships": (15, 0), "enemy": (9, 0), "cities": (1, 0), "cards": cards}
    (choice,) = rank(case | {"goal": {"clear": True}}, (6, 6, 5))
    assert choice.odds.out_of > 2**100
    assert score(choice.odds)[0] == Fraction(7, 8) ** 6 * Fraction(19, 27) ** 6


def test_more_dice_can_be_worse():
    case = {"ships": (6, 0), "cities": (1, 0), "goal": {"keys": 2, "no_outrage": True}}
    assert chance(case, (0, 0, 2)) == Fraction(7, 18)
    assert chance(case, (0, 0, 6)) == Fraction(2509, 23328)


def test_a_second_card_may_pick_up_a_rerolled_die():
    cards = {"seeker-torpedoes": True, "empaths-vision": True}
    case = {"ships": (2, 0), "enemy": (2, 0), "cards": cards, "goal": {"clear": True}}
    assert chance(case, (0, 2, 0)) == Fraction(361, 729)


def test_one_card_rerolls_a_die_only_once():
    case = {"ships": (2, 0), "cities": (1, 0), "cards": {"tricky": 2}, "goal": {"keys": 1}}
    assert chance(case, (0, 0, 1)) == Fraction(3, 4)


def test_keys_need_a_ship_to_spend_them():
    case = {"ships": (1, 0), "enemy": (2, 0), "cities": (1, 0), "goal": {"keys": 2}}
    assert chance(case, (0, 0, 1)) == 0


def test_hits_taken_count_self_hits_and_the_intercept():
    (choice,) = rank({"ships": (1, 0), "enemy": (2, 0), "goal": {"clear": True}}, (0, 1, 0))
    assert score(choice.odds)[1] == -Fraction(5, 6)


def test_no_dice_are_rolled_once_railgun_arrays_destroys_the_only_ship():
    cards = {"railgun-arrays": True, "committed": True}
    (choice,) = rank({"ships": (0, 1), "enemy": (1, 0), "cards": cards, "goal": {"clear": True}})
    assert choice.pool == (0, 0, 0)
