"""What is counted for a question, in what order, and what is never counted twice."""

from dataclasses import replace
from itertools import product
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsbook import buttonmen
from oddsbook.buttonmen import Button, Skill, decimal
from oddsbook.buttonmen.notation.button import find_button
from oddsbook.buttonmen.questions.matchups import question, results
from oddsbook.buttonmen.questions.matchups.answer import NOT_NEEDED, describe
from oddsbook.buttonmen.questions.matchups.results import Matchup, matchups
from oddsbook.buttonmen.rules import rulebook
from oddsbook.dice.budget import MATCHUP_BUDGET, Budget
from oddsbook.dice.chance import DecimalChance
from oddsbook.errors import InputError, TooLargeError
from tests.buttonmen.matchups import fixtures

counted = fixtures.counted


def pairs(mine, theirs):
    return matchups(*(find_button(it).read() for it in (mine, theirs)))


def test_a_matchup_is_counted_once_however_it_is_asked(counted):
    mine = buttonmen.matchup("(4) (V)", "s(6) (8)", swing="V=6,7")
    theirs = buttonmen.matchup("(8) s(6)", "(7) (4)")
    [chance] = [row.chance for row in mine if row.setting == "V=7"]
    assert (len(counted), chance + theirs.value) == (2, pytest.approx(1, abs=1e-15))


def test_the_cheapest_settings_come_first(counted):
    buttonmen.matchup("(4) (X)", "(6)", swing="X=20,4,12")
    assert [max(die.size for die in each.mine.dice) for each in counted] == [4, 12, 20]


@pytest.mark.parametrize(
    "damage",
    [
        b"",
        b"[0.25, 1",
        b"0.25",
        b"\xff",
        b'["a", 0]',
        b"[]",
        b"[2, 0]",
        b"[NaN, 0]",
        b"[0.3, null]",
    ],
)
def test_a_damaged_result_is_counted_again(counted, damage):
    value = buttonmen.matchup("(4) (6)", "(8)").value
    [file] = results._folder().iterdir()
    file.write_bytes(damage)
    assert [buttonmen.matchup("(4) (6)", "(8)").value for _ in range(2)] == [value, value]
    assert len(counted) == 2


def test_no_changed_character_of_a_record_changes_the_answer(counted):
    [matchup] = pairs("(4) (6)", "(8)").values()
    value = buttonmen.matchup("(4) (6)", "(8)").value
    [file] = results._folder().iterdir()
    record = file.read_text()
    for at, other in product(range(len(record)), '0179.]", e'):
        file.write_text(record[:at] + other + record[at + 1 :])
        kept = results.kept_chance(matchup)
        assert kept is None or (kept, kept.error_bound) == (value, value.error_bound)


def test_the_record_of_another_matchup_is_not_believed(counted):
    values = [buttonmen.matchup("(4) (6)", theirs).value for theirs in ("(8)", "(9)")]
    first, second = results._folder().iterdir()
    first.write_bytes(second.read_bytes())
    assert [buttonmen.matchup("(4) (6)", theirs).value for theirs in ("(8)", "(9)")] == values
    assert len(counted) == 3


def test_a_record_from_before_checksums_is_used_and_checked_from_then_on(counted):
    [matchup] = pairs("(4) (6)", "(8)").values()
    results._folder().mkdir(parents=True)
    file = results._folder() / f"{results.key_of(matchup.in_order)}.json"
    file.write_text("[0.625, 2e-08]")
    assert (buttonmen.matchup("(4) (6)", "(8)").value, counted) == (0.625, [])
    file.write_text(file.read_text().replace("625", "725"))
    assert results.kept_chance(matchup) is None


def test_a_record_that_an_earlier_release_kept_is_found_and_believed(counted):
    record = '[0.35590089, 4e-08, "b2b85831f3667b57683b"]'
    results._folder().mkdir(parents=True)
    (results._folder() / "ebb5bcd785610d2c0cb1.json").write_text(record)
    answer = buttonmen.matchup("t(2) s(4) f(3)", "p(4) z(3)", special="Largo")
    assert (answer.value, counted) == (0.35590089, [])


