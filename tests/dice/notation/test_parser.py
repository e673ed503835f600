"""The tree that a text is read as. Nothing here is counted."""

import random
from operator import add, floordiv, mod, mul, sub

import pytest

from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.parameters import fit_values
from oddsbook.dice.notation.reading import parse_mechanic, read_mechanic
from oddsbook.dice.notation.spelling import spell
from oddsbook.dice.notation.tree import PlacedError
from oddsbook.errors import InputError

HERE = t.Place(0, 0)
a, b, p = (t.Name(text, HERE) for text in "abp")
d6 = t.Dice(None, 6)


def typed(tree):
    """With the type of each node, which == on tuples passes over, and without places."""
    if isinstance(tree, tuple):
        return type(tree), *(typed(part) for part in tree if not isinstance(part, t.Place))
    return tree


def faces(*entries):
    return t.Faces(tuple(t.Face(*one) if type(one) is tuple else t.Face(one) for one in entries))


def call(name, *arguments):
    return t.Call(name, arguments, HERE)


def sets(name, value):
    return t.Assignment(name, value, HERE)


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("a in {5, 6}", t.Membership(a, faces(5, 6))),
        ("a + 1 in 19..b", t.Membership(t.Sum((("+", a), ("+", 1))), faces((19, b)))),
        ("a not in {1}", t.Logic("not", (t.Membership(a, faces(1)),))),
        ("count(p, {5,6})", call("count", p, faces(5, 6))),
        ("count(p, == {5,6})", call("count", p, faces(5, 6))),
        ("only(p, 3..6)", call("only", p, faces((3, 6)))),
        ("count(p, 4+)", call("count", p, t.FaceTest(">=", 4))),
        (
            "count(p, {a,b}kh1)",
            call("count", p, t.FaceTest("=", t.Group((a, b), (t.Keeping("kh", 1),)))),
        ),
        ("rolls(6, d6)", call("rolls", 6, d6)),
        ("draw(2, p)", call("draw", 2, p)),
        ("draw(2, deck{1})", call("draw", 2, faces(1))),
        ("{}", t.Group((), ())),
        ("deck{0: 6, 1..3}", t.Deck(faces((0, None, 6), (1, 3)))),
        (
            'd{["x", "x"]: 2, []}',
            t.Dice(None, faces((t.Symbols(("x", "x")), None, 2), t.Symbols(()))),
        ),
        ("f(d6, a == 1, b = 2)", t.RuleCall("f", (d6, t.Comparison(a, "=", 1)), (("b", 2),), HERE)),
        ("a == (5/6)", t.Comparison(a, "=", t.Product((("*", 5), ("/", 6))))),
        ("2d[[d6]]", t.Dice(2, d6)),
        ("(19-20) == a", t.Comparison(t.Sum((("+", 19), ("-", 20))), "=", a)),
        ("(19-20) <= a", t.Comparison(t.Sum((("+", 19), ("-", 20))), "<=", a)),
        ("a == (19-20)", t.Comparison(a, "=", t.Sum((("+", 19), ("-", 20))))),
    ],
)
def test_an_expression_has_its_tree_and_reads_back(text, tree):
    assert typed(parse_mechanic(text).result) == typed(tree)
    assert typed(parse_mechanic(spell(tree)).result) == typed(tree)


