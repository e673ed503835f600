"""A user's file as text, however their editor or spreadsheet encoded it."""

from pathlib import Path

from oddsbook.errors import InputError

MAX_BYTES = 20_000_000


def read_text(path: Path) -> str:
    from bs4 import UnicodeDammit  # slow to import, and most builds read no file

    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    # A byte-order mark decides; then UTF-8, if it fits. A guess from the letters misreads names.
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not text: save it as CSV or plain text, in UTF-8")
    return text
