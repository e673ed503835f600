import subprocess
import sys

import pytest


@pytest.fixture
def arcs(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where there are no tables
    return lambda line: run("arcs", *line.split())


def test_odds_give_exact_integers_as_digits(arcs):
    assert arcs("odds -s 1 -a 2 --min-hits 3 --max-self-hits 1 --format json").rows == [
        {
            "skirmish": 1,
            "assault": 2,
            "raid": 0,
            "ways": "31",
            "out_of": "72",
            "probability": 31 / 72,
        }
    ]


@pytest.mark.parametrize(
    ("limits", "words", "figures"),
    [
        ("--min-keys 1 --max-keys 1", "exactly 1 key", "33.33%  (1/3)"),
        ("--min-keys 1 --max-keys 2", "1 to 2 keys", "50.00%  (1/2)"),
        ("--max-building-hits 0", "no building hits", "50.00%  (1/2)"),
        ("--min-intercepts 2", "at least 2 intercepts", "0%  (0)"),
    ],
)
def test_odds_say_what_was_asked(arcs, limits, words, figures):
    assert arcs(f"odds -r 1 {limits}").stdout == f"1 raid: {words}\n{figures}\n"


def test_a_tiny_chance_is_not_shown_as_none(arcs):
    assert "<0.01%" in arcs("odds -r 6 --min-keys 12").stdout
    assert ">99.99%" in arcs("odds -r 6 --max-keys 11").stdout


def test_odds_print_the_generating_function(arcs):
    assert "(1 + h)^2 / 4\n= (1 + 2 h + h^2) / 4" in arcs("odds -s 2 --gf").stdout


def test_compare_names_its_columns_for_the_symbols(arcs):
    assert arcs("compare -s 1 Hits self-hits --format csv").stdout == (
        "hits,self_hits,ways,out_of,probability\n0,0,1,2,0.5\n1,0,1,2,0.5\n"
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("odds -s 31", "at most 30"),
        ("odds -s 1 --pool 1,0,0", "not both"),
        ("compare --pool 1,0 hits keys", "--pool: write a pool"),
        ("odds -s -1", "--skirmish"),
        ("odds -s 1 --min-hits 2 --max-hits 1", "is above"),
        ("odds --format xml", "--format"),
        ("compare -s 1 hits luck", "unknown symbol luck"),
        ("compare -s 1 hits hit", "two different"),
    ],
)
def test_bad_questions_get_one_line(refused, line, cause):
    assert cause in refused("arcs", *line.split())


def test_a_pool_is_given_either_way_and_a_folder_is_still_accepted(arcs):
    for question in ("odds --min-hits 2", "compare hits keys"):
        expected = arcs(f"{question} -s 1 -r 2")
        assert expected.exit_code == 0
        assert arcs(f"{question} --pool 1,0,2 --out nowhere") == expected


def test_a_pool_may_be_larger_than_the_box(arcs):
    (row,) = arcs("odds -s 30 --min-hits 30 --format json").rows
    assert (row["ways"], row["out_of"]) == ("1", str(2**30))


def test_odds_start_without_the_heavy_libraries():
    command = ["-X", "importtime", "-m", "oddsbook", "arcs", "odds", "--min-hits=1"]
    done = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"duckdb", "numpy", "polars"}
