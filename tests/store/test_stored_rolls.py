"""A roll that a release stored means the same ever after, however its text is read today."""

import csv
import json
import re
from fractions import Fraction
from pathlib import Path

import pytest

from oddsbook.dice.notation import reading
from oddsbook.dice.questions.asked import read_once
from oddsbook.dnd import METHODS


def config(name):
    return "--config", Path(__file__).with_name(name) / "club.toml"


def chances(tables, table):
    """From the CSV, which a folder has even after `clean`."""
    rows = csv.DictReader(tables.files()[f"{table}.csv"].decode().splitlines())
    name, outcome = rows.fieldnames[:2]
    own = (row for row in rows if row[name] not in METHODS)
    return {(r[name], r[outcome]): Fraction(r["ways"]) / Fraction(r["out_of"]) for r in own}


def kept(outcome):
    assert outcome.exit_code == 0, outcome.stderr
    return set(re.findall(r"'(.*?)' is kept as it was read", outcome.stderr))


@pytest.mark.parametrize(
    ("folder", "names", "options"),
    [
        ("format_1_dnd", {"mixed", "ruled", "tens"}, ()),
        ("format_2_dnd", {"best", "ruled"}, config("format_2_dnd")),
    ],
)
def test_a_house_method_is_kept_as_it_was_read(released, folder, names, options, monkeypatch):
    tables = released(folder)
    monkeypatch.setattr("oddsbook.stages.dnd.METHODS", {})  # which are most of the work
    before = chances(tables, "dnd_scores"), chances(tables, "dnd_totals")
    assert kept(tables("build", "dnd", *options)) == names
    assert (chances(tables, "dnd_scores"), chances(tables, "dnd_totals")) == before


def test_an_exploding_roll_that_reads_otherwise_leaves_its_stage_as_it_is(released):
    tables = released("format_2")
    before = tables.files()["rolls.csv"]
    for options in ((), config("format_2")):
        outcome = tables("build", "rolls", "sums", *options)
        assert outcome.exit_code == 0
        assert "the tables of rolls are left as they are" in outcome.stderr
        assert tables.files()["rolls.csv"] == before
    assert tables.is_whole()


def test_the_database_has_the_reading_if_the_csv_is_lost(club):
    (club.path / "rolls.csv").unlink()
    assert kept(club("build", "sums")) == {"sides"}
    assert chances(club, "rolls")["sides", "2"] == Fraction(5, 8)


def test_defaults_take_todays_reading(released, tmp_path):
    tables = released("format_2")
    (tmp_path / "club.toml").write_text('rolls.named.best = "best 2 of 2d6+2d8"')
    assert not kept(tables("build", "rolls", "--defaults", "--config", tmp_path / "club.toml"))
    assert tables.sql("select max(result) from rolls where name = 'best'") == [(16,)]


def test_without_a_database_such_a_roll_stops_the_build(released):
    tables = released("format_2")
    (tables.path / "oddsbook.duckdb").unlink()
    before = tables.files()
    assert "write it another way" in tables("build", "rolls").stderr
    assert tables.files().items() >= before.items()


def test_a_recipe_that_was_read_as_stealth_is_kept_and_one_that_was_refused_stays_so(
    released, tmp_path
):
    tables = released("format_2_stealth")
    questions = "from bm_button_pmf", "select ways, out_of, best_move from bm_endgames"
    before = tables.answers(questions)
    for options in ((), config("format_2_stealth")):
        assert kept(tables("build", "bm-buttons", "bm-endgames", *options)) == {"Shade", "d2 3"}
        assert tables.answers(questions) == before
    roster = '[{ name = "New", recipe = "d4 6" }, { name = "Pip", recipe = "4" }]'
    (tmp_path / "new.toml").write_text(f"bm-buttons.buttons = {roster}")
    for options in (("--config", tmp_path / "new.toml"), ()):
        assert not kept(tables("build", "bm-buttons", *options))
        assert tables.sql("select button from bm_buttons_skipped") == [("New",)]


def test_a_recipe_is_kept_when_its_roster_is_given_again_and_is_not_called_lost(released, tmp_path):
    tables = released("format_2_stealth")
    before = tables.sql("from bm_button_pmf")
    roster = tmp_path / "roster.csv"
    roster.write_text("name,recipe\nShade,d4 6\nPlain,d(4) (8)\n")
    for _ in range(2):
        outcome = tables("build", "bm-buttons", "--roster", roster)
        assert (kept(outcome), "removing" in outcome.stderr) == ({"Shade"}, False)
        assert tables.sql("from bm_button_pmf") == before


def test_a_stored_spelling_stands_in_for_a_text_that_a_later_release_reads_otherwise(
    no_tables, tmp_path, monkeypatch
):
    (tmp_path / "club.toml").write_text('rolls.named.wild = "2d4! with love"')
    parsed = reading._parsed
    monkeypatch.setattr(
        reading, "_parsed", lambda it, *rest: parsed(it.replace("with love", "+ 1"), *rest)
    )
    options = "--config", tmp_path / "club.toml"
    assert kept(no_tables("build", "rolls", *options)) == set()
    before = chances(no_tables, "rolls")
    monkeypatch.setattr(reading, "_parsed", parsed)
    read_once.cache_clear()
    for module in ("upgrade", "plan"):
        monkeypatch.setattr(f"oddsbook.store.{module}.code_hash", lambda _: "a later release")
    assert kept(no_tables("build", "rolls")) == {"wild"}
    assert no_tables.sql("select expression from roll_means where name = 'wild'") == [("2d4!+1",)]
    assert chances(no_tables, "rolls") == before
    assert kept(no_tables("build", "rolls")) == set()
    again = no_tables("build", "rolls", *options)
    assert (kept(again), "up to date" in again.stderr) == ({"wild"}, True)


