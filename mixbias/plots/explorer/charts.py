"""The explorer's four charts. A redraw sends only new numbers, and the browser does the rest."""

from __future__ import annotations

import numpy as np
from bokeh.models import (
    AdaptiveTicker,
    ColumnDataSource,
    DataRange1d,
    GridBox,
    HoverTool,
    NumeralTickFormatter,
    Span,
)
from bokeh.plotting import figure

from mixbias.bias import BiasCurve, Simulation
from mixbias.plots import shapes, style, traces
from mixbias.plots.explorer.view import View

FONT = "0.92em"
# Roughly the side of the smallest chart, in pixels.
SIDE = 190


class SignChart:
    """A function of the contaminant's share, with its regions and crossings."""

    def __init__(self) -> None:
        self.figure = chart = _chart(traces.SHARE_LABEL, "")
        chart.x_range.update(range_padding=0.02)
        chart.xaxis.formatter = NumeralTickFormatter(format="0%")
        chart.add_layout(Span(location=0, dimension="width", line_color=style.MUTED))
        self._line, self._roots = _source("x", "y"), _source("x", "text")
        self._regions = _source("xs", "ys", "colour")
        self._frame = _source("x", "y")
        chart.patches("xs", "ys", color="colour", alpha=0.3, line_width=0, source=self._regions)
        line = chart.line("x", "y", color=style.INK, line_width=3, source=self._line)
        chart.scatter("x", 0, size=9, fill_color="white", line_color=style.INK, source=self._roots)
        chart.text(
            "x",
            0,
            "text",
            y_offset=-6,
            anchor="bottom_center",
            text_font_size=FONT,
            background_fill_color="white",
            background_fill_alpha=0.7,
            source=self._roots,
        )
        # The view follows two unseen corners, so that it moves in the same paint as the curve.
        corners = chart.scatter("x", "y", size=0, source=self._frame)
        chart.x_range.update(renderers=[corners])
        chart.y_range.update(renderers=[corners], range_padding=0)
        tips = [("p", "@x{0.0%}"), ("value", "@y{0.0000}")]
        chart.add_tools(HoverTool(renderers=[line], tooltips=tips, mode="vline"))

    def show(self, trace: traces.Trace, limits: tuple[float, float]) -> None:
        regions = list(trace.regions())
        self._line.data = {"x": trace.shares, "y": trace.values}
        self._roots.data = {"x": [*trace.roots], "text": [*map(traces.share_text, trace.roots)]}
        self._regions.data = {
            "xs": [np.pad(shares, 1, mode="edge") for _, shares, _ in regions],
            "ys": [np.pad(values, 1) for _, _, values in regions],
            "colour": [traces.REGIONS[sign][1] for sign, _, _ in regions],
        }
        self._frame.data = {"x": [0, 1], "y": [*limits]}


