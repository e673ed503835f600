from fractions import Fraction

import duckdb
import polars as pl
import pytest

from oddsbook.buttonmen.exact import best_play
from oddsbook.buttonmen.exact.chances import RoundOdds
from oddsbook.errors import InputError
from oddsbook.progress import quietly
from oddsbook.stages import bm_endgames
from oddsbook.stages.bm_endgames import EndgameEntry, Settings, count
from tests.buttonmen.exact import brute_force
from tests.stages.damage import notices


def frame(*matchups):
    return pl.concat(batch for _, batch in count(Settings(matchups), quietly))


def look_up(db, *position):
    query = "select best_move, ways, out_of from bm_endgame(?, ?, ?)"
    return db.execute(query, position).fetchall()


def test_the_default_matchups_are_the_two_puzzles(db):
    assert db.execute(
        "select matchup, count(*) from bm_endgames group by 1 order by 1"
    ).fetchall() == [
        ("(10) vs t(6) (8), lead 0", 2 * 10 * 6 * 8),
        ("t(6) (12) vs (6) (20), lead -1", 2 * 6 * 12 * 6 * 20),
    ]
    assert look_up(db, "(10):10", "t(6):4 (8):6", 0) == [("power: (10):10 takes t(6):4", 2, 5)]


@pytest.mark.parametrize("mine", ["t(6):6 (12):8", " (12):8   t(X=6):6", "(8/12=12):8 t(6):6"])
def test_a_position_is_found_however_its_dice_are_ordered(db, mine):
    found = look_up(db, mine, "(6):5 (20):20", -1)
    assert found == [("trip: t(6):6 trips (20):20", 281899, 864000)]


@pytest.mark.parametrize("names", ["mover, opponent, lead", "best_move, ways, probability"])
def test_arguments_may_be_columns_named_like_the_tables_own(db, names):
    query = f"""
        select found.ways
        from (values ('(12):8 t(6):6', '(6):5 (20):20', -1), ('(10):10', 't(6):4 (8):6', 0))
            as mine({names}),
            bm_endgame({names}) as found
        order by all
    """
    assert db.execute(query).fetchall() == [(2,), (281899,)]


def test_the_other_side_has_the_opposite_lead(db):
    position = "(6):5 (20):20", "t(6):6 (12):8", 1
    [(_, ways, out_of)] = look_up(db, *position)
    expected = brute_force.Search().odds(brute_force.position(*position))
    assert Fraction(int(ways), int(out_of)) == brute_force.value(expected)


@pytest.mark.parametrize(
    "position",
    [("(10):10", "t(6):4 (8):6", 1), ("(10):1", "t(6):4", 0), ("", "", 0), (None, None, None)],
)
def test_a_position_that_was_not_built_is_an_error(db, position):
    with pytest.raises(duckdb.Error, match="bm_endgames has no position"):
        look_up(db, *position)


def test_rows_are_sorted_and_match_the_brute_force_however_they_are_batched(monkeypatch):
    monkeypatch.setattr(bm_endgames, "BATCH_BYTES", 5000)
    rows = frame(
        EndgameEntry("t(2) (2,2)", "s(10):3", -1.5),
        EndgameEntry("(4)", "(4)"),
        EndgameEntry("(4)", "(4)"),
    )
    assert len(rows) == 2 * 60 + 2 * 16
    assert rows.equals(rows.sort("matchup", "to_move", "mover", "opponent"))
    search = brute_force.Search()
    for row in rows.iter_rows(named=True):
        odds = search.odds(brute_force.position(row["mover"], row["opponent"], row["lead"]))
        assert odds == tuple(
            Fraction(f"{row[f'{it}_ways']}/{row['out_of']}") for it in ("win", "draw")
        )
        assert row["probability"] == float(brute_force.value(odds))


def test_no_published_value_depends_on_the_guess_in_floats(monkeypatch):
    matchup = EndgameEntry("nt(2) st(3)", "st(3) qt(3)", 1.5)
    expected = frame(matchup)
    assert expected["draw_probability"].is_between(0, 1, "none").any()
    monkeypatch.setattr(best_play, "quotients", lambda ways, _: [0.5] * len(ways))
    assert frame(matchup).equals(expected)


