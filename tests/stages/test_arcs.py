import random
from fractions import Fraction
from itertools import product

import duckdb
import pytest

from oddsbook.arcs.dice import FACES, SYMBOLS
from tests.dice.brute_force import chances

SMALL_POOLS = [pool for pool in product(range(4), repeat=3) if sum(pool) <= 4]
IN_POOL = "where skirmish = ? and assault = ? and raid = ?"


def listed(pool):
    dice = [faces for faces, count in zip(FACES.values(), pool, strict=True) for _ in range(count)]
    return chances(dice, len(SYMBOLS))


def test_the_default_build_holds_every_pool_in_the_box(db):
    assert db.execute("select count(*) from arcs_pools").fetchone() == (343,)
    assert db.execute("select count(*) from arcs_outcomes").fetchone() == (1_592_122,)
    assert db.execute("select count(*) from arcs_rolls(6, 6, 6)").fetchone() == (43_900,)


def test_outcomes_and_marginals_equal_listing_every_roll(db):
    for pool in SMALL_POOLS:
        truth = listed(pool)
        rows = db.execute(f"from arcs_outcomes {IN_POOL}", pool).fetchall()
        assert {row[3:8]: Fraction(*row[8:10]) for row in rows} == truth
        rows = db.execute(f"from arcs_marginals {IN_POOL}", pool).fetchall()
        for *_, symbol, amount, ways, out_of, probability, tail, at_least in rows:
            at = SYMBOLS.index(symbol)
            assert Fraction(ways, out_of) == sum(p for r, p in truth.items() if r[at] == amount)
            assert Fraction(tail, out_of) == sum(p for r, p in truth.items() if r[at] >= amount)
            assert (probability, at_least) == (ways / out_of, tail / out_of)


@pytest.mark.parametrize(
    ("call", "ways", "out_of"),
    [
        ("1, 2, 0, min_hits := 3, max_self_hits := 1", 31, 72),
        ("1, 2, 0, max_hits := 0", 1, 72),
        ("0, 0, 3, max_self_hits := 0", 27, 216),
        ("0, 2, 0, min_hits := 4, max_hits := 4", 4, 36),
        ("0, 0, 2, min_intercepts := 1", 20, 36),
        ("1, 0, 0, min_keys := 1", 0, 2),
        ("0, 0, 0", 1, 1),
    ],
)
def test_arcs_odds_gives_known_chances(db, call, ways, out_of):
    assert db.execute(f"from arcs_odds({call})").fetchall() == [(ways, out_of, ways / out_of)]


def test_arcs_odds_applies_every_limit(db):
    truth = listed((1, 2, 2))
    for at, symbol in enumerate(SYMBOLS):
        for limit, holds in {"min": int.__ge__, "max": int.__le__}.items():
            row = db.execute(f"from arcs_odds(1, 2, 2, {limit}_{symbol} := 1)").fetchone()
            assert Fraction(*row[:2]) == sum(p for r, p in truth.items() if holds(r[at], 1))


def test_arcs_odds_takes_columns_named_like_its_own(db):
    query = """
        select odds.ways from (values (1, 2, 0, 3)) as t(dice, assault, raid, ways),
        arcs_odds(dice, assault, raid, min_hits := ways, max_self_hits := 1) as odds
    """
    assert db.execute(query).fetchall() == [(31,)]


def test_arcs_compare_is_the_joint_table(db):
    truth = listed((1, 1, 2))
    rows = db.execute("from arcs_compare(1, 1, 2, 'keys', 'self_hits')").fetchall()
    assert sum(Fraction(*row[2:4]) for row in rows) == 1
    for keys, self_hits, ways, out_of, _ in rows:
        same = (p for roll, p in truth.items() if (roll[4], roll[1]) == (keys, self_hits))
        assert Fraction(ways, out_of) == sum(same)


@pytest.mark.parametrize(
    "query",
    [
        "from arcs_odds(7, 0, 0)",
        "select ways from arcs_odds(0, -1, 0, min_hits := 1)",
        "select probability from arcs_odds(null, 0, 0)",
        "from arcs_odds(1.5, 0, 0)",
        "from arcs_compare(0, 0, 7, 'hits', 'keys')",
        "select ways from range(8) as t(dice), arcs_odds(dice, 0, 0)",
        "from arcs_compare(7, 0, 0, 'hits', 'keys') where amount_a >= 3",
        "from arcs_rolls(7, 0, 0) where roll_hits = 0",
    ],
)
def test_a_pool_that_was_not_built_is_an_error(db, query):
    with pytest.raises(duckdb.Error, match="was not built"):
        db.execute(query).fetchall()


def test_sql_rounds_correctly_past_two_to_the_53(db):
    out_of = 2**10 * 6**20
    rng = random.Random(1)
    ways = [out_of, 2**53 + 1, *(rng.randrange(out_of >> rng.randrange(11)) for _ in range(3000))]
    query = f"select arcs_probability(w, {out_of}) from unnest(?::bigint[]) as t(w)"
    assert db.execute(query, [ways]).fetchall() == [(w / out_of,) for w in ways]


def test_five_skirmish_dice_are_safest_for_three_hits(example):
    assert example("arcs_best_pool_for_three_hits")[:2] == [
        (5, 0, 0, 16, 32, 0.5),
        (4, 1, 0, 31, 96, 31 / 96),
    ]
