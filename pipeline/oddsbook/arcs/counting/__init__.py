"""The best play in one battle or in several in a row, by backward induction.

A *state* is the pieces in the system, whether the keys are won, and any Weapons discarded. Its
*worth* is the chance to meet the goal from there, and after that the ships left at the end. A
*fight* is a state whose dice are about to be collected. In reading order:

    one_roll    the mean worth of many pools at once, given the worth of each total of symbols
    rerolls     the same for one pool, with the best use of reroll cards
    states      the states that a turn can reach, with the rules and the goal as arrays
    induction   the worth of each roll and then of each state, from the last battle to the first
    work        an estimate of the work, to check against the budget
    ranking     every pool of the first battle
    survey      the best first pool of many turns, for the tables
"""