ONE, TWO = sets("a", 1), sets("a", 2)
INNER = t.If(b, (TWO,), (), HERE)


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("if p do a = 1 end", t.If(p, (ONE,), (), HERE)),
        ("if p do\n a = 1\nelse if b do\n a = 2\nend", t.If(p, (ONE,), (INNER,), HERE)),
        (
            "if p do a = 1 else\n if b do a = 2 end\n a = 1\nend",
            t.If(p, (ONE,), (INNER, ONE), HERE),
        ),
        (
            "if p do a = if b then 1 else 2 else a = 2 end",
            t.If(p, (sets("a", t.Conditional(b, 1, 2)),), (TWO,), HERE),
        ),
        ("for x in 10..b by -1 do a = 1 end", t.For("x", t.Range(10, b, -1), (ONE,), HERE)),
        ("for x in {5, 2} do a = 1 end", t.For("x", faces(5, 2), (ONE,), HERE)),
        ("for x in p do a = 1 end", t.For("x", p, (ONE,), HERE)),
        ("def f() = d6", t.Definition("f", (), (), d6, HERE)),
        (
            "def f(b, p) do\n a = 1\n if b then a else p\nend",
            t.Definition("f", ("b", "p"), (ONE,), t.Conditional(b, a, p), HERE),
        ),
        ('a = choose("x", 0..b)', t.Choose("a", faces(t.Label("x"), (0, b)), HERE)),
        ("a = pick(2, p)", t.Pick("a", 2, 2, p, HERE)),
        ("a = pick(1..b, p)", t.Pick("a", 1, b, p, HERE)),
        ("opponent: reroll 1 of p", t.Opponent(t.Reroll("p", 1, HERE), HERE)),
        ("play for -a", t.PlayFor(t.Sum((("-", a),)), HERE)),
    ],
)
def test_a_statement_has_its_tree_and_reads_back(text, statement):
    tree = t.Mechanic((statement,), t.Results((a, b)), HERE)
    assert typed(parse_mechanic(f"{text}\na, b")[:2]) == typed(tree[:2])
    assert typed(parse_mechanic(spell(tree))[:2]) == typed(tree[:2])


OPERATORS = {"+": add, "-": sub, "*": mul, "/": floordiv, "%": mod}


def evaluated(tree, values):
    def of(part):
        return evaluated(part, values)

    match tree:
        case t.Name(name):
            return values[name]
        case t.Sum(parts) | t.Product(parts):
            number = int(isinstance(tree, t.Product))
            for sign, part in parts:
                number = OPERATORS[sign](number, of(part))
            return number
        case t.Comparison(left, sign, right):
            return t.COMPARISONS[sign](of(left), of(right))
        case t.Membership(value, listed):
            return of(value) in [of(face.first) for face in listed.entries]
        case t.Logic(word, operands):
            return {"and": all, "or": any, "not": lambda one: not all(one)}[word](map(of, operands))
    return tree


FACTORS = ["a", "b", "-a", "2", "7", "-3", "(a - b)", "(a < b)", "(not a)"]


def any_expression(draw):
    def joined(part, signs, most):
        more = (f" {draw.choice(signs)} {part()}" for _ in range(draw.randint(0, most)))
        return part() + "".join(more)

    def a_sum():
        return joined(lambda: draw.choice(FACTORS), "+-*/%", 3)

    def a_test():
        tests = joined(a_sum, ["==", "!=", "<", ">="], 2), f"{a_sum()} in {{2, a}}"
        return draw.choice(["", "not "]) + draw.choice(tests)

    return draw.choice([a_sum(), joined(a_test, ["and", "or"], 2)])


