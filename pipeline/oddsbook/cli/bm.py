"""`oddsbook bm`."""

import typer

from oddsbook.cli.bm_solve import solve

app = typer.Typer(help="Button Men.")
app.command()(solve)
