"""What detection found, and what it changed."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mixbias.plots import style
from mixbias.statistics import NAMED

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

    from mixbias.detect import PosteriorResult

LONGEST_LABEL = 44
NARROWEST_AXIS = 0.1  # so that a negligible bias looks it


def probabilities(result: PosteriorResult, *, ax: Axes | None = None) -> Axes:
    """A histogram of the probabilities of being random, split into kept and flagged rows."""
    ax = style.axes(ax, xlabel="Probability of being random", ylabel="Respondents", size=(6.4, 3))
    edges, bottom = np.linspace(0, 1, 21), np.zeros(20)
    kept = result.judged & ~result.flagged
    for rows, label, colour in (
        (kept, "kept", style.HONEST),
        (result.flagged, "flagged", style.RANDOM),
    ):
        counts = np.histogram(result.probability[rows], edges)[0]
        bars = ax.bar(edges[:-1] + 0.025, counts, 0.045, bottom, color=colour, label=label)
        bottom = bottom + counts
    ax.bar_label(bars, [f"{count:,.0f}" if count else "" for count in bottom], fontsize="x-small")
    ax.set(xlim=(0, 1), ylim=(0, 1.15 * max(bottom.max(), 1)))
    style.share_axis(ax)
    style.legend(ax)
    return ax


def corrections(statistics: DataFrame, *, ax: Axes | None = None) -> Axes:
    """Rows of an audit's `statistics`: observed, and corrected with the bias's interval."""
    kinds = dict.fromkeys(str(NAMED.get(kind, kind)) for kind in statistics["statistic"])
    ax = style.axes(ax, xlabel=", ".join(kinds), size=(6.4, 1.2 + 0.3 * len(statistics)))
    places, observed = np.arange(len(statistics)), statistics["observed"]
    left, right = (observed - statistics[end] for end in ("high", "low"))
    ax.hlines(places, left, right, color=style.HONEST, linewidth=2)
    for place in places[left.isna() & statistics["corrected"].notna()]:  # an unbounded interval
        ax.axhline(place, color=style.HONEST, linestyle=":")
    ax.plot(statistics["corrected"], places, "o", color=style.HONEST, label="corrected")
    ax.plot(observed, places, "D", color=style.RANDOM, markersize=5, label="observed")
    names = (
        " with ".join(filter(None, pair)) for pair in statistics[["scale", "other"]].to_numpy()
    )
    labels = [name if len(name) <= LONGEST_LABEL else f"{name[:LONGEST_LABEL]}…" for name in names]
    ax.set_yticks(places, labels, parse_math=False)
    low, high = ax.get_xlim()
    spare = max(0, NARROWEST_AXIS - (high - low)) / 2
    ax.set_xlim(low - spare, high + spare)
    ax.set_ylim(len(places) - 0.5, -0.5)
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, fontsize="small", frameon=False)
    return ax
