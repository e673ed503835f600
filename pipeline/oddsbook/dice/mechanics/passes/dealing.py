"""Replaces each pool by a count for each of its faces, so that only numbers are left.

Dice are dealt out one face at a time. For 3d3, how many show a 3 is a binomial sample of the three
dice. How many show a 2 is a sample of those that are left, and the rest show a 1:

    threes = sample deal(3, d3);  left = 3 - threes
    twos = sample deal(left, d3);  ones = left - twos

Cards differ only in their ways. Every function of pools is then arithmetic on those counts.

A number that comes from a pool may be needed to read that same pool. In `count(p, >= highest(p))`,
no face can be counted until the highest is known, so every count would have to be kept. Instead the
pool is dealt once for each guess at the highest, and only the rolls that bear it out are kept.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple, cast

from oddsbook.dice.mechanics import operators as ops
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.operators import add, apply, check, of_face, subtract
from oddsbook.dice.mechanics.passes.bounds import Bounds
from oddsbook.dice.mechanics.passes.faces import PoolGroup, faces_of_pools
from oddsbook.dice.mechanics.passes.pool_functions import POOL_FUNCTIONS, Counts, Tally, between
from oddsbook.dice.mechanics.passes.rerolls import Dice, faces_of, least_memory, reroll_as_loops
from oddsbook.dice.mechanics.program import Block, Expression, Operation, Statement, Variable
from oddsbook.dice.mechanics.refusals import NO_POOL, NOT_DICE, UNFORESEEN_FACE, mistake

_NO_DIE = 0  # stands for the die of cards, and of dice that can no longer be told apart by kind


_MOST_GUESSES = 1000

Layouts = Mapping[int, list[Expression]]  # the kinds of dice of each result that is a pool


class _Dealt(NamedTuple):
    """A pool. Its dice are kept apart by kind only if some of them will be rerolled."""

    by_die: Dice
    size: Expression


def dealt(program: Block, bounds: Bounds) -> Block:
    faces = faces_of_pools(program, bounds)
    if not faces:
        return program
    dealer = _Dealer(faces, bounds)
    program = dealer.block(program, {})
    return _with_guesses_bounded(program, bounds.of_program(program)) if dealer.guesses else program


class _Dealer(ir.Builder):
    def __init__(self, faces: dict[Expression, PoolGroup], bounds: Bounds) -> None:
        super().__init__()
        self.faces, self.bounds, self.in_scope = faces, bounds, set(bounds.program.reads)
        self.pools: dict[Expression, _Dealt] = {}
        self.guesses: dict[Expression, Variable] = {}
        self.tally, self.stem = Tally(self._let), "value"

    def block(self, block: Block, layouts: Layouts, carried: Mapping[str, Dice] = {}) -> Block:
        outer, self.statements = self.statements, []
        in_scope, self.in_scope = self.in_scope, set(self.in_scope)
        self.pools.update({name: self._sized(by_die) for name, by_die in carried.items()})
        for statement in block.statements:
            self.source = statement.source
            self.stem = ir.stem_of(statement.name) if statement.names else ""
            self._statement(self._with_early_numbers(statement))
            self.in_scope.update(statement.names)
        results = self._spread(block.results, layouts)
        statements, self.statements, self.in_scope = self.statements, outer, in_scope
        return Block(statements, results)

    def _let(self, value: Expression) -> Expression:
        return self.let(self.stem, value) if isinstance(value, Operation) else value

    def _with_early_numbers(self, statement: Statement) -> Statement:
        """A number that is needed at every face is guessed, if it comes from the same dice."""
        pools = [name for name in statement.reads if isinstance(name, ir.Pool)]
        is_a_reading = pools and isinstance(statement, ir.Let)
        if not is_a_reading or ir.operator_of(statement.value) in ("check", "if"):
            return statement
        numbers = [name for name in statement.reads if not isinstance(name, ir.Pool)]
        early = {name: self._early(name, self.faces[pools[0]]) for name in numbers}
        return statement.with_value(ir.replaced(statement.value, early))

    def _early(self, number: Expression, faces: PoolGroup) -> Expression:
        """A guess at the number, if it depends on deals of this group that no player has seen."""
        if self.guesses.get(number) not in self.in_scope:
            if not self._comes_from(number, id(faces)):
                return number
            first = ops.Deal(
                "guess", id(faces), rank=-1, position=-1, classes=()
            )  # before any face
            guess = self.sample("guess", Operation("guess", (number,), first))
            self.statements.append(ir.Confirm([], [apply("==", guess, number)], self.source))
            self.guesses[number] = guess
            self.in_scope.add(guess)
        return self.guesses[number]

    def _comes_from(self, number: Expression, group: int) -> bool:
        needed = ir.reads(number)
        for statement in reversed(self.statements if needed else []):
            if statement.has_choice:
                break
            if not needed.keys().isdisjoint(statement.names):
                if (deal := ops.deal_of(statement)) and deal.group == group:
                    return True
                needed |= statement.reads
        return False

    def _statement(self, statement: Statement) -> None:
        if isinstance(statement, ir.Reroll):
            self._reroll(statement)
        elif statement.blocks:
            self._with_blocks(statement)
        elif statement.sets_a_pool:
            assert isinstance(statement.value, Operation)
            self.pools[statement.name] = self._pool(statement.value, self.faces[statement.name])
        elif any(isinstance(name, ir.Pool) for name in statement.reads):
            first, value = len(self.statements), self._reading(statement.value)
            if [one.name for one in self.statements[first:][-1:]] == [value]:
                value = self.statements.pop().value
            self.statements.append(statement.with_value(value))
        else:
            self.statements.append(statement)

    def _counts(self, pool: Expression) -> Counts:
        by_die, size = self.pools[pool]
        faces = self.faces[pool].classes
        return Counts({f: self._let(add(*[d[f] for d in by_die.values()])) for f in faces}, size)

    def _reading(self, value: Expression) -> Expression:
        match value:
            case Operation("score", (pool, int(worth))):
                return apply("*", self.pools[pool].size, worth)
            case Operation("score", (pool, worth)):
                counts = self._counts(pool).by_face.items()
                worths = (apply("*", of_face(worth, face), count) for face, count in counts)
                return self.tally.running("+", worths)
        assert isinstance(value, Operation)
        arguments = [self._counts(n) if isinstance(n, ir.Pool) else n for n in value.operands]
        return POOL_FUNCTIONS[value.operator](self.tally, *arguments)

    def _pool(self, value: Operation, faces: PoolGroup) -> _Dealt:
        pools = [self.pools[one] for one in value.operands if isinstance(one, ir.Pool)]
        match value:
            case Operation("pool", (number, die)):
                return self._dice(self._let(number), die, faces)
            case Operation("cards", entries):
                entries = self._within(entries, faces)
                counts = {f: self._let(_copies(one, entries)) for f, one in faces.classes.items()}
                is_empty = all(count == 0 for count in counts.values())
                return self._sized({} if is_empty else {_NO_DIE: counts})
            case Operation("join"):
                size = self._let(add(*[pool.size for pool in pools]))
                return _Dealt(self._face_by_face(add, pools, faces), size)
            case Operation("if", (condition, *_)):

                def either(*counts: Expression) -> Expression:
                    return 0 if counts == (0, 0) else apply("if", condition, *counts)

                size = self._let(either(*[pool.size for pool in pools]))
                return _Dealt(self._face_by_face(either, pools, faces), size)
            case Operation("only", (_, test)):
                passing = self._each(pools[0].by_die, lambda f, n: apply("*", of_face(test, f), n))
                return self._sized(passing)
            case Operation("check", (_, ok, *shown), why):
                passed = self._let(check(0, ok, str(why), *shown))  # 0, but only once it has passed
                by_die = self._face_by_face(lambda count: add(count, passed), pools, faces)
                return _Dealt(by_die, self._let(add(pools[0].size, passed)))
        return self._part_of(value, faces)

    def _within(self, entries: Sequence[Expression], faces: PoolGroup) -> tuple[Expression, ...]:
        """A deck's entries, refused on a roll that takes one past the faces foreseen."""
        numbers = [face for face in faces.possible if face < ir.LABEL] or [0]
        least, most, checked = min(numbers), max(numbers), list(entries)
        for position, end in enumerate(entries):
            if position % 3 < 2 and not isinstance(end, int):
                ok = apply("max", ops.in_range(end, least, most), apply(">", end, ir.LABEL))
                checked[position] = self._let(check(end, ok, UNFORESEEN_FACE, end))
        return tuple(checked)

    def _part_of(self, value: Operation, faces: PoolGroup) -> _Dealt:
        """Some of a pool's dice. They can be rerolled only if all of its dice are alike."""
        whole, other = value.operands
        pool, dice = self._counts(whole), self.pools[whole]
        size: Expression | None = None
        if value.operator == "keep":
            from_highest = str(value.detail)[1] == "h"
            if from_highest != faces.goes_downwards:
                pool = pool._replace(size=self._early(pool.size, faces))
            other = self._let(other)
            counts = self.tally.first(pool, other, from_highest)
            size = apply("min", other, pool.size)
            if str(value.detail)[0] == "d":
                counts = {face: subtract(pool.by_face[face], n) for face, n in counts.items()}
                size = subtract(pool.size, size)
        elif value.operator == "draw":
            counts, size = self._drawn(pool, other, faces), other
        else:
            against = self._counts(other)
            left = {f: subtract(n, against.by_face[f]) for f, n in pool.by_face.items()}
            if value.operator == "without":
                counts, size = left, subtract(pool.size, against.size)
            else:
                counts = {face: apply("max", count, 0) for face, count in left.items()}
        for face, count in counts.items():
            if pool.by_face[face] == 0:
                counts[face] = 0
            elif isinstance(count, Operation):
                counts[face] = self.let(_stem(self.stem, face), count)
        is_a_mix = len(dice.by_die) > 1
        by_die = self._by_kind(dice, counts) if is_a_mix else dict.fromkeys(dice.by_die, counts)
        return self._sized(by_die) if size is None else _Dealt(by_die, self._let(size))

    def _by_kind(self, whole: _Dealt, counts: dict[int, Expression]) -> Dice:
        """Where the whole turns out to have only one kind of die, so has its part."""
        is_all = {
            die: self._let(apply("==", add(*own.values()), whole.size))
            for die, own in whole.by_die.items()
            if die != _NO_DIE
        }
        is_all[_NO_DIE] = self._let(apply("==", add(*is_all.values()), 0))
        return {
            die: {face: self._let(apply("*", holds, count)) for face, count in counts.items()}
            for die, holds in is_all.items()
        }

    def _dice(self, number: Expression, die: Expression, faces: PoolGroup) -> _Dealt:
        """An exploding die ends on a face that does not explode, after any number that do."""
        shown, exploding = self.bounds.faces_of(die), self.bounds.exploding_faces(die)
        held = {f: alike for f, alike in faces.classes.items() if not shown.isdisjoint(alike)}
        counts: dict[int, Expression] = dict.fromkeys(faces.classes, 0)
        *first, last = held
        hand, classes, left = ir.fresh("hand"), tuple(held.values()), number
        if not first:  # all alike, but the deal still checks their number and their faces
            deal = ops.Deal(hand, id(faces), 0, 0, (*classes, ()))
            left = self.sample(self.stem, Operation("deal", (left, die), deal))
        for position, face in enumerate(first):
            deal = ops.Deal(hand, id(faces), faces.ranks[face], position, classes)
            counts[face] = self.sample(_stem(self.stem, face), Operation("deal", (left, die), deal))
            left = self.let("left", subtract(left, counts[face]))
        counts[last] = left
        if not ops.explosion_of(die):
            return _Dealt({die if faces.rerolled else _NO_DIE: counts}, number)
        adding = [f for f, alike in held.items() if not exploding.isdisjoint(alike)]
        if len(adding) != 1:
            raise mistake(NO_POOL, self.source)
        more = self.sample(self.stem, Operation("explosions", (number, die)))
        counts[adding[0]] = self._let(add(counts[adding[0]], more))
        return _Dealt({_NO_DIE: counts}, self._let(add(number, more)))

    def _drawn(self, deck: Counts, number: Expression, faces: PoolGroup) -> dict[int, Expression]:
        held = [face for face, copies in deck.by_face.items() if copies != 0]
        counts: dict[int, Expression] = dict.fromkeys(deck.by_face, 0)
        if number == 1 and len(held) > 2:  # one sample, in place of a step for each face
            copies = tuple(deck.by_face[face] for face in held)
            card = self.sample(self.stem, Operation("card", copies))
            return counts | {face: apply("==", card, place) for place, face in enumerate(held)}
        hand, left, later = ir.fresh("hand"), self._let(number), deck.size
        classes = tuple(faces.classes[face] for face in held)
        for position, face in enumerate(held[:-1]):
            later = self._let(subtract(later, here := deck.by_face[face]))
            deal = ops.Deal(hand, id(faces), faces.ranks[face], position, classes)
            roll = Operation("deal_cards", (left, here, later), deal)
            counts[face] = self.sample(_stem(self.stem, face), roll)
            left = self.let("left", subtract(left, counts[face]))
        return counts | dict.fromkeys(held[-1:], left)

    def _face_by_face(
        self, combine: Callable[..., Expression], pools: Sequence[_Dealt], faces: PoolGroup
    ) -> Dice:
        kinds = dict.fromkeys(die for pool in pools for die in pool.by_die)
        each = {die: [pool.by_die.get(die, {}) for pool in pools] for die in kinds}
        return {
            die: {f: self._let(combine(*[one.get(f, 0) for one in own])) for f in faces.classes}
            for die, own in each.items()
        }

    def _each(self, dice: Dice, change: Callable[[int, Expression], Expression]) -> Dice:
        """Each count becomes some function of its face and itself."""
        return {die: {f: self._let(change(f, n)) for f, n in dice[die].items()} for die in dice}

    def _sized(self, by_die: Dice) -> _Dealt:
        counts = [count for own in by_die.values() for count in own.values()]
        return _Dealt(by_die, self.tally.running("+", counts))

    def _with_blocks(self, statement: Statement) -> None:
        """Each pool that it sets becomes a variable for each count."""
        names: list[Variable] = []
        layouts: dict[int, list[Expression]] = {}
        made: dict[Variable, Dice] = {}
        for position, name in enumerate(statement.names):
            if not isinstance(name, ir.Pool):
                names.append(name)
                continue
            faces = self.faces[name]
            dice = [d for d in faces.dice if faces.rerolled and ir.reads(d).keys() <= self.in_scope]
            are_alike = len(dice) == len(faces.dice) == 1 and not faces.has_no_die
            layouts[position] = dice if are_alike else [*dice, _NO_DIE]
            made[name] = {
                die: {face: ir.fresh(_stem(ir.stem_of(name), face)) for face in faces.classes}
                for die in layouts[position]
            }
            names += ir.reads(*[count for own in made[name].values() for count in own.values()])
        operands = list(statement.operands)
        if isinstance(statement, ir.Loop):
            operands[: len(statement.starts)] = self._spread(statement.starts, layouts)
        carried = made if isinstance(statement, ir.Loop) else {}
        blocks = [self.block(block, layouts, carried) for block in statement.blocks]
        changed = replace(statement, names=names, operands=operands, blocks=blocks)
        if isinstance(changed, ir.Choose):
            shown = [faces_of(dice, self.faces[name].classes) for name, dice in made.items()]
            changed.choice = changed.choice._replace(faces=sum(shown, ()))
            changed = self._seeing(changed)
        self.statements.append(changed)
        self.source = statement.source
        self.pools.update({name: self._sized(by_die) for name, by_die in made.items()})

    def _spread(self, values: Sequence[Expression], layouts: Layouts) -> list[Expression]:
        """Each pool among the values becomes its counts. A kind not in its layout loses its die."""
        spread: list[Expression] = []
        for position, value in enumerate(values):
            if (kinds := layouts.get(position)) is None:
                spread.append(value)
                continue
            by_die, faces = self.pools[value].by_die, self.faces[value].classes
            for die in kinds:
                parts = [by_die[one] for one in by_die if (one if one in kinds else _NO_DIE) == die]
                spread += [self._let(add(*[part[face] for part in parts])) for face in faces]
        return spread

    def _seeing(self, decision: ir.Decision) -> ir.Decision:
        """A pool in a situation is shown as its counts."""
        seen: list[Expression] = []
        for value in decision.situation:
            if isinstance(value, ir.Pool):
                by_die, faces = self.pools[value].by_die, self.faces[value].classes
                counts = tuple(own[face] for own in by_die.values() for face in faces)
                value = Operation("shown", counts, faces_of(by_die, faces))
            seen.append(value)
        others = decision.operands[: len(decision.operands) - len(seen)]
        return replace(decision, operands=[*others, *seen])

    def _reroll(self, reroll: ir.Reroll) -> None:
        by_die, size = self.pools[reroll.value]
        others = add(*by_die.get(_NO_DIE, {}).values())
        start = self._let(check(1, apply("==", others, 0), NOT_DICE))
        dice = {die: counts for die, counts in by_die.items() if die != _NO_DIE}
        for counts in dice.values() if len(dice) == 1 else ():
            self.bounds.roller.meter.foresee(memory=least_memory(counts, size, reroll.operands[1]))
        sizes = [name for name in ir.reads(*dice) if name not in self.bounds.program.reads]
        if reroll.choice.situation and sizes:  # what the dice themselves depend on matters too
            names = ir.distinct([*reroll.choice.situation, *["sides"] * len(sizes)])
            choice = reroll.choice._replace(situation=names)
            reroll = replace(reroll, operands=[*reroll.operands, *sizes], choice=choice)
        self.pools[reroll.value] = _Dealt(dice, size)
        seeing, classes = self._seeing(reroll), self.faces[reroll.name].classes
        self.pools[reroll.value] = _Dealt(by_die, size)
        statements, after = reroll_as_loops(seeing, dice, start, classes)
        self.statements += statements
        if self.bounds.explodes:  # which needs bounds on the counts, and a loop's cannot be seen
            after = self._each(after, lambda _, count: between(count, size))
        self.pools[reroll.name] = _Dealt(after, size)


