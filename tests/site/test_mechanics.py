"""Mechanics on the page of any roll, and on the book's own pages."""

import re
from fractions import Fraction
from html import unescape
from urllib.parse import urlencode

import pytest

from oddsbook import roll, roll_odds
from oddsbook.dice.budget import Budget
from oddsbook.dice.questions.book import listed, listed_names
from oddsbook.errors import TooLargeError
from oddsbook.figures import decimal
from oddsbook.site import calculators
from oddsbook.site.calculators.question import Question
from oddsbook.site.pages.rolls import ATTACK, MOVE
from tests.site.replies import exact, reply_to, words


def ask(rolls, **fields):
    return reply_to("rolls.rolls", {"rolls": rolls, **fields}, {"families": {}})


def fractions(reply):
    return [[Fraction(*map(int, it)) for it in case[0]] for case in reply["cases"]["cases"]]


def lead(reply):
    return reply["cases"]["summaries"][0]


@pytest.mark.parametrize(
    ("typed", "fields", "right"),
    [
        ("a = d6\n\n# twice the one die\na + a >= 11", {}, "1/6"),
        ("a = d6\na + a", {"at_least": "11"}, "1/6"),
        ("a = d6\na + bonus", {"for_bonus": "+2", "for_gone": "x"}, "11/2"),
        ("if d2 == 1\nthen 4\nelse 0", {}, "2"),
        ("# two rolls\nd4\n\na = d6; a", {}, "7/2"),
        ("d20 + n vs d20", {"for_n": "0"}, "19/40"),
        ("d20\n-d4", {}, "8"),
        ("d20\n(-d4)", {}, "21/2"),
        ("2d6\n+3", {}, "10"),
        ("d6!\n2d6\n# blessed\n+ d4", {}, "19/2"),
        ("2d6\n- 1\n+ d2", {}, "15/2"),
    ],
)
def test_the_box_holds_a_mechanic_or_several_rolls(typed, fields, right):
    assert exact(ask(typed, **fields)) == right


@pytest.mark.parametrize(
    ("typed", "line", "marked"),
    [
        ("a = d6\nb = a + * 2\nb", 2, "*"),
        ("\n\na = d6\nlargest_sett(a)", 4, "l"),
        ("\n2d6 vs d4 + * 2", 2, "*"),
        ("2d6\nd12\n3d6 + * 2", 3, "*"),
        ("2d6\nd12\n\n+ * 2", 4, "*"),
        (f"a = {'d6 + ' * 20}* 2\na", 1, "*"),
    ],
)
def test_a_mistake_is_shown_at_its_line(typed, line, marked):
    reply = ask(typed)
    assert (reply["field"], reply["line"]) == ("rolls", line)
    assert typed.splitlines()[line - 1][reply["column"] - 1] == marked
    assert re.findall(r"line (\d+)", reply["refusal"]) in ([], [str(line)])


def test_a_loop_with_no_bound_is_not_blamed_on_the_browser():
    typed = "a = 1\nwhile a > 0 do a = a + d3 - 2 end\na"
    question = Question({"rolls": typed}, {"families": {}}, budget=Budget(seconds=0.1))
    with pytest.raises(TooLargeError) as raised:
        calculators.reply_to("rolls.rolls", question)
    reply = calculators.refused(raised.value)
    assert (reply["line"], "browser" in reply["refusal"]) == (2, False)


def test_each_parameter_is_asked_for_and_a_bad_value_names_its_field():
    reply = ask(ATTACK, for_bonus="5")
    assert reply["parameters"] == ["bonus", "ac"]
    assert (reply["headline"]["figure"], "for ac," in words(reply)) == (None, True)
    reply = ask(ATTACK, for_ac="20..10")
    assert (reply["field"], reply["parameters"]) == ("for_ac", ["bonus", "ac"])
    reply = ask(ATTACK, for_bonus="5", for_ac="10 or 20")
    assert (reply["field"], reply["refusal"][:10]) == ("for_ac", "'10 or 20'")
    assert "refusal" not in ask("d(sides)")  # though it is nearly the function `sets`


