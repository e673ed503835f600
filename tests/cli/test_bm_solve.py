import csv
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

PUZZLE = "bm", "solve", "t(6):6 (12):8", "(6):5 (20):20", "--lead", "-1"


def test_json_has_exact_numbers_as_digits_and_the_best_move_first(run):
    rows = run(*PUZZLE, "--format", "json").rows
    assert len(rows) == 4
    assert rows[0] == {
        "move": "trip: t(6):6 trips (20):20",
        "ways": "281899",
        "out_of": "864000",
        "probability": 281899 / 864000,
        "win_ways": "281899",
        "draw_ways": "0",
        "loss_ways": "582101",
        "win_probability": 281899 / 864000,
        "draw_probability": 0,
        "loss_probability": 582101 / 864000,
    }


def test_a_draw_counts_for_half(run):
    printed = run("bm", "solve", "(6):3 n(2):1", "(4):1 s(4):1", "--lead", 3, "--format", "csv")
    row = list(csv.DictReader(printed.stdout.splitlines()))[1]
    chances = [
        Fraction(f"{row[name]}/{row['out_of']}") for name in ("ways", "win_ways", "draw_ways")
    ]
    assert chances == [Fraction(7, 8), Fraction(3, 4), Fraction(1, 4)]


def test_the_table_says_where_to_find_a_long_fraction(run):
    printed = run("bm", "solve", "st(7):7 st(8):6", "st(9):1 qt(7):4").stdout
    assert "--format csv" in printed
    assert max(map(len, printed.splitlines())) < 120


def test_chosen_sizes_are_read_as_the_log_prints_them(run):
    chosen = run("bm", "solve", "t(X=6):6 (8/12=12):8", "(6):5 (X):20", "--lead", "-1")
    assert chosen.stdout == run(*PUZZLE).stdout


def test_a_round_that_is_over_is_one_row(run):
    [row] = run("bm", "solve", "(6):2", "", "--lead", "0.5", "--format", "json").rows
    assert (row["move"], row["ways"], row["out_of"]) == ("round over", "1", "1")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["k(6):2", "(4):1"], "konstant"),
        (["(6):2", "(4):1 B(8):3"], "berserk"),
        (["(6):2 r(8)", "(4):1"], "reserve"),
        (["(6)", "(4):1"], "give the value it shows"),
        (["(X):3", "(4):1"], "give its size"),
        (["(6):7", "(4):1"], "never 7"),
        (["(6):2 " * 9, "(4):1"], "the limit in endgames is 8"),
        (["(6):2", "(4):1", "--lead", "0.3"], "whole or half points"),
        (["(6):2", "(4):1", "--lead", "nan"], "the lead must be"),
        (["(6):2", "(4):1", "--lead", "1e9"], "the lead must be"),
        (["t(20):2 " * 4, "t(20):1 " * 4], "past the limit"),
    ],
)
def test_bad_input_is_refused_with_its_cause(refused, arguments, cause):
    assert cause in refused("bm", "solve", *arguments)


PIECES = ["(", ")", ":", "0", "1", "4", ",", " ", "t", "s", "k", "X", "=", "/", "(4):2 ", "(2):1 "]
TEXT = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)


@given(TEXT, TEXT)
def test_any_text_gives_an_answer_or_one_line(run, mine, theirs):
    outcome = run("bm", "solve", mine, theirs)
    assert (outcome.exit_code, len(outcome.stderr.splitlines())) in {(0, 0), (2, 1)}
