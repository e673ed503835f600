"""Builds the site in a scratch folder, from a checked copy of the tables."""

import shutil
from pathlib import Path

import jinja2

from oddsbook.progress import Say, Track
from oddsbook.site import manual
from oddsbook.site.draft import DOWNLOADS, PACKAGE, Context, Draft, Page
from oddsbook.site.engine import write_engine
from oddsbook.site.install import install
from oddsbook.site.offline import write_offline
from oddsbook.site.pages import BOOK, HOME, MANUAL, book, menu
from oddsbook.site.runtime import FetchError, write_search
from oddsbook.store import database
from oddsbook.store.api import snapshot
from oddsbook.store.folder import scratch_in


def build_site(tables: Path, folder: Path, say: Say, track: Track) -> None:
    with database.open_tables(tables):  # a mistyped folder is refused before anything is made
        pass
    with scratch_in(folder, say) as root, database.plain_errors():
        records = snapshot(tables, root / DOWNLOADS)
        with database.open_tables(root / DOWNLOADS) as connection:
            draft = Draft(root, connection, records)
            static = PACKAGE / "site" / "static"
            shutil.copytree(static, root / draft.app, copy_function=shutil.copyfile)
            fetched = {"engine": _engine(draft, say), "has_search": _search(draft, say)}
            _write_pages(draft, fetched, track)
            write_offline(draft)
        install(root, folder)


def _engine(draft: Draft, say: Say) -> dict[str, object] | None:
    try:
        return write_engine(draft)
    except FetchError as error:
        say(f"the site has no engine, so it answers only from the tables: {error}")
        return None


def _search(draft: Draft, say: Say) -> bool:
    try:
        write_search(draft.root / draft.app / "libraries")
    except FetchError as error:
        say(f"the site has no search: {error}")
        return False
    return True


def _write_pages(draft: Draft, fetched: Context, track: Track) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("oddsbook.site"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    groups = menu(draft.records)
    templates.policies["json.dumps_kwargs"] = {}  # or a page's data would have its keys sorted
    templates.filters["thousands"] = "{:,}".format
    templates.globals |= {"app": draft.app, "menu": groups, "root": "", **fetched}
    pages = [HOME, *(page for group in groups.values() for page in group)]
    templates.globals |= {"stages": list(draft.records), "pages": pages}
    templates.tests["shown_in"] = lambda command, chapter: chapter.shows(command)

    def write(file: str, template: str, page: Page, context: Context) -> None:
        root = "../" * file.count("/")
        html = templates.get_template(template).render(context, page=page, root=root)
        draft.file(file).write_text(html, encoding="utf-8")

    for page in track(pages, "pages"):
        write(page.file, page.file, page, page.prepare(draft))
    for file, context in book.mechanics(draft) if BOOK in pages else ():
        write(file, "mechanic.html", BOOK, context)
    for chapter in manual.chapters():
        write(chapter.file, MANUAL.file, MANUAL, {"chapter": chapter})
    for picture in manual.pictures():
        shutil.copyfile(picture, draft.file(manual.published(picture)))
