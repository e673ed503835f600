"""Reads dice: how many, their sides or faces, and the modifiers that follow them."""

import re
from typing import TYPE_CHECKING

from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.grammar import doubts, mistakes, words
from oddsbook.dice.notation.grammar.scanner import DIE_WORD, LABEL
from oddsbook.dice.notation.spelling import DIGIT_DICE, spell
from oddsbook.dice.notation.tree import Modifier, Tree
from oddsbook.errors import InputError

if TYPE_CHECKING:
    from oddsbook.dice.notation.grammar.expressions import Parser

MAX_WEIGHT_DIGITS = 1000
FUDGE = t.ListedDie("dF", (-1, 0, 1))

MODIFIER = re.compile(
    r"""(?=[-!cdefkmprx])(?:  # the first letter rules most out; then the earliest match wins
      (?P<keep>         [kdp][hl](?!us) )
    | (?P<less_an_end>  -[hl](?![0-9]+d[0-9]) )
    | (?P<bare_keep>    k(?![a-z]) | k(?=r[or0-9<>=]) )
    | (?P<colour>       (?:cs[<>=]*[0-9]+){0,3} cf[<>=]*[0-9]+ )
    | (?P<penetrating>  !p(?![hl]) )
    | (?P<failures>     [cd]?f(?=[<>=0-9]) )
    | (?P<bare_drop>    d(?=[0-9]) )
    | (?P<reroll>       r[or](?![a-z]) )
    | (?P<bare_reroll>  r(?=[<>=0-9]) )
    | (?P<explode>      !!e(?=[<>=0-9(]) | !!? | xo(?![rf]) | x | e(?=[^a-z]|$|[kdp][hl]|cs|m[ia]) )
    | (?P<clamp>        (?:min?|max?)(?=-?[0-9]|\() )
    | (?P<count>        cs )
    )""",
    re.VERBOSE,
)
_SYNONYMS = {"pl": "dl", "ph": "dh", "-l": "dl", "-h": "dh", "mi": "min", "ma": "max"}
_REFUSED = {
    "bare_keep": "k keeps the highest dice on some sites and those showing its number on others: "
    "write kh for the highest, as in 4d6kh3",
    "bare_reroll": "a reroll happens once on some sites and until gone on others: "
    "write ro for once, as in 4d6ro1, or rr for until gone, as in 4d6rr1",
    "colour": "cf only colours a roll on Roll20, as does a cs beside it, and counts on Foundry: "
    "for the total, leave both out",
    "failures": "failures are counted with a name, as in p = 10d10; count(p, >= 6) - count(p, 1)",
    "penetrating": "penetrating dice are not part of this notation",
}

_DIE = re.compile(r"d(?=[0-9%f{(]|\[\[|$)")
_LISTED_NUMBERS = re.compile(r"\{(-?[0-9]{1,9}(?:,-?[0-9]{1,9})*)\}")
_A_SET = re.compile(r"\{(?!\})")
_SYMBOLS = re.compile(r"\[(?!\[)")
_LONG_WEIGHT = re.compile(r"[0-9]+(?=[,}])")
_AN_END = re.compile(r"[hl][0-9]*")
_FACE_SIGN = re.compile(r"[<>]=?|==?")
_A_FACTOR = re.compile(r"d?[0-9]|\(")


def sees_dice(parser: "Parser", word: str) -> bool:
    start = parser.at
    if word == "d" and parser.after(word) in ("", "(", "{"):
        return bool(parser.after(word))
    if word in parser.names:
        return False
    if parser.own_name() or (word.startswith("df") and parser.accept("df")):
        # The rest of the word may be modifiers, and then words, as in dFkh1plus2.
        end, parser.at = parser.at, start
        return end >= start + len(word) or any(
            DIE_WORD.fullmatch(f"d6{parser.text[end:at]}")
            and (at == start + len(word) or words.starts_with_words(parser.text, at))
            for at in range(end, min(start + len(word), end + 40) + 1)
        )
    return "_" not in word and parser.sees(_DIE)


def read_dice_or_count(parser: "Parser") -> Tree:
    start, count = parser.at, parser.count()
    if parser.dice and (name := parser.own_name()):
        if isinstance(die := parser.dice[name], InputError):
            raise die
        if isinstance(die, t.ListedDie):
            return with_modifiers(parser, count, die, start)
        return die._replace(number=1 if count is None else count)
    if parser.take(_DIE):
        return with_modifiers(parser, count, _die(parser), start)
    if count is None:
        raise mistakes.no_operand(parser)
    if isinstance(count, int) and parser.peek() == "(":
        return _after_its_mean(parser, count, start)
    return count


