import pickle
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.arcs import Battle, Goal, Pool, advice, best_pools, defend, trade_off
from oddsbook.arcs.counting import induction, one_roll, ranking, rerolls, states
from oddsbook.dice.budget import Budget
from oddsbook.errors import InputError, TooLargeError
from oddsbook.progress import quietly
from tests import reference
from tests.arcs.battles import CHANGING, REROLL_CARDS, battle_of, cases, rank, score
from tests.arcs.brute_force import BruteForce

ALL_REROLLS = {"skirmishers": 6, "seeker-torpedoes": True, "tricky": 5, "empaths-vision": True}
EVERY_SYMBOL = {
    "ships": (9, 0),
    "enemy": (1, 1),
    "cities": (1, 0),
    "starports": (0, 1),
    "goal": {"keys": 2, "trophies": 3, "no_outrage": True, "max_losses": 0},
}


def chance(case, pool=None):
    return rank(case, pool)[0].chance


def assert_matches_brute_force(case):
    rows, is_one_battle = rank(case), case.get("battles", 1) == 1
    has_losses = rows[0].ships_lost is not None
    expected = BruteForce(case, minds_losses=has_losses).pool_scores()
    merits = [(row.chance, -(row.hits_taken if is_one_battle else row.ships_lost)) for row in rows]
    assert merits == sorted(merits, reverse=True)
    if not has_losses:
        expected = {pool: each._replace(ships_lost=None) for pool, each in expected.items()}
    assert {row.pool: score(row) for row in rows} == expected


@pytest.mark.parametrize("name", ["arcs_battles", "arcs_turns"])
def test_every_reference_case_has_its_chance_and_best_pools(name):
    for case in reference.cases(name):
        rows = rank(case)
        assert rows[0].chance == Fraction(case["chance"]), case
        winners = sorted(list(row.pool) for row in rows if row.chance == rows[0].chance)
        assert winners == sorted(case["best_pools"]), case


@pytest.mark.parametrize(
    ("most_dice", "reroll_cards", "battles", "examples"),
    [
        (3, 0, 1, 60),
        (2, 1, 1, 15),
        (2, 2, 1, 15),
        (2, 4, 1, 10),
        (3, 0, 2, 6),
        (2, 0, 3, 10),
        (1, 1, 6, 10),
        (2, 1, 2, 10),
        (2, 2, 2, 4),
    ],
)
def test_the_ranking_matches_brute_force(most_dice, reroll_cards, battles, examples):
    every_case = given(cases(most_dice, reroll_cards, battles))
    settings(max_examples=examples)(every_case(assert_matches_brute_force))()


@settings(max_examples=25)
@given(cases(3, among=CHANGING) | cases(2, battles=2, among=CHANGING))
def test_numbers_that_a_battle_changes_match_brute_force(case):
    assert_matches_brute_force(case)


@pytest.mark.parametrize(
    ("defender", "cards", "goal"),
    [
        ({"starports": (0, 1)}, {"defender-resilient": 1}, {"clear": True}),
        ({"starports": (1, 0)}, {"resilient": 0, "railgun-arrays": True}, {"control": True}),
        ({"other_starports": 1}, {"resilient": 0, "repair-drones": True}, {"clear": True}),
        ({}, {"irregular": 3, "weapon-cards": 0, "mirror-plating": True}, {"clear": True}),
        ({}, {"irregular": 3, "weapon-cards": 2, "signal-breaker": True}, {"clear": True}),
        ({"cities": (1, 0)}, {"irregular": 2, "weapon-cards": 0}, {"keys": 2, "trophies": 1}),
    ],
)
def test_starports_and_weapons_are_followed_through_a_turn(defender, cards, goal):
    case = {"ships": (1, 1), "enemy": (2, 0), "cards": cards, "goal": goal, "battles": 3}
    assert_matches_brute_force(case | defender)


def test_taking_control_cancels_the_repair_for_the_starport_here():
    case = {"ships": 3, "enemy": 4, "starports": 1, "goal": {"control": True}}
    assert chance(case | {"cards": "defender-quartermaster=1"}, "3,0,0") == Fraction(1, 2)
    assert chance(case | {"cards": "defender-quartermaster=2"}, "3,0,0") == Fraction(1, 8)


def test_raid_dice_may_draw_intercepts_that_use_up_the_agitators_weapons():
    cards = {"irregular": 2, "weapon-cards": 0, "mirror-plating": True, "repair-drones": True}
    case = {"ships": (1, 1), "enemy": (2, 1), "cities": (1, 0), "cards": cards, "battles": 5}
    case |= {"goal": {"clear": True, "max_losses": 1}}
    assert chance(case, (1, 1, 0)) == Fraction(11, 48) > chance(case | {"cities": 0}, (1, 1, 0))


