"""The default build as its users get it: committed files, and the database in a plain client."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest

from oddsbook.store.records import SMALL_CSV_BYTES
from oddsbook.store.sql_files import sql_files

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
    tags = db.execute("select tags from duckdb_databases() where not internal").fetchone()
    assert tags == ({"storage_version": "v1.0.0+"},)


@pytest.mark.parametrize("file", sql_files("examples"), ids=lambda file: file.name)
def test_every_example_answers_in_an_attached_database(built, file):
    with duckdb.connect() as client:
        client.execute(f"attach '{built / 'oddsbook.duckdb'}' as book (read_only); use book")
        assert client.execute(file.text).fetchall()


def test_csvs_load_without_losing_a_digit(built, small_csvs):
    """With the types that the docs' snippets take from the descriptor."""
    resources = json.loads((built / "datapackage.json").read_text())["resources"]
    fields = {resource["path"]: resource["schema"]["fields"] for resource in resources}
    for path in small_csvs:
        texts = [field["name"] for field in fields[path.name] if field["type"] == "string"]
        stored = pl.read_parquet(path.with_suffix(".parquet"))
        loaded = pl.read_csv(path, schema_overrides=dict.fromkeys(texts, pl.String))
        assert loaded.rows() == stored.rows()
        frame = pd.read_csv(path, dtype=dict.fromkeys(texts, str))
        assert list(frame.itertuples(index=False, name=None)) == stored.rows()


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
