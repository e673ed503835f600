"""Kills, full disks and other programs lose nothing."""

import errno
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import duckdb
import pytest

from oddsbook.arcs.dice import FACES, Face

ROOT = Path(__file__).parents[2]
NOTES = "create table notes as select 42"


@contextmanager
def client(tables, statement, *, read_only):
    """Another program, which holds the database open and is then killed."""
    script = (
        f"import duckdb, sys; c = duckdb.connect(sys.argv[1], read_only={read_only});"
        "c.execute(sys.argv[2]); print(flush=True); input()"
    )
    command = [sys.executable, "-c", script, tables.path / "oddsbook.duckdb", statement]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield
        process.kill()


def test_a_failed_check_publishes_nothing(tables, monkeypatch):
    before = tables.files()
    monkeypatch.setitem(FACES, "raid", (Face(intercepts=1), *FACES["raid"][:2]) * 2)
    outcome = tables.build_arcs(2)
    assert outcome.exit_code == 1
    assert "nothing was published" in outcome.stderr
    assert tables.files() == before


def at_rename(monkeypatch, number, happen):
    replace, renames = Path.replace, count()

    def replace_after_it(*paths):
        if next(renames) == number:
            happen()
        return replace(*paths)

    monkeypatch.setattr(Path, "replace", replace_after_it)


@pytest.mark.parametrize("number", [0, 5])
def test_ctrl_c_waits_for_the_last_rename(tables, monkeypatch, number):
    at_rename(monkeypatch, number, lambda: signal.raise_signal(signal.SIGINT))
    assert tables.build_arcs(2).exit_code == 130
    assert tables.is_whole()
    assert tables.sql("select count(*) from arcs_pools") == [(27,)]


@pytest.mark.parametrize(("number", "pools"), [(0, 8), (5, 27)])
def test_a_kill_among_the_renames_is_settled_without_counting(tables, monkeypatch, number, pools):
    script = (
        "import os, sys, pytest; from oddsbook.store.api import build;"
        "from tests.store.test_accidents import at_rename;"
        f"at_rename(pytest.MonkeyPatch(), {number}, lambda: os._exit(9));"
        "build(sys.argv[1], 'arcs', settings={'arcs': {'max_per_die': 2}})"
    )
    killed = subprocess.run([sys.executable, "-c", script, tables.path], cwd=ROOT)
    assert killed.returncode == 9
    tables.sql(NOTES)
    assert "up to date" in tables("build", "sums").stderr
    assert tables.is_whole()
    assert tables.sql("select count(*), (from notes) from arcs_pools") == [(pools, 42)]


def test_ctrl_c_in_a_long_query_is_no_error(tables):
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    outcome = tables("query", "select sum(hash(range)) from range(3_000_000_000)")
    assert (outcome.exit_code, outcome.stderr.strip()) == (130, "")


def test_a_writer_in_this_very_program_stops_a_build(tables):
    with duckdb.connect(tables.path / "oddsbook.duckdb"):
        assert "another program" in tables.build_arcs(2).stderr
    assert tables.is_whole()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_build_changes_nothing(tables, how):
    before = tables.files()
    with tables.start("build", "arcs", "--max-per-die=8") as build:
        while not list(tables.path.glob(".oddsbook-scratch/*.csv")) and build.poll() is None:
            time.sleep(0.01)
        build.send_signal(how)
        assert "Traceback" not in build.stderr.read()
    assert tables.files() == before
    tables("build", "sums")
    assert not (tables.path / ".oddsbook-scratch").exists()


@pytest.mark.parametrize("megabytes", [1, 30])
def test_a_full_disk_gets_one_line_and_changes_nothing(tables, megabytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (megabytes * 10**6,) * 2)

    before = tables.files()
    with tables.start("build", "arcs", "--defaults", preexec_fn=limit) as build:
        *_, line = lines = build.stderr.readlines()
    assert build.returncode == 2
    assert "too large" in line
    assert len(lines) <= 3  # after the settings that change, and perhaps the rows counted
    assert tables.files() == before


def test_two_builds_at_once_take_turns(tables):
    with (
        tables.start("build", "arcs", "--max-per-die=4") as first,
        tables.start("build", "bm-pairs", "--max-sides=8") as second,
    ):
        assert (first.wait(), second.wait()) == (0, 0)
    assert tables.is_whole()
    counts = "select (select count(*) from arcs_pools), (select max(sides) from bm_dice)"
    assert tables.sql(counts) == [(125, 8)]


def test_a_reader_does_not_stop_a_build(tables):
    with client(tables, "from arcs_pools", read_only=True):
        assert tables.build_arcs(2).exit_code == 0
    assert tables.is_whole()


def test_a_writer_stops_a_build_and_its_unsaved_log_is_kept(tables):
    with client(tables, NOTES, read_only=False):
        for command in (["build", "arcs"], ["clean"], ["verify"]):
            assert "another program" in tables(*command).stderr
    assert "oddsbook.duckdb.wal" in tables.files()
    assert tables.build_arcs(2).exit_code == 0
    assert tables.sql("from notes") == [(42,)]
    assert tables.is_whole()


def test_a_database_created_during_the_first_build_is_not_replaced(tables, monkeypatch):
    def meanwhile(*_):
        tables.sql("create or replace table notes as select 42")
        return iter(())

    tables("clean", "--all")
    monkeypatch.setattr("oddsbook.store.build.failed_checks", meanwhile)
    assert "build again" in tables.build_arcs(1).stderr
    assert tables.sql("from notes") == [(42,)]


def test_no_program_can_write_what_a_running_build_would_lose(tables, monkeypatch):
    script = "import duckdb, sys; duckdb.connect(sys.argv[1])"
    attempts = []

    def meanwhile(*_):
        command = [sys.executable, "-c", script, tables.path / "oddsbook.duckdb"]
        attempts.append(subprocess.run(command, capture_output=True, text=True).stderr)
        return iter(())

    monkeypatch.setattr("oddsbook.store.build.failed_checks", meanwhile)
    tables.build_arcs(2)
    assert "lock" in attempts[0]


def test_a_disk_that_fills_as_the_draft_opens_is_not_taken_for_damage(tables, monkeypatch):
    def full(path):
        raise duckdb.IOException(f"Could not write file: {os.strerror(errno.ENOSPC)}")

    before = tables.files()
    monkeypatch.setattr("oddsbook.store.database.create", full)
    assert os.strerror(errno.ENOSPC) in tables.build_arcs(2).stderr
    assert tables.files() == before
