"""Lowers dice, decks and braces, and the tests of a face."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce

from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.lowering.kinds import DICE, NUMBER, Kind, Value, as_word, symbols_of
from oddsbook.dice.mechanics.lowering.numbers import Numbers, total
from oddsbook.dice.mechanics.lowering.scope import short
from oddsbook.dice.mechanics.operators import NO_CARDS, add, apply, with_number
from oddsbook.dice.mechanics.program import FACE, LABEL, Expression, Operation, fresh
from oddsbook.dice.mechanics.refusals import mistake
from oddsbook.dice.notation import tree as t
from oddsbook.dice.notation.checks import MAX_RESULT, check, check_modifiers
from oddsbook.errors import InputError

STILL_A_POOL = "only dice added to dice are still a pool"

Modifiers = Sequence[t.Modifier]
Argument = t.Tree | t.FaceTest | t.Faces


class Pools(Numbers):
    def dice(self, tree: t.Tree, as_pool: bool) -> Value:
        match tree:
            case t.Dice() | t.Group():
                self._check(tree)
                if isinstance(tree, t.Dice):
                    return self._dice(tree, as_pool)
                return self._group(tree, as_pool)
            case t.SymbolDice(number, _, faces):
                words = [tuple(face.items()) for face in faces]
                die = _die_with(map(self.code, words))
                kind = Kind(words=frozenset(words)).as_pool(is_several(number))
                return self.pool_of(kind, self.number(number), die)
            case t.Deck(faces):
                return self._deck(faces)
        return self.call(tree, as_pool)

    def call(self, tree: t.Tree, as_pool: bool) -> Value:
        raise NotImplementedError

    def sum(self, terms: Sequence[tuple[str, t.Tree]], as_pool: bool) -> Value:
        """Dice that are added to dice are still a pool."""
        values = [self.value(term, as_pool) for _, term in terms]
        kind, pools = NUMBER, []
        if all(sign == "+" for sign, _ in terms) and all(one.kind.is_pool for one in values):
            either = reduce(Kind.either, [value.kind for value in values])
            kind = either.as_part()._replace(is_several=True, is_no_pool=either.is_no_pool)
            pools = [value.pool for value in values if value.pool is not None]
        if len(pools) < len(values):
            return Value(kind, total(list(map(self._signed, terms, values))))
        joined = self.pooled(kind, Operation("join", tuple(pools)))
        number = joined.number if kind.words else total([value.number for value in values])
        return Value(kind, number, joined.pool, apply("min", *[v.is_pool for v in values]))

    def _signed(self, term: tuple[str, t.Tree], value: Value) -> Expression:
        number = self.as_number(term[1], value)
        return number if term[0] == "+" else apply("neg", number)

    def pooled(self, kind: Kind, dice: Expression) -> Value:
        """A pool stands for its total, and one die or card with a label for that label."""
        pool = self.once(dice, DICE)
        if not kind.words:
            return Value(kind, Operation("score", (pool, FACE)), pool)
        is_label = apply(">", FACE, LABEL)
        numbers, label = (
            self.let("value", Operation("score", (pool, apply("if", is_label, *worths))))
            for worths in ((0, FACE), (add(FACE, -LABEL), 0))
        )
        ok = apply("max", apply("==", label, 0), apply("<=", size_of(pool), 1))
        number = apply("if", apply(">", label, 0), add(label, LABEL), numbers)
        why = "a face of several dice is a label, which has no total: count the labels"
        return Value(kind, self.checked(number, ok, why), pool)

    def pool(
        self, tree: Argument, purpose: str, hint: str = "", call: t.Call | None = None
    ) -> tuple[Expression, Kind]:
        assert not isinstance(tree, t.FaceTest | t.Faces)
        value = self.value(tree, as_pool=True)
        if not value.kind.is_pool or value.pool is None:
            what = "a number" if value.kind.is_number else "a label"
            why = f"{purpose} takes a pool of dice or cards, and {short(tree)} is {what}"
            self.refuse(f"{why}: {hint or STILL_A_POOL}", call or tree)
            return self.let(DICE, NO_CARDS), value.kind
        return self.checked(value.pool, value.is_pool, "a number is used as a pool"), value.kind

    def take(self, name: t.Name, pool: Expression, taken: Expression, kind: Kind) -> None:
        """What is drawn or picked leaves its pool."""
        self.assign(name.text, self.pooled(kind.as_part(), Operation("without", (pool, taken))))

    def _check(self, tree: t.Dice | t.Group) -> None:
        try:
            (check if t.is_plain(tree) else check_modifiers)(tree)
        except InputError as error:
            raise mistake(error.why, self.source) from None

    def _dice(self, tree: t.Dice, as_pool: bool) -> Value:
        count, die, modifiers = tree
        has_a_count = t.Counting in map(type, modifiers)
        several = is_several(count)
        kind = NUMBER if has_a_count else NUMBER.as_pool(several)
        if isinstance(die, int) and isinstance(count, int | None) and not modifiers:
            kind = kind._replace(dice=1 if count is None else count)
        as_pool = as_pool and not has_a_count
        if not as_pool and (plain := _plain(tree)):
            return Value(kind, self.sample("roll", plain))
        number = 1 if count is None else self.number(count)
        faces, of_faces = self._die(die, as_pool)
        if of_faces.words:
            if modifiers:
                self.refuse("dice with labels take no modifiers: use count or only", tree)
            return self.pool_of(of_faces.as_pool(several), number, faces)
        if not as_pool:
            roll = self._modified("dice", (number, faces), modifiers)
            return Value(kind, self.sample("roll", roll))
        of_each = [one for one in modifiers if not isinstance(one, t.Keeping)]
        one_die = self._modified("dice", (1, faces), of_each) if of_each else faces
        return self.kept(self.pool_of(kind, number, one_die), modifiers)

    def pool_of(self, kind: Kind, number: Expression, die: Expression) -> Value:
        pool = self.sample(DICE, Operation("pool", (self.once(number), die)))
        return self.pooled(kind, pool)

    def _die(self, die: t.Tree | t.ListedDie | t.Faces, as_pool: bool) -> tuple[Operation, Kind]:
        if isinstance(die, t.Faces):
            entries, kind = self._entries(die, as_pool)
            return Operation("faces", entries), kind
        if isinstance(die, t.ListedDie):
            return _die_with(die.faces), NUMBER
        if as_pool:
            self.shape_by(die)
        sides = self.at_least(1, die, "a die has 1 or more sides, not {}")
        return Operation("faces", (1, sides, 1)), NUMBER

    def shape_by(self, *trees: object) -> None:
        """These settle a pool's faces or a `for`, so each value of a parameter has a plan."""
        self.shaping |= {node.text for node in t.nodes(trees) if isinstance(node, t.Name)}

    def _entries(self, faces: t.Faces, as_pool: bool) -> tuple[tuple[Expression, ...], Kind]:
        """The first face, the last face and the weight of each entry."""
        entries: list[Expression] = []
        kinds = []
        for first, last, weight in faces.entries:
            if as_pool:
                self.shape_by(first, last)
            if isinstance(first, t.Symbols):
                word = as_word(Counter(first.labels))
                low = Value(Kind(words=frozenset([word])), self.code(word))
            else:
                low = self.first_of(first, last)
            start = end = self.once(low.number)
            if last is not None:
                end = self.once(self.number(last))
                why = "the range from {} runs backwards"
                if isinstance(first, int) and isinstance(end, int) and end < first:
                    self.refuse(why.format(start))
                end = self.checked(end, apply(">=", end, start), why, start)
            entries += start, end, self.at_least(0, weight, "a face's weight is 0 or more, not {}")
            kinds.append(low.kind)
        return tuple(entries), reduce(Kind.either, kinds)

    def _deck(self, faces: t.Faces) -> Value:
        entries, kind = self._entries(faces, as_pool=True)
        if any(isinstance(copies, int) and copies > MAX_RESULT for copies in entries[2::3]):
            self.refuse(f"a deck has up to {MAX_RESULT:,} copies of a card")
        return self.pooled(kind.as_pool(), Operation("cards", entries))

    def _modified(
        self, operator: str, operands: Sequence[Expression], modifiers: Modifiers
    ) -> Operation:
        numbers = list(map(self._number_of, modifiers))
        blanks = tuple(with_number(modifier, 0) for modifier in modifiers)
        return Operation(operator, (*operands, *numbers), blanks)

    def _number_of(self, modifier: t.Modifier) -> Expression:
        if isinstance(modifier, t.Keeping):
            return self.at_least(0, modifier.number, "{} dice cannot be kept or dropped")
        return self.number(t.number_in(modifier))

    def kept(self, value: Value, modifiers: Modifiers) -> Value:
        for modifier in modifiers:
            pool = value.pool
            assert pool is not None
            if isinstance(modifier, t.Keeping):
                kept = self.ranked(pool, value.kind), self._number_of(modifier)
                kind = NUMBER.as_pool()._replace(parents=value.kind.parents)
                value = self.pooled(kind, Operation("keep", kept, modifier.rule))
            elif isinstance(modifier, t.Counting):
                test = self.test(0, value.kind, modifier.successes)
                return Value(NUMBER, Operation("score", (pool, test)))
        return value

    def ranked(self, pool: Expression, kind: Kind) -> Expression:
        """The same pool, refused on any roll in which it shows a label."""
        for word in sorted(kind.words, key=self.code):
            shown = Operation("score", (pool, apply("==", FACE, self.code(word))))
            why = 'a face such as "{}" is a label, and cannot be ranked'
            pool = self.checked(pool, apply("==", shown, 0), why, self.code(word))
        return pool

    def _group(self, group: t.Group, as_pool: bool) -> Value:
        members, modifiers = group
        if not members:
            return self.pooled(Kind().as_pool(), NO_CARDS)
        is_a_list = len(members) > 1 and not modifiers and not t.has_dice(group)
        kind = NUMBER.as_pool()._replace(is_written_out=is_a_list)
        kind = NUMBER if t.Counting in map(type, modifiers) else kind
        if not as_pool and (plain := _plain(group)):
            return Value(kind, self.sample("roll", plain))
        if len(members) == 1:
            return self._among_dice(members[0], modifiers, as_pool)
        if not as_pool:
            rolls = [_plain(one) or self.number(one) for one in members]
            return Value(kind, self.sample("roll", self._modified("totals", rolls, modifiers)))
        joined = Operation("join", tuple(map(self._as_one_die, members)))
        return self.kept(self.pooled(kind, joined), modifiers)

    def _as_one_die(self, member: t.Tree) -> Expression:
        """A total with a name in it was not rolled here. So, like a card, it has no die."""
        names = [node.text for node in t.nodes(member) if isinstance(node, t.Name)]
        if t.has_dice(member) and self.frame.names.keys().isdisjoint(names):
            return self.sample(DICE, Operation("pool", (1, self.as_die(member)[0])))
        number = self.once(self.number(member))
        return self.let(DICE, Operation("cards", (number, number, 1)))

    def as_die(self, tree: t.Tree) -> tuple[Expression, Kind]:
        """The whole distribution of an expression."""
        if plain := _plain(tree):
            return plain, NUMBER
        kinds, names = [], dict(self.frame.names)

        def rolled() -> list[Expression]:
            value = self.single(tree)
            kinds.append(value.kind)
            if any(self.frame.names[name].number != old.number for name, old in names.items()):
                self.refuse("separate rolls cannot draw from a named pool: draw them all at once")
            return [value.number]

        self.shape_by(tree)
        die = ir.DeferredSubprogram([fresh("die")], [], self.source, [self.block(rolled)])
        if die.has_choice or ir.Require in die.kinds:
            self.refuse("separate rolls cannot have a choice or a require: use repeat", tree)
        self.emit(die)
        return Operation("resume", (die.name,)), kinds[0]

    def _among_dice(self, member: t.Tree, modifiers: Modifiers, as_pool: bool) -> Value:
        """Braces around one sum keep among its dice, and then add its numbers."""
        pools, bonus = [], []
        for sign, term in t.terms_of(member):
            value = self.value(term, as_pool or bool(modifiers))
            if value.pool is not None and sign == "+":
                pools.append(value)
            elif t.has_dice(term) and modifiers:
                self.refuse(f"{short(term)} cannot be ranked among other dice exactly", term)
            else:
                bonus.append(self._signed((sign, term), value))
        if not pools and not modifiers:  # such as {5}, which is one card
            number = self.once(add(*bonus))
            card = self.let(DICE, Operation("cards", (number, number, 1))) if as_pool else None
            return Value(NUMBER.as_pool(), number, card)
        if not pools or (bonus and t.Counting in map(type, modifiers)):
            why = "to keep or count among totals, list each, as in {d20+5,d20+5}cs>=15"
            self.refuse(why, member)
        why = "a number is used as a pool"
        parts = tuple(self.checked(v.pool, v.is_pool, why) for v in pools if v.pool is not None)
        kind = reduce(Kind.either, [value.kind for value in pools], Kind().as_pool())
        joined = self.pooled(kind._replace(is_no_pool=False), Operation("join", parts))
        kept = self.kept(joined, modifiers)
        return Value(NUMBER, add(kept.number, *bonus)) if bonus else kept

    def test(self, subject: t.Tree, kind: Kind, test: Argument) -> Expression:
        """What each FACE adds to a count: 1 if it passes, or how much of a symbol it shows."""
        if isinstance(test, t.Faces):
            listed = self.entries(test)
            tests = [
                self._shows(subject, kind, low) if high is None else self.within(FACE, low, high)
                for n, (low, high, _) in enumerate(listed)
                if listed[n] not in listed[:n]
            ]
            has_symbols = not all(isinstance(word, str) for word in kind.words)
            return add(*tests) if has_symbols else apply("max", *tests)
        comparison, other = test if isinstance(test, t.FaceTest) else ("=", test)
        if comparison in ("=", "!="):
            shows = self._shows(subject, kind, other)
            return shows if comparison == "=" else apply("==", shows, 0)
        self.need_numbers(subject, kind)
        passes = apply(comparison, FACE, self.once(self.number(other)))
        return apply("min", passes, apply("<", FACE, LABEL)) if kind.words else passes

    def _shows(self, subject: t.Tree, kind: Kind, face: t.Tree) -> Expression:
        self.check_label(subject, kind, face)
        wanted = self.once(self.to_match(face).number)
        amounts = [
            apply("*", apply("==", FACE, self.code(word)), apply("==", wanted, self.code(label)), n)
            for word in sorted(kind.words, key=self.code)
            if not isinstance(word, str)
            for label, n in symbols_of(word)
        ]
        return add(apply("==", FACE, wanted), *amounts)


def size_of(pool: Expression) -> Operation:
    return Operation("score", (pool, 1))


def is_several(number: object) -> bool:
    return isinstance(number, int) and number > 1


def _die_with(faces: Iterable[int]) -> Operation:
    return Operation("faces", tuple(n for face in faces for n in (face, face, 1)))


def _plain(tree: t.Tree) -> Operation | None:
    """The roll, if the code for plain rolls can count it."""
    is_plain = t.is_plain(tree) and t.SymbolDice not in map(type, t.nodes(tree))
    return Operation("plain", (), tree) if is_plain else None
