import csv
import json
import shutil
import subprocess
import sys
import time
from fractions import Fraction
from random import Random

import duckdb
import pytest

from oddsbook import InputError, roll_odds
from oddsbook.dice.questions.book import listed_names
from oddsbook.inputs.config import load_config, to_settings
from oddsbook.stages import book, book_tables
from oddsbook.stages.schema import Run
from tests.book import brute_force
from tests.store.bare_readers import assert_opens_bare

HOSTILE = "'); drop table book_risk; --, =|"
ONLY_OWN = "[book]\nbuilt_in = false\n"
OWN = f'''{ONLY_OWN}
[book.mechanics.Order]
about = "It's {HOSTILE}"
roll = """if d2 == 1 then "={HOSTILE}" else if Select == "a,b" then "007" else from"""
for = {{ select = ["a,b", "NULL"], from = [10, 9] }}
meanings.from = "It's a number."

[book.mechanics.coin]
roll = "d2 == 1"

[book.mechanics.widest]
roll = "(n)d2 == n"
for.n = 62

[book.mechanics.wide]
roll = "(n)d2 == n"
for.n = 63

[book.mechanics.long]
roll = "(n)d2 == n"
for.n = [1, 130]

[book.mechanics.aces]
roll = "d(sides)! - 9"
for.sides = "4,6"
'''


@pytest.fixture(scope="module")
def build(run, tmp_path_factory):
    """Builds a config into a folder. The listed mechanics have tests of their own below."""

    def build(folder, text, *more):
        (folder.parent / "own.toml").write_text(text)
        return run("build", "book", "--config", folder.parent / "own.toml", "--out", folder)

    return build


