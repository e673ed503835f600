"""How the text of a mechanic is read, and what is refused before anything is counted."""

import json
import random
from pathlib import Path

import pytest

from oddsbook import roll
from oddsbook.dice.notation.parameters import MissingValueError, fit_values
from oddsbook.dice.notation.reading import read_mechanic
from oddsbook.dice.notation.spelling import say, spell
from oddsbook.dice.notation.symbols import named_dice
from oddsbook.dice.notation.tree import PlacedError
from oddsbook.errors import InputError

CASES = (Path(__file__).parents[2] / "cases" / "mechanics.jsonl").read_text(encoding="utf-8")
TEXTS = sorted({json.loads(line)["roll"] for line in CASES.splitlines()})


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("a = d6\r\n\r\nx = 3 # a note; with more\r\n-a\r\n", "a = d6; x = 3; -a"),
        ("a = 4d6\nd8 + a", "a = 4d6; d8 + a"),
        ("a = d6\n  + d8 -\n 1\nmax(a,\n 3);", "a = d6+d8-1; max(a,3)"),
        ("a = d6\nif a = 6\nthen\n1\nelse\n0", "a = d6; if a == 6 then 1 else 0"),
        ("a = 0\nREPEAT 2\nDO\na = a + d6\nEND a", "a = 0; repeat 2 do a = a + d6 end; a"),
        ("not a or b and c == 1 + 2 % e", "not a or (b and c == 1+2%e)"),
        ("not (a or b) and (c or e)", "not (a or b) and (c or e)"),
        ("a = d6; 1 <= a <= 3", "a = d6; 1 <= a and a <= 3"),
        ("AC = 3; d20 + 1 ≥ ac", "AC = 3; d20+1 >= AC"),
        ("if d6 > 3 then “a # b; C” else 0", 'if (d6) > 3 then "a # b; C" else 0'),
        ("(n)d(sides)ro<=(r)kh(k)cs>=(t + 1)", "(n)d(sides)ro<=(r)kh(k)cs>=(t + 1)"),
        ("p = 5d6; reroll best of p; reroll p; p", "p = 5d6; reroll (best) of p; reroll p; p"),
        ("p = 4d6, reroll 1s once, drop the lowest; p", "p = 4d6ro1dl1; p"),
        ('"weak\N{NO-BREAK SPACE}hit"', '"weak hit"'),
        ("größe = d6; größe", "größe = d6; größe"),
        ("a = d20\n  - d4\na >= 10", "a = d20-d4; a >= 10"),
        ("if d6 == 6 then „hit“ else 0", 'if d6 == 6 then "hit" else 0'),
        ("max(1, n)d6kh1", "(max(1,n))d6kh1"),
        ("ceil(if n then d6/2 else 1)", "if n then (d6+1)/2 else 1"),
        ("highest(4d6, d3) + lowest(2d6, d2)", "highest(4d6, d3) + lowest(2d6, d2)"),
        ("p = 3d6; p = 1; p + 2d8, drop the lowest", "p = 3d6; p = 1; p + 2d8dl1"),
        ("p = 3d6; p + (best 1 of 2d8)", "p = 3d6; p + 2d8kh1"),
        # Names that look like dice, modifiers or words.
        ("d = d6; d % 2", "d = d6; d%2"),
        ("d20_roll = d20; dfs = 1; d20_roll + dfs", "d20_roll = d20; dfs = 1; d20_roll + dfs"),
        ("roll = d6; round = 1; roll + round", "roll = d6; round = 1; roll + round"),
        ("h = d6; 4d6 - h - l_2", "h = d6; 4d6 - (h) - l_2"),
        ("max(d6, keep, dropped, top_off)", "max(d6,keep,dropped,top_off)"),
        ("if 3 < d20 and advantage then keep else 0", "if 3 < d20 and advantage then keep else 0"),
        # Comparisons with a total.
        ("d20>=15", "d20 >= 15"),
        ("d20>dc", "d20 > dc"),
        ("3d6<=skill", "3d6 <= skill"),
        ("(10d6) >= 35", "(10d6) >= 35"),
        ("if d6x >= 4 or d6! != 3 then 1 else 0", "if (d6!) >= 4 or d6! != 3 then 1 else 0"),
        ("2d6 > 2d6", "2d6 > 2d6"),
        ("hit = 2d6>=7; hit", "hit = (2d6) >= 7; hit"),
        ("hit = 2d10 >= 8; hit", "hit = (2d10) >= 8; hit"),
        ("if 2d10>=8 then 5+2d20kh1>=15 else 0", "if (2d10) >= 8 then 5+2d20kh1 >= 15 else 0"),
        ("a = d6 != 3; a", "a = d6 != 3; a"),
        ("if d6!=3 or d6!>=4 then 1 else 0", "if d6 != 3 or (d6!) >= 4 then 1 else 0"),
    ],
)
def test_a_mechanic_is_read_as_its_plain_form(typed, plain):
    assert spell(read_mechanic(typed)) == plain == spell(read_mechanic(plain))


