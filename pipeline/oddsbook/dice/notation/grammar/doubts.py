"""Refuses what the grammar can read, but what a player may have meant otherwise.

Each check is given where the text of its subject starts, and the scanner stands at its end.
"""

import re
from typing import TYPE_CHECKING

from oddsbook.dice.notation import spelling
from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.spelling import dashed_range, is_one_die, spell
from oddsbook.dice.notation.tree import PlacedError, Tree, terms_of

if TYPE_CHECKING:
    from oddsbook.dice.notation.grammar.expressions import Parser

_A_BONUS = re.compile(r"(?:\[[^\]]*\])?[-+](?:[0-9]*d)?[0-9]+(?![0-9]*[a-z*])")
_TIGHT_NAME = re.compile(r"\S>=?[^\s=]")  # 5d10>=target, with no space around its sign
_BARE_COUNT = re.compile(r"cs[0-9]")
_COUNTS_OR_TESTS = "counts successes on Roll20 and tests the total elsewhere"
_BRACES = "braces add their numbers up, unless they follow the word in"
_A_DASH = "a dash subtracts, and a range has two dots"


class ThresholdError(PlacedError):
    """A roll that ends in a comparison. As a test of the total, it means these bounds."""

    at_least: int | None = None
    at_most: int | None = None


def check_rolled_die(parser: "Parser", dice: t.Dice, start: int) -> None:
    """On AnyDice, 3d(d20+1) and 2d{d6} are separate rolls of what is in the brackets."""
    if t.Dice not in map(type, t.nodes(dice.die)):
        return
    if not isinstance(dice.die, t.Faces):
        why = "a roll after d is rolled that many times on AnyDice, as in rolls(3, d20+1), "
        why += "and gives the sides elsewhere, as in sides = d20+1; 3d(sides)"
    elif dice.number in (None, 1) and not dice.modifiers:
        return  # the two readings agree
    else:
        why = "a roll among the faces may be made for each die, as in rolls(2, d{0, d6}), "
        why += "or once for them all, as in a = d6; 2d{0, a}"
    if dice.modifiers:
        why += "; after rolls, a function such as highest or count does a modifier's work"
    raise PlacedError(why, parser.place(start))


def check_modifiers(parser: "Parser", tree: t.Dice | t.Group, start: int, first: int) -> None:
    """The text of its modifiers starts at `first`. A bracket among them settles any doubt."""
    written = parser.text[first : parser.at]
    if written.startswith("m") and parser.follows_a_space(first):
        _check_bound(parser, tree, start)
    if "(" in written or (len(tree.modifiers) < 2 and "cs" not in written):
        return
    if spelling.sites_disagree_on_keeps(tree):
        raise parser.error(
            "several keeps apply in turn on some sites, and each to the whole roll on others: "
            "write one, as in 4d6dl2, or bracket the last number to keep in turn, as in "
            "3d6kh2kl(1); both ends are kept as in p = 3d6; highest(p) + lowest(p)",
            start,
        )
    if isinstance(tree.modifiers[-1], t.Counting):
        is_critical, is_bare = spelling.looks_critical(tree), _BARE_COUNT.search(written)
        is_suspect = is_critical or is_bare or parser.sees(_A_BONUS)
        if (is_suspect and is_one_die(tree)) or (is_critical and is_bare):
            why = "cs only colours a critical roll on Roll20, and counts successes on Foundry: "
            why += "leave it out for the total, or bracket its number to count, as in 1d20cs>=(19)"
            raise parser.error(why, start)


def _check_bound(parser: "Parser", tree: t.Dice | t.Group, start: int) -> None:
    """No die of "2d6 max 10" comes near 10."""
    match tree:
        case t.Dice(int(count), int(sides), (t.Clamping(bound, int(number)),)):
            if sides < number < count * sides:
                total = f"{'min' if bound == 'max' else 'max'}({count}d{sides},{number})"
                why = f"{bound} is for each die, but {number} fits only the total: write {total}"
                raise parser.error(why, start)


def check_test(parser: "Parser", test: t.Comparison, start: int) -> None:
    """Within a mechanic, 10d6>=5 tests the total, unless no total is as low as its number."""
    match test:
        case t.Comparison(t.Dice(int(count), int(sides), modifiers), _, int(face)):
            if 1 <= face <= sides and face < count and t.Keeping not in map(type, modifiers):
                check_whole_test(parser, test, start)


