"""What the games share: exact chances, distributions, products of polynomials and the budget.

`rolls` reads and counts any roll, with `keeping`, `exploding` and `arithmetic` beneath it.
"""
