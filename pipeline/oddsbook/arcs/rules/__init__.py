"""The rules of an Arcs battle, as plain values and functions on them. Nothing here counts odds."""