@pytest.mark.parametrize("typed", ["attack", 'if mode == "advantage" then 2d20kh1 else d20'])
def test_a_misspelt_label_marks_its_field(typed):
    reply = ask(typed, for_mode="adv")
    assert (reply["field"], "advantage" in reply["refusal"]) == ("for_mode", True)


@pytest.mark.parametrize(
    ("typed", "fields", "right"),
    [
        ("roll1 = d20; roll2 = d20; roll1 > roll2", {}, "19/40"),
        ("max(d20, adv, 1) + adv", {"for_adv": "15"}, "123/4"),
        ("p = 5d6; count(p, {5,6}) >= 3", {}, "17/81"),
        ("a = 3d6; b = 2d6; count(a, >= highest(b))", {}, "91/72"),
        ("p = (n)d6; reroll p; count(p, 6)", {"for_n": "0"}, "0"),
        ("4d6, reroll 1s and 6s once", {}, "14"),
    ],
)
def test_a_text_means_what_it_does_to_the_command(typed, fields, right):
    assert exact(ask(typed, **fields)) == right


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("a = d20; a == 19-20", "a in 19..20"),
        ("count(3d(d20+1), >= 20)", "rolls(3, d20+1)"),
        ("p = 2d12; low = lowest(p); reroll low; p", "reroll 1 of p"),
        ("p = {2,2,3,4,5}; reroll p; largest_set(p) == 5", "not dice"),
        ("draw(8, {tomb: 4})", "needs quotes"),
    ],
)
def test_a_doubtful_text_is_refused_in_its_box(typed, advice):
    reply = ask(typed)
    assert (reply["field"], advice in reply["refusal"]) == ("rolls", True)


def test_a_roll_over_several_lines_is_named_as_it_was_read():
    assert words(ask("d20\n- d4")) == "The average of d20-d4"


@pytest.mark.parametrize("defenders", ["2", "1..2"])
def test_a_mechanic_of_the_book_keeps_its_question_and_its_note(defenders):
    reply = ask("risk", for_attackers="3", for_defenders=defenders)
    assert lead(reply)["words"] == "The chance for the attacker to take the territory"
    assert "stays behind" in reply["cases"]["note"]
    assert reply["cases"]["given"]["attackers"] == "3"


@pytest.mark.parametrize(
    ("typed", "line", "advice"),
    [
        ("attack = d20\nhit = attack + bonus\nif atack == 20 then 2 else hit", 3, "mean attack?"),
        ("d6\n1 + nd6", 2, "(n)d6"),
    ],
)
def test_a_slip_is_not_taken_for_a_parameter_unless_it_is_given_a_value(typed, line, advice):
    reply = ask(typed)
    assert (reply["field"], reply["line"], advice in reply["refusal"]) == ("rolls", line, True)
    assert "refusal" not in ask(typed, **{f"for_{name}": "1" for name in reply["parameters"]})


@pytest.mark.parametrize("rule", [MOVE, ATTACK])
@pytest.mark.parametrize("value", ["ten", "d4", "1-3", "1 through 3"])
def test_a_bad_value_is_never_blamed_on_the_rule(rule, value):
    assert ask(rule, for_bonus=value, for_ac="10")["field"] == "for_bonus"


def test_a_parameter_takes_labels_where_the_rule_can_use_them():
    assert exact(ask('if mode == "high" then 2d2kh1 else d2', for_mode="normal")) == "3/2"
    for typed in ("lost", '"1 to 3"'):
        reply = ask('if d2 == 1 then side else "lost"', for_side=typed)
        assert typed.strip('"') in lead(reply)["series"]


def test_a_label_of_the_book_that_looks_like_a_number_needs_no_quotes():
    reply = ask("models_slain", for_attacks="1", for_damage="2, D3")
    assert ["damage", ["2", "D3"]] in reply["cases"]["axes"]


def test_several_results_are_listed_and_take_no_bound():
    typed = "a = d2\nb = a + d2\na, b"
    assert str(ask(typed)["blocks"]).count("25.00%") == 4
    assert fractions(ask(typed)) == [[1.5, 3]]
    assert ask(typed, at_least="3")["field"] == "at_least"


def test_a_range_may_be_said_in_words():
    assert ask(MOVE, for_bonus="1 to 3") == ask(MOVE, for_bonus="1..3")