def test_operators_bind_as_they_do_in_python():
    draw = random.Random(0)
    for _ in range(300):
        text, values = any_expression(draw), {"a": draw.randint(-4, 4), "b": draw.randint(1, 9)}
        try:
            expected = eval(text.replace("/", "//"), {}, values)
            result = evaluated(parse_mechanic(text).result, values)
        except (ZeroDivisionError, InputError):
            continue
        is_logic = " and " in text or " or " in text  # where Python gives one of the operands
        assert result == (bool(expected) if is_logic else expected), (text, values)


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("a = d20; a == 19-20", 1, 12, "write a in 19..20"),
        ("a = d20; a != 1 - 2", 1, 12, "write a not in 1..2"),
        ("a = d20; a >= 19-20", 1, 12, "write a in 19..20"),
        ("a = d20; if a < 2-3 then 1 else 0", 1, 15, "write a in 2..3"),
        ("a = d20; 19-20 == a", 1, 10, "write a in 19..20"),
        (r'if d2==1 then "say \"hi\"" else "b"', 1, 22, "cannot hold a double quote"),
        (r'a = "\"hi, you!\""; a', 1, 8, "cannot hold a double quote"),
        ("a = d20; 19-20 <= a", 1, 10, "write a in 19..20"),
        ("a = d20; if 1-2 > a then 1 else 0", 1, 13, "write a in 1..2"),
        ("a = d20; 1-2 <= a <= 20", 1, 10, "write a in 1..2"),
        ("a = d6; {5, 6} <= a", 1, 9, "write a in {5,6}"),
        ("a = d20; if 1-2 != a then 1 else 0", 1, 13, "write a not in 1..2"),
        ("a = d6; {5, 6} == a", 1, 9, "write a in {5,6}"),
        ("a = d6; 5/6 == a", 1, 9, "a in {5, 6}"),
        ("a = d6; 5 or 6 == a", 1, 14, "a in {5, 6}"),
        ("a = d20; a in 19-20", 1, 15, "write 19..20"),
        ("a = d6; a == {5, 6}", 1, 11, "write a in {5,6}"),
        ("a = d6; a >= {5, 6}", 1, 11, "braces add their numbers up"),
        ("a = d6; a != 1 and 2", 1, 20, "as in a not in {5, 6}"),
        ("count(5d6, 5-6)", 1, 12, "write 5..6"),
        ("count(5d6, != {5, 6})", 1, 15, "with no sign before"),
        ("count(5d6, 5 or 6)", 1, 14, "count(p, {1, 6})"),
        ("p = 5d6; 6 in p", 1, 12, "as in count(p, 6) > 0"),
        ("count(3d(d20+1), >= 20)", 1, 7, "as in sides = d20+1; 3d(sides)"),
        ("d(d6)", 1, 1, "as in rolls(3, d20+1)"),
        ("2d{d6}", 1, 1, "as in a = d6; 2d{0, a}"),
        ("2d{0, d6}", 1, 1, "rolls(2, d{0, d6})"),
        ("a = 1\nb = 2\nc = max(a, b\ne = c\ne", 3, 8, "this ( is never closed"),
        ("a = d{1, (2)\na", 1, 6, "this { is never closed"),
        ("kills = 0\nif hp <= 0 then kills = kills + 1\nkills", 2, 17, "do by statements"),
        ("if hp <= 0 then kills = kills + 1", 1, 17, "do by statements"),
        ("a = 0; if d6 > 3 then reroll p; a", 1, 23, "do by statements"),
        ("a = 0; if a do 1 else 2 end", 1, 16, "if ... then ... else"),
        ("a = 0\nif a do\n a = 1\nelif b do\n a = 2\nend\na", 4, 1, "write else if"),
        ("a = 0\nif a > 0:\n a = 1\na", 2, 9, "with no colon"),
        ("a = 0\nif a do\n a = 1\na", 2, 1, "this if has no end"),
        ("for x in 1-6 do a = x end; a", 1, 10, "write 1..6"),
        ("for x in 1 to 6 do a = x end; a", 1, 12, "two dots"),
        ("for x in range(6) do a = x end; a", 1, 10, "two dots"),
        ("a = 0; for x = 1, 6 do a = x end; a", 1, 12, "as in for x in 1..6"),
        ("def f = d6; f", 1, 5, "as in def hit(n)"),
        ("def f(x) do\n return x\nend\nf(1)", 2, 9, "no word before it"),
        ("def f(x) do a = x end; f(1)", 1, 19, "must be its result"),
        ("def f(x, X) = x; f(1)", 1, 10, "case does not matter"),
        ("def f(x, x) = x; f(1)", 1, 1, "the same name"),
        ("def f() = 1; def f() = 2; f()", 1, 14, "already a def"),
        ("repeat 2 do def f() = 1 end; 1", 1, 13, "inside a block"),
        ("f(a = 1, 2)", 1, 10, "come after"),
        ("f(a = 1, A = 2)", 1, 10, "given twice"),
        ("a = 1 + choose(1, 2); a", 1, 9, "whole right side"),
        ("a = choose(1, 2) + 1; a", 1, 5, "whole right side"),
        ("a = pick(2, 5d6); a", 1, 1, "the name of a pool"),
        ("opponent:\n a = choose(1, 2)\n b = choose(1, 2)\na", 1, 10, "one statement"),
        ("play for a; a = d6; a", 1, 1, "just before the result"),
        ("a = d6; a, a + 1", 1, 12, "each of several results is a name"),
        ("a = d6; a, a", 1, 12, "twice"),
        ("a = legend b = 2; a", 1, 12, "new line"),
        ("b = deck(1, 2); b", 1, 5, "in braces"),
        ("b = {1: 3, 2}; b", 1, 7, "deck{0: 2, 1}"),
        ("a in [5, 6]", 1, 6, "in braces"),
        ("a = d6; a == 5/6", 1, 14, "a in {5, 6}"),
        ("count(5d6, 5/6)", 1, 12, "count(p, {5, 6})"),
        ("a = d6; a == (1 or 2)", 1, 14, "a in {1, 2}"),
        ("a = d6; a in {5 or 6}", 1, 15, "a in {5, 6}"),
        ("a = d6; a in (5, 6)", 1, 11, "in braces or a range"),
        ("t = 0; u = 0; if d6 > 3 do t = 1 and u = 2 end; t", 1, 38, "joined by ;"),
        ("a = choose({1, 2}); a", 1, 1, "one option"),
        ("p = 3d6; a = choose(p); a", 1, 10, "pick(1, p)"),
        ("p = 5d6; reroll {1, 2} of p; p", 1, 10, "reroll 1 of p"),
        ("p = 5d6; reroll lowest(p) of p; p", 1, 10, "reroll 1 of p"),
        ("a = 0; if a do a = 1 else do a = 2 end; a", 1, 27, "else needs none"),
        ("d{[hit], []}", 1, 4, "in quotes"),
    ],
)
def test_a_mistake_is_told_with_its_place_and_what_to_write(text, line, column, cause):
    with pytest.raises(PlacedError) as caught:
        parse_mechanic(text)
    assert cause in caught.value.why
    assert caught.value.place == (line, column)


