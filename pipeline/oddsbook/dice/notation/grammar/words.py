"""Reads chat commands and modifiers that are said in words, and finds the dice that those are for.

Notation binds to the dice just before it, but a sentence is about all the dice so far:
2d6+2d8dl1 drops a d8, and "2d6 + 2d8, drop the lowest" drops the lowest of all four.
"""

import re
from collections.abc import Collection
from itertools import takewhile
from typing import TYPE_CHECKING

from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.grammar.scanner import START_OF_DICE
from oddsbook.dice.notation.spelling import ADVANTAGES, spell
from oddsbook.dice.notation.tree import Dice, Keeping, Modifier, Tree, has_dice, nodes
from oddsbook.errors import InputError

if TYPE_CHECKING:
    from oddsbook.dice.notation.grammar.expressions import Parser

NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
SIGN_WORD = re.compile("plus|minus")

_COMMAND = re.compile(r"[/!](?:(?:gm|blind|self|public)?roll|[gbsp]r|gmr|r)")
_ROLL = re.compile(r"roll(?=[({]|[0-9]*d[0-9%f{(])")
_VERB = re.compile(
    r"(?P<link>[,;]?(?:and|then|with|at)?)"
    r"(?P<verb>keep|drop|re-?roll|explod(?:ing|es?)|(?:dis)?adv(?:antage)?|dis)"
)
_A_KEEP = re.compile(r"[,;]?(?:and|then)?(?:keep|drop|[kd][hl])")
_END = re.compile(r"(?:the)?(?:(?P<high>highest|higher|high|best|top)|lowest|lower|low|worst)")
_NUMBER_WORD = re.compile("|".join(NUMBER_WORDS))
_BEST_OF = re.compile(rf"(?P<verb>keep|drop)?{_END.pattern}([0-9]*|{_NUMBER_WORD.pattern})of")
_OTHER_END = re.compile(rf"(?:and|&)(?P<end>{_END.pattern})(?![a-z_]*\()")
# A keyword, or two words with no sign between them.
_NO_VALUE = re.compile(
    r"reroll\b|(?:and|then|with|at)\s+(?:keep|drop|re|explod|adv|dis)|"
    r"(?:keep|drop|re-roll)\s+"
    rf"(?:the(?!n)|[0-9]|{_END.pattern}|{_NUMBER_WORD.pattern})"
)
_DICE = re.compile(r"[0-9]*d[0-9%f{(]|[({]")
_PLURAL = re.compile(r"'?e?s")
_ANOTHER_FACE = re.compile(
    rf"(?:,?(?:and|or|&)|,)(?=[0-9]+(?![0-9]*d[0-9])|{_NUMBER_WORD.pattern})"
)
_NOUN = re.compile(r"dice|die|rolls?")
_UNTIL_GONE = re.compile(r"until(?:theyare)?gone")

Terms = list[tuple[str, Tree]]


def skip_command(parser: "Parser") -> None:
    """/roll, !r, or the plain word before some dice."""
    if not parser.take(_COMMAND):
        word = parser.word()
        is_a_command = parser.sees(_ROLL) or (word == "roll" and parser.after(word).isdigit())
        if is_a_command and "_" not in word and parser.claim(word):
            parser.accept("roll")


def opens_with_advantage(parser: "Parser", word: str) -> bool:
    """Whether this is "advantage + 5", which is about a d20."""
    if word not in ADVANTAGES or parser.at != parser.roll_start or parser.has_statements:
        return False
    if START_OF_DICE.match(parser.text, parser.at + len(word)):
        raise parser.error(f"words go after their dice, as in d20 with {word}")
    return parser.claim(word)


def starts_with_words(text: str, at: int = 0) -> bool:
    return bool(_VERB.match(text, at) or SIGN_WORD.match(text, at))


def read_words(parser: "Parser", terms: Terms, best_of: list[Tree]) -> bool:
    """If a modifier in words is next, put it on those terms of the sum so far that it is for."""
    found = _VERB.match(parser.text, parser.at)
    if not found or parser.symbols or _stands_for_a_value(parser, found, terms):
        return False
    parser.at = found.end()
    if found["verb"].startswith(("adv", "dis")):
        extend_best_of(terms, best_of)
        _give_advantage(terms, Keeping("kh" if found["verb"].startswith("adv") else "kl", 1))
        return True
    modifier = _modifier(parser, found, terms)
    check_named_pools(terms, parser.pools)
    extend_best_of(terms, best_of, before_a_keep=isinstance(modifier, Keeping))
    places = _spoken_of(terms, type(modifier))
    if isinstance(modifier, Keeping) and len(places) > 1:
        mixed = t.Sum(tuple(terms.pop(place) for place in reversed(places))[::-1])
        terms.insert(places[0], ("+", t.Group((mixed,), (modifier,))))
    else:
        for place in places:
            terms[place] = terms[place][0], modified(terms[place][1], modifier)
    return True


