"""A user's file as text, however their editor or spreadsheet encoded it."""

from contextlib import suppress
from json import detect_encoding
from pathlib import Path

from oddsbook.errors import InputError

MAX_BYTES = 20_000_000


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    # The first bytes tell UTF-8, -16 and -32 apart. A guess from the letters misreads short names.
    unicode = detect_encoding(content)
    for encoding in (unicode, "cp1252") if unicode == "utf-8" else (unicode,):
        with suppress(UnicodeDecodeError):
            return content.decode(encoding)
    raise InputError(f"{path} is not text: save it as CSV or plain text, in UTF-8")
