"""The manual's Markdown as pages of the site."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from oddsbook.site.draft import DOCS, Context, Draft
from oddsbook.store.sql_files import SQL

FRONT_PAGE = DOCS / "README.md"
SQL_PAGES = "examples", "checks"  # the folders of SQL that the manual links to
SEARCH_WEIGHTS = {"questions": 1.5, "method": 0.5, "sql": 0.5}  # most who search are players

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_TABLE = re.compile(r"<table>(.*?</thead>)(.*?</table>)", re.DOTALL)


@dataclass
class Section:
    level: int
    title: str
    anchor: str
    text: str = ""


@dataclass(frozen=True)
class Chapter:
    file: str
    sections: list[Section]
    html: Markup  # all that follows its title

    @property
    def title(self) -> str:
        return self.sections[0].title

    def shows(self, command: str) -> bool:
        return any(re.search(rf"\$ oddsbook {command}\s", it.text) for it in self.sections)


def front_page(draft: Draft) -> Context:
    """Also writes what `static/search.js` searches: an entry for each section."""
    index = [
        {
            "title": " · ".join(dict.fromkeys([chapter.title, section.title])),
            "text": " ".join(section.text.split()),
            "href": f"{chapter.file}#{section.anchor}",
            "weight": SEARCH_WEIGHTS.get(chapter.file.split("/")[1], 1),
        }
        for chapter in chapters()
        for section in chapter.sections
    ]
    draft.write_data("manual", index)
    return {"chapter": _chapter(FRONT_PAGE, FRONT_PAGE.read_text(encoding="utf-8"))}


@cache
def chapters() -> list[Chapter]:
    paths = sorted(DOCS.rglob("*.md"))
    written = {path: path.read_text(encoding="utf-8") for path in paths if path != FRONT_PAGE}
    written |= {DOCS / "sql" / f"{name}.md": "\n".join(_sql_page(name)) for name in SQL_PAGES}
    return [_chapter(*page) for page in written.items()]


def published(path: Path) -> str:
    """Where a file of the manual is on the site."""
    if path == FRONT_PAGE:
        return "manual.html"
    return re.sub(r"\.md$", ".html", f"manual/{path.relative_to(DOCS).as_posix()}")


def _anchor(heading: str) -> str:
    """As GitHub makes it, so that one link works in both places."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _sql_page(folder: str) -> Iterator[str]:
    yield f"# SQL {folder}"
    for path in sorted((SQL / folder).iterdir()):
        yield f"## `{path.name}`\n````sql\n{path.read_text(encoding='utf-8')}````"


def _chapter(path: Path, markdown: str) -> Chapter:
    tokens = _MARKDOWN.parse(markdown)
    sections: list[Section] = []
    for before, token in pairwise(tokens):
        token.children = _relinked(token.children, path) if token.children else None
        words = "".join(it.content or " " * (not it.nesting) for it in token.children or ())
        if before.type == "heading_open":
            earlier = sum(_anchor(it.title) == _anchor(words) for it in sections)
            anchor = _anchor(words) + f"-{earlier}" * bool(earlier)
            sections.append(Section(int(before.tag[1]), words, anchor))
            before.attrSet("id", anchor)
        else:
            sections[-1].text += f" {words or token.content}"
    # The template writes the title, which is the first three tokens.
    html = _MARKDOWN.renderer.render([*map(_captioned, tokens[3:])], _MARKDOWN.options, {})
    return Chapter(published(path), sections, Markup(_TABLE.sub(_boxed, html)))


def _captioned(token: Token) -> Token:
    """A block with a title is a file that later examples use by that name."""
    if token.type != "fence" or not (title := re.search(r'title="(.+)"', token.info)):
        return token
    code = f"<figcaption>{escape(title[1])}</figcaption><pre>{escape(token.content)}</pre>"
    return Token("html_block", "", 0, content=f'<figure class="file">{code}</figure>')


def _boxed(table: re.Match[str]) -> str:
    """A table scrolls sideways on a phone, but one of meanings becomes a list there."""
    look = "meanings" if "<th>meaning</th>\n</tr>" in table[1] else ""
    box = f'<div class="table"><div class="scroll" tabindex="0"><table class="{look}">'
    return f"{box}{table[1]}{table[2]}</div></div>"


def _relinked(tokens: list[Token], page: Path) -> list[Token]:
    """Point each link at what is published. One to any other source file becomes its path."""
    linked, source = [], None
    for token in tokens:
        if source and token.type == "link_close":
            token, source = Token("text", "", 0, content=f" ({source} in the source)"), None
        for attribute in token.attrs.keys() & {"href", "src"}:
            address = urlsplit(str(token.attrs[attribute]))
            if address.scheme or not address.path:
                continue
            target = Path(os.path.normpath(page.parent / address.path))
            inside = target.relative_to(DOCS.parent).parts
            if inside[0] == "sql" and set(inside[1:2]) & set(SQL_PAGES):
                address = address._replace(fragment=_anchor("".join(inside[2:])))
                target = DOCS / "sql" / f"{inside[1]}.md"
            if target.is_relative_to(DOCS) and target.suffix in (".md", ".png"):
                here = posixpath.dirname(published(page)) or "."
                path = posixpath.relpath(published(target), here)
                token.attrSet(attribute, address._replace(path=path).geturl())
            else:
                token, source = Token("text", "", 0), "/".join(inside)
        linked.append(token)
    return linked
