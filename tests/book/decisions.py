"""Each decision of the book again, as plain Python that tries every option.

Each function gives the value of the game, and a function for the options in one situation.
"""

from fractions import Fraction
from functools import cache
from itertools import combinations, product

from tests.book.brute_force import chances, rolls, run_length, set_sizes


@cache
def hands(dice, faces=(1, 2, 3, 4, 5, 6)):
    return chances(tuple(sorted(hand)) for hand in product(faces, repeat=dice))


def parts(hand, fewest=1):
    return {part for n in range(fewest, len(hand) + 1) for part in combinations(hand, n)}


def mean(results, worth):
    return sum(chance * worth(result) for result, chance in results.items())


def pig(goal, is_alone=False):
    """Value iteration on the chance to win, or alone on minus the turns after this one."""
    scores, won = range(goal), 0 if is_alone else 1
    rivals = [0] if is_alone else scores
    states = [(s, r, t) for s in scores for r in rivals for t in range(goal - s)]
    worth = dict.fromkeys(states, 0.0)

    def options(score, total, theirs=0):
        def passed(banked):
            return worth[banked, 0, 0] - 1 if is_alone else 1 - worth[theirs, banked, 0]

        onward = sum(worth.get((score, theirs, total + n), won) for n in range(2, 7))
        return {"roll": (passed(score) + onward) / 6, "hold": passed(score + total)}

    for _ in range(150):
        for score, theirs, total in reversed(states):
            each = options(score, total, theirs)
            worth[score, theirs, total] = max(each.values()) if total else each["roll"]
    return 1 - worth[0, 0, 0] if is_alone else worth[0, 0, 0], options


def pig_alone(goal):
    return pig(goal, is_alone=True)


def threes(dice):
    def options(left, hand):
        return {kept: -sum(kept) + worth(left - len(kept)) for kept in parts(hand)}

    @cache
    def worth(left):
        rolled = hands(left, (1, 2, 0, 4, 5, 6))
        return left and mean(rolled, lambda hand: max(options(left, hand).values()))

    return -worth(dice), options


def farkle_turn(goal):
    @cache
    def points(kept):
        """None unless every die scores."""
        if kept[2:] and kept[0] == kept[2]:
            first, rest = 1000 if kept[0] == 1 else 100 * kept[0], points(kept[3:])
        elif kept:
            first, rest = {1: 100, 5: 50}.get(kept[0]), points(kept[1:])
        else:
            return 0
        return None if None in (first, rest) else first + rest

    @cache
    def legal(hand):
        return [kept for kept in parts(hand) if points(kept)]

    def options(total, dice, scoring=None):
        if scoring is None:
            return {"bank": total, "roll": rolled(total, dice)}
        return {k: worth(total + points(k), dice - len(k) or 6) for k in legal(scoring)}

    @cache
    def worth(total, dice):
        return total if total >= goal else max(options(total, dice).values())

    @cache
    def rolled(total, dice):
        each = {hand: float(chance) for hand, chance in hands(dice).items()}
        return mean(each, lambda hand: max(options(total, dice, hand).values(), default=0))

    for total in range(goal, 0, -50):  # from the top down, which keeps the recursion shallow
        worth(total, 6)
    return rolled(0, 6), options


def blackjack(double_after_split):
    """An ace is a 1 here. In an infinite shoe, the two hands of a split have the same mean."""
    cards = chances(min(rank, 10) for rank in range(1, 14))

    def total_of(hard, has_ace):
        return hard + 10 if has_ace and hard < 12 else hard

    @cache
    def dealer(hard, has_ace, mine):
        if (theirs := total_of(hard, has_ace)) < 17:
            return mean(cards, lambda card: dealer(hard + card, has_ace or card == 1, mine))
        return 100 if theirs > 21 or mine > theirs else -100 * (mine < theirs)

    @cache
    def stand(up, hard, has_ace):
        if hard > 21:
            return -100
        holes = chances(min(n, 10) for n in range(1, 14) if {up, min(n, 10)} != {1, 10})
        return mean(holes, lambda hole: dealer(up + hole, 1 in (up, hole), total_of(hard, has_ace)))

    @cache
    def moves(up, hard, has_ace, may_double):
        def after(card):
            drawn = up, hard + card, has_ace or card == 1
            return -100 if hard + card > 21 else max(moves(*drawn, False).values())

        each = {"stand": stand(up, hard, has_ace), "hit": mean(cards, after)}
        if may_double:
            each["double"] = 2 * mean(cards, lambda n: stand(up, hard + n, has_ace or n == 1))
        return each

    def two_cards(up, first, second, may_double=True):
        return max(moves(up, first + second, 1 in (first, second), may_double).values())

    def split(up, card):
        if card == 1:
            return 2 * mean(cards, lambda other: stand(up, 1 + other, True))
        return 2 * mean(cards, lambda other: two_cards(up, card, other, double_after_split))

    def dealt(up, first, second):
        natural = {1: cards[10], 10: cards[1]}.get(up, 0)
        if {first, second} == {1, 10}:
            return 150 * (1 - natural)
        best = max([two_cards(up, first, second), *[split(up, first)] * (first == second)])
        return best * (1 - natural) - 100 * natural

    def options(up, first=None, second=None, total=None, soft=0, may_double=True):
        up = 1 if up == 11 else up
        if total:
            return moves(up, total - 10 * soft, bool(soft), may_double)
        card = 1 if first == 11 else first
        return {"keep": two_cards(up, card, card), "split": split(up, card)}

    deals = product(cards, repeat=3)
    return sum(cards[a] * cards[b] * cards[c] * dealt(a, b, c) for a, b, c in deals), options


def yahtzee_turn(box):
    def score(hand):
        sizes, run = set_sizes(hand), run_length(hand)
        boxes = {
            "three of a kind": sum(hand) * (sizes[0] >= 3),
            "four of a kind": sum(hand) * (sizes[0] >= 4),
            "full house": 25 * (sizes == [3, 2]),
            "small straight": 30 * (run >= 4),
            "large straight": 40 * (run == 5),
            "yahtzee": 50 * (sizes == [5]),
            "chance": sum(hand),
        }
        return boxes.get(box, max(boxes.values()))

    def options(hand, repeats_left):
        return {kept: worth(kept, repeats_left - 1) for kept in parts(hand, 0)}

    @cache
    def worth(kept, rerolls):
        if len(kept) < 5:
            return sum(worth(tuple(sorted([*kept, n])), rerolls) for n in range(1, 7)) / 6
        return max(options(kept, rerolls).values()) if rerolls else Fraction(score(kept))

    return worth((), 2), options


def risk_defence(attackers, defenders):
    def options(mine, theirs, attack):
        def fought(defence):
            pairs = [a > b for a, b in zip(attack[::-1], sorted(defence)[::-1], strict=False)]
            return pairs.count(False), pairs.count(True)

        def against(dice):
            losses = chances(map(fought, rolls(*[6] * dice)))
            return mean(losses, lambda lost: worth(mine - lost[0], theirs - lost[1]))

        return {dice: against(dice) for dice in (1, 2) if dice <= theirs}

    @cache
    def worth(mine, theirs):
        if not (mine and theirs):
            return Fraction(not theirs)
        return mean(hands(min(mine, 3)), lambda hand: min(options(mine, theirs, hand).values()))

    return worth(attackers, defenders), options
