"""A battle as it stands before any dice are collected."""

from dataclasses import dataclass, replace
from typing import Self

from oddsbook.arcs.dice import Pool
from oddsbook.arcs.rules.cards import CARDS, Cards, CardsLike, read_cards
from oddsbook.arcs.rules.notation import PiecesLike, read_pieces
from oddsbook.arcs.rules.pieces import MAX_BUILDINGS, MAX_SHIPS, Buildings, Forces, Pieces
from oddsbook.arcs.rules.rulebook import Allowance, Rules
from oddsbook.errors import InputError, about


@dataclass(frozen=True, init=False)
class Battle:
    """The attacker's `ships`, what defends, and the cards of both sides.

    Pieces are fresh then damaged, as in `"3,1"`, `(3, 1)` or just `3`. `no_buildings` is for a
    defender with no building anywhere. `railgun_hit` is "fresh" or "damaged", once the hit of
    Railgun Arrays has been placed.
    """

    ships: Pieces
    enemy: Pieces
    cities: Pieces
    starports: Pieces
    blight: Pieces
    no_buildings: bool
    cards: Cards
    railgun_hit: str | None

    def __init__(
        self,
        ships: PiecesLike,
        enemy: PiecesLike = 0,
        cities: PiecesLike = 0,
        starports: PiecesLike = 0,
        blight: PiecesLike = 0,
        no_buildings: bool = False,
        cards: CardsLike = (),
        railgun_hit: str | None = None,
    ) -> None:
        names = "ships", "enemy", "cities", "starports", "blight"
        for name, pieces in zip(names, (ships, enemy, cities, starports, blight), strict=True):
            with about(name):
                object.__setattr__(self, name, read_pieces(pieces))
        object.__setattr__(self, "no_buildings", bool(no_buildings))
        object.__setattr__(self, "cards", read_cards(cards))
        object.__setattr__(self, "railgun_hit", str(railgun_hit) if railgun_hit else None)
        self._check_pieces()
        self._check_blight()
        if railgun_hit and not self.fleets():
            raise InputError(f"Railgun Arrays cannot hit a {railgun_hit} ship in this battle")

    @property
    def forces(self) -> Forces:
        """The Blight stands where the defending ships would."""
        enemy = self.blight if self.blight.number else self.enemy
        return Forces(self.ships, enemy, Buildings(self.cities, self.starports))

    @property
    def rules(self) -> Rules:
        return Rules(self.cards, bool(self.blight.number), self.no_buildings)

    @property
    def opening_hits(self) -> int:
        return self.rules.opening_hits(self.enemy)

    def with_forces(self, forces: Forces) -> Self:
        """A later battle against the same defender."""
        ships, enemy, (cities, starports) = forces
        if self.blight.number:
            return replace(self, ships=ships, blight=enemy)
        later = replace(self, railgun_hit=None)
        return replace(later, ships=ships, enemy=enemy, cities=cities, starports=starports)

    def fleets(self) -> list[Pieces]:
        """The ships that can be left to collect dice, once any opening hit is placed."""
        fleets = self.ships.after(self.opening_hits)
        return [fleet for fleet in fleets if self.railgun_hit in (None, self.hit_leaving(fleet))]

    def hit_leaving(self, fleet: Pieces) -> str | None:
        """The kind of ship that took the opening hit, told from what is left."""
        if fleet == self.ships:
            return None
        return "fresh" if fleet.number == self.ships.number else "damaged"

    def legal_pools(self, only: Pool | None = None) -> dict[Pieces, tuple[Pool, ...]]:
        """The pools of each fleet, or else `only` one pool for each fleet that may collect it."""
        rules = self.rules
        raid = rules.raid_limit(self.forces.buildings)
        allowed: dict[Pieces, Allowance] = {f: rules.allowance(f, raid.most) for f in self.fleets()}
        if only is None:
            return {fleet: allowance.pools() for fleet, allowance in allowed.items()}
        objections = {fleet: allowed[fleet].objection(only, raid.rule) for fleet in allowed}
        if all(objections.values()):
            raise InputError(f"the pool {only} is illegal: {next(iter(objections.values()))}")
        return {fleet: (only,) for fleet, objection in objections.items() if not objection}

    def _check_pieces(self) -> None:
        for side, ships in {"attacker": self.ships, "defender": self.enemy}.items():
            if ships.number > MAX_SHIPS:
                raise InputError(
                    f"a player has {MAX_SHIPS} ships, so the {side} cannot have {ships.number}"
                )
        buildings = self.forces.buildings.number
        if buildings > MAX_BUILDINGS:
            raise InputError(f"a system holds at most {MAX_BUILDINGS} buildings, not {buildings}")
        if buildings and self.no_buildings:
            raise InputError("a defender with no building anywhere cannot have one here")
        if not self.forces.defenders:
            raise InputError("a battle needs a defender: a ship, a city, a starport or Blight")
        if not self.ships.number:
            raise InputError("a battle needs an attacking ship")

    def _check_blight(self) -> None:
        if not self.blight.number:
            return
        if self.blight.number > MAX_SHIPS:
            raise InputError(f"at most {MAX_SHIPS} Blight can defend, not {self.blight.number}")
        if self.enemy.number or self.forces.buildings.number:
            raise InputError("the Blight defends alone, with no ships or buildings beside it")
        for card in (CARDS[name] for name, _ in self.cards):
            if card.side == "defender":
                raise InputError(f"the Blight holds no cards, so it cannot have {card.title}")
