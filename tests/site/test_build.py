import gzip
import hashlib
import json
import re
import socket
import subprocess
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

import polars as pl
import pytest

from oddsbook.site.draft import DOCS
from oddsbook.site.manual import published
from oddsbook.site.pages import GROUPS
from oddsbook.store.database import catalog, connect, open_tables


@pytest.fixture
def small(run, tmp_path, no_runtime):
    """Builds the site of a folder that holds only the sums."""
    out = "--out", tmp_path / "tables"
    run("build", "sums", *out)
    return lambda *more: run("site", "--site", tmp_path / "site", *out, *more)


def checksums(folder):
    return {line[66:]: line[:64] for line in (folder / "SHA256SUMS").read_text().splitlines()}


def hashes(folder):
    files = [path for path in folder.iterdir() if path.name != "SHA256SUMS"]
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def test_downloads_list_every_view_and_macro(site, db):
    page = (site / "downloads.html").read_text()
    defined = db.execute(
        "select function_name from duckdb_functions() where not internal"
        " union select view_name from duckdb_views() where not internal"
    ).fetchall()
    assert {("arcs_odds",), ("bm_set_mixing",)} < set(defined)
    assert [name for (name,) in defined if f'id="{name}"' not in page] == []


def test_the_manual_is_published_and_every_link_of_the_site_leads_somewhere(site):
    assert all((site / published(path)).is_file() for path in DOCS.rglob("*.md"))
    broken, read = [], cache(Path.read_text)
    for page in site.rglob("*.html"):
        for link in set(re.findall(r'(?:href|src)="(?!https?:|\?)([^"]*)"', read(page))):
            _, _, name, _, anchor = urlsplit(link)
            target = page.parent / name if name else page
            if not target.is_file() or (anchor and f'id="{anchor}"' not in read(target)):
                broken.append((page.name, link))
    assert broken == []
    for page in site.rglob("*.html"):
        ids = re.findall(r' id="([^"]+)"', read(page))
        assert ("<a>" in read(page), len(set(ids))) == (False, len(ids)), page


def test_the_manual_names_its_example_files_and_leads_to_the_calculators(site):
    names = [
        (path, name)
        for path in DOCS.rglob("*.md")
        for name in re.findall(r'^```\w+ title="(.+)"', path.read_text(), re.MULTILINE)
    ]
    assert names
    for path, name in names:
        assert f"<figcaption>{name}</figcaption>" in (site / published(path)).read_text()
    chapters = "".join(page.read_text() for page in site.glob("manual/questions/*.html"))
    calculators = [page.file for pages in GROUPS.values() for page in pages if page.command]
    assert [file for file in calculators if f'href="../../{file}"' not in chapters] == []


def test_the_wheel_installs_and_answers_the_command_of_its_page(site, tmp_path):
    [wheel] = site.glob("downloads/*.whl")
    page = (site / "command.html").read_text()
    assert f"pip install {wheel.name}" in page
    install = "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", "--target"
    subprocess.run([sys.executable, *install, tmp_path, wheel], check=True, capture_output=True)
    [installed] = metadata.distributions(path=[str(tmp_path)])
    assert installed.requires == metadata.requires("oddsbook")
    assert (tmp_path / "oddsbook" / "docs" / "README.md").is_file()
    assert list(tmp_path.glob("oddsbook/sql/views/*.sql"))
    program, *arguments = re.search(r'id="first">(.+)</pre>', page)[1].split()
    command = [sys.executable, "-v", tmp_path / "bin" / program, *arguments]
    ran = subprocess.run(command, env={"PYTHONPATH": tmp_path}, capture_output=True, text=True)
    assert "30.54%" in ran.stdout
    assert str(tmp_path / "oddsbook" / "cli") in ran.stderr  # and not the copy under test


def test_downloads_match_their_checksums_and_descriptor(site, built):
    folder = site / "downloads"
    sums = checksums(folder)
    assert sums == hashes(folder)
    for resource in json.loads((folder / "datapackage.json").read_text())["resources"]:
        assert resource["hash"] == f"sha256:{sums[resource['path']]}"
    unpacked = gzip.decompress((folder / "bm_pair_pmf.csv.gz").read_bytes())
    assert unpacked == (built / "bm_pair_pmf.csv").read_bytes()


