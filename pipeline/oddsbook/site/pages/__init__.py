"""The pages, in the order of the menu."""

from oddsbook.site.draft import Page
from oddsbook.site.pages import arcs, buttonmen, dnd, downloads

PAGES = (
    Page("index.html", "oddsbook", "Exact odds for tabletop dice.", frozenset(), downloads.totals),
    Page(
        "arcs.html",
        "Arcs dice",
        "Pick up a pool, and see the chance of rolling what you need.",
        frozenset({"arcs"}),
        arcs.calculator,
    ),
    Page(
        "battle.html",
        "Arcs battle",
        "Set out the pieces, name your goal, and get the best dice to roll.",
        frozenset({"arcs-battles"}),
        arcs.battle,
    ),
    Page(
        "button-men.html",
        "Button Men",
        "Trip odds, the reach of any pair, and whether mixing dice pays.",
        frozenset({"bm-pairs", "bm-sets"}),
        buttonmen.dice,
    ),
    Page(
        "buttons.html",
        "Buttons",
        "The swing sizes that give each Button Men button its widest attack.",
        frozenset({"bm-buttons"}),
        buttonmen.buttons,
    ),
    Page(
        "dnd.html",
        "D&D",
        "Roll your ability scores, or take the standard set?",
        frozenset({"dnd"}),
        dnd.methods,
    ),
    Page(
        "downloads.html",
        "Downloads",
        "Every table as CSV and Parquet, and all of them in one DuckDB file.",
        frozenset(),
        downloads.downloads,
    ),
)
