"""The rules of one battle: which pools may be collected, and what hits the attacker takes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.arcs.battle.pieces import POOLS, Battle, Defender, Pieces, Pool
from oddsbook.arcs.dice import DICE_OF_A_KIND, FACES, Face
from oddsbook.errors import InputError

MOST_OF_A_SYMBOL = DICE_OF_A_KIND * sum(max(map(max, faces)) for faces in FACES.values())


class Limit(NamedTuple):
    """A rule about the pool, in words and as a test."""

    rule: str
    allows: Callable[[Pool], bool]


class Reroll(NamedTuple):
    """A reroll card, and the most dice that it picks up for a fleet."""

    card: str
    most: Callable[[Pieces], Pool]


_BOX = Limit(
    f"there are only {DICE_OF_A_KIND} dice of a kind", lambda pool: max(pool) <= DICE_OF_A_KIND
)
_NO_RAID = Limit(
    "raid dice need a defending building here, or a defender with no building anywhere",
    lambda pool: not pool.raid,
)


@dataclass(frozen=True)
class Rules:
    """The rules in force. Each card changes a field or two."""

    intercept_hits: int
    raid_limit: Limit | None
    limits: tuple[Limit, ...] = ()
    extra_dice: int = 0
    opening_hits: int = 0
    ignored_intercepts: int = 0
    assault_is_intercepted: bool = False
    repairs: int = 0
    rerolls: tuple[Reroll, ...] = ()

    @classmethod
    def against(cls, defender: Defender) -> "Rules":
        """The rules without any card."""
        may_raid = defender.buildings or defender.no_buildings_anywhere
        return cls(intercept_hits=defender.ships.fresh, raid_limit=None if may_raid else _NO_RAID)

    def fleets(self, battle: Battle, pool: Pool | None = None) -> list[Pieces]:
        """The ships that an opening hit can leave, or only those that may collect a pool."""
        fleets = battle.ships.after(self.opening_hits)
        if target := battle.opening_target:
            fleets = [fleet for fleet in fleets if battle.target_leaving(fleet) == target]
            if not (self.opening_hits and fleets):
                raise InputError(f"Railgun Arrays cannot hit a {target} ship in this battle")
        if pool is None:
            return fleets
        broken = [
            [rule for rule, allows in self._limits_for(fleet) if not allows(pool)]
            for fleet in fleets
        ]
        if all(broken):
            raise InputError(f"the pool {pool} is illegal: {broken[0][0]}")
        return [fleet for fleet, rules in zip(fleets, broken, strict=True) if not rules]

    def legal_pools(self, fleet: Pieces) -> list[Pool]:
        pools = list(POOLS)
        for limit in self._limits_for(fleet):
            pools = list(filter(limit.allows, pools))
        return pools

    @property
    def harmful(self) -> Face:
        """The amount of each symbol past which the attacker takes no more hits."""
        return Face(self_hits=MOST_OF_A_SYMBOL, intercepts=self.ignored_intercepts + 1)

    def hits_taken(
        self, self_hits: NDArray[Any], intercepts: NDArray[Any], with_assault: bool
    ) -> NDArray[Any]:
        """The hits on the attacker. However many intercepts show, they strike once."""
        always = self.assault_is_intercepted and with_assault
        intercepted = (intercepts > self.ignored_intercepts) | always
        return np.asarray(self_hits + intercepted * self.intercept_hits)

    def _limits_for(self, fleet: Pieces) -> list[Limit]:
        if not fleet.number:
            return [
                Limit("no dice are rolled once the only ship is lost", lambda pool: not pool.dice)
            ]
        most = fleet.number + self.extra_dice
        extra = f" and {self.extra_dice} extra" if self.extra_dice else ""
        per_ship = Limit(
            f"the attacker collects one die per ship{extra}, so at most {most}",
            lambda pool: sum(pool) <= most,
        )
        return [per_ship, _BOX, *filter(None, [self.raid_limit]), *self.limits]
