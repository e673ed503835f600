import io

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from oddsbook.errors import InputError
from oddsbook.inputs import text as reader


def read(content):
    return reader.read_stream(io.BytesIO(content), "file")


@settings(max_examples=300)
@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
@example("Ωmega", "utf-8")
@example("# coding: cp1252\nZoë", "utf-8")
@example("", "utf-8-sig")
def test_unicode_comes_back_as_it_was_saved(text, encoding):
    assert read(text.encode(encoding)) == text


@settings(max_examples=200)
@given(st.text("abc ,\n()éëñßÅ“”€"))
def test_windows_1252_comes_back_as_it_was_saved(text):
    assert read(f"Zoë,{text}".encode("cp1252")) == f"Zoë,{text}"


@pytest.mark.parametrize("content", [b"PK\3\4\0\0", b"\x81\x8d"])
def test_what_is_not_text_is_refused(content):
    with pytest.raises(InputError, match="not text"):
        read(content)


def test_the_limit_on_size_is_exact(monkeypatch):
    monkeypatch.setattr(reader, "MAX_BYTES", 5)
    assert read(b"12345") == "12345"
    with pytest.raises(InputError, match="limit"):
        read(b"123456")
