"""Builds the site in a scratch folder, from a checked copy of the tables."""

import shutil
from decimal import ROUND_HALF_UP, Decimal
from importlib.resources import files
from pathlib import Path

import jinja2

from oddsbook import figures
from oddsbook.progress import Track
from oddsbook.site.draft import DOWNLOADS, Draft
from oddsbook.site.install import install
from oddsbook.site.pages import PAGES
from oddsbook.store import database
from oddsbook.store.folder import Say, scratch_in
from oddsbook.store.snapshot import snapshot


def build_site(tables: Path, folder: Path, say: Say, track: Track) -> None:
    with database.open_tables(tables):  # a mistyped folder is refused before anything is made
        pass
    with scratch_in(folder, say) as root, database.plain_errors():
        records = snapshot(tables, root / DOWNLOADS)
        with database.open_tables(root / DOWNLOADS) as connection:
            _write_pages(Draft(root, connection, records), track)
        static = Path(str(files("oddsbook.site") / "static"))
        shutil.copytree(static, root / "static", copy_function=shutil.copyfile)
        install(root, folder)


def _write_pages(draft: Draft, track: Track) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("oddsbook.site"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"thousands": "{:,}".format, "places": _places}
    templates.globals |= {"fraction": figures.fraction, "data_folder": draft.data_folder}
    pages = [page for page in PAGES if not page.stages or draft.records.keys() & page.stages]
    for page in track(pages, "pages"):
        html = templates.get_template(page.file).render(page.prepare(draft), page=page, pages=pages)
        (draft.root / page.file).write_text(html, encoding="utf-8")


def _places(number: float, places: int) -> Decimal:
    """A half rounds up, as it does in the scripts."""
    return Decimal(number).quantize(Decimal(10) ** -places, ROUND_HALF_UP)
