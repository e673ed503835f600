"""The pages, in the order of the menu. Each has a template of its name."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from oddsbook.site import manual
from oddsbook.site.draft import Context, Draft
from oddsbook.site.pages import arcs, book, buttonmen, dnd, downloads, matchups, pairs, rolls


class Page(NamedTuple):
    name: str
    title: str
    prepare: Callable[[Draft], Context]  # gathers its figures, and writes the files that it loads
    stages: Collection[str] = ()  # it appears if any of these is built, or if there are none
    command: str = ""  # that asks the same, so that the manual's pages about it link here

    @property
    def file(self) -> str:
        return f"{self.name}.html"

    @property
    def summary(self) -> str:
        return _SUMMARIES[self.name]


HOME = Page("index", "oddsbook", downloads.totals)
MANUAL = Page("manual", "Manual", manual.front_page)
BOOK = Page("book", "The book", book.book, ["book"], "book")
GROUPS = {
    "Any dice": [Page("roll", "Any roll", rolls.rolls, ["rolls"], "roll"), BOOK],
    "Arcs": [
        Page("battle", "Battle", arcs.battle, ["arcs-battles"], "arcs battle"),
        Page("defence", "Defence", arcs.defence, ["arcs-battles"], "arcs defend"),
        Page("arcs", "Dice", arcs.dice, ["arcs"], "arcs odds"),
    ],
    "Button Men": [
        Page("move", "Best move", buttonmen.move, ["bm-endgames"], "bm solve"),
        Page("buttons", "Buttons", buttonmen.buttons, ["bm-buttons"], "bm field"),
        Page("initiative", "Initiative", buttonmen.initiative, ["bm-buttons"], "bm initiative"),
        Page("matchups", "Matchups", matchups.matchups, ["bm-matchups"], "bm matchup"),
        Page("trips", "Trips", pairs.trips, ["bm-pairs"]),
        Page("button-men", "Pairs and mixing", pairs.pairs, ["bm-pairs", "bm-sets"]),
    ],
    "D&D": [Page("dnd", "Ability scores", dnd.methods, ["dnd"], "dnd odds")],
    "More": [
        MANUAL,
        Page("downloads", "Downloads", downloads.downloads),
        Page("command", "The command", downloads.command),
    ],
}
_SUMMARIES = {
    "index": "Exact odds for tabletop dice.",
    "roll": "Type a roll, several to compare, or a whole rule.",
    "book": "The odds of popular games, from Risk to Blades in the Dark, ready to look up.",
    "battle": "Set out the pieces, name your goal, and get the best dice to roll.",
    "defence": "Are you safe here? See the worst that an attacker can do.",
    "arcs": "Pick up a pool, and see the chance of rolling what you need.",
    "move": "Paste an endgame, and get every move ranked by perfect play.",
    "buttons": "The swing sizes that give a button, or your own recipe, its widest attack.",
    "initiative": "Who goes first, at each swing size?",
    "matchups": "Which button wins the match, and which size should you pick?",
    "trips": "The chance that a trip die takes its target.",
    "button-men": "What two dice can capture, and whether mixing kinds of dice pays.",
    "dnd": "Roll your ability scores, or take the standard set?",
    "manual": "Every question that oddsbook answers, and how each is counted.",
    "downloads": "Every table as CSV and Parquet, and all of them in one DuckDB file.",
    "command": "Install oddsbook, for larger questions and for tables of your own.",
}


def menu(built: Collection[str]) -> dict[str, list[Page]]:
    """The pages that these stages make, game by game."""
    shown = {
        group: [page for page in pages if not page.stages or set(page.stages) & set(built)]
        for group, pages in GROUPS.items()
    }
    return {group: pages for group, pages in shown.items() if pages}
