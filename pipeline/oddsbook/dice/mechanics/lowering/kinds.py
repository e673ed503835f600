"""What a value can be, which is known before anything is counted."""

from typing import Any, NamedTuple

from oddsbook.dice.mechanics.program import Expression, Pool

Symbols = tuple[tuple[str, int], ...]  # a face with several symbols or none, and how many of each
Word = str | Symbols  # a face or a value that is no number


class Kind(NamedTuple):
    """Everything that a value can be on some roll. For a pool, the first five are of its faces."""

    is_number: bool = False
    is_count: bool = False  # a number that is more than a condition, or a 0 or 1 written out
    is_condition: bool = False
    words: frozenset[Word] = frozenset()
    is_parameter: bool = False  # so that it may be given any label
    is_pool: bool = False
    is_no_pool: bool = True  # on some roll. Both are true of a value that is a pool only on some
    is_several: bool = False  # known to have more than one die
    dice: int = 0  # how many, if it is always so many ordinary dice with no modifiers
    parents: frozenset[str] = frozenset()  # the named pools that its dice came from
    rerolled_as: str = ""  # a name under which some of its dice have since been rerolled
    is_written_out: bool = False  # a pool of numbers or cards, and never of dice

    def either(self, other: "Kind") -> "Kind":
        if self == other:
            return self
        return Kind(
            self.is_number or other.is_number,
            self.is_count or other.is_count,
            self.is_condition or other.is_condition,
            self.words | other.words,
            self.is_parameter or other.is_parameter,
            self.is_pool or other.is_pool,
            self.is_no_pool or other.is_no_pool,
            self.is_several or other.is_several,
            self.dice if self.dice == other.dice else 0,
            self.parents | other.parents,
            self.rerolled_as or other.rerolled_as,
            self.is_written_out and other.is_written_out,
        )

    def as_pool(self, is_several: bool = False) -> "Kind":
        """A pool with these faces, whose total is a count even if they are all 0 or 1."""
        faces = self.as_value()._replace(is_count=self.is_number, is_condition=False)
        return faces._replace(is_pool=True, is_no_pool=False, is_several=is_several)

    def as_part(self) -> "Kind":
        """Some of this pool's dice."""
        return self.as_pool()._replace(parents=self.parents)

    def as_value(self) -> "Kind":
        return Kind(*self[:5])

    @property
    def labels(self) -> set[str]:
        """Those that a die can be tested for."""
        return {label for word in self.words for label, _ in symbols_of(word)}

    @property
    def gives(self) -> str:
        if self.words:
            return "label"
        return "condition" if self.is_condition and not self.is_count else "number"


DICE = Pool("dice")  # the stem of a pool that the text gives no name

NUMBER = Kind(is_number=True, is_count=True)
BIT = Kind(is_number=True)  # as a condition's first value often is
ZERO = BIT._replace(is_no_pool=False)  # which serves as an empty pool, beside a pool
CONDITION = Kind(is_number=True, is_condition=True)
PARAMETER = NUMBER._replace(is_parameter=True)


class Value(NamedTuple):
    """Dice are both a total and a pool. Whichever the rule does not read is dead code."""

    kind: Kind
    number: Expression
    pool: Expression | None = None
    is_pool: Expression = 1  # on this roll, for a value that is a pool only on some

    def with_kind(self, **changes: Any) -> "Value":
        return self._replace(kind=self.kind._replace(**changes))


def symbols_of(word: Word) -> Symbols:
    return ((word, 1),) if isinstance(word, str) else word


def as_word(symbols: dict[str, int]) -> Word:
    """A face with just one symbol is that label."""
    shown = tuple(sorted((label, amount) for label, amount in symbols.items() if amount))
    return shown[0][0] if len(shown) == 1 and shown[0][1] == 1 else shown


def say_word(word: Word) -> str:
    names = [label if n == 1 else f"{n} {label}" for label, n in symbols_of(word) if n]
    return " + ".join(names) or "blank"
