"""The two populations that a sample mixes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from mixbias.arrays import Floats
from mixbias.errors import check_share
from mixbias.plots import shapes, style
from mixbias.populations import Mixture, Population
from mixbias.populations.population import check_population

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Lines that join more items' means than this would hide the means.
MOST_JOINED = 50


def mixture(
    valid: Population,
    contaminant: Population,
    *,
    items: tuple[int, int] | None = None,
    share: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw two populations: two items against each other, or every item's mean and spread.

    Two items give circles whose areas are the probabilities of each pair of answers, or the
    ellipses that hold 50% and 95% of a normal population. A density, or more than 1,000 distinct
    pairs, is gathered into the cells of a grid.

    Parameters
    ----------
    valid, contaminant : Population
        On the same items.
    items : (int, int), optional
        The positions of two items, counting from 0. By default every item is drawn.
    share : float, optional
        Adds the mixture with this share of the contaminant: its item means, or the 95% ellipse of
        a normal population with its moments.
    ax : Axes, optional
        Where to draw. By default, in a new pyplot figure.

    Returns
    -------
    Axes
    """
    check_population(valid, "valid")
    check_population(contaminant, "contaminant")
    if share is not None:
        check_share(share, "share")
    pooled = Mixture([valid, contaminant], [1, 1] if share is None else [1 - share, share])
    label = f"Pooled, {100 * (share or 0):g}% contaminant"
    if items is None and valid.items != 2:
        ax = item_profile(valid, contaminant, ax=ax)
        if share is not None:
            line = "--" if pooled.items <= MOST_JOINED else "_"
            ax.plot(range(1, pooled.items + 1), pooled.mean, line, color=style.INK, label=label)
    else:
        first, second = items or (0, 1)
        ax = style.axes(ax, xlabel=f"Item {first + 1}", ylabel=f"Item {second + 1}")
        *pairs, both = (each.pair(first, second) for each in (valid, contaminant, pooled))
        outlines = [] if share is None else shapes.ellipses(both.mean, both.cov)[-1:]
        _draw_pairs(ax, pairs, outlines)
        for outline in outlines:
            ax.plot(*outline.T, "--", color=style.INK, linewidth=1.2, label=label)
    style.legend_above(ax)
    return ax


def item_profile(valid: Population, contaminant: Population, *, ax: Axes | None = None) -> Axes:
    """Draw each item's mean, with a bar of one standard deviation either way."""
    ax = style.axes(ax, xlabel="Item", ylabel="Mean answer ± 1 SD")
    for role, population in enumerate((valid, contaminant)):
        name, colour = shapes.ROLES[role]
        places, mean, sd = shapes.profile(population, role)
        ax.vlines(places, mean - sd, mean + sd, color=colour, alpha=0.5, linewidth=2)
        line = style.MARKERS[role] + ("-" if valid.items <= MOST_JOINED else "")
        ax.plot(places, mean, line, markersize=4, color=colour, linewidth=1, label=name)
    ax.set_xlim(0.4, valid.items + 0.6)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    style.legend_above(ax)
    return ax


def _draw_pairs(ax: Axes, pairs: list[Population], outlines: list[Floats]) -> None:
    found = [shapes.pair_shape(pair) for pair in pairs]
    side = 72 * min(ax.bbox.size) / ax.figure.dpi
    sizes = shapes.diameters(found, side=side, outlines=outlines)
    for role, (shape, size) in enumerate(zip(found, sizes, strict=True)):
        name, colour = shapes.ROLES[role]
        face = to_rgba(colour, shapes.FILLS[role])
        x, y = shape.points.T
        ax.scatter(x, y, s=size**2, color=face, ec=colour, lw=(size / 4).clip(0, 1.5))
        for outline in shape.ellipses:
            ax.fill(*outline.T, facecolor=to_rgba(colour, 0.18), edgecolor=colour)
        ax.add_line(Line2D([], [], ls="", marker="o", mec=colour, mfc=face, label=name))
    ax.margins(0.14)
    if not any(shape.ellipses or (shape.points % 1).any() for shape in found):
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
