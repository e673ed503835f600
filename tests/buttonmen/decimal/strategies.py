"""Small dice with any of the skills that the decimal solver plays."""

from hypothesis import strategies as st

from oddsbook.buttonmen.decimal.dice import is_played
from oddsbook.buttonmen.rules.dice import Skill
from oddsbook.buttonmen.rules.position import AttackSpecial, Position
from oddsbook.buttonmen.rules.rulebook import RULEBOOK
from tests.buttonmen.rules.printed import die

# Mighty, mood and mad dice grow too large for a search by single positions, and the other four
# left out do nothing once a round has begun. Trips are drawn more often.
SKILLS = "tt" + "".join(it for it in Skill if is_played(RULEBOOK[it]) and it not in "H?&fcr+")
BODIES = "2", "3", "4", "1", "0", "1,2", "2,2", "2/3=2"


def dice(skills=SKILLS):
    letters = st.sets(st.sampled_from(skills), max_size=2).map(sorted).map("".join)
    return st.builds("{}({})".format, letters, st.sampled_from(BODIES)).map(die)


@st.composite
def sides(draw, skills=SKILLS, most=2):
    """Often with like dice, whose rolls are kept sorted."""
    kinds = draw(st.lists(dice(skills), min_size=1, max_size=most))
    return draw(st.lists(st.sampled_from(kinds), min_size=len(kinds), max_size=most))


@st.composite
def positions(draw, skills=SKILLS, most=(2, 2)):
    mine, theirs = (
        [
            each.showing(draw(st.integers(each.minimum, each.size)))
            for each in draw(sides(skills, count))
        ]
        for count in most
    )
    specials = [draw(st.frozensets(st.sampled_from(AttackSpecial), max_size=1)) for _ in most]
    lead = draw(st.integers(-8, 8)) / 2
    return Position(mine, theirs, lead, *specials, passed=draw(st.booleans()))
