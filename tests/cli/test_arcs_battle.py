from fractions import Fraction

import pytest

from oddsbook.arcs.counting import ranking

RAID = "--ships 2,0 --cities 1,0 --keys 1 --card tricky=2"
FIGHT = "--ships 3,0 --enemy 2,0 --clear"
RAILGUN = "--ships 1,1 --enemy 1,0 --card railgun-arrays"


@pytest.fixture
def battle(run):
    def answer(options):
        result = run("arcs", "battle", *options.split())
        assert result.exit_code == 0, result.stderr
        return result

    return answer


def pool(row):
    return row["skirmish"], row["assault"], row["raid"]


def chance(row):
    return Fraction(int(row["ways"]), int(row["out_of"]))


def test_a_list_of_every_pool_makes_no_estimates(battle, monkeypatch):
    expected = battle(f"{RAID} --format json").rows
    monkeypatch.setattr(ranking, "QUICK", 0)
    assert battle(f"{RAID} --format json --top 2").rows == expected[:2]
    monkeypatch.delattr(ranking, "estimated_misses")
    assert battle(f"{RAID} --format json").rows == expected


def test_json_lists_every_legal_pool_best_first(battle):
    rows = battle("--ships 3,2 --enemy 2,0 --clear --max-losses 0 --format json").rows
    assert (pool(rows[0]), chance(rows[0])) == ((2, 3, 0), Fraction(283, 432))
    assert len(rows) == 21
    assert all(row["probability"] == float(chance(row)) for row in rows)


def test_csv_has_the_columns_of_the_table(battle):
    assert battle(f"{FIGHT} --pool 0,2,0 --format csv").stdout.splitlines() == [
        "skirmish,assault,raid,ways,out_of,probability,hits_taken_sum,expected_hits_taken",
        f"0,2,0,4,36,{4 / 36},58,{58 / 36}",
    ]


def test_top_shortens_the_list(battle):
    assert len(battle(f"{FIGHT} --top 3 --format json").rows) == 3


def test_an_impossible_goal_is_said_plainly_and_still_has_rows(battle):
    hopeless = "--ships 1,0 --enemy 4,0 --clear"
    assert "impossible" in battle(hopeless).stdout
    first = battle(f"{hopeless} --format json").rows[0]
    assert (pool(first), first["ways"]) == ((0, 0, 0), "0")


def test_keys_that_cannot_be_rolled_name_the_rule_on_raid_dice(battle):
    assert "need a defending building" in battle("--ships 3,0 --enemy 2,0 --keys 1").stdout


@pytest.mark.parametrize(
    ("goal", "cause"), [("--destroy-city", "no city here"), ("--trophies 3", "defending pieces: 2")]
)
def test_a_goal_that_no_turn_could_meet_gives_its_cause(battle, goal, cause):
    answer = battle(f"--ships 3 --enemy 2 {goal}").stdout
    assert cause in answer
    assert "--battles" not in answer


def test_not_battling_comes_first_where_the_goal_is_met_and_a_battle_risks_it(battle):
    answer = battle("--ships 3 --enemy 2 --control --card railgun-arrays").stdout
    assert answer.startswith("The goal is met already")


def test_a_goal_beyond_any_roll_is_impossible(battle):
    assert (
        "impossible" in battle(f"--ships 4 --cities 1 --keys {10**30} --trophies {10**30}").stdout
    )


def test_a_goal_already_met_needs_no_roll(battle):
    assert "needs no roll" in battle("--ships 3,0 --enemy 2,0 --control").stdout


def test_a_defender_with_no_building_anywhere_can_be_raided(battle):
    raid = "--ships 1,0 --enemy 0,1 --keys 2 --format json"
    assert chance(battle(raid).rows[0]) == 0
    assert chance(battle(f"{raid} --no-buildings").rows[0]) == Fraction(1, 6)


