import io
from fractions import Fraction

import pytest

from oddsbook.dice.questions.book import listed

RULE = '# Épée\naction = d6 + bonus\nif action > 4 then "touché" else "=1+1|*x*"\n'
CONFIG = '[book.mechanics.Duel]\nabout = "Who wins."\nroll = "d6 + n > d6"\nfor.n = "0..2"\n'


def chance(row):
    return Fraction(int(row["ways"]), int(row["out_of"]))


@pytest.fixture
def config(tmp_path):
    (tmp_path / "own.toml").write_text(CONFIG)
    return tmp_path / "own.toml"


def test_for_gives_each_parameter_a_column(run):
    asked = "roll", "d20+bonus >= ac", "--for", "ac=10..11", "--for", "bonus=-1,+3"
    assert run(*asked, "--format", "csv").stdout.splitlines() == [
        "ac,bonus,ways,out_of,probability",
        "10,-1,1,2,0.5",
        "10,3,7,10,0.7",
        "11,-1,9,20,0.45",
        "11,3,13,20,0.65",
    ]
    assert run(*asked, "--format", "markdown").stdout.splitlines()[-4:] == [
        "| ac | -1 | 3 |",
        "|---:|---:|---:|",
        "| 10 | 50.00% | 70.00% |",
        "| 11 | 45.00% | 65.00% |",
    ]


def test_a_mechanic_of_the_book_goes_past_its_table(run):
    [row] = run("roll", "risk", "--for", "defenders=1", "--for=attackers=40", "--format=json").rows
    assert (list(row)[:2], row["attackers"]) == (["attackers", "defenders"], 40)
    assert 1 - chance(row) == Fraction(441, 1296) ** 38 * Fraction(91, 216) * Fraction(21, 36)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text", [RULE, f"\n\n{RULE.rstrip()}", RULE.replace(" ", "\t", 3) + "\n \n"]
)
def test_a_file_reads_the_same_from_any_editor(run, tmp_path, encoding, newline, text):
    (tmp_path / "rule.txt").write_text(text, encoding, newline=newline)
    printed = run("roll", "-f", tmp_path / "rule.txt", "--for", "bonus=0", "--format", "csv").stdout
    assert [line.split(",")[1:4] for line in printed.splitlines()[1:]] == [
        ["touché", "1", "3"],
        ["'=1+1|*x*", "2", "3"],
    ]


def test_a_comparison_with_one_equals_sign_is_not_taken_for_values(run):
    [row] = run("roll", "d20=n", "--for", "n=20", "--format=json").rows
    assert chance(row) == Fraction(1, 20)


def test_a_mechanic_can_be_piped_in(run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"a = d4\na + a\n")))
    assert [row["result"] for row in run("roll", "-f", "-", "--format=json").rows] == [2, 4, 6, 8]


def test_lines_of_one_argument_are_not_taken_for_several(run):
    rows = run("roll", "a = d4\n-a", "d6", "--at-least", "1", "--format=json").rows
    assert list(map(chance, rows)) == [0, 1]


def test_a_fault_in_a_file_names_the_file_and_the_line(refused, tmp_path):
    (tmp_path / "rule.txt").write_text("a = d6\r\nif a > 3 then 1\r\n")
    assert "rule.txt: line 2" in refused("roll", "-f", tmp_path / "rule.txt")


def test_rows_for_programs_still_say_what_play_is_assumed(run):
    outcome = run("roll", "p = d6; reroll p; p", "--format", "csv")
    assert outcome.stderr == "You reroll p, for the highest mean.\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "give a roll"),
        (["d6+n"], "--for n="),
        (["d6+n+m"], "--for n=1..6 --for m=1..6"),
        (["d6+n+m", "--for", "n=1", "m=2..4"], "its own --for, as in --for m=2..4"),
        (["d6+n", "--for", "n"], "as in --for ac=10..20"),
        (["d6+n+m", "--for", "n=1,m=2"], "give each name its own"),
        (["d6+n", "--for", "n=1", "--for", "n=2"], "given twice"),
        (["d6+n", "--for", "n=1-5"], "range such as 10..20"),
        (["-f", "missing.txt"], "missing.txt: No such file"),
    ],
)
def test_bad_input_is_told_the_cause(refused, arguments, cause):
    assert cause in refused("roll", *arguments)


def test_the_book_lists_its_mechanics_and_your_own(run, config):
    rows = {row["name"]: row for row in run("book", "--config", config, "--format=json").rows}
    assert rows["risk"]["parameters"] == "attackers, defenders"
    assert rows["duel"]["about"] == "Who wins."


