"""What an attack makes of an attacking die, before it is rerolled."""

from typing import NamedTuple

from oddsbook.buttonmen.rules.dice import Die, choice_sizes
from oddsbook.buttonmen.rules.moves import Attack, Dice
from oddsbook.buttonmen.rules.rerolls import resized
from oddsbook.buttonmen.rules.rulebook import rule_of, without


class Changed(NamedTuple):
    dice: tuple[Die, ...]  # two if it split
    is_new: bool  # a new die is rolled, even if it is konstant or has just rolled in a trip
    swings: bool  # whether mood and mad act on that roll


def splits(attackers: Dice, targets: Dice) -> bool:
    one_on_one = len(attackers) == len(targets) == 1
    return one_on_one and any(rule_of(die).splits_attacker for die in (*attackers, *targets))


def changed(die: Die, attack: Attack, captured: Dice, *, split: bool) -> Changed:
    """An attacker once it has spent its skills, changed its shape, and perhaps split."""
    rule, is_new = rule_of(die), split
    if rule.spent_by_attacking:
        die = without(die, lambda rule: rule.spent_by_attacking)
    for change in rule.becomes:
        if new := change(die, attack):
            die, is_new = new, True
    if borrows := rule.borrows_body and len(captured) == 1:
        die, is_new = captured[0].showing(None).with_skills(die.skills), True
    if attack in rule.copies_captive:
        die, is_new = captured[0].showing(None), True
    return Changed(_halves(die) if split else (die,), is_new, swings=not borrows)


def turbo_sizes(die: Die, attack: Attack, attackers: Dice, targets: Dice) -> tuple[int, ...]:
    """The sizes that its owner picks from as it attacks, if it is a turbo die."""
    if not rule_of(die).picks_size or attack is Attack.BOOM:
        return ()
    if attack is not Attack.TRIP:  # a trip rolls the die before any change
        bare = [each.with_skills(frozenset()) for each in targets]  # a copied turbo is not its own
        die = changed(die, attack, bare, split=splits(attackers, targets)).dice[0]
    picks = die.choice and rule_of(die).picks_size and not rule_of(die).keeps_value
    return choice_sizes(die.choice) if picks else ()


def _halves(die: Die) -> tuple[Die, Die]:
    """The odd side goes to the first die, and that of a twin's second half to the second."""
    die = without(die, lambda rule: rule.lost_in_split)
    first = tuple((sides + 1 - half) // 2 for half, sides in enumerate(die.sides))
    second = tuple(sides - taken for sides, taken in zip(die.sides, first, strict=True))
    return die.with_sides(first), die.with_sides(second)


def every_form(die: Die) -> set[Die] | None:
    """The die with all the sizes and skills it can ever have, or None if other dice decide."""
    rule = rule_of(die)
    if rule.borrows_body or rule.copies_captive or rule.splits_attacker:
        return None
    waiting, seen = [die], set()
    while waiting:
        if (form := waiting.pop()) not in seen:
            seen.add(form)
            waiting += resized(form)
            waiting += [changed(form, attack, (), split=False).dice[0] for attack in Attack]
            waiting += map(form.with_choice, turbo_sizes(form, Attack.TRIP, [form], []))
    return seen