@pytest.fixture(scope="module")
def own(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "tables"
    outcome = build(folder, OWN)
    assert outcome.exit_code == 0, outcome.stderr
    return folder


def sql(folder, query):
    with duckdb.connect(folder / "oddsbook.duckdb", read_only=True) as connection:
        return connection.execute(query).fetchall()


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def counted(**mechanic):
    settings = to_settings("book", {"mechanics": {"mine": mechanic}})
    kept = [table.name for table in book.tables(settings) if "mine" not in table.name]
    return [frame for _, frame in book.count(settings, Run(kept=kept))]


def test_the_named_tables_have_their_columns_and_ranges(db):
    assert db.table("book_risk").columns == [
        "attackers",
        "defenders",
        "ways",
        "out_of",
        "probability",
    ]
    risk = {(a, d): Fraction(int(w), int(n)) for a, d, w, n, _ in db.table("book_risk").fetchall()}
    assert risk == {(a, d): brute_force.risk(a, d)[1] for a, d in brute_force.rolls(30, 30)}
    assert db.execute("from book_blades where dice = 2").fetchall() == [
        (2, "bad", 9, 36, 9 / 36, 1, 36, 1.0),
        (2, "critical", 1, 36, 1 / 36, 4, 1, 1 / 36),
        (2, "partial", 16, 36, 16 / 36, 2, 27, 27 / 36),
        (2, "success", 10, 36, 10 / 36, 3, 11, 11 / 36),
    ]
    mean = (
        "select result_sum, out_of from book_draws_means where (deck, copies, cards) = (60, 24, 7)"
    )
    assert db.execute(mean).fetchall() == [(14, 5)]


@pytest.mark.parametrize("name", ["craps", "runs", "yahtzee", "ironsworn", "rounds_to_defeat"])
def test_a_table_has_the_rows_of_the_command(db, name):
    answer, table = roll_odds(name), db.table(f"book_{name}")
    assert table.columns == [column.name for column in answer.columns]
    stored = {
        tuple(
            int(n) if column.is_exact else n for column, n in zip(answer.columns, row, strict=True)
        )
        for row in table.fetchall()
    }
    assert stored == {tuple(record.values()) for record in answer.records()}


def test_every_listed_mechanic_is_published(built):
    assert all((built / f"book_{name}.parquet").exists() for name in listed_names())


def test_the_examples_agree_with_the_rules(example):
    for defenders, half, *_ in example("book_armies_to_take_a_territory"):
        assert (
            brute_force.risk(half - 1, defenders).get(1, 0)
            < 0.5
            <= brute_force.risk(half, defenders)[1]
        )
    assert example("book_what_one_more_die_buys")[:2] == [(0, 0.75, 0.25), (1, 0.5, 0.25)]


def test_a_table_says_what_it_means_in_its_games_words(db):
    column = "select comment from duckdb_columns where table_name = ? and column_name = ?"
    assert db.execute(column, ["book_risk", "ways"]).fetchone() == (
        "Ways for the attacker to take the territory.",
    )
    assert "defender loses" in db.execute(column, ["book_risk_roll", "result"]).fetchone()[0]
    table = "select comment from duckdb_tables where table_name = 'book_risk'"
    assert "stays behind" in db.execute(table).fetchone()[0]


def test_a_table_of_listed_cases_has_those_alone(db):
    weapons = db.execute("select distinct dice, sides from book_weapon order by all").fetchall()
    assert weapons == [(1, 4), (1, 6), (1, 8), (1, 10), (1, 12), (2, 6)]


def test_a_table_of_means_has_the_rows_of_the_command(db):
    answer, table = (
        roll_odds("rounds_to_defeat", means=True),
        db.table("book_rounds_to_defeat_means"),
    )
    assert table.columns == [column.name for column in answer.columns]
    stored = [(*row[:-4], *map(int, row[-4:-2]), *row[-2:]) for row in table.fetchall()]
    assert stored == [tuple(record.values()) for record in answer.records()]


def test_a_config_leaves_ours_out_or_names_those_that_it_wants(own, build, tmp_path):
    folder = shutil.copytree(own, tmp_path / "tables")
    assert not list(folder.glob("book_risk*"))
    assert (
        build(folder, '[book]\nbuilt_in = ["craps"]\nmechanics.coin.roll = "d2 == 1"').exit_code
        == 0
    )
    assert sorted(path.name for path in folder.glob("*.csv")) == ["book_coin.csv", "book_craps.csv"]


def test_each_table_has_the_narrowest_type_of_its_own(own):
    types = dict(
        sql(own, "select table_name, data_type from duckdb_columns where column_name = 'ways'")
    )
    assert [types[f"book_{name}"] for name in ("coin", "widest", "wide", "long")] == [
        *("BIGINT", "BIGINT", "DECIMAL(38,0)", "VARCHAR")
    ]
    assert (own / "book_coin.csv").read_text() == "ways,out_of,probability\n1,2,0.5\n"
    assert sql(own, "select out_of from book_long") == [("2".zfill(40),), (str(2**130),)]


def test_an_endless_result_has_a_last_row_for_the_rest_and_an_exact_mean(own):
    assert sql(own, "select sides from book_aces where or_more") == [(4,), (6,)]
    assert sql(own, "select result_sum, out_of from book_aces_means") == [(-17, 3), (-24, 5)]


def test_names_and_labels_stay_text(own, run):
    assert sql(own, """select "Select", "from", result from book_order where "from" = 9""") == [
        ("NULL", 9, "9"),
        ("NULL", 9, f"={HOSTILE}"),
        ("a,b", 9, "007"),
        ("a,b", 9, f"={HOSTILE}"),
    ]
    comment = "select comment from duckdb_tables where table_name = 'book_order'"
    assert sql(own, comment) == [(f"It's {HOSTILE}",)]
    with (own / "book_order.csv").open() as file:
        cells = {cell for row in csv.reader(file) for cell in (row[0], row[2])}
    assert {"'NULL", "a,b", "'007", f"'={HOSTILE}"} <= cells
    for path in own.glob("*.csv"):
        assert_opens_bare(path)
    assert run("verify", "--out", own).exit_code == 0


def test_the_descriptor_has_typed_parameters(own):
    resources = json.loads((own / "datapackage.json").read_text())["resources"]
    [schema] = (one["schema"] for one in resources if one["name"] == "book_order")
    assert schema["primaryKey"] == ["Select", "from", "result"]
    assert schema["fields"][1] == {
        "name": "from",
        "type": "integer",
        "description": "It's a number.",
    }


def test_only_a_changed_mechanic_is_counted_again(own, build, tmp_path, monkeypatch):
    folder, names, batches = shutil.copytree(own, tmp_path / "tables"), [], book.batches
    monkeypatch.setattr(book, "batches", lambda e, *more: names.append(e.name) or batches(e, *more))
    assert build(folder, OWN.replace('"4,6"', '"4,8"').replace("coin", "flip")).exit_code == 0
    assert names == ["aces", "flip"]
    assert sql(folder, "select sides from book_aces_means") == [(4,), (8,)]
    assert not list(folder.glob("book_coin*"))


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('roll = "d6 / n"\nfor.n = "-1..1"', "mechanic bad with n = 0: "),
        (
            'roll = "largest_set((n)d20)"\nfor.n = [1, 90]',
            "`seconds` under [book]",
        ),
        ('roll = "d2 * n"\nfor.n = [1, 2000000000]', "with n = 2000000000: a table holds results"),
        ("""roll = 'if d2 == 1 then "1" else 1'""", "a label reads as a number"),
    ],
)
def test_a_mechanic_that_fails_stops_the_build_and_loses_nothing(
    own, build, tmp_path, lines, cause
):
    folder = shutil.copytree(own, tmp_path / "tables")
    budget = "seconds = 0.01" if "seconds" in cause else ""
    outcome = build(folder, f"{ONLY_OWN}{budget}\n[book.mechanics.bad]\n{lines}\n")
    assert outcome.exit_code == 2
    assert cause in outcome.stderr.splitlines()[-1]
    assert files(folder) == files(own)


