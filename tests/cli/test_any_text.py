"""Texts that are nearly right reach past the readers, into the checks that follow them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbook.errors import InputError
from oddsbook.inputs.config import load_config


def made_of(*pieces):
    return st.text() | st.lists(st.sampled_from(pieces), max_size=6).map("".join)


def named(names, values):
    pair = st.builds("{}={}".format, st.sampled_from(names), values)
    return st.text() | pair | st.lists(pair, max_size=3).map(" ".join)


NUMBERS = st.sampled_from(["0", "1", "2", "4", "8", "16", "-1", "", "²", "9" * 30])
COUNTS = st.text() | st.lists(NUMBERS, max_size=3).map(",".join)
FACES = st.lists(st.sampled_from(["h", "hh", "sh", "i", "blank", "x", ""]), max_size=4)
DICE = made_of("2d4", "d", "0", "3", "kh", "dl", "ro", "rr", "<", "=", "+", "-", " ", "mercer")
CONDITIONS = made_of("2x", "15", "0", "7x", "-", "+", ",", "9,9,9,", "9" * 30)
RECIPES = made_of("(2)", "(3):2", "(0)", "(V)", "(1/2)", "(1,2)", "t", "k", "r", "F", ":1", " ")

BATTLE = "arcs battle --ships 3,1 --enemy 1 --cities 1 --clear"
OPTIONS = {
    "bm field (V) --swing": named(["V", "X", "v", ""], NUMBERS),
    "bm initiative (4) (4/8) --their-swing": named(["4/8", "8/4", "X"], NUMBERS),
    "bm field --": RECIPES,
    "bm initiative (4) --": RECIPES,
    "bm matchup (2) --": RECIPES,
    "bm matchup (2) (4/8) --their-swing": named(["4/8", "8/4", "X"], NUMBERS),
    "bm solve (2):1 --": RECIPES,
    "roll --": DICE,
    "dnd odds --": DICE,
    "dnd odds 3d6 --at-least": CONDITIONS,
    "dnd odds 3d6 --beats": CONDITIONS,
    f"{BATTLE} --starports": COUNTS,
    f"{BATTLE} --pool": COUNTS,
    f"{BATTLE} --card": named(["tricky", "irregular", "skirmishers", "wary", ""], NUMBERS),
    f"{BATTLE} --card empaths-vision --rolled": named(
        ["skirmish", "assault", "raid", "d6"], FACES.map(",".join)
    ),
}
KEYS = {
    "dnd.methods.own.score = {}": DICE,
    'dnd.methods.own = {{ score = "3d6", at_least = [{}] }}': CONDITIONS,
    'dnd.methods.{}.score = "3d6"': st.text(),
    'bm-endgames.matchups = [{{ mine = {}, theirs = "(2)" }}]': RECIPES,
    'bm-matchups.pairings = [{{ mine = {}, theirs = "(2)" }}]': RECIPES,
    "rolls.named.own = {}": DICE,
    "sums.families.own.dice.d2 = [{}, 1]": made_of("hit", "ways", "result", "d2", "_"),
    "sums.families.{}.dice.d2 = [1, 2]": made_of("own", "_", "A"),
}


@pytest.mark.parametrize("command", OPTIONS)
@given(data=st.data())
def test_any_argument_gives_an_answer_or_one_line(run, command, data):
    outcome = run(*command.split(), data.draw(OPTIONS[command]))
    assert (outcome.exit_code, bool(outcome.stdout)) in {(0, True), (2, False)}
    assert outcome.exit_code == 0 or len(outcome.stderr.splitlines()) == 1


@pytest.mark.parametrize("line", KEYS)
@given(data=st.data())
def test_any_text_in_a_config_gives_settings_or_one_line(tmp_path_factory, line, data):
    path = tmp_path_factory.getbasetemp() / "any_text.toml"
    path.write_text(line.format(json.dumps(data.draw(KEYS[line]), ensure_ascii=False)), "utf-8")
    message = "read"
    try:
        load_config(path, stages=())
    except InputError as refusal:
        message = str(refusal)
    assert len(message.splitlines()) == 1
