"""Writes a tree out again, in plain notation or in a player's words, to show how it was read.

Plain notation avoids the spellings that Roll20, Foundry and Avrae disagree on. None of them allows
brackets around a number within dice, so brackets select this notation's own meaning: d(66) is one
die, 1d20cs>=(19) is a count, and 3d6kh2kl(1) keeps in turn.
"""

import re

from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.tree import Modifier, Tree, has_dice, is_plain, terms_of

ADVANTAGES = ("advantage", "disadvantage")  # a roll that starts with one is about a d20
DIGIT_DICE = (66, 666)  # as sides, these are far likelier d6s read as digits

_LOOSEST_FIRST = ("if", "or", "and", "not", "comparison", "sum", "product", "factor")
_LEVELS = {t.Conditional: "if", t.Sum: "sum", t.Product: "product"}
_LEVELS |= {t.Comparison: "comparison", t.Membership: "comparison"}
_RELATIONS = {">=": "at least", "<=": "at most", ">": "more than", "<": "less than", "!=": "not"}


def spell(tree: Tree | t.Symbols | t.Mechanic) -> str:
    """The plain notation, which reads back as the same roll."""
    match tree:
        case t.Dice(count, die):
            number = "" if count is None else _bracketed(count)
            gap = " " if isinstance(die, t.ListedDie) and die.is_own else ""
            return gap.join([number, _die(die), _modifiers(tree)]).strip()
        case t.SymbolDice(number, name):
            return f"{_bracketed(number)} {name}"
        case t.Group(members):
            return f"{{{','.join(map(spell, members))}}}{_modifiers(tree)}"
        case t.Sum(terms):
            wordy = t.SymbolDice, t.Name, t.Call, t.RuleCall
            gap = " " if terms[1:] and any(isinstance(term, wordy) for _, term in terms) else ""
            signed = [
                sign + gap + _term(sign, term, is_followed=place < len(terms))
                for place, (sign, term) in enumerate(terms, 1)
            ]
            return gap.join(signed).removeprefix("+" + gap)
        case t.Product(factors):
            return "".join(sign + _operand(factor, "factor") for sign, factor in factors)[1:]
        case t.Extreme(function, arguments):
            return f"{function}({','.join(map(spell, arguments))})"
        case t.Name(text):
            return text
        case t.Label(text):
            return f'"{text}"'
        case t.Comparison(_, comparison, right):
            return f"{_total(tree)} {'==' if comparison == '=' else comparison} {_one_value(right)}"
        case t.Logic("not", (operand,)):
            return f"not {_operand(operand, 'not')}"
        case t.Logic(operator, operands):
            return f" {operator} ".join(_operand(one, "not") for one in operands)
        case t.Conditional(condition, then, otherwise):
            first = f"if {_operand(condition, 'or')} then {_operand(then, 'or')}"
            return f"{first} else {spell(otherwise)}"
        case t.Call(function, arguments):
            return f"{function}({', '.join(map(_argument, arguments))})"
        case t.RuleCall(name, arguments, named):
            given = [*map(spell, arguments), *(f"{key} = {spell(one)}" for key, one in named)]
            return f"{name}({', '.join(given)})"
        case t.Membership(value, t.Faces((t.Face(first, last),))) if last is not None:
            return f"{_operand(value, 'sum')} in {_range(first, last)}"
        case t.Membership(value, faces):
            return f"{_operand(value, 'sum')} in {_argument(faces)}"
        case t.Deck(faces):
            return f"deck{_argument(faces)}"
        case t.Results(names):
            return ", ".join(map(spell, names))
        case t.Symbols(labels):
            return f"[{', '.join(spell(t.Label(label)) for label in labels)}]"
        case t.Mechanic((), result):
            return re.sub(rf"(?i)^({'|'.join(ADVANTAGES)})\b", r"(\1)", spell(result))
        case t.Mechanic(statements, result):
            return "; ".join([*map(_statement, statements), spell(result)])
    return str(tree)


