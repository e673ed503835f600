import pytest

from oddsbook.buttonmen.questions.matchups.results import Matchup
from tests.buttonmen.matchups import fixtures

counted = fixtures.counted

JSON = "--format", "json"


def test_my_sizes_are_ranked_by_the_chance_to_win(run):
    outcome = run("bm", "matchup", "(12) (X)", "s(10) s(20)", *JSON)
    chances = {row["setting"]: row["probability"] for row in outcome.rows}
    assert len(chances) == 17
    assert list(chances.values()) == sorted(chances.values(), reverse=True)
    assert (round(chances["X=4"], 3), round(chances["X=20"], 3)) == (0.564, 0.519)
    best = outcome.rows[0]
    assert (best["ways"], best["out_of"], best["share"]) == (None, None, 1)
    assert best["game_value"] == best["probability"]
    assert 0 < best["error_bound"] <= 0.00001


def test_the_time_comes_first_and_then_each_setting(run, counted):
    lines = run("bm", "matchup", "(4) (4/8)", "(6) (6)").stderr.splitlines()
    news = [line for line in lines if line.startswith(("This will take", "1 of 2", "2 of 2"))]
    assert [line[:6] for line in news] == ["This w", "1 of 2", "2 of 2"]


def test_sizes_may_be_lists_and_ranges(run):
    sizes = "--swing", "X=6,8", "--their-swing", "X=6..7"
    rows = run("bm", "matchup", "Iago", "Avis", *sizes, *JSON).rows
    chances = {(row["setting"], row["their_setting"]): round(row["probability"], 4) for row in rows}
    assert (len(chances), chances["X=6", "X=7"], chances["X=8", "X=7"]) == (4, 0.6835, 0.2897)


def test_a_match_takes_its_length_and_its_score(run):
    match = "--first-to", "3", "--wins", "0,1", "--their-swing", "X=7"
    best = run("bm", "matchup", "Iago", "Avis", *match, *JSON).rows[0]
    assert (best["setting"], round(best["probability"], 4)) == ("X=4", 0.3745)


def test_ctrl_c_prints_the_ranking_so_far_and_asking_again_carries_on(run, counted, monkeypatch):
    solve, question = Matchup.solve, ("bm", "matchup", "(4) (V)", "(6)")

    def stop_at_the_third(*given):
        if len(counted) == 2:
            raise KeyboardInterrupt
        return solve(*given)

    with monkeypatch.context() as patch:
        patch.setattr(Matchup, "solve", stop_at_the_third)
        text, for_programs = run(*question), run(*question, "--format", "csv")
    assert (text.exit_code, for_programs.exit_code) == (130, 130)
    assert text.stdout.startswith("(4) (V) against (6): partial, with 2 of 7 settings counted.")
    assert "partial" in for_programs.stderr
    assert for_programs.stdout.count(",stopped") == text.stdout.count("not counted") == 5
    assert len(run(*question, *JSON).rows) == len(counted) == 7


def test_the_two_sides_add_up_whatever_the_order_of_their_dice(run):
    [mine] = run("bm", "matchup", "(4) s(6) (8)", "(6) t(4) (10)", *JSON).rows
    [theirs] = run("bm", "matchup", "(10) (6) t(4)", "(8) (4) s(6)", *JSON).rows
    assert mine["probability"] + theirs["probability"] == pytest.approx(1, abs=1e-12)
    assert mine["probability"] != 0.5


def test_with_both_sides_open_no_setting_beats_the_mix(run):
    rows = run("bm", "matchup", "(6) (V)", "s(8) (4/12)", *JSON).rows
    [value] = {row["game_value"] for row in rows}
    for own, share, sign in ("their_setting", "share", 1), ("setting", "their_share", -1):
        for setting in {row[own] for row in rows}:
            mixed = sum(row[share] * row["probability"] for row in rows if row[own] == setting)
            assert sign * (mixed - value) > -1e-7


def test_their_sizes_come_with_their_best_first(run):
    chances = [row["probability"] for row in run("bm", "matchup", "(6) (8)", "(4) (V)", *JSON).rows]
    assert chances == sorted(chances)


def test_a_special_is_played(run):
    def chance(*flags):
        return run("bm", "matchup", "(6) (6)", "(6) (6)", *flags, *JSON).rows[0]["probability"]

    assert chance("--special", "Giant") < chance() == 0.5 < chance("--their-special", "Largo")


def test_dice_that_are_left_out_are_mentioned(run):
    assert "Reserve and auxiliary" in run("bm", "matchup", "(6) r(8)", "(4)").stdout
    assert "Reserve" not in run("bm", "matchup", "Echo", "(4)").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["(6):3", "(6)"], "before the roll"),
        (["Avis", "Iago", "--wins", "0,1"], "--first-to 3"),
        (["Avis", "Iago", "--first-to", "3", "--wins", "1"], "as in 1,2"),
        (["Niles", "Starchlyde"], "did you mean"),
        (["Niles", "Peace", "--their-swing", "X=3"], "their sizes: X must be 4 to 20"),
        (["(X) (Y) (Z)", "(X)"], "limit of 10,000"),
        (["Niles", "Peace", "--memory", "0.25"], "GB of memory"),
    ],
)
def test_what_cannot_be_answered_is_refused_before_any_work(refused, arguments, cause):
    assert cause in refused("bm", "matchup", *arguments)
