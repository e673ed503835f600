"""The page of published matchups. A browser cannot count one, so every reply is written here."""

import re
from collections.abc import Iterator
from itertools import product

import polars as pl

from oddsbook.buttonmen import Button
from oddsbook.buttonmen.questions.matchups import answer, matches
from oddsbook.buttonmen.questions.matchups.answer import Chances
from oddsbook.buttonmen.questions.matchups.matches import ONE_ROUND, Match, as_score
from oddsbook.buttonmen.questions.matchups.strategies import settings_of
from oddsbook.dice.chance import DecimalChance
from oddsbook.figures import percent
from oddsbook.site.calculators import reply
from oddsbook.site.calculators.reply import Json
from oddsbook.site.draft import Context, Draft

KEY = "In percent, with your sizes down and theirs across. Tap a figure for more digits."
START = as_score(matches.LEVEL)
ROUND, UNSEEN = "round", ""  # as the form has them, in place of a score and of their setting


def matchups(draft: Draft) -> Context:
    """Each pairing has a file of replies, by the score and then by their setting."""
    buttons = published(draft)
    match = Match(draft.records["bm-matchups"].settings["first_to"])
    whole = {tuple(it.values()) for it in draft.rows("select button, opponent from bm_matches")}
    rounds, pairings = dict(draft.parts("bm_matchups", "button", "opponent")), []
    for number, button in enumerate(buttons):
        sizes, figures = [], []
        for opponent in (it for it in buttons if (button, it) in rounds):
            names = button, opponent
            pairing = _Pairing(*names, rounds[names], match if names in whole else None)
            replies = dict(pairing.replies())
            draft.write_data(f"matchups/{number}-{buttons.index(opponent)}", replies)
            sizes.append((opponent, pairing.theirs if pairing.theirs[1:] else []))
            led_by = {score: it[UNSEEN]["headline"]["figure"] for score, it in replies.items()}
            figures.append((opponent, [led_by.get(score) or "" for score in (START, ROUND)]))
        draft.write_data(f"matchups/{number}", figures)
        pairings.append((button, sizes))
    scores = {as_score(it): f"You have won {it[0]}, and they {it[1]}" for it in match.scores}
    scores[START] = f"The start of a match to {match.first_to}"
    scores[ROUND] = "One round alone"
    first, data = START if whole else ROUND, {"pairings": pairings}
    return {"buttons": {it: it for it in buttons}, "scores": scores, "first": first, "data": data}


def published(draft: Draft) -> list[str]:
    """The buttons that have a matchup. Those with names come before bare recipes."""
    if "bm-matchups" not in draft.records:
        return []
    rows = draft.rows("select distinct button from bm_matchups order by '(' in button, button")
    return [row["button"] for row in rows]


