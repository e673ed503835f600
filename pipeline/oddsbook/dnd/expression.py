"""A dice expression, such as 4d6ro1kh3 or 2d6+6, and the ways to roll each of its results."""

from dataclasses import dataclass
from functools import reduce

from oddsbook.dnd.distribution import Weights, lowest_terms, negated
from oddsbook.dnd.pool import added, highest


@dataclass(frozen=True)
class Dice:
    """Dice of one size. They are rolled, then rerolled, and then some are kept."""

    rolled: int
    sides: int
    kept: int
    keep_lowest: bool = False
    rerolled: range = range(0)
    reroll_once: bool = False
    subtracted: bool = False

    def die(self) -> Weights:
        """One die, after its rerolls."""
        faces = range(1, self.sides + 1)
        stands = {face: int(face not in self.rerolled) for face in faces}
        if not self.reroll_once:
            return lowest_terms(stands)
        # Of the sides * sides pairs of rolls, a face either stands or follows a rerolled face.
        second_chances = self.sides - sum(stands.values())
        return lowest_terms({face: stands[face] * self.sides + second_chances for face in faces})

    def weights(self) -> Weights:
        if self.keep_lowest:
            sums = negated(highest(negated(self.die()), self.rolled, self.kept))
        else:
            sums = highest(self.die(), self.rolled, self.kept)
        return negated(sums) if self.subtracted else sums


@dataclass(frozen=True)
class Expression:
    dice: tuple[Dice, ...]
    bonus: int = 0

    def weights(self) -> Weights:
        """The ways to roll each result, lowest result first."""
        return reduce(added, (dice.weights() for dice in self.dice), {self.bonus: 1})

    def results(self) -> range:
        """From the least result to the greatest, found without counting."""
        least = greatest = self.bonus
        for dice in self.dice:
            faces = negated(dice.die()) if dice.subtracted else dice.die()
            least += dice.kept * min(faces)
            greatest += dice.kept * max(faces)
        return range(least, greatest + 1)
