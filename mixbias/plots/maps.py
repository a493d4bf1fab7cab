"""The cases over a plane of two parameters."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch
from scipy.ndimage import distance_transform_edt

from mixbias.arrays import Bools, Floats
from mixbias.plots import style, traces

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mixbias.bias import CaseMap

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
    """Draw the result of `mixbias.case_map`: a hue for each pattern, a tint for each subcase."""
    ax = style.axes(ax, xlabel=cases.x_name, ylabel=cases.y_name, size=(7.6, 4.4))
    ax.grid(visible=False)
    across, up = np.argsort(cases.x), np.argsort(cases.y)
    x, y = np.asarray(cases.x)[across], np.asarray(cases.y)[up]
    names, patterns = cases.cases[np.ix_(up, across)], cases.patterns[np.ix_(up, across)]
    colours = np.ones((*names.shape, 3))
    entries = []
    for pattern, hue in HUES.items():
        meaning = traces.course(pattern) or "Impossible covariance"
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