class _Pairing:
    """`match` is None unless every pair of settings is published."""

    def __init__(self, button: str, opponent: str, rounds: pl.DataFrame, match: Match | None):
        rows = rounds.select("setting", "their_setting", "probability", "error_bound").rows()
        rows.sort(key=lambda row: (_sizes(row[0]), _sizes(row[1])))
        self._rounds = {(mine, theirs): DecimalChance(*chance) for mine, theirs, *chance in rows}
        self.mine, self.theirs = settings = settings_of(self._rounds)
        self._buttons = Button(button, ""), Button(opponent, "")
        self._table = matches.MatchTable(match, settings, self._rounds) if match else None

    def replies(self) -> Iterator[tuple[str, dict[str, Json]]]:
        yield ROUND, self._at(ONE_ROUND, self._rounds)
        if self._table is None:
            return
        for score in self._table.match.scores:
            pairs = product(self.mine, self.theirs)
            chances = {p: it for p in pairs if (it := self._table.chance(p, score)) is not None}
            yield as_score(score), self._at(Match(self._table.match.first_to, score), chances)

    def _at(self, match: Match, chances: Chances) -> dict[str, Json]:
        """By their setting, if they have a choice."""
        replies = {UNSEEN: self._reply(match, chances)}
        for theirs in self.theirs if self.theirs[1:] else ():
            column = {pair: chance for pair, chance in chances.items() if pair[1] == theirs}
            replies[theirs] = self._reply(match, column)
        return replies

    def _reply(self, match: Match, chances: Chances) -> Json:
        (mine, theirs), (own, other) = settings_of(chances), match.wins
        if len(chances) < len(mine) * len(theirs):
            words = "This pairing is known only at some pairs of sizes. Choose their size."
            return reply.reply(words, None, _grid(chances, mine, theirs))
        if own and not other and mine[1:]:
            words = "You won the last round, so you keep your size. Find it below."
            return reply.reply(words, None, _best_replies(chances, match, "your"))
        if other and theirs[1:]:
            words = "If they won the last round, they keep their size. Choose it, to rank yours."
            keepers = ["their", "your"] if own else ["their"]
            return reply.reply(words, None, *(_best_replies(chances, match, it) for it in keepers))
        found = answer.describe(chances, *self._buttons, match=match)
        if match == ONE_ROUND and self._table:
            found = answer.with_the_match(found, self._table)
        blocks = [_ranking(found)] if mine[1:] else []
        if theirs[1:]:
            plan = {row.their_setting: row.their_share for row in found if row.their_share}
            blocks.append(reply.note(f"Their best plan is to pick {answer.in_words(plan)}."))
            blocks.append(reply.fold("Every pair of sizes", _grid(chances, mine, theirs)))
        notes = [*["Only these sizes were published."] * (not self._table), *found.notes]
        return reply.led_by(found, *blocks, reply.remark(" ".join(notes)))


def _ranking(found: answer.MatchupAnswer) -> Json:
    """My settings, against their one setting or else their best plan."""
    is_unseen = len({row.their_setting for row in found}) > 1
    chances, shares = dict[str, float](), {row.setting: row.share or 0 for row in found}
    for row in found:
        against = (row.chance or 0) * (row.their_share or 0)
        chances[row.setting] = chances.get(row.setting, 0) + against
    rows = []
    for setting in sorted(chances, key=lambda it: (-shares[it], -chances[it])):
        chance = reply.chance(DecimalChance(chances[setting], found.value.error_bound))
        share = percent(shares[setting]) if shares[setting] else ""
        rows.append([setting, chance, *[share] * is_unseen])
    headings = ["your size", "your chance", *["how often to pick it"] * is_unseen]
    title = "Your sizes" + ", against their best plan" * is_unseen
    return reply.section(title, reply.table(headings, rows) | {"id": "ranking"})


def _best_replies(chances: Chances, match: Match, keeper: str) -> Json:
    """For each size that the winner of the last round keeps, the loser's best."""
    kept, loser, best = (0, "their", min) if keeper == "your" else (1, "your", max)
    rows = []
    for setting in settings_of(chances)[kept]:
        pair = best((pair for pair in chances if pair[kept] == setting), key=chances.__getitem__)
        rows.append([setting, pair[1 - kept], reply.chance(chances[pair])])
    headings = [f"{keeper} size", f"{loser} best reply", f"your chance of {match}"]
    title = f"If {'you' if keeper == 'your' else 'they'} won the last round"
    return reply.section(title, reply.table(headings, rows, (0, 1)) | {"id": f"{keeper}Kept"})


def _sizes(setting: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", setting)))


def _grid(chances: Chances, mine: list[str], theirs: list[str]) -> Json:
    """A heat map. The start that all their settings share, such as X=, stands only once."""

    def cell(pair: tuple[str, str]) -> Json | str:
        if (chance := chances.get(pair)) is None:
            return ""
        short = "<1" if chance < 0.01 else ">99" if chance > 0.99 else f"{100 * chance:.0f}"
        shading = {"short": short, "heat": float(chance), "about": " v ".join(pair)}
        return reply.chance(chance) | shading

    starts = {setting.rstrip("0123456789") for setting in theirs}
    shared = starts.pop() if len(starts) == 1 else ""
    headings = [shared, *(setting.removeprefix(shared) for setting in theirs)]
    rows = ([a, *(cell((a, b)) for b in theirs)] for a in mine)
    table = reply.table(headings, rows) | {"look": "heat dense", "id": "sizes"}
    return reply.section("", table, reply.note(KEY))
