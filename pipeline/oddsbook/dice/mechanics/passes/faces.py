"""Finds the pools that are read together, their faces, and which of those anything tells apart.

If 20d6 is only asked for `count(p, >= 5)` and `count(p, 1)`, it has three classes of faces: 1, then
2 to 4, then 5 and 6. Each class is dealt as one face, for which its lowest stands.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import groupby

from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.operators import explosion_of, of_face
from oddsbook.dice.mechanics.passes.bounds import Bounds
from oddsbook.dice.mechanics.passes.pool_functions import POOL_FUNCTIONS
from oddsbook.dice.mechanics.program import Block, Expression, Operation, Statement, Variable
from oddsbook.dice.mechanics.refusals import placed
from oddsbook.errors import InputError


@dataclass(eq=False)
class PoolGroup:
    """What is known of the pools that share their faces."""

    possible: set[int] = field(default_factory=set)
    worths: list[Expression] = field(default_factory=list)  # every test and score, in order
    ranked: set[str] = field(default_factory=set)  # from which ends: "h", "l"
    are_all_told_apart: bool = False
    rerolled: bool = False
    has_no_die: bool = False  # as cards have none to roll again, nor have exploding dice
    dice: dict[Expression, None] = field(default_factory=dict)
    classes: dict[int, tuple[int, ...]] = field(default_factory=dict)  # in the order of dealing
    ranks: dict[int, int] = field(default_factory=dict)  # each class's place in that order

    def settle(self) -> None:
        faces = sorted(self.possible)
        worths = list(dict.fromkeys(self.worths))

        def signature(face: int) -> Hashable:
            return face if self.are_all_told_apart else tuple([of_face(w, face) for w in worths])

        if self.ranked:  # only neighbours can be merged without changing the order
            alike = [list(run) for _, run in groupby(faces, signature)]
        else:
            by_signature: defaultdict[Hashable, list[int]] = defaultdict(list)
            for face in faces:
                by_signature[signature(face)].append(face)
            alike = list(by_signature.values())
        in_order = alike if self._prefers_upwards() else alike[::-1]
        self.classes = {one[0]: tuple(one) for one in in_order}
        self.ranks = {face: rank for rank, face in enumerate(self.classes)}

    @property
    def goes_downwards(self) -> bool:
        return next(iter(self.classes), 0) == max(self.classes, default=0)

    def _prefers_upwards(self) -> bool:
        """As the text's own loop over the faces does, or else as suits its keeps."""
        tests = [one.operands for one in ir.operations(self.worths) if len(one.operands) == 2]
        tested = [number for face, number in tests if face == ir.FACE]
        numbers = [number for number in dict.fromkeys(tested) if isinstance(number, int)]
        return numbers[0] < numbers[1] < numbers[2] if len(numbers) > 2 else self.ranked == {"l"}


def faces_of_pools(program: Block, bounds: Bounds) -> dict[Expression, PoolGroup]:
    """Pools that meet in a statement are connected, and share one `PoolGroup`."""
    statements = list(ir.statements_in(program))
    groups = ir.connected(link for statement in statements for link in _connections(statement))
    shared = {group: PoolGroup() for group in groups.values()}
    faces: dict[Expression, PoolGroup] = {pool: shared[group] for pool, group in groups.items()}
    for statement in statements:
        try:
            _note(statement, faces, bounds)
        except InputError as error:
            raise placed(error, statement.source) from None
    for one in shared.values():
        one.settle()
    return faces


def _connections(statement: Statement) -> list[list[Variable]]:
    if isinstance(statement, ir.Let | ir.Sample):
        return [[name for name in (statement.name, *statement.reads) if isinstance(name, ir.Pool)]]
    sources = [block.results for block in statement.blocks]
    if isinstance(statement, ir.Loop | ir.Reroll):
        sources.append(statement.operands)
    return [
        [name, *ir.reads(*[source[position] for source in sources])]
        for position, name in enumerate(statement.names)
        if isinstance(name, ir.Pool)
    ]


def _note(statement: Statement, faces: dict[Expression, PoolGroup], bounds: Bounds) -> None:
    if isinstance(statement, ir.Decision):
        for pool in faces.keys() & statement.situation:
            faces[pool].are_all_told_apart = True
        if isinstance(statement, ir.Reroll):
            faces[statement.name].rerolled = True
    match statement.value if isinstance(statement, ir.Let | ir.Sample) else None:
        case Operation("pool", (_, die)):
            faces[statement.name].possible |= bounds.faces_of(die)
            if explosion_of(die):
                faces[statement.name].has_no_die = True
            else:
                faces[statement.name].dice[die] = None
        case Operation("cards", entries) if entries:
            faces[statement.name].possible |= bounds.faces_of(statement.value)
            faces[statement.name].has_no_die = True
        case Operation("score" | "only", (pool, worth)):
            faces[pool].worths.append(worth)
        case Operation("keep", (pool, _), rule):
            faces[pool].ranked.add(str(rule)[1])
        case Operation(operator, (pool, *_)) if operator == "cancel" or operator in POOL_FUNCTIONS:
            faces[pool].are_all_told_apart = True