class Charts:
    """The bias, its sign polynomial, every item's mean, and the first two items."""

    def __init__(self) -> None:
        self._bias, self._polynomial = SignChart(), SignChart()
        self._polynomial.figure.yaxis.axis_label = "Sign polynomial f(p)"
        bias, green = self._bias.figure, style.SIMULATED
        self._before, self._samples = _source("x", "y"), _source("x", "y", "low", "high")
        bias.line(
            "x", "y", color=style.MUTED, line_width=2, line_dash="dashed", source=self._before
        )
        bias.varea("x", "low", "high", color=green, alpha=0.18, source=self._samples)
        bias.scatter("x", "y", color=green, size=7, source=self._samples)
        profile, pair = _chart("Item", "Mean answer ± 1 SD"), _chart("Item 1", "Item 2")
        profile.title.text, pair.title.text = "The two populations", "Their first two items"
        for axis in (*profile.xaxis, *pair.axis):
            axis.ticker = AdaptiveTicker(min_interval=1, num_minor_ticks=0)
        self._means = [_source("x", "y", "low", "high") for _ in shapes.ROLES]
        self._cells = [_source("x", "y", "size") for _ in shapes.ROLES]
        self._ellipses = [_source("xs", "ys") for _ in shapes.ROLES]
        for role, (_, colour) in enumerate(shapes.ROLES):
            means, fill = self._means[role], shapes.FILLS[role]
            profile.segment(
                "x", "low", "x", "high", color=colour, alpha=0.5, line_width=3, source=means
            )
            profile.line("x", "y", color=colour, source=means)
            profile.scatter(
                "x", "y", marker=("circle", "square")[role], size=7, color=colour, source=means
            )
            pair.scatter(
                "x",
                "y",
                size="size",
                color=colour,
                fill_alpha=fill,
                line_width=1.5,
                source=self._cells[role],
            )
            pair.patches("xs", "ys", color=colour, fill_alpha=0.18, source=self._ellipses[role])
        for each in (pair.x_range, pair.y_range):
            each.update(range_padding=0.3)
        self.layout = GridBox(
            children=[(bias, 0, 0), (self._polynomial.figure, 0, 1), (profile, 1, 0), (pair, 1, 1)],
            rows=["minmax(0, 3fr)", "minmax(0, 2fr)"],
            cols=["minmax(0, 3fr)", "minmax(0, 2fr)"],
            sizing_mode="stretch_both",
        )

    def show(self, view: View) -> None:
        self._show_bias(view.curve, view.unrounded, view.simulation)
        self._show_polynomial(view.curve, view.unrounded)
        self._show_populations(view.curve)

    def _show_bias(
        self, curve: BiasCurve, unrounded: BiasCurve | None, simulation: Simulation | None
    ) -> None:
        trace = traces.bias_trace(curve)
        before = traces.bias_trace(unrounded) if unrounded else traces.NOTHING
        self._before.data = {"x": before.shares, "y": before.values}
        samples = [np.empty(0)] * 4
        if simulation:
            found = np.array([simulation.shares, simulation.mean, simulation.low, simulation.high])
            samples = [*found[:, np.isfinite(found).all(axis=0)]]
        self._samples.data = dict(zip(("x", "y", "low", "high"), samples, strict=True))
        limits = traces.view(trace.values, before.values, *samples[1:], floor=traces.LOWEST_BIAS)
        self._bias.show(trace, limits)
        self._bias.figure.title.text = f"Bias of {curve.statistic}"
        self._bias.figure.yaxis.axis_label = "Mixture minus valid"

    def _show_polynomial(self, curve: BiasCurve, unrounded: BiasCurve | None) -> None:
        source = traces.polynomial_source(curve, unrounded)
        trace = traces.polynomial_trace(source) if source else traces.NOTHING
        self._polynomial.show(trace, traces.view(trace.values))
        chart = self._polynomial.figure
        chart.title.text = (
            traces.polynomial_text(traces.coefficients_of(source))
            if source
            else "Only for alpha and Spearman without ties"
        )
        before = source is not None and source is unrounded
        chart.yaxis.axis_label = "f(p) before rounding" if before else "Sign polynomial f(p)"

    def _show_populations(self, curve: BiasCurve) -> None:
        both = curve.valid, curve.contaminant
        pairs = [shapes.pair_shape(each.pair(0, 1)) for each in both]
        for role, sizes in enumerate(shapes.diameters(pairs, side=SIDE)):
            places, mean, sd = shapes.profile(both[role], role)
            self._means[role].data = {"x": places, "y": mean, "low": mean - sd, "high": mean + sd}
            x, y = pairs[role].points.T.copy()
            self._cells[role].data = {"x": x, "y": y, "size": sizes}
            outlines = [outline.T.copy() for outline in pairs[role].ellipses]
            self._ellipses[role].data = {
                "xs": [x for x, _ in outlines],
                "ys": [y for _, y in outlines],
            }


def _source(*columns: str) -> ColumnDataSource:
    return ColumnDataSource({name: [] for name in columns})


def _chart(xlabel: str, ylabel: str) -> figure:
    chart = figure(
        title=" ",
        x_axis_label=xlabel,
        y_axis_label=ylabel,
        x_range=DataRange1d(),
        y_range=DataRange1d(),
        tools="",
        toolbar_location=None,
        sizing_mode="stretch_both",
        outline_line_color=None,
        min_border_right=16,
    )
    chart.title.update(text_font_size=FONT, text_color=style.INK)
    chart.grid.grid_line_color = style.GRID
    for axis in chart.axis:
        axis.update(
            axis_label_text_font_style="normal",
            axis_label_text_font_size=FONT,
            axis_label_text_color=style.INK,
            major_label_text_font_size="0.85em",
            axis_line_color=style.MUTED,
            major_tick_line_color=style.MUTED,
            major_tick_in=0,
            minor_tick_line_color=None,
        )
    return chart
