"""Battles in a row, by backward induction. One battle is simply a turn of one."""