def read_after_count(parser: "Parser", count: Tree, start: int) -> Tree:
    """A function gives the number of any dice that follow at once, as in ceil(level/2)d6."""
    if parser.symbols or parser.follows_a_space(parser.at) or not parser.take(_DIE):
        return count
    return with_modifiers(parser, count, _die(parser), start)


def with_modifiers(parser: "Parser", count: Tree | None, die: t.Subtree, start: int) -> t.Dice:
    """Dice whose text began at `start`, with any modifiers that follow."""
    end, dice = parser.at, t.Dice(count, die, read_modifiers(parser))
    if not isinstance(die, (int, t.ListedDie)) and parser.text[end - 1] != "]":
        doubts.check_rolled_die(parser, dice, start)
    if dice.modifiers:
        doubts.check_modifiers(parser, dice, start, end)
    if die in DIGIT_DICE and parser.text[end - 1].isdigit():
        digits = "10*d6+d6" if die == 66 else "100*d6+10*d6+d6"
        why = f"d{die} is mostly d6s read as digits, and seldom one large die: write d({die}) for "
        raise parser.error(f"{why}that, or ({digits}) for each roll of the digits", start)
    return dice


def read_group(parser: "Parser", members: tuple[Tree, ...], start: int) -> t.Group:
    end, group = parser.at, t.Group(members, read_modifiers(parser))
    doubts.check_modifiers(parser, group, start, end)
    return group


