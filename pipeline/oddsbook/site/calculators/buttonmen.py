"""The Button Men calculators: the best move, a recipe's field, and initiative."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from oddsbook import buttonmen
from oddsbook.buttonmen.notation.button import find_button
from oddsbook.buttonmen.notation.positions import read_score
from oddsbook.buttonmen.questions.solvers import FIXED_LIMIT
from oddsbook.buttonmen.rules.specials import special_of
from oddsbook.dice.budget import MATCHUP_BUDGET
from oddsbook.errors import InputError
from oddsbook.site.calculators import reply
from oddsbook.site.calculators.question import Question, command, details_of, in_field, or_else
from oddsbook.site.calculators.reply import Json

SCORES = "score", "their_score"
AN_OPPONENT = "Avis"
# The command answers a large opening in a second or two, where a browser would take minutes.
OPENING_SECONDS = 4
PATIENT = "patient"  # the tick that gives an opening the whole budget
_OTHER_SIDE = {"score": "their_score", "special": "their_special"}
_OTHER_SIDE |= {theirs: mine for mine, theirs in _OTHER_SIDE.items()}


def move(question: Question) -> Json:
    if "game" in question:
        with in_field("game"):
            return _as_fields(question.text("game"))
    mine, theirs = question.text("mine"), question.text("theirs")
    if not (mine and theirs):
        return reply.reply("Enter both sides' dice, with the values that they show.", None)
    given = _given(question, "special", "their_special")
    if "opening" in question:
        score: dict[str, Any] = {"opening": True, "react": "react" in question}
    elif all(map(question.text, SCORES)):
        score = {"scores": tuple(_score(question, name) for name in SCORES)}
    else:
        return reply.reply("Enter both scores, or tick “Nothing is captured yet”.", None)
    typed = score if "opening" in score else dict(zip(SCORES, score["scores"], strict=True))
    options, their_turn = typed | given, "their_turn" in question
    written = command("bm solve", mine, theirs, **options)
    if their_turn:  # the command takes the mover's side first
        swapped = {_OTHER_SIDE.get(name, name): it for name, it in options.items()}
        written = command("bm solve", theirs, mine, **swapped)
    solve = partial(buttonmen.solve, mine, theirs, **score, **given, their_turn=their_turn)
    budget = question.budget
    if "opening" in question and PATIENT not in question:
        budget = replace(budget, seconds=min(budget.seconds, OPENING_SECONDS))
    try:
        with or_else(written), _in_its_field():  # a browser cannot compile the decimal solver
            moves = solve(solver="exact", budget=budget, track=question.track)
    except buttonmen.UnsolvedError as unsolved:
        listed = reply.text(unsolved.moves.title), *reply.blocks(unsolved.moves)
        was_cut_short = unsolved.limit == "seconds" and budget != question.budget
        if offered := details_of(unsolved).get("command"):
            anyway = reply.link("Work it out here anyway", {PATIENT: True})
            return reply.by_command(offered, *listed, anyway=anyway if was_cut_short else None)
        if was_cut_short:  # and there is nothing quicker to offer
            return move(replace(question, fields={**question.fields, PATIENT: "yes"}))
        why = str(unsolved) if unsolved.limit == FIXED_LIMIT else unsolved.advice
        words = "This is too large to solve. What is legal is listed below."
        return reply.reply(words, None, *listed, more=why and f"{reply.sentence(why)}.")
    return reply.led_by(moves, *reply.blocks(moves), reply.note(moves.title))


def field(question: Question) -> Json:
    recipe, given = question.text("recipe"), _given(question, "swing", "special")
    roster, by = _roster(question), question.text("by")
    field_of = partial(buttonmen.field, recipe, **given, roster=roster, **question.work)
    with or_else(_command(question, "bm field", recipe, **given, by=by)), _in_its_field():
        settings = field_of()
        blocks = reply.blocks(field_of(by=by), None) if by else reply.blocks(settings)
    replied = reply.led_by(settings, *blocks)
    replied["headline"]["figure"] = reply.mean(settings[0].mean, 3)
    if settings[1:]:
        button = find_button(recipe, given.get("special"), roster)
        replied |= {"name": button.name or recipe, "matchup": matchup_command(button)}
    return replied


def matchup_command(button: buttonmen.Button) -> str:
    """A command that ranks the button's sizes in a match, or "" if it would be refused."""
    from oddsbook.buttonmen.questions.matchups import question, results

    try:
        mine, theirs = question.pinned_recipes(button, find_button(AN_OPPONENT))
        [middling] = results.matchups(mine.at_middle_sizes(), theirs.at_middle_sizes()).values()
        middling.forecast(MATCHUP_BUDGET)
    except InputError:
        return ""
    is_built_in = buttonmen.ROSTER.get(button.name) == button.recipe
    own = button.name if is_built_in else button.recipe
    return command("bm matchup", own, AN_OPPONENT, first_to=3, special=button.special)


def initiative(question: Question) -> Json:
    mine, theirs = question.text("mine"), question.text("theirs")
    given = _given(question, "swing", "their_swing", "special", "their_special")
    written = _command(question, "bm initiative", mine, theirs, **given)
    with or_else(written), _in_its_field():
        roster = _roster(question)
        chances = buttonmen.initiative(mine, theirs, **given, roster=roster, **question.work)
    return reply.led_by(chances, reply.text(chances.title), *reply.blocks(chances, None))


@contextmanager
def _in_its_field() -> Iterator[None]:
    """The game says "my dice" or "their sizes", where the page has labels of its own."""
    try:
        yield
    except InputError as error:
        if error.field in ("mine", "theirs", "swing", "their_swing"):
            error.subjects = error.subjects[1:]
            details_of(error)["field"] = error.field
        raise


def _score(question: Question, name: str) -> str:
    with in_field(name):
        return f"{read_score(question.text(name)):g}"


def _given(question: Question, *names: str) -> dict[str, Any]:
    return {name: question.text(name) for name in names if question.text(name)}


def _command(question: Question, name: str, *buttons: str, **options: object) -> str | None:
    """None where a button is of this site's roster, which a visitor's command may not have."""
    is_named = any(button in question.house["roster"] for button in buttons)
    return None if is_named else command(name, *buttons, **options)


def _roster(question: Question) -> dict[str, buttonmen.Button]:
    return {name: buttonmen.Button(name, *it) for name, it in question.house["roster"].items()}


def _typed(dice: Iterable[buttonmen.Die]) -> str:
    return " ".join(f"{die}d" if die.dizzy else str(die) for die in dice)


def _as_fields(text: str) -> Json:
    """A whole game as the form holds it. The rest, such as its chat, stays out of the address."""
    game = buttonmen.read_game(text)
    position, me, them = game.position, game.mover, game.opponent
    if game.viewer_waits:
        position, me, them = position.turned(), them, me
    fields = {
        "mine": _typed(position.mine),
        "theirs": _typed(position.theirs),
        "their_turn": "yes" * game.viewer_waits,
        "score": f"{me.score:g}",
        "their_score": f"{them.score:g}",
        "opening": "",
        "special": special_of(me.button) or "",
        "their_special": special_of(them.button) or "",
    }
    return {"fields": fields}
