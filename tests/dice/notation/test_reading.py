import random
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.dice.budget import STEPS_PER_SECOND, Budget, Meter
from oddsbook.dice.notation.counting import count_ways
from oddsbook.dice.notation.reading import ThresholdError, read_mechanic
from oddsbook.dice.notation.spelling import say, spell
from oddsbook.dice.pools import keeping
from oddsbook.dice.questions import roll
from oddsbook.errors import InputError, TooLargeError


def refusal(text):
    with pytest.raises(InputError) as caught:
        roll(text)
    return str(caught.value)


SPELLINGS = {
    " 4 D6 RO1 kH 3 ": "4d6ro1kh3",
    "4d6d1": "4d6dl1",
    "4d6 d1": "4d6dl1",
    "4d6pl1": "4d6dl1",
    "4d6-L": "4d6dl1",
    "4d6-H+1": "4d6dh1+1",
    "2d20kh": "2d20kh1",
    "8d6mi2": "8d6min2",
    "3d6x": "3d6!",
    "3d6!5": "3d6e5",
    "d%": "d100",
    "4df": "4dF",
    "(2d6, d8)kh1": "{2d6,d8}kh1",
    "floor(8d6/2)": "8d6/2",
    "/roll 4d6kh3": "4d6kh3",
    "/r [[4d6kh3]] # strength": "4d6kh3",
    "1d8[slashing] + 2d6 [fire]": "1d8+2d6",
    "3d6+-1": "3d6+-1",
    "3d6+2\N{MINUS SIGN}3": "3d6+2-3",
    "2d6 \N{MULTIPLICATION SIGN} 10": "2d6*10",
    "2d6ro≤2": "2d6ro<=2",
    "4d6rr=1": "4d6rr1",
    "4d6, drop the lowest": "4d6dl1",
    "4d6 keep highest 3": "4d6kh3",
    "5d6 drop 2": "5d6dl2",
    "4d6 keep 3": "4d6kh3",
    "4d6 and keep the best three": "4d6kh3",
    "5d6 drop the 2 lowest dice": "5d6dl2",
    "4d6 drop highest + 1": "4d6dh1+1",
    "4d6 drop lowest * 2": "4d6dl1*2",
    "4d6, re-roll 1's once, drop lowest": "4d6ro1dl1",
    "4d6 reroll ones once kh3": "4d6ro1kh3",
    "2d6, reroll 1s and 2s once": "2d6ro<=2",
    "4d6, reroll 1s and 6s once": "4d6ro{1,6}",
    "4d6 reroll ones, twos or 6s until gone, keep 3": "4d6rr{1,2,6}kh3",
    "2d{0..3}, reroll 1s and 2s once": "2d{0..3}ro{1,2}",
    "2d[[1d6]]": "2d[[1d6]]",
    "roll4d6": "4d6",
    "4d6 - L": "4d6dl1",
    "(d20, advantage) + 5": "2d20kh1+5",
    "max(4d6, drop the lowest, d20, with advantage)": "max(4d6dl1,2d20kh1)",
    "roll 2d6 plus 3 minus d4": "2d6+3-d4",
    "best 3 of 4d6": "4d6kh3",
    "the lowest of (d6 + d8)": "{d6+d8}kl1",
    "(2d6 + 2d8), drop the lowest": "{2d6+2d8}dl1",
    "Drop the lowest of 4d6.": "4d6dl1",
    "keep the best 2 of 2d6 + 2d8": "{2d6+2d8}kh2",
    "/gmr 1d20 + 1[+1 sword]": "1d20+1",
    "ceil(d6/2)d6": "((d6+1)/2)d6",
    "ceil(floor(max(d6/2,1)))": "max(d6/2,1)",
    "2d6 min 2": "2d6min2",
    "3d6 exploding": "3d6!",
    "d20+5 with advantage": "2d20kh1+5",
    "Advantage + 5": "2d20kh1+5",
    "disadvantage": "2d20kl1",
    "1d20 + 1d4 disadvantage": "2d20kl1+1d4",
    # Words speak of all the dice so far, and notation of those just before it.
    "2d6 + 2d8, drop the lowest": "{2d6+2d8}dl1",
    "2d6 + 3 + 2d8 drop lowest, drop highest": "{2d6+2d8}dl1dh1+3",
    "2d6 + d8, reroll 1s once, keep 2": "{2d6ro1+d8ro1}kh2",
    "2d6+2d8dl1": "2d6+2d8dl1",
    "4d6 drop lowest + 4d6 drop lowest": "4d6dl1+4d6dl1",
    "-2d4 keep highest": "-2d4kh1",
    "d20 - 2d4 keep highest": "d20-2d4kh1",
    "(2d6, reroll 1s once) - d4": "2d6ro1-d4",
    "-d4+d20": "-d4+d20",
    "8 (2d4 + 3)": "2d4+3",
    "7 (1d8 + 3) plus 3 (1d6)": "(1d8+3)+1d6",
    "[[/r 2d6 + 1 # fire]]": "2d6+1",
    "[[ [[1d4]]d6 + [[2]] ]]": "(1d4)d6+2",
    "ceil(1d6/2)": "(1d6+1)/2",
    "/r advantage + 2": "2d20kh1+2",
    "dFkh1plus2": "dFkh1+2",
    "2d6 # the sword\n + d4": "2d6+d4",
    "4d6dl1kh2": "4d6dl1kh2",
    "4d6 drop lowest, drop lowest": "4d6dl1dl(1)",
    "best of 2d20 - d4": "2d20kh1-d4",
    "best 2 of 2d6+2d8": "{2d6+2d8}kh2",
    "d4 + best 2 of 2d6 + 3 + 2d8 + the lowest of 2d4": "d4+{2d6+2d8}kh2+3+2d4kl1",
    "(best 2 of 3d6)+2d8": "3d6kh2+2d8",
    "best 2 of (3d6)+2d8": "3d6kh2+2d8",
    "best 3 of 4d6 * 2 + 1": "4d6kh3*2+1",
}


