"""Mistakes in sub-rules, decks and choices get their place and their cause, and limits hold."""

import pytest

from oddsbook import Budget, InputError, roll
from oddsbook.dice.mechanics.counting import count_mechanic
from oddsbook.dice.mechanics.lowering import Callee, scope
from oddsbook.dice.mechanics.lowering.calls import MAX_CALL_DEPTH
from oddsbook.dice.notation.reading import parse_mechanic, read_mechanic
from oddsbook.dice.polynomials import default_meter

OTHERS = {
    "share": Callee(parse_mechanic("a = d2\n12 / (a - n)"), {"n": 0}),
    "ping": Callee(parse_mechanic("pong() + 1")),
    "pong": Callee(parse_mechanic("ping() + 1")),
    "both": Callee(parse_mechanic("a = d2; b = d2; a, b")),
}


def refusal_of(text):
    with pytest.raises(InputError) as refusal:
        count_mechanic(read_mechanic(text, rules=OTHERS), [{}], default_meter())[0].ways()
    assert "\n" not in str(refusal.value)
    return refusal.value


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        (
            "def f(a) = 6 / a\ndef g(b) = f(b - 1)\ng(d2)",
            (1, 16),
            "by zero (in f, called at line 2, column 12) (in g, called at line 3, column 1)",
        ),
        ("def f(p) = highest(p)\nf(3d6) + f(3)", (1, 12), "in f, called at line 2, column 10"),
        ("def f(a) = a + b\nb = d6\nf(1)", (1, 16), "pass it as an argument"),
        ("def f(a) = f(a)\nf(1)", (1, 12), "f cannot call itself"),
        ("def f(a, b) = a\nf(1)", (2, 1), "as in f(a, b)"),
        ("a = f(1)\ndef f(a) = a\na", (1, 5), "before its def"),
        ("def hits(a) = a\nhit(1)", (2, 1), "did you mean hits?"),
        ("d6 + share(n = 2)", (1, 6), "in share, at its line 2, column 7: it can divide by zero"),
        ("d6 + share(m = 2)", (1, 6), "share has no parameter called m"),
        ("d6 + share(2)", (1, 6), "as in share(n = 3)"),
        ("d6 + ping()", (1, 6), "ping calls pong calls ping"),
        ("d6 + both()", (1, 6), "both has several results"),
        ("bag = deck{1, 2}\na = draw(2, bag)\na + draw(1, bag)", (3, 1), "bag when it has 0 left"),
        ("if d2 == 1 do a = 1 end\na", (2, 1), "only one branch"),
        ("a = d2\nc = choose(2..a)\nc", (2, 1), "the choice has no option"),
        ("p = d6\nk = pick(2, p)\nk", (2, 1), "the choice has no option"),
        ("c = choose(1, 2)\nrequire c == 1\nc", (2, 1), "require cannot follow a choice"),
        ("a = 0\nrepeat 2 do require d2 == 1; a = choose(1, 2) end; a", (2, 1), "share a loop"),
        ('c = choose("a", "b")\nc', (2, 1), "not a label"),
        ("c = choose(1, 2); a = d6\nc, a", (2, 1), "not several results"),
        ("play for 1\nd6", (1, 1), "no choice to make"),
        ("a = d3; {2d3 - (a)d4}kh1", (1, 17), "(a)d4 cannot be ranked among other dice"),
        ("bag = deck{1..3}; rolls(2, draw(1, bag))", (1, 19), "draw them all at once"),
        ('a = d{["x", "y"], "x"}; a == "x"', (1, 25), 'ask for count(a, "x") > 0'),
        ('a = d{"hit", "miss"}; a == "hits"', (1, 28), 'did you mean "hit"?'),
        ("a = d6; b = d6; a or b >= 5", (1, 17), "as in a >= 5"),
        ("a = d6; (a)d{3..1}", (1, 9), "the range from 3 runs backwards"),
        ('a = d2; (a)d{"x", "y"}kh1', (1, 10), "dice with labels take no modifiers"),
    ],
)
def test_a_mistake_has_its_place_and_its_cause(text, place, cause):
    refusal = refusal_of(text)
    assert refusal.place == place
    assert cause in str(refusal)


def test_a_play_that_can_go_on_for_ever_is_shown_by_a_situation():
    text = "hp = 3; while hp > 0 do c = choose(hp != 2, 1); hp = hp - c end; hp"
    assert "for ever, once hp = 2" in str(refusal_of(text))


def test_a_situation_with_no_bound_is_named_with_a_way_to_cap_it():
    text = "t = 1; while d2 == 1 do c = choose(1, 2); t = t + c end; t % 3"
    with pytest.raises(InputError, match=r"t = min\(t, "):
        roll(text, budget=Budget(seconds=0.5))


def nested_calls(depth):
    rules = [f"def f{n}x() = f{n - 1}x() + 1" for n in range(2, depth + 1)]
    return "\n".join(["def f1x() = 1", *rules, f"f{depth}x()"])


@pytest.mark.parametrize(
    ("text", "most", "mean", "limit"),
    [
        (nested_calls, MAX_CALL_DEPTH, MAX_CALL_DEPTH, "20 calls inside each other"),
        ("t = 0; for x in 1..{} do t = 1 - t end; t".format, 10_000, 0, "10,000"),
        ("rolls({}, d2)".format, 2000, 3000, "2,000"),
        ("a = d2; (a - 1) * 1000000000 * {} + 0 * a".format, 10**6, 10**15 // 2, "limit of 1,000,"),
    ],
)
def test_a_limit_can_be_reached_and_not_passed(text, most, mean, limit):
    assert roll(text(most)).mean == mean
    assert limit in str(refusal_of(text(most + 1)))


def test_calls_that_double_are_refused_once_they_are_written_out_too_far(monkeypatch):
    def doubling(depth):
        rules = [f"def f{n}x(a) = f{n - 1}x(f{n - 1}x(a))" for n in range(1, depth + 1)]
        return "\n".join(["def f0x(a) = a + 1", *rules, f"f{depth}x(0)"])

    monkeypatch.setattr(scope, "MAX_PROGRAM", 200)
    assert roll(doubling(6)).mean == 2**6
    assert "limit of 200 steps" in str(refusal_of(doubling(7)))
