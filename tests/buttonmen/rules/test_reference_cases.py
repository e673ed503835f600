"""The rules against what the site's own engine does."""

from collections import Counter
from fractions import Fraction

from oddsbook.buttonmen.rules.legal import hits, legal_moves, may_attack
from oddsbook.buttonmen.rules.moves import PASS, Attack, Move
from oddsbook.buttonmen.rules.position import Position
from oddsbook.buttonmen.rules.scoring import if_captured, if_kept
from tests.buttonmen.rules.outcomes import outcomes
from tests.buttonmen.rules.printed import dice, die, position
from tests.reference import cases

TRANSITIONS = [case for case in cases("bm_transitions") if "(C)" not in str(case)]


def move_of(listed, mine):
    turbo, fire = (
        sorted((int(place), number) for place, number in listed.get(choice, {}).items())
        for choice in ("turbo", "fire")
    )
    turbo = [(place, size) for place, size in turbo if mine[place].choice]  # else no choice
    places = listed["attackers"], listed["targets"], turbo, fire
    return Move(Attack(listed["attack"]), *map(tuple, places))


def in_any_order(hand):
    return frozenset(Counter(hand).items())


def shown(listed):
    return die(listed["recipe"]).showing(listed["value"])


def test_the_legal_moves_are_the_engines_with_every_skill():
    for case in TRANSITIONS:
        start = position(case["mine"], case["theirs"])
        expected = [move_of(move, start.mine) for move in case["moves"]] + [PASS] * case["may_pass"]
        assert sorted(legal_moves(start)) == sorted(expected), start


def test_each_move_leads_to_the_engines_positions_with_its_chances():
    for case in TRANSITIONS:
        start = position(case["mine"], case["theirs"])
        for move in case["moves"]:
            ours, expected = Counter(), Counter()
            for (after, again), chance in outcomes(start, move_of(move, start.mine)).items():
                ours[*map(in_any_order, (after.mine, after.theirs)), after.lead, again] += chance
            for after in move["outcomes"]:
                hands = (in_any_order(dice(after[side])) for side in ("mine", "theirs"))
                expected[*hands, after["gain"], after["again"]] += Fraction(after["chance"])
            assert ours == expected, (start, move["attack"])


def test_attacks_and_the_scores_after_them_are_the_engines():
    for case in cases("bm_moves"):
        mine, theirs = (tuple(map(shown, case[side])) for side in ("attacker", "defender"))
        before = [sum(map(if_kept, side)) / 2 for side in (mine, theirs)]
        assert before == case["score"]
        ours = []
        for move in set(legal_moves(Position(mine, theirs, 0))) - {PASS}:
            attackers, targets = move.dice(mine, theirs)
            gained = sum(if_captured(target, attackers) for target in targets)
            after = [before[0] + gained / 2, before[1] - sum(map(if_kept, targets)) / 2]
            ours.append([move.attack, list(move.attackers), list(move.targets), after])
        assert sorted(ours) == sorted(list(move.values()) for move in case["moves"]), case
        assert (PASS in legal_moves(Position(mine, theirs, 0))) == case["must_pass"]


def test_trips_are_legal_and_succeed_as_in_the_engine():
    for case in cases("bm_trips"):
        attacker, target = shown(case["attacker"]), shown(case["target"])
        start, trip = Position((attacker,), (target,), 0), Move(Attack.TRIP, (0,), (0,))
        tripping = Attack.TRIP, [attacker], [target]
        can_trip = may_attack(*tripping) and hits(*tripping)
        assert can_trip == (trip in legal_moves(start)) == case["legal"]
        if case["legal"]:
            falls = [
                chance for (after, _), chance in outcomes(start, trip).items() if after.is_over
            ]
            assert sum(falls) == Fraction(case["p"])
