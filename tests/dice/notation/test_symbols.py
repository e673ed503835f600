from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.dice.distribution import Distribution
from oddsbook.dice.questions import roll, roll_odds
from oddsbook.errors import InputError

SIEGE = {
    "ram": [{"wall": 2}, ["wall", "harm"], "wall", "wall", "harm", []],
    "bow": ["wall", {"harm": -1}, [], []],
}
# Each is also Python, once / is written //.
AMOUNTS = ["a", "a-b", "2*a+c-1", "max(0,a-b)+c", "min(a,b,2)", "a*b", "-(a+b)/2", "c", "3"]

FACE = st.fixed_dictionaries({symbol: st.sampled_from([0, 0, 0, 1, 2, -1]) for symbol in "abc"})
FEW_FACES = [(2, 0, 1), (0, 1, 2)], [(1, 2, -2), (0, 0, 0)]
DIE = st.lists(FACE, min_size=1, max_size=4)


def chance(*expressions, **question):
    [row] = roll_odds(*expressions, **question)
    return row.chance


def values(text, dice):
    formula = compile(text.replace("/", "//"), text, "eval")
    each = (product(*([face[symbol] for face in die] for die in dice)) for symbol in "abc")
    totals = zip(*(map(sum, rolls) for rolls in each), strict=True)
    return [eval(formula, {}, {"a": a, "b": b, "c": c}) for a, b, c in totals]


@settings(max_examples=80, deadline=None)
@given(DIE, DIE, st.lists(st.sampled_from(AMOUNTS), min_size=4, max_size=4), st.data())
def test_conditions_and_amounts_match_a_list_of_every_roll(x, y, amounts, data):
    signs = st.sampled_from([">=", "<=", ">", "<", "==", "!="])
    where = [data.draw(signs).join(pair) for pair in (amounts[:2], amounts[2:])]
    passes = values(" and ".join(where), [x, x, y])
    dice = {"x": x, "y": y}
    assert chance("2 x + y", dice=dice, where=where) == Fraction(sum(passes), len(passes))
    listed = Distribution(Counter(values(amounts[0], [x, x, y])))
    assert roll("2 x + y", dice=dice, amount=amounts[0]) == listed


@given(st.integers(-1, 5), st.integers(-1, 5), st.sampled_from([">=", "<=", "==", "!="]))
def test_totals_that_are_only_counted_so_far_give_the_same_chance(first, second, sign):
    x, y = ([dict(zip("abc", face, strict=True)) for face in die] for die in FEW_FACES)
    where = f"a{sign}{first} and {second}{sign}b and c{sign}1"
    passes = values(where, [x, x, x, y, y])
    assert chance("3x+2y", dice={"x": x, "y": y}, where=where) == Fraction(sum(passes), len(passes))


@pytest.mark.parametrize("where", ["a*c>b", "a>b and a>=3 and c<2", "a-b>=1", "max(a,c)>=b*b"])
@pytest.mark.parametrize("count", [1, 4])
def test_dice_that_share_no_symbol_match_a_list_of_every_roll(where, count):
    good = [{"a": 0, "b": 0, "c": 1}, {"a": 1, "b": 0, "c": 0}, {"a": 2, "b": 0, "c": 0}]
    bad = [{"a": 0, "b": b, "c": 0} for b in (0, 1, 1, 2)]
    passes = values(where, [good] * count + [bad] * count)
    asked = chance(f"{count} good + {count} bad", dice={"good": good, "bad": bad}, where=where)
    assert asked == Fraction(sum(passes), len(passes))


@pytest.mark.parametrize("pool", ["2 ram + 1 bow", "2RAM+Bow", "ram + 1 bow + 0 bows + ram"])
@pytest.mark.parametrize("where", [["wall>=3", "harm<=0"], "Wall ≥ 3 and harm < 1, 0<=wall<=9"])
def test_a_pool_and_its_conditions_may_be_written_in_several_ways(pool, where):
    assert chance(pool, dice=SIEGE, where=where) == Fraction(28, 144)


