from fractions import Fraction

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from oddsbook.arcs import Battle, costs
from tests.arcs.battles import battle_of, cases
from tests.arcs.brute_force import BruteForce


@settings(max_examples=20)
@given(cases(3) | cases(2, reroll_cards=1), st.data())
def test_each_measure_has_the_hits_placed_for_it(case, data):
    pools = sorted(BruteForce(case).pool_scores())
    assume(pools)
    pool = data.draw(st.sampled_from(pools[::-1]))

    def best(**goal):
        return BruteForce(case | {"goal": goal}).pool_scores()[pool].chance

    expected = {("outrage", 1): 1 - best(no_outrage=True)}
    for amount in range(1, 7):
        expected["ships lost", amount] = 1 - best(max_losses=amount - 1)
        expected["trophies", amount] = best(trophies=amount)
        expected["keys", amount] = best(keys=amount)
    found = {row[:2]: row.at_least for row in costs(battle_of(case), pool) if row.amount}
    assert found == {key: chance for key, chance in expected.items() if chance}


def test_one_assault_die_against_two_fresh_ships():
    answer = costs(Battle("0,1", 2), "0,1,0")
    assert {row[:2]: row.chance for row in answer} == {
        ("ships lost", 0): Fraction(1, 3),
        ("ships lost", 1): Fraction(2, 3),
        ("trophies", 0): Fraction(2, 3),
        ("trophies", 1): Fraction(1, 3),
        ("keys", 0): 1,
        ("outrage", 0): 1,
    }
    assert "Ransack" in str(answer)
