"""The cases over a plane of two parameters, or of two contaminants' shares."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.patches import Patch
from scipy.ndimage import distance_transform_edt

from mixbias.arrays import Bools, Floats
from mixbias.bias import CaseMap, ShareMap
from mixbias.bias.curve import REALISTIC
from mixbias.plots import labels, style
from mixbias.plots.checks import check_kind

if TYPE_CHECKING:
    from matplotlib.axes import Axes

HUES = {
    "+": style.INFLATING,
    "-": style.DEFLATING,
    "+-": "#F0E442",
    "-+": "#009E73",
    "+-+": "#CC79A7",
    "-+-": "#0072B2",
    "0": style.MUTED,
    "": "#DDDDDD",
}
# How far towards white each subcase is tinted.
TINTS = {"a": 0.05, "b": 0.45, "c": 0.62, "d": 0.8}
# A region is named in place when it is at least this share of the map thick.
ROOM_FOR_A_NAME = 0.02


def case_map(cases: CaseMap, *, ax: Axes | None = None) -> Axes:
    """Draw the cases over two parameters, with a hue for each pattern and a tint for each subcase.

    Parameters
    ----------
    cases : CaseMap
        From `mixbias.case_map`.
    ax : Axes, optional
        Where to draw. By default, in a new pyplot figure.

    Returns
    -------
    Axes
    """
    check_kind(cases, CaseMap, "the result of `mixbias.case_map`")
    ax = style.axes(ax, xlabel=cases.x_name, ylabel=cases.y_name, size=(7.6, 4.4))
    ax.grid(visible=False)
    across, up = np.argsort(cases.x), np.argsort(cases.y)
    x, y = np.asarray(cases.x)[across], np.asarray(cases.y)[up]
    names, patterns = cases.cases[np.ix_(up, across)], cases.patterns[np.ix_(up, across)]
    colours = np.ones((*names.shape, 3))
    entries = []
    for pattern, hue in HUES.items():
        meaning = labels.pattern_text(pattern) or "Impossible or undefined"
        for case in np.unique(names[patterns == pattern]):
            region = (patterns == pattern) & (names == case)
            tint = TINTS.get(case[-1:], 0.15)
            colours[region] = colour = np.multiply(to_rgb(hue), 1 - tint) + tint
            label = f"{case}: {meaning}" if case else meaning
            entries.append(Patch(facecolor=tuple(colour), label=label))
            if case:
                _name(ax, case, region, x, y)
    ax.pcolormesh(_edges(x), _edges(y), colours, rasterized=True)
    ax.legend(
        handles=entries, loc="upper left", bbox_to_anchor=(1, 1), fontsize="small", frameon=False
    )
    return ax


def share_map(
    found: ShareMap,
    *,
    names: tuple[str, str] = ("the first contaminant", "the second contaminant"),
    ax: Axes | None = None,
) -> Axes:
    """Draw the bias over the shares of two contaminants.

    The solid line is where the bias changes sign. Along a ray from the origin the two contaminants
    keep their ratio, so each ray has a case or pattern. Dotted rays show where that changes.

    Parameters
    ----------
    found : ShareMap
        From `mixbias.share_map`.
    names : (str, str)
        What to call the contaminants on the horizontal and the vertical axis.
    ax : Axes, optional
        Where to draw. By default, in a new pyplot figure.

    Returns
    -------
    Axes
    """
    check_kind(found, ShareMap, "the result of `mixbias.share_map`")
    ax = style.axes(ax, xlabel=f"Share of {names[0]}", ylabel=f"Share of {names[1]}", size=(6.4, 5))
    ax.grid(visible=False)
    totals, blends = np.linspace(0, 1, 101), found.blends
    bias = np.array([curve(totals) for curve in found.curves])
    edges = _edges(blends).clip(0, 1)
    corners = np.multiply.outer([1 - edges, edges], _edges(totals).clip(0, 1))
    # Colour is scaled to realistic shares, or a fall near 100% would wash out everything else.
    reach = np.nanmax(np.abs(bias[:, totals <= REALISTIC])) or 1
    colours = LinearSegmentedColormap.from_list("bias", [style.DEFLATING, "white", style.INFLATING])
    mesh = ax.pcolormesh(*corners, bias, cmap=colours, vmin=-reach, vmax=reach, rasterized=True)
    ax.figure.colorbar(mesh, ax=ax, extend="both", label=f"Bias of {found.curves[0].statistic}")
    for at in range(max(len(curve.roots) for curve in found.curves)):
        roots = np.array([it.roots[at] if at < len(it.roots) else np.nan for it in found.curves])
        ax.plot(roots * (1 - blends), roots * blends, color=style.INK, linewidth=1.5)
    wedges = [
        f"case {it.case}" if it.case else labels.pattern_text(it.pattern).replace(", ", ",\n")
        for it in found.curves
    ]
    start = 0
    for label, same in groupby(wedges):
        end = start + len(list(same))
        low, high = edges[start], edges[end]
        if start:
            ax.plot([0, 1 - low], [0, low], ":", color=style.MUTED, linewidth=1)
        middle = (low + high) / 2
        ax.annotate(
            label, (1 - middle, middle), (3, 3), textcoords="offset points", fontsize="small"
        )
        start = end
    ax.plot([0, 1], [1, 0], color=style.MUTED, linewidth=0.8)
    ax.set(xlim=(0, 1.19), ylim=(0, 1.06))
    style.share_axis(ax)
    ax.yaxis.set_major_formatter(style.percent)
    return ax


def _edges(centres: Floats) -> Floats:
    """Left to Matplotlib, the cells of a single row or column would have no width."""
    if len(centres) == 1:
        return np.array([centres[0] - 0.5, centres[0] + 0.5])
    padded = np.pad(centres, 1, mode="reflect", reflect_type="odd")
    return (padded[1:] + padded[:-1]) / 2


def _name(ax: Axes, case: str, region: Bools, x: Floats, y: Floats) -> None:
    """Write the case at the point deepest inside its region, so colour is not the only cue."""
    cell = 1 / np.array(region.shape)
    depth = np.asarray(distance_transform_edt(np.pad(region, 1), sampling=cell))[1:-1, 1:-1]
    row, column = np.unravel_index(depth.argmax(), depth.shape)
    if depth[row, column] >= ROOM_FOR_A_NAME:
        ax.text(x[column], y[row], case, ha="center", va="center", fontweight="bold")