def test_a_pool_too_large_to_build_is_exact():
    shadowrun = {"sr": ["one", [], [], [], "hit", "hit"]}
    glitches = sum(comb(30, ones) * 3 ** (30 - ones) for ones in range(16, 31))
    assert chance("30 sr", dice=shadowrun, where="one>15 and hit=0") == Fraction(glitches, 6**30)


def test_numbered_dice_of_ones_own_take_every_modifier():
    lucky = {"d4": [0, 3, 7, 7]}
    assert roll("3d4kh2 + d40", dice=lucky) == roll("3d{0,3,7,7}kh2 + d40")
    assert str(roll_odds("2d4", dice=lucky)).startswith("2 d4: 2 d4 of your own\n")


def test_ordinary_dice_beside_symbol_dice_give_the_result():
    assert chance("ram + d6 + 1", dice=SIEGE, where="result+wall>=9") == Fraction(1, 36)


def test_without_a_condition_each_symbol_is_charted():
    rows = roll_odds("bow", dice=SIEGE)
    assert [(row.name, row.value, row.chance.ways) for row in rows] == [
        ("wall", 0, 3),
        ("wall", 1, 1),
        ("harm", -1, 1),
        ("harm", 0, 3),
    ]


def test_a_name_that_two_families_use_needs_its_family():
    families = {"Old": {"hit": [0, 1]}, "new": {"hit": [0, 1, 1]}}
    assert chance("new.hit", families=families, at_least=1) == Fraction(2, 3)
    with pytest.raises(InputError, match=r"write old\.hit or new\.hit"):
        roll_odds("hit", families=families)


@pytest.mark.parametrize(
    ("pool", "question", "cause"),
    [
        ("2 rma", {}, "column 3: cannot read 'rma': no die has that name; the dice are ram, bow"),
        ("2 ram 1 bow", {}, "no sign such as + between"),
        ("2 ram", {"where": ["wall == 1-2"]}, "write wall in 1..2"),
        ("2 ram - bow", {}, "can only be added"),
        ("2 ram", {"where": "hits>=1"}, "one of wall, harm"),
        ("2 ram", {"where": "wall"}, "expected a comparison"),
        ("2 ram", {"where": "wall/harm>1"}, "divide by zero"),
        ("2 ram", {"at_least": 2}, "say which amount"),
        ("2001 ram", {}, "limit is 2,000"),
    ],
)
def test_a_bad_question_is_told_why(pool, question, cause):
    with pytest.raises(InputError) as caught:
        roll_odds(pool, dice=SIEGE, **question)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    "where",
    [
        "a>=3 or b>=2",
        "not a>=3 and c<2 or b==0",
        "not (a>=3 or b>=2)",
        "(a>1 or c>1) and not b",
        "a%2==1 or abs(b-c)>2",
        "(a>b)+(b>c)>=1",
    ],
)
def test_conditions_take_or_and_not(where):
    x, y = ([dict(zip("abc", face, strict=True)) for face in die] for die in FEW_FACES)
    passes = list(map(bool, values(where, [x, x, x, y, y])))
    assert chance("3x+2y", dice={"x": x, "y": y}, where=where) == Fraction(sum(passes), len(passes))


def test_a_comma_joins_whole_conditions():
    asked = chance("2 ram + bow", dice=SIEGE, where="wall>=3 or wall=0, harm<=0")
    assert asked == chance("2 ram + bow", dice=SIEGE, where="(wall>=3 or wall=0) and harm<=0")


@pytest.mark.parametrize("result", ["count(p, hits)", "Hits >= 2"])
def test_a_symbol_without_its_quotes_is_not_taken_for_a_parameter(result):
    with pytest.raises(InputError, match=r'count\(p, "hits"\)'):
        roll(f"p = 2 assault; {result}")


@pytest.mark.parametrize("amount", [None, "hits"])
def test_a_condition_holds_for_a_rolled_number_of_symbol_dice(amount):
    [row] = roll_odds("(d2) skirmish", where="hits >= 2", amount=amount)
    assert (row.chance.ways, row.chance.out_of) == (1, 8)
