"""`oddsbook dnd`."""

import typer

app = typer.Typer(help="D&D ability scores.")
