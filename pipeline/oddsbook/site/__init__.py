"""The static site: downloads, calculators and charts, drawn from the built tables."""
