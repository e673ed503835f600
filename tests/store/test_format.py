"""A folder in a released format must keep opening. Add a format here; never edit one."""

import duckdb

FORMAT_1 = """
create table old_sums (ways bigint not null);
create view old_view as from old_sums;
create table notes as select 'mine' as text;
create schema oddsbook_meta;
create table oddsbook_meta.stages as select 'sums' as stage, 1 as format_version, '{
    "settings": {"max_dice": 2, "sides": [6], "families": {}},
    "code": "0",
    "tables": [{
        "table": {
            "name": "old_sums",
            "meaning": "Sums.",
            "key": [{"name": "ways", "kind": "bigint", "meaning": "Ways.", "nullable": false}],
            "values": [],
            "distribution_per": null
        },
        "rows": 0,
        "files": {
            "old_sums.csv": {"bytes": 5, "sha256": "0"},
            "old_sums.parquet": {"bytes": 5, "sha256": "0"}
        }
    }],
    "definitions": {"old_view": "view"}
}' as record;
"""


def test_format_1_opens_with_its_settings_and_the_users_tables(run, tmp_path):
    with duckdb.connect(tmp_path / "oddsbook.duckdb") as connection:
        connection.execute(FORMAT_1)
    assert run("build", "arcs", "--max-per-die", 1, "--out", tmp_path).exit_code == 0
    with duckdb.connect(tmp_path / "oddsbook.duckdb") as connection:
        assert connection.execute("select max(result) from dice_sums").fetchall() == [(12,)]
        assert connection.execute("from notes").fetchall() == [("mine",)]
        assert "old_sums" not in str(connection.execute("show tables").fetchall())
