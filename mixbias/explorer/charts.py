"""The explorer's four charts, as marks at their coordinates. The page only draws them."""

from typing import Any

import numpy as np

from mixbias.arrays import Floats
from mixbias.explorer.view import View
from mixbias.plots import labels, shapes, style, traces

Span = tuple[float, float]


class Chart:
    """Axes, and marks of some `kinds`, which are drawn in that order."""

    def __init__(self, title: str, *kinds: str) -> None:
        self.marks: dict[str, Any] = {kind: [] for kind in kinds}
        self.shown: dict[str, Any] = {"title": title, "marks": self.marks}

    def axis(self, name: str, label: str, span: Span, ticks: str = "any") -> None:
        """Set the axis "x" or "y". `ticks` may also be "percent" or "whole"."""
        self.shown[name] = {"label": label, "span": span, "ticks": ticks}

    def line(self, x: Floats, y: Floats, colour: str, width: float, dash: str = "solid") -> None:
        self.marks["lines"].append({"x": x, "y": y, "colour": colour, "width": width, "dash": dash})

    def area(self, x: Floats, y: Floats, colour: str, alpha: float) -> None:
        self.marks["areas"].append({"x": x, "y": y, "colour": colour, "alpha": alpha})

    def dots(
        self, x: Floats, y: Floats, colour: str, marker: str = "circle", fill: str = ""
    ) -> None:
        look = {"colour": colour, "fill": fill or colour, "marker": marker}
        self.marks["dots"] += [{"x": a, "y": b, **look} for a, b in zip(x, y, strict=True)]


def charts(view: View, up_to: float) -> dict[str, dict[str, Any]]:
    """Every chart by name. The bias is shown for shares `up_to`."""
    drawn = {
        "bias": _bias(view, up_to),
        "polynomial": _polynomial(view),
        "profile": _profile(view),
        "pair": _pair(view),
    }
    return {name: chart.shown for name, chart in drawn.items()}


def key(view: View) -> list[tuple[str, str, str]]:
    """One legend for all four charts: each entry's sign, colour and name."""
    entries = [("━", style.INK, "Exact" if view.curve.exact else "Numerical")]
    if view.unrounded:
        entries.append(("╍", style.MUTED, "Before rounding"))
    entries += [("■", colour, name) for name, colour in traces.REGIONS.values()]
    entries += [("●", colour, name) for name, colour in shapes.ROLES]
    if found := view.simulation:
        entries.append(
            ("●", style.SIMULATED, f"Simulated: {found.level:.0%} of samples of {found.n:,}")
        )
    return entries


def _signed(title: str, label: str, trace: traces.Trace, span: Span) -> Chart:
    """A function of the contaminant's share, with its regions and crossings."""
    chart = Chart(title, "areas", "lines", "curve", "dots", "labels")
    chart.axis("x", labels.SHARE_LABEL, (-0.01 * trace.end, 1.01 * trace.end), "percent")
    chart.axis("y", label, span)
    chart.marks["curve"] = {"x": trace.shares, "y": trace.values}
    chart.line(np.array([0, trace.end]), np.zeros(2), style.MUTED, 1)
    for sign, shares, values in trace.regions():
        x, y = shares[np.isfinite(values)], values[np.isfinite(values)]
        if x.size:
            chart.area(np.pad(x, 1, mode="edge"), np.pad(y, 1), traces.REGIONS[sign][1], 0.3)
    for root in trace.crossings():
        chart.dots(np.array([root.share]), np.zeros(1), style.INK, fill="white")
        place = {"dx": 6 if root.right else -6, "dy": -6 if root.above else 6}
        label_at = {"x": root.share, "y": 0, "anchor": "_".join(root.anchor), **place}
        chart.marks["labels"].append({"text": root.label, **label_at})
    return chart


def _bias(view: View, up_to: float) -> Chart:
    trace = traces.bias_trace(view.curve, up_to)
    before = traces.bias_trace(view.unrounded, up_to) if view.unrounded else traces.EMPTY
    samples = traces.sample_marks(view.simulation) if view.simulation else np.empty((3, 0))
    span = traces.bias_limits(view.curve, trace.values, before.values, samples.ravel())
    chart = _signed(f"Bias of {view.curve.statistic}", "Mixture minus valid", trace, span)
    for start, end in view.curve.undefined:
        chart.area(np.repeat([start, end], 2), np.array([*span, *span[::-1]]), style.MUTED, 0.15)
    if view.unrounded:
        chart.line(before.shares, before.values, style.MUTED, 2, "dashed")
    if view.simulation:
        shares, (mean, low, high) = view.simulation.shares, samples
        kept = np.flatnonzero(np.isfinite(mean))
        chart.dots(shares[kept], mean[kept], style.SIMULATED)
        for run in np.split(kept, np.flatnonzero(np.diff(kept) > 1) + 1) if kept.size else ():
            x, y = np.append(shares[run], shares[run][::-1]), np.append(low[run], high[run][::-1])
            chart.area(x, y, style.SIMULATED, 0.18)
    return chart


def _polynomial(view: View) -> Chart:
    trace, title = traces.EMPTY, "This bias has no sign polynomial"
    if source := traces.polynomial_source(view.curve, view.unrounded):
        trace = traces.polynomial_trace(source)
        title = labels.polynomial_text(traces.coefficients_of(source))
        title += ", before rounding" if source is view.unrounded else ""
    return _signed(title, "Sign polynomial", trace, traces.limits(trace.values))


def _profile(view: View) -> Chart:
    chart, ends = Chart("Item by item", "lines", "dots"), []
    for role, population in enumerate((view.curve.valid, view.curve.contaminant)):
        colour, (places, mean, sd) = shapes.ROLES[role][1], shapes.profile(population, role)
        bars = np.column_stack([mean - sd, mean + sd, mean * np.nan]).ravel()
        chart.line(places.repeat(3), bars, colour, 1.5)
        chart.dots(places, mean, colour, ("circle", "square")[role])
        ends += [mean - sd, mean + sd]
    chart.axis("x", "Item", (0.4, view.curve.valid.items + 0.6), "whole")
    chart.axis("y", "Mean ± 1 SD", _around(np.ravel(ends)))
    return chart


def _pair(view: View) -> Chart:
    chart = Chart("Items 1 and 2", "areas", "circles", "lines")
    both = view.curve.valid, view.curve.contaminant
    pairs = [shapes.pair_shape(each.pair(0, 1)) for each in both]
    marks = [it for pair in pairs for it in (pair.points - 0.5, pair.points + 0.5, *pair.ellipses)]
    x, y = np.concatenate(marks).T
    chart.axis("x", "Item 1", _around(x), "whole")
    chart.axis("y", "Item 2", _around(y), "whole")
    sizes = shapes.diameters(pairs, side=min(np.ptp(x), np.ptp(y)) + 1)
    for pair, diameters, (_, colour), alpha in zip(
        pairs, sizes, shapes.ROLES, shapes.FILLS, strict=True
    ):
        for outline in pair.ellipses:
            chart.area(outline[:, 0], outline[:, 1], colour, 0.18)
            chart.line(outline[:, 0], outline[:, 1], colour, 1)
        chart.marks["circles"] += [
            {"x": a, "y": b, "radius": diameter / 2, "colour": colour, "alpha": alpha}
            for (a, b), diameter in zip(pair.points.tolist(), diameters.tolist(), strict=True)
        ]
    return chart


def _around(values: Floats) -> Span:
    margin = 0.04 * np.ptp(values) or 0.5
    return float(values.min() - margin), float(values.max() + margin)
