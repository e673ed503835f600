"""`oddsbook arcs battle`."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from oddsbook.cli.options import Format, FormatOption
from oddsbook.errors import InputError
from oddsbook.progress import with_bar


class Target(StrEnum):
    FRESH = "fresh"
    DAMAGED = "damaged"


def _pieces(meaning: str) -> Any:
    return typer.Option(metavar="FRESH,DAMAGED", help=meaning)


def _number(meaning: str) -> Any:
    return typer.Option(min=0, metavar="N", help=meaning)


def battle(
    ships: Annotated[str, _pieces("Your ships.")],
    enemy: Annotated[str, _pieces("Defending ships.")] = "0,0",
    cities: Annotated[str, _pieces("Defending cities.")] = "0,0",
    starports: Annotated[str, _pieces("Defending starports.")] = "0,0",
    no_buildings: Annotated[
        bool, typer.Option("--no-buildings", help="The defender has no building anywhere.")
    ] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Destroy every defending ship.")] = False,
    control: Annotated[bool, typer.Option("--control", help="End with more fresh ships.")] = False,
    keys: Annotated[int, _number("Roll N keys or more, and keep a ship to spend them.")] = 0,
    trophies: Annotated[int, _number("Destroy N defending pieces or more.")] = 0,
    no_outrage: Annotated[bool, typer.Option("--no-outrage", help="Destroy no city.")] = False,
    max_losses: Annotated[int | None, _number("Lose at most N ships.")] = None,
    card: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[=N]", help="A card in play, such as tricky=2. Repeatable."),
    ] = None,
    pool: Annotated[
        str | None, typer.Option(metavar="S,A,R", help="Evaluate only this pool.")
    ] = None,
    rolled: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND=FACES",
            help="Say what to reroll, given faces such as assault=hh,hs,blank: h is a hit, s a "
            "self-hit, b a building hit, i an intercept and k a key. Repeatable.",
        ),
    ] = None,
    railgun_hit: Annotated[
        Target | None, typer.Option(help="The ship that Railgun Arrays hit, if already chosen.")
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Rows to list: 10 in a table, otherwise all."),
    ] = None,
    output: FormatOption = Format.TABLE,
) -> None:
    """Find the dice most likely to meet a goal, or the dice to reroll.

    oddsbook arcs battle --ships 4,0 --enemy 2,0 --cities 1,0 --keys 2
    """
    from oddsbook.arcs.battle import notation
    from oddsbook.arcs.battle.advice import advise
    from oddsbook.arcs.battle.cards import rules_with
    from oddsbook.arcs.battle.goal import Goal
    from oddsbook.arcs.battle.pieces import Battle, Defender, Pool
    from oddsbook.arcs.battle.ranking import rank_pools
    from oddsbook.cli.arcs_battle_answers import Report

    defender = Defender(
        notation.read_pieces(enemy, "--enemy"),
        notation.read_pieces(cities, "--cities"),
        notation.read_pieces(starports, "--starports"),
        no_buildings,
    )
    sides = Battle(notation.read_pieces(ships, "--ships"), defender, railgun_hit)
    rules = rules_with(sides, notation.read_cards(card or ()))
    only = None if pool is None else notation.read_pool(pool)
    goal = Goal(clear, control, keys, trophies, no_outrage, max_losses)
    if goal == Goal():
        raise InputError(
            "name a goal: --clear, --control, --keys, --trophies, --no-outrage or --max-losses"
        )
    report = Report(sides, rules, goal, output, top)
    if not rolled:
        report.pools(rank_pools(sides, rules, goal, only, with_bar), every=only is None)
        return
    dice = notation.read_dice(rolled)
    if only not in (None, shown := Pool(*map(len, dice))):
        raise InputError(f"--rolled shows the pool {shown}, but --pool is {only}")
    report.moves(advise(sides, rules, goal, dice))
