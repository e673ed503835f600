from fractions import Fraction

import duckdb
import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.stages import families
from oddsbook.stages.sums import OwnFamily
from tests.stages.damage import notices

ODD = """
[sums.families.odd]
max_per_die = { order = 1, d6 = 2 }
dice = { order = [0, 3, -7, -7], d6 = [1, 2, 3, 4, 5, 6] }
"""
SIEGE = """
[sums.families.siege]
max_per_die = 3
max_dice = 4
dice.ram = [{ wall = 2 }, { wall = 1, harm = 1 }, {}]
dice.bow = [{ harm = -1 }, 0]
"""


@pytest.fixture
def config(tmp_path):
    def write(text):
        (tmp_path / "dice.toml").write_text(text)
        return "--config", tmp_path / "dice.toml", "--out", tmp_path / "out"

    return write


def test_sums_equal_icepool(db):
    query = "select result, ways, out_of, at_least_ways from dice_sums where dice = ? and sides = ?"
    most = dict(db.execute("select sides, max(dice) from dice_sums group by all").fetchall())
    assert most == {2: 20, 3: 20, 4: 20, 6: 20, 8: 20, 10: 18, 12: 17, 20: 14, 100: 9}
    for sides in most:
        die = icepool.Die([0])
        for dice in range(1, most[sides] + 1):
            die += icepool.d(sides)
            tails = zip(die.items(), die.quantities(">="), strict=True)
            theirs = [(r, w, sides**dice, tail) for (r, w), tail in tails]
            assert db.execute(query, [dice, sides]).fetchall() == theirs
    assert db.execute("select min(dice) from dice_sums").fetchall() == [(1,)]


def test_own_dice_get_outcomes_and_marginals(run, config, tmp_path):
    assert run("build", "sums", *config(ODD + SIEGE)).exit_code == 0

    def chance(sql):
        [row] = run("query", sql, "--out", tmp_path / "out", "--format", "json").rows
        return Fraction(int(row["ways"]), int(row["out_of"]))

    assert chance('from odd_outcomes where "order" = 1 and d6 = 1 and result = -6') == Fraction(
        1, 12
    )
    pool = "where ram = 1 and bow = 1"
    assert chance(f"from siege_outcomes {pool} and wall = 1 and harm = 0") == Fraction(1, 6)
    assert chance(f"from siege_marginals {pool} and symbol = 'harm' and amount = 0") == Fraction(
        1, 2
    )


def test_each_family_gets_an_odds_macro_that_agrees_with_roll(run, config, tmp_path):
    clash = "[sums.families.Clash]\ndice.min_hit = ['hit', 'hit', []]\nmax_per_die = 39"
    assert run("build", "sums", *config(ODD + SIEGE + clash)).exit_code == 0
    asked = {
        "siege_odds(2, 1, min_wall := 3, max_harm := 0)": ("2 ram + bow", "wall>=3 and harm<=0"),
        "siege_odds(0, 2)": ("2 bow", "harm<=0"),
        "siege_odds(1, 0, min_wall := 9)": ("ram", "wall>=9"),
        "odd_odds(1, 2, max_result := 2.5)": ("order + 2 d6", "result<=2"),
        "clash_odds(39, min_hit := 20)": ("39 min_hit", "hit>=20"),
        "clash_odds(39, max_hit := 0)": ("39 min_hit", "hit<=0"),
    }
    with duckdb.connect(tmp_path / "out" / "oddsbook.duckdb", read_only=True) as db:
        for call, (pool, where) in asked.items():
            question = pool, "--where", where, "--config", tmp_path / "dice.toml"
            [row] = run("roll", *question, "--format", "json").rows
            expected = int(row["ways"]), int(row["out_of"]), row["probability"]
            assert db.execute(f"from {call}").fetchall() == [expected]
        by_column = "select ways from (values (1), (2)) as t(ram), siege_odds(ram, 0) order by 1"
        assert db.execute(by_column).fetchall() == [(3,), (9,)]
        for column in ("ways", "out_of", "probability"):
            with pytest.raises(duckdb.Error, match="the pool of 3 ram, 2 bow was not built"):
                db.execute(f"select {column} from siege_odds(3, 2)").fetchall()