@pytest.fixture
def club(released, monkeypatch):
    monkeypatch.setattr("oddsbook.dice.questions.book.listed_names", lambda: ["fate", "move"])
    return released("format_2_mechanics")


def said(outcome, words):
    assert outcome.exit_code == 0, outcome.stderr
    return set(re.findall(rf"'(\w+)'.* {words}", outcome.stderr))


def test_a_stored_spelling_that_is_not_plain_is_checked_against_its_rows(club, tmp_path):
    """As in a folder that one release built, the next respelled, and this one refuses again."""
    (club.path / "oddsbook.duckdb").unlink()
    package = json.loads(club.files()["datapackage.json"])
    package["respelled"] = {"rolls": {"sides": ["2dd2", "2d(d2)"]}}
    (club.path / "datapackage.json").write_text(json.dumps(package))
    (tmp_path / "club.toml").write_text('rolls.named.sides = "2dd2"')
    for options in ((), ("--config", tmp_path / "club.toml")):
        assert kept(club("build", "rolls", *options)) == {"sides"}
        assert chances(club, "rolls")["sides", "2"] == Fraction(5, 8)


def test_a_named_mechanic_that_was_misread_is_counted_again(club):
    outcome = club("build", "rolls")
    assert (said(outcome, "was misread"), kept(outcome)) == ({"duel"}, {"sides"})
    rows = chances(club, "rolls")
    assert (rows["duel", "3"], rows["sides", "2"]) == (Fraction(1, 16), Fraction(5, 8))


@pytest.mark.parametrize("options", [(), config("format_2_mechanics")])
def test_a_misread_mechanic_is_counted_again_and_a_refused_one_keeps_its_table(club, options):
    held = "book_threat.csv", "book_fate.csv", "book_fate_means.csv"
    before = [club.files()[name] for name in held]
    outcome = club("build", "book", *options)
    assert said(outcome, "was misread") == {"duel"}
    assert said(outcome, "is left as it was") == {"threat", "fate", "lower"}
    assert "removing" not in outcome.stderr
    assert club.sql("select ways, out_of from book_duel") == [(19, 40)]
    assert [club.files()[name] for name in held] == before
    assert club.is_whole()
    again = club("build", "book", *options)
    assert said(again, "is left as it was") == {"threat", "fate", "lower"}
    assert " rows " not in again.stderr


def test_after_clean_a_refused_mechanic_keeps_its_csv_and_its_text(club):
    club("clean")
    before = club.files()["book_threat.csv"]
    for _ in range(2):
        outcome = club("build", "book")
        assert said(outcome, "is left as it was") == {"threat", "fate", "lower"}
    assert club.files()["book_threat.csv"] == before
    assert b"a == 19-20" in club.files()["datapackage.json"]
    assert club.sql("select ways, out_of from book_duel") == [(19, 40)]


def test_a_refused_mechanic_can_be_rewritten_or_removed_but_not_added(club, tmp_path):
    club("build", "book")
    own = tmp_path / "club.toml"
    own.write_text('book.mechanics.threat.roll = "a = d20; a == 18-20"')
    assert club("build", "book", "--config", own).exit_code == 2
    own.write_text('book.mechanics.threat.roll = "a = d20; a >= 19"')
    assert not said(club("build", "book", "--config", own), "is left as it was")
    assert club.sql("select ways, out_of from book_threat") == [(1, 10)]
    assert "n" not in [column for column, *_ in club.sql("describe book_fate")]
    assert club.is_whole()


@pytest.mark.parametrize("name", ["sets_means", "Threes_plays"])
def test_a_stored_mechanic_keeps_a_name_that_a_later_built_in_table_has(
    no_tables, tmp_path, monkeypatch, name
):
    ours, listed = name.lower().partition("_")[0], ["move"]
    monkeypatch.setattr("oddsbook.dice.questions.book.listed_names", lambda: listed)
    (tmp_path / "club.toml").write_text(f'book.mechanics.{name}.roll = "d2 == 1"')
    options = "--config", tmp_path / "club.toml"
    assert no_tables("build", "book", *options).exit_code == 0
    listed += ["craps", ours]
    for module in ("upgrade", "plan"):
        monkeypatch.setattr(f"oddsbook.store.{module}.code_hash", lambda _: "a later release")
    for again in ((), (), options):
        outcome = no_tables("build", "book", *again)
        assert outcome.exit_code == 0, outcome.stderr
        assert f"the built-in {ours} is left out" in outcome.stderr
        assert no_tables.sql(f"from book_{name}") == [(1, 2, 0.5)]
    assert "up to date" in outcome.stderr
    assert "book_craps.csv" in no_tables.files()
