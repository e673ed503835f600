from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsbook.arcs.battle import notation
from oddsbook.arcs.dice import FACES
from oddsbook.errors import InputError

TOKENS = ["assault", "raid", "tricky", "=", ",", " ", "\n", "h", "k", "1", "-1", "²", "9" * 5000]
TEXTS = st.text() | st.lists(st.sampled_from(TOKENS)).map("".join)
READERS = [
    partial(notation.read_pieces, option="--ships"),
    notation.read_pool,
    lambda text: notation.read_cards([text]),
    lambda text: notation.read_dice([text]),
]


def refusal(read, text):
    try:
        read(text)
    except InputError as error:
        return str(error)
    return None


@given(TEXTS)
def test_any_text_is_read_or_refused_in_one_line(text):
    for message in filter(None, (refusal(read, text) for read in READERS)):
        assert len(message.splitlines()) == 1


def test_every_face_reads_back_as_written():
    dice = tuple(FACES.values())
    assert notation.read_dice([notation.write_dice(dice)]) == dice


def test_cards_may_be_named_as_printed():
    cards = notation.read_cards(["Empath's Vision", "Seeker Torpedoes", "Tricky = 2"])
    assert cards == {"empaths-vision": None, "seeker-torpedoes": None, "tricky": 2}


def test_the_letters_of_a_face_come_in_any_order_and_case():
    assert notation.read_dice(["Raid = KKI, sk"]) == notation.read_dice(["raid=ikk", "raid=ks"])


@pytest.mark.parametrize(("text", "pieces"), [("3,1", (3, 1)), (" 3 , 1 ", (3, 1)), ("4", (4, 0))])
def test_pieces_are_fresh_then_damaged(text, pieces):
    assert notation.read_pieces(text, "--ships") == pieces