def _statement(statement: t.Statement) -> str:
    match statement:
        case t.Assignment(name, value):
            return f"{name} = {spell(value)}"
        case t.Require(condition):
            return f"require {spell(condition)}"
        case t.Reroll(name, most):
            return f"reroll {name}" if most is None else f"reroll {_bracketed(most)} of {name}"
        case t.If(condition, then, (t.If() as chained,)):
            return f"if {spell(condition)} do {_block(then)} else {_statement(chained)}"
        case t.If(condition, then, otherwise):
            # The ; keeps an if that only starts the else block from joining the chain.
            gap = "; " if otherwise and isinstance(otherwise[0], t.If) else " "
            rest = f" else{gap}{_block(otherwise)}" if otherwise else ""
            return f"if {spell(condition)} do {_block(then)}{rest} end"
        case t.For(name, t.Range(first, last, step), body):
            by = "" if step == 1 else f" by {_operand(step, 'sum')}"
            return f"for {name} in {_range(first, last)}{by} do {_block(body)} end"
        case t.For(name, values, body):
            assert not isinstance(values, t.Range)
            listed = _argument(values) if isinstance(values, t.Faces) else _one_value(values)
            return f"for {name} in {listed} do {_block(body)} end"
        case t.Definition(name, parameters, body, result):
            rule = f"do {_block(body)}; {spell(result)} end" if body else f"= {spell(result)}"
            return f"def {name}({', '.join(parameters)}) {rule}"
        case t.Choose(name, options):
            return f"{name} = choose({', '.join(map(_face, options.entries))})"
        case t.Pick(name, fewest, most, pool):
            number = spell(most) if fewest == most else _range(fewest, most)
            return f"{name} = pick({number}, {pool.text})"
        case t.Opponent(inner):
            return f"opponent: {_statement(inner)}"
        case t.PlayFor(goal):
            return f"play for {spell(goal)}"
    loop = "repeat" if isinstance(statement, t.Repeat) else "while"
    return f"{loop} {spell(statement[0])} do {_block(statement.body)} end"


def _block(statements: t.Block) -> str:
    return "; ".join(map(_statement, statements))


def _range(first: Tree | t.Symbols, last: Tree) -> str:
    return f"{_operand(first, 'sum')}..{_operand(last, 'sum')}"


def dashed_range(tree: Tree) -> str:
    """19..20, if the tree is 19-20."""
    match tree:
        case t.Sum((("+", int(first)), ("-", int(last)))) if first < last:
            return f"{first}..{last}"
    return ""


def _one_value(tree: Tree) -> str:
    """In brackets, if it would look like several values, as {2, 5}, 5/6 and 1-6 do."""
    is_a_set = isinstance(tree, t.Group) and tree.members and not tree.modifiers
    is_a_pair = re.fullmatch(r"-?\d+/\d+", text := _operand(tree, "sum"))
    return f"({text})" if is_a_set or is_a_pair or dashed_range(tree) else text


def spell_modifier(modifier: Modifier) -> str:
    match modifier:
        case t.Rerolling(faces, once):
            return ("ro" if once else "rr") + _test(faces)
        case t.Exploding(None, compounds, once):
            return "xo" if once else "!!" if compounds else "!"
        case t.Exploding(t.FaceTest() as faces, compounds, once):
            return ("xo" if once else "!!e" if compounds else "e") + _test(faces)
        case t.Counting(t.FaceTest(comparison, number)):
            return f"cs{comparison}{_signed(number)}"
    return f"{modifier[0]}{_signed(t.number_in(modifier))}"


def say(tree: Tree | t.Mechanic) -> str:
    """In a player's words, such as "4d6, drop the lowest". Arithmetic stays as it is written."""
    match tree:
        case t.Mechanic((), result):
            return say(result)
        case t.Comparison(left, comparison, right) if has_dice(tree):
            total = f"the total of {_inner(left)}" if isinstance(left, t.Dice) else say(left)
            if is_plain(left) and is_plain(right):
                verb = "is" if comparison == "=" else f"is {_RELATIONS[comparison]}"
                return f"{total} {verb} {_inner(right)}"
        case t.Dice(count, die, modifiers):
            subject = spell(tree._replace(modifiers=()))
            if isinstance(die, t.ListedDie) and die.is_own:  # it may have an ordinary die's name
                subject += " of your own"
            return _with_clauses(subject, modifiers, count or 1)
        case t.Group(members, modifiers) if modifiers:
            listed = " and ".join(map(_inner, members))
            subject = f"the totals of {listed}" if len(members) > 1 else say(members[0])
            return _with_clauses(subject, modifiers, None)
        case t.Sum(terms):
            said = " ".join(f"{sign} {_inner(term)}" for sign, term in terms)
            return said[0].strip("+") + said[2:]
        case t.Extreme(function, arguments):
            end = "high" if function == "max" else "low"
            degree = "est" if len(arguments) > 2 else "er"
            return f"the {end}{degree} of {' and '.join(map(_inner, arguments))}"
    return spell(tree)