@pytest.mark.parametrize(("typed", "plain"), SPELLINGS.items())
def test_what_players_type_is_read_as_its_plain_form(typed, plain):
    assert spell(read_mechanic(typed)) == plain


# The examples that a refusal shows, and the texts that it is for.
AMBIGUOUS = {
    ("4d6ro1", "4d6rr1"): ["4d6r1kh3", "2d6r<=2", "4d6r1r2k3"],
    ("4d6kh3",): ["4d6k3", "2d20k", "4D6 K3 R1", "3d6k4"],
    ("4d6ro1kh3",): ["4d6kh3ro1"],
    ("3d6!", "3d6e6"): ["3d6x10", "3d6x6", "d6 x d6"],
    ("4d6!kh3", "4d6!!kh3"): ["4d6 exploding, drop the lowest"],
    ("1d20cs>=(19)",): [
        "[[1d20cs20+6]]",
        "1d20cs>=19",
        "1d8cs>=7+3",
        "1d8cs>=7+1d6",
        "1d8cs>=7[fire]+3",
    ],
    ("4d6dl2", "3d6kh2kl(1)", "p = 3d6; highest(p) + lowest(p)"): [
        "3d6kh1kl1",
        "4d6pl1pl1",
        "4d6dl1kl2",
        "(d4)d6kh2kl1",
    ],
    ("(10*d6+d6)", "d(66)"): ["d66"],
    ("(100*d6+10*d6+d6)", "d(666)"): ["2*d666"],
    ("d6rr6e5",): ["d6rr6!", "p = 3d6rr6!; count(p, 5)", "a = d8rr>=7!!; a + a"],
    ("5d10cs>=7", "{5d10+3d8}cs>=7"): ["1+5d10>7", "5d10+3d8>7"],
    ("min(2d6,10)",): ["2d6 max 10"],
    ("3d6e=5", "3d6!cs=5"): ["d6!=3"],
    ("3d6e>=5", "3d6!cs>=5"): ["10d6!>5"],
    ("3d6!!e>=5", "3d6!!cs>=5"): ["10d6!!>5"],
    ("rolls(3, d20+1)", "sides = d20+1; 3d(sides)"): ["2d(d6)"],
    ("rolls(2, d{0, d6})", "a = d6; 2d{0, a}"): ["2d{d6}"],
    ("10d6cs>=5", "(10d6) > 5"): ["10d6>5"],
    ("d20 in 19..20",): ["d20 >= 19-20", "d20>=19-20", "d20 == 19-20"],
}


