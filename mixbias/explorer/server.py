"""Serving the page to this computer alone. The server keeps nothing between two requests."""

from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Lock, Thread
from typing import Any

from mixbias.errors import InputError
from mixbias.explorer.showing import answer

LOOPBACK = "127.0.0.1"
MOST_BYTES = 2**26
# Neither z3 nor mpmath's precision may be shared between threads.
ONE_AT_A_TIME = Lock()


class Server(ThreadingHTTPServer):
    """Serves `page` from a thread of its own, at `port` or at a free one."""

    def __init__(self, page: str, port: int) -> None:
        try:
            super().__init__((LOOPBACK, port), Handler)
        except OSError as error:
            raise InputError(
                f"Port {port} cannot be used ({error.strerror}). Try another."
            ) from error
        self.page, self.url = page, f"http://{LOOPBACK}:{self.server_port}/"
        self.thread = Thread(target=self.serve_forever, args=(0.05,), daemon=True)
        self.thread.start()


class Handler(BaseHTTPRequestHandler):
    server: Server
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if self.path.partition("?")[0] == "/":
            self._send(self.server.page, "text/html")
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        host, length = self.headers.get("Host", ""), self.headers.get("Content-Length", "")
        # Only this server's own page may ask, and not another site that the browser has open.
        local = host.partition(":")[0] in (LOOPBACK, "localhost")
        if not local or self.headers.get("Origin", f"http://{host}") != f"http://{host}":
            self.send_error(HTTPStatus.FORBIDDEN)
        elif not length.isdecimal() or int(length) > MOST_BYTES:
            self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        else:
            state = self.rfile.read(int(length))
            with ONE_AT_A_TIME:
                shown = answer(state)
            self._send(shown, "application/json")

    def _send(self, text: str, kind: str) -> None:
        body = text.encode()
        with suppress(ConnectionError):  # The tab was closed or reloaded.
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        """A drag makes hundreds of requests."""