def test_the_agitator_discards_weapons_down_to_those_on_cards():
    case = {"ships": 1, "enemy": (2, 1), "goal": {"clear": True}, "battles": 3}
    cards = ["agitator=1", "mirror-plating"]
    falling, staying = (chance(case | {"cards": [*cards, f"weapon-cards={n}"]}) for n in (0, 1))
    assert falling > staying


def test_several_battles_never_guess_how_many_weapons_are_on_cards():
    battle, goal = Battle(2, 2, cards="agitator=2"), Goal(clear=True)
    for ask in (
        partial(best_pools, battle, goal),
        partial(trade_off, battle, goal),
        partial(advice, battle, goal, "assault=hi"),
        partial(defend, battle),
    ):
        assert ask(battles=1)
        with pytest.raises(InputError, match="add Weapon Cards"):
            ask(battles=2)
    assert best_pools(Battle(2, 2, cards="agitator=0"), goal, battles=2)


def test_rerolls_of_all_three_kinds_match_brute_force():
    cards = {**ALL_REROLLS, "tricky": 1, "signal-breaker": True}
    case = {**EVERY_SYMBOL, "ships": (3, 0), "cards": cards}
    assert_matches_brute_force(case | {"goal": {"keys": 1, "trophies": 2, "no_outrage": True}})


@pytest.mark.parametrize("battles", [1, 2])
@pytest.mark.parametrize("ships", [(1, 2), (2, 1)])
@pytest.mark.parametrize("goal", [{"clear": True}, {"control": True}])
def test_the_railgun_hit_is_placed_best_for_the_rerolls_to_come(ships, goal, battles):
    cards = {"railgun-arrays": True, "seeker-torpedoes": True}
    case = {"ships": ships, "enemy": (1, 1), "cards": cards, "goal": goal, "battles": battles}
    assert_matches_brute_force(case)


def test_forced_dice_may_be_raid_dice_to_spare_a_city():
    cards = {"committed": True, "repair-drones": True}
    case = {"ships": (0, 2), "enemy": (2, 0), "cities": (0, 1), "starports": (1, 0), "cards": cards}
    goal = {"control": True, "no_outrage": True}
    assert_matches_brute_force(case | {"ships": (0, 1), "goal": goal, "battles": 3})


def test_the_best_opening_changes_with_the_battles_to_come():
    case = {"ships": 4, "enemy": 3, "goal": {"clear": True, "max_losses": 0}}
    assert rank(case)[0].pool == (0, 4, 0)
    best = rank(case | {"battles": 3})[0]
    assert (best.pool, best.chance) == ((4, 0, 0), Fraction(6480119, 6718464))
    assert f"{chance(case | {'battles': 3}, (0, 4, 0)):.4f}" == "0.6879"


def test_a_battle_to_spare_is_not_spent_on_an_idle_pool():
    # Every raid face destroys the ship or wins the key, so a second battle adds nothing.
    case = {"ships": (0, 1), "cities": 1, "cards": {"irregular": 2, "weapon-cards": 2}}
    case |= {"goal": {"keys": 1}, "battles": 2}
    rows = rank(case)
    assert (rows[0].pool, rows[0].chance) == ((0, 0, 1), chance(case, (0, 0, 0)))


@pytest.mark.parametrize("cards", [{}, {"empaths-vision": True}])
def test_floats_that_rule_out_no_pool_and_small_batches_change_nothing(monkeypatch, cards):
    case = {**EVERY_SYMBOL, "ships": (3, 1), "battles": 6, "cards": cards}
    expected = list(rank(case))
    monkeypatch.setattr(one_roll, "CLEARLY_WORSE", 1)
    monkeypatch.setattr(induction, "BATCH", 10_000)
    assert list(rank(case)) == expected


@pytest.mark.parametrize(
    ("cards", "goal"),
    [
        ({"repair-drones": True, "railgun-arrays": True}, {"clear": True, "max_losses": 2}),
        ({"committed": True}, {"clear": True, "keys": 2, "no_outrage": True}),
        ({"irregular": 3, "weapon-cards": 1}, {"destroy_city": True, "max_losses": 1}),
        ({"mirror-plating": True}, {"control": True}),
        ({"skirmishers": 1}, {"trophies": 5}),
    ],
)
def test_hitting_fresh_ships_first_is_as_good_as_any_placement(monkeypatch, cards, goal):
    case = {"ships": (3, 2), "enemy": (4, 1), "cities": 1, "cards": cards, "goal": goal}
    expected = list(rank(case | {"battles": 3}))
    monkeypatch.setattr(states, "_is_fresh_first", lambda *_: (False, False))
    assert list(rank(case | {"battles": 3})) == expected


