import os
import subprocess
import sys
from fractions import Fraction

import pytest


def chance(row, prefix=""):
    return Fraction(int(row[f"{prefix}ways"]), int(row["out_of"]))


@pytest.fixture
def rows(run):
    return lambda *arguments: run("roll", *arguments, "--format", "json").rows


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "dice.toml"
    named = '[rolls.named]\nfireball = "8d6"\n'
    path.write_text(
        named + "[sums.families.Run]\nmax_per_die = 99\ndice.SR = [0, 0, { Hit = true }]"
    )
    return "--config", path


def test_a_person_gets_a_percentage_and_the_fraction(run):
    assert "30.54%  (56995/186624)" in run("roll", "8d6", "--at-least", "31").stdout


def test_a_chart_has_the_mean_the_spread_and_each_total_or_more(run, rows):
    assert "Mean 7.00, standard deviation 2.42" in run("roll", "2d6").stdout
    listed = [(row["result"], chance(row), chance(row, "at_least_")) for row in rows("d2")]
    assert listed == [(1, 0.5, 1), (2, 0.5, 0.5)]


def test_bounds_combine_and_each_roll_gets_a_row(rows):
    answers = rows("d4", "d6!", "--at-least", "0", "--at-most", "3")
    assert [(row["roll"], chance(row)) for row in answers] == [("d4", 0.75), ("d6!", 0.5)]


def test_an_exploding_roll_goes_on_beside_a_longer_one(run):
    lines = run("roll", "d2!", "d20").stdout.splitlines()
    assert next(line for line in lines if line.split()[:1] == ["19"]).split()[1] == "0.10%"


def test_versus_gives_higher_tie_and_lower(rows):
    [row] = rows("d6", "--versus", "d4")
    assert [chance(row, f"{end}_") * 24 for end in ("higher", "tie", "lower")] == [14, 4, 6]


@pytest.mark.parametrize(
    ("typed", "rolls"),
    [
        ("2d6 + 3", {"2d6+3"}),
        ("2d6 +3", {"2d6+3"}),
        ("4d6 drop lowest", {"4d6dl1"}),
        ("d20 -1", {"d20-1"}),
        ("2d6+ 3", {"2d6+3"}),
        ("-2d4kh1 --at-least -2", {"-2d4kh1"}),
        ("best 3 of 4d6", {"4d6kh3"}),
        ("d4 d6", {"d4", "d6"}),
    ],
)
def test_one_roll_without_quotes_is_told_from_several(rows, typed, rolls):
    assert {row["roll"] for row in rows(*typed.split())} == rolls


def test_a_roll_that_the_config_names_is_asked_for_by_name(rows, config):
    assert rows("fireball", *config) == rows("FireBall", *config) == rows("8d6")


def test_a_config_may_be_a_pipe(rows):
    reading, writing = os.pipe()
    os.write(writing, b'[book.mechanics.twice]\nroll = "a = d4; a + a"\n')
    os.close(writing)
    found = rows("twice", "--config", f"/dev/fd/{reading}")
    os.close(reading)
    assert {row["result"]: chance(row) for row in found} == dict.fromkeys([2, 4, 6, 8], 0.25)


def test_own_dice_need_no_build_even_if_their_family_is_too_large(rows, config):
    [row] = rows("90", "sr", *config, "--where", "hit>=1")
    assert chance(row) == 1 - Fraction(2, 3) ** 90


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["10d6>5"], "with --at-least 6"),
        (["8d6 d4"], "write 8d6+d4"),
        (["d6", "--versus", "d4", "--at-least", "2"], "not both"),
        (["d6", "--at-least", "5", "--at-most", "2"], "nothing is"),
        (["d6!", "--at-least", "1000000000"], "budget"),
        (["2 ram"], "one of your own dice"),
    ],
)
def test_bad_input_is_told_the_cause(refused, arguments, cause):
    assert cause in refused("roll", *arguments)


def test_a_roll_loads_no_heavy_library(config):
    command = [sys.executable, "-X", "importtime", "-m", "oddsbook", "roll", "3d6", "4d6!kh3"]
    imports = subprocess.run([*command, *config], capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "oddsbook.dice.notation" in loaded
    assert not loaded & {"numpy", "polars", "duckdb"}
