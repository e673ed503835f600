"""Refuses, before any counting, a roll that is too large or has senseless modifiers."""

from collections.abc import Iterable, Sequence

from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.spelling import number_ranked, spell, spell_modifier
from oddsbook.dice.notation.tree import MAX_DICE, Modifier, Tree
from oddsbook.errors import InputError

MAX_SIDES = 100_000  # on all the dice together
MAX_RESULT = 10**15
FEWER_THAN_NONE = "the number of dice can be {}: put max(0,...) around it"

# The order in which modifiers apply. Those of the third step may come in any order.
_STEPS = {t.Rerolling: 0, t.Exploding: 1, t.Clamping: 2, t.Keeping: 2, t.Counting: 3}

# Bounds on a roll, as if nothing exploded: its dice, their sides in all, and its reach, which is
# how far from zero its result can be.
RollSize = tuple[int, int, int]


def check(tree: Tree) -> RollSize:
    """For a plain roll."""
    if isinstance(tree, int):
        return 0, 0, abs(tree)
    if isinstance(tree, t.Dice):
        return _dice_size(tree)
    match tree:
        case t.Sum(terms):
            dice, sides, reaches = _sizes([term for _, term in terms])
            return _within_limits(dice, sides, sum(reaches))
        case t.Product(factors):
            dice, sides, reaches = _sizes([factor for _, factor in factors])
            reach = 1
            for (operator, factor), of_factor in zip(factors, reaches, strict=True):
                if operator == "*":
                    reach *= of_factor
                elif operator == "%":
                    reach = of_factor
                elif isinstance(factor, int) and factor:
                    reach = -(-reach // of_factor)
            return _within_limits(dice, sides, reach)
        case t.Extreme(_, arguments):
            dice, sides, reaches = _sizes(arguments)
            return _within_limits(dice, sides, max(reaches))
        case t.Group(members, modifiers):
            check_modifiers(tree)
            dice, sides, reaches = _sizes(members)
            if modifiers and isinstance(modifiers[-1], t.Counting):
                return _within_limits(dice, sides, len(members) if members[1:] else dice)
            return _within_limits(dice, sides, sum(reaches))
    return _within_limits(tree.number if isinstance(tree, t.SymbolDice) else 0, 0, 0)


def check_dice(count: int, sides: int) -> None:
    """For dice whose numbers a mechanic has worked out."""
    if count < 0:
        raise InputError(FEWER_THAN_NONE.format(count))
    if sides < 1:
        raise InputError(f"a die has 1 or more sides, not {sides}")
    _within_limits(count, max(count, 1) * sides, 0)


def _within_limits(dice: int, sides: int, reach: int) -> RollSize:
    if dice > MAX_DICE:
        raise InputError(f"it rolls up to {dice:,} dice, and the limit is {MAX_DICE:,}")
    if sides > MAX_SIDES:
        why = f"its dice have up to {sides:,} sides in all, and the limit is {MAX_SIDES:,}"
        raise InputError(f"{why}, as in 1000d100")
    if reach > MAX_RESULT:
        raise InputError(f"its result could pass the limit of {MAX_RESULT:,}")
    return dice, sides, reach


def _sizes(parts: Iterable[Tree]) -> tuple[int, int, Sequence[int]]:
    """Their dice and their sides in all, and the reach of each."""
    dice, sides, reaches = zip(*map(check, parts), strict=True)
    return sum(dice), sum(sides), reaches


def _dice_size(tree: t.Dice) -> RollSize:
    count, die, modifiers = tree
    count = 1 if count is None else count
    if isinstance(count, int) and count < 0:
        raise InputError(f"there cannot be {count} dice")
    if modifiers:
        check_modifiers(tree)
    # The number of dice and the number of sides may each be rolled, with dice of their own.
    dice, sides, most = (0, 0, count) if isinstance(count, int) else check(count)
    if isinstance(die, int):
        faces = highest = abs(die)
    elif isinstance(die, t.ListedDie):
        faces, highest = len(set(die.faces)), max(map(abs, die.faces))
    elif isinstance(die, t.Faces):
        spans = [(first, first if last is None else last) for first, last, _ in die.entries]
        faces = sum(abs(last - first) + 1 for first, last in spans)
        highest = max(abs(end) for span in spans for end in span)
    else:
        of_die, sides_of_die, highest = check(die)
        dice, sides, faces = dice + of_die, sides + sides_of_die, highest
    kept = most
    for modifier in modifiers:
        if isinstance(modifier, t.Keeping) and modifier.rule[0] == "k":
            kept = min(kept, modifier.number)
        elif isinstance(modifier, t.Clamping):
            highest = max(highest, abs(modifier.number))
        elif isinstance(modifier, t.Counting):
            highest = 1
    return _within_limits(dice + most, sides + max(most, 1) * faces, kept * highest)


def check_modifiers(tree: t.Dice | t.Group) -> None:
    if isinstance(tree, t.Group):
        _check_group(tree)
        return
    count, _, modifiers = tree
    if len(modifiers) > 1:
        _check_order(tree)
    if count is None or isinstance(count, int):
        _check_keeps(1 if count is None else count, modifiers)


def _check_order(dice: t.Dice) -> None:
    kinds = [type(modifier) for modifier in dice.modifiers]
    if kinds.count(t.Rerolling) > 1:
        raise InputError("sites disagree on the order of several rerolls: write one, as in ro<=2")
    if kinds.count(t.Exploding) > 1 or kinds.count(t.Counting) > 1:
        raise InputError("the same dice can explode only once, and be counted only once")
    steps = [_STEPS[kind] for kind in kinds]
    if steps == sorted(steps):
        return
    before = kinds[: kinds.index(t.Rerolling)] if t.Rerolling in kinds else []
    if before and {*before} <= {t.Keeping, t.Exploding}:
        raise InputError(
            "a reroll written after a keep or an explosion happens first on some sites "
            "and last on others: write it first, as in 4d6ro1kh3"
        )
    raise InputError(
        f"{spell(dice)} is out of order: dice are rerolled, then explode, then meet floors, "
        "caps and keeps, and are counted last"
    )


def _check_keeps(count: int, modifiers: Sequence[Modifier]) -> None:
    ranks = range(count)
    for keeping in modifiers if count else ():
        if not isinstance(keeping, t.Keeping):
            if isinstance(keeping, t.Exploding) and not keeping.compounds:
                return  # there may be any number of dice
            continue
        if not isinstance(keeping.number, int):
            return
        if keeping.number < 0:
            raise InputError(f"{keeping.number} dice cannot be kept or dropped")
        if keeping.rule[0] == "k" and keeping.number > len(ranks):
            there = f"{len(ranks)} {'rolled' if len(ranks) == count else 'left'}"
            raise InputError(f"{spell_modifier(keeping)} keeps more dice than the {there}")
        if not (ranks := keeping.of(ranks)):
            raise InputError(f"{spell_modifier(keeping)} leaves no dice")


def _check_group(group: t.Group) -> None:
    members, modifiers = group
    kinds = [type(modifier) for modifier in modifiers]
    if not {*kinds[:-1]} <= {t.Keeping} or not {*kinds[-1:]} <= {t.Keeping, t.Counting}:
        raise InputError("braces take only keeps and drops, and then a count of successes")
    if not (members and modifiers) or (len(members) == 1 and not t.is_plain(members[0])):
        return
    if len(members) == 1:  # so the modifiers are for the dice of that sum
        for sign, term in t.terms_of(members[0]):
            if isinstance(term, int) and t.Counting in kinds:
                raise InputError(
                    "to count totals with a bonus, list each, as in {d20+5,d20+5}cs>=15"
                )
            if not (isinstance(term, int) or (sign == "+" and _can_be_ranked(term))):
                why = f"{sign.strip('+')}{spell(term)} cannot be ranked among other dice exactly"
                raise InputError(f"{why}: only added dice can, with their rerolls, floors and caps")
    _check_keeps(number_ranked(group) or 0, modifiers)


def _can_be_ranked(tree: Tree) -> bool:
    match tree:
        case t.Dice(int() | None, int() | t.ListedDie() | t.Faces(), modifiers):
            return {*map(type, modifiers)} <= {t.Rerolling, t.Clamping}
    return False