def test_chances_too_close_for_floats_are_settled_exactly():
    # One hit is enough. Six skirmish and six assault dice miss once in 2**6 * 6**6 rolls.
    case = {"ships": 15, "enemy": (0, 1), "goal": {"clear": True}, "battles": 6}
    best, second, *_ = rank(case)
    assert (best.pool, best.chance) == ((6, 6, 0), 1 - Fraction(1, 12**6) ** 6)
    assert second.chance < best.chance
    assert float(second.chance) == float(best.chance)


def test_a_card_that_picks_up_nothing_gives_the_ranking_of_one_roll():
    case = {**EVERY_SYMBOL, "ships": (3, 2), "cards": {"mirror-plating": True}, "battles": 3}
    idle = rank(case | {"cards": {"mirror-plating": True, "skirmishers": 0}})
    assert [(row.pool, score(row)) for row in idle] == [(r.pool, score(r)) for r in rank(case)]


def test_small_blocks_change_nothing(monkeypatch):
    case = {**EVERY_SYMBOL, "cards": ALL_REROLLS}
    expected = rank(case, (3, 3, 3))[0]
    monkeypatch.setattr(rerolls, "BLOCK", 1000)
    assert rank(case, (3, 3, 3))[0] == expected


@pytest.mark.parametrize(
    "goal",
    [EVERY_SYMBOL["goal"], {"clear": True}, {"max_losses": 4}, {"trophies": 5}, {"keys": 7}],
    ids=["close", "tied", "certain", "impossible", "unlikely"],
)
def test_rows_that_are_counted_on_demand_are_those_of_the_whole_ranking(monkeypatch, goal):
    cards = {**ALL_REROLLS, "railgun-arrays": True}
    case = {**EVERY_SYMBOL, "ships": (2, 3), "cards": cards, "goal": goal}
    expected = list(rank(case))
    monkeypatch.setattr(ranking, "QUICK", 0)
    rows = rank(case)
    assert [rows[place] for place in range(8)] == expected[:8]
    assert (len(rows), rows[9:2:-3], rows[-1]) == (len(expected), expected[9:2:-3], expected[-1])
    assert list(rows) == list(pickle.loads(pickle.dumps(rank(case)))) == expected


def test_the_estimates_are_within_their_bound_for_the_most_dice_and_cards():
    cards = {**ALL_REROLLS, "skirmishers": 30, "gatekeepers": True}
    battle, largest = battle_of({**EVERY_SYMBOL, "ships": 15, "cards": cards}), Pool(6, 6, 6)
    limits = rerolls.within(battle.rules.reroll_limits(battle.ships), largest)
    assert limits.keys() == set(REROLL_CARDS)
    roundings = sum(5 * dice + 1 for most in limits.values() for dice in most if dice)
    bound = (1 + Fraction(1, 2**24)) ** roundings - 1
    assert roundings == 181
    assert (1 + bound) / (1 - bound) < 1 + ranking.CLEARLY_WORSE_IN_SINGLES
    assert rerolls.ways_to_roll(tuple(limits.items()), largest) < 2**109
    for goal in Goal(**EVERY_SYMBOL["goal"]), Goal(clear=True):
        first = ranking.plan(battle, goal, 1, None, Budget(), quietly, counts_ships=False)
        (miss,) = ranking.estimated_misses(first, [pool := Pool(6, 4, 6)]).values()
        exact = 1 - first.rank(pool)[0].chance
        assert 0 < exact < 1
        assert abs(Fraction(miss) - exact) <= bound * exact


@pytest.mark.parametrize("goal", [Goal(clear=True), Goal(keys=1), Goal(max_losses=4)])
def test_estimates_that_err_the_worst_way_keep_the_exact_order_and_ties(monkeypatch, goal):
    battle = battle_of({**EVERY_SYMBOL, "ships": 4, "cards": ALL_REROLLS})
    expected = list(best_pools(battle, goal, lazy=False))
    errors = np.linspace(1.1e-5, -1.1e-5, len(expected))  # the better a pool, the worse it seems
    misses = {row.pool: (1 - row.chance) * (1 + e) for row, e in zip(expected, errors, strict=True)}
    assert len({row.chance for row in expected}) < len(expected)
    monkeypatch.setattr(ranking, "estimated_misses", lambda *_: misses)
    monkeypatch.setattr(ranking, "QUICK", 0)
    rows = best_pools(battle, goal)
    assert [rows[place] for place in range(len(rows))] == expected


