"""An audit's statistics, before and after their correction."""

from __future__ import annotations

from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
from pandas import DataFrame

from mixbias.errors import InputError
from mixbias.plots import style
from mixbias.plots.checks import check_kind
from mixbias.statistics import NAMED

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mixbias.arrays import Floats

COLUMNS = "statistic", "scale", "other", "observed", "corrected", "corrected_low", "corrected_high"
LINE = 46  # characters of a name on one line
LINE_HEIGHT = 0.17  # inches
NARROWEST_AXIS = 0.1  # so that a negligible bias looks it


def corrections(statistics: DataFrame, *, ax: Axes | None = None) -> Axes:
    """Draw statistics as observed, and as corrected with their 95% intervals.

    Parameters
    ----------
    statistics : DataFrame
        Some rows of an audit's `statistics`, or of its statistics.csv. They share one axis, so
        choose rows of a similar size, as in `audit.statistics.query("statistic == 'alpha'")`.
    ax : Axes, optional
        Where to draw. By default, in a new pyplot figure.

    Returns
    -------
    Axes
    """
    check_kind(statistics, DataFrame, "rows of an audit's `statistics`")
    if missing := [name for name in COLUMNS if name not in statistics]:
        raise InputError(f"Give rows of an audit's `statistics`. These lack {', '.join(missing)}.")
    kinds = _kinds(statistics)
    ax = style.axes(
        ax,
        xlabel=kinds[0] if len(set(kinds)) == 1 else "Value",
        size=(6.4, corrections_height(statistics)),
    )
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
    style.legend_above(ax)
    return ax


def corrections_height(statistics: DataFrame) -> float:
    """The inches that `corrections` needs."""
    return 0.95 + LINE_HEIGHT * float(_places(statistics).max(initial=0))


def _places(statistics: DataFrame) -> Floats:
    """Each row's depth in lines of text."""
    return np.cumsum([name.count("\n") + 2.1 for name in _names(statistics)])


def _kinds(statistics: DataFrame) -> list[str]:
    return [str(NAMED.get(kind, kind)) for kind in statistics["statistic"]]


def _names(statistics: DataFrame) -> list[str]:
    """Each row's scales, after its statistic if the axis cannot name that for all."""
    pairs = statistics[["scale", "other"]].fillna("").astype(str).to_numpy()
    names, kinds = [" with ".join(filter(None, pair)) for pair in pairs], _kinds(statistics)
    if len(set(kinds)) > 1:
        names = [f"{kind}: {name}" for kind, name in zip(kinds, names, strict=True)]
    return [fill("".join(filter(str.isprintable, name)), LINE, max_lines=6) for name in names]
