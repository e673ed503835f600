"""`oddsbook arcs`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from oddsbook import arcs
from oddsbook.answers.answer import Answer
from oddsbook.answers.columns import Column, Kind
from oddsbook.answers.measures import Measure
from oddsbook.cli import options
from oddsbook.cli.output import print_answer
from oddsbook.dice.budget import Budget
from oddsbook.errors import InputError, about
from oddsbook.progress import with_bar

if TYPE_CHECKING:
    from oddsbook.arcs.questions.advice import NextQuestion, Play

app = typer.Typer(help="Arcs: the odds of a roll, the best dice, and your defence.")

GOAL_FLAGS = "--clear, --control, --keys, --trophies, --destroy-city, --no-outrage or --max-losses"
MORE_BATTLES = "--battles N plans several battles in a row."
NEXT = Column("next_command", Kind.TEXT, "What to ask after this play.", nullable=True)

# The longer lines of help.
_SYMBOLS = "hits, self_hits, building_hits, intercepts or keys."
_GF = "Also print the pool's polynomial."
_OTHER_STARPORTS = "Starports here that are not the defender's. Resilient counts them."
_CARD = "A card or leader, such as Corsair=2. Repeatable."
_TRADE_OFF = "List only the pools unbeaten on chance and ships lost."
_ROLLED = (
    "Say how to play faces such as assault=hh,hs,blank: h is a hit, s a self-hit, "
    "b a building hit, i an intercept and k a key. Repeatable."
)
_USED = "A reroll card already used in this battle. Repeatable."
_RAILGUN = "The ship that Railgun Arrays hit, if already chosen."
_UNDER = "Find the ships that hold each threat under, say, 10%."


def _switch(flag: str, meaning: str) -> Any:
    return typer.Option(flag, help=meaning)


def _dice(kind: str) -> Any:
    flags = f"-{kind[0]}", f"--{kind}"
    return typer.Option(*flags, min=0, metavar="N", help=f"{kind.title()} dice.")


def _group(meaning: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar="FRESH,DAMAGED", help=meaning)


def _number(meaning: str) -> Any:
    return typer.Option(min=0, metavar="N", help=meaning)


Skirmish = Annotated[int | None, _dice("skirmish")]
Assault = Annotated[int | None, _dice("assault")]
Raid = Annotated[int | None, _dice("raid")]
PoolOption = Annotated[str | None, typer.Option(metavar="S,A,R", help="The same as -s, -a and -r.")]
Battles = Annotated[int, typer.Option(metavar="N", help="Up to N battles in a row, at most 6.")]
NoBuildings = Annotated[bool, _switch("--no-buildings", "The defender has no building anywhere.")]
OtherStarports = Annotated[int, _number(_OTHER_STARPORTS)]
Cards = Annotated[list[str] | None, typer.Option("--card", metavar="NAME[=N]", help=_CARD)]
Min = Annotated[int | None, _number("At least N.")]
Max = Annotated[int | None, _number("At most N.")]
# The commands about one roll read no tables, but a script may give every command the same --out.
UnusedOut = Annotated[Path | None, typer.Option("--out", hidden=True)]


@app.command()
def odds(
    context: typer.Context,
    skirmish: Skirmish = None,
    assault: Assault = None,
    raid: Raid = None,
    pool: PoolOption = None,
    min_hits: Min = None,
    max_hits: Max = None,
    min_self_hits: Min = None,
    max_self_hits: Max = None,
    min_building_hits: Min = None,
    max_building_hits: Max = None,
    min_intercepts: Min = None,
    max_intercepts: Max = None,
    min_keys: Min = None,
    max_keys: Max = None,
    function: Annotated[bool, typer.Option("--generating-function", "--gf", help=_GF)] = False,
    out: UnusedOut = None,
    seconds: options.SecondsOption = options.SECONDS,
    gigabytes: options.GigabytesOption = options.GIGABYTES,
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """The chance that a pool rolls what you need.

    oddsbook arcs odds -s 1 -a 2 --min-hits 3 --max-self-hits 1
    """
    dice = _chosen_pool(pool, skirmish, assault, raid) or arcs.Pool()
    limits = {name: n for name, n in context.params.items() if name.startswith(("min_", "max_"))}
    budget = Budget(seconds, gigabytes)
    answer = arcs.odds(dice, **limits, generating_function=function, budget=budget)
    print_answer(answer, output)
    if output is options.Format.TABLE and not dice.dice:
        print("-s, -a and -r give the skirmish, assault and raid dice.")


@app.command()
def compare(
    down: Annotated[str, typer.Argument(metavar="SYMBOL", help=_SYMBOLS)],
    across: Annotated[str, typer.Argument(metavar="SYMBOL", help="Another of them.")],
    skirmish: Skirmish = None,
    assault: Assault = None,
    raid: Raid = None,
    pool: PoolOption = None,
    out: UnusedOut = None,
    seconds: options.SecondsOption = options.SECONDS,
    gigabytes: options.GigabytesOption = options.GIGABYTES,
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """A heat map of two symbols.

    oddsbook arcs compare -s 2 -a 2 hits self_hits
    """
    dice = _chosen_pool(pool, skirmish, assault, raid) or arcs.Pool()
    print_answer(arcs.compare(dice, down, across, budget=Budget(seconds, gigabytes)), output)


@app.command()
def battle(
    ships: Annotated[str, _group("Your ships.")],
    enemy: Annotated[str, _group("Defending ships.")] = "0,0",
    cities: Annotated[str, _group("Defending cities.")] = "0,0",
    starports: Annotated[str, _group("Defending starports.")] = "0,0",
    blight: Annotated[str, _group("Defending Blight, in place of a rival.")] = "0,0",
    other_starports: OtherStarports = 0,
    no_buildings: NoBuildings = False,
    clear: Annotated[bool, _switch("--clear", "Destroy every defending ship or Blight.")] = False,
    control: Annotated[bool, _switch("--control", "End with more fresh ships.")] = False,
    keys: Annotated[int, _number("Roll N keys at once, and keep a ship to spend them.")] = 0,
    trophies: Annotated[int, _number("Destroy N defending pieces or more.")] = 0,
    destroy_city: Annotated[bool, _switch("--destroy-city", "Destroy a city.")] = False,
    no_outrage: Annotated[bool, _switch("--no-outrage", "Destroy no city.")] = False,
    max_losses: Annotated[int | None, _number("Lose at most N ships.")] = None,
    battles: Battles = 1,
    card: Cards = None,
    skirmish: Skirmish = None,
    assault: Assault = None,
    raid: Raid = None,
    pool: PoolOption = None,
    trade_off: Annotated[bool, _switch("--trade-off", _TRADE_OFF)] = False,
    rolled: Annotated[list[str] | None, typer.Option(metavar="KIND=FACES", help=_ROLLED)] = None,
    used: Annotated[list[str] | None, typer.Option(metavar="CARD", help=_USED)] = None,
    railgun_hit: Annotated[Literal["fresh", "damaged"] | None, typer.Option(help=_RAILGUN)] = None,
    top: options.TopOption = None,
    seconds: options.SecondsOption = options.SECONDS,
    gigabytes: options.GigabytesOption = options.GIGABYTES,
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """The best dice for a goal, their cost, or how to play a roll.

    oddsbook arcs battle --ships 4 --enemy 3 --clear --max-losses 0 --battles 3
    """
    from oddsbook.arcs.rules.notation import read_dice

    pieces = _pieces(ships=ships, enemy=enemy, cities=cities, starports=starports, blight=blight)
    rules: dict[str, Any] = {"no_buildings": no_buildings, "other_starports": other_starports}
    sides = arcs.Battle(**pieces, **rules, cards=card or (), railgun_hit=railgun_hit)
    goal = arcs.Goal(clear, control, keys, trophies, no_outrage, max_losses, destroy_city)
    only = _chosen_pool(pool, skirmish, assault, raid)
    work: dict[str, Any] = {"budget": Budget(seconds, gigabytes), "track": with_bar}
    if used and not rolled:
        raise InputError("--used goes with --rolled")
    if trade_off and (rolled or only):
        raise InputError("--trade-off compares every pool, so it takes no pool and no --rolled")
    answer: Answer[Any]
    if goal == arcs.Goal():
        if rolled or battles != 1:
            option = "--rolled" if rolled else "--battles"
            raise InputError(f"name a goal for {option}: {GOAL_FLAGS}")
        if only is None:
            raise InputError(f"name a goal: {GOAL_FLAGS}; or give a pool, to see what it costs")
        answer = arcs.costs(sides, only, **work)
    elif rolled:
        with about("--rolled"):
            shown = arcs.Pool(*map(len, read_dice(rolled)))
        if only not in (None, shown):
            raise InputError(f"--rolled shows the pool {shown}, but --pool is {only}")
        plays = arcs.advice(sides, goal, rolled, battles=battles, used=used or (), **work)
        answer = _with_commands(plays)
    elif trade_off:
        answer = arcs.trade_off(sides, goal, battles=battles, **work)
    else:
        lazy = output.is_for_people or top is not None
        answer = arcs.best_pools(sides, goal, battles=battles, pool=only, lazy=lazy, **work)
        if battles == 1 and not answer[0].chance and only is None:
            # Its notes give a better cause than too few battles, if there is one.
            answer = replace(answer, notes=answer.notes or [MORE_BATTLES])
    print_answer(answer, output, top)


@app.command()
def defend(
    attacker: Annotated[str, _group("The fleet that attacks you.", "--enemy", "--attacker")],
    ships: Annotated[str, _group("Your ships, which defend.")] = "0,0",
    cities: Annotated[str, _group("Your cities here.")] = "0,0",
    starports: Annotated[str, _group("Your starports here.")] = "0,0",
    other_starports: OtherStarports = 0,
    no_buildings: NoBuildings = False,
    battles: Battles = 1,
    under: Annotated[str | None, typer.Option(metavar="CHANCE", help=_UNDER)] = None,
    keys: Annotated[int, _number("The keys in one roll that would hurt you.")] = 1,
    card: Cards = None,
    skirmish: Skirmish = None,
    assault: Assault = None,
    raid: Raid = None,
    pool: PoolOption = None,
    seconds: options.SecondsOption = options.SECONDS,
    gigabytes: options.GigabytesOption = options.GIGABYTES,
    output: options.FormatOption = options.Format.TABLE,
) -> None:
    """An attacker's best chances, and the ships that hold them off.

    oddsbook arcs defend --ships 3 --cities 1 --enemy 4 --battles 2 --under 25%
    """
    pieces = _pieces(enemy=attacker, ships=ships, cities=cities, starports=starports)
    pieces["ships"], pieces["enemy"] = pieces["enemy"], pieces["ships"]  # a battle's ships attack
    rules: dict[str, Any] = {"no_buildings": no_buildings, "other_starports": other_starports}
    sides = arcs.Battle(**pieces, **rules, cards=card or ())
    only = _chosen_pool(pool, skirmish, assault, raid)
    work: dict[str, Any] = {"budget": Budget(seconds, gigabytes), "track": with_bar}
    answer = arcs.defend(sides, battles=battles, under=under, keys=keys, pool=only, **work)
    print_answer(answer, output)


def _chosen_pool(text: str | None, *dice: int | None) -> "arcs.Pool | None":
    """The pool of `--pool`, or of `-s`, `-a` and `-r`, if any was given."""
    from oddsbook.arcs.rules.notation import read_pool

    has_dice = any(count is not None for count in dice)
    if text is None:
        return arcs.Pool(*(count or 0 for count in dice)) if has_dice else None
    if has_dice:
        raise InputError("give the dice with --pool or with -s, -a and -r, but not both")
    with about("--pool"):
        return read_pool(text)


def _pieces(**typed: str) -> dict[str, Any]:
    """The pieces of each of these options."""
    from oddsbook.arcs.rules.notation import read_pieces

    pieces = {}
    for option, text in typed.items():
        with about(f"--{option}"):
            pieces[option] = read_pieces(text)
    return pieces


def _with_commands(plays: "Answer[Play]") -> "Answer[Play]":
    """Write each follow-up as a command, and show people that of the best play."""
    column: Measure[Play] = Measure({NEXT: lambda play: play.then and _command(play.then)}, {})
    notes = list(plays.notes)
    if then := plays[0].then:
        notes.append(f"Ask next{', adding --rolled' if then.used else ''}:\n{_command(then)}")
    return replace(plays, measures=[*plays.measures, column], notes=notes)


def _command(question: "NextQuestion") -> str:
    battle, goal, battles, used = question
    given = battle.as_options() | goal.as_options()
    given |= {"battles": battles} if battles > 1 else {}
    cards = [("card", card) for card in given.pop("card")]
    pairs = [*given.items(), *cards, *(("used", card) for card in used)]
    flags = (f"--{k.replace('_', '-')}{'' if v is True else f' {v}'}" for k, v in pairs)
    return " ".join(["oddsbook arcs battle", *flags])