@pytest.mark.parametrize(
    ("typed", "key"), [("2d6 vs d12!", ["2d6", "d12!"]), ("d6 vs d6", ["d6 (1)", "d6 (2)"])]
)
def test_both_sides_of_a_contest_are_charted(typed, key):
    charts = [block for block in ask(typed)["blocks"] if block["kind"] == "chart"]
    assert [[line["label"] for line in chart["lines"]] for chart in charts] == [key, key]


@pytest.mark.parametrize(
    ("typed", "fields", "parts"),
    [
        ("d6 + n", {"for_n": "1..2"}, {"the means": "4.5", "every result": "result"}),
        ("d4\nd6", {}, {"the means": "3.5", "every result": "result"}),
        (
            "d4",
            {"at_least": "4"},
            {"the chances": "0.25", "the means": "2.5", "every result": "0.75"},
        ),
        ("d2 vs d4", {}, {"the chances": "0.125", "the means": "2.5", "every result": "d4"}),
        ("d4 > n", {"for_n": "1..2"}, {"the chances": "0.75"}),
    ],
)
def test_each_part_on_screen_has_its_download(typed, fields, parts):
    assert ask(typed, **fields)["blocks"][-1] == {"kind": "csv", "parts": list(parts)}
    for part, within in parts.items():
        assert within in ask(typed, **fields, csv=part)["csv"]


def test_ranges_give_a_case_for_each_combination():
    reply = ask(ATTACK, for_bonus="3,5", for_ac="14..16")
    assert reply["cases"]["axes"] == [["bonus", [3, 5]], ["ac", [14, 15, 16]]]
    values = ({"bonus": bonus, "ac": ac} for bonus in (3, 5) for ac in (14, 15, 16))
    assert fractions(reply) == [[roll(ATTACK, values=it).mean] for it in values]


def test_several_rolls_are_a_series_each():
    reply = ask("d4 + n\n2d2 + n", for_n="0..1", at_least="4")
    assert lead(reply)["series"] == ["d4 + n", "2d2 + n"]
    assert fractions(reply) == [[0.25, 0.25], [0.5, 0.75]]
    assert fractions(ask("d2 + n vs d2", for_n="0..1")) == [[0.25], [0.75]]


def test_a_contest_has_an_axis_for_the_listed_cases_of_a_mechanic():
    rest = {"for_mode": "normal", "for_modifier": "3", "for_bonus": "5", "for_ac": "15"}
    grid = ask("weapon", versus="d6", **rest)["cases"]
    assert [(name, len(values)) for name, values in grid["axes"]] == [("dice, sides", 6)]
    assert len(grid["cases"]) == 6


def test_labels_keep_their_written_order():
    reply = ask(MOVE, for_bonus="0")
    assert lead(reply)["series"] == ["success", "partial", "miss"]
    assert fractions(reply) == [[Fraction(n, 36) for n in (6, 15, 15)]]


def test_a_reroll_says_what_it_is_played_for_and_has_no_chart_of_another_play():
    reply = ask("p = 2d6\nreroll p\np", at_least="12")
    assert exact(reply) == "121/1296"
    assert [block["kind"] for block in reply["blocks"]] == ["section", "csv"]
    assert "12 or more" in reply["headline"]["more"]


def test_every_mechanic_of_the_book_has_a_page_with_its_rule_and_its_downloads(site):
    for name in listed_names():
        html = (site / "book" / f"{name}.html").read_text()
        assert listed(name).roll.strip() in unescape(html)
        assert f"downloads/book_{name}.parquet" in html
        assert f'href="book/{name}.html"' in (site / "book.html").read_text()