def test_a_bare_word_in_a_deck_is_told_that_it_lacks_quotes():
    with pytest.raises(InputError, match='a label needs quotes, as in "tomb"'):
        fit_values(read_mechanic("count(draw(8, {tomb: 4, other: 9}), tomb)"), {})


def test_a_sub_rule_without_its_brackets_is_no_parameter():
    with pytest.raises(InputError, match=r"call it as in hit\(\)"):
        fit_values(read_mechanic("def hit() = d6; hit + 1"), {})


RULE = """def turn(score, n) do
  p = (n)d{["a", "a"], []: 2}; bag = deck{1..3: 2}; kept = {}
  for x in 3..1 by -1 do if x in {1, 2} do kept = pick(1..x, bag) else if x do
    opponent: x = choose("a", 0..2) end end
  count(rolls(2, d6) + draw(1, bag), 4+) + score
end
a = turn(1, n = 2); b = a not in 1..2
play for -a
a, b"""
PIECES = [
    *'(){}[],:;=+-"\n',
    "..",
    " in ",
    " do ",
    " end ",
    " else ",
    " if ",
    "def ",
    "for ",
    " d6",
]


def test_a_mangled_rule_is_refused_in_one_line_or_reads_back_the_same():
    draw = random.Random(0)
    for edits in [0, *draw.choices([1, 2], k=400)]:
        text = RULE
        for _ in range(edits):
            at, piece = draw.randint(0, len(RULE)), draw.choice(["", *PIECES])
            text = text[:at] + piece + text[at + draw.randint(0, 9) :]
        try:
            mechanic = parse_mechanic(text)
        except InputError as error:
            assert edits
            assert str(error).isprintable(), text  # noqa: PT017
        else:
            assert spell(parse_mechanic(spell(mechanic))) == spell(mechanic), text