def _modifier(parser: "Parser", found: re.Match[str], terms: Terms) -> Modifier:
    if (verb := found["verb"]) in ("keep", "drop"):
        keeping = _keeping(parser, verb)
        other = verb == "drop" and _OTHER_END.match(parser.text, parser.at)
        if other and parser.word(other.start("end")) not in parser.names:
            raise parser.error("each end needs its own drop, as in drop highest, drop lowest")
        return keeping
    if verb.endswith("roll"):
        return _rerolling(parser, terms)
    if parser.sees(_A_KEEP):  # the sites agree on 4d6!kh3, but at the table its words may mean !!
        why = "a keep may be among all the dice, new ones included, as in 4d6!kh3, or among each "
        raise parser.error(why + "die with its explosions added, as in 4d6!!kh3", found.start())
    return t.Exploding(None, compounds=False)


def _stands_for_a_value(parser: "Parser", found: re.Match[str], terms: Terms) -> bool:
    """Whether a value belongs after its link, as in max(d20, adv) and `d6 > 3 and exploding`.

    One word there is a name. A phrase can be there only if no value could be spelled so.
    """
    link, start = found["link"], found.start()
    if link.startswith(","):
        is_listing = parser.is_listing or not any(map(has_dice, terms))  # as several results are
        return is_listing and not parser.spaced(_NO_VALUE, start + 1)
    if parser.word() == "and":
        return not parser.spaced(_NO_VALUE, start + len("and"))
    return parser.word() == "then" and parser.is_testing


def read_best_of(parser: "Parser", word: str) -> Tree | None:
    """Dice such as "best 3 of 4d6" or "drop the lowest of 4d6", if they are next."""
    if not (found := _BEST_OF.match(parser.text, parser.at)):
        return None
    if found.end() <= parser.at + len(word):  # all in one word, as best3of4d6 and top_off are
        if not (_DICE.match(parser.text, found.end()) and parser.claim(word)):
            return None
    elif found[0] == f"{word}of" and {word, parser.word(found.end())} <= parser.names:
        return None  # as in `reroll 1 + low of p`
    parser.accept(found["verb"] or "")
    keeping = _keeping(parser, found["verb"] or "keep")
    parser.accept("of")
    dice = parser.nested(parser.factor)
    kept = modified(dice, keeping)
    if dice is not parser.bracketed and isinstance(dice, Dice):  # more may be added to them
        parser.best_of.append(kept)
    return kept


def extend_best_of(terms: Terms, best_of: list[Tree], before_a_keep: bool = False) -> None:
    """Widen each "best 2 of" in a sum to the dice after its first, up to any with a keep."""
    for place in reversed(range(len(terms)) if best_of else ()):
        sign, first = terms[place]
        if not any(factor is dice for _, factor in t.factors_of(first) for dice in best_of):
            continue
        later = [p for p in range(place + 1, len(terms)) if has_dice(terms[p])]
        later = list(takewhile(lambda p: Keeping not in map(type, nodes(terms[p])), later))
        if all(terms[p][0] == "-" for p in later):
            continue
        if before_a_keep:
            raise _unclear("(best 2 of 3d6) + (4d6, drop the lowest)")
        if not isinstance(first, Dice) or not _are_added_dice(terms, [place, *later]):
            raise _unclear("(best 2 of 3d6) + 2*d4")
        *own, keeping = first.modifiers
        others = [terms.pop(p) for p in reversed(later)][::-1]
        mixed = t.Sum(((sign, first._replace(modifiers=tuple(own))), *others))
        terms[place] = sign, t.Group((mixed,), (keeping,))


def check_named_pools(terms: Terms, pools: Collection[str]) -> None:
    """Words apply to all the dice in their sum, but cannot reach those behind a name."""
    for _, term in terms:
        if isinstance(term, t.Name) and term.text in pools:
            raise _not_written_out(term)


def _not_written_out(name: t.Name) -> InputError:
    why = f"words are about dice that are written out, and {name.text} is a name"
    return InputError(f"{why}: keep as in highest({name.text}, 2), or bracket the dice meant")


