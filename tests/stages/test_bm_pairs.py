from collections import Counter
from itertools import product

import pytest

from oddsbook.buttonmen.fields.pairs import KINDS, Pairs, dice_up_to
from oddsbook.buttonmen.rules.dice import Die, Skill
from oddsbook.stages import bm_pairs
from tests.buttonmen.field_brute_force import alone, by_size_and_value, values_rolled
from tests.stages.bm_tables import count
from tests.stages.damage import notices

DICE = {die.name: die for skills in KINDS.values() for die in dice_up_to(6, skills)}


@pytest.fixture(scope="module")
def small():
    return count(bm_pairs.STAGE, max_sides=6)


def ways_by_pair(frame):
    found = {pair: Counter() for pair in product(DICE, DICE)}
    for a, b, number, ways, *_ in frame.rows():
        found[a, b][number] = ways
    return found


def test_pair_tables_match_every_roll(small):
    by_size, by_value = ways_by_pair(small["bm_pair_pmf"]), ways_by_pair(small["bm_pair_reach"])
    for a, b, field_sum, out_of, _ in small["bm_pairs"].rows():
        sizes, values = by_size_and_value([DICE[a], DICE[b]])
        assert (by_size[a, b], by_value[a, b]) == (sizes, values)
        assert (field_sum, out_of) == (values.total(), sizes.total())
        assert list(by_value[a, b]) == list(range(1, DICE[a].size + DICE[b].size + 1))


def test_the_largest_dice_match_every_roll():
    dice = [Die((99,), KINDS["shadow"]), Die((66,), KINDS["queer"])]
    pairs = Pairs(dice)
    counted = (Counter(dict(enumerate(ways[1]))) for ways in (pairs.field_sizes(0), pairs.reach(0)))
    assert tuple(counted) == by_size_and_value(dice)


def test_duels_match_every_roll(small):
    attackers = DICE | {die.name: die for die in dice_up_to(6, frozenset({Skill.TRIP}))}
    assert small["bm_duels"].height == 36 * 9
    for name, target, legal, ways, out_of, _ in small["bm_duels"].rows():
        die = attackers[name]
        rolls = list(product(values_rolled(die), values_rolled(DICE[target])))
        assert (ways, out_of) == (sum(b in alone(die, a) for a, b in rolls), len(rolls))
        assert legal != (name == "trip d1" and "+" in target)


def test_the_default_build_has_135_dice_in_both_orders(db):
    query = "select (select count(*) from bm_dice), (select count(*) from bm_pairs)"
    assert db.execute(query).fetchone() == (135, 18_225)


def test_the_view_is_the_table_of_equal_pairs(db):
    rows = db.execute("from bm_pair_fields").fetchall()
    assert [row[0] for row in rows] == list(range(1, 31))
    assert rows[5] == (6, 197 / 36, 182 / 36, 217 / 36, 6)


def test_the_largest_shadow_die_widens_a_d8_most(example):
    assert example("bm_best_partner_for_a_d8")[0] == ("shadow d30", 19.65, 15.15)


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        ("bm_dice_match_closed_forms", "update bm_dice set field_sum = 21 where die = 'queer d6'"),
        ("bm_pairs_match_closed_forms", "update bm_pairs set field_sum = 189 where out_of = 36"),
        ("bm_trips_match_closed_forms", "update bm_duels set ways = 20 where ways = 21"),
        ("bm_trips_match_closed_forms", "update bm_duels set legal = true"),
        ("bm_pair_tables_agree", "delete from bm_pair_reach where rowid = 0"),
    ],
)
def test_each_check_notices_damage(built, check, damage):
    assert notices(built, check, damage)
