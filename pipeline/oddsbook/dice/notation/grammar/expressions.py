"""Reads expressions. A method of `Parser` is a rule of the grammar."""

import re
from collections.abc import Callable, Collection, Mapping
from itertools import filterfalse
from typing import TypeVar

from oddsbook.dice import arcs_dice
from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.grammar import calls, dice, doubts, mistakes, scanner, statements, words
from oddsbook.dice.notation.grammar.scanner import BREAK, COMPARISON, DIE_WORD, KEYWORDS, Scanner
from oddsbook.dice.notation.symbols import named_dice
from oddsbook.dice.notation.tree import PlacedError, Tree

T = TypeVar("T")

MAX_NESTING = 20
MAX_LABEL = 100  # characters
MAX_NAME = 60

_ARCS_DIE = re.compile(f"(?:{'|'.join(arcs_dice.FACES)})(?:e?s)?(?![a-z_])")
_ARCS_DICE = named_dice({"arcs": arcs_dice.FACES})
# Most factors are a number or ordinary dice, and one match reads those.
_COMMON_FACTOR = re.compile(r"([0-9]{1,9})?d([0-9]{1,9})(?![0-9])|([0-9]{1,9})(?=[-+*/,)}]|$)")
_OTHER_SETS = re.compile(r"\([0-9]+,|[0-9]+\+(?![0-9(a-z])")  # (5, 6) and 5+
_SETS = re.compile(r"=(?!=)")
_AND_OF_SYMBOLS = re.compile(r"and|&&?")
_MULTIPLICATIONS = ("*", "/", "%")
_ENDS_A_SUM = frozenset(["", ")", "}", "]", "<", ">", "=", BREAK])
_ENDS_AN_EXPRESSION = frozenset(["", ")", "}", "]", ",", BREAK])


