"""Builds the site in a scratch folder, from a checked copy of the tables, and moves it in."""

import base64
import hashlib
import json
import os
import shutil
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

import jinja2
import msgspec

from oddsbook.errors import InputError
from oddsbook.progress import Say, Track
from oddsbook.site import manual, runtime
from oddsbook.site.draft import DOCS, DOWNLOADS, PACKAGE, Context, Draft
from oddsbook.site.pages import BOOK, HOME, MANUAL, Page, book, menu
from oddsbook.stages.aside import aside
from oddsbook.store import database
from oddsbook.store.api import snapshot
from oddsbook.store.folder import scratch_in

WRITTEN = ".oddsbook-site.json"  # the list of the files that we wrote, to tell them from the user's
MANIFEST = "manifest.webmanifest"
PAPER = "#faf8f3"
ROWS_FOR_A_PROCESS = 100_000  # a smaller book is written sooner than a second process starts


def build_site(tables: Path, folder: Path, say: Say, track: Track) -> None:
    with database.open_tables(tables):  # a mistyped folder is refused before anything is made
        pass
    with scratch_in(folder, say) as root, database.plain_errors():
        draft = Draft(root, snapshot(tables, root / DOWNLOADS))
        shutil.copytree(PACKAGE / "site/static", root / draft.app, copy_function=shutil.copyfile)
        _write_pages(draft, _fetch(draft, say), track)
        _write_offline(draft)
        _install(root, folder)


def _fetch(draft: Draft, say: Say) -> Context:
    """Write what comes from a registry, and tell the templates what the site has."""
    fetched: dict[str, object] = {"engine": None, "has_search": True}
    try:
        fetched["engine"] = runtime.write_engine(draft)
    except runtime.FetchError as error:
        say(f"the site has no engine, so it answers only from the tables: {error}")
    try:
        runtime.write_search(draft.root / draft.app / "libraries")
    except runtime.FetchError as error:
        say(f"the site has no search: {error}")
        fetched["has_search"] = False
    return fetched


class _Templates(jinja2.Environment):
    def __init__(self, draft: Draft, fetched: Context) -> None:
        loader, strict = jinja2.PackageLoader("oddsbook.site"), jinja2.StrictUndefined
        super().__init__(
            loader=loader, autoescape=True, undefined=strict, trim_blocks=True, lstrip_blocks=True
        )
        groups = menu(draft.records)
        self.pages = [HOME, *(page for group in groups.values() for page in group)]
        self.globals |= {"app": draft.app, "menu": groups, "root": "", **fetched}
        self.globals |= {"stages": list(draft.records), "pages": self.pages}
        self.policies["json.dumps_kwargs"] = {}  # or a page's data would have its keys sorted
        self.filters["thousands"] = "{:,}".format
        self.tests["shown_in"] = lambda command, chapter: chapter.shows(command)

    def html(self, file: str, template: str, page: Page, context: Context) -> str:
        return self.get_template(template).render(context, page=page, root="../" * file.count("/"))


def _write_pages(draft: Draft, fetched: Context, track: Track) -> None:
    """The book's pages are half of the work, so a second core writes those."""
    templates, html = _Templates(draft, fetched), {}
    of_book = partial(_book_pages, draft, fetched)
    rows = sum(it.rows for it in draft.records["book"].tables) if BOOK in templates.pages else 0
    with aside(of_book) if rows > ROWS_FOR_A_PROCESS else nullcontext(of_book) as book_pages:
        for page in track(templates.pages, "pages"):
            html[page.file] = templates.html(page.file, page.file, page, page.prepare(draft))
        for it in manual.chapters():
            html[it.file] = templates.html(it.file, MANUAL.file, MANUAL, {"chapter": it})
        html |= book_pages() if rows else {}
    for file, text in html.items():
        draft.file(file).write_text(text, encoding="utf-8")
    for picture in DOCS.rglob("*.png"):
        shutil.copyfile(picture, draft.file(manual.published(picture)))


def _book_pages(draft: Draft, fetched: Context) -> dict[str, str]:
    html = _Templates(draft, fetched).html
    return {file: html(file, "mechanic.html", BOOK, it) for file, it in book.mechanics(draft)}


def _write_offline(draft: Draft) -> None:
    """Write the manifest and the service worker, which let the site be installed and work offline.

    This comes last, as it lists all that a browser is to keep: everything but the downloads.
    """
    look = {"type": "image/png", "purpose": "any maskable"}
    icons = [{"src": f"{draft.app}/icons/{n}.png", "sizes": f"{n}x{n}", **look} for n in (192, 512)]
    manifest = {
        "name": HOME.title,
        "description": HOME.summary,
        "start_url": "./",
        "display": "standalone",
        "background_color": PAPER,
        "theme_color": PAPER,
        "icons": icons,
    }
    (draft.root / MANIFEST).write_text(json.dumps(manifest, indent=2))
    names = sorted(_files_in(draft.root))
    pages = [name for name in names if name.endswith((".html", MANIFEST))]
    build = {
        "name": draft.app,
        "assets": [name for name in names if name.startswith((draft.app, runtime.FOLDER))],
        "pages": {name: _integrity(draft.root / name) for name in pages},
    }
    script = (PACKAGE / "site/service-worker.js").read_text(encoding="utf-8")
    text = f"const BUILD = {json.dumps(build)};\n\n{script}"
    (draft.root / "service-worker.js").write_text(text, encoding="utf-8")


def _integrity(path: Path) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(path.read_bytes()).digest()).decode()}"


def _install(draft: Path, folder: Path) -> None:
    fresh, ours = _files_in(draft), set[str]()
    with suppress(FileNotFoundError, msgspec.DecodeError):
        ours = msgspec.json.decode((folder / WRITTEN).read_bytes(), type=set[str])
    for path in (folder / name for name in sorted(fresh - ours)):
        if os.path.lexists(path):
            raise InputError(f"{path} is a file of your own: move it, or choose --site DIR")
    _list_as_ours(draft, folder, ours | fresh)  # first, so that no kill leaves a file unlisted
    for name in fresh:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(folder / name)
    for name in _files_in(folder) & ours - fresh:
        (folder / name).unlink()
        with suppress(OSError):  # it stops at the first folder that holds anything
            os.removedirs((folder / name).parent)
    _list_as_ours(draft, folder, fresh)


def _files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _list_as_ours(draft: Path, folder: Path, names: set[str]) -> None:
    (draft / WRITTEN).write_bytes(msgspec.json.encode(sorted(names)))
    (draft / WRITTEN).replace(folder / WRITTEN)
