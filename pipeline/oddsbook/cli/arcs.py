"""`oddsbook arcs`."""

import typer

app = typer.Typer(help="Arcs.")
