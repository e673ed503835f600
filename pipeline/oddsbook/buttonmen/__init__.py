"""Button Men: recipes, attacks, fields, initiative and endgames."""
