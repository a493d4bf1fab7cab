"""Serving the explorer to this computer alone, for a browser tab or a notebook's frame."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from socket import socket
from threading import Thread

from bokeh.document import Document
from bokeh.server.server import BaseServer
from bokeh.server.tornado import BokehTornado
from tornado.httpserver import HTTPServer
from tornado.iostream import IOStream
from tornado.netutil import bind_sockets
from tornado.platform.asyncio import AsyncIOLoop

from mixbias.errors import InputError, checked_count
from mixbias.plots.explorer.page import Page
from mixbias.plots.explorer.presets import preset
from mixbias.plots.explorer.scenario import Scenario

LOOPBACK = "127.0.0.1"
HIGHEST_PORT = 65_535


@dataclass(frozen=True, repr=False)
class Explorer:
    """A running explorer. As the value of a notebook's cell, it shows itself."""

    url: str
    _loop: AsyncIOLoop
    _thread: Thread

    def wait(self) -> None:
        """Block until the explorer stops."""
        while self._thread.is_alive():
            self._thread.join(timeout=0.5)  # On Windows, Ctrl-C cannot end an unlimited wait.

    def stop(self) -> None:
        """Close the port. It also closes when Python exits."""
        if self._thread.is_alive():
            self._loop.add_callback(self._loop.stop)
            self.wait()

    def __repr__(self) -> str:
        return f"The explorer is at {self.url}"

    def _repr_html_(self) -> str:
        return (
            f'<iframe src="{self.url}" title="mixbias explorer" '
            'style="width: 100%; height: 660px; border: 0"></iframe>'
            f'<p><a href="{self.url}" target="_blank">Open in its own tab.</a> '
            "If the frame is empty, run this cell again.</p>"
        )


def explore(scenario: Scenario | str = "uniform", *, port: int = 0) -> Explorer:
    """Start the explorer in the background, at a scenario or the name of a preset.

    It listens on 127.0.0.1 only, at `port` or at a free one, and needs no internet. The browser
    must therefore run on the same computer as Python, or have that port forwarded.

    >>> explorer = explore("alpha-4")
    >>> explorer
    The explorer is at http://127.0.0.1:.../
    >>> explorer.stop()
    """
    start = scenario if isinstance(scenario, Scenario) else preset(scenario)
    port = checked_count(port, "port", least=0)
    if port > HIGHEST_PORT:
        raise InputError(f"`port` must be at most {HIGHEST_PORT}, not {port}.")
    try:
        sockets = bind_sockets(port, LOOPBACK)
    except OSError as error:
        raise InputError(f"Port {port} cannot be used ({error.strerror}). Try another.") from error
    # The server has a thread and a loop of its own, so that a busy notebook does not stall it.
    loop = AsyncIOLoop(make_current=False)
    thread = Thread(target=_serve, args=(start, sockets, loop), daemon=True)
    thread.start()
    return Explorer(f"http://{LOOPBACK}:{sockets[0].getsockname()[1]}/", loop, thread)


class _PromptServer(HTTPServer):
    """Bokeh sends a message in pieces, and by default TCP holds the later ones back for 40 ms."""

    def handle_stream(self, stream: IOStream, address: tuple[str, int]) -> None:
        stream.set_nodelay(True)
        # Tornado would restore the delay after the handshake's response.
        stream.set_nodelay = lambda value: None  # type: ignore[method-assign]
        super().handle_stream(stream, address)


def _serve(start: Scenario, sockets: list[socket], loop: AsyncIOLoop) -> None:
    asyncio.set_event_loop(loop.asyncio_loop)
    # Only pages from this server may talk to it.
    origins = [f"{host}:{sockets[0].getsockname()[1]}" for host in (LOOPBACK, "localhost")]

    def open_page(document: Document) -> None:
        Page(start, document)

    application = BokehTornado(open_page, extra_websocket_origins=origins)
    listener = _PromptServer(application)
    listener.add_sockets(sockets)
    server = BaseServer(loop, application, listener)
    server.start()
    loop.start()
    server.stop()
    loop.close(all_fds=True)