def _with_clauses(subject: str, modifiers: tuple[Modifier, ...], count: Tree | None) -> str:
    match count, modifiers:
        case int(rolled), (*before, t.Keeping("kh", int(kept))) if rolled - 1 == kept > 1:
            if all(isinstance(modifier, t.Rerolling | t.Clamping) for modifier in before):
                modifiers = (*before, t.Keeping("dl", 1))  # as players say it
    clauses = list(map(_clause, modifiers))
    if t.adds_dice(modifiers) and t.Keeping in map(type, modifiers):
        clauses[list(map(type, modifiers)).index(t.Exploding)] += ", each explosion as a new die"
    return ", ".join([subject, *clauses])


def _clause(modifier: Modifier) -> str:
    match modifier:
        case t.Rerolling(faces, once):
            return f"reroll {_faces(faces)} {'once' if once else 'until gone'}"
        case t.Exploding(faces, compounds, once):
            on = " once" * once + ("" if faces is None else f" on {_faces(faces)}")
            return f"exploding{on}{', each explosion added to its own die' * compounds}"
        case t.Clamping(bound, number):
            return f"each die counts as at {'least' if bound == 'min' else 'most'} {_inner(number)}"
        case t.Keeping(rule, number):
            verb = "keep" if rule[0] == "k" else "drop"
            end = "highest" if rule[1] == "h" else "lowest"
            return f"{verb} the {end}" if number == 1 else f"{verb} the {end} {_inner(number)}"
    return f"count the {_faces(modifier.successes)}"


def _faces(test: t.FaceTest) -> str:
    if test.comparison == "in":
        return " and ".join(f"{face}s" for face in sorted(test.number))
    beyond = {">=": " or higher", "<=": " or lower", "=": ""}[test.comparison]
    return "1s and 2s" if test == ("<=", 2) else f"{_signed(test.number)}s{beyond}"


def _test(test: t.FaceTest) -> str:
    if test.comparison == "in":
        return f"{{{','.join(map(str, sorted(test.number)))}}}"
    is_bare = test.comparison == "=" and not _signed(test.number).startswith("-")
    return _signed(test.number) if is_bare else test.comparison + _signed(test.number)


def _modifiers(tree: t.Dice | t.Group) -> str:
    """Where the sites would read them otherwise, a number in brackets says what is meant."""
    texts = list(map(spell_modifier, tree.modifiers))
    if sites_disagree_on_keeps(tree):
        last = max(p for p, one in enumerate(tree.modifiers) if isinstance(one, t.Keeping))
    elif looks_critical(tree) and is_one_die(tree):
        last = -1
    else:
        return "".join(texts)
    texts[last] = re.sub(r"-?[0-9]+$", r"(\g<0>)", texts[last])
    return "".join(texts)


def _die(die: Tree | t.ListedDie | t.Faces) -> str:
    if isinstance(die, t.ListedDie):
        return die.name
    if isinstance(die, t.Faces):
        return f"d{_argument(die)}"
    if t.Dice in map(type, t.nodes(die)):
        return f"d[[{spell(die)}]]"  # as on Roll20, since d(d6) is in doubt
    return f"d({die})" if die in DIGIT_DICE else f"d{_bracketed(die)}"


def _argument(argument: Tree | t.FaceTest | t.Faces) -> str:
    if isinstance(argument, t.Faces):
        return f"{{{', '.join(map(_face, argument.entries))}}}"
    if isinstance(argument, t.FaceTest):
        sign = "" if argument.comparison == "=" else f"{argument.comparison} "
        return sign + _one_value(argument.number)
    return spell(argument)


def _face(face: t.Face) -> str:
    last = "" if face.last is None else f"..{spell(face.last)}"
    first = _one_value(face.first) if dashed_range(face.first) else spell(face.first)
    return first + last + ("" if face.weight == 1 else f": {spell(face.weight)}")


