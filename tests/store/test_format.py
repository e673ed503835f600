"""A folder in a released format must keep opening. Add a format here; never edit one."""

import json

import duckdb
import pytest

import oddsbook

BUILD = "build", "sums"
OWN_WORK = """
    create table notes as select 'mine' as text, hits_sum from arcs_pools where dice = 6;
    create view plain as select hits_sum from arcs_pools where dice = 6;
    create view textual (n) as select max(length(out_of)) from bm_endgames;
    comment on view textual is 'My view.';
    create view stacked as select n + 1 from textual;
    create macro hits(n) as table select hits_sum::hugeint from arcs_pools where dice = n;
    create macro longest() as table select max(length(out_of)) from bm_endgames;
    create index by_dice on arcs_pools (dice);
"""
QUESTIONS = [
    "from notes",
    "select hits_sum::int from plain",
    "from textual",
    "from stacked",
    "from hits(6)",
    "select comment from duckdb_views() where view_name = 'textual'",
    "select index_name from duckdb_indexes()",
    "select ways::int, out_of::int, best_move from bm_endgames",
    "select button, recipe from bm_buttons",
    "from fudge_outcomes",
    "from arcs_odds(1, 2, 0, min_hits := 3)",
]


@pytest.fixture
def old(released):
    return released("format_1")


def descriptor(tables):
    return json.loads(tables.files()["datapackage.json"])


def test_format_1_opens_and_moves_to_format_2_with_all_the_users_work(old):
    old.sql(OWN_WORK)
    longest = old.sql("from longest()")
    answers, settings = old.answers(QUESTIONS), descriptor(old)["config"]
    assert old.is_whole()
    assert old("query", "from notes").exit_code == 0
    assert old("query", "select max(dice) from arcs_pools").exit_code == 0
    for sql in (
        "select max(ways) from bm_endgames",
        "from arcs_pools order by hits_sum",
        "from plain",
    ):
        assert "older format: run `oddsbook build`" in old("query", sql).stderr
    with pytest.raises(oddsbook.InputError, match="older format: run `oddsbook build`"):
        oddsbook.open_tables(old.path)
    assert "your macro longest" in old(*BUILD).stderr  # which needs text, and cannot be mended
    with duckdb.connect(old.path / "oddsbook.before-1.duckdb") as kept:
        assert kept.execute("from longest()").fetchall() == longest
    assert old.is_whole()
    assert old.answers(QUESTIONS) == answers
    assert old.sql("select distinct format_version from oddsbook_meta.stages") == [(2,)]
    assert old.sql("select max(hits_sum) from arcs_pools") == [(17280,)]
    assert descriptor(old)["config"]["arcs"] == settings["arcs"]
    assert descriptor(old)["given"]["sums"].keys() == {"max_dice", "families"}
    assert "up to date" in old(*BUILD).stderr


def test_a_format_1_descriptor_alone_keeps_what_was_given(old):
    (old.path / "oddsbook.duckdb").unlink()
    assert old(*BUILD).exit_code == 0
    assert old.sql("select button from bm_buttons") == [("Zoë",)]
    assert descriptor(old)["given"]["bm-sets"] == {"max_sides": ""}


def test_format_2_is_whole_as_it_is_and_keeps_the_users_work_when_built_again(released):
    tables = released("format_2")
    tables.sql(
        """
        create table notes as select 'mine' as text;
        create view turns as from arcs_turns;
        create macro goals() as table select distinct goal from arcs_best_pools;
        create index by_ships on arcs_turns (goal);
        comment on table arcs_turns is 'Mine.';
        """
    )
    columns = ", ".join(f'"{name}"' for name, *_ in tables.sql("describe arcs_turns"))
    questions = [
        "from notes",
        "from dice_sums where sides = 20 and dice = 10",
        "from fudge_outcomes",
    ]
    questions += ["select index_name from duckdb_indexes()", "select button from bm_buttons"]
    answers = tables.answers(questions)
    turns, goals = tables.sql("from turns"), tables.sql("from goals()")
    assert tables.is_whole()
    with oddsbook.open_tables(tables.path) as connection:
        assert connection.execute("from notes").fetchall() == [("mine",)]
    assert "run `oddsbook build` first" in tables("site", "--site", tables.path / "site").stderr
    outcome = tables("build", *descriptor(tables)["config"])
    assert (outcome.exit_code, "before-1" in outcome.stderr) == (0, False), outcome.stderr
    assert tables.is_whole()
    assert tables.answers(questions) == answers
    assert set(tables.sql(f"select {columns} from turns")) >= set(turns)
    assert set(tables.sql("from goals()")) >= set(goals)
