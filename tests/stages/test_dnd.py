from fractions import Fraction
from math import comb

import duckdb
import pytest
from hypothesis import example as including
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.dnd import rules
from oddsbook.dnd.rules import METHODS
from oddsbook.dnd.sets import ScoreSets
from tests.stages.damage import notices

STANDARD = [15, 14, 13, 12, 10, 8]
# The mean total and the chance of a total above 72, as icepool gives them.
KNOWN = {
    "3d6": (63, 0.095589),
    "4d6kh3": (73.4676, 0.562270),
    "4d6ro1kh3": (79.6032, 0.881016),
    "4d6rr1kh3": (80.6016, 0.915502),
    "2d6+6": (78, 0.821686),
    "5d6kh3": (80.5810, 0.893643),
    "best-of-seven": (77.4665, 0.779185),
    "mercer": (76.7905, 0.782743),
    "third-edition": (75.0319, 0.641728),
    "colville": (79.8667, 0.944646),
}


def one(db, query, *parameters):
    return db.execute(query, parameters).fetchone()


def exact(odds, condition):
    ways = odds.chance(condition).ways
    return ways, odds.out_of, ways / odds.out_of


def test_the_ten_methods_have_their_known_figures(example):
    rows = example("dnd_roll_or_standard_array")
    assert {name: (round(mean, 4), round(above, 6)) for name, mean, above, _ in rows} == KNOWN


def test_4d6kh3_has_its_known_figures(db):
    assert one(
        db,
        """select count(*), count(*) filter (point_buy_cost = 27),
            round(sum(probability) filter (point_buy_cost is not null), 4)
        from dnd_arrays where method = '4d6kh3'""",
    ) == (54_264, 65, 0.1679)
    assert round(one(db, "from dnd_beats('4d6kh3', ?)", STANDARD)[2], 4) == 0.3239
    assert round(one(db, "from dnd_at_least('4d6kh3', 1, 18)")[2], 6) == 0.093368


def test_every_array_of_8_to_15_has_a_price_however_high(db):
    assert one(
        db,
        """select count(point_buy_price), min(point_buy_price), max(point_buy_price),
            count(*) filter (point_buy_price <= 27) = count(point_buy_cost)
        from dnd_arrays where method = '3d6'""",
    ) == (comb(8 + 5, 6), 0, 6 * 9, True)


def test_the_mean_array_is_the_sum_of_the_chances_of_each_rank(db):
    odds = ScoreSets(METHODS["best-of-seven"])
    means = [
        sum(odds.chance(rules.at_least(f"{rank}x{score}")).ways for score in range(1, 19))
        / odds.out_of
        for rank in range(1, 7)
    ]
    assert list(one(db, "from dnd_mean_arrays where method = 'best-of-seven'")[1:]) == means


@pytest.mark.parametrize("method", ["4d6ro1kh3", "third-edition"])
@pytest.mark.parametrize(
    ("call", "condition"),
    [
        ("dnd_at_least(?, 2, 15)", rules.at_least("2x15")),
        ("dnd_at_least(?, 1, 19)", rules.at_least("1x19")),
        ("dnd_beats(?, [8, 10, 12, 13, 14, 15])", rules.beats("15,14,13,12,10,8")),
        (f"dnd_beats_total(?, {STANDARD})", rules.total_above(72)),
        (
            "dnd_array_odds(?, total_above := 75, beats := [15, 15])",
            rules.total_above(75) & rules.at_least("2x15"),
        ),
    ],
)
def test_macros_match_the_count_exactly(db, method, call, condition):
    assert one(db, f"from {call}", method) == exact(ScoreSets(METHODS[method]), condition)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("dnd_at_least('heroic', 1, 18)", "no D&D method named heroic"),
        ("dnd_at_least('3d6', 7, 18)", "1 to 6"),
        ("dnd_beats('3d6', [15, 14])", "six scores"),
        ("dnd_beats('3d6', [15, 14, 13, 12, 10, null])", "null"),
        ("dnd_beats_total('3d6', [15, 14])", "six scores"),
    ],
)
def test_macros_refuse_what_they_cannot_answer(db, call, cause):
    with pytest.raises(duckdb.Error, match=cause):
        db.execute(f"from {call}").fetchall()