def test_a_cache_that_cannot_be_written_does_not_cost_the_answer(counted, tmp_path, caplog):
    (tmp_path / "cache").write_text("a file, where the folder would be")
    assert 0 < buttonmen.matchup("(4) (6)", "(8)").value < 1
    assert "cannot be kept" in caplog.text


@pytest.fixture
def change_a_skill(monkeypatch):
    def clear_caches():
        for module in results, rulebook:
            for each in vars(module).values():
                getattr(each, "cache_clear", lambda: None)()

    def change(skill, **fields):
        monkeypatch.setitem(rulebook.RULEBOOK, skill, replace(rulebook.RULEBOOK[skill], **fields))
        clear_caches()

    yield change
    monkeypatch.undo()
    clear_caches()


@pytest.mark.parametrize(
    "change",
    [
        {"shadow_when": (lambda value: value != 5,)},
        {"immune_to": ("skill",)},
        {"steps_to": (lambda size: min(size + 1, 8),)},
        {"scores_its_value": True},
        {"left_out_of_initiative": True},
        {"needs_company": True},
        {"rerolls_when_idle": True},
    ],
)
def test_a_change_to_a_skill_makes_only_its_own_matchups_stale(change_a_skill, change):
    with_it, without = (pairs(text, "(4) (8)")["fixed", "fixed"] for text in ("s(6)", "(6)"))
    before = results.key_of(with_it), results.key_of(without)
    change_a_skill(Skill.SHADOW, **change)
    assert (results.key_of(with_it) == before[0], results.key_of(without) == before[1]) == (
        False,
        True,
    )


def test_a_change_at_a_later_size_makes_a_result_stale(change_a_skill):
    matchup = pairs("s(6)", "(4) (8)")["fixed", "fixed"]
    change_a_skill(Skill.SHADOW, steps_to=(lambda size: min(size + 1, 9),))
    before = results.key_of(matchup)
    change_a_skill(Skill.SHADOW, steps_to=(lambda size: min(size + 1, 10),))
    assert results.key_of(matchup) != before


def described(percents, **options):
    found = {
        (a, b): DecimalChance(cell / 100, 0) if isinstance(cell, int) else cell
        for a, row in zip("abc", percents, strict=False)
        for b, cell in zip("xyz", row, strict=False)
    }
    return describe(found, Button("Me", "(X)"), Button("Them", "(X)"), **options)


def test_a_partial_answer_gives_no_best_that_passes_over_a_counted_pair():
    assert "best" not in described([[51, 30], [65, "too large"]]).title
    assert "My best setting of those counted is b." in described([[51], [65], ["too large"]]).title


def test_the_best_of_some_sizes_does_not_pass_for_the_best_of_all():
    title = described([[51], [65]], narrowed=(True, False)).title
    assert "My best setting of those asked for is b." in title


def test_plans_from_some_of_the_pairs_are_safe_against_every_setting():
    # Against x alone, a is as good as b. But y beats it.
    answer = described([[50, 0], [50, 50], [25, NOT_NEEDED]])
    assert {row.setting: row.share for row in answer} == {"a": 0, "b": 1, "c": 0}


def test_a_change_to_the_solver_makes_every_result_stale(counted, monkeypatch):
    buttonmen.matchup("(4) (6)", "(8)")
    monkeypatch.setattr(decimal, "METHOD_VERSION", 0)
    buttonmen.matchup("(4) (6)", "(8)")
    assert len(counted) == 2


def test_a_setting_that_cannot_be_counted_is_named_and_stops_no_other(counted, monkeypatch):
    solve = Matchup.solve

    def refuse_a_d7(matchup, *rest):
        if "(7)" in str(matchup):
            raise TooLargeError("it needs too much", "gigabytes")
        return solve(matchup, *rest)

    monkeypatch.setattr(Matchup, "solve", refuse_a_d7)
    answer = buttonmen.matchup("(4) (V)", "(4/8)", swing="V=6..8")
    assert "partial, with 4 of 6 pairs" in answer.title
    assert "Not counted at V=7 against 4/8=4, V=7 against 4/8=8: it needs too much." in answer.notes
    assert [row.left_out for row in answer] == [None] * 4 + ["it needs too much"] * 2
    with pytest.raises(InputError, match="partial"):
        _ = answer.value


