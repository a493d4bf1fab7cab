"""What the posterior found: who is careless, and from which answer on."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.ticker import MaxNLocator

from mixbias.detect import PosteriorResult
from mixbias.plots import style
from mixbias.plots.checks import check_kind

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def probabilities(result: PosteriorResult, *, ax: Axes | None = None) -> Axes:
    """Draw a histogram of the probabilities of being careless, with kept and flagged rows apart.

    Counts are on a logarithmic axis, so that a few flagged rows show beside thousands of others.

    Parameters
    ----------
    result : PosteriorResult
        From `mixbias.detect.posterior`, or an audit's `detection`.
    ax : Axes, optional
        Where to draw. By default, in a new pyplot figure.

    Returns
    -------
    Axes
    """
    ax = _posterior_axes(result, ax, "Probability of being careless", "Respondents")
    edges = np.linspace(0, 1, 11)
    kept, flagged = (
        np.histogram(result.probability[rows], edges)[0]
        for rows in (result.judged & ~result.flagged, result.flagged)
    )
    # A bin with both kinds of row has two narrow bars, side by side.
    shared = (kept > 0) & (flagged > 0)
    widths = np.where(shared, 0.045, 0.09)
    for counts, side, label, colour in (
        (kept, -1, "kept", style.HONEST),
        (flagged, 1, "flagged", style.RANDOM),
    ):
        centres = edges[:-1] + 0.05 + np.where(shared, side * widths / 2, 0)
        bars = ax.bar(centres, counts, widths, color=colour, label=label)
        ax.bar_label(bars, [f"{count:,}" if count else "" for count in counts], fontsize="small")
    ax.set_yscale("symlog", linthresh=1, linscale=0.4)
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.set(xlim=(-0.02, 1.02), ylim=(0, 4 * np.max([kept, flagged], initial=1)))
    style.share_axis(ax)
    style.legend_above(ax)
    return ax


def attention(result: PosteriorResult, *, ax: Axes | None = None) -> Axes:
    """Draw the estimated share of respondents who are still attentive at each answer.

    It starts below 100% if some were never attentive. A step down shows where people gave up.

    Parameters
    ----------
    result : PosteriorResult
        From `mixbias.detect.posterior`, or an audit's `detection`.
    ax : Axes, optional
        Where to draw. By default, in a new pyplot figure.

    Returns
    -------
    Axes
    """
    ax = _posterior_axes(result, ax, "Answer, in the order given", "Still attentive")
    shares = result.attentive
    ax.step(np.arange(1, len(shares) + 1), 100 * shares, where="post", color=style.HONEST)
    ax.set_ylim(max(0, 100 * np.nan_to_num(shares[-1]) - 5), 100.5)
    ax.set_xlim(0.5, len(shares) + 0.5)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ax.yaxis.set_major_formatter("{x:g}%")
    return ax


def _posterior_axes(result: PosteriorResult, ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    check_kind(result, PosteriorResult, "the result of `detect.posterior`")
    title = None if result.conclusive else "This sample cannot tell"
    return style.axes(ax, xlabel=xlabel, ylabel=ylabel, title=title, size=(6.4, 3))
