"""The distribution of a roll whose numbers are all known, by the code that counts plain rolls."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache, reduce
from math import comb, inf
from typing import cast

from oddsbook.dice import arithmetic
from oddsbook.dice.arithmetic import OPERATIONS, AnyWays, compound
from oddsbook.dice.budget import PYTHON_STEP, Meter
from oddsbook.dice.endless import EndlessWays, clamped, exploding
from oddsbook.dice.mechanics import operators as ops
from oddsbook.dice.mechanics import program as ir
from oddsbook.dice.mechanics.operators import COMPARISONS, of_face
from oddsbook.dice.mechanics.program import Expression, Operation
from oddsbook.dice.mechanics.refusals import (
    ENDLESS_USE,
    NO_POOL,
    PAST_THE_LIMIT,
    UNFORESEEN_FACE,
    check_passes,
)
from oddsbook.dice.mechanics.states import Outcomes
from oddsbook.dice.notation import counting as plain
from oddsbook.dice.notation.checks import MAX_RESULT, check_dice
from oddsbook.dice.notation.tree import Dice, Exploding, Keeping, Modifier, Tree, kept_ranks
from oddsbook.dice.polynomials import BYTES_PER_TERM, Ways
from oddsbook.dice.pools.keeping import Worth, kept_sum
from oddsbook.dice.weights import in_order, lowest_terms, relabelled
from oddsbook.errors import InputError

MOST_TOLD_APART = 4096  # totals of an endless roll
_MOST_REMEMBERED = 1024  # rolls, each of which may be a long polynomial


class Roller:
    """A roll's operands are constants here. It also numbers the rolls that have been deferred."""

    def __init__(self, meter: Meter) -> None:
        self.meter = meter
        self.ways = lru_cache(_MOST_REMEMBERED)(self._ways)
        self._deferred: list[AnyWays] = []
        self._numbers: dict[Hashable, int] = {}

    def defer(self, ways: AnyWays) -> int:
        """Equal rolls get one number, so that their states merge."""
        head, rises, falls = arithmetic.as_endless(ways)
        self.meter.spend(steps=len(head) * PYTHON_STEP, kept=len(head) * BYTES_PER_TERM)
        key = frozenset(head.items()), frozenset(rises.items()), frozenset(falls.items())
        if (number := self._numbers.setdefault(key, len(self._deferred))) == len(self._deferred):
            self._deferred.append(ways)
        return number

    def outcomes(self, roll: Expression, within: tuple[float, float]) -> Outcomes:
        match roll:
            case Operation("deal", (int(left), die), ops.Deal() as deal):
                if not left:  # a die that is not rolled has no faults
                    return Outcomes([[0]], [1], 1)
                return _deal_dice(deal, left, self.split(die)[0], self.meter)
            case Operation("deal_cards", (int(left), int(here), int(later)), ops.Deal() as deal):
                return _deal_cards(deal, left, here, later, self.meter)
            case Operation("guess", (int(least), int(most), *labels)):
                guesses = [*range(least, most + 1), *cast("list[int]", labels)]
                return Outcomes([guesses], [1] * len(guesses), 1)
        ways = self.listed(roll, within)
        return Outcomes([list(ways)], list(ways.values()), sum(ways.values()))

    def listed(self, roll: Expression, within: tuple[float, float] = (-inf, inf)) -> Ways:
        """With an end to an endless roll, where the totals past it are all alike to the rule."""
        ways = self.ways(roll)
        if not isinstance(ways, EndlessWays):
            return ways
        low, high = within
        low = low if ways.falls else min(ways.head)
        high = high if ways.rises else max(ways.head)
        if high <= low:  # all of its totals are alike
            return {int(low if ways.rises else high): 1}
        if high - low > MOST_TOLD_APART:
            raise InputError(ENDLESS_USE)
        return lowest_terms(clamped(ways, int(low), int(high), self.meter))

    def split(self, die: Expression) -> tuple[Ways, Ways]:
        """The faces of one die of a pool on which it ends, and those on which it explodes."""
        if not (explosion := ops.explosion_of(die)):
            if isinstance(ways := self.ways(die), EndlessWays):
                raise InputError(NO_POOL)
            return ways, {}
        if explosion.once:
            raise InputError(NO_POOL)
        faces, going_on, worth = self._exploding(die)
        return (
            relabelled({face: n for face, n in faces.items() if face not in going_on}, worth),
            relabelled({face: faces[face] for face in going_on}, worth),
        )

    def _exploding(self, die: Expression) -> tuple[Ways, list[int], Worth]:
        """Its faces, those that explode, and what each shows after any floor or cap."""
        assert isinstance(die, Operation)
        self.ways(die)  # which refuses a die that never stops
        modifiers = _modifiers(die, die.operands[2:])
        faces = plain.rerolled(self.listed(die.operands[1]), modifiers)
        rule = next(one for one in modifiers if isinstance(one, Exploding))
        return faces, plain.exploding_faces(faces, rule), plain.face_worth(modifiers)

    def _ways(self, roll: Expression) -> AnyWays:
        if not isinstance(roll, Operation):
            return {int(roll): 1}
        self.meter.spend(steps=30 * PYTHON_STEP)
        operator, operands, detail = roll
        match operator:
            case "plain":
                return plain.count_ways(cast("Tree", detail), self.meter)
            case "faces":
                return self._faces(cast("Sequence[int]", operands))
            case "resume":
                return self._deferred[cast("int", operands[0])]
            case "dice":
                return self._dice(roll)
            case "repeated":
                return self._repeated(operands[0], operands[1], are_dice=bool(detail))
            case "scored":
                return self._scored(*operands)
            case "kept":
                return self._kept(roll)
            case "totals":
                members = len(operands) - len(ops.modifiers_of(roll))
                totals = list(map(self.ways, operands[:members]))
                return plain.count_totals(totals, _modifiers(roll, operands[members:]), self.meter)
            case "explosions":
                ending, going_on = (sum(faces.values()) for faces in self.split(operands[1]))
                one = exploding.exploded({0: ending, 1: going_on}, [1])
                return arithmetic.repeated(one, cast("int", operands[0]), self.meter)
        return self._arithmetic(operator, operands)

    def _arithmetic(self, operator: str, operands: Sequence[Expression]) -> AnyWays:
        meter = self.meter
        if operator == "if":
            condition = self.listed(operands[0])
            sides = [(self.ways(operands[1 if holds else 2]), n) for holds, n in condition.items()]
            return arithmetic.mixture(sides, meter)
        if operator == "+":
            terms = [
                arithmetic.repeated(self.ways(one), n, meter) if n > 1 else self.ways(one)
                for one, n in Counter(operands).items()
            ]
            return _within_limit(arithmetic.total(terms, meter), may_be_labels=True)
        first, *others = map(self.ways, operands)
        if operator == "neg":
            return arithmetic.scaled(first, -1)
        if operator == "abs":
            return in_order(relabelled(self.listed(operands[0]), abs))
        if operator in COMPARISONS:
            lead = arithmetic.subtract(first, others[0], meter)
            lead = lead if isinstance(lead, dict) else clamped(lead, -1, 1, meter)
            meter.spend(steps=len(lead) * PYTHON_STEP)
            holds = COMPARISONS[operator]
            return in_order(lowest_terms(relabelled(lead, lambda total: int(holds(total, 0)))))
        return reduce(lambda a, b: _within_limit(OPERATIONS[operator](a, b, meter)), others, first)

    def _faces(self, entries: Sequence[int]) -> Ways:
        faces: Ways = {}
        for first, last, weight in ir.entries_of(entries):
            check_dice(1, len(faces) + max(last - first + 1, 1))
            self.meter.spend(steps=(last - first + 1) * 2 * PYTHON_STEP)
            for face in range(first, last + 1) if weight else ():
                faces[face] = faces.get(face, 0) + weight
        if not faces:
            raise InputError("a die or deck has no faces")
        return lowest_terms(in_order(faces))

    def _dice(self, roll: Operation) -> AnyWays:
        number, die, *numbers = roll.operands
        modifiers = _modifiers(roll, numbers)
        if number != 1 and Keeping not in map(type, modifiers):
            return self._repeated(roll._replace(operands=(1, die, *numbers)), number, True)
        faces, cases = self.listed(die), []
        for count, ways in self.listed(number).items():
            check_dice(count, len(faces))
            cases.append((plain.count_dice(faces, count, modifiers, self.meter), ways))
        return arithmetic.mixture(cases, self.meter)

    def _repeated(self, one: Expression, times: Expression, are_dice: bool) -> AnyWays:
        """If the count is itself a sum, its terms are taken one by one.

        So in `hits = 60d6cs>=3; (hits)d6cs>=4` one attack is followed to its end, and then only
        that is raised to the power of 60.
        """
        counts = self.ways(times)
        if counts == {0: 1}:
            return {0: 1}
        head, _, falls = arithmetic.as_endless(counts)
        fewest, ways = -1 if falls else min(head), self.ways(one)
        if are_dice:
            for count in fewest, max(head):
                check_dice(count, len(arithmetic.as_endless(ways).head))
        else:
            check_passes(fewest, max(head))
        if isinstance(times, int):
            # Both its terms and their digits grow with the number of rolls.
            bits = sum(map(abs, arithmetic.as_endless(ways).head.values())).bit_length()
            self.meter.foresee(memory=times**2 * bits / 8)
            return _within_limit(arithmetic.repeated(ways, times, self.meter), times == 1)
        power = _as_power(times)
        if power and min(arithmetic.as_endless(self.ways(power[0])).head) >= 0:
            each = self.defer(self._repeated(one, power[0], are_dice))
            return self._repeated(Operation("resume", (each,)), power[1], False)
        return _within_limit(compound(ways, counts, self.meter))

    def _scored(self, die: Expression, worth: Expression) -> AnyWays:
        def of(face: int) -> int:
            if not isinstance(number := of_face(worth, face), int):
                raise InputError(PAST_THE_LIMIT)
            return number

        if explosion := ops.explosion_of(die):
            faces, going_on, shown = self._exploding(die)
            if explosion.once:
                return exploding.exploded_once(faces, going_on, lambda f: of(shown(f)), self.meter)
            return exploding.exploded(faces, going_on, lambda face: of(shown(face)))
        faces = self.listed(die, _compared_range(worth))
        self.meter.spend(steps=len(faces) * 20 * PYTHON_STEP)
        return lowest_terms(in_order(relabelled(faces, of)))

    def _kept(self, roll: Operation) -> Ways:
        """A die that does not pass the test ranks last of all, and adds nothing."""
        worth, test, *others = roll.operands
        keeps = _modifiers(roll, others)
        numbers, dice = others[len(keeps) :: 2], others[len(keeps) + 1 :: 2]
        handful = []
        for number, die in zip(cast("list[int]", numbers), dice, strict=True):
            if number:
                handful.append((self.split(die)[0], number))
                check_dice(number, len(handful[-1][0]))
        faces = {face for die, _ in handful for face in die}
        self.meter.spend(steps=len(faces) * 20 * PYTHON_STEP)
        worths = {face: cast("int", of_face(worth, face)) for face in faces if of_face(test, face)}
        if not worths:
            return {0: 1}
        if test != 1:
            last = min(faces) - 1 if cast("Keeping", keeps[0]).rule == "kh" else max(faces) + 1
            handful = [(relabelled(d, lambda f: f if f in worths else last), n) for d, n in handful]
        ranks = kept_ranks(keeps, sum(number for _, number in handful))
        return kept_sum(handful, ranks, self.meter, lambda face: worths.get(face, 0))


