"""Bias curves and their sign polynomials."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from mixbias.bias import BiasCurve, Simulation
from mixbias.errors import check_share
from mixbias.plots import labels, style, traces
from mixbias.plots.checks import check_kind

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def bias_curve(
    curve: BiasCurve | Simulation,
    *,
    unrounded: BiasCurve | None = None,
    polynomial: bool = False,
    up_to: float = 1,
    ax: Axes | None = None,
) -> Axes:
    """Draw the bias, T(mixture) - T(valid), against the contaminant's share p.

    Parameters
    ----------
    curve : BiasCurve or Simulation
        A simulation adds its mean biases as points, and the band that holds single samples. Both
        are left out at a share where more samples are undefined than the band leaves out.
    unrounded : BiasCurve, optional
        The curve of the same populations before rounding, to draw as a dashed line.
    polynomial : bool
        Whether to add the sign polynomial. It is rescaled, since only its sign has meaning.
    up_to : float
        The largest share shown.
    ax : Axes, optional
        Where to draw. By default, in a new pyplot figure.

    Returns
    -------
    Axes
    """
    check_kind(curve, BiasCurve | Simulation, "a bias curve or a simulation")
    if up_to != 1:
        check_share(up_to, "up_to")
    exact = curve.curve if isinstance(curve, Simulation) else curve
    ax = style.axes(ax, xlabel=labels.SHARE_LABEL, ylabel=f"Bias of {exact.statistic}")
    trace = traces.bias_trace(exact, up_to)
    method = "Exact" if exact.exact else "Numerical"
    _draw(ax, trace, label=method if unrounded is None else f"{method}, after rounding")
    for at, stretch in enumerate(exact.undefined):
        ax.axvspan(*stretch, color=style.GRID, label=None if at else "Undefined")
    if unrounded is not None:
        before = traces.bias_trace(unrounded, up_to)
        ax.plot(before.shares, before.values, "--", color=style.MUTED, label="Before rounding")
    if polynomial:
        signs = traces.polynomial_trace(exact)
        height = np.nanmax(abs(trace.values.clip(traces.lowest_bias(exact))))
        rescaled = signs.values * height / (abs(signs.values).max() or 1)
        ax.plot(signs.shares, rescaled, "-.", color=style.POLYNOMIAL, label="f(p), rescaled")
    if isinstance(curve, Simulation):
        _draw_simulation(ax, curve, up_to)
    ax.set_ylim(traces.bias_limits(exact, ax.dataLim.intervaly))
    style.legend(ax)
    return ax


def sign_polynomial(source: BiasCurve | Sequence[float], *, ax: Axes | None = None) -> Axes:
    """Draw the polynomial f(p) that has the sign of the bias, though not its size.

    Parameters
    ----------
    source : BiasCurve, (a, b) or (a, b, c)
        A curve with `coefficients`, or those of alpha's a p^2 + b p or of Spearman's
        a p^3 + b p^2 + c p.
    ax : Axes, optional
        Where to draw. By default, in a new pyplot figure.

    Returns
    -------
    Axes

    References
    ----------
    Camper, T. R. (2019). Essays on mixture models, Figures 2.1 and 3.1.
    """
    check_kind(source, BiasCurve | list | tuple | np.ndarray, "a bias curve or its coefficients")
    trace = traces.polynomial_trace(source)
    title = labels.polynomial_text(traces.coefficients_of(source))
    ax = style.axes(ax, xlabel=labels.SHARE_LABEL, ylabel="Sign polynomial f(p)", title=title)
    _draw(ax, trace)
    ax.set_ylim(traces.limits(ax.dataLim.intervaly))
    style.legend(ax)
    return ax


def _draw(ax: Axes, trace: traces.Trace, label: str | None = None) -> None:
    ax.axhline(0, color=style.MUTED, linewidth=0.8)
    named = set(ax.get_legend_handles_labels()[1])
    for sign, shares, values in trace.regions():
        name, colour = traces.REGIONS[sign]
        entry = None if name in named else name
        ax.fill_between(shares, values, color=colour, alpha=0.3, linewidth=0, label=entry)
        named.add(name)
    ax.plot(trace.shares, trace.values, color=style.INK, linewidth=2, label=label)
    for crossing in trace.crossings():
        root, text, right, above = crossing
        ax.plot(root, 0, "o", color=style.INK, markerfacecolor="white", zorder=4, clip_on=False)
        ax.annotate(
            text,
            (root, 0),
            xytext=(4 if right else -4, 4 if above else -4),
            textcoords="offset points",
            ha=crossing.anchor[1],
            va=crossing.anchor[0],
            fontsize="small",
        )
    ax.set_xlim(0, trace.end)
    style.share_axis(ax)


def _draw_simulation(ax: Axes, simulation: Simulation, up_to: float) -> None:
    colour, shares = style.SIMULATED, simulation.shares
    mean, low, high = np.where(shares <= up_to, traces.sample_marks(simulation), np.nan)
    band = f"{simulation.level * 100:g}% of samples of {simulation.n:,}"
    if simulation.biases.shape[1] > 1:
        ax.fill_between(shares, low, high, color=colour, alpha=0.18, linewidth=0, label=band)
    label = "; ".join(filter(None, ["Simulated", labels.undefined_samples(simulation)]))
    ax.plot(shares, mean, "o", color=colour, markersize=3.5, label=label)
