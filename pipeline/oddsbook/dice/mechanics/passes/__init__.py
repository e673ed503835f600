"""Each pass takes a program to a program with the same meaning. They run in this order:

liveness      drops dead code, and finds the names that are only added to
loops         turns a `repeat` around a choice into a `while`, and names each situation
simplifying   folds constants, unrolls each `for`, and hoists what rolls nothing
fusing        counts a pool that is read only once as a plain roll
dealing       replaces every other pool by a count for each class of `faces`. It calls on
              `pool_functions` and `rerolls`
loops         turns a `repeat` that only adds into a power, and a counter into a reward
deferring     adds up independent rolls as polynomials, and clamps endless ones by their `bounds`
scheduling    rolls each die as late as it can, and works out everything else as early
"""
