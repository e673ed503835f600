"""A user's file as text, however their editor or spreadsheet encoded it."""

from math import inf
from pathlib import Path
from typing import BinaryIO

from oddsbook.errors import InputError

MAX_BYTES = 20_000_000
# The first that fits is taken, since a guess from the letters misreads names such as Ωmega.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        return read_stream(file, str(path))


def read_stream(stream: BinaryIO, name: str) -> str:
    from charset_normalizer import from_bytes  # slow to import, and most builds read no file

    content = stream.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES // 10**6} MB")
    fits = from_bytes(content, cp_isolation=ENCODINGS, threshold=inf, preemptive_behaviour=False)
    decoded = min(fits, key=lambda fit: ENCODINGS.index(fit.encoding), default=None)
    if decoded is None or "\0" in str(decoded):
        raise InputError(f"{name} is not text: save it as CSV or plain text, in UTF-8")
    return str(decoded)