@settings(max_examples=30, deadline=None)
@given(st.lists(st.integers(0, 10**400) | st.integers(1, 80).map(lambda n: 10**n - 1)))
@including([10**90 - 1, 1])
@including([10**18 - 1] * 50)
def test_digit_strings_add_up_exactly(db, numbers):
    query = "with terms as (select unnest(?::varchar[]) as ways) from dnd_add_up('terms')"
    assert one(db, query, list(map(str, numbers))) == (str(sum(numbers)),)


@settings(max_examples=30, deadline=None)
@given(st.lists(st.integers(1, 10**40) | st.integers(1, 10**400), min_size=2, max_size=2))
@including([0, 7])
@including([2**53 + 1, 2**72])
@including([2**53 + 3, 2**72])
def test_digit_strings_divide_with_correct_rounding(db, pair):
    ways, out_of = sorted(pair)
    assert one(db, "select digits_quotient(?, ?)", str(ways), str(out_of)) == (ways / out_of,)


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        ("arrays_add_up_to_totals", "update dnd_arrays set ways = '2' where score_total = 18"),
        ("arrays_add_up_to_totals", "delete from dnd_arrays where score_total = 108"),
        (
            "arrays_are_described_rightly",
            "update dnd_arrays set modifier_sum = modifier_sum + 1",
        ),
        ("arrays_are_described_rightly", "update dnd_arrays set point_buy_cost = null"),
        ("arrays_are_described_rightly", "update dnd_arrays set point_buy_price = point_buy_cost"),
        ("means_agree", "update dnd_ranks set mean_score = 15 where rank = 1"),
        ("means_agree", "delete from dnd_scores where method = 'mercer'"),
    ],
)
def test_checks_notice_damage(built, check, damage):
    assert notices(built, f"dnd_{check}", damage)


def config_of(tmp_path, text):
    path = tmp_path / "house.toml"
    path.write_text(text)
    return "--config", str(path), "--out", str(tmp_path / "tables")


def test_a_house_method_gets_the_same_tables_however_long_its_integers(run, tmp_path, monkeypatch):
    monkeypatch.setattr("oddsbook.stages.dnd.METHODS", {"2d6+6": METHODS["2d6+6"]})
    house = """[dnd.methods."Ann's table"]
        score = "30d4ro1kl2-4"
        rolls = 9
        min_modifier_sum = -35"""
    assert run("build", "dnd", *config_of(tmp_path, house)).exit_code == 0
    with duckdb.connect(tmp_path / "tables" / "oddsbook.duckdb", read_only=True) as db:
        ways, out_of, probability = one(db, "from dnd_at_least('Ann''s table', 1, 1)")
        assert one(db, "select count(*) from dnd_mean_arrays") == (2,)
    question = "Ann's table", "--at-least", "1x1", "--config", str(tmp_path / "house.toml")
    [row] = run("dnd", "odds", *question, "--format", "json").rows
    assert len(ways) == len(out_of)  # padded alike, so that they compare
    ways, out_of = ways.lstrip("0"), out_of.lstrip("0")
    assert row == {"ways": ways, "out_of": out_of, "probability": probability}
    assert len(out_of) > 308  # past even a double
    assert 0 < Fraction(int(ways), int(out_of)) < 1


@pytest.mark.parametrize(
    ("name", "keys", "cause"),
    [
        ("Mercer", "score = '3d6'", "a listed method has that name"),
        ("''", "score = '3d6'", "printable characters"),
        ("mine", "score = '4d6k3'", "4d6kh3"),
        ("mine", "score = '3d6'\nmin_total = 109", "for ever"),
        ("mine", "score = '3d6'\nat_least = ['two']", "2x15"),
        ("mine", "score = '3d6'\nrolls = 5", "rolls"),
        ("mine", "score = '3d6'\nmin_totl = 70", "min_totl"),
        ("mine", "rolls = 7", "score"),
        ("mine", "score = '24d6kh18'", "31 different scores"),
    ],
)
def test_a_bad_house_method_is_refused_before_any_work(refused, tmp_path, name, keys, cause):
    config = config_of(tmp_path, f"[dnd.methods.{name}]\n{keys}")
    assert cause in refused("build", "sums", "dnd", *config)  # one line, so sums was not counted
    assert not list(tmp_path.glob("tables/*.csv"))


def test_a_macros_arguments_may_be_columns_named_like_its_tables(db):
    query = """
        select odds.ways from (values ('3d6', 70)) as asked(method, score_total),
        dnd_array_odds(method, total_above := score_total) as odds
    """
    plain = "select ways from dnd_array_odds('3d6', total_above := 70)"
    assert db.execute(query).fetchall() == db.execute(plain).fetchall()
