"""What is on the table: ships, buildings and a pool of dice."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from oddsbook.arcs.dice import DICE_OF_A_KIND
from oddsbook.errors import InputError

MAX_SHIPS = 15
MAX_BUILDINGS = 3


class Pieces(NamedTuple):
    """Ships, cities or starports. A hit damages a fresh piece and destroys a damaged one."""

    fresh: int = 0
    damaged: int = 0

    @property
    def number(self) -> int:
        return self.fresh + self.damaged

    @property
    def health(self) -> int:
        """The hits that it takes to destroy them all."""
        return 2 * self.fresh + self.damaged

    def after(self, hits: int) -> list["Pieces"]:
        """What can be left after some hits, for each way to place them. None may be declined."""
        health = max(self.health - hits, 0)
        fewest_fresh = max(health - self.number, 0)
        most_fresh = min(health // 2, self.fresh)
        return [Pieces(fresh, health - 2 * fresh) for fresh in range(fewest_fresh, most_fresh + 1)]


NONE = Pieces()


class Pool(NamedTuple):
    """A number of dice of each kind."""

    skirmish: int = 0
    assault: int = 0
    raid: int = 0

    @property
    def dice(self) -> int:
        return sum(self)

    def __str__(self) -> str:
        return ",".join(map(str, self))


KINDS = Pool._fields
POOLS = tuple(map(Pool._make, product(range(DICE_OF_A_KIND + 1), repeat=len(KINDS))))


@dataclass(frozen=True)
class Defender:
    """The defender's pieces in the system, and whether they have a building on the map at all."""

    ships: Pieces = NONE
    cities: Pieces = NONE
    starports: Pieces = NONE
    no_buildings_anywhere: bool = False

    def __post_init__(self) -> None:
        _check_ships(self.ships, "defender")
        if self.buildings > MAX_BUILDINGS:
            raise InputError(
                f"a system holds at most {MAX_BUILDINGS} buildings, not {self.buildings}"
            )
        if not self.ships.number and not self.buildings:
            raise InputError("a battle needs a defender: a ship, a city or a starport")
        if self.buildings and self.no_buildings_anywhere:
            raise InputError("a defender with no building anywhere cannot have one here")

    @property
    def buildings(self) -> int:
        return self.cities.number + self.starports.number


@dataclass(frozen=True)
class Battle:
    """Both sides as the battle starts, and where an opening hit went if that is already settled."""

    ships: Pieces
    defender: Defender
    opening_target: str | None = None  # "fresh" or "damaged"

    def __post_init__(self) -> None:
        _check_ships(self.ships, "attacker")
        if not self.ships.number:
            raise InputError("a battle needs an attacking ship")

    def target_leaving(self, fleet: Pieces) -> str:
        """The kind of ship that took the opening hit, told from what is left."""
        return "fresh" if fleet.number == self.ships.number else "damaged"


def _check_ships(ships: Pieces, side: str) -> None:
    if ships.number > MAX_SHIPS:
        raise InputError(
            f"a player has {MAX_SHIPS} ships, so the {side} cannot have {ships.number}"
        )
