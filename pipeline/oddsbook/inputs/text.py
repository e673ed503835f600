"""A user's file as text, however their editor or spreadsheet encoded it."""

from pathlib import Path

from charset_normalizer import from_bytes

from oddsbook.errors import InputError

MAX_BYTES = 20_000_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    # Recipes are mostly punctuation, which the default threshold takes for garbled text.
    text = from_bytes(content, cp_isolation=ENCODINGS, threshold=10).best()
    if text is None:
        raise InputError(f"{path} is not text: save it as UTF-8")
    return str(text)
