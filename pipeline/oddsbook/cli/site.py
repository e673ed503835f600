"""`oddsbook site`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from oddsbook.cli.options import TABLES, OutOption, path_option
from oddsbook.cli.output import say
from oddsbook.errors import InputError
from oddsbook.progress import with_bar

SITE = Path("site")


def site(
    folder: Annotated[
        Path, path_option("--site", metavar="DIR", help="The folder to write the site to.")
    ] = SITE,
    serve: Annotated[
        bool, typer.Option("--serve", help="Then preview it, on this machine only.")
    ] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The preview's port; 0 for any.")
    ] = 8000,
    out: OutOption = TABLES,
) -> None:
    """Turn the built tables into a static site.

    oddsbook site --serve
    """
    try:
        from oddsbook.site.build import build_site
    except ModuleNotFoundError as error:
        advice = "in the source folder, run `pip install '.[site]'`"
        raise InputError(f"the site needs {error.name}: {advice}") from error
    from oddsbook.site.preview import preview

    with preview(folder, port) if serve else nullcontext() as server:  # a busy port fails at once
        build_site(out, folder, say, with_bar)
        say(f"the site is in {folder}")
        if server:
            say(f"serving http://127.0.0.1:{server.server_port}/ until Ctrl-C")
            server.serve_forever()
