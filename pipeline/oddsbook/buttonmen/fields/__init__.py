"""Fields of attack: the values that some dice could capture from a lone regular die."""
