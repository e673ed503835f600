"""Prints the answers of `oddsbook arcs battle`."""

from dataclasses import dataclass

from oddsbook.answers.display import grid
from oddsbook.arcs.battle.advice import Move
from oddsbook.arcs.battle.goal import Goal
from oddsbook.arcs.battle.notation import write_dice
from oddsbook.arcs.battle.odds import Odds
from oddsbook.arcs.battle.pieces import KINDS, Battle, Pieces, Pool
from oddsbook.arcs.battle.ranking import Choice
from oddsbook.arcs.battle.rules import Rules
from oddsbook.cli.options import Format
from oddsbook.cli.output import Exact, chance, show
from oddsbook.figures import fraction, percent

ROWS_FOR_PEOPLE = 10
_ODDS_HEADERS = ("chance", "exactly", "hits taken")


@dataclass(frozen=True)
class Report:
    battle: Battle
    rules: Rules
    goal: Goal
    output: Format
    top: int | None

    def pools(self, choices: list[Choice], every: bool) -> None:
        """Print a ranking of `every` legal pool, or else the odds of one."""
        rows = [
            {**pool._asdict(), **_odds_columns(odds), **self._opening(fleet)}
            for pool, fleet, odds in choices[: self.top]
        ]
        show(rows, self.output, lambda: self._pools_text(choices, every))

    def moves(self, moves: list[Move]) -> None:
        standing = next(move.odds for move in moves if move.card is None)
        rows = [
            {
                "card": card,
                "reroll": write_dice(reroll) or None,
                **_odds_columns(odds),
                "gain_ways": Exact(odds.ways - standing.ways),
                "gain": (odds.ways - standing.ways) / odds.out_of,
                **self._opening(fleet),
            }
            for card, reroll, fleet, odds in moves[: self.top]
        ]
        show(rows, self.output, lambda: self._moves_text(moves, standing))

    def _opening(self, fleet: Pieces) -> dict[str, str]:
        return {"railgun_hit": self.battle.target_leaving(fleet)} if self.rules.opening_hits else {}

    def _pools_text(self, choices: list[Choice], every: bool) -> str:
        pool, fleet, odds = choices[0]
        if not odds.ways and every:
            return self._impossible()
        lines = [
            f"Put the Railgun Arrays hit on a {on} ship." for on in self._opening(fleet).values()
        ]
        if odds.ways and not pool.dice:
            return "\n".join([*lines, "The goal needs no roll: collect no dice."])
        if not odds.ways:
            lines = [f"The goal is impossible with {_in_words(pool)}."]
        else:
            lines.append(f"{'Roll' if every else 'With'} {_in_words(pool)}: {_summary(odds)}.")
        listed = choices[: self.top or ROWS_FOR_PEOPLE]
        headers = [*KINDS, *_ODDS_HEADERS, *(["railgun hit"] if self.rules.opening_hits else [])]
        cells = [
            (*choice.pool, *_odds_cells(choice.odds), *self._opening(choice.fleet).values())
            for choice in listed
        ]
        lines += ["", str(grid(headers, cells))]
        if len(listed) < len(choices):
            lines += ["", f"The best {len(listed)} of {len(choices)} pools. --top N lists more."]
        return "\n".join(lines)

    def _impossible(self) -> str:
        verdict, limit = "The goal is impossible: no legal pool can meet it.", self.rules.raid_limit
        if self.goal.keys and limit:
            return f"{verdict}\nOnly raid dice show keys, and {limit.rule}."
        return verdict

    def _moves_text(self, moves: list[Move], standing: Odds) -> str:
        best = moves[0]
        targets = self._opening(best.fleet).values()
        lines = [f"Railgun Arrays hit a {on} ship." for on in targets]
        cards = len(moves) - 1
        lines += _advice(best, standing) if cards else [_without_a_card(standing)]
        if best.card and cards > 1:
            # With a card fewer, another placement may look best, but this one is already made.
            placed = "".join(f" and giving --railgun-hit {on}" for on in targets)
            lines.append(
                f"Then ask again with the new faces, leaving out the card {best.card}{placed}."
            )
        cells = [
            (move.card or "none", write_dice(move.reroll) or "nothing", *_odds_cells(move.odds))
            for move in moves[: self.top]
        ]
        return "\n".join([*lines, "", str(grid(["card", "reroll", *_ODDS_HEADERS], cells))])


def _without_a_card(standing: Odds) -> str:
    return (
        f"No card can reroll these dice, and they {'meet' if standing.ways else 'miss'} the goal."
    )


def _advice(best: Move, standing: Odds) -> list[str]:
    if best.card is None:
        verdict = "they meet the goal" if standing.ways else "the goal is out of reach"
        return [f"Keep the dice: {verdict}."]
    lines = [f"Reroll {write_dice(best.reroll)} with {best.card}: {_summary(best.odds)}."]
    if best.odds.ways > standing.ways:
        lines.append("As they lie, the dice miss the goal, so all of that chance is gained.")
    else:
        state = "is met either way" if standing.ways else "is out of reach"
        saved = (standing.hits_taken_sum - best.odds.hits_taken_sum) / standing.out_of
        lines.append(f"The goal {state}, but this saves {saved:.3g} hits on average.")
    return lines


def _in_words(pool: Pool) -> str:
    *others, last = [f"{dice} {kind}" for kind, dice in pool._asdict().items() if dice] or ["no"]
    kinds = f"{', '.join(others)} and {last}" if others else last
    return f"{kinds} {'die' if pool.dice == 1 else 'dice'}"


def _summary(odds: Odds) -> str:
    likely, _, hits = _odds_cells(odds)
    return f"{likely} to meet the goal, taking {hits} hits on average"


def _odds_cells(odds: Odds) -> tuple[str, str, str]:
    ways, hits_taken_sum, out_of = odds
    hits = f"{hits_taken_sum / out_of:.2f}"
    if hits_taken_sum and not float(hits):
        hits = "<0.01"
    return percent(ways, out_of), fraction(ways, out_of), hits


def _odds_columns(odds: Odds) -> dict[str, object]:
    return {
        **chance(odds.ways, odds.out_of),
        "hits_taken_sum": Exact(odds.hits_taken_sum),
        "expected_hits_taken": odds.hits_taken_sum / odds.out_of,
    }
