"""Walks through the text of a roll or a mechanic.

Case and spaces do not matter within dice, so `text` has neither, and patterns match there. Names
and keywords do end at a space, so `word` looks at what was typed.
"""

import re
from bisect import bisect_right
from functools import cached_property

from oddsbook.dice.notation.tree import Place, PlacedError
from oddsbook.errors import InputError

MAX_LENGTH = 20_000
MAX_NUMBER = 1_000_000_000

# In `text`, each of these characters stands for a whole label, or for the end of a statement.
LABEL, BREAK = '"', "\N{PILCROW SIGN}"
KEYWORDS = frozenset(
    ["if", "then", "else", "and", "or", "not", "repeat", "while", "do", "end", "require", "reroll"]
)

# A die with nothing after it but modifiers, so that d6cs=6 is not taken for setting a name.
DIE_WORD = re.compile(r"d(?:[0-9]+|f)(?:(?:[kdp][hl]|ro?|c[sf]|min?|max?|xo?|[defk])[0-9]*)*")

# As in 2d6[fire] or 1[+1 sword]. Dice in square brackets are no tag, so they are never passed over.
TAG = re.compile(r"\[(?![^\[\]]*d[0-9])[-+0-9 ]*[^\W\d][^\[\]\n]*\]")

COMPARISON = re.compile(r"[<>!=]=|[<>=]")
START_OF_DICE = re.compile(r"[0-9]*d(?:[0-9%{(]|f(?![a-z]))")

_THE_START = Place(1, 1)
_NUMBER = re.compile(r"[0-9]+")
_WORD = re.compile(r"[^\W\d]\w*")
_BRACKET = re.compile(r"[({})]")
_SPACED_DIGITS = re.compile(r"[0-9]\s+[0-9]")
# What could end a roll, and then a line or some dice that its last modifier or count would swallow.
_ANOTHER_ROLL = re.compile(
    r"(?:!|[0-9](?:x|[kd][hl]))(?:\s*\n\s*(?=[0-9(])|\s+(?=[0-9]+d[0-9]))"
    r"|(?:\)|(?<!\w)[0-9]+)\s*\n\s*(?=d[0-9%f({])"
)
_NOT_ONLY_DICE = re.compile(r'"|#|;|\n|\r|=(?<![<>]=)|re(?:peat|quire|roll)|while|end')
_NAME = rf"(?!(?:{'|'.join(sorted(KEYWORDS))})\b){_WORD.pattern}"
# These words are not reserved: each starts a statement only with what follows it here.
OPENING = re.compile(
    rf"def(?=\s+{_NAME}\s*\()|for(?=\s+{_NAME}\s+in\b)|opponent(?=\s*:)|play(?=\s+for\b)"
)
_FIRST_STATEMENT = re.compile(
    rf"[\s;]*(?:(?:repeat|while|require|reroll)\b|(?!{DIE_WORD.pattern}\b)[^\W\d]\w*\s*[-+*]?=(?!=)"
    rf"|{OPENING.pattern}|if\b(?s:.*)\bdo\b"
    r"|d(?:[0-9]+|f)\s*=[^=;\n]*[;\n]\s*(?!and\b|or\b)\w)"  # a die, taken for a name
)
_PROSE = re.compile(rf'\[\[|\]\]|{TAG.pattern}|"[^"\n]*"?|#')
_COMMENT, _INLINE_COMMENT = re.compile(r".*"), re.compile(r"(?:(?!\]\]).)*")
_LAYOUT = re.compile(r"[({]|[)}]|[;\n][\s;]*")
_GOES_ON_AFTER = re.compile(r"(?:[-+*/,<>=]|\b(?:if|then|else|and|or|not))\Z")
_GOES_ON_WITH = re.compile(r"[+*/%]|-\s|(?:then|else|and|or|do)\b")
_LOOKALIKES = str.maketrans(
    dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}", "-")
    | dict.fromkeys("\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}", " ")
    | dict.fromkeys("\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}", "'")
    | dict.fromkeys("„“”", '"')
    | {"\N{MULTIPLICATION SIGN}": "*", "÷": "/", BREAK: "?"}
    | {"İ": "i"}  # whose lower case is two characters
)
_TWO_CHARACTERS = {"≤": "<=", "≥": ">=", "≠": "!=", "…": ".."}


