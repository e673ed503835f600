"""Am I safe here?"""

import re
from fractions import Fraction
from itertools import chain
from operator import le
from typing import NamedTuple

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer, Headline
from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.measures import Measure
from oddsbook.arcs.counting.induction import after_first_battle
from oddsbook.arcs.counting.ranking import FirstBattle, check_question
from oddsbook.arcs.counting.states import Starts, StateSpace
from oddsbook.arcs.counting.work import check_work
from oddsbook.arcs.dice import Pool, whole
from oddsbook.arcs.questions.roll import POOL
from oddsbook.arcs.rules import notation
from oddsbook.arcs.rules.battle import Battle
from oddsbook.arcs.rules.cards import CARDS
from oddsbook.arcs.rules.notation import PoolLike, listed
from oddsbook.arcs.rules.pieces import MAX_SHIPS, Goal, Pieces
from oddsbook.arguments import checked
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget
from oddsbook.dice.chance import Chance
from oddsbook.errors import InputError
from oddsbook.figures import percent
from oddsbook.progress import Track, quietly

_THREAT = Column("threat", Kind.TEXT, "What the attacker plays for.")
_HOLD = f"The fewest fresh ships that hold the chance under the limit. Null if {MAX_SHIPS} do not."
_FEWEST = Column("fewest_ships", Kind.INTEGER, _HOLD, nullable=True)
_CITY = "destroy a city"
_IN_WORDS = {"clear": "destroy all your ships", "control": "take control", _CITY: _CITY}
_ALREADY = {"clear": "You have no ships to lose.", "control": "They have control already."}


class ThreatChance(NamedTuple):
    """The attacker's best chance at one goal, and the first pool that gives it."""

    threat: str
    chance: Chance
    pool: Pool
    fewest_ships: int | None


@checked
def defend(
    battle: Battle,
    *,
    battles: int = 1,
    under: str | float | Fraction | None = None,
    keys: int = 1,
    pool: PoolLike | None = None,
    budget: Budget = DEFAULT_BUDGET,
    track: Track = quietly,
) -> Answer[ThreatChance]:
    """The attacker's best chance to clear the ships, take control, destroy a city or get keys.

    `battle.ships` attack, as everywhere, and open with `pool` if it is given. With `under`, such
    as "10%", it also finds the fewest fresh ships that would hold each chance below that.
    """
    if battle.blight.number:
        raise InputError("a defence is of a player's pieces, and the Blight is no player")
    only = None if pool is None else notation.read_pool(pool)
    limit = None if under is None else _limit(under)
    # The same battle against each number of fresh ships that leaves something to attack.
    ships, _, buildings = forces = battle.forces
    sizes = range(0 if buildings.number else 1, MAX_SHIPS + 1) if limit else ()
    garrisons = [battle.with_forces(forces._replace(enemy=Pieces(fresh))) for fresh in sizes]
    every = [battle, *garrisons]
    starts = Starts((ships,), tuple(each.enemy for each in every), (buildings,))
    spaces = {}
    for name, goal in _threats(battle, keys).items():
        check_question(battle, goal, battles, only)
        spaces[name] = StateSpace(battle.rules, goal.target(forces), starts, battles)
    openings = {each: [None] if only is None else _openings(each, only) for each in every}
    firsts = [(each, opening) for each in every for opening in openings[each]]
    check_work(budget, list(spaces.values()), firsts)

    def threat(name: str) -> ThreatChance:
        """One induction serves every garrison, since they share their later states."""
        placed = after_first_battle(spaces[name], True, track)

        def attack(on: Battle, opening: Pool | None) -> tuple[Chance, Pool]:
            first = FirstBattle(on, placed, track)
            if first.is_met_already and opening is None:
                return Chance(1), Pool()
            best = first.rank_on_demand(opening)[0]
            return best.chance, best.pool

        def holds(garrison: Battle) -> bool:
            return all(attack(garrison, it)[0] < (limit or 0) for it in openings[garrison])

        holding = (garrison.enemy.fresh for garrison in filter(holds, garrisons))
        return ThreatChance(name, *attack(battle, only), next(holding, None))

    rows = list(map(threat, spaces))
    already = [name for name, space in spaces.items() if space.target.is_met(forces.counts, False)]
    when = f"in {notation.battles_in_words(battles)}"
    when += f", opening with {notation.dice_in_words(only)}" if only else ""
    title = f"{_sides(battle)}\nThe attacker's best chance at each threat, {when}:"
    layout = _layout(already)
    notes = ["The dice are the attacker's first pool. Each threat is played for on its own."]
    if limit:
        layout.append(Measure({_FEWEST: lambda row: row.fewest_ships}, {"ships to hold": _fewest}))
        meaning = f"the fewest fresh ships in all that keep it under {percent(limit)}"
        notes.append(f"Ships to hold: {meaning}.")
    return Answer(rows, layout, title, notes, headline=_worst(rows, already, when))