def modified(tree: Tree, modifier: Modifier) -> Tree:
    if isinstance(tree, t.Sum) and isinstance(modifier, Keeping):  # "(2d6+2d8), drop the lowest"
        return t.Group((tree,), (modifier,))
    if isinstance(tree, t.Name):
        raise _not_written_out(tree)
    if isinstance(tree, t.Group) and isinstance(modifier, t.Rerolling | t.Exploding):
        example = "2d6 + 2d8, reroll 1s once, keep the best 2"
        raise InputError(f"say what happens to the dice before which are kept, as in {example}")
    if not isinstance(tree, Dice | t.Group):
        raise InputError(f"a keep or reroll must follow the dice that it is for, not {spell(tree)}")
    return tree._replace(modifiers=(*tree.modifiers, modifier))


def _spoken_of(terms: Terms, kind: type) -> list[int]:
    """The last dice and those before them, back to any that have a keep or such a modifier."""

    def is_settled(place: int) -> bool:
        term = terms[place][1]
        modifiers = term.modifiers if isinstance(term, Dice | t.Group) else ()
        return any(isinstance(modifier, (Keeping, kind)) for modifier in modifiers)

    rolled = [place for place, (_, term) in enumerate(terms) if has_dice(term)] or [0]
    places = [rolled.pop()]
    match terms[places[0]]:
        case "-", Dice(int(count)) if count > 1 and kind is Keeping:  # d20 - 2d4, keep the highest
            return places
    while rolled and not is_settled(places[0]) and not is_settled(rolled[-1]):
        places.insert(0, rolled.pop())
    if len(places) > 1 and not _are_added_dice(terms, places):
        raise _unclear("(2d6, reroll 1s once) - d4")
    return places


def _are_added_dice(terms: Terms, places: list[int]) -> bool:
    return all(terms[p][0] == "+" and isinstance(terms[p][1], Dice) for p in places)


def _unclear(example: str) -> InputError:
    why = "it is unclear which dice the words are about"
    return InputError(f"{why}: put them in brackets with their dice, as in {example}")


def _give_advantage(terms: Terms, keeping: Keeping) -> None:
    """It is the d20 that is rolled twice, or else the only die that there is."""
    places = [p for p, (_, term) in enumerate(terms) if isinstance(term, Dice) and term.die == 20]
    places = places or [p for p, (_, term) in enumerate(terms) if has_dice(term)]
    sign, term = terms[places[0]] if len(places) == 1 else ("+", 0)
    if not isinstance(term, Dice) or term.number not in (None, 1):
        raise InputError(
            "advantage is for a single die, as in d20 with advantage; "
            "the higher of two whole rolls is max(A,B), and the lower is min(A,B)"
        )
    own = []
    for one in term.modifiers:
        if isinstance(one, Keeping):
            raise InputError("a die has advantage or disadvantage only once")
        # A die that explodes is compared with its explosions, and not each of them by itself.
        own.append(one._replace(compounds=True) if isinstance(one, t.Exploding) else one)
    terms[places[0]] = sign, Dice(2, term.die, (*own, keeping))


def _keeping(parser: "Parser", verb: str) -> Keeping:
    """As in "keep 3", "keep the best three" and "drop the 2 lowest dice"."""
    parser.accept("the")
    number = _number(parser)
    end = parser.take(_END)
    if number is None and not end:
        raise parser.error(f"say which dice to {verb}, as in {verb} the lowest")
    if number is None:
        number = _number(parser)
    elif not end and (parser.sees(_PLURAL) and not parser.follows_a_space(parser.at)):
        raise InputError("dice are picked by their faces with only, as in only(4d6, >= 2)")
    parser.take(_NOUN)
    is_high = bool(end["high"]) if end else verb == "keep"
    return Keeping(verb[0] + ("h" if is_high else "l"), 1 if number is None else number)


def _rerolling(parser: "Parser", terms: Terms) -> t.Rerolling:
    """As in "reroll ones once" and "reroll 1s and 6s until gone"."""
    listed: list[int] = []
    while not listed or parser.take(_ANOTHER_FACE):
        if (face := _number(parser)) is None:
            raise parser.error("say which face to reroll, as in reroll 1s once")
        parser.take(_PLURAL)
        listed.append(face)
    is_numbered = all(isinstance(one.die, int) for one in nodes(tuple(terms)) if type(one) is Dice)
    faces = t.FaceTest("<=", 2) if sorted(listed) == [1, 2] and is_numbered else t.any_of(listed)
    once = parser.accept("once")
    if not (once or parser.take(_UNTIL_GONE)):
        why = "a reroll happens once at some tables and until gone at others"
        raise parser.error(f"{why}: write as in reroll 1s once, or reroll 1s until gone")
    return t.Rerolling(faces, once)


def _number(parser: "Parser") -> int | None:
    word = parser.take(_NUMBER_WORD)
    return NUMBER_WORDS.index(word[0]) + 1 if word else parser.number()
