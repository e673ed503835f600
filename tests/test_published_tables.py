"""The default build as its users get it: committed files, and the database in a plain client."""

import csv
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import duckdb
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from oddsbook.store.records import SMALL_CSV_BYTES
from oddsbook.store.sql_files import sql_files
from tests.store.bare_readers import assert_opens_bare

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="module")
def small_csvs(built):
    return sorted(path for path in built.glob("*.csv") if path.stat().st_size < SMALL_CSV_BYTES)


def test_committed_files_equal_a_fresh_build(built, small_csvs):
    fresh = [*small_csvs, built / "datapackage.json"]
    lines = (ROOT / ".gitignore").read_text().splitlines()
    assert {line for line in lines if line.startswith("!")} == {f"!/tables/{p.name}" for p in fresh}
    stale = [p.name for p in fresh if (ROOT / "tables" / p.name).read_bytes() != p.read_bytes()]
    assert stale == [], "run `make`, and commit tables/"


def test_the_default_build_verifies(run, built):
    assert run("verify", "--out", built).exit_code == 0


def test_everything_in_the_database_has_a_comment(db):
    query = """
        select table_name from duckdb_tables() where comment is null
        union all select view_name from duckdb_views() where not internal and comment is null
        union all select column_name from duckdb_columns() where not internal and comment is null
        union all select function_name from duckdb_functions()
        where not internal and comment is null
    """
    assert db.execute(query).fetchall() == []


def test_only_portable_types_are_published(db):
    types = db.execute("select distinct data_type from duckdb_columns() where not internal")
    assert {name for (name,) in types.fetchall()} <= {
        "INTEGER",
        "BIGINT",
        "DECIMAL(38,0)",
        "DOUBLE",
        "VARCHAR",
        "BOOLEAN",
    }
    tags = db.execute("select tags from duckdb_databases() where path is not null").fetchall()
    assert tags == [({"storage_version": "v1.0.0+"},)]


@pytest.mark.parametrize("file", sql_files("examples"), ids=lambda file: file.name)
def test_every_example_answers_in_an_attached_database(built, file):
    with duckdb.connect() as client:
        client.execute(f"attach '{built / 'oddsbook.duckdb'}' as book (read_only); use book")
        assert client.execute(file.text).fetchall()


def test_every_csv_opens_in_the_bare_readers(built):
    for path in built.glob("*.csv"):
        if path.stem != "arcs_outcomes":  # by far the longest, and all plain numbers
            assert_opens_bare(path)


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("select max(ways) from dnd_totals where method = '3d6'", 5_542_414_273_884),
        ("select sum(ways) from dnd_arrays where method = '4d6ro1kh3'", 36**24),
        ("select count(*) from bm_endgames where win_ways > loss_ways", 11_365),
        ("select dice from arcs_pools order by hits_sum desc", 18),
        ("select ways from dnd_methods, dnd_at_least(method, 1, 3) order by ways", 36**6),
    ],
)
def test_exact_integers_behave_as_numbers(db, query, answer):
    assert db.execute(query).fetchall()[0] == (answer,)


@pytest.mark.parametrize("table", ["book_blades", "dnd_totals", "book_risk", "book_wounds"])
def test_the_advised_sum_is_exact_for_counts_of_every_type(db, table):
    [(total,)] = db.execute(f"select sum(ways::varchar::bignum)::varchar from {table}").fetchall()
    assert int(total) == sum(int(n) for (n,) in db.execute(f"select ways from {table}").fetchall())


def test_a_sum_past_38_digits_is_an_error(db):
    with pytest.raises(duckdb.OutOfRangeException):
        db.execute("select sum(out_of) from dnd_totals").fetchall()


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        ("dnd_at_least('4d6kh3', 2, 14.4)", "dnd_at_least('4d6kh3', 2, 15)"),
        ("dnd_beats('3d6', [9.1, 9, 9, 9, 9, 9])", "dnd_beats('3d6', [10, 9, 9, 9, 9, 9])"),
        (
            "dnd_beats_total('3d6', [9.9, 9, 9, 9, 9, 9])",
            "dnd_array_odds('3d6', total_above := 54)",
        ),
        (
            "dnd_array_odds('3d6', total_above := '70.6')",
            "dnd_array_odds('3d6', total_above := 70)",
        ),
        ("arcs_odds(1, 2, 0, min_hits := '2.4')", "arcs_odds(1, 2, 0, min_hits := 3)"),
        ("arcs_odds(1, 2, 0, max_hits := 2.6)", "arcs_odds(1, 2, 0, max_hits := 2)"),
    ],
)
def test_a_fractional_limit_is_not_rounded(db, call, meant):
    assert db.execute(f"from {call}").fetchall() == db.execute(f"from {meant}").fetchall()


@pytest.mark.parametrize(
    "call",
    [
        "from dnd_at_least('3d6', 1.5, 15)",
        "from dnd_at_least('3d6', '1.4', 15)",
        "from arcs_odds(1.4, 2, 0)",
        "from arcs_compare('1.4', 2, 0, 'hits', 'keys')",
        "from arcs_best_pool(['3.9', '0'], [2, 0], [1, 0], [0, 0], '2 keys')",
        "with t as (select '1.5' as ways) from dnd_add_up('t')",
        "with t as (select -1 as ways) from dnd_add_up('t')",
        "select digits_quotient('six', '3')",
        "select digits_quotient('6', '00')",
    ],
)
def test_an_argument_that_cannot_be_meant_is_an_error(db, call):
    with pytest.raises(duckdb.InvalidInputException):
        db.execute(call).fetchall()


NUMBERS = st.from_regex(r"-?[0-9]{1,45}(\.[0-9]{1,9})?(e-?[0-9]{1,2})?", fullmatch=True)


@given(NUMBERS, NUMBERS.filter(Fraction))
@example("1.5", "3")
@example("0007", "0002")
def test_digits_quotient_divides_any_numbers(db, dividend, divisor):
    [(quotient,)] = db.execute(f"select digits_quotient('{dividend}', '{divisor}')").fetchall()
    assert quotient == pytest.approx(float(Fraction(dividend) / Fraction(divisor)), 2**-52, 0)


def test_frictionless_accepts_a_build(run, tmp_path):
    (tmp_path / "r.csv").write_text('name,recipe\n=1+1,(99)\n"a ""b"", c",+(4) (6)\nNA,(4\n')
    (tmp_path / "c.toml").write_text("[sums]\nmax_dice = 2\n[sums.families.f]\ndice.a = [-1, 1]")
    small = "--max-per-die", 1, "--max-sides", 2, "--roster", tmp_path / "r.csv"
    stages = "arcs", "sums", "bm-pairs", "bm-sets", "bm-buttons"
    run("build", *stages, *small, "--config", tmp_path / "c.toml", "--out", tmp_path)
    command = [sys.executable, "-m", "frictionless", "validate", "datapackage.json"]
    assert subprocess.run(command, cwd=tmp_path).returncode == 0
    with (tmp_path / "bm_buttons.csv").open() as file:
        assert [row["button"] for row in csv.DictReader(file)] == ["'=1+1", 'a "b", c']
