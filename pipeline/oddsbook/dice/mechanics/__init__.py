"""Counts a whole mechanic: names, conditions, pools, loops and choices.

- `counting` is the way in, and `results` is what it gives back.
- `lowering` turns the syntax tree into a `program` of `operators`, which `printing` writes out.
- `planning` runs the `passes`, which leave a quicker program with no pools in it.
- `forward` runs a block on a table of `states`, with the ways that `rolls` gives.
- `points` and `exploring` turn loops and choices into a graph.
- `endings` and `games` solve that graph with `chains/`, and `plays` tells the best options.
"""