class Parser(Scanner):
    """Reads a text in which `own_dice` may be named, or one about a roll's `symbols`.

    `names` are those that are known beforehand, such as parameters with a value.
    """

    def __init__(
        self,
        typed: str,
        own_dice: Mapping[str, t.NamedDie] = {},
        names: Collection[str] = (),
        symbols: Collection[str] = (),
    ) -> None:
        super().__init__(typed)
        if not symbols and _ARCS_DIE.search(self.text):  # any other text is read faster without
            own_dice = {**_ARCS_DICE, **own_dice}
        self.dice, self.symbols = own_dice, list(symbols)
        own_names = [name for name in own_dice if name in self.text] if own_dice else symbols
        self.own_names = _any_of(own_names) if own_names else None
        # In lower case. It gains every name that is set or used.
        self.names = set(filterfalse(DIE_WORD.fullmatch, map(str.lower, names))) if names else set()
        self.claimed: set[str] = set()
        self.depth = self.branches = self.statements_read = self.roll_start = self.end_of_block = 0
        self.is_testing = False  # in the condition of an if, a while or a require
        self.is_listing = False  # where a comma is followed by the next value
        # A name may start as dice do, as d20_roll does.
        may_have_names = own_names or self.names or self.has_statements or "_" in self.text
        self.reads_common = not (may_have_names or self.has_spaced_digits)
        self.spellings: dict[str, str] = {}  # each name so far, as it was first typed
        self.rules: set[str] = set()  # the sub-rules so far, which hide any function of their name
        self.pools: set[str] = set()  # the names that were last set to dice
        self.labels: list[tuple[t.Label, t.Place]] = []
        # The tree forgets how a part was typed, which matters to what is read around it.
        self.bracketed: Tree | None = None
        self.rounded: list[Tree] = []
        self.best_of: list[Tree] = []
        self.bare_test: tuple[t.Comparison, int] | None = None  # and where it starts

    def claim(self, word: str) -> bool:
        """Read a word as part of a pasted roll, as the L of 4d6-L, unless it is a known name."""
        if word not in self.names:
            self.claimed.add(word)
        return word not in self.names

    def whole_roll(self) -> Tree:
        """A whole roll, which may be pasted with a chat command such as /roll."""
        if self.peek() in "/!r":
            words.skip_command(self)
        self.roll_start = self.at
        tree = self.expression()
        if self.bare_test and self.bare_test[0] is tree and not self.has_statements:
            doubts.check_whole_test(self, *self.bare_test)
        return tree

    def condition(self) -> Tree:
        was_testing, self.is_testing = self.is_testing, True
        tree = self.expression()
        self.is_testing = was_testing
        return tree

    def expression(self) -> Tree:
        if (first := self.peek()) == "i" and self.sees_keyword("if"):
            return self.nested(self.conditional)
        if first == "n":
            return self.disjunction(self.negation())
        start, tree = self.at, self.sum()
        if self.peek() in _ENDS_AN_EXPRESSION:
            return tree
        return self.disjunction(self.comparisons(tree, start))

    def conditional(self) -> Tree:
        branches = []
        while self.sees_keyword("if"):
            statements.check_chain(self.branches, place := self.place())
            self.accept("if")
            self.branches += 1
            condition = self.condition()
            if not self.keyword("then"):
                raise mistakes.unexpected(self, "expected then, as in if a > 3 then 1 else 0")
            is_setting, start = self.sees_assignment(), self.place()
            branches.append((condition, then := self.branch()))
            if self.keyword("else"):
                continue
            if is_setting and isinstance(then, t.Comparison):
                raise PlacedError(mistakes.NEEDS_A_BLOCK, start)
            if self.peek() not in ("", BREAK, ")", ",", ";") and self.word() != "end":
                raise mistakes.unexpected(self, "expected else")
            why = "this if has no else: say what it gives otherwise, as in else 0"
            raise PlacedError(why, place)
        tree = self.branch()
        self.branches -= len(branches)
        for condition, then in reversed(branches):
            tree = t.Conditional(condition, then, tree)
        return tree

    def branch(self) -> Tree:
        if self.sets_a_name():
            why = f"an if gives a value, and sets no name: write {self.word()} = if ... then ..."
            raise PlacedError(f"{why} else ..., or compare with ==", self.place())
        return self.expression()

    def disjunction(self, first: Tree) -> Tree:
        operands = [self.conjunction(first)]
        while self.keyword("or"):
            start = self.at
            operands.append(self.conjunction(self.negation()))
            doubts.check_alternative(self, "or", operands[-2], operands[-1], start)
        return t.Logic("or", tuple(operands)) if len(operands) > 1 else operands[0]

    def conjunction(self, first: Tree) -> Tree:
        operands = [first]
        while self.take(_AND_OF_SYMBOLS) if self.symbols else self.keyword("and"):
            start = self.at
            if isinstance(first, int | t.Sum | t.Label) and self.sets_a_name():
                raise self.error("statements are joined by ; or a new line, and == compares")
            operands.append(self.negation())
            doubts.check_alternative(self, "and", operands[-2], operands[-1], start)
        return t.Logic("and", tuple(operands)) if len(operands) > 1 else first

    def negation(self) -> Tree:
        start = self.at
        if self.peek() == "n" and self.sees_keyword("not") and self.accept("not"):
            return t.Logic("not", (self.nested(self.negation),))
        return self.comparisons(self.sum(), start)

    def comparisons(self, left: Tree, start: int) -> Tree:
        """Any comparison that follows, or a chain of them such as 1 <= a <= 3."""
        chain: list[t.Comparison] = []
        if self.peek() in ("i", "n") and (membership := self.membership(left)):
            return membership
        is_bracketed = left is self.bracketed
        while sign := self.take(COMPARISON):
            if chain and (t.has_dice(left) or t.Comparison in map(type, t.nodes(left))):
                why = "the middle of a chain is used twice, so name it, as in a = d6; 2 <= a <= 5"
                raise self.error(why, sign.start())
            chain.append(test := t.Comparison(left, sign[0].replace("==", "="), left := self.sum()))
            doubts.check_right_side(self, test, sign)
            if len(chain) == 1 and not is_bracketed:
                doubts.check_left_side(self, test, start)
            if len(chain) == 1 and not self.is_testing:
                doubts.check_tight_test(self, test, start, sign)
                if isinstance(test.left, t.Dice | t.Group) and not is_bracketed:
                    self.bare_test = test, start
                    doubts.check_test(self, test, start)
        return t.Logic("and", tuple(chain)) if len(chain) > 1 else chain[0] if chain else left

    def membership(self, value: Tree) -> Tree | None:
        """Any `in {5, 6}`, `in 19..20` or `not in ...` that follows."""
        start, is_negated = self.at, self.keyword("not")
        if not self.keyword("in"):
            self.at = start
            return None
        if self.accept("{"):
            faces = dice.read_values(self, "}")
        else:
            at, first = self.at, 0 if self.sees(_OTHER_SETS) else self.sum()
            if not self.accept(".."):
                doubts.check_range(self, first, at)
                why = "in takes values in braces or a range, as in a in {5, 6} or a in 19..20"
                raise self.error(f"{why}; a pool is searched as in count(p, 6) > 0", start)
            faces = t.Faces((t.Face(first, self.sum()),))
        test = t.Membership(value, faces)
        return t.Logic("not", (test,)) if is_negated else test

    def sum(self) -> Tree:
        outer = len(self.best_of)
        terms: words.Terms = [("+", self.product(self.factor()))]
        if isinstance(first := terms[0][1], t.Sum) and len(first.terms) == 1:
            terms = list(first.terms)  # the first term of -d4+d20
        while (sign := self.peek()) not in _ENDS_A_SUM:
            if sign in "+-":
                if self.text.startswith("+)", self.at):  # as in count(p, 4+)
                    break
                self.at += 1
                terms.append((sign, self.product(self.factor())))
            elif words.read_words(self, terms, self.best_of[outer:]):
                sign, last = terms.pop()  # notation may follow, as in "4d6 reroll 1s once kh3 * 2"
                for modifier in dice.read_modifiers(self):
                    last = words.modified(last, modifier)
                terms.append((sign, self.product(last)))
            elif word := self.take(words.SIGN_WORD):
                terms.append(("+" if word[0] == "plus" else "-", self.product(self.factor())))
            else:
                break
        if len(self.best_of) > outer:
            words.check_named_pools(terms, self.pools)
            words.extend_best_of(terms, self.best_of[outer:])
            del self.best_of[outer:]  # words do not reach out of their brackets
        return t.Sum(tuple(terms)) if len(terms) > 1 or terms[0][0] == "-" else terms[0][1]

    def product(self, first: Tree) -> Tree:
        if self.peek() not in _MULTIPLICATIONS:
            return first
        factors = [("*", first)]
        while (operator := self.peek()) in _MULTIPLICATIONS:
            self.at += 1
            factors.append((operator, self.factor()))
        return t.Product(tuple(factors))

    def factor(self) -> Tree:
        start, is_negative = self.at, False
        if self.reads_common and (common := _COMMON_FACTOR.match(self.text, start)):
            self.at, (count, sides, number) = common.end(), common.groups()
            if number:
                return int(number)
            tree: Tree = dice.with_modifiers(self, int(count) if count else None, int(sides), start)
        else:
            while (sign := self.peek()) in ("+", "-"):
                self.at += 1
                is_negative ^= sign == "-"
            tree = self.unsigned()
        if self.text.startswith("[", self.at):
            self.take(scanner.TAG)
        if is_negative:
            return -tree if isinstance(tree, int) else t.Sum((("-", tree),))
        return tree

    def unsigned(self) -> Tree:
        start, first = self.at, self.peek()
        if first.isalpha() or first == "_":
            return self.worded()
        if self.symbols:
            return self.amount()
        if self.accept("{}"):
            return t.Group((), ())
        if self.accept("{"):
            return dice.read_group(self, self.listed(self.expression, "}"), start)
        return self.label() if first == scanner.LABEL else dice.read_dice_or_count(self)

    def worded(self) -> Tree:
        """A factor that starts with a letter."""
        start, word = self.at, self.word()
        following = self.after(word)
        if following == "(" and word in self.rules:
            return dice.read_after_count(self, calls.read_rule_call(self, word), start)
        if following == "{" and word == "deck" and self.accept("deck"):
            return t.Deck(dice.read_faces(self))
        if following == "(" and (word in t.FUNCTIONS or word in t.ROUNDINGS):
            return dice.read_after_count(self, calls.read_call(self, word), start)
        if self.symbols:
            return self.amount()
        if dice.sees_dice(self, word):
            return dice.read_dice_or_count(self)
        if kept := words.read_best_of(self, word):
            return kept
        if words.opens_with_advantage(self, word):
            return t.Dice(None, 20)  # and the word is read next, as if it followed the die
        if not word or word in KEYWORDS or word in t.RESERVED:
            raise mistakes.not_a_name(self, word)
        if following != "(":
            return self.name(word)
        if word in mistakes.NO_FUNCTIONS:
            raise self.error(mistakes.NO_FUNCTIONS[word])
        return dice.read_after_count(self, calls.read_rule_call(self, word), start)

    def sees_assignment(self) -> bool:
        is_set = (word := self.word()) and _SETS.match(self.text, self.at + len(word))
        return bool(is_set) and (not DIE_WORD.fullmatch(word) or word[1:].isdigit() or word == "df")

    def sets_a_name(self) -> bool:
        """Whether what is next looks like a statement, though an expression is due."""
        return self.has_statements and not self.is_testing and self.sees_assignment()

    def sees_keyword(self, word: str) -> bool:
        """A die or a symbol of the user's own may have a keyword's name."""
        return self.word() == word and word not in self.dice and word not in self.symbols

    def name(self, word: str) -> t.Name:
        start = self.at
        if len(word) > MAX_NAME:
            raise self.error(f"the limit on a name is {MAX_NAME} characters")
        self.at += len(word)
        self.names.add(word)
        text = self.spellings.setdefault(word, self.typed_between(start, self.at))
        return t.Name(text, self.place(start))

    def label(self) -> t.Label:
        place, label = self.place(), t.Label(re.sub(r"\s", " ", self.quoted()))
        if not (label.text.strip() and label.text.isprintable() and len(label.text) <= MAX_LABEL):
            raise PlacedError(f"a label is 1 to {MAX_LABEL} characters that can be printed", place)
        self.labels.append((label, place))
        return label

    def own_name(self) -> str | None:
        """A die or symbol that the user has named. A die called d4 is not the start of d40."""
        if not self.own_names:
            return None
        start, word = self.at, self.word()
        if word in self.symbols or (word in self.dice and self.after(word) != "."):
            self.at += len(word)
            return word
        found = word not in KEYWORDS | {"by", "in", "of"} and self.take(self.own_names)
        if found and (not self.peek().isdigit() or self.follows_a_space(self.at)):
            return found[1]
        self.at = start
        return None

    def amount(self) -> Tree:
        if (amount := self.own_name() or self.count()) is None:
            raise self.error(f"expected a number or one of {', '.join(self.symbols)}")
        return amount

    def count(self) -> Tree | None:
        start, first = self.at, self.peek()
        if first == "[" and self.accept("[["):
            [self.bracketed] = self.listed(self.whole_roll, "]]", is_list=False)
            return self.bracketed
        if first != "(":
            return self.number()
        self.at += 1  # only a keep or a count after the brackets makes them a list
        is_list = "," in self.text and dice.MODIFIER.match(self.text, self.after_brackets(start))
        members = self.listed(self.expression, ")", bool(is_list))
        if len(members) == 1:
            self.bracketed = members[0]
            return members[0]
        if not (group := dice.read_group(self, members, start)).modifiers:  # as in (1,000)
            raise self.error("a list in brackets needs a keep, as in (d6,d8)kh1", start + 1)
        return group

    def listed(self, read: Callable[[], T], closing: str, is_list: bool = True) -> tuple[T, ...]:
        """One or more parts with commas between them, and then the closing bracket."""
        was_listing, self.is_listing = self.is_listing, is_list
        members = [self.nested(read)]
        while closing != "]]" and self.accept(","):  # [[ ]] hold only one roll
            members.append(self.nested(read))
        self.is_listing = was_listing
        if not self.accept(closing):
            raise mistakes.unexpected(self, f"expected {closing}")
        return tuple(members)

    def nested(self, read: Callable[[], T]) -> T:
        if self.depth == MAX_NESTING:
            why = f"the limit is {MAX_NESTING} brackets, ifs and loops inside each other"
            raise PlacedError(why, self.place())
        self.depth += 1
        inside = read()
        self.depth -= 1
        return inside


def _any_of(names: Collection[str]) -> re.Pattern[str]:
    """The longest name that fits, perhaps in the plural."""
    longest_first = sorted(names, key=len, reverse=True)
    return re.compile(f"({'|'.join(map(re.escape, longest_first))})(?!_)(?:e?s)?")
