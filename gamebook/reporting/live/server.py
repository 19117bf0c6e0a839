"""Serves one page, to this machine alone. The page asks for its own ETag, and reloads when that changes."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import Any

from gamebook.support.errors import GamebookError

_LOOPBACK = "127.0.0.1"


class PageServer(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, html: str) -> None:
        super().__init__((_LOOPBACK, 0), _Handler)
        port = self.server_address[1]
        self.url = f"http://{_LOOPBACK}:{port}/"
        # A site whose name has been pointed at this machine must not read the author's book.
        self.hosts = {f"{_LOOPBACK}:{port}", f"localhost:{port}"}
        self.show(html)

    def show(self, html: str) -> None:
        """The page is told its own version, since a newer one may be here before it first asks."""
        body = html.encode("utf-8", "replace")
        version = hashlib.sha256(body).hexdigest()[:32]
        self.page = body.replace(b"<html ", f'<html data-version="{version}" '.encode(), 1), f'"{version}"'
        self.is_building = False

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # a browser may hang up at any time
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    timeout = 30

    def do_HEAD(self) -> None:
        self._begin()

    def do_GET(self) -> None:
        self.wfile.write(self._begin())

    def _begin(self) -> bytes:
        """Sends the headers, and gives the body."""
        if self.headers.get("Host", "").lower() not in self.server.hosts:
            self.send_error(HTTPStatus.FORBIDDEN)
            return b""
        if self.path.partition("?")[0] != "/":
            self.send_error(HTTPStatus.NOT_FOUND)
            return b""
        body, tag = self.server.page
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("ETag", tag)
        if self.server.is_building:
            self.send_header("Gamebook-Building", "1")
        self.end_headers()
        return body

    def log_message(self, format: str, *args: Any) -> None:
        """A line for every poll would bury the author's errors."""


@contextmanager
def serving(html: str) -> Iterator[PageServer]:
    """On a free port, until the block ends."""
    try:
        server = PageServer(html)
    except OSError as error:
        raise GamebookError(f"cannot serve the page on {_LOOPBACK}: {error.strerror}") from None
    with server:
        Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
