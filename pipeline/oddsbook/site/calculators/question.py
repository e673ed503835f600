"""A question as a page's form puts it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypedDict
from urllib.parse import urlencode

from oddsbook.dice.budget import Budget
from oddsbook.progress import Track, quietly

# The command's allowance of work, as a page can cancel it. A browser's 32 bits hold less memory.
BROWSER_BUDGET = Budget(gigabytes=2)


class Work(TypedDict):
    budget: Budget
    track: Track


@dataclass(frozen=True)
class Question:
    """`fields` leaves out what is empty or unticked. The page has checked the numbers' digits."""

    fields: Mapping[str, str]
    house: Mapping[str, Any]  # what the config adds to the game
    track: Track = quietly

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    @property
    def work(self) -> Work:
        return {"budget": BROWSER_BUDGET, "track": self.track}

    def text(self, name: str) -> str:
        return self.fields.get(name, "").strip()

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.text(name).splitlines() if line.strip()]

    def number(self, name: str) -> int | None:
        return int(self.fields[name]) if name in self else None

    def count(self, name: str, otherwise: int = 0) -> int:
        return int(self.fields.get(name, otherwise))

    def link(self, changes: Mapping[str, object]) -> str:
        """The address of this question with some fields changed. None and False clear one."""
        cleared = {name: "" for name, value in changes.items() if value is None or value is False}
        return f"?{urlencode({**self.fields, **changes, **cleared})}"
