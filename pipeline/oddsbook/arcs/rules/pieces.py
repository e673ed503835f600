"""The pieces in a system, what hits can do to them, and the goals that are judged on them."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from oddsbook.arcs.dice import whole
from oddsbook.arguments import check_fields
from oddsbook.errors import InputError

MAX_SHIPS = 15
MAX_BUILDINGS = 3
ANY_PIECES = MAX_SHIPS + MAX_BUILDINGS  # the most defenders that a goal without trophies allows


class _Pieces(NamedTuple):
    fresh: int
    damaged: int


class Pieces(_Pieces):
    """Ships, cities or starports. A hit damages a fresh piece and destroys a damaged one."""

    __slots__ = ()

    def __new__(cls, fresh: int = 0, damaged: int = 0) -> Self:
        return cls._make(whole(n, "a number of pieces") for n in (fresh, damaged))

    @property
    def number(self) -> int:
        return self.fresh + self.damaged

    @property
    def health(self) -> int:
        """The hits that it takes to destroy them all."""
        return 2 * self.fresh + self.damaged

    def after(self, hits: int) -> list["Pieces"]:
        """What can be left after some hits, for each way to place them. None may be declined.

        The first has the hits on fresh pieces, as far as they go.
        """
        health = max(self.health - hits, 0)
        fewest_fresh, most_fresh = max(health - self.number, 0), min(health // 2, self.fresh)
        return [Pieces._make((n, health - 2 * n)) for n in range(fewest_fresh, most_fresh + 1)]

    def repaired(self, most: int) -> "Pieces":
        repairs = min(most, self.damaged)
        return Pieces._make((self.fresh + repairs, self.damaged - repairs))

    def __str__(self) -> str:
        return f"{self.fresh},{self.damaged}"


class Buildings(NamedTuple):
    """The defender's buildings in the system."""

    cities: Pieces = Pieces()
    starports: Pieces = Pieces()

    @property
    def number(self) -> int:
        return self.cities.number + self.starports.number

    @property
    def health(self) -> int:
        return self.cities.health + self.starports.health

    def after(self, hits: int) -> list["Buildings"]:
        """What can be left, for each way to share the hits out and to place them."""
        hits = min(hits, self.health)
        shares = range(max(hits - self.starports.health, 0), min(hits, self.cities.health) + 1)
        return [
            Buildings(cities, starports)
            for on_cities in shares
            for cities in self.cities.after(on_cities)
            for starports in self.starports.after(hits - on_cities)
        ]


class Forces(NamedTuple):
    """All that a battle can change: the attacker's ships, and the defender's pieces."""

    ships: Pieces = Pieces()
    enemy: Pieces = Pieces()
    buildings: Buildings = Buildings()

    @property
    def defenders(self) -> int:
        return self.enemy.number + self.buildings.number

    @property
    def groups(self) -> tuple[Pieces, ...]:
        return self.ships, self.enemy, *self.buildings

    @property
    def counts(self) -> "Counts":
        ships, enemy, built = self
        fleets = ships.number, ships.fresh, enemy.number, enemy.fresh
        return Counts(*fleets, built.cities.number, built.number)


class Counts(NamedTuple):
    """The pieces left in the system, as numbers or as arrays that broadcast together."""

    ships: Any
    fresh_ships: Any
    enemy: Any
    fresh_enemy: Any
    cities: Any
    buildings: Any


@dataclass(frozen=True)
class Goal:
    """All of these must hold when the attacker stops. Losses and trophies add up over a turn."""

    clear: bool = False  # no defending ship is left
    control: bool = False  # the attacker has more fresh ships than the defender
    keys: int = 0  # so many keys in one roll, with a ship left to spend them
    trophies: int = 0  # so many defending pieces are destroyed
    no_outrage: bool = False  # no city is destroyed
    max_losses: int | None = None  # at most so many attacking ships are destroyed
    destroy_city: bool = False  # a city is destroyed

    def __post_init__(self) -> None:
        check_fields(self)
        whole(self.keys, "a goal's keys")
        whole(self.trophies, "a goal's trophies")
        whole(self.max_losses or 0, "a goal's losses")
        if self.destroy_city and self.no_outrage:
            raise InputError("destroying a city provokes Outrage, so a goal cannot ask for both")

    def as_options(self) -> dict[str, Any]:
        """The parts that it has."""
        return {part: it for part, it in vars(self).items() if it != getattr(Goal, part)}

    def target(self, start: Forces) -> "Target":
        cities = start.buildings.cities.number
        losses = MAX_SHIPS if self.max_losses is None else self.max_losses
        return Target(
            self.clear,
            self.control,
            self.keys,
            fewest_ships=max(start.ships.number - losses, 0),
            fewest_cities=cities if self.no_outrage else 0,
            most_cities=cities - 1 if self.destroy_city else MAX_BUILDINGS,
            most_defenders=start.defenders - self.trophies if self.trophies else ANY_PIECES,
        )

    def remaining(self, start: Forces, now: Forces, has_keys: bool) -> "Goal":
        """What is still to do, counting afresh from `now`. The goal must not be lost already."""
        lost = start.ships.number - now.ships.number
        razed = now.buildings.cities.number < start.buildings.cities.number
        return replace(
            self,
            keys=0 if has_keys else self.keys,
            trophies=max(self.trophies - (start.defenders - now.defenders), 0),
            max_losses=None if self.max_losses is None else self.max_losses - lost,
            destroy_city=self.destroy_city and not razed,
        )


class Target(NamedTuple):
    """A goal as limits on the pieces left, so that judging it needs no memory of the start."""

    clear: bool
    control: bool
    keys: int
    fewest_ships: int
    fewest_cities: int
    most_cities: int
    most_defenders: int

    def is_met(self, left: Counts, has_keys: Any) -> Any:
        return (
            self.is_open(left)
            & ((not self.clear) | (left.enemy == 0))
            & ((not self.control) | (left.fresh_ships > left.fresh_enemy))
            & ((not self.keys) | has_keys)
            & (left.cities <= self.most_cities)
            & (left.enemy + left.buildings <= self.most_defenders)
        )

    def is_open(self, left: Counts) -> Any:
        """Whether nothing has been destroyed that had to be kept."""
        return (left.ships >= self.fewest_ships) & (left.cities >= self.fewest_cities)
