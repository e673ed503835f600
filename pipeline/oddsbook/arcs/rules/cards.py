"""The cards that change a battle. To add one, list it here and apply it in `Rules`."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from oddsbook.arcs.dice import whole
from oddsbook.arguments import expect
from oddsbook.errors import InputError, quoted, suggestion

RESOURCE_TYPES = 5
PLENTY = 30  # far more icons or starports than a player can have

Side = Literal["attacker", "defender"]
# The cards in play, in the order of CARDS, each with its number if it takes one.
Cards = tuple[tuple[str, int | None], ...]
CardLike = str | tuple[str, int | bool | None]
CardsLike = str | Mapping[str, int | bool | None] | Iterable[CardLike]


class Card(NamedTuple):
    """A card as printed. One that takes a number says what that `counts`, and its `most`."""

    title: str
    side: Side
    effect: str
    counts: str = ""
    most: int = 0
    leader: str = ""  # the leader who has this ability


def _plain(title: str) -> str:
    """A name as it is typed, and as the rules know it: Empath's Vision is empaths-vision."""
    return "-".join(re.sub("['\u2019]", "", title.lower()).split())


def _resilient(title: str, side: Side, ship: str, leader: str) -> Card:
    effect = f"After each battle, one damaged {ship} is repaired for each starport controlled then."
    return Card(title, side, effect, "starports controlled now, here and elsewhere", PLENTY, leader)


_CARDS = (
    Card("Committed", "attacker", "Collect two extra dice, which are compulsory.", leader="Rebel"),
    Card("Gatekeepers", "attacker", "In a gate, collect up to two extra dice."),
    Card("Wary", "attacker", "Assault dice may not outnumber skirmish dice."),
    Card("Raider Exosuits", "attacker", "One raid die is allowed where there is no building."),
    Card(
        "Signal Breaker", "attacker", "If every attacking ship is fresh, one intercept is ignored."
    ),
    Card("Repair Drones", "attacker", "After each battle, one damaged attacking ship is repaired."),
    _resilient("Resilient", "attacker", "attacking ship", "Quartermaster"),
    Card("Skirmishers", "attacker", "Reroll up to N skirmish dice.", "Weapon icons", PLENTY),
    Card("Seeker Torpedoes", "attacker", "Reroll up to one assault die for each fresh ship."),
    Card(
        "Tricky",
        "attacker",
        "Reroll up to N raid dice. Its leader is also Wary.",
        "different resource types held",
        RESOURCE_TYPES,
        "Corsair",
    ),
    Card("Empath's Vision", "attacker", "Reroll any of the dice."),
    Card("Hidden Harbors", "defender", "A fresh defending starport forbids raid dice."),
    Card(
        "Railgun Arrays",
        "defender",
        "If a defending ship is fresh, the attacker takes a hit before collecting dice.",
    ),
    Card("Mirror Plating", "defender", "A pool with an assault die is always intercepted."),
    Card(
        "Irregular",
        "defender",
        "An intercept deals N hits, whatever the ships. Then a Weapon resource is discarded.",
        "Weapon icons on cards and resources",
        PLENTY,
        "Agitator",
    ),
    Card(
        "Weapon Cards",
        "defender",
        "Irregular never discards these, so they stay from battle to battle.",
        "Agitator's Weapon icons that are on cards",
        PLENTY,
    ),
    _resilient("Defender Resilient", "defender", "defending ship", "Defender Quartermaster"),
)
CARDS = {_plain(card.title): card for card in _CARDS}
_LEADERS = {_plain(card.leader): name for name, card in CARDS.items() if card.leader}


def card_named(text: str) -> str:
    """The key in CARDS of a card or a leader, however it is written."""
    name = _LEADERS.get(_plain(text), _plain(text))
    if name not in CARDS:
        hint = suggestion(name, [*CARDS, *_LEADERS], "cards")
        raise InputError(f"unknown card {quoted(name)}: {hint}")
    return name


def read_cards(cards: CardsLike) -> Cards:
    """From texts such as `Corsair=2`, or from names with their numbers."""
    cards = [cards] if isinstance(cards, str) else expect("cards", cards, CardsLike)
    in_play: dict[str, int | None] = {}
    for given in cards.items() if isinstance(cards, Mapping) else cards:
        card = expect("a card", given, CardLike)
        name, number = _checked(*(_split(card) if isinstance(card, str) else card))
        if in_play.setdefault(name, number) != number:
            raise InputError(f"the card {name!r} is given twice, with different numbers")
    if "committed" in in_play and {"wary", "tricky"} & in_play.keys():
        raise InputError("Committed belongs to the Rebel, and Wary and Tricky to the Corsair")
    icons, on_cards = in_play.get("irregular"), in_play.get("weapon-cards") or 0
    if icons is not None and on_cards > icons:
        cause = "Irregular counts the Weapon icons on cards too"
        raise InputError(f"{cause}, so its number is at least {on_cards}")
    return tuple((name, in_play[name]) for name in CARDS if name in in_play)


def _split(text: str) -> tuple[str, int | None]:
    match = re.fullmatch(r"([^=]*)(?:=\s*([0-9]{1,9})\s*)?", text)
    if not match:
        raise InputError(f"write a card as NAME or NAME=N, such as tricky=2, not {text!r}")
    return match[1], int(match[2]) if match[2] else None


def _checked(text: str, number: int | None) -> tuple[str, int | None]:
    card, typed = CARDS[name := card_named(text)], _plain(text)
    if not card.counts:
        if number is not None and number is not True:
            raise InputError(f"the card {typed} takes no number")
        return name, None
    if number is None:
        raise InputError(f"write {typed}=N, where N is the {card.counts}, from 0 to {card.most}")
    if whole(number, f"the number of {typed}") > card.most:
        cause = f"{card.title} counts the {card.counts}"
        raise InputError(f"{cause}, so its number is from 0 to {card.most}, not {number}")
    return name, int(number)
