"""Answers as Markdown, with GitHub's tables. Whatever text they hold is shown and never obeyed."""

import re
from collections.abc import Iterable, Iterator, Sequence

from oddsbook.answers.display import Block, Code, as_cell

_RULES = {"left": ":---", "right": "---:"}
# Only what could be read as markup is escaped, so that the source stays easy to read and edit.
# A < may open a tag, and an & an entity.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|<(?![\d\s=])|&(?=[\w#])")
_UNDERSCORE = re.compile(r"(?<![^\W_])_|_(?![^\W_])")  # inside a word, as in at_least, it is plain
# Links are found once escapes have been undone, so only a code span keeps these as text:
# an address or a domain, a mention, the number of an issue, and the name of an emoji.
_WORD = re.compile(r"[\w.+:/@#-]+")
_BECOMES_A_LINK = re.compile(r"@|://|www\.|\w\.[^\W\d_]{2}|#\d|:[\w+-]+:", re.IGNORECASE)
# The place for a backslash in a line that would open a heading, a quotation, a list or a rule.
_OPENS_A_BLOCK = re.compile(r"^(?=[#>=:]|[-+](?!\w))|^\d+(?=[.)](\s|$))")


def as_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(
        _paragraph(block)
        if isinstance(block, str)
        else "\n".join(table_lines(block.headings, block.cells, block.alignments))
        for block in blocks
    )


def table_lines(
    headings: Sequence[str], rows: Iterable[Iterable[object]], alignments: Sequence[str] = ()
) -> Iterator[str]:
    yield _row(headings)
    yield f"|{'|'.join([_RULES[side] for side in alignments] or ['---'] * len(headings))}|"
    yield from map(_row, rows)


def _row(cells: Iterable[object]) -> str:
    one_line_each = (" ".join(as_cell(cell).split()) for cell in cells)
    return f"| {' | '.join(map(_escaped, one_line_each))} |"


def _paragraph(text: str) -> str:
    if isinstance(text, Code):
        return "\n".join(f"    {line}" for line in text.splitlines())
    lines = (_escaped(line.strip()) for line in text.splitlines())
    return "  \n".join(_OPENS_A_BLOCK.sub(r"\g<0>\\", line, count=1) for line in lines)


def _escaped(text: str) -> str:
    def word(found: re.Match[str]) -> str:
        typed = found[0]
        return f"`{typed}`" if _BECOMES_A_LINK.search(typed) else _UNDERSCORE.sub(r"\\_", typed)

    return _WORD.sub(word, _MARKUP.sub(r"\\\g<0>", text))
