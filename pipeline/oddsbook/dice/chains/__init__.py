"""Markov chains and games on graphs: things that depend on each other, some of them in cycles.

`graph` is the data, and `components` the order in which to solve it. `fractions` finds each node's
value under best play exactly, with `linear`, and `decimals` within a proven bound. `absorbing` and
`rewards` find the whole distribution of where a chain ends. None of it knows anything of dice.
"""
