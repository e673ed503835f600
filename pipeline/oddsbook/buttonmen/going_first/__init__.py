"""Who goes first: the chances on the opening roll, and what focus and chance dice change."""
