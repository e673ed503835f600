"""Dungeons & Dragons: dice expressions and ability-score methods."""
