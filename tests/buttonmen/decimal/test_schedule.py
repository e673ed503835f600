from math import inf

from hypothesis import given
from hypothesis import strategies as st

from oddsbook.buttonmen.decimal.schedule import MOST_REFILLING, schedule


class Group:
    steps, working_memory = 1, 0

    def __init__(self, memory, sources):
        self.memory, self.sources = memory, sources


@st.composite
def groups(draw):
    """Each needs some of those before it."""
    made = []
    for _ in range(draw(st.integers(1, 14))):
        sources = draw(st.lists(st.sampled_from(made), unique=True, max_size=3)) if made else []
        made.append(Group(draw(st.integers(0, 9)), sources))
    return made


@given(groups(), st.integers(0, 12))
def test_every_group_is_filled_from_sources_that_are_held_within_the_room(groups, shortfall):
    roomy = schedule(groups, inf)
    assert [filling.group for filling in roomy] == groups
    room = max(filling.held for filling in roomy) - shortfall
    fillings = schedule(groups, room)
    assert fillings or shortfall
    held = set()
    for dropped, group, memory in fillings or ():
        assert held >= set(dropped)
        held -= set(dropped)
        assert held >= set(group.sources)
        assert group not in held
        held.add(group)
        assert sum(each.memory for each in held) == memory <= room
    if fillings:
        assert {filling.group for filling in fillings} == set(groups)
        assert len(fillings) <= MOST_REFILLING * len(groups)


def test_what_will_wait_longest_is_filled_again():
    early, large = Group(5, []), Group(5, [])
    middle, last = Group(1, [large]), Group(1, [early])
    fillings = schedule([early, large, middle, last], room=6)
    assert [filling.group for filling in fillings] == [early, large, middle, early, last]