@given(st.lists(st.integers(1, 2**63 - 1) | st.integers(1, 99), min_size=2, max_size=2))
@settings(max_examples=50, deadline=None)
def test_long_counts_divide_with_correct_rounding(db, pair):
    ways, out_of = sorted(pair)
    quotient = db.execute("select sums_probability(?::bigint, ?::bigint)", [ways, out_of])
    assert quotient.fetchall() == [(ways / out_of,)]


def test_every_spelling_of_a_face_means_the_same():
    named = OwnFamily({"a": ["Hit", ["hit", "KEY", "hit"], "", [], 0]})
    counted = OwnFamily({"A": [{"hit": True}, {"hit": 2, "key": 1}, {"key": False}, {}, {}]})
    assert named.family() == counted.family()
    assert named.family().dice == {"a": {(1, 0): 1, (2, 1): 1, (0, 0): 3}}


def test_each_size_goes_to_as_many_dice_as_fit(run, config, tmp_path):
    assert run("build", "sums", *config("[sums]\nsides = [2, 1000]\nmax_dice = 62")).exit_code == 0
    with duckdb.connect(tmp_path / "out" / "oddsbook.duckdb", read_only=True) as db:
        most = db.execute("select sides, max(dice) from dice_sums group by all order by 1")
        assert most.fetchall() == [(2, 62), (1000, 6)]


@pytest.mark.parametrize("damage", ["result = result + 1", "at_least_ways = 1"])
def test_the_check_notices_damage(built, damage):
    assert notices(built, "dice_sums_match_closed_forms", f"update dice_sums set {damage}")


def test_batches_do_not_change_the_files(run, config, tmp_path, monkeypatch):
    run("build", "sums", *config(SIEGE))
    monkeypatch.setattr(families, "BATCH_ROWS", 5)
    monkeypatch.setattr("oddsbook.store.writer.BUFFER_BYTES", 500)
    run("build", "sums", *config(SIEGE)[:-1], tmp_path / "small")
    whole, batched = (tmp_path / name / "datapackage.json" for name in ("out", "small"))
    assert whole.read_bytes() == batched.read_bytes()


@pytest.mark.parametrize(
    ("family", "cause"),
    [
        ('"../x".dice.a = [1]', "cannot name a table"),
        ('x.dice."a; drop" = [1]', "cannot name a table"),
        ("x.dice = { a = [1], A = [2] }", "case does not matter"),
        ('x.dice.a = [1, { hit = "two" }]', "family 'x': die 'a': face 2: hit is 'two'"),
        ("arcs.dice.a = [1]", "arcs_outcomes is taken"),
        ("x.dice.ways = [1]", "two columns"),
        ("x.dice.a = [{ a = 1 }]", "two columns"),
        ("x.dice.a = []", "no faces"),
        ("x.dice = {}", "0 kinds of dice"),
        ("x.dice.a = [1.5]", "die 'a': face 1: cannot read 1.5"),
        ("x = { dice.a = [1], max_per_die.b = 2 }", "must list exactly"),
        ("x = { dice.a = [1, 2, 3, 4, 5, 6], max_per_die = 25 }", "= 24 would fit"),
        ("x.dice.a = [0, 1000000000]", "too widely"),
        (f"x.dice.a = {[[f's{n}'] * 2 for n in range(20)]}", "75 bits"),
        ("x.dice = { a = [1], b = [1], c = [1], d = [1], e = [1], f = [1] }", "pools"),
        (f"x.dice.a = {[n**3 for n in range(400)]}", "outcomes"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_family_is_refused_before_any_work(refused, config, tmp_path, family, cause):
    assert cause in refused("build", *config(f"[sums.families]\n{family}"))
    assert not list(tmp_path.glob("out/*.csv"))