@pytest.mark.parametrize(("examples", "texts"), AMBIGUOUS.items())
def test_an_ambiguous_spelling_is_refused_with_examples_that_are_accepted(examples, texts):
    for text, example in product(texts, examples):
        assert example in refusal(text)
    assert all(map(roll, examples))


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "no dice"),
        (
            "10d6>=5",
            "to count, write 10d6cs>=5; to test, write (10d6) >= 5",
        ),
        (
            "10d6>5",
            "to count, write 10d6cs>=5; to test, write (10d6) > 5",
        ),
        ("3d6 6", "two numbers stand side by side"),
        ("2d6 + 3q", "line 1, column 8: cannot read 'q'"),
        ("2d6*1.5", "write /2"),
        ("3d6+", "ends too soon"),
        ("(2d6", "expected )"),
        ("(2d6+2d8)dl1", "use braces"),
        ("4d6rr<=6", "never end"),
        ("3d0", "sides"),
        ("(dF)d6", "the number of dice can be -1"),
        ("d6/(d3-2)", "divide by zero"),
        ("3d6kh4", "more dice than the 3 rolled"),
        ("4d6dl2kh3", "more dice than the 2 left"),
        ("3d6dl3", "leaves no dice"),
        ("4d6ro1ro2kh3", "several rerolls"),
        ("2d6ro<2", "write <= or >="),
        ("2d6rr>5", "write <= or >="),
        ("3d6rr<6", "write <= or >="),
        ("2d20kh1cs>19+5", "write <= or >="),
        ("4d6 reroll 1s, drop lowest", "reroll 1s once, or reroll 1s until gone"),
        ("8d6 d4", "write 8d6+d4 or 8d6dl4"),
        ("2d6 2d8", "no sign between"),
        ("2d6 dF", "no sign such as +"),
        ("1d20cs>19cf<2+4", "for the total, leave both out"),
        ("d{1-3, 5}", "write 1..3"),
        ("count(5d6, >= 5-6)", "write 5..6"),
        ("5d6, drop the highest and lowest", "as in drop highest, drop lowest"),
        ("d6!=3", "with spaces around it"),
        ("4d6cs>=5kh3", "out of order"),
        ("{d6-d4}kh1", "-d4 cannot be ranked"),
        ("2d20 with advantage", "single die"),
        ("d20 - d4, keep the highest", "which dice"),
        ("2*d6 + d8, keep the highest", "which dice"),
        ("d6 + (d8+d10), keep the highest", "which dice"),
        ("2d6 - d4 + 2d8, reroll 1s once", "which dice"),
        ("6#4d6kh3", "write the roll once"),
        ("d6*(1,000)", "needs a keep"),
        ("2d6 fire", "fire is no modifier or keyword"),
        ("2d6 and d8", "joins conditions"),
        ("9 (2d4 + 3)", "that of 2d4+3 is 8"),
        ("4(d6+1)", "no sign between"),
        ("10d6cs>=5f1", "failures are counted with a name"),
        ("best 2 of 3d6 + 4d6, drop the lowest", "which dice"),
        ("d6, reroll 6s until gone, exploding", "say which face explodes"),
        ("d{6..1}", "goes upwards"),
        ("d{1: 0}", "more than 0"),
        ("(4d6>=5)d6", "to count, write 4d6cs>=5; to test, write (4d6) >= 5, and keep the rest"),
        ("ceil(abs((d6-d6)/2))", "one division"),
        ("ceil({d6/2,d8/2}kh1)", "one division"),
        ("“2d6+3”", "quotes make a label"),
        ("6 4d6kh3", "side by side"),
        ("advantage d20", "words go after their dice"),
        ("best 2 of 2d6+2d8, reroll 1s once", "before which are kept"),
        ("4d6, drop 1s", "as in only("),
        ("4d6 minus lowest", "drop the lowest"),
        ("2d6+3 slashing", "a note goes after a #"),
        ("1d20+@{strength_mod}", "a character's own value"),
        ("8d6/2 rounded up", "ceil rounds up"),
        ("d100 <= 45%", "percentage"),
        ("d6*1,000", "without commas"),
        ("2d6[+1d6 fire]", "cannot read"),
        ("d6!p", "penetrating"),
        ("floor(d6/d4+1)", "one division"),
    ],
)
def test_a_bad_expression_is_told_why(typed, cause):
    assert cause in refusal(typed)


