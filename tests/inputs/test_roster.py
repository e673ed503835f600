import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbook.errors import InputError
from oddsbook.inputs.roster import read_roster
from oddsbook.stages.bm_buttons import Button

BUTTONS = (Button("Zoë", "(4,4) (2,6) (X,X)"), Button("=Sum", "+(6) (8)"))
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
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_roster_is_read_however_it_was_saved(read, text, encoding):
    assert read(text, encoding) == BUTTONS


@pytest.mark.parametrize("name", ["Ωmega", "Łukasz", "龍", "Þór", "D\u2019Art", "½", "NA", "007"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_name_is_never_misread(read, name, encoding):
    writable = name.encode(encoding, "replace").decode(encoding)
    assert read(f"name,recipe\n{writable},(4)\n", encoding) == (Button(writable, "(4)"),)


def test_dice_typed_with_commas_between_are_not_cut_to_the_first(read):
    buttons = read("name,recipe,note\nA,(4), (6,6), (8),(old)\nB,(4),(old)\n")
    assert buttons == (Button("A", "(4),(6,6),(8)"), Button("B", "(4)"))


def test_incomplete_and_repeated_rows_are_kept(read):
    buttons = read("name,recipe\nA\nA,(4)\n,(6)\n")
    assert buttons == (Button("A", ""), Button("A", "(4)"), Button("", "(6)"))
    assert read('{"data": [{"buttonName": "A", "recipe": null}]}') == (Button("A", ""),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row"),
        ("name,dice\nA,(4)", "no header row"),
        ("name,recipe\n", "no buttons"),
        ('name,recipe\nA,(4)\nB,"(6)\nC,(8)\n', "line 3"),
        ('{"data": null, "status": "failed"}', "not the site's export"),
        ('{"data": [{"buttonName": "A"', "not the site's export"),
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
