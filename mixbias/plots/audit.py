"""What detection found, and what it changed."""

from __future__ import annotations

from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from mixbias.plots import style
from mixbias.statistics import NAMED

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from mixbias.arrays import Floats
    from mixbias.detect import PosteriorResult

LINE = 46  # characters of a name on one line
LINE_HEIGHT = 0.17  # inches
NARROWEST_AXIS = 0.1  # so that a negligible bias looks it


def probabilities(result: PosteriorResult, *, ax: Axes | None = None) -> Axes:
    """A histogram of the probabilities of being careless, with kept and flagged rows apart.

    Counts are on a logarithmic axis, so that a few flagged rows show beside thousands of others.
    """
    ax = style.axes(ax, xlabel="Probability of being careless", ylabel="Respondents", size=(6.4, 3))
    edges = np.linspace(0, 1, 11)
    kept, flagged = (
        np.histogram(result.probability[rows], edges)[0]
        for rows in (result.judged & ~result.flagged, result.flagged)
    )
    shared = (kept > 0) & (flagged > 0)
    for counts, side, label, colour in (
        (kept, -1, "kept", style.HONEST),
        (flagged, 1, "flagged", style.RANDOM),
    ):
        centres, widths = edges[:-1] + 0.05 + 0.0225 * side * shared, 0.09 - 0.045 * shared
        bars = ax.bar(centres, counts, widths, color=colour, label=label)
        ax.bar_label(bars, [f"{count:,}" if count else "" for count in counts], fontsize="small")
    ax.set_yscale("symlog", linthresh=1, linscale=0.4)
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.set(xlim=(-0.02, 1.02), ylim=(0, 4 * max(kept.max(), flagged.max(), 1)))
    style.share_axis(ax)
    _legend_above(ax)
    return ax


def attention(result: PosteriorResult, *, ax: Axes | None = None) -> Axes:
    """The share of respondents who are still attentive at their first, second... answer."""
    ax = style.axes(ax, xlabel="Answers given", ylabel="Still attentive", size=(6.4, 3))
    shares = result.attentive
    ax.step(np.arange(1, len(shares) + 1), 100 * shares, where="post", color=style.HONEST)
    ax.set_ylim(max(0, 100 * np.nan_to_num(shares[-1]) - 5), 100.5)
    ax.yaxis.set_major_formatter("{x:g}%")
    return ax


def corrections(statistics: DataFrame, *, ax: Axes | None = None) -> Axes:
    """Rows of an audit's `statistics`: observed, and corrected with its 95% interval."""
    kinds = dict.fromkeys(str(NAMED.get(kind, kind)) for kind in statistics["statistic"])
    ax = style.axes(ax, xlabel=", ".join(kinds), size=(6.4, corrections_height(statistics)))
    names, places = _names(statistics), _places(statistics)
    ends = statistics["corrected_low"], statistics["corrected_high"]
    ax.hlines(places, *ends, color=style.HONEST, linewidth=2)
    ax.plot(statistics["observed"], places, "D", color=style.RANDOM, label="observed")
    label = "corrected, 95% interval"
    ax.plot(statistics["corrected"], places, "o", color=style.HONEST, markersize=5, label=label)
    # Names go above their lines, where long ones have room.
    where = ax.get_yaxis_transform()
    for name, place in zip(names, places, strict=True):
        ax.text(0, place - 0.4, name, transform=where, va="bottom", size="small", parse_math=False)
    low, high = ax.get_xlim()
    spare = max(0, NARROWEST_AXIS - (high - low)) / 2
    ax.set(xlim=(low - spare, high + spare), ylim=(places.max(initial=0) + 0.8, 0.2))
    ax.set_yticks(places, [])
    ax.tick_params(left=False)
    ax.spines["left"].set_visible(False)
    ax.grid(visible=False, axis="x")
    _legend_above(ax)
    return ax


def corrections_height(statistics: DataFrame) -> float:
    """The inches that `corrections` needs."""
    return 0.95 + LINE_HEIGHT * float(_places(statistics).max(initial=0))


def _places(statistics: DataFrame) -> Floats:
    """Each row's depth in lines of text."""
    return np.cumsum([name.count("\n") + 2.1 for name in _names(statistics)])


def _names(statistics: DataFrame) -> list[str]:
    pairs = statistics[["scale", "other"]].to_numpy()
    names = (" with ".join(filter(None, pair)) for pair in pairs)
    return [fill("".join(filter(str.isprintable, name)), LINE, max_lines=6) for name in names]


def _legend_above(ax: Axes) -> None:
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, fontsize="small", frameon=False)
