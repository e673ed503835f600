"""What the games share: exact quotients and products of generating functions."""
