"""A server for looking at the site, which only this machine can reach."""

from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from oddsbook.errors import InputError


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # so that a rebuilt site shows at once
        super().end_headers()

    def handle(self) -> None:
        with suppress(ConnectionError):  # a cancelled download
            super().handle()


def preview(folder: Path, port: int) -> ThreadingHTTPServer:
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), partial(_QuietHandler, directory=folder))
    except OSError as error:
        raise InputError(f"port {port}: {error.strerror}; choose another with --port") from error
