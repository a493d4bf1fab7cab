"""What the browser shows, sent a whole frame at a time.

Left alone, Bokeh sends a message for each property that changes, and lays the page out again
after most. Here a frame is one message, and the browser says when it has painted it.
"""

from collections.abc import Callable, Sequence
from importlib.resources import files

import msgspec
import numpy as np
from bokeh.document import Document
from bokeh.models import ColumnDataSource, CustomJS, Plot
from numpy.typing import ArrayLike


def asset(name: str) -> str:
    """The text of a file in the folder `assets`."""
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


class Screen:
    """Collects new data and text until `send`. Calls `on_idle` when all is painted."""

    def __init__(self, on_idle: Callable[[], None]) -> None:
        self._models: dict[str, dict[str, object]] = {}
        self._html: dict[str, str] = {}
        self._sent = 0
        self._outbox = ColumnDataSource(name="outbox")
        self._painted = ColumnDataSource(name="painted", tags=[0])
        self._painted.on_change("tags", lambda attr, old, new: None if self.busy else on_idle())

    @property
    def busy(self) -> bool:
        """Whether the browser has yet to paint the last frame."""
        return bool(self._painted.tags != [self._sent])

    def attach(self, document: Document, charts: Sequence[Plot]) -> None:
        """Start the browser's half when the page is ready."""
        document.add_root(self._outbox)
        document.add_root(self._painted)
        parts = {"outbox": self._outbox, "painted": self._painted, "charts": charts}
        document.js_on_event("document_ready", CustomJS(args=parts, code=asset("screen.js")))
        for chart in charts:
            for part in chart.references():
                part.syncable = False  # Or the browser reports back every range that it moves.

    def fill(self, source: ColumnDataSource, **columns: object) -> None:
        """Replace the data of a chart's source."""
        self._models[source.id] = {"data": columns}

    def limit(self, chart: Plot, *, x: tuple[float, float], y: tuple[float, float]) -> None:
        """Set what a chart takes in. Left to find that itself, it would paint twice."""
        for span, (start, end) in ((chart.x_range, x), (chart.y_range, y)):
            self._models[span.id] = {"start": start, "end": end}

    def write(self, place: str, html: str) -> None:
        """Replace the content of the element of the page whose id is `place`."""
        self._html[place] = html

    def send(self, download: dict[str, str] | None = None) -> None:
        """Show the frame, and have the browser click a link with the attributes in `download`."""
        self._sent += 1
        frame: dict[str, object] = {
            "number": self._sent,
            "models": self._models,
            "html": self._html,
        }
        frame["download"] = download
        self._outbox.tags = [msgspec.json.encode(frame, enc_hook=_plain).decode()]


def _plain(numbers: ArrayLike) -> object:
    return np.asarray(numbers).tolist()
