"""What a name is called never changes how a text is read."""

import random
import re
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.dice import notation
from oddsbook.dice.notation.grammar.scanner import DIE_WORD, KEYWORDS
from oddsbook.dice.notation.reading import parse_mechanic
from oddsbook.dice.notation.spelling import spell
from oddsbook.dice.notation.symbols import named_dice
from oddsbook.dice.notation.tree import RESERVED, Name, Place, nodes
from oddsbook.dice.questions import roll
from oddsbook.errors import InputError

DICE = named_dice({"own": {"ram": [0, 1], "t": [1, 2]}, "war": {"raid": [{"key": 1}, {"hit": 1}]}})


def known_words():
    """Every word in the grammar's patterns and short strings, so that new ones are tried too."""
    source = "".join(
        file.read_text(encoding="utf-8")
        for file in Path(notation.__file__).parent.glob("grammar/*.py")
    )
    strings = re.findall(r'r[f]?"[^"\n]*"|"[a-z]+"', source)
    words = {word for text in strings for word in re.findall("[a-z]+", text)}
    joined = "advantage disadvantage disadv exploding explode kh kl dh dl pl ph rr ro xo mi ma cf"
    run_together = "withadv andadv keepbest droplowest bestof best3of lowof roll4d6 rolld6 d20adv"
    return sorted({*words, *joined.split(), *run_together.split(), *"lhe", "ram", "rams", "raid"})


def is_reserved(word):
    return word in KEYWORDS or word in RESERVED or bool(DIE_WORD.fullmatch(word))


NAMES = [word + digits for word in known_words() for digits in ("", "1", "20")]
FREE = [name for name in NAMES if not is_reserved(name)]

# In each, A and B stand wherever a name can. Those that the text does not set are parameters.
TEXTS = [
    "A + B",
    "A > B",
    "A + 5",
    "4d6 - A + d6 -B",
    "max(d20, A, 1) + min(2d6, B)",
    "{d6, A}kh1 + (d8, B)kh1 + d{1, A: B}",
    "if d6 > 3 and A then B else d6 % A",
    "if 2 < d6 then A plus 1 else (A)d(B)",
    "A = d20; B = d20; A > B",
    "A = 4d6 drop lowest\nB = 3 < d6 and A\n4d6-A - B",
    "x_ = 4d6-A; y_ = d20 with advantage; x_ + y_ + B",
    "A = 3d6; B = 1; reroll B of A; reroll 1 + B of A; reroll A; count(A, B) + count(A, B+)",
    "A = 0; repeat d4 do A = A + B end; while A < d6 do A = A + 1 end A",
    "A = 0; for B in 1..d6 do if B in A..d6 do A = B else A = d6 end end; A",
    "x_ = 0; for A in B..1 by B do x_ = A end; for A in B do x_ = A end; x_",
    "def f_(A, B) = max(d6, A) - B\nf_(d6, B) + g_(d6, A = d6, B = A)",
    "def f_(A) do B = A; B end; f_(1)",
    "A = deck{1: B}; x_ = draw(B, A); y_ = pick(1..B, A); opponent: A = choose(d6, B); A",
    "A = d6; B = (A) raid + 2 ram; play for A; A, B",
]


def shape(tree, names):
    """The tree without its places, and with these names put back."""
    if isinstance(tree, str):
        return names.get(tree, tree)
    if not isinstance(tree, tuple) or type(tree).__name__ in ("ListedDie", "Keeping", "Clamping"):
        return tree
    parts = [part for part in tree if not isinstance(part, Place)]
    if type(tree).__name__ in ("SymbolDice", "Call", "Extreme", "Logic"):  # no name of a value
        return type(tree), *(p if isinstance(p, str) else shape(p, names) for p in parts)
    return type(tree), *(shape(part, names) for part in parts)


def read_with(text, a, b, is_given=True):
    typed = re.sub("[AB]", lambda found: a if found[0] == "A" else b, text)
    return shape(parse_mechanic(typed, DICE, [a, b] * is_given), {a: "A", b: "B"})


