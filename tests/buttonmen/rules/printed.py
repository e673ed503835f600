"""Dice from the text of the reference cases, read apart from the project's own parser."""

import re
from functools import cache

from oddsbook.buttonmen.rules.dice import Die, Skill
from oddsbook.buttonmen.rules.position import Position


@cache
def die(text):
    before, body, after, value = re.fullmatch(r"(.*)\((.*)\)([^:]*)(?::(\d+))?", text).groups()
    halves = [half.rpartition("=") for half in body.split(",")]
    return Die(
        tuple(int(sides) for *_, sides in halves),
        frozenset(map(Skill, before + after)),
        value and int(value),
        tuple(choice for choice, *_ in halves) if "=" in body else (),
    )


def dice(text):
    return tuple(map(die, text.split() if isinstance(text, str) else text))


def position(mine, theirs, lead=0, **more):
    return Position(dice(mine), dice(theirs), lead, **more)