def _modifiers(roll: Operation, numbers: Sequence[Expression]) -> list[Modifier]:
    return list(map(ops.with_number, ops.modifiers_of(roll), cast("Sequence[int]", numbers)))


def _as_power(roll: Expression) -> tuple[Expression, Expression] | None:
    """One of the alike rolls that a roll adds up, and how many there are."""
    match roll:
        case Operation("repeated", (one, times)) if times != 1:
            return one, times
        case Operation("dice", (number, *others)) if number != 1:
            if Keeping not in map(type, ops.modifiers_of(roll)):
                return roll._replace(operands=(1, *others)), number
        case Operation("plain", _, Dice(int(number), int(), modifiers) as dice) if number > 1:
            if Keeping not in map(type, modifiers):
                return Operation("plain", (), dice._replace(number=1)), number
    return None


def _compared_range(worth: Expression) -> tuple[float, float]:
    """Past this range all faces are worth the same, if they are only compared with numbers."""
    numbers: list[int] = []
    for operator, operands, _ in ir.operations([worth]):
        if ir.FACE in operands:
            if operator not in COMPARISONS or not isinstance(operands[1], int):
                return -inf, inf
            numbers.append(operands[1])
    return min(numbers, default=0) - 1, max(numbers, default=0) + 1


def _within_limit(ways: AnyWays, may_be_labels: bool = False) -> AnyWays:
    totals = ways if isinstance(ways, dict) else ways.head
    has_labels = may_be_labels and max(totals) >= ir.LABEL
    numbers = [n for n in totals if n < ir.LABEL] if has_labels else totals
    if numbers and max(max(numbers), -min(numbers)) > MAX_RESULT:
        raise InputError(PAST_THE_LIMIT)
    return ways


