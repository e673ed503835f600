"""A battle before any dice are collected, and its steps, with the cards that change each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import filterfalse
from typing import Any, Literal, NamedTuple, Self

from oddsbook.arcs.dice import DICE_OF_A_KIND, POOLS, Pool, whole
from oddsbook.arcs.rules.cards import CARDS, PLENTY, Cards, CardsLike, read_cards
from oddsbook.arcs.rules.notation import PiecesLike, dice_in_words, read_pieces
from oddsbook.arcs.rules.pieces import MAX_BUILDINGS, MAX_SHIPS, Buildings, Counts, Forces, Pieces
from oddsbook.arguments import expect
from oddsbook.errors import InputError, about

# The most dice of each kind that each reroll card picks up.
RerollLimits = tuple[tuple[str, Pool], ...]

ANY_DICE = max(POOLS)
NO_FORCES = Forces()
PIECES = "ships", "enemy", "cities", "starports", "blight"
RESILIENT = "resilient", "defender-resilient"  # the attacker's, and the defender's


class Allowance(NamedTuple):
    """The pools that an attacker may collect."""

    ships: int
    extra_dice: int
    fewest_dice: int
    most_raid: int
    wary: bool

    def objection(self, pool: Pool, raid_rule: str = "too many raid dice") -> str:
        """The first rule that a pool breaks, or nothing if it is legal."""
        skirmish, assault, raid = pool
        dice, most = skirmish + assault + raid, self.ships + self.extra_dice
        if not self.ships:
            return "no dice are rolled once the only ship is lost" if dice else ""
        if dice > most:
            extra = f" and {self.extra_dice} extra" if self.extra_dice else ""
            return f"the attacker collects one die per ship{extra}, so at most {most}"
        if max(pool) > DICE_OF_A_KIND:
            return f"there are only {DICE_OF_A_KIND} dice of a kind"
        if raid > self.most_raid:
            return raid_rule
        if dice < self.fewest_dice:
            return "Committed must collect its 2 extra dice"
        if self.wary and assault > skirmish:
            return "Wary, which comes with Tricky, collects no more assault dice than skirmish dice"
        return ""


@lru_cache(maxsize=1024)
def allowed_pools(allowance: Allowance) -> tuple[Pool, ...]:
    most = allowance.ships + allowance.extra_dice
    return tuple(filterfalse(allowance.objection, [pool for pool in POOLS if sum(pool) <= most]))


@dataclass(frozen=True)
class Rules:
    """The steps in the rulebook's order, given what stays the same from battle to battle.

    The cards' numbers are as they stood at the `start` of the turn.
    """

    cards: Cards = ()
    blight: bool = False
    no_buildings_anywhere: bool = False
    other_starports: int = 0
    start: Forces = NO_FORCES

    @cached_property
    def _in_play(self) -> dict[str, int]:
        return {name: 1 if number is None else number for name, number in self.cards}

    def has(self, card: str) -> bool:
        return card in self._in_play

    def number(self, card: str) -> int:
        """A card's number: 1 if it takes none, and 0 if it is not in play."""
        return self._in_play.get(card, 0)

    # Before the roll

    def opening_hits(self, enemy: Pieces) -> int:
        return self.number("railgun-arrays") if enemy.fresh else 0

    def raid_limit(self, buildings: Buildings) -> tuple[int, str]:
        """The most raid dice allowed, and any rule that says so."""
        if self.blight:
            return 0, "the Blight has nothing to raid"
        if self.has("hidden-harbors") and buildings.starports.fresh:
            when = "while the defender has a fresh starport here"
            return 0, f"Hidden Harbors allows no raid dice {when}"
        if buildings.number or self.no_buildings_anywhere:
            return DICE_OF_A_KIND, ""
        if self.has("raider-exosuits"):
            return 1, "with no defending building here, Raider Exosuits allows only 1 raid die"
        needed = "a defending building here, or a defender with no building anywhere"
        return 0, f"raid dice need {needed}"

    def allowance(self, fleet: Pieces, most_raid: int) -> Allowance:
        """A `fleet` is the attacking ships that any opening hit has left."""
        compulsory = 2 * self.number("committed")
        extra = compulsory + 2 * self.number("gatekeepers")
        wary = self.has("wary") or self.has("tricky")
        return Allowance(fleet.number, extra, compulsory, most_raid, wary)

    # The roll

    def reroll_limits(self, fleet: Pieces) -> RerollLimits:
        """The reroll cards in play, and the dice that each may pick up."""
        every_card = (
            ("skirmishers", Pool._make((self.number("skirmishers"), 0, 0))),
            ("seeker-torpedoes", Pool._make((0, min(fleet.fresh, DICE_OF_A_KIND), 0))),
            ("tricky", Pool._make((0, 0, self.number("tricky")))),
            ("empaths-vision", ANY_DICE),
        )
        return tuple((card, most) for card, most in every_card if self.has(card))

    @property
    def reroll_cards(self) -> list[str]:
        return [card for card, _ in self.reroll_limits(Pieces())]

    @property
    def assault_intercepts(self) -> int:
        """Mirror Plating acts as intercepts on every assault face: more than can be ignored."""
        return 2 * self.number("mirror-plating")

    # The hits. Those methods that take amounts of symbols take arrays of them too.

    def ignored_intercepts(self, ships: Pieces) -> int:
        """Signal Breaker looks at the `ships` as they were before any opening hit."""
        return 0 if ships.damaged else self.number("signal-breaker")

    def intercept_hits(self, enemy: Pieces, discarded: int = 0) -> int:
        """Irregular's hits fall by one for each Weapon that it has `discarded`."""
        if self.blight:
            return 0
        return self.number("irregular") - discarded if self.has("irregular") else enemy.fresh

    @property
    def weapon_resources(self) -> int:
        """Irregular discards one after each intercept."""
        return self.number("irregular") - self.number("weapon-cards") * self.has("irregular")

    @staticmethod
    def is_intercepted(intercepts: Any, ignored: Any) -> Any:
        return intercepts > ignored

    def hits_taken(self, self_hits: Any, intercepts: Any, ignored: Any, intercept_hits: Any) -> Any:
        """The hits on the attacker. However many intercepts show, they strike once."""
        return self_hits + self.is_intercepted(intercepts, ignored) * intercept_hits

    def hits_dealt(self, hits: Any, building_hits: Any, enemy_health: Any) -> tuple[Any, Any]:
        """The hits on the defending ships, and those on the buildings."""
        if self.blight:  # it is Tough: two hits act as one, and an odd hit does nothing
            hits = hits // 2
        spare = (hits > enemy_health) * (hits - enemy_health)
        return hits - spare, building_hits + spare

    # Afterwards. Each pair is for the attacker and then the defender.

    def starports_controlled(self, left: Counts) -> tuple[Any, Any]:
        """Whoever has more fresh ships controls all the starports here. Blight are not ships."""
        starports = left.buildings - left.cities + self.other_starports
        lead = left.fresh_ships - (0 if self.blight else left.fresh_enemy)
        return starports * (lead > 0), starports * (lead < 0)

    @cached_property
    def starports_elsewhere(self) -> dict[str, int]:
        """For each Resilient in play, the part of its number that no battle here can change."""
        here = zip(RESILIENT, self.starports_controlled(self.start.counts), strict=True)
        return {card: self.number(card) - counted for card, counted in here if self.has(card)}

    def resilient_numbers(self, left: Counts) -> dict[str, Any]:
        here = dict(zip(RESILIENT, self.starports_controlled(left), strict=True))
        return {card: away + here[card] for card, away in self.starports_elsewhere.items()}

    def repairs(self, placed: Counts) -> tuple[Any, Any]:
        """The attacker orders them, and so uses Repair Drones before Resilient looks at control."""
        drones = self.number("repair-drones")
        fresh = placed.fresh_ships + drones * (placed.ships > placed.fresh_ships)
        numbers = self.resilient_numbers(placed._replace(fresh_ships=fresh))
        ours, theirs = (numbers.get(card, 0) for card in RESILIENT)
        return drones + ours, theirs

    def possible_repairs(self) -> tuple[range, range]:
        """Every number that `repairs` may give in the turn."""
        here = self.start.buildings.starports.number + self.other_starports

        def numbers(card: str, drones: int) -> range:
            fewest = drones + self.starports_elsewhere.get(card, 0)
            return range(fewest, fewest + here * self.has(card) + 1)

        return numbers("resilient", self.number("repair-drones")), numbers("defender-resilient", 0)

    def repaired(self, placed: Forces) -> Forces:
        ours, theirs = self.repairs(placed.counts)
        return Forces(placed.ships.repaired(ours), placed.enemy.repaired(theirs), placed.buildings)


