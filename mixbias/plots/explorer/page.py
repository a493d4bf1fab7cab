"""One open explorer: its controls, and what they redraw."""

from __future__ import annotations

from base64 import b64encode
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from html import escape
from threading import Timer

from bokeh.core.templates import get_env
from bokeh.document import Document
from bokeh.layouts import row
from bokeh.models.widgets import Button

from mixbias.errors import InputError
from mixbias.plots import shapes, style, traces
from mixbias.plots.explorer.charts import BiasChart, PairChart, PolynomialChart, ProfileChart
from mixbias.plots.explorer.choices import FIGURE_FORMATS
from mixbias.plots.explorer.controls import Controls, dressed
from mixbias.plots.explorer.scenario import Scenario
from mixbias.plots.explorer.screen import Screen, asset
from mixbias.plots.explorer.view import View

# A simulation takes far longer than a redraw, and waits until the slider rests.
REST_SECONDS = 0.3


class Page:
    """Fills `document` with an explorer that starts at `scenario`."""

    def __init__(self, scenario: Scenario, document: Document) -> None:
        self._document = document
        self._view: View | None = None
        self._drawn: tuple[Scenario, int | None] | None = None
        self._screen, self._controls = Screen(self._redraw), Controls(scenario, self._redraw)
        self._charts = BiasChart(), PolynomialChart(), ProfileChart(), PairChart()
        savers = row(name="savers")
        for kind in FIGURE_FORMATS:
            button = dressed(Button(label=f"Save {kind.upper()}"))
            button.on_click(partial(self._save, kind))
            savers.children.append(button)
        charts = [each.chart for each in self._charts]
        for root in (self._controls.layout, savers, *charts):
            document.add_root(root)
        document.title = "mixbias explorer"
        document.template = get_env().from_string(asset("page.html"))
        self._screen.attach(document, charts)
        self._redraw()

    @property
    def _wanted(self) -> tuple[Scenario, int | None]:
        return self._controls.scenario, self._controls.sample_size

    def _redraw(self) -> None:
        """Moves made while the browser paints share the next frame, so a drag builds no queue."""
        if self._screen.busy or self._drawn == self._wanted:
            return
        self._drawn = scenario, n = self._wanted
        try:
            view = View.of(scenario)
        except InputError as error:
            self._view = None
            self._screen.write("verdict", _explanation(error))
            self._screen.send()
            return
        self._screen.write("code", escape(view.python(n)))
        self._show(view)
        if n is not None:
            Timer(REST_SECONDS, self._simulate, (view, n)).start()

    def _show(self, view: View) -> None:
        self._view = view
        for chart in self._charts:
            chart.show(self._screen, view)
        self._screen.write("verdict", _verdict(view))
        self._screen.write("key", _key(view))
        self._screen.send()

    def _simulate(self, view: View, n: int) -> None:
        """Runs in a thread, to keep the sliders live, and gives up once one of them moves."""

        def check(done: int = 0, total: int = 0) -> None:
            if self._view is not view:
                raise CancelledError

        def show(simulated: View) -> None:
            if self._view is view:
                self._show(simulated)

        with suppress(CancelledError):
            check()
            self._document.add_next_tick_callback(partial(show, view.simulated(n, progress=check)))

    def _save(self, kind: str) -> None:
        if self._view is not None:
            content = b64encode(self._view.picture(kind)).decode()
            href = f"data:application/octet-stream;base64,{content}"
            self._screen.send({"download": f"mixbias.{kind}", "href": href})


def _explanation(error: InputError) -> str:
    return f'<div role="alert"><h1>No curve here</h1>{escape(str(error))}</div>'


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