def _deal_dice(deal: ops.Deal, left: int, die: Ways, meter: Meter) -> Outcomes:
    """One step in dealing a pool: how many of the dice that are left show a face.

    Three d6 show k sixes in comb(3, k) ways, and the other faces are left to later steps. A
    weighted face multiplies that by its weight for each die. So the ways of a whole hand come to
    6**3, which the first step declares, and no step needs a denominator of its own.
    """
    here, last = (sum([die.get(face, 0) for face in deal.classes[n]]) for n in (deal.position, -1))
    out_of = 1
    if deal.position == 0:
        check_dice(left, len(die))
        if strangers := die.keys() - {face for alike in deal.classes for face in alike}:
            raise InputError(UNFORESEEN_FACE.format(f"{max(strangers, key=abs):,}"))
        out_of = sum(die.values()) ** left
    meter.spend(steps=left * (PYTHON_STEP + left // 10))
    has_later = any(face in die for alike in deal.classes[deal.position + 1 :] for face in alike)
    counts, ways = _binomial(left, here, int(has_later) if deal.steps_left else last)
    return Outcomes([counts], ways, out_of)


def _deal_cards(deal: ops.Deal, left: int, here: int, later: int, meter: Meter) -> Outcomes:
    if deal.position == 0:
        check_dice(left, 1)
    counts = list(range(max(left - later, 0), min(left, here) + 1))
    meter.spend(steps=len(counts) * (PYTHON_STEP + left))
    ways = [comb(here, n) * (1 if deal.steps_left else comb(later, left - n)) for n in counts]
    return Outcomes([counts], ways, 1 if deal.position else comb(here + later, left))


@lru_cache(maxsize=256)
def _binomial(dice: int, here: int, others: int) -> tuple[list[int], list[int]]:
    """Each term follows from the one before, which spares a long power for each."""
    if not others:
        return ([dice], [here**dice]) if here or not dice else ([], [])
    ways = [others**dice]
    for count in range(dice if here else 0):
        ways.append(ways[-1] * (here * (dice - count)) // (others * (count + 1)))
    return list(range(len(ways))), ways
