"""Counts a pool that is read only once as a plain roll, which needs no dealing.

p = 30d10; count(p, >= 6) - count(p, 1)     is 30 of a die with the faces -1, 0 and 1
highest(only(5d6 + 5d8, >= 2), 2)           is a keep among two kinds of dice
"""

from collections import Counter, defaultdict

from oddsbook.dice.mechanics import operators as ops
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.operators import add, of_face
from oddsbook.dice.mechanics.program import Block, Expression, Operation, Statement, Variable
from oddsbook.dice.notation.checks import FEWER_THAN_NONE
from oddsbook.dice.notation.tree import Exploding, Keeping


def fused(program: Block) -> Block:
    return _Fuser(program).block(program)


class _Fuser:
    def __init__(self, program: Block) -> None:
        self.uses = Counter(ir.variables(program.results))
        self.scores: Counter[Expression] = Counter()
        for statement in ir.statements_in(program):
            results = [result for block in statement.blocks for result in block.results]
            self.uses.update(ir.variables([*statement.operands, *results]))
            if isinstance(statement, ir.Let) and ir.operator_of(statement.value) == "score":
                self.scores[ir.operands_of(statement.value)[0]] += 1
        self.faces: dict[Expression, Variable] = {}  # of the pools that are just one die
        self.movable: dict[Expression, Operation] = {}  # pools with one use, since the last choice

    def block(self, block: Block) -> Block:
        """What is fused is left behind as dead code."""
        outer, self.movable = self.movable, {}
        statements: list[Statement] = []
        for statement in block.statements:
            statements += self._statement(statement)
            if statement.has_choice:  # the player has seen those dice
                self.movable = {}
        self.movable = outer
        return Block(statements, block.results)

    def _statement(self, statement: Statement) -> list[Statement]:
        if not isinstance(statement, ir.Let | ir.Sample):
            return [statement.with_blocks(self.block)]
        name, source = statement.name, statement.source
        written: list[Statement] = [statement]
        is_only_scored = self.scores[name] == self.uses[name]
        match statement.value:
            case Operation("pool", (1, die)) if is_only_scored and not ops.explosion_of(die):
                self.faces[name] = ir.fresh("face")
                return [ir.Sample([self.faces[name]], [die], source)]
            case Operation("score", (pool, worth)) if pool in self.faces:
                return [ir.Let([name], [of_face(worth, self.faces[pool])], source)]
            case Operation("score", (pool, worth)) if roll := self._as_roll(pool, worth):
                return [ir.Sample([name], [roll], source)]
            case Operation("join"):
                written = self._with_alike_dice_merged(statement)
        for one in written:
            if one.sets_a_pool and self.uses[one.name] == 1 and isinstance(one.value, Operation):
                self.movable[one.name] = one.value
        return written

    def _with_alike_dice_merged(self, join: Statement) -> list[Statement]:
        """2d6 + 3d6 is 5d6, if nothing else reads either."""
        numbers: defaultdict[Expression, list[Expression]] = defaultdict(list)
        parts, before = [], ir.Builder(join.source)
        for part in self._parts(join.value):
            match self.movable.get(part):
                case Operation("pool", (number, die)):
                    checked = ops.not_negative(number, FEWER_THAN_NONE)
                    number = number if checked == number else before.let("value", checked)
                    numbers[die].append(number)
                case made if made != ops.NO_CARDS:
                    parts.append(part)
        for die, some in numbers.items():
            pool = before.sample(ir.Pool("dice"), Operation("pool", (add(*some), die)))
            parts.append(pool)
            self.uses[pool] = 1
        return [*before.statements, join.with_value(Operation("join", tuple(parts)))]

    def _parts(self, pool: Expression) -> list[Expression]:
        made = self.movable.get(pool, pool)
        if ir.operator_of(made) != "join":
            return [pool]
        return [leaf for part in ir.operands_of(made) for leaf in self._parts(part)]

    def _as_roll(self, pool: Expression, worth: Expression) -> Operation | None:
        keeps: list[Keeping] = []
        while ir.operator_of(made := self.movable.get(pool, pool)) == "keep":
            assert isinstance(made, Operation)
            pool, number = made.operands
            keeps.insert(0, Keeping(str(made.detail), number))
        test: Expression = 1
        if ir.operator_of(made) == "only" and [keep.rule[0] for keep in keeps] == ["k"]:
            pool, test = ir.operands_of(made)
        dice: list[Expression] = []
        for part in self._parts(pool):
            match self.movable.get(part):
                case Operation("pool", (number, die)):
                    dice += [number, die]
                case Operation("cards", entries) if entries[::3] == entries[1::3]:
                    for face, _, copies in ir.entries_of(entries):
                        dice += copies, face
                case _:
                    return None
        if not keeps and len(dice) == 2:
            number, die = dice
            one = die if worth == ir.FACE else Operation("scored", (die, worth))
            return Operation("repeated", (one, number), "dice")
        numbers = [keep.number for keep in keeps]
        blanks = tuple(keep._replace(number=0) for keep in keeps)
        if not any(isinstance(one, Exploding) for die in dice for one in ops.modifiers_of(die)):
            return Operation("kept", (worth, test, *numbers, *dice), blanks)
        if len(dice) == 2 and (worth, test) == (ir.FACE, 1):
            _, faces, *others = ir.operands_of(dice[1])
            modifiers = ops.modifiers_of(dice[1]) + blanks
            return Operation("dice", (dice[0], faces, *others, *numbers), modifiers)
        return None
