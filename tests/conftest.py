import gc
import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

import pytest
from filelock import FileLock
from hypothesis import settings

from oddsbook import cli
from oddsbook.store.database import open_tables
from oddsbook.store.sql_files import sql_files

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# With so many libraries loaded, the garbage collector's usual pace takes a sixth of the time.
gc.set_threshold(200_000)


def pytest_collection_finish():
    gc.freeze()  # the modules and the tests last until the end, so it need not scan them again


@dataclass
class Outcome:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def rows(self):
        assert self.exit_code == 0, self.stderr
        return json.loads(self.stdout)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Finished matchups are kept in a folder of the tests' own, and not in the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ODDSBOOK_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def run():
    """The command line, in this process."""

    def run(*arguments):
        with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
            code = cli.run([str(argument) for argument in arguments])
        return Outcome(code, stdout.getvalue(), stderr.getvalue())

    return run


@pytest.fixture(scope="session")
def refused(run):
    """Runs a command that must be refused, and gives its one line."""

    def refused(*arguments):
        outcome = run(*arguments)
        assert (outcome.exit_code, outcome.stdout) == (2, "")
        [line] = outcome.stderr.splitlines()
        return line

    return refused


@pytest.fixture(scope="session")
def made_once(tmp_path_factory, worker_id):
    """Runs a command that ends in a folder, once for all workers. Tests must not change it."""
    base = tmp_path_factory.getbasetemp()
    root = base if worker_id == "master" else base.parent

    def made_once(name, *arguments):
        with FileLock(root / f"{name}.lock"):
            if not (root / name).exists():
                command = [sys.executable, "-m", "oddsbook", *arguments, root / name]
                subprocess.run(command, check=True)
        return root / name

    return made_once


@pytest.fixture(scope="session")
def built(made_once):
    """The folder of a default build."""
    return made_once("tables", "build", "--out")


@pytest.fixture(scope="session")
def db(built):
    with open_tables(built) as connection:
        yield connection


@pytest.fixture(scope="session")
def example(db):
    """The rows of a query in sql/examples."""
    queries = {file.name: file.text for file in sql_files("examples")}
    return lambda name: db.execute(queries[name]).fetchall()
