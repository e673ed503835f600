"""Every state of the system that a turn can reach, and what the rules say of each, as arrays.

A state has five axes: defending ships, buildings, the Weapons that Irregular has discarded, whether
the keys are won, and attacking ships.

Two hits on two fresh ships leave a *choice*: one fresh ship, or two damaged ones. Many states and
numbers of hits leave the same choice, so each choice is listed once, and its best is found once.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbook.arcs.counting.one_roll import MOST, Caps
from oddsbook.arcs.dice import Face
from oddsbook.arcs.rules import pieces
from oddsbook.arcs.rules.battle import RESILIENT, Rules
from oddsbook.arcs.rules.pieces import Buildings, Forces, Pieces, Target
from oddsbook.dice.long_integers import Indexes

Group = Any  # `Pieces` for the ships of either side, or else `Buildings`


class Placements:
    """The states of one group of pieces: a breadth-first search, with one step for each battle.

    With `fresh_first`, hits on fresh pieces are known to be best, so there is no choice.
    """

    def __init__(
        self,
        starts: tuple[Group, ...],
        battles: int,
        most_hits: int,
        opening_hits: int = 0,
        repairs: range = range(1),
        fresh_first: bool = False,
    ) -> None:
        self.most_hits, self.repairs, self._fresh_first = most_hits, repairs, fresh_first
        # The fewest battles that lead to each state. Others arise only in the middle of a battle.
        first_met = dict.fromkeys(starts, 0)
        choices: dict[tuple[Group, ...], int] = {}
        by_hits: dict[Group, list[int]] = {}
        for fought in range(1, battles + 1):
            for fleet in [it for state in first_met for it in (state, *state.after(opening_hits))]:
                if fleet not in by_hits:
                    left = (self.after(fleet, n) for n in range(min(fleet.health, most_hits) + 1))
                    by_hits[fleet] = [choices.setdefault(each, len(choices)) for each in left]
            placed = dict.fromkeys(chain.from_iterable(choices))
            for state in chain.from_iterable(map(self._repaired, placed)):
                first_met.setdefault(state, fought)
        self.states = list(first_met | by_hits | placed)
        self.index = {state: place for place, state in enumerate(self.states)}
        self.choices = len(choices)
        self.battles_away = self.each(lambda state: first_met.get(state, battles))
        self._choice = _padded([by_hits.get(state, [0]) for state in self.states])
        self._members = _padded([[self.index[state] for state in each] for each in choices])

    def each(self, read: Callable[[Group], Any]) -> Indexes:
        return np.array(list(map(read, self.states)), dtype=np.intp)

    def after(self, state: Group, hits: int) -> tuple[Group, ...]:
        """The placements that may be best."""
        return tuple(state.after(hits)[: 1 if self._fresh_first else None])

    def choice(self, states: Any, hits: Any) -> Indexes:
        """The choice that some hits leave, for arrays of indexes of states and of hits."""
        return np.asarray(self._choice[states, np.minimum(hits, self._choice.shape[1] - 1)])

    def best(self, ranks: NDArray[Any], axis: int) -> NDArray[Any]:
        """Turn an axis of states into one of choices, each with the highest rank on offer."""
        first, *others = self._members.T
        best: NDArray[Any] = ranks.take(first, axis=axis)
        for members in others:
            np.maximum(best, ranks.take(members, axis=axis), out=best)
        return best

    def repaired(self, states: Indexes, repairs: Any) -> Indexes:
        """The states that some repairs lead to, from any that hits can leave."""
        by_repairs = self.each(lambda state: [self.index.get(s, 0) for s in self._repaired(state)])
        return np.asarray(by_repairs[states, repairs - self.repairs.start])

    def _repaired(self, state: Group) -> list[Group]:
        return [state.repaired(n) if n else state for n in self.repairs]


_placements = lru_cache(maxsize=64)(Placements)  # the goals of one table or answer share these


def _padded(rows: list[list[int]]) -> Indexes:
    """Rows of one length, made by repeating the last entry of each."""
    longest = max(map(len, rows))
    return np.array([row + row[-1:] * (longest - len(row)) for row in rows], dtype=np.intp)


class Starts(NamedTuple):
    """A turn may start from any one of each of these."""

    ships: tuple[Pieces, ...]
    enemies: tuple[Pieces, ...]
    buildings: tuple[Buildings, ...]


class Fights(NamedTuple):
    """Battles about to be rolled, as indexes of states. `fleet` is `ships` less an opening hit."""

    enemy: Indexes
    buildings: Indexes
    discarded: Indexes
    has_keys: Indexes
    ships: Indexes
    fleet: Indexes

    def only(self, which: Any) -> "Fights":
        return Fights(*(indexes[which] for indexes in self))


class StateSpace:
    """The arrays here are indexed by state, or by the axes that they depend on.

    Unless it has `every_placement` of hits on the defender, it leaves out those that are never
    better than another.
    """

    def __init__(
        self,
        rules: Rules,
        target: Target,
        starts: Starts,
        battles: int,
        every_placement: bool = False,
    ) -> None:
        self.rules, self.target, self.starts, self.battles = rules, target, starts, battles
        self.most_discarded = min(rules.weapon_resources, battles - 1)  # a later one has no effect
        self.key_states = 2 if target.keys else 1
        # Raid dice can destroy the starports that Resilient counts. In a battle between the first
        # and the last, they can also draw intercepts that use up Irregular's Weapons.
        has_starports = any(each.starports.number for each in starts.buildings)
        counts_starports = has_starports and any(map(rules.has, RESILIENT))
        raids_change_cards = counts_starports or (self.most_discarded > 0 and battles > 2)
        wants_city = target.most_cities < pieces.MAX_BUILDINGS
        wants_trophies = target.most_defenders < pieces.ANY_PIECES
        raids_may_help = wants_city or wants_trophies or raids_change_cards
        # Buildings that do not matter are left as they were, which saves their states. They matter
        # to keys, as raid dice need a building.
        buildings_matter = raids_may_help or target.fewest_cities or target.keys
        on_buildings = 2 * pieces.MAX_BUILDINGS if buildings_matter else 0

        ours, theirs = rules.possible_repairs()
        ours_first, theirs_first = _is_fresh_first(rules, target.control, wants_trophies)
        theirs_first &= not every_placement
        railgun = rules.number("railgun-arrays")
        ships = _placements(starts.ships, battles, 2 * pieces.MAX_SHIPS, railgun, ours, ours_first)
        enemy = _placements(starts.enemies, battles, MOST.hits, 0, theirs, theirs_first)
        buildings = _placements(starts.buildings, battles, on_buildings)
        self.ships, self.enemy, self.buildings = ships, enemy, buildings

        discards = range(self.most_discarded + 1)
        spent = len(discards), self.key_states
        self.shape = len(enemy.states), len(buildings.states), *spent, len(ships.states)
        self._axes = theirs_at, built_at, _, has_keys, _ = np.indices(self.shape, np.intp, True)
        self.left = pieces.Counts(
            ships.each(lambda left: left.number),
            ships.each(lambda left: left.fresh),
            enemy.each(lambda left: left.number)[theirs_at],
            enemy.each(lambda left: left.fresh)[theirs_at],
            buildings.each(lambda left: left.cities.number)[built_at],
            buildings.each(lambda left: left.number)[built_at],
        )
        self.is_met = np.broadcast_to(target.is_met(self.left, has_keys > 0), self.shape)
        self.ignored_intercepts = ships.each(rules.ignored_intercepts)
        self.intercept_hits = enemy.each(lambda e: [rules.intercept_hits(e, n) for n in discards])
        self.opening_hits = enemy.each(rules.opening_hits)
        self.enemy_health = enemy.each(lambda left: left.health)
        # The raid dice to consider in later battles (axes: buildings, keys won). They only harm,
        # unless keys are missing or Committed forces dice on an attacker who must spare a city.
        always = raids_may_help or (target.fewest_cities > 0 and rules.has("committed"))
        is_wanted = [always or target.keys > 0, always][: self.key_states]
        self.most_raid = buildings.each(lambda b: [rules.raid_limit(b)[0] * it for it in is_wanted])

    def state(self, forces: Forces, discarded: int = 0, has_keys: bool = False) -> tuple[int, ...]:
        built = self.buildings.index[forces.buildings] if self.buildings.most_hits else 0
        spent = min(discarded, self.most_discarded), int(has_keys and self.key_states > 1)
        return self.enemy.index[forces.enemy], built, *spent, self.ships.index[forces.ships]

    def fight(self, forces: Forces, fleet: Pieces) -> Fights:
        """The first battle from one of the starts."""
        indexes = *self.state(forces), self.ships.index[fleet]
        return Fights(*np.array(indexes, dtype=np.intp)[:, None])

    def before_repairs(self, by_state: NDArray[Any]) -> NDArray[Any]:
        """Give each state what belongs to the one that its repairs lead to."""
        if self.ships.repairs == self.enemy.repairs == range(1):
            return by_state
        enemy, *others, ships = self._axes
        ours, theirs = self.rules.repairs(self.left)
        repaired = self.enemy.repaired(enemy, theirs), *others, self.ships.repaired(ships, ours)
        return np.asarray(by_state[repaired])

    def worth_a_battle(self, fought: int) -> NDArray[np.bool_]:
        """The states, after some battles, where another is both possible and of any use."""
        left, (enemy, buildings, discarded, has_keys, ships) = self.left, self._axes
        worth = ~self.is_met & self.target.is_open(left)
        worth &= (left.ships > 0) & (left.enemy + left.buildings > 0)
        worth &= (self.enemy.battles_away[enemy] <= fought) & (discarded <= fought)
        worth &= (self.buildings.battles_away[buildings] <= fought) & (has_keys <= fought)
        worth &= self.ships.battles_away[ships] <= fought
        return np.asarray(worth)

    @cached_property
    def caps(self) -> Caps:
        """What any battle of the turn might need to tell apart."""
        buildings = min(max(b.health for b in self.buildings.states), self.buildings.most_hits)
        tough = 2 if self.rules.blight else 1
        enough = Face(
            hits=min(tough * int(self.enemy_health.max()) + buildings, MOST.hits),
            self_hits=MOST.self_hits,
            building_hits=buildings,
            intercepts=self.rules.number("signal-breaker") + 1,
            keys=min(self.target.keys, MOST.keys + 1),
        )
        return Caps(enough, self.rules.assault_intercepts)

    def openings(self, states: Sequence[Indexes]) -> tuple[Fights, Indexes]:
        """A fight for each way to place the opening hit in each state, and the state of each."""
        enemy, *_, ships = states
        index = self.ships.index
        once_hit = [[index.get(f, 0) for f in left.after(1)] for left in self.ships.states]
        first, last = np.array([(f[0], f[-1]) for f in once_hit], dtype=np.intp)[ships].T
        is_hit = self.opening_hits[enemy] > 0
        has_two = np.flatnonzero(is_hit & (first != last))
        owners = np.concatenate([np.arange(len(ships), dtype=np.intp), has_two])
        fleets = np.concatenate([np.where(is_hit, first, ships), last[has_two]])
        return Fights._make([*(axis[owners] for axis in states), fleets]), owners


def _is_fresh_first(rules: Rules, wants_control: bool, wants_trophies: bool) -> tuple[bool, bool]:
    """Whether hits are always best placed on fresh ships: the attacker's, and the defender's.

    That leaves the attacker the most ships for the same health, and the defender the weakest
    intercept. It can be wrong only where something else counts fresh ships or destroyed ones, or
    with Signal Breaker, which can make it good to lose a damaged ship.
    """
    is_plain = not any(map(rules.has, ("signal-breaker", *RESILIENT)))
    needs_fresh = wants_control or rules.has("seeker-torpedoes")
    return is_plain and not needs_fresh, is_plain and not wants_trophies
