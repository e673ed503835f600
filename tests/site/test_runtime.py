"""Fetching the runtime, with a script in the place of the registry's client."""

import hashlib
import sys

import pytest

from oddsbook.site.runtime import FetchError, Pin, fetched

pytestmark = pytest.mark.usefixtures("no_runtime")

WRITE = "open('package.tgz', 'w').write({!r})"


def pin(script):
    right = hashlib.sha256(b"right").hexdigest()
    return Pin("package.tgz", right, "the client", (sys.executable, "-c", script))


def test_a_package_is_fetched_once():
    assert fetched(pin(WRITE.format("right"))).read_text() == "right"
    assert fetched(pin("exit(1)")).read_text() == "right"


def test_a_package_with_another_hash_is_neither_used_nor_kept(tmp_path):
    with pytest.raises(FetchError, match="wrong hash"):
        fetched(pin(WRITE.format("wrong")))
    assert list(tmp_path.glob("cache/oddsbook/*")) == []


def test_a_damaged_copy_in_the_cache_is_fetched_again():
    fetched(pin(WRITE.format("right"))).write_text("rotten")
    assert fetched(pin(WRITE.format("right"))).read_text() == "right"


def test_a_client_that_fails_is_named():
    with pytest.raises(FetchError, match=r"the client could not fetch package\.tgz"):
        fetched(pin("exit(1)"))
