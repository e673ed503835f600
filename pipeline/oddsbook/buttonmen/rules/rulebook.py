"""What each skill does, one entry to a skill. `Rule` explains the words.

Where two skills of a die touch the same thing, they apply in the order written here.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from oddsbook.buttonmen.rules.dice import Die, Skill
from oddsbook.buttonmen.rules.moves import Attack

# Runs of whole numbers.
Spans = tuple[range, ...]


class Points(NamedTuple):
    """What a die scores, in half points so that they are whole numbers."""

    if_kept: int  # for its owner, if it is still in play when the round ends
    if_captured: int  # for its captor


@dataclass(frozen=True)
class Rule:
    """A regular die has all the defaults. The functions of a die's skills apply one by one."""

    # Which attacks it makes and suffers
    makes: tuple[Attack, ...] = ()  # besides power and skill attacks
    never_makes: tuple[Attack, ...] = ()
    immune_to: tuple[Attack, ...] = ()
    invites: tuple[Attack, ...] = ()  # any die may make these, if this one is among the targets
    shadow_when: tuple[Callable[[int], bool], ...] = ()  # by its value, in place of power
    counts_as: tuple[Callable[[Die, int, Spans], Spans], ...] = ()  # in a skill attack, by value
    needs_company: bool = False  # it makes no skill attack alone
    needs_company_to_fall: bool = False  # it falls to no skill attack by one die
    waits: bool = False  # it joins one at a time, with dice already in, and only if its owner likes
    turns_down: bool = False  # to lend what it loses to an attack by other dice

    # How it is rerolled
    keeps_value: bool = False
    swings_to: tuple[Callable[[tuple[int, ...]], Sequence[int]], ...] = ()  # of its swing sizes
    steps_to: tuple[Callable[[int], int], ...] = ()  # from the size of each half
    picks_size: bool = False  # its owner sets its swing or option as it attacks
    shows_its_size: bool = False
    rerolls_when_idle: bool = False  # after every attack by its side

    # What an attack does to it
    spent_by_attacking: bool = False
    twin_attacks_at_full: bool = False  # a twin then shows its size, in place of a roll
    becomes: tuple[Callable[[Die, Attack], Die | None], ...] = ()  # a new die, or None if no change
    borrows_body: bool = False  # from a lone captive. That body does not swing on its first roll.
    copies_captive: tuple[Attack, ...] = ()  # skills and all, in these attacks
    splits_attacker: bool = False  # in an attack by one die on one die, on either side of it
    lost_in_split: bool = False
    comes_back: bool = False  # once captured, without this skill
    gives_extra_turn: bool = False  # when it attacks or is captured
    extra_turn_when: tuple[Callable[[int], bool], ...] = ()  # by the value it rolls as it attacks

    # What it scores
    scores_its_value: bool = False
    scores: tuple[Callable[[Points], Points], ...] = ()
    marks_captives: bool = False  # dice that it helps to capture gain this skill

    # Before the first turn
    left_out_of_initiative: bool = False
    reacts_by_turning_down: bool = False
    reacts_by_rerolling: bool = False

    @property
    def uses_choice(self) -> bool:
        """Whether a swing or option can be set again during the round."""
        return bool(self.swings_to or self.picks_size)


RULEBOOK: dict[Skill, Rule] = {}

_ALL_BUT_SKILL = tuple(attack for attack in Attack if attack is not Attack.SKILL)
_MOOD_SIZES = 1, 2, 4, 6, 8, 10, 12, 20, 30
_STEPS = 1, 2, 4, 6, 8, 10, 12, 16, 20, 30


def _is_odd(value: int) -> bool:
    return value % 2 == 1


# ---- Ways to attack

# Takes a value from its own up to its size, in place of a power attack.
RULEBOOK[Skill.SHADOW] = Rule(shadow_when=(lambda value: True,))

# A shadow die while it shows an odd number.
RULEBOOK[Skill.QUEER] = Rule(shadow_when=(_is_odd,))

# Takes any dice that sum to its value.
RULEBOOK[Skill.SPEED] = Rule(makes=(Attack.SPEED,))

# One die takes two that sum to its value, if any of the three is a rush die.
RULEBOOK[Skill.RUSH] = Rule(makes=(Attack.RUSH,), invites=(Attack.RUSH,))

# Names a die. Both are rerolled, and the target falls unless it shows more.
RULEBOOK[Skill.TRIP] = Rule(makes=(Attack.TRIP,), left_out_of_initiative=True)

# Leaves play, scoring for nobody, to have any one die rerolled.
RULEBOOK[Skill.BOOM] = Rule(makes=(Attack.BOOM,))

# Turns down to add to a power or skill attack by other dice.
RULEBOOK[Skill.FIRE] = Rule(never_makes=(Attack.POWER,), turns_down=True)

# No skill attack takes it.
RULEBOOK[Skill.INSULT] = Rule(immune_to=(Attack.SKILL,))

# Attacks and falls only in skill attacks by two dice or more. A boom can still reroll it.
RULEBOOK[Skill.STEALTH] = Rule(
    never_makes=_ALL_BUT_SKILL,
    immune_to=tuple(attack for attack in _ALL_BUT_SKILL if attack is not Attack.BOOM),
    needs_company=True,
    needs_company_to_fall=True,
)

# In a skill attack it counts as anything from its minimum up to its value.
RULEBOOK[Skill.STINGER] = Rule(
    counts_as=(lambda die, value, _: (range(die.minimum, value + 1),),), left_out_of_initiative=True
)


def _either_sign(die: Die, value: int, spans: Spans) -> Spans:
    return (*spans, *(range(-span[-1], 1 - span[0]) for span in spans))


