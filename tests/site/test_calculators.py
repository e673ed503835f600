"""The Python behind the pages, run natively."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbook import arcs, buttonmen, roll
from tests.site.visit import natively

HOUSE = {
    "goals": {"clear without a loss": {"clear": True, "max_losses": 0}},
    "methods": {"kind": {"score": "3d6", "min_score": 8}},
    "roster": {},
    "families": {"siege": {"ram": ["wall", "wall", "harm"]}},
}
TEXT = st.text(" \n-,:=()/!d46XSskh[]é<", max_size=7)
SMALL = st.integers(0, 3).map(str)
FORMS = {
    "rolls.rolls": {"rolls": TEXT | st.just("d6\nd4!"), "versus": TEXT, "at_least": SMALL},
    "dnd.scores": {
        "set": TEXT | st.just("15 14 13 12 10 8"),
        "method": st.sampled_from(["house", "kind"]),
        "house_score": TEXT | st.just("3d6"),
        **dict.fromkeys(["house_rolls", "house_max_total", "wanted_high", "wanted_count"], SMALL),
    },
    "arcs.battle": dict.fromkeys(
        ["ships_fresh", "enemy_damaged", "keys", "battles", "raid", "rolled_assault_hh"], SMALL
    ),
    "arcs.defence": dict.fromkeys(["ships_fresh", "enemy_fresh", "cities_fresh", "keys"], SMALL),
    "buttonmen.field": {"recipe": TEXT, "swing": TEXT},
    "buttonmen.initiative": {"mine": TEXT, "theirs": st.just("(4)")},
    "buttonmen.move": {"mine": TEXT, "theirs": st.just("(4):2"), "score": TEXT},
}


def ask(calculator, **fields):
    request = {"calculator": calculator, "fields": fields, "house": HOUSE}
    return json.loads(natively(json.dumps(request)))


def exact(reply):
    return reply["headline"]["figure"]["exact"]


@pytest.mark.parametrize("calculator", FORMS)
@given(st.data())
def test_any_form_gets_an_answer_or_one_line(calculator, data):
    reply = ask(calculator, **data.draw(st.fixed_dictionaries({}, optional=FORMS[calculator])))
    if "refusal" in reply:
        assert "\n" not in reply["refusal"]
    else:
        assert reply["headline"]["text"]


def test_what_is_added_to_a_goal_is_combined_with_it():
    pieces = {"ships_fresh": "5", "enemy_fresh": "1", "cities_fresh": "1"}
    reply = ask("arcs.battle", **pieces, goal="clear without a loss", keys="2", max_losses="1")
    best = arcs.best_pools(arcs.Battle(5, 1, 1), arcs.Goal(clear=True, keys=2, max_losses=0))[0]
    assert exact(reply) == str(best.chance)


def test_the_average_costs_are_exact():
    reply = ask("arcs.battle", ships_fresh="2", enemy_damaged="1", skirmish="2")
    (_, *means), *_ = reply["blocks"][0]["rows"]
    assert [mean["exact"] for mean in means] == ["0", "3/4", "0"]  # either die may hit


def test_rolls_are_charted_side_by_side_without_the_lump_of_an_endless_tail():
    reply = ask("rolls.rolls", rolls="2d6\n\nd6!", at_least="7")
    assert exact(reply) == str(roll("2d6").at_least(7))
    chart, _ = (block for block in reply["blocks"] if block["kind"] == "chart")
    assert [line["label"] for line in chart["lines"]] == ["2d6", "d6!"]
    exploding = roll("d6!")
    for result, percent in chart["lines"][1]["points"]:
        assert percent == float(100 * exploding.chance(result))


def test_symbol_dice_of_the_config_answer_a_condition():
    assert exact(ask("rolls.rolls", rolls="2 ram", where="wall>=2")) == "4/9"
    assert exact(ask("rolls.rolls", rolls="2 ram\n3 ram", where="wall>=2")) == "20/27"
    assert "1.33 wall" in ask("rolls.rolls", rolls="2 ram")["headline"]["text"]


def test_a_field_in_detail_still_has_its_exact_mean():
    reply = ask("buttonmen.field", recipe="(4) s(X)", by="size")
    assert exact(reply) == str(buttonmen.field("(4) s(X)")[0].mean)
    assert "CSV" not in str(reply)


def test_initiative_leads_with_the_chance_that_can_be_had_against_any_setting():
    reply = ask("buttonmen.initiative", mine="(2/4)", theirs="(2/6)")
    assert exact(reply) == "1/2"  # both choose the d2
    assert reply["headline"]["text"].endswith("if they choose their best")


def test_a_position_past_the_budget_lists_its_moves():
    dice = "(20):9 (20):8 (30):7 (30):6 (12):5 (12):4"
    reply = ask("buttonmen.move", mine=dice, theirs=dice)
    assert "too large" in reply["headline"]["text"]
    assert any(block["kind"] == "table" and block["rows"] for block in reply["blocks"])
