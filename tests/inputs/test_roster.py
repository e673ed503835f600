import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbook.errors import InputError
from oddsbook.inputs.roster import read_roster
from oddsbook.stages.roster_rows import RosterRow

BUTTONS = (RosterRow("Zoë", "(4,4) (2,6) (X,X)"), RosterRow("=Sum", "+(6) (8)"))
SITE = [{"buttonName": b.name, "recipe": b.recipe, "buttonSet": "Test"} for b in BUTTONS]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("roster") / "roster.csv"

    def read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_roster(path)

    return read


@pytest.mark.parametrize(
    "text",
    [
        'name,recipe\nZoë,"(4,4) (2,6) (X,X)"\n=Sum,+(6) (8)',
        "name,recipe,set\nZoë,(4,4) (2,6) (X,X),A\n=Sum,+(6) (8),B\n",
        "Name;Recipe\r\nZoë;(4,4) (2,6) (X,X)\r\n;\r\n\r\n=Sum;+(6) (8)\r\n",
        "RECIPE\tSet\tButton name\r(4,4) (2,6) (X,X)\tA\tZoë\r+(6) (8)\tB\t=Sum\r",
        'My "recipes, by name;;\n;;\n;name;recipe\n;Zoë;(4,4) (2,6) (X,X)\n;=Sum;+(6) (8)\n',
        'name, recipe\nZoë , "(4,4) (2,6) (X,X)"\nname, recipe\n=Sum, +(6) (8) \n',
        json.dumps({"data": SITE, "status": "ok"}),
        json.dumps(SITE),
        json.dumps({"Data": [{"Name": b.name, "RECIPE": b.recipe} for b in BUTTONS]}),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_roster_is_read_however_it_was_saved(read, text, encoding):
    assert read(text, encoding) == BUTTONS


@pytest.mark.parametrize("name", ["Ωmega", "Łukasz", "龍", "Þór", "D\u2019Art", "½", "NA", "007"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_name_is_never_misread(read, name, encoding):
    writable = name.encode(encoding, "replace").decode(encoding)
    assert read(f"name,recipe\n{writable},(4)\n", encoding) == (RosterRow(writable, "(4)"),)


def test_dice_typed_with_commas_between_are_not_cut_to_the_first(read):
    buttons = read("name,recipe,note\nA,(4), (6,6), (8),(old)\nB,(4),(old)\n")
    assert buttons == (RosterRow("A", "(4),(6,6),(8)"), RosterRow("B", "(4)"))


def test_bare_dice_typed_with_commas_between_are_not_cut_to_the_first(read):
    buttons = read("name,recipe,year\nA,4,s6,X,1999\nB,4 8,1999\n")
    assert buttons == (RosterRow("A", "4,s6,X"), RosterRow("B", "4 8"))


def test_incomplete_and_repeated_rows_are_kept(read):
    buttons = read("name,recipe\nA\nA,(4)\n,(6)\n")
    assert buttons == (RosterRow("A", ""), RosterRow("A", "(4)"), RosterRow("", "(6)"))
    buttons = read('[{"buttonName": "A", "recipe": null}, 7, {"name": 7, "recipe": "(4)"}]')
    assert buttons == (RosterRow("A", ""), RosterRow("", ""), RosterRow("7", "(4)"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row"),
        ("name,dice\nA,(4)", "no header row"),
        ("name,recipe\n", "no buttons"),
        ('name,recipe\nA,(4)\nB,"(6)\nC,(8)\n', "line 3"),
        ('{"data": null, "message": "You need to login.", "status": "failed"}', "need to login"),
        ('{"data": {"gameId": 1}}', "not a Buttonweavers export"),
        ('[{"title": "Pip", "dice": "(4)"}]', "no button of its 1 is usable"),
        ("name,recipe\nA,(X;Y)\nB,\n", "no button of its 2 is usable, starting with 'A': die"),
        ('{"data": [{"buttonName": "A"', "not JSON"),
    ],
)
def test_a_bad_roster_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@given(st.sampled_from(["", "name,recipe\n", '{"data":[']), st.text('recipe,;"\n\r\0(4){}[]:'))
def test_any_text_is_read_or_refused_in_one_line(read, start, rest):
    message = "read"
    try:
        read(start + rest)
    except InputError as refusal:
        message = str(refusal)
    assert len(message.splitlines()) == 1
