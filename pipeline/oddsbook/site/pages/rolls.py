"""The page of any roll."""

from oddsbook.dice.notation.grammar.scanner import KEYWORDS
from oddsbook.site.calculators.rolls import PARAMETER, SITUATION
from oddsbook.site.draft import Context, Draft

# The editor colours these too, though each may also be a name.
OPENERS = {"for", "in", "def", "deck", "choose", "pick", "opponent", "play"}
SYMBOLS = {
    "rolls": "3 attack + 2 defence",
    "dice": "attack: hit, hit, 2 hit, blank\ndefence: evade, blank, blank",
    "where": "hit - evade >= 2",
}
ATTACK = """\
attack = d20
if attack == 20 then 2d8 + 3
else if attack + bonus >= ac
then d8 + 3 else 0"""
MOVE = """\
total = 2d6 + bonus
if total >= 10 then "success"
else if total >= 7 then "partial"
else "miss\""""
SWINGS = """\
def swing(bonus) do
  if d20 + bonus >= 15 then d8 + 3
  else 0
end

damage = 0
for penalty in 0..2 do
  damage = damage + swing(9 - 5 * penalty)
end
damage"""
PIG = """\
total = 0; move = "roll"
while move == "roll" do
  die = d6
  total = if die == 1 then 0 else total + die
  if die == 1 or total >= 100 do move = "hold"
  else move = choose("roll", "hold") end
end
total"""
EXAMPLES = {
    "4d6, drop the lowest": {"rolls": "4d6, drop the lowest"},
    "a fireball of 31 or more": {"rolls": "8d6", "at_least": "31"},
    "advantage": {"rolls": "d20\nd20 with advantage\nd20 with disadvantage"},
    "an exploding d6": {"rolls": "d6!"},
    "2d6 against d12": {"rolls": "2d6", "versus": "d12"},
    "an attack, by armour class": {"rolls": ATTACK, "for_ac": "10..20", "for_bonus": "5"},
    "named results": {"rolls": MOVE, "for_bonus": "1"},
    "a sub-rule and a loop": {"rolls": SWINGS},
    "roll or hold": {"rolls": PIG},
    "dice with symbols": SYMBOLS,
}


def rolls(draft: Draft) -> Context:
    named = draft.records["rolls"].settings["named"]
    declared = draft.records["sums"].settings["families"] if "sums" in draft.records else {}
    families = {name: family["dice"] for name, family in declared.items()}
    prefixes = {"parameters": PARAMETER, "situation": SITUATION}
    return {
        "first": EXAMPLES["4d6, drop the lowest"],
        "examples": EXAMPLES | {name: {"rolls": expression} for name, expression in named.items()},
        "symbols": SYMBOLS,
        "own_dice": [die for dice in families.values() for die in dice],
        "data": draft.calculator("rolls.rolls", list(EXAMPLES.values()), {"families": families})
        | {"prefixes": prefixes, "keywords": sorted(KEYWORDS | OPENERS)},
    }
