"""I have rolled. What do I reroll, where do the hits go, and what comes next?"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, combinations, product, starmap
from typing import NamedTuple

import numpy as np

from oddsbook.answers import measures
from oddsbook.answers.answer import Answer, Headline
from oddsbook.answers.columns import Column, Kind, quotient
from oddsbook.answers.measures import Measure
from oddsbook.arcs.counting.ranking import FirstBattle, PlayTotals, plan
from oddsbook.arcs.counting.rerolls import Hands, Rerolls
from oddsbook.arcs.dice import Dice, Face, Pool
from oddsbook.arcs.questions import pools
from oddsbook.arcs.rules import notation
from oddsbook.arcs.rules.battle import Battle
from oddsbook.arcs.rules.cards import CARDS, card_named
from oddsbook.arcs.rules.notation import counted, pieces_in_words, write_dice
from oddsbook.arcs.rules.pieces import Forces, Goal, Pieces
from oddsbook.arguments import checked
from oddsbook.dice.budget import DEFAULT_BUDGET, Budget
from oddsbook.dice.chance import Chance, Mean
from oddsbook.dice.long_integers import LimbArray
from oddsbook.errors import InputError
from oddsbook.figures import decimal, percent
from oddsbook.progress import Track, quietly

_CARD = Column("card", Kind.TEXT, "The card to use, or none to let the roll stand.", nullable=True)
_REROLL = Column("reroll", Kind.TEXT, "The dice to pick up.", nullable=True)
_GAIN = Column("gain_ways", Kind.DIGITS, "Ways gained over letting the roll stand.")


class NextQuestion(NamedTuple):
    """What to ask next. With cards `used` it is the same battle, once the dice are rerolled."""

    battle: Battle
    goal: Goal
    battles: int
    used: tuple[str, ...] = ()


class BattleEnd(NamedTuple):
    """The pieces `unhit` by the dice, once the hits are `placed`, and once any are `repaired`."""

    unhit: Forces
    placed: Forces
    repaired: Forces
    discarded: int  # Weapons, by Irregular
    has_keys: bool
    is_met: bool


class Play(NamedTuple):
    """Dice to pick up with a card, or else no card, and the `ending` of letting the roll stand."""

    card: str | None
    reroll: Dice
    railgun_hit: str | None
    tally: PlayTotals
    ending: BattleEnd | None
    then: NextQuestion | None

    @property
    def chance(self) -> Chance:
        return Chance(self.tally.ways, self.tally.out_of)


@checked
def advice(
    battle: Battle,
    goal: Goal,
    rolled: str | Iterable[str],
    *,
    battles: int = 1,
    used: str | Iterable[str] = (),
    budget: Budget = DEFAULT_BUDGET,
    track: Track = quietly,
) -> Answer[Play]:
    """The best play with faces such as `"skirmish=h assault=hh,blank"`, and the other plays.

    `battle` is as it stood before the roll, and `battles` counts this one. `used` names the
    reroll cards already spent in it.
    """
    dice = notation.read_dice(rolled)
    spent = tuple(dict.fromkeys(map(card_named, notation.as_list("used", used))))
    for card in spent:
        if card not in battle.rules.reroll_cards:
            raise InputError(f"{CARDS[card].title} cannot be used: it is no reroll card in play")
    pool = Pool(*map(len, dice))
    first = plan(battle, goal, battles, pool, budget, track, every_placement=True)
    rows = _plays(first, goal, dice, spent)
    best, standing = rows[0], next(play for play in rows if play.card is None)
    lines = [f"Railgun Arrays hit a {best.railgun_hit} ship."] if best.railgun_hit else []
    lead = f"{notation.goal_in_words(goal)}, having rolled {notation.dice_in_words(pool)}:"
    if best.ending:
        lines += [_keep(best, has_cards=len(rows) > 1), *_placing(battle, best.ending)]
        headline = Headline("\n".join([lead, *lines]))
    else:
        headline = Headline("\n".join([lead, *lines, play_in_words(best)]), best.chance)
        lines += _reroll(best, standing, battles)
    if best.ending and best.then:
        lines.append("Then battle again, asking afresh with the pieces and the goal that are left.")
    layout, on_screen = _layout(standing, battles), None if len(rows) > 1 else 0
    notes = [pools.NO_RANSACK] if goal.trophies else []
    return Answer(rows, layout, "\n".join(lines), notes, on_screen, headline=headline)


def _plays(first: FirstBattle, goal: Goal, rolled: Dice, used: tuple[str, ...]) -> list[Play]:
    """Standing, and the best use of each unused card, best first and all out of one number."""
    battle, pool = first.battle, Pool(*map(len, rolled))
    fleet, *others = battle.legal_pools(pool)
    hit = first.rank(pool)[0].railgun_hit if others else battle.hit_leaving(fleet)
    battle, battles = replace(battle, railgun_hit=hit), first.space.battles
    (fleet,) = battle.fleets()
    limits = tuple(limit for limit in battle.rules.reroll_limits(fleet) if limit[0] not in used)
    rerolls = Rerolls(first.payoff(fleet), limits, pool)
    rolls = rerolls.out_of // pool.out_of

    def tallies(scores: LimbArray, hands: list[tuple[int, ...]], scale: int) -> list[PlayTotals]:
        chosen = scores.limbs[:, *np.array(hands, dtype=np.intp).T, 0]
        parts = [part * scale for part in scores.holding(chosen).integers()]
        return [first.tally(score, rolls) for score in zip(*parts, strict=True)]

    as_rolled = tuple(map(Hands.place, rerolls.hands, rolled))
    (tally,) = tallies(rerolls.scores(frozenset()), [as_rolled], rolls)
    end, then = _best_ending(first, battle.forces._replace(ships=fleet), rolled), None
    if tally.ways and not end.is_met:
        rest = goal.remaining(battle.forces, end.repaired, end.has_keys)
        then = NextQuestion(battle.with_forces(end.repaired, end.discarded), rest, battles - 1)
    plays = [Play(None, ((), (), ()), hit, tally, end, then)]
    for card, most in rerolls.limits.items():
        by_kind = list(map(_pick_ups, rerolls.hands, rolled, most))
        kept = list(product(*(kind.values() for kind in by_kind)))
        uses = zip(product(*by_kind), tallies(rerolls.kept_scores(card), kept, 1), strict=True)
        again = NextQuestion(battle, goal, battles, (*used, card))
        options = (Play(card, dice, hit, tally, None, again) for dice, tally in uses if any(dice))
        plays.append(min(options, key=_order))
    return sorted(plays, key=_order)


def _order(play: Play) -> tuple[int, ...]:
    return *play.tally.merit(play.tally.out_of), sum(map(len, play.reroll))


def _pick_ups(hands: Hands, rolled: tuple[Face, ...], most: int) -> dict[tuple[Face, ...], int]:
    """Each set of up to `most` faces, with the place of the hand that it leaves."""
    sets = {picked: None for n in range(most + 1) for picked in combinations(sorted(rolled), n)}
    return {it: hands.place([*(Counter(rolled) - Counter(it)).elements()]) for it in sets}


def _best_ending(first: FirstBattle, unhit: Forces, rolled: Dice) -> BattleEnd:
    """The highest worth. Among equals: the fewest losses, no Outrage, and the most trophies."""
    space, start = first.space, first.battle.forces
    rules, target = space.rules, space.target
    roll = Face(*map(sum, zip(Face(), *chain.from_iterable(rolled), strict=True)))
    intercepts = roll.intercepts + rules.assault_intercepts * len(rolled[1])
    ignored, strike = rules.ignored_intercepts(start.ships), rules.intercept_hits(start.enemy)
    taken = rules.hits_taken(roll.self_hits, intercepts, ignored, strike)
    on_ships, on_buildings = rules.hits_dealt(roll.hits, roll.building_hits, start.enemy.health)
    discarded = min(int(rules.is_intercepted(intercepts, ignored)), rules.weapon_resources)

    def ending(placed: Forces) -> BattleEnd:
        after = rules.repaired(placed)
        has_keys = roll.keys >= target.keys and after.ships.number > 0
        is_met = bool(target.is_met(after.counts, has_keys))
        return BattleEnd(unhit, placed, after, discarded, has_keys, is_met)

    def merit(end: BattleEnd) -> tuple[int, ...]:
        left = end.repaired
        rank = first.placed.later.ranks[space.state(left, discarded, end.has_keys)]
        return int(rank), left.ships.number, left.buildings.cities.number, -left.defenders

    ours = space.ships.after(unhit.ships, taken)
    options = ours, start.enemy.after(on_ships), start.buildings.after(on_buildings)
    return max((ending(Forces(*placed)) for placed in product(*options)), key=merit)


def play_in_words(play: Play) -> str:
    if not play.card:
        return "Keep the dice"
    return f"With {CARDS[play.card].title}, reroll {notation.faces_in_words(play.reroll)}"


def _layout(standing: Play, battles: int) -> list[Measure[Play]]:
    def reroll(play: Play) -> str | None:
        return write_dice(play.reroll) or None

    def gain(play: Play) -> Mean:
        return Mean(play.tally.ways - standing.tally.ways, play.tally.out_of)

    def left(place: int, group: str) -> Measure[Play]:
        meaning = f"The {group} once the hits are placed, as FRESH,DAMAGED, if the roll stands."
        column = Column(f"{group}_left", Kind.TEXT, meaning, nullable=True)
        return Measure({column: lambda p: p.ending and str(p.ending.placed.groups[place])}, {})

    return [
        Measure({_CARD: lambda play: play.card}, {"card": lambda play: play.card or "none"}),
        Measure({_REROLL: reroll}, {"reroll": lambda play: reroll(play) or "nothing"}),
        *pools.chance_and_hits(battles),
        measures.mean(_GAIN, quotient("gain", _GAIN.name), gain, "gain").for_programs(),
        *([pools.RAILGUN_HIT.for_programs()] if standing.railgun_hit else []),
        pools.SHIPS_LOST,
        *starmap(left, enumerate(["ships", "enemy", "cities", "starports"])),
    ]


def _reroll(best: Play, standing: Play, battles: int) -> list[str]:
    ours, theirs = best.tally, standing.tally
    if ours.ways > theirs.ways:
        gained = f"As they lie, the dice give {percent(standing.chance)}."
        if not theirs.ways:
            gained = "As they lie, the dice miss the goal, so all of that chance is gained."
    else:
        ships = Mean((theirs.ships_lost or 0) - (ours.ships_lost or 0), ours.out_of)
        hits = Mean(theirs.hits_taken - ours.hits_taken, ours.out_of)
        saved = f"{decimal(ships)} ships" if ships else f"{decimal(hits)} hits"
        state = "The chance is the same" if ours.ways else "The goal is out of reach"
        gained = f"{state} either way, but this saves {saved} on average."
    return [
        f"Reroll {write_dice(best.reroll)} with {best.card}: {pools.summary(ours, battles)}.",
        gained,
        f"Then ask again with all the faces as they lie, and with {best.card} as used.",
    ]


def _keep(play: Play, has_cards: bool) -> str:
    lead = "Keep the dice" if has_cards else "No card can reroll these dice"
    if not play.then:
        return f"{lead}: they {'meet' if play.tally.ways else 'miss'} the goal."
    more = counted(play.then.battles, "more battle")
    return f"{lead}: they leave {percent(play.chance)} to meet the goal in {more}."


def _placing(battle: Battle, ending: BattleEnd) -> list[str]:
    nouns = "ship", "Blight" if battle.blight.number else "ship", "city", "starport"
    ours, *theirs = map(_hits, ending.unhit.groups, ending.placed.groups, nouns)
    lines = [
        f"On {side}: {notation.listed(hits or ['nothing is hit'])}."
        for side, hits in (("your side", ours), ("the defender's side", [*chain(*theirs)]))
    ]
    if ending.discarded:
        lines.append("The defender discards a Weapon resource, if they hold one.")
    before, after = ending.placed, ending.repaired
    if repairs := after.ships.fresh - before.ships.fresh:
        lines.append(f"You repair {counted(repairs, 'ship')} afterwards.")
    if repairs := after.enemy.fresh - before.enemy.fresh:
        lines.append(f"The defender repairs {counted(repairs, 'ship')} afterwards.")
    if after.buildings.cities.number < battle.cities.number:
        lines.append("Destroying a city provokes Outrage.")
    return lines


def _hits(before: Pieces, after: Pieces, noun: str) -> list[str]:
    """What to do to some pieces. Those destroyed are taken from the damaged ones first."""
    destroyed = before.number - after.number
    fresh_destroyed = max(destroyed - before.damaged, 0)
    steps = (
        ("destroy", Pieces(damaged=destroyed - fresh_destroyed)),
        ("destroy", Pieces(fresh=fresh_destroyed)),
        ("damage", Pieces(fresh=before.fresh - after.fresh - fresh_destroyed)),
    )
    return [f"{verb} {words}" for verb, hit in steps for words in pieces_in_words(hit, noun)]
