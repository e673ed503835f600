import errno
import importlib.util
import sys

import pytest
from numba import config, int64
from numba.core.caching import IndexDataCacheFile

from oddsbook.buttonmen.decimal import compiling, kernels


@pytest.fixture
def compile_and_listen(tmp_path, caplog, monkeypatch):
    """Make a kernel of one small file as a new process would, and give what that says."""
    monkeypatch.setattr(config, "CACHE_DIR", "")
    (tmp_path / "small.py").write_text("def double(number):\n    return 2 * number\n")

    def compile_and_listen():
        spec = importlib.util.spec_from_file_location("small", tmp_path / "small.py")
        small = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "small", small)
        spec.loader.exec_module(small)
        caplog.clear()
        compiling._say_once.cache_clear()
        assert compiling.kernel(int64)(small.double)(4) == 8
        return caplog.text

    return compile_and_listen


def test_it_compiles_again_only_when_inlined_code_has_changed(compile_and_listen, monkeypatch):
    assert "Compiling" in compile_and_listen()
    assert compile_and_listen() == ""
    monkeypatch.setattr(compiling, "_INLINED_SOURCE", "a later release")
    assert "Compiling" in compile_and_listen()


def test_it_runs_with_nowhere_to_keep_the_result(compile_and_listen, monkeypatch, tmp_path):
    for blocked in "__pycache__", "numba":
        (tmp_path / blocked).write_text("a file, where the folder would be")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert "set NUMBA_CACHE_DIR" in compile_and_listen()


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("share", [0, 0.5])
def test_an_empty_or_cut_file_is_compiled_again(compile_and_listen, tmp_path, suffix, share):
    compile_and_listen()
    [file] = tmp_path.glob(f"__pycache__/*.{suffix}")
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    assert "Compiling" in compile_and_listen()
    assert compile_and_listen() == ""


def test_a_full_disk_does_not_cost_the_answer(compile_and_listen, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", fail)
    assert "set NUMBA_CACHE_DIR" in compile_and_listen()


def test_every_kernel_is_compiled_whichever_is_needed_first():
    for kernel in kernels.fill_tiles, kernels.weigh_tiles, kernels.average_trip:
        assert len(kernel.signatures) == 1