@pytest.mark.parametrize(
    ("inside", "outside", "limit"),
    [
        ("1000d2+1000d2", "1000d2+1001d2", "limit is 2,000"),
        ("(d4*499)d1", "(d4*500)d1", "limit is 2,000"),
        ("40d2!!kh1", "41d2!!kh1", "limit is 40 dice"),
        ("d100000", "d100000+d1", "limit is 100,000"),
        ("d{1..100000}", "d{0..100000}", "limit is 100,000"),
        ("d6+1000000000", "d6+1000000001", "1,000,000,000"),
        ("1000000000*1000000*d1", "1000000000*1000000*d2", "result could pass"),
        ("(" * 20 + "d6" + ")" * 20, "(" * 21 + "d6" + ")" * 21, "20 brackets"),
        ("d6" + "+1" * 9999, "d6" + "+1" * 9999 + " ", "20,000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_limits_hold_from_both_sides(inside, outside, limit):
    assert roll(inside)
    assert limit in refusal(outside)


@pytest.mark.parametrize(
    "text",
    [
        "40d100!!kh39",
        "(d900)d10!",
        "max(d7!,d11!,d13!,d17!)",
        "2000d50dh500dl500",
        "d50000*d50000",
        "(d1500)d40dl1",
        "min(d6!,-1000000000)",
    ],
)
def test_work_past_the_budget_is_refused(text):
    with pytest.raises(TooLargeError):
        roll(text)


@pytest.mark.parametrize(
    ("text", "least", "chance"),
    [
        ("best 2 of 2d6+2d8", 17, "0"),
        ("1d20+6", 15, "3/5"),
        ("(((8d6cs>=3)d6cs>=4)d6cs<=4)d3", 5, "1147939088/3486784401"),
        ("8 (2d4 + 3)", 10, "3/16"),
        ("[[/r 2d6 + 1]]", 9, "5/12"),
        ("ceil(1d6/2)", 2, "2/3"),
        ("d6, reroll 1s and 6s once", 6, "1/18"),
        ("d6rr{1,6}", 5, "1/4"),
        ("0d8+3", 3, "1"),
        ("0d8+3", 4, "0"),
        ("2d4xo", 10, "5/32"),
        ("10*d6+d6", 51, "1/3"),
        ("d{-1: 19, 1: 18}", 1, "18/37"),
        (f"d{{1..2: {10**40}, 3}}", 3, f"1/{2 * 10**40 + 1}"),
        ("d20%7", 6, "3/20"),
        ("(d4!)d6cs>=7", 1, "0"),
        ("d20 >= (19-20)", 1, "1"),
        ("d20 >= 20-1", 1, "1/10"),
        ("5d6, drop highest, drop lowest", 18, "13/3888"),
    ],
    ids=lambda text: str(text)[:20],
)
def test_what_players_paste_has_its_right_chance(text, least, chance):
    assert roll(text).at_least(least) == Fraction(chance)


@pytest.mark.parametrize("joined", ["{0}+{0}+{0}", "max({0},d6+{0}+2*{0})", "{{{0},{0},{0}}}kh2"])
def test_parts_that_are_too_much_together_are_refused_before_any_is_counted(joined, monkeypatch):
    monkeypatch.setattr(keeping, "_by_dealing", lambda *_: pytest.fail("a part was counted"))
    with pytest.raises(TooLargeError):
        roll(joined.format("200d20kh100"), budget=Budget(seconds=30))


def test_parts_that_fit_together_are_not_weighed_twice():
    alone = Meter(Budget(), "one")
    count_ways(read_mechanic("30d20kh15").result, alone)
    enough = Budget(seconds=1.1 * alone.steps / STEPS_PER_SECOND)
    assert roll("(30d20kh15+1)+1", budget=enough) == roll("30d20kh15") + 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("4d6kh3", "4d6, drop the lowest"),
        ("5d6kh3", "5d6, keep the highest 3"),
        ("2d6ro<=2+3", "(2d6, reroll 1s and 2s once) + 3"),
        ("10d6!cs>=5", "10d6, exploding, count the 5s or higher"),
        ("4d6!kh3", "4d6, exploding, each explosion as a new die, keep the highest 3"),
        ("-d4+d20", "-d4 + d20"),
        ("{2d6,d8}kl1", "the totals of 2d6 and d8, keep the lowest"),
    ],
)
def test_a_roll_is_said_in_a_players_words(text, words):
    assert say(read_mechanic(text)) == words


PIECES = [
    *"01236dkhlrxe!<>=+-*/%,(){}[] \n\N{SUPERSCRIPT TWO}İ≤",
    *["4d6", "2d4", "dF", "kh", "ro", "rr", "cs", "min", "max(", "drop lowest", "with advantage"],
]


@settings(max_examples=400, deadline=None)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_text_is_refused_in_one_line_or_read_as_a_roll_that_reads_back(text):
    try:
        rolled = roll(text, budget=Budget(seconds=0.1))
    except InputError as error:
        assert str(error).isprintable()  # noqa: PT017
    else:
        assert roll(spell(read_mechanic(text))) == rolled


DOUBTFUL = [
    *["r1", "k2", "kh1", "kl1", "dl1", "pl1", "ro<2", "rr6", "rr>5", "!", "x2", "!>5", "!=3"],
    *["cs20", "cs>=19", "cs>4", "cf1", " d4", " 2d8", "+3", "*2", ">5", ">=3", " reroll 1s"],
    *[" exploding", ", keep 2", "6"],
]


def test_ambiguous_pieces_in_any_order_are_refused_in_one_line_or_counted():
    draw = random.Random(0)
    for _ in range(300):
        setting = draw.choice(["{}", "[[{}]]", "2*{}", "d4+{}", "a = {}; a + 1"])
        dice = draw.choice(["d6", "3d6", "1d20", "2d20", "dF", "{d4,d6,d8}", "(d3)d4", "{2d4+d6}"])
        text = setting.format(dice + "".join(draw.choices(DOUBTFUL, k=draw.randint(1, 3))))
        try:
            assert roll(text, budget=Budget(seconds=0.02)).listing(), text
        except InputError as error:
            assert str(error).isprintable(), text  # noqa: PT017


def test_a_roll_that_ends_in_a_comparison_says_which_bounds_it_would_test():
    with pytest.raises(ThresholdError) as caught:
        read_mechanic("10d6>35")
    assert (caught.value.at_least, caught.value.at_most) == (36, None)
    assert caught.value.why.endswith("to count, write 10d6cs>=35; to test, write (10d6) > 35")


@pytest.mark.parametrize(
    "text", ["d6!\n5", "5-d4!\n2*d3", "4d6kh\n3", "3\nd6", "(d4)\nd6", "4d6! 2d4", "3d6x\n(2)"]
)
def test_a_roll_does_not_swallow_the_next_one(text):
    with pytest.raises(InputError, match="another roll seems to start here"):
        read_mechanic(text)