def _threats(battle: Battle, keys: int) -> dict[str, Goal]:
    if whole(keys, "the keys to guard against") < 1:
        raise InputError("the keys to guard against must be 1 or more")
    city = {_CITY: Goal(destroy_city=True)} if battle.cities.number else {}
    raid = {notation.counted(keys, "key"): Goal(keys=keys)}
    return {"clear": Goal(clear=True), "control": Goal(control=True), **city, **raid}


def _openings(battle: Battle, only: Pool) -> list[Pool]:
    """As much of a given pool as may be collected, in each way. With a fresh ship to fire them,
    Railgun Arrays may destroy a ship, and so leave a die too few for it."""
    within = [pool for pool in battle.pools() if all(map(le, pool, only))]
    most = max(pool.dice for pool in within)
    return [pool for pool in within if pool.dice == most]


def _limit(under: str | float | Fraction) -> Fraction:
    number = r"[0-9]{1,30}(?:\.[0-9]{0,30})?|\.[0-9]{1,30}|[0-9]{1,30}/[1-9][0-9]{0,29}"
    if match := re.fullmatch(rf"\s*({number})\s*(%?)\s*", str(under)):
        limit = Fraction(match[1]) / (100 if match[2] else 1)
        if 0 < limit < 1:
            return limit
    raise InputError(f"write a chance between 0 and 100% as 10%, 0.1 or 1/10, not {str(under)!r}")


def _layout(already: list[str]) -> list[Measure[ThreatChance]]:
    def named(row: ThreatChance) -> str:
        return f"{row.threat} (so already)" if row.threat in already else row.threat

    return [
        Measure({_THREAT: lambda row: row.threat}, {"threat": named}),
        measures.chance("for the attacker to do this", lambda row: row.chance),
        measures.exactly(lambda row: row.chance),
        *POOL,
    ]


def _worst(rows: list[ThreatChance], already: list[str], when: str) -> Headline:
    """The likeliest threat, and then the others. What is already true is no threat."""

    def aim(row: ThreatChance) -> str:
        return _IN_WORDS.get(row.threat, f"get {row.threat}")

    threats = sorted((it for it in rows if it.threat not in already), key=lambda it: -it.chance)
    (worst, *others), facts = threats, [_ALREADY[name] for name in already]
    if not worst.chance:  # they may still damage ships, so this is not to say that all is safe
        words = f"They have no chance to {' or '.join(map(aim, threats))}, {when}"
        return Headline(words, worst.chance, " ".join(facts))
    if others:
        facts.insert(0, f"Or {', '.join(f'{percent(it.chance)} to {aim(it)}' for it in others)}.")
    words = f"The worst threat: their chance to {aim(worst)}, {when}"
    return Headline(words, worst.chance, " ".join(facts))


def _sides(battle: Battle) -> str:
    """Who has what, since a defender may well give the pieces or a card to the wrong side."""
    nouns = "ship", "ship", "city", "starport"
    attacking, *defending = map(notation.pieces_in_words, battle.forces.groups, nouns)
    held = {"attacker": attacking, "defender": [*chain(*defending)]}
    for name, number in battle.cards:
        card = CARDS[name]
        held[card.side].append(card.title if number is None else f"{card.title} ({number})")
    return f"You defend with {listed(held['defender'])}, against {listed(held['attacker'])}."


def _fewest(row: ThreatChance) -> str:
    return f"not even {MAX_SHIPS}" if row.fewest_ships is None else str(row.fewest_ships)
