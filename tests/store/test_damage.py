"""`verify` names what is damaged, and the next build repairs it."""

import os

import pytest

from oddsbook.store.checks import failed_checks
from oddsbook.store.database import connect
from oddsbook.store.records import read_records


def flip_a_bit(path, at=-2):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("arcs_outcomes.csv", flip_a_bit),
        ("arcs_pools.parquet", os.remove),
        ("datapackage.json", flip_a_bit),
        ("datapackage.json", os.remove),
    ],
)
def test_a_damaged_file_is_named_and_repaired_by_any_build(tables, name, spoil):
    before = tables.files()["datapackage.json"]
    spoil(tables.path / name)
    outcome = tables("verify")
    assert outcome.exit_code == 1
    assert outcome.stdout.split()[0] == name
    tables("build", "sums")
    assert tables.is_whole()
    assert tables.files()["datapackage.json"] == before


@pytest.mark.parametrize(
    ("sql", "name"),
    [
        ("update arcs_pools set mean_hits = 9 where dice = 3", "arcs_pools"),
        ("drop table arcs_outcomes", "arcs_outcomes"),
        ("alter table arcs_pools rename column dice to n", "arcs_pools"),
        ("create or replace macro arcs_probability(a, b) as 0.5", "arcs_probability"),
        ("drop macro table arcs_odds", "arcs_odds"),
    ],
)
def test_damage_in_the_database_is_named_and_repaired(tables, sql, name):
    tables.sql(sql)
    assert name in tables("verify").stdout
    tables("build", "sums")
    assert tables.is_whole()


def test_a_flipped_bit_in_any_block_of_the_database_is_repaired(tables):
    database = tables.path / "oddsbook.duckdb"
    whole = database.read_bytes()
    for at in range(20_000, len(whole), 2**18):
        database.write_bytes(whole)
        flip_a_bit(database, at)
        assert tables("build", "sums").exit_code == 0
        assert tables.is_whole()


@pytest.mark.parametrize("share", [0, 0.5, 0.9])
def test_a_truncated_database_is_kept_aside_and_rebuilt(tables, share):
    database = tables.path / "oddsbook.duckdb"
    os.truncate(database, int(database.stat().st_size * share))
    remains = database.read_bytes()
    outcome = tables("verify")
    assert (outcome.exit_code, outcome.stdout.split()[0]) == (1, "oddsbook.duckdb")
    tables("build", "sums")
    assert tables.is_whole()
    assert tables.sql("select count(*) from arcs_pools") == [(8,)]
    assert tables.files()["oddsbook.damaged-1.duckdb"] == remains


@pytest.mark.parametrize(
    ("sql", "check"),
    [
        ("update arcs_outcomes set ways = ways + 1 where keys = 2", "ways_sum_to_out_of"),
        ("update arcs_marginals set probability = 0.3", "probability_is_the_quotient"),
        ("insert into arcs_faces from arcs_faces limit 1", "keys_are_unique"),
        ("update arcs_faces set face = 1 where face = 2", "keys_are_unique"),
        ("update arcs_faces set hits = 0 where hits = 2", "arcs_means_match_faces"),
        ("update arcs_outcomes set keys = 3 where keys = 2", "arcs_means_match_faces"),
        ("update arcs_pools set intercept_ways = 0", "arcs_intercept_closed_form"),
    ],
)
def test_each_check_can_fail(tables, sql, check):
    with connect(tables.path / "oddsbook.duckdb", writable=True) as connection:
        connection.execute(sql)
        described = read_records(connection)["arcs"].tables
        assert check in " ".join(failed_checks(connection, "arcs", described))
