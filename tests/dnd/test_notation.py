import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook.dnd import rules
from oddsbook.dnd.notation import read_expression
from oddsbook.errors import InputError


def refusal(text):
    with pytest.raises(InputError) as caught:
        read_expression(text)
    return str(caught.value)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (" 4 D6 RO1 kH 3 ", "4d6ro1kh3"),
        ("4d6dl1", "4d6kh3"),
        ("4d6d1", "4d6kh3"),
        ("4d6 drop lowest", "4d6kh3"),
        ("4d6 keep highest 3", "4d6kh3"),
        ("4d6, drop the lowest", "4d6kh3"),
        ("5d6 drop 2", "5d6kh3"),
        ("4d6 keep 3", "4d6kh3"),
        ("4d6 and keep the best 3", "4d6kh3"),
        ("4d6 keep lowest 3", "4d6kl3"),
        ("4d6 drop highest + 1", "4d6kl3+1"),
        ("5d6 drop the 2 lowest", "5d6kh3"),
        ("4d6-L", "4d6kh3"),
        ("4d6-H+1", "4d6kl3+1"),
        ("4d6, re-roll 1's once, drop lowest", "4d6ro1kh3"),
        ("4d6 reroll ones once", "4d6ro1"),
        ("/roll 4d6kh3", "4d6kh3"),
        ("[[4d6kh3]]", "4d6kh3"),
        ("3d6+-1", "3d6-1"),
        ("4d6dh1", "4d6kl3"),
        ("2d20kh", "2d20kh1"),
        ("d%", "1d100"),
        ("6 + 2d6", "2d6+6"),
        ("3d6+2\N{MINUS SIGN}3", "3d6-1"),
        ("2d6ro≤2", "2d6ro<=2"),
        ("4d6rr=1", "4d6rr<=1"),
    ],
)
def test_spellings_of_the_same_roll_are_equal(typed, plain):
    assert read_expression(typed) == read_expression(plain)


@pytest.mark.parametrize(
    ("typed", "offer"),
    [
        ("4d6r1kh3", "4d6ro1kh3 or 4d6rr1kh3"),
        ("2d6r<=2", "2d6ro<=2 or 2d6rr<=2"),
        ("2d6ro<2", "2d6ro<=2 or 2d6ro<=1"),
        ("2d6rr>5", "2d6rr>=5 or 2d6rr>=6"),
        ("4d6k3", "4d6kh3"),
        ("2d20k", "2d20kh1"),
        ("3d6rr<6", "3d6rr<=5"),
        ("4d6 reroll 1s, drop lowest", "4d6ro1dl1 or 4d6rr1dl1"),
        ("4d6kh3ro1", "4d6ro1kh3"),
        ("4d6d1rr1+1", "4d6rr1d1+1"),
        ("4D6 K3 R1", "4d6ro1kh3 or 4d6rr1kh3"),
    ],
)
def test_a_spelling_that_differs_between_sites_is_offered_the_plain_forms(typed, offer):
    assert refusal(typed).endswith(f": write {offer}")
    assert all(read_expression(form).weights() for form in offer.split(" or "))


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "no dice"),
        ("12", "no dice"),
        ("4d6rr<=6", "never end"),
        ("4d6rr>=1", "never end"),
        ("1d1rr1", "never end"),
        ("0d6", "at least one die"),
        ("3d0", "sides"),
        ("3d6kh4", "more dice than the 3 rolled"),
        ("3d6kh0", "leaves no dice"),
        ("3d6dl3", "leaves no dice"),
        ("3d6 6", "side by side"),
        ("3d6!", "cannot read '!'"),
        ("3d6+", "cannot read '+'"),
        ("3d6>3", "cannot read '>3'"),
        ("4d6ro1ro2", "several rerolls"),
        ("4d6r1r2k3", "several rerolls"),
        ("3d6k4", "more dice than the 3 rolled"),
        ("5d6dl1dh1", "only one keep"),
    ],
)
def test_a_bad_expression_is_told_why(typed, cause):
    assert cause in refusal(typed)


@pytest.mark.parametrize(
    ("inside", "outside", "limit"),
    [
        ("50d2+50d2", "50d2+51d2", "100 dice"),
        ("1d1000", "1d1001", "1000 sides"),
        ("20d100", "20d100+1d1", "2000 sides"),
        ("1d6-1000", "1d6-1001", "1000"),
        ("1d6".ljust(200), "1d6".ljust(201), "200 characters"),
    ],
)
def test_limits_hold_from_both_sides(inside, outside, limit):
    assert read_expression(inside).weights()
    assert limit in refusal(outside)


def test_conditions_are_read_as_floors_on_the_ranks():
    condition = (
        rules.at_least(" 3 X 14") & rules.at_least("1x17") & rules.beats("8 10,12,13, 14 15")
    )
    assert condition.floors == (17, 14, 14, 12, 10, 8)


@pytest.mark.parametrize(
    "typed", ["15-14-13-12-10-8", "[15, 14, 13, 12, 10, 8]", "8/10/12/13/14/15"]
)
def test_a_set_of_scores_takes_any_usual_separator(typed):
    assert rules.beats(typed).floors == (15, 14, 13, 12, 10, 8)


PIECES = [*"0123469dkhlrox<>=+-%, \n", "4d6", "kh", "ro", "rr", "15", "\N{SUPERSCRIPT TWO}"]


@settings(max_examples=200)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_read_or_refused_in_one_line(text):
    for read in (lambda typed: read_expression(typed).results(), rules.at_least, rules.beats):
        try:
            answer = read(text)
        except InputError as error:
            answer = str(error).isprintable()
        assert answer
