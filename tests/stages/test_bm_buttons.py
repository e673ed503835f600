import csv
from contextlib import suppress

import polars as pl
import pytest

from oddsbook.buttonmen.fields.count import MAX_SETTINGS, FieldCounter
from oddsbook.dice.budget import DEFAULT_BUDGET
from oddsbook.errors import InputError
from oddsbook.inputs.roster import read_roster
from oddsbook.stages import bm_buttons
from oddsbook.stages.roster_rows import RosterRow
from oddsbook.store.database import open_tables
from tests.buttonmen.recipe_strategies import read_recipe
from tests.reference import case_file
from tests.stages.bm_tables import count
from tests.stages.damage import notices


def tables_of(*buttons, **settings):
    return count(bm_buttons.STAGE, buttons=tuple(RosterRow(*b) for b in buttons), **settings)


def test_the_default_roster_has_22_buttons_at_17_settings(db, example):
    assert db.execute("select count(*) from bm_buttons").fetchone() == (22 * 17,)
    query = "select expected_field from bm_buttons where (button, setting) = ('Niles', 'X=12')"
    assert db.execute(query).fetchone() == (13547 / 600,)
    assert [row[1] for row in example("bm_best_swing_sizes")] == ["X=20"] * 22


def test_no_button_vanishes():
    tables = tables_of(
        ("Twin", "(4)"),
        ("Twin", "(6)"),
        ("Twin (2)", "(8)"),
        ("Twin", "(C)"),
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
    causes = {"Blank": "empty", "Choosy": "settings", "Huge": "64-bit", "Twin (4)": "wildcard"}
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


def test_a_build_says_how_many_buttons_it_skipped(run, refused, tmp_path):
    roster, out = tmp_path / "roster.json", tmp_path / "out"
    roster.write_text('[{"Name": "Pip", "Recipe": "(4) (6)"}, {"Name": "Blank"}]')
    outcome = run("build", "bm-buttons", "--roster", roster, "--out", out)
    assert "skipped 1 of 2 buttons" in outcome.stderr
    roster.write_text('[{"Name": "Blank"}]')
    assert "is usable" in refused("build", "bm-buttons", "--roster", roster, "--out", out)
    with pytest.raises(InputError, match="no button of the roster is usable"):
        tables_of(("Huge", "(99) " * 9))


def test_specials_apply_by_name_even_to_a_repeated_one():
    buttons = tables_of(*[("Largo", "M(2) M(3)")] * 2, ("Oregon", "M(V) M(W)"))["bm_buttons"]
    assert buttons["expected_field"][:2].to_list() == [3, 3]
    assert buttons.filter(button="Oregon").height == 7 * 9 - 7


def fit_the_budget(texts):
    for text in texts:
        for limit in (100, MAX_SETTINGS):
            FieldCounter(read_recipe(text).within(limit), True, True, DEFAULT_BUDGET)
    return len(texts)


def test_buttons_as_large_as_any_on_the_site_are_within_the_limits():
    made_up = ["(12) (16) (20) (20) (30) (30) (X) (X)", "q(R) (Y) (Y) (S) q(U,U)", "F(20) " * 4]
    assert fit_the_budget([*made_up, "(30) " * 8, "(20) " * 10]) == 5


def test_every_button_of_the_site_whose_skills_it_implements_is_within_the_limits():
    readable = []
    for button in read_roster(case_file("buttons.csv")):
        with suppress(InputError):
            readable += [button.recipe] if read_recipe(button.recipe) else []
    assert fit_the_budget(readable) == 766


def test_the_check_notices_damage(built):
    assert notices(built, "bm_button_tables_agree", "delete from bm_button_pmf where rowid = 9")
