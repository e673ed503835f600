"""The engine that a browser runs (Pyodide, numpy and the games), and the search library.

npm and pip fetch the packages, from whichever registries the user has set. Each is kept in the
user's cache, and is checked against its pinned hash whenever it is used.
"""

import hashlib
import os
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from oddsbook.site.draft import PACKAGE, Draft

PARTS = ("answers", "arcs", "buttonmen", "dice", "dnd", "site/calculators")  # of the engine
PYODIDE_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
FETCH_SECONDS = 300


class FetchError(Exception):
    """A package could not be had. The message says which, and why."""


@dataclass(frozen=True)
class Pin:
    file: str
    sha256: str
    client: str
    command: tuple[str, ...]  # puts the file in the current folder

    def matches(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


def _from_npm(name: str, version: str, sha256: str) -> Pin:
    command = "npm", "pack", f"{name}@{version}", "--fetch-retries=0", "--fetch-timeout=60000"
    return Pin(f"{name}-{version}.tgz", sha256, "npm", command)


PYODIDE = _from_npm(
    "pyodide", "314.0.8", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
)
MINISEARCH = _from_npm(
    "minisearch", "7.2.0", "cb3b8126a3ea65d6b387787294f0792b0ea4a40b70f8f37688066a5638e0218a"
)
STEMMER = _from_npm(
    "stemmer", "2.0.1", "e94a3698cc7c6efcd2a9f29e94868c64c03416e86a1eea355bb3e5b059608900"
)
NUMPY = Pin(
    "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    "pip",
    (
        *(sys.executable, "-m", "pip", "download", "numpy==2.6.0", "--no-deps", "--retries=1"),
        *("--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"),
    ),
)
# Named for its content, so that a browser keeps it from one build of the site to the next.
FOLDER = f"runtime/{PYODIDE.sha256[:6]}{NUMPY.sha256[:6]}"


def write_engine(draft: Draft) -> dict[str, object]:
    """Write the engine's files, and give what `static/worker.js` needs in order to load them."""
    pyodide, numpy = fetched(PYODIDE), fetched(NUMPY)
    folder, games = draft.root / FOLDER, draft.file(f"{draft.app}/oddsbook.zip")
    _unpack(pyodide, {name: folder / name for name in PYODIDE_FILES})
    with zipfile.ZipFile(numpy) as wheel, zipfile.ZipFile(folder / "numpy.zip", "w") as slim:
        for entry in wheel.infolist():
            if _is_needed(entry.filename):
                slim.writestr(entry, wheel.read(entry))
    named = {path.relative_to(PACKAGE.parent).as_posix(): path for path in sources()}
    write_zip(games, {name: path.read_bytes() for name, path in named.items()})
    # Scripts are imported rather than fetched, so the progress bar cannot count them.
    sizes = (path.stat().st_size for path in (*folder.iterdir(), games) if path.suffix != ".mjs")
    return {"runtime": FOLDER, "bytes": sum(sizes)}


def sources() -> list[Path]:
    parts = (path for part in PARTS for path in (PACKAGE / part).rglob("*.py"))
    book = PACKAGE.glob("book/*.toml")
    return sorted([*PACKAGE.glob("*.py"), *book, PACKAGE / "site" / "__init__.py", *parts])


def write_zip(path: Path, contents: Mapping[str, bytes]) -> None:
    """With no dates, so that the same contents give the same file."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in contents.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def write_search(folder: Path) -> None:
    """The modules that `static/search.js` imports, each with its licence."""
    for name, pin, module, licence in (
        ("minisearch", MINISEARCH, "dist/es/index.js", "LICENSE.txt"),
        ("stemmer", STEMMER, "index.js", "license"),
    ):
        _unpack(fetched(pin), {module: folder / f"{name}.js", licence: folder / f"{name}.txt"})


def _unpack(package: Path, places: Mapping[str, Path]) -> None:
    with tarfile.open(package) as archive:
        for member in archive:
            place = places.get(member.name.removeprefix("package/"))
            if place and (file := archive.extractfile(member)):
                place.parent.mkdir(parents=True, exist_ok=True)
                place.write_bytes(file.read())


def _is_needed(name: str) -> bool:
    """Nearly half of numpy's wheel is tests, type stubs and tools for compiling."""
    is_code = name.endswith((".py", ".so")) and not {"tests", "f2py"} & set(name.split("/"))
    return is_code or ".dist-info/" in name  # which holds its licences


def fetched(pin: Pin) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "oddsbook"
    if pin.matches(cache / pin.file):
        return cache / pin.file
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as folder:
            subprocess.run(
                pin.command,
                cwd=folder,
                env=os.environ | {"PIP_CONSTRAINT": ""},  # that would pin this machine's numpy
                capture_output=True,
                timeout=FETCH_SECONDS,
                check=True,
            )
            if not pin.matches(Path(folder, pin.file)):
                raise FetchError(f"the {pin.file} that {pin.client} fetched has the wrong hash")
            return Path(folder, pin.file).replace(cache / pin.file)
    except subprocess.SubprocessError as error:
        raise FetchError(f"{pin.client} could not fetch {pin.file} into {cache}") from error
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}"
        raise FetchError(f"{pin.client} is needed to fetch {pin.file} ({cause})") from error
