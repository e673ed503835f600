"""Format 1 recorded every setting, and not which of them the user had given."""

from collections.abc import Mapping
from typing import Any

from oddsbook.inputs.request import DIRECTLY

DEFAULTS: dict[str, dict[str, Any]] = {
    "arcs": {"max_per_die": 6, "max_dice": None},
    "bm-pairs": {"max_sides": 30},
    "sums": {"max_dice": 10, "sides": [2, 3, 4, 6, 8, 10, 12, 20], "families": {}},
    "dnd": {"methods": {}},
    "bm-sets": {"max_sides": 30, "max_dice": 5},
    "bm-buttons": {
        "max_settings": 100,
        "buttons": [
            {"name": "Niles", "recipe": "(6) (10) (10) (12) (X)"},
            {"name": "Peace", "recipe": "s(10) s(12) s(20) s(X) s(X)"},
            {"name": "Simon", "recipe": "q(4) q(6) q(12) q(20) q(X)"},
            {"name": "Starchylde", "recipe": "s(6) (8) s(10) (12) (X)"},
            {"name": "Wastenott", "recipe": "s(4) s(8) s(10) s(20) s(X)"},
        ],
    },
    "arcs-battles": {"max_ships": 8, "max_enemy_ships": 6, "max_buildings": 2},
    "bm-endgames": {
        "matchups": [
            {"mine": "(10)", "theirs": "t(6) (8)", "lead": 0.0},
            {"mine": "t(6) (12)", "theirs": "(6) (20)", "lead": -1.0},
        ]
    },
}


def given_keys(stage: str, settings: Mapping[str, Any]) -> dict[str, str]:
    """A setting was given if it differs from the default of that time."""
    defaults = DEFAULTS.get(stage, {})
    return {key: DIRECTLY for key, value in settings.items() if value != defaults.get(key)}