def test_dice_of_ones_own_stand_beside_names_that_start_alike():
    dice = named_dice({"own": {"t": [0, 1], "luck": [0, 5]}})
    mechanic = read_mechanic("lucky = 2 lucks; if lucky > 2 then t else target", dice)
    assert spell(mechanic) == "lucky = 2 luck; if lucky > 2 then t else target"
    assert mechanic.parameters == ("target",)


@pytest.mark.parametrize(
    ("text", "gives"),
    [
        ("d20 + 5 >= ac", "condition"),
        ("won = 0; repeat 3 do won = won or d6 == 6 end; won", "condition"),
        ("a = d20; if a == 20 then 1 else a + 5 >= ac", "condition"),
        ("a = d6 > 3; b = a; repeat 3 do a = b; b = d6 end; a", "number"),
        ("if d6 > 3 then 1 else 0", "number"),
        ("(d6 > 3) + (d6 > 3)", "number"),
        ('a = d{1, "skull"}; if a == "skull" then 0 else a', "number"),
        ('a = 0; repeat 2 do a = d{"x", 1} end; a', "label"),
        ('draw(1, {"ace": 4, "other": 48})', "label"),
    ],
)
def test_what_a_mechanic_gives_is_known_before_it_is_counted(text, gives):
    assert read_mechanic(text).gives == gives


def test_parameters_and_labels_come_in_the_order_in_which_they_are_written():
    mechanic = read_mechanic('a = (n)d6 + bonus; if a > n then "b" else if z then "a" else "b"')
    assert (mechanic.parameters, mechanic.labels) == (("n", "bonus", "z"), ("b", "a"))


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("a = d6\nif a > 3 then 1", 2, 1, "this if has no else"),
        ("a = d6\nif a > 3 1 else 0", 2, 10, "side by side"),
        ("a = d6\nif a else 0", 2, 6, "expected then"),
        ("t = 0\nrepeat 3 do\n  t = t + d6\nt", 2, 1, "this repeat has no end"),
        ("t = 0\nwhile t < 3\n  t = t + d6\nend\nt", 2, 12, "expected do"),
        ("t = 0\nrepeat 3 do\n  t += d6\nend\nt", 3, 3, "t = t + 1"),
        ("t = 0; repeat 3 do t = t + 1 end", 1, 33, "the last statement is the result"),
        ("a = d6; a = 6", 1, 9, "to compare, write =="),
        ("a = d6; a + 1; a", 1, 9, "only the last statement is the result"),
        ("a = d6; if a > 3 then b = 1 else b = 2", 1, 23, "as in if a > 3 do b = 1 end"),
        ('a = d6\n1 + "hit"', 2, 5, '"hit" is a label, and a number is needed'),
        ('a = d{"x", "y"}\na > 1', 2, 1, "has labels for faces|is a label"),
        ('3d{"hit", "miss"}', 1, 4, "labels have no total"),
        ('p = 3d{"hit", "miss"}; count(p, "hti")', 1, 33, 'did you mean "hit"'),
        ('highest(3d{"hit", "miss"})', 1, 1, "labels have none"),
        ('a = "hit; a', 1, 5, "no closing"),
        ("a = 3d6 + 1\nb = highest(a); b", 2, 5, "a is a number"),
        ("count(3d6cs>=4, 1)", 1, 1, "takes a pool"),
        ("1 + wins(3d6)", 1, 5, "wins takes two pools"),
        ("hihgest(3d6)", 1, 1, "did you mean highest"),
        ("count = 3; count", 1, 1, "count is a function"),
        ("a = 1; d6 = 3; a", 1, 8, "d6 is a die"),
        ("hp = HP; HP = 3; hp", 1, 10, "case does not matter"),
        ("repeat 3 do a = d6 end; a", 1, 25, "gone after each pass"),
        ("hp = hp - d6; hp", 1, 6, "used before line 1 sets it"),
        ("a = d6 + 1; reroll a; a", 1, 13, "not a pool"),
        ("p = 2d6; reroll p; require p > 3; p", 1, 20, "cannot follow a choice"),
        ("1 <= d6 <= 3", 1, 9, "used twice"),
        ("a = d6; a == 5 or 6", 1, 19, "as in a in .5, 6."),
        ("a = d6; a > 1 && a < 4", 1, 15, "the word and"),
        ("hits = 10d6>=5; hits", 1, 8, "to count, write 10d6cs>=5"),
        ("a = 1\nb = 4d6k3\na + b", 2, 8, "as in 4d6kh3$"),
        ("a = 1\nb = 3d6kh4\na + b", 2, 1, "more dice than the 3 rolled"),
        ("hits = 5d10>=8; hits", 1, 8, "to count, write 5d10cs>=8"),
        ("5d10>=tn", 1, 1, r"write 5d10cs>=\(tn\); to test, write 5d10 >= tn"),
        ("n = 5; (n)d6>4", 1, 8, "counts successes on Roll20"),
        ("a = d6; a == 6 or 1", 1, 19, "a whole condition"),
        ("a = d6; b = d6; a or b >= 5", 1, 17, "of its own, as in a >= 5"),
        ("lowest(d20, d20)", 1, 1, "use min"),
        ("a = 2d6; b = 2d8; highest(a, b)", 1, 19, "use max"),
        ("half = d6/2; ceil(half)", 1, 14, "half is whole already"),
        ("p = 3d6; p + 2d8, drop the lowest", 1, 33, "p is a name"),
        ("p = 3d6; q = p; best 2 of 2d8 + q", 1, 33, "q is a name"),
        ("p = 4d6; best 3 of p", 1, 20, "as in highest"),
        ("d1 = d6\nd2 = d6\nd1 + d2", 1, 1, "d1 is a die"),
        ("df = 3; df + 1", 1, 1, "df is a die"),
        ("p = 5d6; count(p >= 5)", 1, 10, "a comma comes before the test"),
        ("if d6 is 6 then 1 else 0", 1, 7, "expected then"),
        ("t = 0; repeat 3 times do t = 1 end; t", 1, 17, "expected do"),
        ("if n then 1 elseif m then 2 else 0", 1, 13, "write else if"),
        ("let a = d6; a", 1, 5, "no word before it"),
        ("a = d6; return a", 1, 16, "no word before it"),
        ("n d6", 1, 3, r"as in \(n\)d6"),
        ("a = 2d6 fire; a", 1, 9, "fire is no modifier"),
    ],
)
def test_a_mistake_is_told_with_its_place_and_its_cause(text, line, column, cause):
    with pytest.raises(PlacedError, match=cause.replace(" + ", r" \+ ")) as caught:
        read_mechanic(text)
    assert caught.value.place == (line, column)
    assert str(caught.value).startswith(f"line {line}, column {column}: ")