@pytest.mark.parametrize("seed", range(2))
def test_a_kill_at_any_moment_leaves_the_old_tables_or_the_new(own, build, run, tmp_path, seed):
    folder, changed = shutil.copytree(own, tmp_path / "tables"), OWN.replace('"4,6"', '"2..30"')
    (tmp_path / "own.toml").write_text(changed)
    script = "import sys, oddsbook; oddsbook.build(sys.argv[1], ['book'], config=sys.argv[2])"
    with subprocess.Popen([sys.executable, "-c", script, folder, tmp_path / "own.toml"]) as process:
        while not list(folder.glob(".oddsbook-scratch/*.csv")) and process.poll() is None:
            time.sleep(0.002)
        time.sleep(Random(seed).uniform(0, 0.1))
        process.kill()
    counts = "select count(distinct sides), (select count(*) from book_aces_means) from book_aces"
    assert sql(folder, counts) in ([(2, 2)], [(29, 29)])
    assert build(folder, changed).exit_code == run("verify", "--out", folder).exit_code == 0
    assert sql(folder, counts) == [(29, 29)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[book.mechanics.m]\nabout = "x"', "mechanic 'm': missing key `roll`"),
        ('[book.mechanics.m]\nRoll = "d6"', "unknown key `Roll`: did you mean roll?"),
        ("[book.mechanics.m]\nroll = 6", "roll: expected text"),
        ('[book.mechanics.m]\nroll = "a = d6\\nif a then 1"', "roll: line 2"),
        ('[book.mechanics.m]\nroll = "d6+n"', 'for.n = "1..6"'),
        ('[book.mechanics.m]\nroll = "d6+n"\nfor = "n=1"', "for: expected a table"),
        ('[book.mechanics.m]\nroll = "d6+n"\nfor.n = 1.5', "for: n: a value is a whole number"),
        ('[book.mechanics.m]\nroll = "d6+n"\nfor.n = 2020-01-01', "not a date"),
        ('[book.mechanics.m]\nroll = "d6"\nfor.n = 1', "no parameter called 'n'"),
        ('[book.mechanics.m]\nroll = "d6"\nmeanings.n = "x"', "meanings.n"),
        ('[book.mechanics.m]\nroll = "d6"\nabout = "\\u0000"', "control character"),
        ('[book.mechanics.m]\nroll = "d6+mean"\nfor.mean = 1', "mean would name two columns"),
        ('[book.mechanics.m]\nroll = "a+b"\nfor = {a = "1..11", b = "1..9091"}', "100,001 comb"),
        ('[book.mechanics."../m"]\nroll = "d6"', "cannot name a table"),
        ('[book.mechanics]\nm = "d6"', "write it under [book.mechanics.m]"),
        ('[book.mechanics]\nm.roll = "d6"\nM.roll = "d4"', "are one name"),
        ('[book.mechanics.draws_means]\nroll = "d6"', "a table called book_draws_means"),
        ('[book]\nbuilt_in = ["rsik"]', "did you mean risk?"),
        ('[book]\nbuilt_in = "risk"', "built_in: expected true, false or a list"),
        ('[book.mechanic.m]\nroll = "d6"', "unknown key `mechanic`"),
    ],
)
def test_a_bad_config_names_its_fault_before_any_work(refused, tmp_path, text, cause):
    (tmp_path / "c.toml").write_text(text)
    assert cause in refused("build", "--config", tmp_path / "c.toml", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_reads_the_same_from_any_editor(tmp_path, encoding):
    text = "[book.mechanics.m]\nroll = '''\na = d6\nif a > 3 then \"touché\" else a\n'''\n"
    (tmp_path / "clean.toml").write_text(text, "utf-8")
    (tmp_path / "saved.toml").write_text(text, encoding, newline="\r\n")
    assert load_config(tmp_path / "saved.toml", ["book"]) == load_config(
        tmp_path / "clean.toml", ["book"]
    )


def test_the_limits_on_a_table_hold_from_both_sides(monkeypatch):
    monkeypatch.setattr(book_tables, "MAX_ROWS", 10)
    monkeypatch.setattr(book_tables, "MAX_DIGITS", 100)
    assert counted(roll="d(n)", **{"for": {"n": "1..4"}})[0].height == 10
    with pytest.raises(InputError, match=r"mine with n = 5: .* limit of 10 rows"):
        counted(roll="d(n)", **{"for": {"n": [2, 4, 5]}})
    assert counted(roll="(n)d10 == n", **{"for": {"n": [1, 49]}})[0].height == 2
    with pytest.raises(InputError, match="mine: 2 rows of 51 digits"):
        counted(roll="(n)d10 == n", **{"for": {"n": [1, 50]}})


def test_the_limit_on_mechanics_holds_from_both_sides():
    mechanics = {f"m{n}": {"roll": "d6"} for n in range(book.MAX_MECHANICS)}
    assert len(to_settings("book", {"mechanics": mechanics}).mechanics) == 500
    with pytest.raises(InputError, match="0 to 500"):
        to_settings("book", {"mechanics": mechanics | {"one_more": {"roll": "d6"}}})
