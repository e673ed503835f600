"""Writes a reroll as two loops, which move one die at a time.

In the first, the player picks up one more die or stops. In the second, the dice that were picked up
are rolled one by one. So each hand leads to a few others, where it would lead to hundreds if every
way to keep and to roll were listed. With two coins:

    HT -> H -> (nothing)       picking up, which may stop anywhere
    (nothing) -> H or T -> HH, HT or TT       rolling
"""

from collections.abc import Collection, Mapping, Sequence

from oddsbook.dice.chains.graph import BYTES_AN_EDGE
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.operators import add, apply, subtract
from oddsbook.dice.mechanics.program import Block, Expression, Operation, Statement, Variable
from oddsbook.dice.pools.sorted_rolls import number_of_sorted_rolls

Dice = dict[Expression, dict[int, Expression]]  # for each kind of die, how many show each face

STOP = 0  # the option to pick up no more. The others are numbered from 1


def reroll_as_loops(
    reroll: ir.Decision, dice: Dice, start: Expression, classes: Mapping[int, Sequence[int]]
) -> tuple[list[Statement], Dice]:
    """`start` is 1. The choice reads the dice in the hand, and each count of the others."""
    source, name, most = reroll.source, reroll.choice.name, reroll.operands[1]
    places = [(die, face) for die, counts in dice.items() for face in counts]
    kept = {place: ir.fresh(name) for place in places}
    missing = {die: ir.fresh("picked_up") for die in dice}
    picked_up, option = add(*missing.values()), ir.fresh("option")

    weights: list[Expression] = [STOP, STOP, 1]
    for number, count in enumerate(kept.values(), start=1):
        weights += [number, number, apply("min", apply(">", count, 0), apply("<", picked_up, most))]
    each = ir.Sample([ir.fresh("option")], [Operation("faces", tuple(weights))], source)
    before = tuple(dice[die][face] for die, face in places)
    situation = list(reroll.situation)
    for position, seen in enumerate(situation):
        is_the_pool = reroll.choice.situation[position] == name and ir.operands_of(seen) == before
        if is_the_pool and isinstance(seen, Operation):
            situation[position] = seen._replace(operands=tuple(kept.values()))
    operands = [picked_up, *kept.values(), *situation]
    choice = reroll.choice._replace(faces=faces_of(dice, classes))
    choose = ir.Choose([option], operands, source, [Block([each], each.names)], choice=choice)
    is_picked = {place: apply("==", option, n) for n, place in enumerate(places, start=1)}
    following = [
        apply("!=", option, STOP),
        *[subtract(count, is_picked[place]) for place, count in kept.items()],
        *[add(n, *[is_picked[die, face] for face in classes]) for die, n in missing.items()],
    ]
    names = [ir.fresh("going"), *kept.values(), *missing.values()]
    statements = [_loop(names, [start, *before, *[0] * len(dice)], choose, following)]

    after: Dice = {}
    numbers = {face: number for number, alike in enumerate(classes.values()) for face in alike}
    number_of_class = add(*[apply("*", apply("==", ir.FACE, f), n) for f, n in numbers.items()])
    for die, in_hand in missing.items():
        counts, left = {face: ir.fresh(name) for face in classes}, ir.fresh("picked_up")
        roll = ir.Sample([ir.fresh("face")], [Operation("scored", (die, number_of_class))], source)
        any_left = ir.Let([ir.fresh("going")], [apply(">", in_hand, 0)], source)
        following = [
            apply(">", left, 1),
            *[add(count, apply("==", roll.name, n)) for n, count in enumerate(counts.values())],
            add(left, -1),
        ]
        names = [ir.fresh("going"), *counts.values(), left]
        starts: list[Expression] = [any_left.name, *[kept[die, face] for face in classes], in_hand]
        statements += [any_left, _loop(names, starts, roll, following)]
        after[die] = dict(counts)
    return statements, after


def least_memory(counts: Mapping[int, Expression], dice: Expression, most: Expression) -> int:
    """Of the graph of a reroll, if it is known how many dice it has, all of one kind."""
    faces = sum(count != 0 for count in counts.values())
    if not (isinstance(dice, int) and isinstance(most, int) and faces):
        return 0
    sizes = range(max(dice - most, 0), dice + 1)
    hands = sum(number_of_sorted_rolls(faces, kept) for kept in sizes)
    return hands * faces * BYTES_AN_EDGE


def faces_of(dice: Collection[Expression], faces: Collection[int]) -> tuple[ir.Face, ...]:
    """For the counts of each kind of die in turn."""
    names = []
    for number, die in enumerate(dice, start=1):
        match die:
            case Operation("faces", (1, int(sides), 1)):
                names.append(f"d{sides}")
            case _:
                names.append(f"die {number}" if die else "")
    is_a_mix = sum(map(bool, names)) > 1
    return tuple(ir.Face(face, name * is_a_mix) for name in names for face in faces)


def _loop(
    names: list[Variable], starts: list[Expression], step: Statement, following: list[Expression]
) -> Statement:
    body = ir.Builder(step.source, [step])
    results = list(map(body.let, names, following))
    return ir.While(names, starts, step.source, [Block(body.statements, results)])