def test_a_slow_ranking_counts_only_the_pools_that_are_shown(monkeypatch):
    tracked = []

    def track(steps, label):
        tracked.append(len(steps))
        return steps

    monkeypatch.setattr(ranking, "QUICK", 0)
    battle = battle_of({**EVERY_SYMBOL, "ships": 5, "cards": ALL_REROLLS})
    answer = best_pools(battle, Goal(keys=2, trophies=2, no_outrage=True), track=track)
    assert f"the first 10 of {tracked[0]}" in str(answer)
    assert sum(tracked[1:]) == 10


def test_the_largest_denominators_do_not_wrap():
    # Every die must show its most hits, and each has three tries.
    cards = {**ALL_REROLLS, "gatekeepers": True, "irregular": 30}
    case = {"ships": (15, 0), "enemy": (9, 0), "cities": (1, 0), "cards": cards}
    found = chance(case | {"goal": {"clear": True}}, (6, 6, 5))
    assert found.out_of > 2**100
    assert found == Fraction(7, 8) ** 6 * Fraction(19, 27) ** 6


@pytest.mark.parametrize(
    ("battle", "goal", "pool", "expected"),
    [
        (Battle(6, cities=1), Goal(keys=2, no_outrage=True), "0,0,2", "7/18"),
        (Battle(6, cities=1), Goal(keys=2, no_outrage=True), "0,0,6", "2509/23328"),
        (
            Battle(2, 2, cards=["Seeker Torpedoes", "Empath's Vision"]),
            Goal(True),
            "0,2,0",
            "361/729",
        ),
        (Battle(2, cities=1, cards="Corsair=2"), Goal(keys=1), "0,0,1", "3/4"),
        (Battle(1, 2, cities=1), Goal(keys=2), "0,0,1", "0"),
        (Battle(3, blight=1), Goal(clear=True), None, "55/108"),
        (Battle(1, cities="0,1"), Goal(destroy_city=True), None, "5/6"),
    ],
)
def test_chances_that_follow_from_the_rules(battle, goal, pool, expected):
    assert best_pools(battle, goal, pool=pool)[0].chance == Fraction(expected)


def test_hits_taken_count_self_hits_and_the_intercept():
    (row,) = best_pools(Battle(1, 2), Goal(clear=True), pool=(0, 1, 0))
    assert (row.hits_taken, row.ships_lost) == (Fraction(5, 6), Fraction(1, 6))


def test_no_dice_are_rolled_once_railgun_arrays_destroys_the_only_ship():
    (row,) = best_pools(Battle("0,1", 1, cards=["railgun-arrays", "Rebel"]), Goal(clear=True))
    assert row.pool == (0, 0, 0)


@settings(max_examples=20)
@given(st.one_of(cases(3), cases(2, reroll_cards=2), cases(2, battles=2)))
def test_the_trade_off_has_just_the_pools_that_no_other_beats(case):
    points = {pool: each[:2] for pool, each in BruteForce(case).pool_scores().items()}
    unbeaten = {
        pool: (wins, lost)
        for pool, (wins, lost) in points.items()
        if not any(p != (wins, lost) and p[0] >= wins and p[1] <= lost for p in points.values())
    }
    rows = trade_off(battle_of(case), Goal(**case["goal"]), battles=case["battles"])
    assert {row.pool: (row.chance, row.ships_lost) for row in rows} == unbeaten


def test_the_largest_fleets_may_raid_two_buildings_for_a_whole_turn():
    class StartedError(Exception):
        pass

    def stop(steps, label):
        raise StartedError

    with pytest.raises(StartedError):
        best_pools(Battle(15, 15, 1, 1), Goal(clear=True, keys=2), battles=6, track=stop)


def test_rerolls_past_the_budget_are_refused_before_any_battle_is_counted():
    def no_work(steps, label):
        pytest.fail(f"{label} was started")

    battle = Battle(15, 15, cities=1, cards="empaths-vision")
    with pytest.raises(TooLargeError, match="3 battles with rerolls needs about"):
        best_pools(battle, Goal(trophies=16), battles=3, track=no_work)
    with pytest.raises(TooLargeError, match="memory"):
        best_pools(Battle(15, 15), Goal(trophies=9), battles=3, budget=Budget(gigabytes=1e-5))