def _total(test: t.Comparison) -> str:
    """Before a number, dice need brackets, or it could be read as a count of successes."""
    left, text = test.left, _operand(test.left, "sum")
    may_count = isinstance(terms_of(test.right)[0][1], int) and test.comparison != "!="
    is_alike = is_one_die(left) and test.comparison not in ("<", ">")
    needs_brackets = isinstance(left, t.Dice | t.Group) and may_count and not is_alike
    if needs_brackets or text.endswith("xo"):
        return f"({text})"
    return text if has_dice(left) else _one_value(left)


def _term(sign: str, term: Tree, is_followed: bool) -> str:
    """Brackets keep 4d6-(l) from dropping a die, and (d8cs>=7)+3 from only colouring one."""
    text = _operand(term, "product")
    last = t.factors_of(term)[-1][1]
    is_a_count = isinstance(last, t.Dice) and t.Counting in map(type, last.modifiers)
    if is_followed and is_a_count and is_one_die(last) and not text.endswith(")"):
        return f"({text})"
    return f"({text})" if sign == "-" and re.match(r"(?i)[hl][0-9]*\b", text) else text


def _signed(number: Tree) -> str:
    return str(number) if isinstance(number, int) else f"({spell(number)})"


def _inner(tree: Tree) -> str:
    words = say(tree)
    return words if words == _operand(tree, "product") else f"({words})"


def _bracketed(tree: Tree) -> str:
    return spell(tree) if isinstance(tree, int) and tree >= 0 else f"({spell(tree)})"


def _operand(tree: Tree | t.Symbols, loosest: str) -> str:
    """In brackets, if it binds more loosely than may stand there."""
    level = tree.operator if isinstance(tree, t.Logic) else _LEVELS.get(type(tree), "factor")
    is_looser = _LOOSEST_FIRST.index(level) < _LOOSEST_FIRST.index(loosest)
    return f"({spell(tree)})" if is_looser else spell(tree)


def sites_disagree_on_keeps(tree: t.Dice | t.Group) -> bool:
    """Here several keeps apply in turn. rpg-dice-roller ranks the whole roll for each, and Avrae
    keeps whatever any of them would keep."""
    keeps = [modifier for modifier in tree.modifiers if isinstance(modifier, t.Keeping)]
    if len(keeps) < 2 or sorted(keeping.rule for keeping in keeps) == ["dh", "dl"]:
        return False
    if not all(isinstance(keeping.number, int) for keeping in keeps):
        return False
    if (dice := number_ranked(tree)) is None or dice > t.MAX_DICE:
        return True
    each = [set(keeping.of(range(dice))) for keeping in keeps]
    only_keeps = all(keeping.rule[0] == "k" for keeping in keeps)
    in_turn = set(t.kept_ranks(keeps, dice))
    return in_turn != set.intersection(*each) or (only_keeps and in_turn != set.union(*each))


def is_one_die(tree: Tree) -> bool:
    """Whether one die is rolled, or is all that is kept, so that a count is 0 or 1."""
    if not isinstance(tree, t.Dice) or (dice := number_ranked(tree)) is None:
        return False
    known = [one for one in tree.modifiers if isinstance(t.number_in(one), int)]
    return len(t.kept_ranks(known, dice)) == 1


def looks_critical(tree: Tree) -> bool:
    """Whether its cs picks out the high faces of a die that has critical hits."""
    match tree:
        case t.Dice(_, 20 | 100, (*_, t.Counting(successes))):
            return successes.comparison != "<="
    return False


def number_ranked(tree: t.Dice | t.Group) -> int | None:
    """How many dice or totals the keeps start with, if that is plain to see."""
    if isinstance(tree, t.Group):
        if len(tree.members) > 1:
            return len(tree.members)
        added = [term for _, term in terms_of(tree.members[0]) if not isinstance(term, int)]
        counts = [number_ranked(term) if isinstance(term, t.Dice) else None for term in added]
        return None if None in counts else sum(filter(None, counts))
    if t.adds_dice(tree.modifiers):
        return None
    return 1 if tree.number is None else tree.number if isinstance(tree.number, int) else None
