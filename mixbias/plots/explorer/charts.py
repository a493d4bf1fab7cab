"""The explorer's four charts. A redraw sends only new numbers, and the browser does the rest."""

import numpy as np
from bokeh.core.properties import field
from bokeh.models import (
    AdaptiveTicker,
    ColumnDataSource,
    HoverTool,
    NumeralTickFormatter,
    Range1d,
)
from bokeh.plotting import figure

from mixbias.arrays import Floats
from mixbias.plots import shapes, style, traces
from mixbias.plots.explorer.screen import Screen
from mixbias.plots.explorer.view import View


class SignChart:
    """A function of the contaminant's share, with its regions and crossings."""

    def __init__(self, name: str, ylabel: str) -> None:
        self._line = _source("x", "y")
        self._regions, self._roots = (
            _source("xs", "ys", "colour"),
            _source("x", "text", "anchor", "dx", "dy"),
        )
        self.chart = chart = _chart(name, traces.SHARE_LABEL, ylabel)
        chart.xaxis.formatter = NumeralTickFormatter(format="0%")
        chart.hspan(0, line_color=style.MUTED)
        chart.patches("xs", "ys", color="colour", alpha=0.3, line_width=0, source=self._regions)
        line = chart.line("x", "y", color=style.INK, line_width=3, source=self._line)
        chart.scatter("x", 0, size=9, fill_color="white", line_color=style.INK, source=self._roots)
        chart.text(
            "x", 0, "text", anchor=field("anchor"), x_offset="dx", y_offset="dy", source=self._roots
        )
        tips = [("p", "@x{0.0%}"), (name, "@y{0.0000}")]
        chart.add_tools(HoverTool(renderers=[line], tooltips=tips, mode="vline"))

    def _show(self, screen: Screen, trace: traces.Trace, limits: tuple[float, float]) -> None:
        regions, crossings = list(trace.regions()), trace.crossings()
        screen.fill(self._line, x=trace.shares, y=trace.values)
        screen.limit(self.chart, x=(-0.01, 1.01), y=limits)
        screen.fill(
            self._regions,
            xs=[np.pad(shares, 1, mode="edge") for _, shares, _ in regions],
            ys=[np.pad(values, 1) for _, _, values in regions],
            colour=[traces.REGIONS[sign][1] for sign, _, _ in regions],
        )
        screen.fill(
            self._roots,
            x=[each.share for each in crossings],
            text=[each.label for each in crossings],
            anchor=["_".join(each.anchor) for each in crossings],
            dx=[6 if each.right else -6 for each in crossings],
            dy=[-6 if each.above else 6 for each in crossings],
        )


class BiasChart(SignChart):
    def __init__(self) -> None:
        super().__init__("bias", "Mixture minus valid")
        self._before, self._samples = _source("x", "y"), _source("x", "y", "low", "high")
        chart, green = self.chart, style.SIMULATED
        chart.line(
            "x", "y", color=style.MUTED, line_width=2, line_dash="dashed", source=self._before
        )
        chart.varea("x", "low", "high", color=green, alpha=0.18, source=self._samples)
        chart.scatter("x", "y", color=green, size=7, source=self._samples)

    def show(self, screen: Screen, view: View) -> None:
        trace = traces.bias_trace(view.curve)
        before = traces.bias_trace(view.unrounded) if view.unrounded else traces.NOTHING
        samples = np.empty((4, 0))
        if found := view.simulation:
            samples = np.array([found.shares, found.mean, found.low, found.high])
        shares, mean, low, high = samples[:, np.isfinite(samples).all(axis=0)]
        screen.fill(self._before, x=before.shares, y=before.values)
        screen.fill(self._samples, x=shares, y=mean, low=low, high=high)
        limits = traces.bias_view(view.curve, trace.values, before.values, low, high)
        self._show(screen, trace, limits)
        screen.write("bias-title", f"Bias of {view.curve.statistic}")


