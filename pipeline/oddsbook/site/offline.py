"""The service worker and the manifest, which let the site work offline and be installed."""

import base64
import hashlib
import json
from pathlib import Path

from oddsbook.site import runtime
from oddsbook.site.draft import PACKAGE, Draft

MANIFEST = "manifest.webmanifest"
PAPER = "#faf8f3"


def write_offline(draft: Draft) -> None:
    """This comes last, as it lists all that a browser is to keep: everything but the downloads."""
    (draft.root / MANIFEST).write_text(json.dumps(_manifest(draft), indent=2))

    def name(path: Path) -> str:
        return path.relative_to(draft.root).as_posix()

    folders = draft.root / draft.app, draft.root / runtime.FOLDER
    pages = sorted([*draft.root.rglob("*.html"), draft.root / MANIFEST])
    build = {
        "name": draft.app,
        "assets": sorted(name(p) for folder in folders for p in folder.rglob("*") if p.is_file()),
        "pages": {name(path): _integrity(path) for path in pages},
    }
    script = (PACKAGE / "site" / "service-worker.js").read_text(encoding="utf-8")
    text = f"const BUILD = {json.dumps(build)};\n\n{script}"
    (draft.root / "service-worker.js").write_text(text, encoding="utf-8")


def _manifest(draft: Draft) -> dict[str, object]:
    return {
        "name": "oddsbook",
        "description": "Exact odds for tabletop dice.",
        "start_url": "./",
        "display": "standalone",
        "background_color": PAPER,
        "theme_color": PAPER,
        "icons": [
            {
                "src": f"{draft.app}/icons/{size}.png",
                "sizes": f"{size}x{size}",
                "type": "image/png",
                "purpose": "any maskable",
            }
            for size in (192, 512)
        ],
    }


def _integrity(path: Path) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(path.read_bytes()).digest()).decode()}"
