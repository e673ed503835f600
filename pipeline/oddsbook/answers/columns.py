"""A column, of a published table or of a command's answer."""

from dataclasses import dataclass
from enum import Enum


class Kind(Enum):
    """A column's type."""

    INTEGER = "integer"
    BIGINT = "bigint"  # an exact integer that a bound proves to fit
    DIGITS = "digits"  # an exact integer of any length, as a string
    DOUBLE = "double"
    TEXT = "text"
    BOOLEAN = "boolean"


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    meaning: str
    nullable: bool = False