@dataclass(frozen=True, init=False)
class Battle:
    """The attacker's `ships`, what defends, and the cards of both sides.

    Pieces are fresh then damaged, as in `"3,1"`, `(3, 1)` or just `3`. `no_buildings` is for a
    defender with no building anywhere. `railgun_hit` is "fresh" or "damaged", once the hit of
    Railgun Arrays has been placed. `other_starports` are in the system but do not defend, as the
    attacker's own do not. They count only for Resilient.
    """

    ships: Pieces
    enemy: Pieces
    cities: Pieces
    starports: Pieces
    blight: Pieces
    no_buildings: bool
    cards: Cards
    railgun_hit: str | None
    other_starports: int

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
        other_starports: int = 0,
    ) -> None:
        keep = partial(object.__setattr__, self)
        groups = ships, enemy, cities, starports, blight
        for name, given in zip(PIECES, groups, strict=True):
            pieces = expect(name, given, PiecesLike)
            with about(name):
                keep(name, read_pieces(pieces))
        keep("no_buildings", expect("no_buildings", no_buildings, bool))
        keep("cards", read_cards(cards))
        keep("railgun_hit", expect("railgun_hit", railgun_hit, Literal["fresh", "damaged"] | None))
        keep("other_starports", whole(other_starports, "other_starports"))
        if objection := next(self._objections(), None):
            raise InputError(objection)

    @property
    def forces(self) -> Forces:
        """The Blight stands where the defending ships would."""
        enemy = self.blight if self.blight.number else self.enemy
        return Forces(self.ships, enemy, Buildings(self.cities, self.starports))

    @property
    def rules(self) -> Rules:
        is_blight = bool(self.blight.number)
        return Rules(self.cards, is_blight, self.no_buildings, self.other_starports, self.forces)

    @property
    def opening_hits(self) -> int:
        return self.rules.opening_hits(self.enemy)

    def as_options(self) -> dict[str, Any]:
        """What differs from the defaults, under the names that the command gives it."""
        given = {name: it for name, it in vars(self).items() if it and it != Pieces()}
        cards = [name if n is None else f"{name}={n}" for name, n in given.pop("cards", ())]
        return given | {"card": cards}

    def with_forces(self, forces: Forces, discarded: int = 0) -> Self:
        """A later battle against the same defender, with the cards' numbers as they then stand."""
        ships, enemy, (cities, starports) = forces
        numbers = self.rules.resilient_numbers(forces.counts)
        cards = dict(self.cards) | {card: min(n, PLENTY) for card, n in numbers.items()}
        if discarded:
            cards["irregular"] = self.rules.intercept_hits(enemy, discarded)
        later: dict[str, Any] = {"blight" if self.blight.number else "enemy": enemy}
        later |= {"ships": ships, "cities": cities, "starports": starports, "cards": cards}
        return replace(self, **later, railgun_hit=None)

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
        most_raid, raid_rule = rules.raid_limit(self.forces.buildings)
        allowed = {fleet: rules.allowance(fleet, most_raid) for fleet in self.fleets()}
        if only is None:
            return {fleet: allowed_pools(allowance) for fleet, allowance in allowed.items()}
        objections = {fleet: allowed[fleet].objection(only, raid_rule) for fleet in allowed}
        if all(objections.values()):
            objection = next(iter(objections.values()))
            raise InputError(f"a pool of {dice_in_words(only)} is illegal: {objection}")
        return {fleet: (only,) for fleet, objection in objections.items() if not objection}

    def pools(self, only: Pool | None = None) -> list[Pool]:
        """The legal pools of any fleet, in order."""
        return sorted(set().union(*self.legal_pools(only).values()))

    def _objections(self) -> Iterator[str]:
        """Why there can be no such battle."""
        rules = self.rules
        buildings, blight = rules.start.buildings.number, self.blight.number
        for side, ships in {"attacker": self.ships, "defender": self.enemy}.items():
            if ships.number > MAX_SHIPS:
                yield f"a player has {MAX_SHIPS} ships, so the {side} cannot have {ships.number}"
        if (in_system := buildings + self.other_starports) > MAX_BUILDINGS:
            yield f"a system holds at most {MAX_BUILDINGS} buildings, not {in_system}"
        if buildings and self.no_buildings:
            yield "a defender with no building anywhere cannot have one here"
        if not rules.start.defenders:
            yield "a battle needs a defender: a ship, a city, a starport or Blight"
        if not self.ships.number:
            yield "a battle needs an attacking ship"
        if blight > MAX_SHIPS:
            yield f"at most {MAX_SHIPS} Blight can defend, not {blight}"
        if blight and (self.enemy.number or buildings):
            yield "the Blight defends alone, with no ships or buildings beside it"
        for name, _ in self.cards:
            if blight and CARDS[name].side == "defender":
                yield f"the Blight holds no cards, so it cannot have {CARDS[name].title}"
        for name, elsewhere in rules.starports_elsewhere.items():
            if elsewhere < 0:
                here = rules.number(name) - elsewhere
                yield (
                    f"the {CARDS[name].side} controls this system, and Resilient counts the "
                    f"starports here too, so its number is at least {here}"
                )
        if self.railgun_hit and not self.fleets():
            yield f"Railgun Arrays cannot hit a {self.railgun_hit} ship in this battle"
