"""One open explorer: its controls, and what they redraw."""

from __future__ import annotations

from base64 import b64encode
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from html import escape
from threading import Timer

from bokeh.document import Document
from bokeh.layouts import column, row
from bokeh.models import Button, ColumnDataSource, CustomJS, Div, Toggle

from mixbias.errors import InputError
from mixbias.plots import shapes, style, traces
from mixbias.plots.explorer.charts import Charts
from mixbias.plots.explorer.choices import FIGURE_FORMATS
from mixbias.plots.explorer.controls import Controls
from mixbias.plots.explorer.looks import TEMPLATE, dress
from mixbias.plots.explorer.scenario import Scenario
from mixbias.plots.explorer.script import script
from mixbias.plots.explorer.view import View

# Moves that arrive within this wait share one redraw, so a fast drag builds up no queue.
REDRAW_MS = 5
# A simulation takes far longer than a redraw, and waits until the slider rests.
REST_SECONDS = 0.3
DOWNLOAD = """
const link = document.createElement("a")
link.download = cb_obj.data.name[0]
link.href = "data:application/octet-stream;base64," + cb_obj.data.content[0]
link.click()
"""


class Page:
    """Fills `document` with an explorer that starts at `scenario`."""

    def __init__(self, scenario: Scenario, document: Document) -> None:
        self._document, self._changes, self._waiting = document, 0, False
        self._view: View | None = None
        self._controls, self._charts = Controls(scenario, self._schedule), Charts()
        self._verdict = Div(css_classes=["verdict"], sizing_mode="stretch_width")
        self._key = Div(css_classes=["key"], sizing_mode="stretch_width")
        self._code = Div(css_classes=["code"], sizing_mode="stretch_width", visible=False)
        self._download = ColumnDataSource({"name": [], "content": [], "count": []})
        self._download.js_on_change("data", CustomJS(code=DOWNLOAD))
        self._savers = [Button(label=f"Save {kind.upper()}") for kind in FIGURE_FORMATS]
        for kind, button in zip(FIGURE_FORMATS, self._savers, strict=True):
            button.on_click(partial(self._save, kind))
        python = Toggle(label="Show Python")
        python.js_link("active", self._code, "visible")
        results = column(
            self._verdict,
            self._key,
            self._charts.layout,
            self._code,
            row(*self._savers, python, css_classes=["actions"]),
            sizing_mode="stretch_both",
            css_classes=["results"],
        )
        root = row(self._controls.layout, results, sizing_mode="stretch_both")
        self._redraw()
        dress(root)
        document.title, document.template = "mixbias explorer", TEMPLATE
        document.add_root(root)
        document.add_root(self._download)

    def _schedule(self) -> None:
        self._changes += 1
        if not self._waiting:
            self._waiting = True
            self._document.add_timeout_callback(self._redraw, REDRAW_MS)

    def _redraw(self) -> None:
        self._waiting = False
        scenario, n = self._controls.scenario, self._controls.sample_size
        try:
            view = View.of(scenario)
        except InputError as error:
            self._view = None
            self._explain(error)
            return
        self._show(view)
        self._code.text = f"<pre>{escape(script(scenario, n=n))}</pre>"
        if n is not None:
            timer = Timer(REST_SECONDS, self._simulate, (view, n, self._changes))
            timer.start()

    def _simulate(self, view: View, n: int, changes: int) -> None:
        """Runs in a thread, to keep the sliders live, and gives up once one of them moves."""

        def check(done: int = 0, total: int = 0) -> None:
            if changes != self._changes:
                raise CancelledError

        def show(simulated: View) -> None:
            if changes == self._changes:
                self._show(simulated)

        with suppress(CancelledError):
            check()
            self._document.add_next_tick_callback(partial(show, view.simulated(n, progress=check)))

    def _show(self, view: View) -> None:
        self._view = view
        self._charts.show(view)
        self._verdict.text, self._key.text = _verdict(view), _key(view)
        self._enable(True)

    def _explain(self, error: InputError) -> None:
        self._verdict.text = f'<div role="alert"><h1>No curve here</h1>{escape(str(error))}</div>'
        self._code.text = ""
        self._enable(False)

    def _enable(self, enabled: bool) -> None:
        """The last curve stays, faded, so that the page does not jump in the middle of a drag."""
        self._charts.layout.styles = {"opacity": "1" if enabled else "0.15"}
        for button in self._savers:
            button.disabled = not enabled

    def _save(self, kind: str) -> None:
        if self._view is not None:
            content = b64encode(self._view.picture(kind)).decode()
            # The count makes saving the same figure twice a change, which the browser then sees.
            count = sum(self._download.data["count"]) + 1
            name = f"mixbias.{kind}"
            self._download.data = {"name": [name], "content": [content], "count": [count]}


def _verdict(view: View) -> str:
    heading = f"<h1>{traces.verdict(view.curve)} <small>{view.rounding_note}</small></h1>"
    return f'<div role="status">{heading}{escape(view.curve.description)}</div>'


def _key(view: View) -> str:
    """One legend for all four charts."""
    entries = [("line", style.INK, "Exact")]
    if view.unrounded:
        entries.append(("dashes", style.MUTED, "Before rounding"))
    entries += [("area", colour, name) for name, colour in traces.REGIONS.values()]
    entries += [("dot", colour, name) for name, colour in shapes.ROLES]
    if view.simulation:
        entries.append(("dot", style.SIMULATED, f"Simulated, {view.simulation.level:.0%} band"))
    return " ".join(
        f'<span><i class="{mark}" style="color: {colour}"></i>{name}</span>'
        for mark, colour, name in entries
    )