def _stem(pool: str, face: int) -> str:
    """Of the variable for a face's count."""
    return f"{pool}[{face}]" if face < ir.LABEL else pool


def _copies(faces: Sequence[int], entries: Sequence[Expression]) -> Expression:
    """How many of a deck's cards show one of these faces."""
    terms = [
        apply("*", apply("<=", first, face), apply("<=", face, last), copies)
        for face, (first, last, copies) in product(faces, ir.entries_of(entries))
    ]
    return add(*terms)


def _with_guesses_bounded(block: Block, bounds: Bounds) -> Block:
    """Each guess gets the range of its number. One that has too wide a range is not made."""
    statements: list[Statement] = []
    is_dropped = False
    for statement in block.statements:
        if ops.is_a_guess(statement):
            guess = cast("Operation", statement.value)
            least, most = bounds.of(guess)
            if is_dropped := not 0 <= most - least < _MOST_GUESSES:
                statements.append(ir.Let(statement.names, ir.operands_of(guess), statement.source))
            else:
                ends = int(least), int(most), *sorted(bounds.labels)
                statements.append(statement.with_value(guess._replace(operands=ends)))
        elif not (is_dropped and isinstance(statement, ir.Confirm)):
            statements.append(statement.with_blocks(partial(_with_guesses_bounded, bounds=bounds)))
    return Block(statements, block.results)
