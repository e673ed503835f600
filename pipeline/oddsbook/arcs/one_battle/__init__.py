"""Counts one battle's rolls and rerolls, given what each total of symbols is worth."""