def _after_its_mean(parser: "Parser", number: int, start: int) -> Tree:
    """A stat block prints 8 (2d4 + 3): the mean, rounded down, and then the roll."""
    roll, twice_the_mean = parser.count() or 0, 0
    for sign, term in t.terms_of(roll):
        match term:
            case int() if term is not roll:
                part = 2 * term
            case t.Dice(int(count), int(sides), ()):  # a stat block always prints their number
                part = (sides + 1) * count
            case _:
                raise parser.error("a number stands before a bracket, with no sign between", start)
        twice_the_mean += part if sign == "+" else -part
    if number != (mean := twice_the_mean // 2):
        why = f"a stat block has the mean before a roll, but that of {spell(roll)} is {mean}"
        raise parser.error(f"{why}; otherwise a sign is missing before the bracket", start)
    return roll


def _die(parser: "Parser") -> Tree | t.ListedDie | t.Faces:
    if (sides := parser.count()) is not None:
        return sides
    if parser.accept("%"):
        return 100
    if parser.accept("f"):
        return FUDGE
    if parser.peek() != "{":
        raise parser.error("expected the number of sides")
    if not (numbers := _listed_numbers(parser)):
        faces = read_faces(parser)
        if not all(isinstance(f.first, int) and f[1:] == (None, 1) for f in faces.entries):
            return faces
        numbers = tuple(face.first for face in faces.entries)
    return t.ListedDie(f"d{{{','.join(map(str, numbers))}}}", numbers)


def _listed_numbers(parser: "Parser") -> tuple[int, ...]:
    listed = not parser.has_spaced_digits and parser.take(_LISTED_NUMBERS)
    return tuple(map(int, listed[1].split(","))) if listed else ()


def read_faces(parser: "Parser") -> t.Faces:
    parser.accept("{")
    return t.Faces(parser.listed(lambda: _weighted_face(parser), "}"))


def read_values(parser: "Parser", closing: str) -> t.Faces:
    """Values and ranges, with no weights, up to the closing bracket."""
    return t.Faces(parser.listed(lambda: _value_or_range(parser), closing))


def read_set(parser: "Parser", follower: str) -> t.Faces | None:
    """{2, 5} if `follower` comes next. Otherwise any braces start a roll, such as {d6, d8}kh1."""
    if parser.sees(_A_SET) and parser.text.startswith(follower, parser.after_brackets(parser.at)):
        parser.accept("{")
        return read_values(parser, "}")
    return None


def _value_or_range(parser: "Parser") -> t.Face:
    start, first = parser.at, parser.expression()
    if isinstance(first, t.Logic):
        doubts.check_one_value(parser, first, start)
    if parser.accept(".."):
        return t.Face(first, parser.expression())
    if first is not parser.bracketed:
        doubts.check_range(parser, first, start)
    return t.Face(first)


def _weighted_face(parser: "Parser") -> t.Face:
    def symbol() -> str:
        if parser.peek() != LABEL:
            raise parser.error('a symbol is a label in quotes, as in ["hit", "hit"]')
        return parser.label().text

    if parser.take(_SYMBOLS):
        face = t.Face(t.Symbols(() if parser.accept("]") else parser.listed(symbol, "]")))
    else:
        face = _value_or_range(parser)
    if not parser.accept(":"):
        return face
    # Weights may be far longer than other numbers, so that any distribution can be a die.
    long = not parser.has_spaced_digits and parser.take(_LONG_WEIGHT)
    if long and len(long[0]) > MAX_WEIGHT_DIGITS:
        raise parser.error(f"the limit on a weight is {MAX_WEIGHT_DIGITS:,} digits", long.start())
    return face._replace(weight=int(long[0]) if long else parser.expression())


def read_modifiers(parser: "Parser") -> tuple[Modifier, ...]:
    modifiers: tuple[Modifier, ...] = ()
    while found := MODIFIER.match(parser.text, parser.at):
        parser.at = found.end()
        if (modifier := _modifier(parser, found)) is None:
            parser.at = found.start()
            break
        modifiers += (modifier,)
    return modifiers


def _modifier(parser: "Parser", found: re.Match[str]) -> Modifier | None:
    """The modifier that starts so, or None if that turns out to be a minus or a != sign."""
    mark, start = _SYNONYMS.get(found[0], found[0]), found.start()
    match found.lastgroup:
        case "less_an_end" if not _drops_an_end(parser, start):
            return None
        case "keep" | "less_an_end":
            number = parser.count()
            return t.Keeping(mark, 1 if number is None else number)
        case "bare_drop":  # 4d6 d1 drops a die, as nobody rolls a d1. But 8d6 d4 may lack a plus
            if (number := _number(parser)) not in (0, 1) and parser.follows_a_space(start):
                why = "after a space, this may be a die that lacks its +, or a drop"
                raise parser.error(f"{why}: for 8d6 d4, write 8d6+d4 or 8d6dl4", start)
            return t.Keeping("dl", number)
        case "reroll":
            listed = _listed_numbers(parser)
            return t.Rerolling(t.any_of(listed) if listed else _face_test(parser), mark == "ro")
        case "explode":
            return _exploding(parser, mark, start)
        case "clamp":
            return t.Clamping(mark, _number(parser))
        case "count":
            return t.Counting(_face_test(parser))
    raise parser.error(_REFUSED[str(found.lastgroup)], start)


def _drops_an_end(parser: "Parser", at: int) -> bool:
    """Whether the dash there is that of 4d6-L. Among statements, it is so only with no spaces."""
    is_spaced = parser.follows_a_space(at) or parser.follows_a_space(at + 1)
    is_an_end = _AN_END.fullmatch(word := parser.word(at + 1)) is not None
    return is_an_end and not (is_spaced and parser.has_statements) and parser.claim(word)


def _number(parser: "Parser") -> Tree:
    """A whole number, or any expression in brackets."""
    if not (is_negative := parser.accept("-")):
        parser.accept("+")
    if (number := parser.number() if is_negative else parser.count()) is None:
        raise parser.error("expected a whole number, or brackets around a name or a calculation")
    return -number if is_negative and isinstance(number, int) else number


def _face_test(parser: "Parser") -> t.FaceTest:
    start, sign = parser.at, parser.take(_FACE_SIGN)
    comparison, number = sign[0].replace("==", "=") if sign else "=", _number(parser)
    if comparison in ("<", ">"):
        why = f"{comparison} includes its number on some sites and not on others"
        raise parser.error(f"{why}: write <= or >=, as in ro<=2 for 1s and 2s", start)
    return t.FaceTest(comparison, number)


def _exploding(parser: "Parser", mark: str, start: int) -> Modifier | None:
    """Spaces tell d6 != 3 from d6! == 3, and so does standing in a condition."""
    following, is_apart = parser.peek(), parser.follows_a_space(parser.at)
    plain = t.Exploding(None, compounds=mark.startswith("!!"), once=mark == "xo")
    if mark == "x" and parser.sees(_A_FACTOR):
        why = "x multiplies in a rulebook and explodes on Foundry"
        raise parser.error(f"{why}: write * to multiply, or explode as in 3d6! or 3d6e6", start)
    if mark == "!!" and following == "=" and parser.follows_a_space(start + 1):  # d6! != 3
        parser.at -= 1
        return t.Exploding(None, compounds=False)
    if mark[0] == "x" and is_apart and (parser.is_testing or parser.has_statements):  # d6x >= 4
        return plain
    if not (mark.endswith("!") and (sign := _FACE_SIGN.match(parser.text, parser.at))):
        names_faces = following.isdigit() or following in ("<", ">", "=", "(")
        return plain._replace(faces=_face_test(parser)) if names_faces else plain
    if mark + sign[0] == "!=" and not is_apart:
        if parser.is_testing or parser.follows_a_space(start):
            return None
    elif is_apart or parser.is_testing:
        return plain
    explode, test = "!!e" if mark == "!!" else "e", sign[0].rstrip("=") + "=5"  # as on Roll20
    why = f"after {mark}, {sign[0]} picks the faces that explode on Roll20, as in "
    why += f"3d6{explode}{test}, and elsewhere counts successes, as in 3d6{mark}cs{test}, "
    raise parser.error(why + "or tests the total, as it does here with spaces around it", start)
