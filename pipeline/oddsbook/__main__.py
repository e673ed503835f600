"""Starts the `oddsbook` command."""

import gc
import sys

INTERRUPTED = 130


def main() -> None:
    # Most commands are over in a moment, of which looking for cycles in freshly imported
    # modules, and again on the way out, would take a fifth.
    gc.set_threshold(200_000)
    try:
        from oddsbook.cli import run

        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = INTERRUPTED
    gc.freeze()
    sys.exit(code)


if __name__ == "__main__":
    main()