def test_the_database_on_offer_is_whole(site, db):
    with open_tables(site / "downloads") as offered:
        assert catalog(offered) == catalog(db)
        digest = "select sum(hash(t)) from arcs_outcomes as t"
        assert offered.execute(digest).fetchall() == db.execute(digest).fetchall()


def test_arcs_outcomes_come_pool_by_pool(site, db):
    pools = list(site.glob("pools/*.csv"))
    assert len(pools) == 343
    assert checksums(site / "pools") == hashes(site / "pools")
    lines = sum(path.read_bytes().count(b"\n") - 1 for path in pools)
    assert [(lines,)] == db.execute("select count(*) from arcs_outcomes").fetchall()
    rows = db.execute("from arcs_outcomes where (skirmish, assault, raid) = (1, 2, 3)").fetchall()
    assert pl.read_csv(site / "pools" / "1-2-3.csv").rows() == rows
    assert (site / "downloads.html").read_text().count("Too long for a spreadsheet") == 1


def test_a_site_shows_only_the_stages_built(small, tmp_path):
    assert small().exit_code == 0
    pages = {page.stem for page in tmp_path.glob("site/*.html")}
    assert pages == {"index", "downloads", "manual", "command"}
    assert "arcs" not in (tmp_path / "site" / "index.html").read_text()


def test_the_users_own_tables_are_not_published(small, tmp_path):
    with connect(tmp_path / "tables" / "oddsbook.duckdb", writable=True) as connection:
        connection.execute("create table secrets as select 'hunter2' as password")
    (tmp_path / "tables" / "secrets.csv").write_text("hunter2")
    assert small().exit_code == 0
    published = b"".join(p.read_bytes() for p in tmp_path.glob("site/**/*") if p.is_file())
    assert b"hunter2" not in published
    assert b"secrets" not in published


def test_rebuilding_removes_only_what_it_wrote(small, run, tmp_path):
    run("build", "arcs", "--max-per-die", 2, "--out", tmp_path / "tables")
    small()
    [old_rows] = tmp_path.glob("site/app/*")
    mine = [tmp_path / "site" / name for name in ("CNAME", "pools/mine.csv")]
    for path in mine:
        path.write_text("mine")
    run("build", "arcs", "--max-per-die", 1, "--out", tmp_path / "tables")
    small()
    assert [path.read_text() for path in mine] == ["mine", "mine"]
    assert len(list(tmp_path.glob("site/pools/?-?-?.csv"))) == 8
    assert not old_rows.exists()  # so a browser's cache cannot mix the two builds


def test_the_users_page_is_not_overwritten(small, tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "index.html").write_text("mine")
    assert "index.html is a file of your own" in small().stderr
    assert (tmp_path / "site" / "index.html").read_text() == "mine"


def test_the_users_files_behind_a_link_are_not_overwritten(small, tmp_path):
    for folder in ("site", "shared"):
        (tmp_path / folder).mkdir()
    (tmp_path / "shared" / "dice_sums.csv").write_text("mine")
    (tmp_path / "site" / "downloads").symlink_to(tmp_path / "shared")
    assert "dice_sums.csv is a file of your own" in small().stderr
    assert (tmp_path / "shared" / "dice_sums.csv").read_text() == "mine"


def test_damaged_tables_are_not_published(small, tmp_path):
    (tmp_path / "tables" / "dice_sums.csv").write_text("")
    assert "dice_sums.csv differs" in small().stderr
    assert not list(tmp_path.glob("site/[!.]*"))


def test_a_busy_port_gets_one_line(small):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in small("--serve", "--port", taken.getsockname()[1]).stderr


def test_a_missing_extra_says_how_to_install_it(small, monkeypatch):
    monkeypatch.delitem(sys.modules, "oddsbook.site.build", raising=False)
    monkeypatch.setitem(sys.modules, "jinja2", None)
    assert "`make site OUT=folder`, or `pip install '.[site]'`" in small().stderr