@pytest.mark.parametrize(
    ("text", "most", "limit"),
    [
        (lambda n: "a = 1;" * n + "a", 500, "500 statements"),
        (lambda n: "if a then 1" + " else if a then 1" * n + " else 0", 100, "100 else ifs"),
        (lambda n: "if a do b = 1" + " else if a do b = 1" * n + " end; a", 100, "100 else ifs"),
        (lambda n: "d{1: " + "9" * n + ", 2}", 1000, "1,000 digits"),
        (lambda n: "a = 0;" + "repeat 1 do " * n + "a = 1" + " end" * n + ";a", 20, "20 brackets"),
        (lambda n: "not " * n + "a", 20, "20 brackets"),
        (lambda n: "a" * n, 60, "60 characters"),
        (lambda n: f'"{"a" * n}"', 100, "100 characters"),
    ],
)
def test_limits_hold_from_both_sides(text, most, limit):
    assert spell(read_mechanic(text(most)))
    with pytest.raises(InputError, match=limit):
        read_mechanic(text(most + 1))


def test_values_are_matched_with_parameters_in_any_case():
    text = "d20 + bonus >= AC"
    assert roll(text, values={"ac": 15, "Bonus": 2}) == roll("d20 + 2 >= 15")


@pytest.mark.parametrize(
    ("text", "values", "cause"),
    [
        ("attack = d20\natack + n", {}, "line 2, column 1: atack .* did you mean attack"),
        ("d20 + bonus", {"bonsu": 1}, "line 1, column 7: bonus .* a value was given for bonsu"),
        ("nd6", {"n": 1}, r"\(n\)d6"),
    ],
)
def test_a_parameter_without_a_value_is_refused(text, values, cause):
    mechanic = read_mechanic(text)
    with pytest.raises(MissingValueError, match=cause) as caught:
        fit_values(mechanic, values)
    assert caught.value.missing == mechanic.parameters


@pytest.mark.parametrize(
    ("values", "cause"),
    [({"m": 1}, "no parameter called 'm'"), ({"a": 1}, "sets a itself"), ({"N": 1}, "two values")],
)
def test_a_value_that_would_be_passed_over_is_refused(values, cause):
    with pytest.raises(InputError, match=cause):
        fit_values(read_mechanic("a = (n)d6; a"), {"n": 2} | values)


PIECES = [
    *'adn16()[]{},.:;=<>!+-*/%"# \n\r\t\N{PILCROW SIGN}İ≤é',
    *[" if ", " then ", " else ", " and ", " or ", " not ", " do ", " end ", " of ", "d6", "kh"],
    *["repeat ", "while ", "require ", "reroll ", "count(", "draw(", "floor(", "..", '"hit"'],
]


def mangled(draw):
    text = draw.choice(TEXTS)
    for _ in range(draw.randint(0, 3)):
        at, cut = draw.randint(0, len(text)), draw.choice([0, 0, 1, 2, 9, 999])
        text = text[:at] + draw.choice(["", *PIECES]) + text[at + cut :]
    return text


def test_mangled_text_is_refused_in_one_line_or_reads_back_the_same():
    draw = random.Random(0)
    jumbles = ["".join(draw.choices(PIECES, k=draw.randint(0, 12))) for _ in range(300)]
    for text in jumbles + [mangled(draw) for _ in range(300)]:
        try:
            mechanic = read_mechanic(text)
        except InputError as error:
            assert str(error).isprintable(), text  # noqa: PT017
        else:
            assert say(mechanic).isprintable(), text
            assert spell(read_mechanic(spell(mechanic))) == spell(mechanic), text
