"""A battle played one die and one hit at a time, sharing nothing with the package but the faces.

A battle is a dictionary in the shape of a reference case. A score is (chance, -hits taken).
"""

from fractions import Fraction
from functools import cache
from itertools import combinations, product

from oddsbook.arcs.dice import FACES, Face

KINDS = ("skirmish", "assault", "raid")


def one_hit(pieces):
    fresh, damaged = pieces
    return [(fresh - 1, damaged + 1)] * (fresh > 0) + [(fresh, damaged - 1)] * (damaged > 0)


def hit_ships(ships, hits):
    states = {ships}
    for _ in range(hits):
        states = {left for state in states for left in one_hit(state) or [state]}
    return states


def hit_buildings(cities, starports):
    return [(left, starports) for left in one_hit(cities)] + [
        (cities, left) for left in one_hit(starports)
    ] or [(cities, starports)]


def hit_defender(ships, cities, starports, hits, building_hits):
    states = {(ships, cities, starports)}
    for on_ships in [True] * hits + [False] * building_hits:
        states = {
            after
            for ships, *buildings in states
            for after in (
                [(left, *buildings) for left in one_hit(ships)]
                if on_ships and sum(ships)
                else [(ships, *left) for left in hit_buildings(*buildings)]
            )
        }
    return states


class BruteForce:
    def __init__(self, battle):
        self.ships, *self.defender = (
            tuple(battle.get(pieces, (0, 0)))
            for pieces in ("ships", "enemy", "cities", "starports")
        )
        self.cards, self.goal = battle.get("cards", {}), battle["goal"]
        self.no_buildings = battle.get("no_buildings", False)
        self.railgun = int("railgun-arrays" in self.cards and self.defender[0][0] > 0)
        self.settle, self.play, self.roll = map(cache, (self.settle, self.play, self.roll))

    def best_scores(self):
        """The score of every legal pool."""
        scores = {}
        for fleet, pool in product(
            hit_ships(self.ships, self.railgun), product(range(7), repeat=3)
        ):
            if self.is_legal(fleet, pool):
                dice = tuple(kind for kind, n in zip(KINDS, pool, strict=True) for _ in range(n))
                score = self.roll(fleet, (), dice, frozenset(self.reroll_limits(fleet)))
                scores[pool] = max(score, scores.get(pool, score))
        return scores

    def is_legal(self, fleet, pool):
        cards, (_, cities, starports), (skirmish, assault, raid) = self.cards, self.defender, pool
        if not sum(fleet):
            return not sum(pool)
        most_raid = 6 if sum(cities + starports) or self.no_buildings else 0
        if "raider-exosuits" in cards:
            most_raid = max(most_raid, 1)
        if "hidden-harbors" in cards and starports[0]:
            most_raid = 0
        fewest = 2 * ("committed" in cards)
        return (
            fewest <= sum(pool) <= sum(fleet) + fewest + 2 * ("gatekeepers" in cards)
            and raid <= most_raid
            and (assault <= skirmish or not {"wary", "tricky"} & cards.keys())
        )

    def reroll_limits(self, fleet):
        limits = {
            "skirmishers": ({"skirmish"}, self.cards.get("skirmishers")),
            "seeker-torpedoes": ({"assault"}, fleet[0]),
            "tricky": ({"raid"}, self.cards.get("tricky")),
            "empaths-vision": (set(KINDS), 18),
        }
        return {card: limit for card, limit in limits.items() if card in self.cards}

    def roll(self, fleet, kept, dice, unused):
        scores = [
            self.play(fleet, tuple(sorted((*kept, *zip(dice, faces, strict=True)))), unused)
            for faces in product(*(FACES[kind] for kind in dice))
        ]
        return tuple(Fraction(sum(column), len(scores)) for column in zip(*scores, strict=True))

    def play(self, fleet, showing, unused):
        """The best score from some (kind, face) pairs, with some reroll cards unused."""
        total = Face(*map(sum, zip(Face(), *(face for _, face in showing), strict=True)))
        scores = [self.settle(fleet, total, any(kind == "assault" for kind, _ in showing))]
        for card in unused:
            kinds, most = self.reroll_limits(fleet)[card]
            allowed = [die for die, (kind, _) in enumerate(showing) if kind in kinds]
            for size in range(1, min(most, len(allowed)) + 1):
                for picked in combinations(allowed, size):
                    scores.append(self.reroll(fleet, showing, picked, unused - {card}))
        return max(scores)

    def reroll(self, fleet, showing, picked, unused):
        kept = tuple(die for index, die in enumerate(showing) if index not in picked)
        return self.roll(fleet, kept, tuple(showing[index][0] for index in picked), unused)

    def settle(self, fleet, roll, has_assault):
        cards = self.cards
        intercepts = roll.intercepts - ("signal-breaker" in cards and not self.ships[1])
        taken = roll.self_hits
        if intercepts > 0 or (has_assault and "mirror-plating" in cards):
            taken += cards.get("irregular", self.defender[0][0])
        endings = product(
            hit_ships(fleet, taken), hit_defender(*self.defender, roll.hits, roll.building_hits)
        )
        met = any(self.meets_goal(ours, theirs, roll.keys) for ours, theirs in endings)
        return int(met), -taken - self.railgun

    def meets_goal(self, ours, theirs, keys):
        enemy, cities, _ = theirs
        fresh = ours[0] + ("repair-drones" in self.cards and ours[1] > 0)
        holds = {
            "clear": lambda _: not sum(enemy),
            "control": lambda _: fresh > enemy[0],
            "keys": lambda n: keys >= n and sum(ours) > 0,
            "trophies": lambda n: sum(map(sum, self.defender)) - sum(map(sum, theirs)) >= n,
            "no_outrage": lambda _: sum(cities) == sum(self.defender[1]),
            "max_losses": lambda n: sum(self.ships) - sum(ours) <= n,
        }
        return all(holds[part](amount) for part, amount in self.goal.items())