def test_a_fraction_of_any_length_keeps_every_digit():
    [row] = bm_endgames._chances([RoundOdds.of(10**5000 - 1, 0, 10**5000)]).iter_rows(named=True)
    assert (row["ways"], row["loss_ways"], row["probability"]) == ("9" * 5000, "1", 1.0)


def test_any_two_dice_against_two_up_to_d20_make_a_matchup():
    assert Settings((EndgameEntry("st(20) qt(20)", "st(20) qt(20)"),)).matchups


@pytest.mark.parametrize(
    ("matchup", "cause"),
    [
        (EndgameEntry("(6) (C)", "(6)"), "wildcard"),
        (EndgameEntry("(X)", "(6)"), "give its size"),
        (EndgameEntry("", "(6)"), "needs a die"),
        (EndgameEntry("(6)", "(6)", 0.25), "half points"),
        (EndgameEntry("(20) (20) (20)", "(20) (20) (20)"), "128,000,032 rows"),
        (
            EndgameEntry("t(6) t(7) t(5) t(4)", "t(6) t(7) t(5) t(4)"),
            "the setting `seconds` raises it",
        ),
    ],
)
def test_a_bad_matchup_is_refused_before_any_work(matchup, cause):
    with pytest.raises(InputError, match=f"matchup 2: .*{cause}"):
        Settings((EndgameEntry("(4)", "(4)"), matchup), seconds=0.05)


def test_too_many_digits_are_refused_before_any_row(monkeypatch):
    monkeypatch.setattr(bm_endgames, "MAX_DIGITS", 100)
    with pytest.raises(InputError, match="digits in all"):
        next(count(Settings(), quietly))


def test_every_skill_builds_and_is_found_as_the_log_prints_it(run, tmp_path):
    config, out = tmp_path / "endgames.toml", tmp_path / "tables"
    config.write_text('[[bm-endgames.matchups]]\nmine = "(V=6)? `(2) M(3)"\ntheirs = "v(X=4)"\n')
    assert run("build", "bm-endgames", "--config", config, "--out", out).exit_code == 0
    position = "M(3):3 `(2):2 (V=6)?:1", "v(X=4):4"
    query = "select best_move, probability from bm_endgame('{}', '{}', 0)".format(*position)
    [found] = run("query", query, "--out", out, "--format", "json").rows
    best = run("bm", "solve", *position, "--lead=0", "--format", "json").rows[0]
    assert found == {"best_move": best["move"], "probability": best["probability"]}


def test_a_configured_matchup_builds_and_passes_the_checks(run, tmp_path):
    config = tmp_path / "endgames.toml"
    config.write_text('[[bm-endgames.matchups]]\nmine = "st(2,3) (0)"\ntheirs = "qt(5) p(3)"\n')
    built = run("build", "bm-endgames", "--config", config, "--out", tmp_path / "tables")
    assert built.exit_code == 0, built.stderr
    assert len(pl.read_parquet(tmp_path / "tables" / "bm_endgames.parquet")) == 2 * 4 * 5 * 3


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        ("are_complete", "delete from bm_endgames where mover = '(10):3' and opponent like '%:1'"),
        ("are_complete", "delete from bm_endgames where to_move = 'theirs'"),
        ("add_up", "update bm_endgames set draw_ways = '1' where ways = '281899'"),
        ("add_up", "update bm_endgames set ways = '281898' where ways = '281899'"),
        ("passes_agree", "update bm_endgames set best_move = 'pass' where ways = '281899'"),
    ],
)
def test_each_check_catches_damage(built, check, damage):
    assert notices(built, f"bm_endgames_{check}", damage)


def test_the_higher_the_d20_shows_the_more_often_a_trip_is_best(example):
    shows, trips, positions = zip(*example("bm_when_to_trip"), strict=True)
    assert (shows, set(positions)) == (tuple(range(1, 21)), {6 * 12 * 6})
    assert trips[0] == 0 < trips[-1]
    assert list(trips) == sorted(trips)