def test_the_time_is_told_before_anything_is_planned(counted):
    def stop(line):
        raise RuntimeError(line)

    with pytest.raises(RuntimeError, match=r"Every pair would take about \d+ (hours|days)\. Only"):
        buttonmen.matchup("Niles", "Peace", say=stop)
    with pytest.raises(TooLargeError, match="seconds of work"):
        buttonmen.matchup("Niles", "Peace", budget=Budget(seconds=60))
    assert counted == []


@settings(max_examples=20)
@given(st.lists(st.integers(0, 100), min_size=16, max_size=16))
def test_counting_only_what_the_plans_need_finds_the_value_of_the_whole_table(percents):
    sizes = {"swing": "V=6..9", "their_swing": "W=6..9"}
    table = dict(zip(product(range(6, 10), repeat=2), percents, strict=True))

    def look_up(matchup, *_):
        return DecimalChance(table[tuple(side.dice[0].size for side in matchup)] / 100, 0)

    with (
        patch.object(question, "LONGEST_WHOLE_TABLE", 0),
        patch.multiple(results, known_chance=lambda _: None, keep=lambda *_: None),
        patch.object(Matchup, "solve", look_up),
    ):
        answer = buttonmen.matchup("(V)", "s(W)", **sizes)
        whole = buttonmen.matchup("(V)", "s(W)", **sizes, every_pair=True)
    assert answer.value == pytest.approx(whole.value, abs=1e-7)
    assert not any(row.left_out for row in whole)
    mine = {row.setting: row.share for row in answer}
    for theirs in {row.their_setting for row in whole}:
        against = [row for row in whole if row.their_setting == theirs]
        assert sum(mine[row.setting] * row.chance for row in against) > whole.value - 1e-7


def test_the_plans_spare_most_real_pairs_from_either_side(counted, monkeypatch):
    whole, asked = buttonmen.matchup("Avis", "Iago"), []
    both_ways = [*pairs("Avis", "Iago").values(), *pairs("Iago", "Avis").values()]
    known = {matchup: results.known_chance(matchup) for matchup in both_ways}

    def look_up(matchup, *_):
        asked.append(matchup.in_order)
        return known[matchup]

    monkeypatch.setattr(results, "published", dict)
    monkeypatch.setattr(question, "LONGEST_WHOLE_TABLE", 0)
    monkeypatch.setattr(Matchup, "solve", look_up)
    answer = buttonmen.matchup("Avis", "Iago")
    spared = [row for row in answer if row.left_out == "not needed"]
    assert answer.title.splitlines()[:3] == whole.title.splitlines()[:3]
    assert len(asked) == 289 - len(spared) < 289 / 2
    assert answer.notes[0].startswith(f"{len(spared)} pairs are blank")
    assert buttonmen.matchup("Iago", "Avis").value == pytest.approx(1 - whole.value)
    assert len(asked) == 289 - len(spared)


def test_every_published_pairing_is_whole_and_current():
    rows = results.published_rows()
    assert rows
    for names in {row[:2] for row in rows}:
        expected = [(*pair, results.key_of(each)) for pair, each in pairs(*names).items()]
        assert [(*row[2:4], row.key) for row in rows if row[:2] == names] == expected


@pytest.mark.parametrize("pair", [("X=4", "X=4"), ("X=7", "X=6")])
def test_published_rows_are_what_the_solver_finds(pair):
    matchup = pairs("Avis", "Iago")[pair]
    published, chance = results.known_chance(matchup), matchup.solve(MATCHUP_BUDGET)
    assert (published, published.error_bound) == (chance, chance.error_bound)


@pytest.mark.parametrize(
    "wrong", [{"mine": 6}, {"swing": 12}, {"swing": {"X": 12}}, {"every_pair": "no"}, {"budget": 4}]
)
def test_a_wrong_type_is_refused_clearly(wrong):
    with pytest.raises(InputError, match=r"mine|swing|every_pair|budget|X=12"):
        buttonmen.matchup(**{"mine": Button("", "(X)"), "theirs": "(4)"} | wrong)
