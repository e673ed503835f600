import csv

import polars as pl

from oddsbook.buttonmen.field import UNSUPPORTED
from oddsbook.buttonmen.plan import MAX_SETTINGS, plan
from oddsbook.buttonmen.recipes import read_recipe
from oddsbook.errors import InputError
from oddsbook.inputs.roster import read_roster
from oddsbook.stages import bm_buttons
from oddsbook.stages.roster_rows import RosterRow
from oddsbook.store.database import open_tables
from tests.reference import case_file
from tests.stages.bm_tables import count, notices


def tables_of(*buttons, **settings):
    return count(bm_buttons.STAGE, buttons=tuple(RosterRow(*b) for b in buttons), **settings)


def test_the_default_roster_has_five_buttons_at_17_settings(db, example):
    assert db.execute("select count(*) from bm_buttons").fetchone() == (85,)
    query = "select expected_field from bm_buttons where (button, setting) = ('Niles', 'X=12')"
    assert db.execute(query).fetchone() == (13547 / 600,)
    assert [row[1] for row in example("bm_best_swing_sizes")] == ["X=20"] * 5


def test_no_button_vanishes():
    tables = tables_of(
        ("Twin", "(4)"),
        ("Twin", "(6)"),
        ("Twin (2)", "(8)"),
        ("Twin", "F(6)"),
        ("", "(2)"),
        ("Blank", ""),
        ("Huge", "(99) " * 9),
        ("Choosy", "(1/2) " * 20),
    )
    assert dict(tables["bm_buttons"]["button", "recipe"].rows()) == {
        "Twin": "(4)",
        "Twin (2)": "(8)",
        "Twin (3)": "(6)",
        "unnamed": "(2)",
    }
    reasons = dict(tables["bm_buttons_skipped"]["button", "reason"].rows())
    causes = {"Blank": "empty", "Choosy": "settings", "Huge": "64-bit", "Twin (4)": "fire"}
    assert list(reasons) == list(causes)
    assert all(causes[name] in reason for name, reason in reasons.items())


def test_a_button_with_too_many_settings_says_so():
    buttons = tables_of(("Many", "(X)"), ("Few", "(V)"), max_settings=7)["bm_buttons"]
    assert buttons.filter(~pl.col("all_settings"))["setting"].to_list() == ["X=12", "X=20", "X=4"]
    assert buttons.filter("all_settings").height == 7


def test_text_stays_text_in_the_csv_and_verbatim_in_the_database(run, tmp_path):
    roster = tmp_path / "roster.csv"
    roster.write_text("name,recipe\n=Sum,(99)\nPlus,+(4) d(6)\nBlank,\n")
    assert run("build", "bm-buttons", "--roster", roster, "--out", tmp_path / "out").exit_code == 0
    with open_tables(tmp_path / "out") as db:
        rows = db.execute("select button, recipe from bm_buttons").fetchall()
    assert rows == [("=Sum", "(99)"), ("Plus", "+(4) d(6)")]
    written = csv.DictReader((tmp_path / "out" / "bm_buttons.csv").read_text().splitlines())
    cells = [(row["button"], row["recipe"]) for row in written]
    assert cells == [("'=Sum", "'(99)"), ("Plus", "'+(4) d(6)")]


def test_every_button_of_the_site_with_supported_skills_is_within_the_limits():
    supported = []
    for button in read_roster(case_file("buttons.csv")):
        try:
            recipe = read_recipe(button.recipe)
            recipe.refuse(UNSUPPORTED, "")
        except InputError:
            continue
        supported.append([plan(recipe.within(limit)) for limit in (100, MAX_SETTINGS)])
    assert len(supported) == 727


def test_the_check_notices_damage(built):
    assert notices(built, "bm_button_tables_agree", "delete from bm_button_pmf where rowid = 9")
