"""A build keeps what it was told, and nothing else."""

import json
import shutil
from dataclasses import replace

import pytest

from oddsbook.stages import sums

CLUB = """
[arcs]
max_dice = 2

[sums]
max_dice = 3
families.odd.dice.a = [0, 3]

[bm-buttons]
roster = "club.csv"
"""
STAGES = "arcs", "sums", "bm-buttons"


@pytest.fixture(scope="module")
def built_club(run, small, tmp_path_factory):
    path = tmp_path_factory.mktemp("club")
    (path / "club.csv").write_text("name,recipe\nPip,(4) (6)\nAda,(8)\n")
    (path / "club.toml").write_text(CLUB)
    out = shutil.copytree(small, path / "tables")
    assert run("build", *STAGES, "--config", path / "club.toml", "--out", out).exit_code == 0
    return path


@pytest.fixture
def club(built_club, tables, tmp_path):
    """The config that the `tables` have been built with."""
    shutil.copytree(built_club / "tables", tables.path, dirs_exist_ok=True)
    shutil.copy(built_club / "club.csv", tmp_path)
    return shutil.copyfile(built_club / "club.toml", tmp_path / "club.toml")


def config(tables):
    return json.loads(tables.files()["datapackage.json"])["config"]


def test_a_plain_build_keeps_the_config_although_its_files_are_gone(tables, club):
    before = tables.files()
    club.unlink()
    club.with_suffix(".csv").unlink()
    said = tables("build", *STAGES).stderr
    assert "sums: keeping your families, max_dice" in said
    assert tables.files() == before


def test_settings_outlive_a_clean(tables, club):
    before = tables.files()["datapackage.json"]
    tables("clean")
    tables("build", *STAGES)
    assert tables.files()["datapackage.json"] == before


def test_each_setting_is_the_one_last_given(tables, club, tmp_path):
    assert config(tables)["arcs"] == {"max_per_die": 1, "max_dice": 2}
    tables("build", "arcs", "--config", club, "--max-dice", 1)
    assert config(tables)["arcs"] == {"max_per_die": 1, "max_dice": 1}
    (tmp_path / "other.toml").write_text("[arcs]\nmax_per_die = 2\n[sums]\nsides = [6]")
    tables("build", *STAGES, "--config", tmp_path / "other.toml")
    assert config(tables)["arcs"] == {"max_per_die": 2, "max_dice": 1}
    assert tables.sql("select max(result), (select count(*) from bm_buttons) from dice_sums") == [
        (18, 2)
    ]


def test_defaults_go_back_for_the_stages_built_and_name_what_goes(tables, club):
    said = tables("build", "sums", "bm-buttons", "--defaults").stderr
    removals = ["from families: odd", "odd_outcomes", "from buttons: Pip, Ada", "from 3 to 20"]
    assert all(-1 < said.find(removal) < said.find(" rows ") for removal in removals), said
    assert config(tables)["sums"]["families"] == {}
    assert config(tables)["arcs"] == {"max_per_die": 1, "max_dice": 2}


@pytest.mark.parametrize("is_a_fresh_clone", [False, True])
def test_only_settings_never_given_follow_a_new_release(no_tables, monkeypatch, is_a_fresh_clone):
    class Later(sums.Settings, frozen=True):
        max_dice: int = 2
        sides: tuple[int, ...] = (4,)

    tables = no_tables
    tables("build", "sums")
    given = tables.path / "c.toml"
    given.write_text("[sums]\nmax_dice = 20")  # today's default, but now the user's choice
    assert "up to date" in tables("build", "sums", "--config", given).stderr
    if is_a_fresh_clone:
        tables("clean")
    monkeypatch.setattr(sums, "STAGE", replace(sums.STAGE, settings=Later))
    monkeypatch.setattr("oddsbook.store.plan.code_hash", lambda stage: "later")
    tables("build", "sums")
    assert tables.sql("select max(dice), max(sides) from dice_sums") == [(20, 4)]


def test_a_section_that_is_not_applied_is_named(tables, club):
    assert "[arcs], [bm-buttons] not applied" in tables("build", "sums", "--config", club).stderr


def test_refused_settings_are_not_kept(tables):
    assert tables.build_arcs(11).exit_code == 2
    assert "up to date" in tables("build", "arcs").stderr
