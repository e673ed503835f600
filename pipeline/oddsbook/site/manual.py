"""The manual's Markdown as pages of the site."""

import os
import posixpath
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from oddsbook.site.draft import DOCS, Context, Draft

FRONT_PAGE = DOCS / "README.md"

_MARKDOWN = MarkdownIt("commonmark").enable("table")


@dataclass(frozen=True)
class Chapter:
    file: str
    title: str
    html: Markup


def front_page(draft: Draft) -> Context:
    return {"chapter": _chapter(FRONT_PAGE)}


def chapters() -> list[Chapter]:
    return [_chapter(path) for path in DOCS.rglob("*.md") if path != FRONT_PAGE]


def pictures() -> list[Path]:
    return list(DOCS.rglob("*.png"))


def published(path: Path) -> str:
    """Where a file of the manual is on the site."""
    if path == FRONT_PAGE:
        return "manual.html"
    return re.sub(r"\.md$", ".html", f"manual/{path.relative_to(DOCS).as_posix()}")


def _chapter(path: Path) -> Chapter:
    tokens = _MARKDOWN.parse(path.read_text(encoding="utf-8"))
    titles = []
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            titles.append("".join(child.content for child in inline.children or ()))
            opening.attrSet("id", _anchor(titles[-1]))
        for child in inline.children or ():
            for attribute in child.attrs.keys() & {"href", "src"}:
                _relink(child, attribute, path)
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    html = html.replace("<table>", '<div class="table"><div class="scroll" tabindex="0"><table>')
    html = html.replace("</table>", "</table></div></div>")
    return Chapter(published(path), titles[0], Markup(html))


def _anchor(heading: str) -> str:
    """As GitHub makes it, so that one link works in both places."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _relink(link: Token, attribute: str, page: Path) -> None:
    """Point a link at what is published. One to a source file, which is not, becomes text."""
    address = urlsplit(str(link.attrs[attribute]))
    if address.scheme or not address.path:
        return
    target = Path(os.path.normpath(page.parent / address.path))
    if target.is_relative_to(DOCS) and target.suffix in (".md", ".png"):
        path = posixpath.relpath(published(target), posixpath.dirname(published(page)) or ".")
        link.attrSet(attribute, address._replace(path=path).geturl())
    else:
        del link.attrs[attribute]
