"""Starts the `oddsbook` command."""

import gc
import io
import os
import sys

INTERRUPTED = 130


def main() -> None:
    # Most commands are over in a moment, of which looking for cycles in freshly imported
    # modules, and again on the way out, would take a fifth.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # on matrices this small, threads only spin
    # Bars and names must print, and CSV is UTF-8, whatever the locale.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    else:
        sys.stdout = io.StringIO()  # it was closed
    try:
        from oddsbook.cli import run

        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = INTERRUPTED
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    main()