def test_a_page_has_the_rule_the_text_and_the_table(run):
    page, blades = run("book", "Blades").stdout, listed("blades")
    assert blades.roll in page
    assert " ".join(blades.rule.split()) in " ".join(page.split())
    assert page.split()[-5:] == ["8", "39.53%", "37.21%", "22.87%", "0.39%"]
    assert run("book", "blades", "--format=csv") == run("roll", "blades", "--format=csv")


def test_a_page_says_what_its_figures_are_and_has_no_empty_column(run, config):
    assert "The chance to win on the pass line:" in run("book", "craps").stdout
    assert "meaning" not in run("book", "duel", "--config", config).stdout


def test_a_chance_is_named_if_the_mechanics_own_sentence_does_not(run, config):
    assert "The chance that it holds:" in run("roll", "duel", "--config", config).stdout


def test_a_mechanic_that_the_book_lacks_may_be_in_a_config(refused):
    assert "--config FILE" in refused("book", "duel")


def test_your_own_mechanic_is_asked_for_by_name(run, refused, config):
    rows = run("roll", "duel", "--config", config, "--format=json").rows
    assert [chance(row) * 36 for row in rows] == [15, 21, 26]
    assert "d6 + n > d6" in run("book", "duel", "--config", config).stdout
    assert "Duel --config" in refused("roll", "-f", config)
    assert "did you mean duel?" in refused("book", "dual", "--config", config)


def test_a_game_is_found_by_what_players_call_it(run):
    assert run("book", "PbtA") == run("book", "move")
    assert {"attack", "save"} <= {row["name"] for row in run("book", "5e", "--format=json").rows}


def test_a_page_leads_with_its_usual_case(run):
    assert run("book", "risk").stdout.split("\n\n")[1].splitlines() == [
        "With attackers = 4, defenders = 2",
        "The chance for the attacker to take the territory:",
        "78.55%  (2279684105/2902376448)",
        listed("risk").note,
    ]
    assert run("book", "risk", "--format=csv").stderr == f"{listed('risk').note}\n"


def test_a_bound_is_a_label_or_a_number(run):
    [row] = run("roll", "move", "--for", "bonus=0", "--at-least", "partial", "--format=json").rows
    assert chance(row) == Fraction(21, 36)
    [row] = run("roll", "d4-3", "--at-most", "-1", "--format=json").rows
    assert chance(row) == Fraction(1, 2)


def test_cases_and_their_means(run, refused):
    asked = "roll", "(n)d(s)", "--case", "n=2,s=6", "--case", "n=1, s=4,12", "--means"
    rows = run(*asked, "--format=json").rows
    assert [(row["n"], row["s"], row["mean"]) for row in rows] == [
        (2, 6, 7),
        (1, 4, 2.5),
        (1, 12, 6.5),
    ]
    assert "each name once" in refused("roll", "(n)d(s)", "--case", "2,6")


def test_a_config_can_leave_ours_out_of_the_list(run, tmp_path):
    (tmp_path / "c.toml").write_text(f"[book]\nbuilt_in = false\n{CONFIG}")
    rows = run("book", "--config", tmp_path / "c.toml", "--format=json").rows
    assert [row["name"] for row in rows] == ["duel"]
    assert run("book", "craps", "--config", tmp_path / "c.toml") == run("book", "craps")


def test_one_page_reads_no_other_mechanic(run):
    listed.cache_clear()
    assert "75.00%" in run("book", "Blades").stdout
    assert listed.cache_info().currsize == 1


def test_a_page_says_its_note_once(run):
    assert run("book", "vampire", "--for", "dice=2").stdout.count(listed("vampire").note) == 1


def test_a_page_leads_with_the_case_that_is_nearest_to_the_usual_one(run, refused):
    page = run("book", "risk", "--for", "attackers=1..3", "--for", "defenders=1,2").stdout
    assert "With attackers = 1, defenders = 2\n" in page
    assert "give its name" in refused("book", "5e", "--for", "ac=15")


@pytest.mark.parametrize("command", ["book", "roll"])
def test_a_label_of_the_book_that_looks_like_a_number_needs_no_quotes(run, refused, command):
    asked = command, "models_slain", "--format=json", "--for", "attacks=1", "--for"
    rows = run(*asked, "damage=2,D3").rows
    assert {row["damage"] for row in rows} == {"2", "D3"}
    assert rows == run(*asked, 'damage="2",D3').rows
    assert 'one of "1", "2", "3", D3, D6' in refused(*asked, "damage=4")
