"""The hash of a stage's code covers all that it imports, and no interface or other game."""

from pathlib import Path

import grimp

from oddsbook.stages import STAGES
from oddsbook.store import records

PACKAGE = records._PACKAGE


def test_a_stage_is_stale_only_by_the_code_that_it_can_use(monkeypatch):
    def hashes():
        records._hash.cache_clear()
        found = {(stage, records.code_hash(stage)) for stage in ("arcs", "bm-pairs", "dnd")}
        records._hash.cache_clear()
        return found

    def stale_after_editing(module):
        path, read = PACKAGE / module, Path.read_text
        assert path.is_file()
        with monkeypatch.context() as patch:
            patch.setattr(Path, "read_text", lambda it, **how: read(it, **how) + "#" * (it == path))
            return sorted(stage for stage, _ in hashes() - before)

    before = hashes()
    assert stale_after_editing("cli/tables.py") == stale_after_editing("site/build.py") == []
    assert stale_after_editing("arcs/dice.py") == ["arcs"]
    assert stale_after_editing("store/writer.py") == ["arcs", "bm-pairs", "dnd"]
    assert stale_after_editing("spreadsheet.py") == ["arcs", "bm-pairs", "dnd"]


def test_no_stage_imports_from_a_folder_that_its_hash_leaves_out():
    graph = grimp.build_graph("oddsbook", cache_dir=None)
    for module in graph.find_modules_directly_imported_by("oddsbook"):  # it only names the games
        graph.remove_import(importer="oddsbook", imported=module)
    for stage in STAGES:
        modules = graph.find_upstream_modules(f"oddsbook.stages.{stage.replace('-', '_')}")
        names = {it.split(".")[1] for it in modules - {"oddsbook"}}
        folders = {name for name in names if (PACKAGE / name).is_dir()}
        assert folders <= {*records._SHARED_CODE, records._GAMES.get(stage.split("-")[0])}, stage
