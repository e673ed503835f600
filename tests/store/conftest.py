import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pytest


@dataclass
class Tables:
    """A small built folder that a test may damage."""

    path: Path
    run: object

    def __call__(self, *arguments):
        return self.run(*arguments, "--out", self.path)

    def build_arcs(self, max_per_die):
        return self("build", "arcs", "--max-per-die", max_per_die)

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "oddsbook", *arguments, "--out", self.path]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)

    def sql(self, statements):
        return self.answers([statements])[0]

    def answers(self, questions):
        with duckdb.connect(self.path / "oddsbook.duckdb") as connection:
            return [connection.execute(question).fetchall() for question in questions]

    def files(self):
        return {path.name: path.read_bytes() for path in self.path.iterdir() if path.is_file()}

    def is_whole(self):
        return self("verify").exit_code == 0


@pytest.fixture
def no_tables(run, tmp_path):
    return Tables(tmp_path / 'Jo\'s "dice" [1] *' / "hits=2", run)


@pytest.fixture
def released(no_tables):
    """Unpacks a folder that a release built, by the name of its directory here."""

    def unpack(name):
        archive = Path(__file__).with_name(name) / "tables.tar.xz"
        shutil.unpack_archive(archive, no_tables.path.parent, filter="data")
        no_tables.path.with_name("tables").rename(no_tables.path)
        return no_tables

    return unpack


@pytest.fixture(scope="session")
def small(made_once):
    config = "--config", Path(__file__).with_name("small.toml")
    return made_once("small", "build", "arcs", "sums", "--max-per-die=1", *config, "--out")


@pytest.fixture
def tables(no_tables, small):
    shutil.copytree(small, no_tables.path)
    return no_tables