# Is never rerolled. It is added or subtracted in skill attacks with other dice.
RULEBOOK[Skill.KONSTANT] = Rule(
    never_makes=(Attack.POWER,), needs_company=True, counts_as=(_either_sign,), keeps_value=True
)

# Is out of reach and scores nothing, until it joins a skill attack at exactly its value.
RULEBOOK[Skill.WARRIOR] = Rule(
    never_makes=_ALL_BUT_SKILL,
    immune_to=tuple(Attack),
    needs_company=True,
    waits=True,
    counts_as=(lambda die, value, _: (range(value, value + 1),),),
    spent_by_attacking=True,
    twin_attacks_at_full=True,  # a quirk of the site
    scores=(lambda _: Points(0, 0),),
    left_out_of_initiative=True,
)

# ---- Rerolls

# Its swing takes one of the usual die sizes at random.
RULEBOOK[Skill.MOOD] = Rule(
    swings_to=(lambda sizes: [size for size in sizes if size in _MOOD_SIZES],), lost_in_split=True
)

# Its swing takes any even size at random.
RULEBOOK[Skill.MAD] = Rule(
    swings_to=(lambda sizes: [size for size in sizes if size % 2 == 0],), lost_in_split=True
)

# Shrinks a step before each reroll.
RULEBOOK[Skill.WEAK] = Rule(
    steps_to=(lambda size: max((step for step in _STEPS if step < size), default=size),)
)

# Grows a step before each reroll.
RULEBOOK[Skill.MIGHTY] = Rule(
    steps_to=(lambda size: min((step for step in _STEPS if step > size), default=size),)
)

# Its owner picks its size each time it attacks.
RULEBOOK[Skill.TURBO] = Rule(picks_size=True, lost_in_split=True)

# Always rolls its size.
RULEBOOK[Skill.MAXIMUM] = Rule(shows_its_size=True)

# Is rerolled after each of its side's attacks, even if it took no part.
RULEBOOK[Skill.ORNERY] = Rule(rerolls_when_idle=True)

# ---- Changes of shape


def _halved(die: Die, attack: Attack) -> Die | None:
    if attack is not Attack.BERSERK:
        return None
    first, *second = die.sides
    halves = ((first + 1) // 2, *(sides // 2 for sides in second))
    return die.with_sides(halves).with_skills(die.skills - {Skill.BERSERK})


# Makes no skill attacks. It can attack once as a speed die does, which halves it.
RULEBOOK[Skill.BERSERK] = Rule(
    makes=(Attack.BERSERK,), never_makes=(Attack.SKILL,), becomes=(_halved,)
)

# Takes the body of a die that it captures alone, and keeps its own skills.
RULEBOOK[Skill.MORPHING] = Rule(borrows_body=True)

# Becomes a copy of the die that it takes by power, skills and all.
RULEBOOK[Skill.DOPPELGANGER] = Rule(copies_captive=(Attack.POWER,))

# When one die attacks one die and either is radioactive, the attacker splits in two.
RULEBOOK[Skill.RADIOACTIVE] = Rule(splits_attacker=True, lost_in_split=True)

# If it is captured before it has attacked, its owner gets a calmer copy.
RULEBOOK[Skill.RAGE] = Rule(comes_back=True, spent_by_attacking=True, left_out_of_initiative=True)

# ---- Extra turns

# The mover goes again the first time it attacks, or when it is captured.
RULEBOOK[Skill.JOLT] = Rule(gives_extra_turn=True, spent_by_attacking=True, lost_in_split=True)

# The mover goes again if it attacks and then rolls an odd number.
RULEBOOK[Skill.TIME_AND_SPACE] = Rule(extra_turn_when=(_is_odd,), lost_in_split=True)

# ---- Scoring

# Scores by its value and not its size, and so does whatever it helps to capture.
RULEBOOK[Skill.VALUE] = Rule(scores_its_value=True, marks_captives=True)

# Costs its owner its size if kept, and its captor half its size.
RULEBOOK[Skill.POISON] = Rule(scores=(lambda usual: Points(-usual.if_captured, -usual.if_kept),))

# Scores nothing, and nor does whatever it helps to capture.
RULEBOOK[Skill.NULL] = Rule(scores=(lambda _: Points(0, 0),), marks_captives=True)

# ---- Before the first turn

# Does not count for initiative.
RULEBOOK[Skill.SLOW] = Rule(left_out_of_initiative=True)

# May be turned down to win the initiative.
RULEBOOK[Skill.FOCUS] = Rule(reacts_by_turning_down=True)

# May be rerolled by the side without the initiative.
RULEBOOK[Skill.CHANCE] = Rule(reacts_by_rerolling=True)

# These dice are not in play, and the notation leaves them out.
RULEBOOK[Skill.RESERVE] = RULEBOOK[Skill.AUXILIARY] = Rule()


def rule_of(die: Die) -> Rule:
    """All the skills of a die as one rule."""
    return _combined(die.skills)


def skills_that(die: Die, do: Callable[[Rule], object]) -> frozenset[Skill]:
    return frozenset([skill for skill in die.skills if do(RULEBOOK[skill])])


def without(die: Die, goes: Callable[[Rule], bool]) -> Die:
    """The die without those of its skills whose rules pass a test."""
    return die.with_skills(die.skills - skills_that(die, goes))


@cache
def _combined(skills: frozenset[Skill]) -> Rule:
    fields = dict(vars(Rule()))
    for rule in (rule for skill, rule in RULEBOOK.items() if skill in skills):
        for name, own in vars(rule).items():
            fields[name] = fields[name] or own if isinstance(own, bool) else fields[name] + own
    return Rule(**fields)
