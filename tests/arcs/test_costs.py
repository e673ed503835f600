from fractions import Fraction

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from oddsbook.arcs import Battle, costs
from tests.arcs.battles import battle_of, cases
from tests.arcs.brute_force import BruteForce


@settings(max_examples=20)
@given(cases(3), st.data())
def test_each_measure_has_the_hits_placed_for_it(case, data):
    pools = sorted(BruteForce(case).pool_scores())
    assume(pools)
    pool = data.draw(st.sampled_from(pools[::-1]))

    def best(**goal):
        return BruteForce(case | {"goal": goal}).pool_scores(only=pool)[pool].chance

    expected = {("outrage", 1): 1 - best(no_outrage=True)}
    for amount in range(1, 7):
        expected["ships lost", amount] = 1 - best(max_losses=amount - 1)
        expected["trophies", amount] = best(trophies=amount)
        expected["keys", amount] = best(keys=amount)
    found = {row[:2]: row.at_least for row in costs(battle_of(case), pool) if row.amount}
    assert found == {key: chance for key, chance in expected.items() if chance}


class ForTheAverage(BruteForce):
    """Its "chance" is the amount of one measure, or less than 0 for what is not wanted."""

    def __init__(self, case, measure):
        super().__init__(case)
        self.measure = measure

    def meets_goal(self, state):
        before, after = ([sum(group) for group in s[:4]] for s in (self.start, state))
        return {
            "ships lost": after[0] - before[0],
            "trophies": sum(before[1:]) - sum(after[1:]),
            "outrage": -(after[2] < before[2]),
        }[self.measure]


@settings(max_examples=15)
@given(cases(2, reroll_cards=1) | cases(2, reroll_cards=2), st.data())
def test_rerolls_are_chosen_for_the_best_average_of_each_measure(case, data):
    pools = sorted(set().union(*battle_of(case).legal_pools().values()))
    pool = data.draw(st.sampled_from(pools[::-1]))
    rows = costs(battle_of(case), pool)
    for measure in ("ships lost", "trophies", "outrage"):
        chances = {row.amount: row.chance for row in rows if row.measure == measure}
        best = ForTheAverage(case, measure).pool_scores(only=pool)[pool].chance
        assert sum(chances.values()) == 1
        assert sum(amount * chance for amount, chance in chances.items()) == abs(best)


def test_a_raid_die_is_rerolled_only_if_it_shows_no_key():
    rows = costs(Battle(2, cities=1, cards="Corsair=1"), "0,0,1")
    keys = [row.chance for row in rows if row.measure == "keys"]
    assert keys == [Fraction(1, 4), Fraction(1, 2), Fraction(1, 4)]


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
