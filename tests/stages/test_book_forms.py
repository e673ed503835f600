"""Tables of several results, of decimals and of plays."""

import csv
import json

import duckdb
import pytest

from oddsbook import InputError, plays, roll_odds
from oddsbook.dice.budget import Budget
from oddsbook.dice.questions.book import read_entries
from oddsbook.inputs.mechanics import read_declared
from oddsbook.stages.book_tables import batches
from oddsbook.store.checks import failed_checks
from oddsbook.store.records import read_records
from tests.stages.test_book import HOSTILE, sql

RACE = """
left = n; turns = 0
while left > 0 do
  step = choose(1, 2)
  left = left - (if d6 > 2 * step then step else 0); turns = turns + 1
end
play for -turns
turns
"""
CONFIG = f'''
[book]
built_in = false

[book.mechanics.joint]
roll = """
Order = d(n); from = if d2 == 1 then "={HOSTILE}" else 10; both = Order > 1
Order, from, both
"""
for.n = [2, 3]
meanings.order = "It's first."

[book.mechanics.race]
roll = """{RACE}"""
for.n = "1..3"
plays = true
decimals = true

[book.mechanics.once]
roll = "p = 2d3; reroll 1 of p; p >= 5"
plays = true

[book.mechanics.words]
roll = """
value = d2; select = 2d2
Move = choose("={HOSTILE}", "007", "NULL")
opponent: reroll select
(if Move == "007" then value else 2 * (Move == "NULL") * (value == 1)) + select + bonus
"""
for.bonus = [0, 1]
plays = {{ bonus = 1 }}

[book.mechanics.ladder]
roll = 'if d6 >= n then "hit" else "miss"'
ladder = ["miss", "hit"]
for.n = [3]
decimals = true
'''


@pytest.fixture(scope="module")
def own(run, tmp_path_factory):
    config = tmp_path_factory.mktemp("forms") / "own.toml"
    config.write_text(CONFIG)
    outcome = run("build", "book", "--config", config, "--out", config.parent / "tables")
    assert outcome.exit_code == 0, outcome.stderr
    return config.parent / "tables"


def stored(folder, table):
    with duckdb.connect(folder / "oddsbook.duckdb", read_only=True) as connection:
        rows = connection.table(table)
        return [dict(zip(rows.columns, row, strict=True)) for row in rows.fetchall()]


@pytest.mark.parametrize(
    ("table", "ask"),
    [
        ("joint", roll_odds),
        ("joint_means", lambda entry: roll_odds(entry, means=True)),
        ("ladder", roll_odds),
        ("race", roll_odds),
        ("race_means", lambda entry: roll_odds(entry, means=True)),
        ("race_plays", plays),
        ("once_plays", plays),
        ("words", roll_odds),
        ("words_plays", lambda entry: plays(entry, values={"bonus": 1})),
    ],
)
def test_a_table_has_the_columns_and_rows_of_the_command(own, table, ask):
    name = table.removesuffix("_means").removesuffix("_plays")
    answer = ask(read_declared(own.parent / "own.toml").named[name])
    rows = stored(own, f"book_{table}")
    assert list(rows[0]) == [column.name for column in answer.columns]
    expected = sorted(answer.records(), key=lambda row: repr(list(row.values())))
    rows.sort(key=lambda row: repr(list(row.values())))
    assert rows == [pytest.approx(row, abs=1e-9) for row in expected]


def test_decimals_have_a_bound_and_no_ways(own):
    assert list(stored(own, "book_race")[0]) == [
        "n",
        "result",
        "probability",
        "at_least",
        "error_bound",
    ]
    [(mean, bound)] = sql(own, "select mean, error_bound from book_race_means where n = 1")
    assert abs(mean - 1.5) <= bound <= 1e-9


def test_names_labels_and_options_stay_text(own):
    options = "select best from book_words_plays union select next_best from book_words_plays"
    assert {("007",), ("NULL",), (f"={HOSTILE}",)} <= set(sql(own, options))
    with (own / "book_words_plays.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert "value_now" in rows[0]
    cells = {row[column] for row in rows for column in ("best", "next_best")}
    assert {"'007", "'NULL", f"'={HOSTILE}"} <= cells
    assert sql(own, 'select distinct "from" from book_joint order by 1') == [
        ("10",),
        (f"={HOSTILE}",),
    ]
    [joint] = (
        it
        for it in json.loads((own / "datapackage.json").read_text())["resources"]
        if it["name"] == "book_joint"
    )
    assert joint["schema"]["primaryKey"] == ["n", "Order", "from", "both"]
    assert joint["schema"]["fields"][1]["description"] == "It's first."


@pytest.mark.parametrize(
    ("damage", "check"),
    [
        ("book_race set probability = probability * 1.000001", "decimal_chances_sum_to_one"),
        ("book_race_plays set margin = -margin", "best_plays_are_best"),
        ("book_words_plays set next_best = best", "best_plays_are_best"),
        ("book_joint set ways = ways + 1", "ways_sum_to_out_of"),
    ],
)
def test_the_checks_find_a_wrong_table(own, tmp_path, damage, check):
    (tmp_path / "copy.duckdb").write_bytes((own / "oddsbook.duckdb").read_bytes())
    with duckdb.connect(tmp_path / "copy.duckdb") as connection:
        connection.execute(f"update {damage}")
        tables = read_records(connection)["book"].tables
        assert check in next(failed_checks(connection, "book", tables))


def test_a_costly_distribution_under_best_play_leaves_its_means():
    entry = read_entries({"race": {"roll": RACE, "for": {"n": 300}}})["race"]
    said = []
    (_, chances), (_, means) = batches(entry, Budget(seconds=0.3), said.append)
    assert chances.is_empty()
    assert means["mean"].to_list() == [450]
    assert "book_race has only its means" in said[0]


def test_a_fault_in_a_game_that_is_counted_aside_is_one_line(refused, tmp_path):
    bad = '[book.mechanics.bad]\nroll = "6 / (d2 - n)"\nfor.n = [0, 1]\ndecimals = true\n'
    (tmp_path / "own.toml").write_text(CONFIG + bad)
    said = refused("build", "book", "--config", tmp_path / "own.toml", "--out", tmp_path / "out")
    assert "mechanic bad with n = 1" in said


@pytest.mark.parametrize("table", ["pig", "pig_alone", "threes", "farkle_turn", "blackjack"])
def test_a_situation_has_one_play(db, table):
    situation = "* exclude (best, next_best, value, margin)"
    distinct = db.sql(f"select distinct {situation} from book_{table}_plays").shape[0]
    assert distinct == db.table(f"book_{table}_plays").shape[0]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"roll": "d(n)", "plays": True}, "only a mechanic with a choice"),
        ({"plays": {"m": 1}}, "no parameter called 'm'"),
        ({"plays": {"n": 9}}, "n takes some of its values: 1, 2, 3"),
        ({"plays": {"player": "me"}}, "player takes some of its values"),
        ({"decimals": "yes"}, "decimals: expected true or false"),
        ({"roll": "a = d(n); b = d2; a, b", "asks": {"mean": "x"}}, "several results"),
    ],
)
def test_a_bad_key_names_its_fault(keys, cause):
    with pytest.raises(InputError, match=cause):
        read_entries({"mine": {"roll": RACE, "for": {"n": "1..3"}, **keys}})
