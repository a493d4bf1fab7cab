"""Opening the explorer: in a notebook's cell, or in a browser's tab."""

import sys
from typing import Any

from mixbias.bias.scenario import Scenario
from mixbias.errors import InputError, checked_count
from mixbias.explorer.controls import state_of
from mixbias.explorer.page import page
from mixbias.explorer.server import Server

HIGHEST_PORT = 65_535


class Explorer:
    """An open explorer, from `explore`. As the value of a notebook's cell, it shows itself.

    Attributes
    ----------
    url : str
        The address for a browser's tab. In a notebook, no port is open until this is asked for.
    """

    def __init__(self, start: Scenario | str, port: int) -> None:
        self._start, self._port = state_of(start), port
        self._server: Server | None = None
        if port or not _in_notebook():
            self._serve()

    @property
    def url(self) -> str:
        """The address for a browser's tab. In a notebook, asking for it starts the server."""
        return self._serve().url

    def wait(self) -> None:
        """Block until the server stops."""
        while self._server and self._server.thread.is_alive():
            self._server.thread.join(0.5)  # On Windows, Ctrl-C cannot end an unlimited wait.

    def stop(self) -> None:
        """Close the port. It also closes when Python exits."""
        if self._server:
            self._server.shutdown()
            self._server.server_close()

    def _serve(self) -> Server:
        self._server = self._server or Server(page(self._start, "to-server.js"), self._port)
        return self._server

    def __repr__(self) -> str:
        if self._server is None:
            return "The explorer appears here when this cell runs. Its `.url` opens in a tab."
        return f"The explorer is at {self.url}"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        if not _in_notebook():
            return None
        from mixbias.explorer.widget import Widget

        widget = Widget(page(self._start, "to-notebook.js"))
        data, metadata = widget._repr_mimebundle_(**options) or ({}, {})
        return data | {"text/plain": repr(self)}, metadata


def explore(scenario: Scenario | str = "uniform", *, port: int = 0) -> Explorer:
    """Open the explorer. It needs no internet.

    Parameters
    ----------
    scenario : Scenario or str
        Where to start, or the name of a preset.
    port : int
        Outside a notebook, the page is served in the background on 127.0.0.1, at this port or at
        a free one. In a notebook it is a widget, and is served too only if a port is given.

    Returns
    -------
    Explorer
        With the page's `url`, and `wait` and `stop` for its server.

    Examples
    --------
    >>> explorer = explore("alpha-4")
    >>> explorer
    The explorer is at http://127.0.0.1:.../
    >>> explorer.stop()
    """
    port = checked_count(port, "port", least=0)
    if port > HIGHEST_PORT:
        raise InputError(f"`port` must be at most {HIGHEST_PORT}, not {port}.")
    return Explorer(scenario, port)


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
