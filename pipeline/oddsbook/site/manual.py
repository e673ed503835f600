"""The manual's Markdown as pages of the site."""

import os
import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from oddsbook.site.draft import DOCS, Context, Draft

PARTS = {"questions": "Questions", "reference": "Reference", "method": "How it works"}

_MARKDOWN = MarkdownIt("commonmark").enable("table")


@dataclass(frozen=True)
class Chapter:
    file: str
    part: str
    title: str
    html: Markup


def contents(draft: Draft) -> Context:
    return {
        "contents": {
            part: [chapter for chapter in chapters() if chapter.part == part]
            for part in PARTS.values()
        }
    }


@cache
def chapters() -> list[Chapter]:
    return [_chapter(path) for path in sorted(DOCS.rglob("*.md"))]


def pictures() -> list[Path]:
    return sorted(DOCS.rglob("*.png"))


def published(path: Path) -> str:
    return re.sub(r"\.md$", ".html", f"manual/{path.relative_to(DOCS).as_posix()}")


def _chapter(path: Path) -> Chapter:
    tokens = _MARKDOWN.parse(path.read_text(encoding="utf-8"))
    titles = []
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            titles.append("".join(child.content for child in inline.children or ()))
            opening.attrSet("id", _anchor(titles[-1]))
        for child in inline.children or ():
            if child.type == "link_open":
                _relink(child, path.parent)
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    part = PARTS.get(path.parent.name, PARTS["method"])  # such as the page on speed
    return Chapter(published(path), part, titles[0], Markup(html))


def _anchor(heading: str) -> str:
    """As GitHub makes it, so that one link works in both places."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _relink(link: Token, folder: Path) -> None:
    """A link to a page leads to its HTML. One to a source file, which is not here, is text."""
    address = urlsplit(str(link.attrs["href"]))
    if address.scheme or not address.path:
        return
    target = Path(os.path.normpath(folder / address.path))
    if target.is_relative_to(DOCS) and target.suffix == ".md":
        link.attrSet("href", address._replace(path=f"{address.path[:-3]}.html").geturl())
    else:
        del link.attrs["href"]