class Scanner:
    """`text` is what was typed, without capitals, spaces and comments. `at` is the next to read."""

    def __init__(self, typed: str) -> None:
        if len(typed) > MAX_LENGTH:
            raise InputError(f"the limit is {MAX_LENGTH:,} characters")
        self.typed, self.at = typed, 0
        self._quoted: dict[int, str] = {}  # the text of each label, by where it was typed
        self.has_statements = self.has_comment = False
        is_ascii = typed.isascii()
        # Until its spaces go, each character is where it was typed.
        self._spaced = (typed if is_ascii else typed.translate(_LOOKALIKES)).lower()
        if _NOT_ONLY_DICE.search(self._spaced):
            self._lay_out()
        self.text = "".join(self._spaced.split())
        if not is_ascii:
            self.text = self.text.translate(str.maketrans(_TWO_CHARACTERS))
        has_spaces = self.text != self._spaced
        self.has_spaced_digits = has_spaces and _SPACED_DIGITS.search(self._spaced)
        if has_spaces and not self.has_statements and (gap := _ANOTHER_ROLL.search(self._spaced)):
            why = "another roll seems to start here: join the two with a sign, or ask them apart"
            raise PlacedError(why, self._place_of(gap.end()))

    def peek(self) -> str:
        """The next character, or nothing at the end."""
        return self.text[self.at : self.at + 1]

    def accept(self, characters: str) -> bool:
        """Step over the characters if they are next."""
        is_next = self.text.startswith(characters, self.at)
        if is_next:
            self.at += len(characters)
        return is_next

    def sees(self, pattern: re.Pattern[str]) -> bool:
        return pattern.match(self.text, self.at) is not None

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Step over the pattern if it is next."""
        found = pattern.match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def word(self, at: int | None = None) -> str:
        """The whole word that is next, or that starts `at`, if any."""
        at = self.at if at is None else at
        found = _WORD.match(self._spaced, at if self.text == self._spaced else self._offsets[at])
        return found[0] if found else ""

    def spaced(self, pattern: re.Pattern[str], at: int) -> bool:
        """Whether the pattern matches there, in the text with its spaces."""
        return pattern.match(self._spaced, self._offsets[at]) is not None

    def after_brackets(self, at: int) -> int:
        """Where the text goes on after the bracket that opens there is closed."""
        return self.brackets.get(at) or len(self.text)

    @cached_property
    def brackets(self) -> dict[int, int | None]:
        """For each bracket that opens, the position after the one that closes it, if any does."""
        ends: dict[int, int | None] = {}
        still_open: dict[str, list[int]] = {")": [], "}": []}
        for found in _BRACKET.finditer(self.text):
            if found[0] in "({":
                ends[found.start()] = None
                still_open[")" if found[0] == "(" else "}"].append(found.start())
            elif still_open[found[0]]:
                ends[still_open[found[0]].pop()] = found.end()
        return ends

    def after(self, word: str) -> str:
        """The character that follows the word that is next."""
        return self.text[self.at + len(word) : self.at + len(word) + 1]

    def keyword(self, word: str) -> bool:
        """Step over the word if it is next, and is not just the start of a longer one."""
        return self.text.startswith(word, self.at) and self.word() == word and self.accept(word)

    def quoted(self) -> str:
        self.at += 1
        return self._quoted[self._offsets[self.at - 1]]

    def number(self) -> int | None:
        if not (found := self.take(_NUMBER)):
            return None
        start, end = found.span()
        for inside in range(start + 1, end) if self.has_spaced_digits else ():
            if self.follows_a_space(inside):
                raise self.error("two numbers stand side by side, with no sign between", inside)
        if len(digits := found[0].lstrip("0") or "0") > 10 or (number := int(digits)) > MAX_NUMBER:
            raise self.error(f"the limit on a number is {MAX_NUMBER:,}", start)
        return number

    def follows_a_space(self, at: int) -> bool:
        if self.text == self._spaced:
            return False
        return self._spaced[self._offsets[at] - 1 : self._offsets[at]].isspace()

    def typed_between(self, start: int, end: int) -> str:
        return self.typed[self._offsets[start] : self._offsets[end - 1] + 1] if end > start else ""

    def place(self, at: int | None = None) -> Place:
        at = self.at if at is None else at
        if not at and self._spaced[:1] == self.text[:1]:
            return _THE_START
        return self._place_of(self._offsets[at])

    def error(self, why: str, at: int | None = None) -> PlacedError:
        """An error that points at a character, or else at what is next."""
        at = self.at if at is None else at
        if self.text[at : at + 1] in ("", BREAK):
            return PlacedError(f"it ends too soon: {why}", self.place(at))
        rest = self.typed[self._offsets[at] :].splitlines()[0].strip()
        shown = rest if len(rest) <= 20 else f"{rest[:20]}..."
        return PlacedError(f"cannot read {shown!r}: {why}", self.place(at))

    def _lay_out(self) -> None:
        """Blank out the comments and labels, and mark where each statement ends."""
        self._spaced = self._without_prose(re.sub(r"\r(?!\n)", "\n", self._spaced))
        self.has_statements = _FIRST_STATEMENT.match(self._spaced) is not None
        if not self.has_statements:
            return  # a roll alone may run over several lines
        spaced, depth = list(self._spaced), 0
        for found in _LAYOUT.finditer(self._spaced):
            start, end = found.span()
            if found[0] in "({)}":
                depth += 1 if found[0] in "({" else -1
            elif ";" in found[0] or not (depth > 0 or self._goes_on(start, end)):
                spaced[start:end] = BREAK.ljust(end - start)
        self._spaced = "".join(spaced)

    def _goes_on(self, start: int, end: int) -> bool:
        """Whether a new line falls in the middle of a statement."""
        before = self._spaced[:start].rstrip()[-len(" then") :]
        return bool(_GOES_ON_AFTER.search(before) or _GOES_ON_WITH.match(self._spaced, end))

    def _without_prose(self, spaced: str) -> str:
        at = inline_rolls = 0
        while found := _PROSE.search(spaced, at):
            start, at = found.span()
            inline_rolls += (found[0] == "[[") - (found[0] == "]]")
            if found[0] == "#":
                comment = (_INLINE_COMMENT if inline_rolls > 0 else _COMMENT).match(spaced, at)
                at, self.has_comment = comment.end() if comment else at, True
                spaced = spaced[:start].ljust(at) + spaced[at:]
            elif found[0][0] == LABEL:
                if found[0].count(LABEL) < 2:
                    raise PlacedError('this label has no closing "', self._place_of(start))
                self._quoted[start] = self.typed[start + 1 : at - 1]
                spaced = spaced[: start + 1].ljust(at) + spaced[at:]
        return spaced

    def _place_of(self, offset: int) -> Place:
        line = bisect_right(self._line_starts, offset)
        return Place(line, offset - self._line_starts[line - 1] + 1)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer(r"\r\n?|\n", self.typed))]

    @cached_property
    def _offsets(self) -> list[int]:
        """Where each character of `text` was typed, and then where the typing ends."""
        offsets = [p for p, typed in enumerate(self._spaced) if not typed.isspace()]
        if len(offsets) < len(self.text):
            offsets = sorted(offsets + [p for p in offsets if self._spaced[p] in _TWO_CHARACTERS])
        return [*offsets, len(self._spaced.rstrip())]