class PolynomialChart(SignChart):
    def __init__(self) -> None:
        super().__init__("polynomial", "Sign polynomial f(p)")

    def show(self, screen: Screen, view: View) -> None:
        source = traces.polynomial_source(view.curve, view.unrounded)
        trace, title = traces.NOTHING, "The thesis has no polynomial for this"
        if source:
            trace = traces.polynomial_trace(source)
            title = traces.polynomial_text(traces.coefficients_of(source))
            title += " (unrounded)" if source is view.unrounded else ""
        self._show(screen, trace, traces.view(trace.values))
        screen.write("polynomial-title", title)


class ProfileChart:
    """Every item's mean and spread."""

    def __init__(self) -> None:
        self.chart = chart = _chart("profile", "Item", "Mean ± 1 SD")
        chart.xaxis.ticker = AdaptiveTicker(min_interval=1)
        self._sources = [_source("x", "y", "low", "high") for _ in shapes.ROLES]
        markers = ("circle", "square")
        for (_, colour), marker, source in zip(shapes.ROLES, markers, self._sources, strict=True):
            chart.segment(
                "x", "low", "x", "high", color=colour, alpha=0.5, line_width=3, source=source
            )
            chart.line("x", "y", color=colour, source=source)
            chart.scatter("x", "y", marker=marker, size=7, color=colour, source=source)

    def show(self, screen: Screen, view: View) -> None:
        ends = []
        for role, population in enumerate((view.curve.valid, view.curve.contaminant)):
            places, mean, sd = shapes.profile(population, role)
            screen.fill(self._sources[role], x=places, y=mean, low=mean - sd, high=mean + sd)
            ends += [mean - sd, mean + sd]
        screen.limit(self.chart, x=(0.4, view.curve.valid.items + 0.6), y=_around(np.ravel(ends)))


class PairChart:
    """The joint distribution of the first two items."""

    def __init__(self) -> None:
        self.chart = chart = _chart("pair", "Item 1", "Item 2")
        chart.axis.ticker = AdaptiveTicker(min_interval=1)
        self._cells = [_source("x", "y", "radius") for _ in shapes.ROLES]
        self._ellipses = [_source("xs", "ys") for _ in shapes.ROLES]
        for role, (_, colour) in enumerate(shapes.ROLES):
            chart.circle(
                "x",
                "y",
                "radius",
                radius_dimension="min",
                color=colour,
                fill_alpha=shapes.FILLS[role],
                line_width=1.5,
                source=self._cells[role],
            )
            chart.patches("xs", "ys", color=colour, fill_alpha=0.18, source=self._ellipses[role])

    def show(self, screen: Screen, view: View) -> None:
        both = view.curve.valid, view.curve.contaminant
        pairs = [shapes.pair_shape(each.pair(0, 1)) for each in both]
        for role, sizes in enumerate(shapes.diameters(pairs, side=(view.scenario.points or 0) + 1)):
            points, outlines = (
                pairs[role].points,
                np.reshape(pairs[role].ellipses, (-1, shapes.CORNERS, 2)),
            )
            screen.fill(self._cells[role], x=points[:, 0], y=points[:, 1], radius=sizes / 2)
            screen.fill(self._ellipses[role], xs=outlines[..., 0], ys=outlines[..., 1])
        marks = [
            part
            for pair in pairs
            for part in (pair.points - 0.5, pair.points + 0.5, *pair.ellipses)
        ]
        x, y = np.concatenate(marks).T
        screen.limit(self.chart, x=_around(x), y=_around(y))


def _around(values: Floats) -> tuple[float, float]:
    margin = 0.04 * np.ptp(values) or 0.5
    return float(values.min() - margin), float(values.max() + margin)


def _source(*columns: str) -> ColumnDataSource:
    return ColumnDataSource({name: [] for name in columns})


def _chart(name: str, xlabel: str, ylabel: str) -> figure:
    chart = figure(
        name=name,
        x_axis_label=xlabel,
        y_axis_label=ylabel,
        x_range=Range1d(),
        y_range=Range1d(),
        tools="",
        toolbar_location=None,
        sizing_mode="stretch_both",
        outline_line_color=None,
    )
    chart.grid.grid_line_color = style.GRID
    for axis in chart.axis:
        axis.update(
            axis_label_text_font_style="normal",
            axis_line_color=style.MUTED,
            major_tick_line_color=style.MUTED,
            major_tick_in=0,
            minor_tick_line_color=None,
        )
    return chart