def test_the_railgun_hit_goes_where_the_goal_needs_it(battle):
    assert "on a fresh ship" in battle(f"{RAILGUN} --clear").stdout
    assert "on a damaged ship" in battle(f"{RAILGUN} --control").stdout
    forced = battle(f"{RAILGUN} --control --railgun-hit fresh --format json").rows[0]
    assert (forced["railgun_hit"], chance(forced)) == ("fresh", 0)


def test_advice_names_the_dice_and_the_gain(battle):
    best, stand = battle(f"{RAID} --rolled raid=i,sb --format json").rows
    assert (best["card"], best["reroll"], best["gain"]) == ("tricky", "raid=i,sb", 0.75)
    assert (stand["card"], chance(stand)) == (None, 0)


def test_advice_keeps_dice_that_cannot_be_bettered(battle):
    assert battle(f"{RAID} --rolled raid=bk").stdout.startswith("Keep the dice: they meet")


def test_advice_says_when_no_card_can_reroll(battle):
    assert battle(f"{FIGHT} --rolled assault=hh,hh").stdout.startswith("No card can reroll")


def test_asking_again_keeps_the_railgun_hit_where_it_was_placed(battle):
    fight = "--ships 2,1 --enemy 2,0 --clear --card railgun-arrays --card empaths-vision"
    fight += " --rolled assault=blank,blank --max-losses 1"
    first = battle(f"{fight} --card seeker-torpedoes").stdout
    assert "--railgun-hit damaged" in first
    assert "hit a fresh ship" in battle(fight).stdout
    assert "hit a damaged ship" in battle(f"{fight} --railgun-hit damaged").stdout


@pytest.mark.parametrize(
    "options",
    [
        "--ships 3,1 --enemy 3,1 --cities 0,1 --trophies 4 --max-losses 1 --card repair-drones"
        " --rolled assault=hh,hi,hs",
        "--ships 3 --enemy 2 --starports 1 --keys 1 --clear --max-losses 0 --card Quartermaster=1"
        " --rolled raid=sk --rolled skirmish=h,h",
        "--ships 3 --blight 2,1 --clear --rolled assault=hh,hhs,hi",
        "--ships 3 --enemy 2 --no-buildings --keys 2 --card railgun-arrays --rolled raid=sb",
    ],
)
def test_the_next_command_gives_the_chance_that_the_roll_leaves(battle, options):
    (play,) = battle(f"{options} --battles 3 --format json").rows
    assert play["next_command"] in battle(f"{options} --battles 3").stdout
    following = play["next_command"].removeprefix("oddsbook arcs battle")
    assert 0 < chance(play) == chance(battle(f"{following} --format json").rows[0]) < 1


def test_the_placement_is_said_in_words(battle):
    lines = battle("--ships 2,1 --enemy 2,1 --control --rolled assault=hhs,hs").stdout.splitlines()
    assert lines[1:3] == [
        "On your side: destroy 1 damaged ship and damage 1 fresh ship.",
        "On the defender's side: destroy 1 damaged ship and damage 2 fresh ships.",
    ]


def test_a_pool_without_a_goal_gives_its_costs(battle):
    rows = battle("--ships 0,1 --enemy 2 -a 1 --format json").rows
    assert (rows[1]["measure"], rows[1]["amount"], chance(rows[1])) == (
        "ships lost",
        1,
        Fraction(2, 3),
    )
    rerolled = battle("--ships 1 --enemy 2 -a 1 --card empaths-vision --format json").rows
    assert chance(rerolled[1]) == Fraction(1, 36)


def test_the_trade_off_is_shown_with_the_ranking_and_on_its_own(battle):
    fight = "--ships 1,2 --enemy 2 --trophies 1"
    assert "The trade-off" in battle(fight).stdout
    losses = [
        row["expected_ships_lost"] for row in battle(f"{fight} --trade-off --format json").rows
    ]
    assert losses == sorted(losses, reverse=True)
    assert losses[0] > losses[-1] == 0