@pytest.mark.browser
def test_a_rule_is_typed_given_values_shared_and_downloaded(visit):
    page = visit.open("roll.html").page
    page.fill("[name=rolls]", ATTACK.replace("else 0", "else *"))
    assert visit.words.startswith("Your roll: ")
    page.fill("[name=rolls]", ATTACK)
    page.get_by_label("bonus", exact=True).fill("5")
    page.get_by_label("ac", exact=True).fill("14..16")
    means = [roll(ATTACK, values={"bonus": 5, "ac": ac}).mean for ac in (14, 15, 16)]
    assert [row[1] for row in visit.settle().table("#cases")] == list(map(decimal, means))
    assert page.locator("#blocks figure").count() == 1
    page.get_by_label("bonus", exact=True).fill("4,5")
    page.reload()
    assert visit.settle().table(".heat", "dataset.exact")[1][1:] == list(map(str, means))
    with page.expect_download() as download:
        page.get_by_text("the means").click()
    answer = roll_odds(ATTACK, values={"bonus": "4,5", "ac": "14..16"}, means=True)
    assert download.value.path().read_text() == answer.to_csv()
    page.fill("[name=rolls]", "d6")
    assert (visit.figure[0], "for_" in page.url) == ("3.50", False)
    page.fill("[name=rolls]", "d6 + ac")  # its field comes back as it was
    page.wait_for_selector("#cases")


@pytest.mark.browser
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("risk", {"attackers": "10", "defenders": "8"}),
        ("risk", {"attackers": "1..30", "defenders": "1..30"}),
        ("savage", {"target": "5", "sides": "6", "bonus": "-1"}),
        ("weapon", {"mode": "advantage", "ac": "10..20"}),
        ("blades", {"dice": "1"}),
        ("blades", {"dice": "0..8"}),
        ("draws", {"deck": "99", "copies": "37", "cards": "7"}),
        ("draws", {"deck": "40, 60, 99", "copies": "4", "cards": "1..15"}),
    ],
)
def test_the_book_answers_from_its_table_as_the_engine_does_from_its_rule(visit, name, values):
    def shown():
        cells = visit.page.eval_on_selector_all(
            "#blocks td", "all => all.map(it => it.dataset.exact)"
        )
        return visit.text(".reply"), list(filter(None, cells))

    query = urlencode({f"for_{parameter}": text for parameter, text in values.items()})
    visit.open(f"book/{name}.html?{query}")
    looked_up = shown()
    assert visit.figure[0] or looked_up[1]
    assert visit.page.evaluate("window.workers") is None
    visit.page.get_by_text("Try values that are not listed").click()
    visit.page.wait_for_url("**/roll.html?*")
    visit.settle()
    assert shown() == looked_up


@pytest.mark.browser
@pytest.mark.parametrize(
    ("name", "figure", "said"),
    [
        ("savage", "81.25%", "target = 4, sides = 8, bonus = 0"),
        ("year_zero", "66.51%", "at least one six"),
        ("draws", "39.95%", "1 or more"),
        ("risk", "78.55%", "stays behind"),
        ("yahtzee", "4.60%", "rolls = 3"),
        ("weapon", "5.85", "dice = 2, sides = 6"),
        ("pig", "53.06%", "in decimals"),
        ("pig_alone", "12.55", "for the lowest mean of turns"),
    ],
)
def test_a_page_opens_on_its_game_s_question_at_the_usual_values(visit, name, figure, said):
    assert visit.open(f"book/{name}.html").figure[0] == figure
    assert said in " ".join(visit.text(".reply").split())


@pytest.mark.browser
@pytest.mark.parametrize("name", ["year_zero", "risk"])
def test_an_edited_rule_starts_from_the_same_answer(visit, name):
    looked_up = visit.open(f"book/{name}.html").figure
    visit.page.get_by_text("Edit this rule").click()
    visit.page.wait_for_url("**/roll.html?*")
    assert visit.figure == looked_up
    assert listed(name).note in visit.page.input_value("[name=rolls]")


@pytest.mark.browser
def test_another_case_is_one_tap_away_and_only_listed_cases_are_offered(visit):
    page = visit.open("book/weapon.html").page
    cases = page.locator(".picks").first.locator("button")
    assert cases.all_text_contents() == [*(f"1, {n}" for n in range(4, 13, 2)), "2, 6", "all"]
    cases.nth(4).tap()
    page.get_by_label("ac: the next").tap()
    values = {**listed("weapon").opening, "dice": 1, "sides": 12, "ac": 16}
    assert visit.figure[1] == str(roll("weapon", values=values).mean)
    page.reload()
    assert visit.settle().text(".picked") == "1, 12"
