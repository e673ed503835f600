from fractions import Fraction

import pytest

HOUSE = """
[dnd.methods."Grim Dark"]
score = "3d6"
min_total = 108

[dnd.methods.wide]
score = "1d100"
rolls = 7
"""


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "house.toml"
    path.write_text(HOUSE)
    return str(path)


@pytest.fixture
def chance(run):
    def ask(*arguments):
        [row] = run("dnd", "odds", *arguments, "--format", "json").rows
        assert list(row) == ["ways", "out_of", "probability"]
        assert row["probability"] == int(row["ways"]) / int(row["out_of"])
        return Fraction(int(row["ways"]), int(row["out_of"]))

    return ask


def test_a_person_gets_a_percentage_and_the_fraction(run):
    text = run("dnd", "odds", "4d6rr1kh3", "--total-above", "75", "--at-least", "2x15").stdout
    assert "64.70%  (7712972829983657/11920928955078125)" in text


@pytest.mark.parametrize("question", [[], ["--total-above", "30"]])
def test_an_answer_says_that_it_is_about_six_scores_and_where_to_ask_about_one(run, question):
    lines = run("dnd", "odds", "8d6", *question).stdout.splitlines()
    assert lines[0] == "Six ability scores by 8d6"
    assert lines[-1].endswith("oddsbook roll 8d6")


def test_conditions_combine_with_and(chance):
    both = chance("4d6kh3", "--at-least", "1x17", "--at-least", "6x8")
    assert both == chance("4d6kh3", "--beats", "8,8,8,17,8,8")
    assert both < chance("4d6kh3", "--at-least", "1x17")
    assert chance("mercer", "--total-above", "75", "--total-above", "60") < 1


def test_words_need_no_quotes_and_are_shown_as_they_were_read(run):
    text = run("dnd", "odds", "4d6", "drop", "lowest", "--at-least", "6x8").stdout
    assert text.startswith("Six ability scores by 4d6 drop lowest: 4d6, drop the lowest\n")
    assert "The chance that every score is 8 or more:" in text


def test_a_total_of_zero_is_still_a_condition(chance):
    assert chance("1d2-1", "--total-above", "0") == Fraction(63, 64)


def test_what_cannot_happen_has_no_ways(chance):
    assert chance("3d6", "--total-above", "108") == 0
    assert chance("mercer", "--total-above", "69") == 1


def test_names_are_found_in_any_case(chance):
    assert round(chance("Best of Seven", "--total-above", "72"), 6) == Fraction("0.779185")


def test_house_methods_come_from_the_config_even_if_too_wide_to_build(chance, config):
    assert chance("grim-dark", "--config", config, "--at-least", "6x18") == 1
    assert chance("wide", "--config", config, "--at-least", "1x100") == 1 - Fraction(99, 100) ** 7


@pytest.mark.parametrize(("key", "table"), [("score", "dnd_scores"), ("score_total", "dnd_totals")])
def test_without_conditions_the_rows_are_those_of_the_tables(run, db, key, table):
    rows = run("dnd", "odds", "colville", "--format", "json").rows
    shown = [tuple(cell for cell in row.values() if cell is not None) for row in rows if row[key]]
    stored = db.execute(f"from {table} where method = 'colville' order by {key}").fetchall()
    assert [list(map(str, row)) for row in shown] == [list(map(str, row)) for row in stored]


def test_a_wide_chart_is_short_and_leaves_nothing_out(run):
    lines = run("dnd", "odds", "24d6kh18").stdout.splitlines()
    assert len(lines) < 110
    assert lines[6].split()[0].startswith("18..")
    assert lines[-3].split()[0].endswith("..648")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mercr"], "did you mean mercer?"),
        (["heroic"], "colville"),
        (["4d6r1kh3"], "write ro for once, as in 4d6ro1, or rr"),
        (["4d6rr<=6"], "never end"),
        (["1000d1000"], "limit"),
        (["3d6!"], "highest value"),
        (["3d6", "--at-least", "15"], "2x15"),
        (["3d6", "--at-least", "15x2"], "1 to 6"),
        (["3d6", "--beats", "15,14"], "six scores"),
        (["3d6", "--beats", "15", "14", "13", "12", "10", "8"], "15,14,13,12,10,8"),
    ],
)
def test_bad_input_is_told_the_cause(refused, arguments, cause):
    assert cause in refused("dnd", "odds", *arguments)