def check_tight_test(parser: "Parser", test: t.Comparison, start: int, sign: re.Match[str]) -> None:
    """Wherever 5d10>7 stands, Roll20 counts its dice. It takes no space around the sign."""
    is_spaced = any(map(parser.follows_a_space, sign.span()))
    if is_spaced or sign[0] in ("==", "!=") or parser.text[sign.start() - 1] in ")]":
        return
    dice = t.factors_of(terms_of(test.left)[-1][1])[-1][1]  # what stands just before the sign
    match dice, terms_of(test.right)[0][1]:
        case t.Dice(count, int(sides), modifiers), int(face) if 1 <= face <= sides:
            if count in (None, 1) or is_one_die(dice) or t.Counting in map(type, modifiers):
                return
            check_whole_test(parser, test, start)
            count = f"cs{sign[0].rstrip('=')}={face}"
            why = f"{sign[0]}{face} {_COUNTS_OR_TESTS}: to count, write as in 5d10{count} or "
            why += f"{{5d10+3d8}}{count}; to test, put spaces around the sign"
            raise PlacedError(why, parser.place(start))


def check_whole_test(parser: "Parser", test: t.Comparison, start: int) -> None:
    """10d6>=5, which is all of a roll."""
    dice, comparison, right = test
    (_, number), *rest = terms_of(right)
    is_as_on_roll20 = isinstance(number, t.Name) and _TIGHT_NAME.search(parser.typed)
    if not isinstance(dice, t.Dice | t.Group) or t.Counting in map(type, dice.modifiers):
        return
    if not (isinstance(number, int) or (is_as_on_roll20 and not is_one_die(dice))):
        return
    if comparison == "!=" or (comparison in (">=", "<=", "=") and is_one_die(dice)):
        return  # no site counts so, or the count and the test agree
    counting = t.Counting(t.FaceTest(comparison.rstrip("=") + "=", number))  # Roll20's > is >=
    counted = t.Sum((("+", dice._replace(modifiers=(*dice.modifiers, counting))), *rest))
    advice = f"to count, write {spell(counted)}; to test, write {spell(test)}"
    advice += ", and keep the rest as it is" if start > parser.roll_start or parser.peek() else ""
    why = f"{comparison}{spell(number)} {_COUNTS_OR_TESTS}: {advice}"
    error = ThresholdError(why, parser.place(start))
    if isinstance(right, int):
        error.at_least = {">=": right, ">": right + 1, "=": right}.get(comparison)
        error.at_most = {"<=": right, "<": right - 1, "=": right}.get(comparison)
    raise error


def check_range(parser: "Parser", face: Tree, start: int) -> None:
    """A table prints the faces 1-6, and nobody writes -5 that way."""
    if span := dashed_range(face):
        raise PlacedError(f"{_A_DASH}: write {span}", parser.place(start))


def check_one_value(parser: "Parser", tree: Tree, start: int) -> None:
    """As a value to compare with, `5/6` would be 0, and `5 or 6` would be 1."""
    match tree:
        case t.Product(((_, int(a)), ("/", int(b)))) | t.Logic("or", (int(a), int(b), *_)):
            if a < b or isinstance(tree, t.Logic):
                why = f"several values are listed as in a in {{{a}, {b}}} or count(p, {{{a}, {b}}})"
                raise parser.error(why, start)


def check_right_side(parser: "Parser", test: t.Comparison, sign: re.Match[str]) -> None:
    """Nobody who writes a >= 19-20 means -1, and nobody who writes a == {5, 6} means 11."""
    is_bracketed = test.right is parser.bracketed
    if test.comparison in ("=", "!=") and (not is_bracketed or isinstance(test.right, t.Logic)):
        check_one_value(parser, test.right, sign.end())
    if not (is_bracketed or isinstance(test.right, int)):
        _check_several(parser, test.left, test.comparison, test.right, sign.start())


def check_left_side(parser: "Parser", test: t.Comparison, start: int) -> None:
    """The same mistakes the other way round, as in 19-20 <= a."""
    if not isinstance(test.right, int):
        if test.comparison in ("=", "!="):
            check_one_value(parser, test.left, start)
        _check_several(parser, test.right, test.comparison, test.left, start)


def _check_several(parser: "Parser", value: Tree, comparison: str, other: Tree, at: int) -> None:
    is_a_list = isinstance(other, t.Group) and other.members[1:] and not other.modifiers
    if several := dashed_range(other) or (is_a_list and not t.has_dice(other) and spell(other)):
        why = _BRACES if is_a_list else _A_DASH
        among = f"{spell(value)} {'not in' if comparison == '!=' else 'in'} {several}"
        raise PlacedError(f"{why}: write {among}, or put arithmetic in brackets", parser.place(at))


def check_alternative(parser: "Parser", word: str, before: Tree, operand: Tree, at: int) -> None:
    """In `a == 5 or 6`, `5 or 6 == a` and `a != 1 and 2`, a bare number would hold by itself."""
    sign, among = ("=", "in") if word == "or" else ("!=", "not in")
    match before, operand:
        case int(), t.Comparison(int()):
            before, operand = operand, before
    is_equality = isinstance(before, t.Comparison) and before.comparison == sign
    if isinstance(operand, int) and (is_equality or isinstance(before, t.Membership)):
        why = f"each side of {word} is a whole condition"
        raise parser.error(f"{why}; several values are tested as in a {among} {{5, 6}}", at)