@pytest.mark.parametrize("text", TEXTS)
def test_no_word_of_the_grammar_changes_a_reading_as_a_name(text):
    plain = read_with(text, "a_", "b_")
    names = FREE[::3] + FREE[1::3]
    random.Random(text).shuffle(names)
    for pair in pairwise([*names, names[0]]):  # so each is A once, and B once
        assert read_with(text, *pair) == plain, pair


def test_nor_do_names_with_longer_numbers():
    draw, plain = random.Random(0), {text: read_with(text, "a_", "b_") for text in TEXTS}
    for text in draw.choices(TEXTS, k=400):
        assert read_with(text, *(pair := draw.sample(FREE, 2))) == plain[text], (text, pair)


def test_a_name_that_the_text_sets_needs_no_value_to_be_known():
    text = "A = d20; B = max(d6, A); 4d6-A > B"
    plain = read_with(text, "a_", "b_")
    for name in FREE:
        assert read_with(text, name, "b_", False) == plain, name


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(FREE), min_size=2, max_size=2, unique=True))
def test_renaming_never_changes_an_answer(names):
    text = "{0} = d20; {1} = max(d20, {0}, 1); {1} > {0}".format(*names)
    assert roll(text).chance(1) == Fraction(19, 40)


@pytest.mark.parametrize(
    ("text", "values", "mean"),
    [
        ("roll1 = d20; roll2 = d20; roll1 > roll2", {}, "19/40"),
        ("max(d20, adv, 1) + adv", {"adv": 15}, "123/4"),
        ("p = 5d6; count(p, {5,6}) >= 3", {}, "17/81"),
        ("p = 5d6; count(p, 5..6) + count(p, 5+)", {}, "10/3"),
        ("a = d20; a in 19..20", {}, "1/10"),
        ("count(rolls(3, d20+1), >= 20)", {}, "3/10"),
        ("p = (n)d6, reroll 1s and 6s once; count(p, 6)", {"n": 4}, "2/9"),
    ],
)
def test_what_looks_like_something_else_has_its_right_mean(text, values, mean):
    assert roll(text, values=values).mean == Fraction(mean)


@pytest.mark.parametrize("name", sorted(filter(is_reserved, NAMES)))
def test_a_reserved_word_is_refused_as_a_name(name):
    with pytest.raises(InputError, match="cannot be a name"):
        parse_mechanic(
            f"a = 1; {name} = 2; a" if not DIE_WORD.fullmatch(name) else f"def f({name}) = 1; f(1)"
        )


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("roll1 > roll2", ["roll1", "roll2"]),
        ("max(d20, adv, 1)", ["adv"]),
        ("d6 > 3 and exploding", ["exploding"]),
        ("advantage + advantage", ["advantage", "advantage"]),
        ("4d6-l + l", ["l", "l"]),
        ("a = 4d6 - l; a", ["l", "a"]),
        ("lowof + 1", ["lowof"]),
    ],
)
def test_a_parameter_is_found_before_it_has_a_value(text, names):
    assert [n.text for n in nodes(parse_mechanic(text)) if isinstance(n, Name)] == names


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("a = d20 with advantage; a", "a = 2d20kh1; a"),
        ("adv = 1; a = d20, adv; a + adv", "adv = 1; a = 2d20kh1; a + adv"),
        ("best = 1; best + (best 2 of 3d6)", "best = 1; best + 3d6kh2"),
        ("keep = 1; max(4d6, keep 3, keep)", "keep = 1; max(4d6kh3,keep)"),
        ("a = 4d6-L; roll 2d6 + a", "a = 4d6dl1; 2d6 + a"),
        ("raid = 2 raid; ram = 1; raid + (ram) ram", "raid = 2 raid; ram = 1; raid + (ram) ram"),
        ("def rolls(n) = n; rolls(2)", "def rolls(n) = n; rolls(2)"),
        ("def pick(n) = n; a = pick(2); a", "def pick(n) = n; a = pick(2); a"),
        ("def round(n) = n; round(5/2)", "def round(n) = n; round(5/2)"),
        ("def roll(n) = n; roll(2)", "def roll(n) = n; roll(2)"),
    ],
)
def test_phrases_and_dice_stand_beside_names_that_are_spelled_alike(typed, plain):
    assert spell(parse_mechanic(typed, DICE)) == plain