def test_in_defence_the_ships_are_the_defenders(run):
    line = "arcs defend --ships 2 --enemy 3 --under 50% --format json"
    clear, *_ = run(*line.split()).rows
    assert (clear["threat"], chance(clear), clear["fewest_ships"]) == (
        "clear",
        Fraction(55, 108),
        3,
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--ships 3,0 --clear", "needs a defender"),
        ("--ships 0,0 --enemy 1,0 --clear", "needs an attacking ship"),
        ("--ships 10,6 --enemy 1,0 --clear", "15 ships"),
        ("--ships 1,0 --enemy 16,0 --clear", "15 ships"),
        ("--ships 3;1 --enemy 1,0 --clear", "FRESH,DAMAGED"),
        ("--ships 3,0 --enemy 1,0", "name a goal"),
        (f"{FIGHT} --cities 2,0 --starports 1,1", "at most 3 buildings"),
        (f"{FIGHT} --cities 1,0 --no-buildings", "no building anywhere"),
        (f"{FIGHT} --card lucky", "unknown card 'lucky'"),
        (f"{FIGHT} --card tricky", "tricky=N"),
        (f"{FIGHT} --card tricky=6", "0 to 5"),
        (f"{FIGHT} --card wary=1", "takes no number"),
        (f"{FIGHT} --card irregular=1 --card irregular=2", "twice"),
        (f"{FIGHT} --card committed --card wary", "Committed"),
        (f"{FIGHT} --card committed --card tricky=1", "Committed"),
        (f"{FIGHT} --card Rebel --card Corsair=1", "Committed"),
        (f"{FIGHT} --card Corsair", "corsair=N"),
        (f"{FIGHT} --battles 7", "1 to 6 battles"),
        (f"{FIGHT} --destroy-city --no-outrage", "both"),
        (f"{FIGHT} --blight 1", "defends alone"),
        ("--ships 3 --blight 1 --control", "does not decide control"),
        ("--ships 3 --blight 1 --clear --card Agitator=1", "holds no cards"),
        ("--ships 3 --blight 1 -r 1", "nothing to raid"),
        ("--ships 3 --enemy 1 -s 1 --battles 2", "name a goal for --battles"),
        ("--ships 3 --enemy 1 --rolled skirmish=h", "name a goal for --rolled"),
        (f"{FIGHT} --used tricky", "goes with --rolled"),
        (f"{FIGHT} --used tricky --rolled skirmish=h", "no reroll card in play"),
        (f"{FIGHT} --trade-off -s 1", "takes no pool"),
        (
            "--ships 15 --enemy 15 --cities 1 --keys 1 --battles 6 --card empaths-vision",
            "--budget raises",
        ),
        (f"{FIGHT} --pool 2,2,0", "one die per ship"),
        (f"{FIGHT} --pool 0,0,1", "raid dice need a defending building"),
        (f"{FIGHT} --pool 0,1,0 --card tricky=1", "Wary"),
        (f"{FIGHT} --pool 1,0,0 --card committed", "2 extra dice"),
        (f"{FIGHT} --pool 0,0,2 --card raider-exosuits", "only 1 raid die"),
        (f"{FIGHT} --pool 0,0,1 --starports 1,0 --card hidden-harbors", "Hidden Harbors"),
        ("--ships 8,0 --enemy 1,0 --clear --pool 7,0,0", "6 dice of a kind"),
        (f"{FIGHT} --railgun-hit fresh", "Railgun Arrays"),
        (f"{FIGHT} --rolled assault=hhh", "no face 'hhh'"),
        (f"{FIGHT} --rolled skirmish=h,h,h,h", "one die per ship"),
        (f"{FIGHT} --rolled skirmish=h --pool 0,1,0", "--pool is 0,1,0"),
    ],
)
def test_impossible_input_names_the_rule(refused, options, cause):
    assert cause in refused("arcs", "battle", *options.split())
