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

# More than these would make a PDF or SVG file slow to open.
MOST_VECTOR_DOTS = 5000


def mixture(
    valid: Population,
    contaminant: Population,
    *,
    items: tuple[int, int] | None = None,
    share: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw two populations: two items against each other, or every item's mean and spread.

    Two items, or the two positions in `items`, give circles whose areas are the chances of each
    pair of answers, or the ellipses that hold 50% and 95% of a normal population. `share` adds
    the moments of the pooled sample in which the contaminant has that share.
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
            ax.plot(range(1, pooled.items + 1), pooled.mean, "--", color=style.INK, label=label)
    else:
        first, second = items or (0, 1)
        ax = style.axes(ax, xlabel=f"Item {first + 1}", ylabel=f"Item {second + 1}")
        *pairs, both = (each.pair(first, second) for each in (valid, contaminant, pooled))
        outlines = [] if share is None else shapes.ellipses(both.mean, both.cov)[-1:]
        _draw_pairs(ax, pairs, outlines)
        for outline in outlines:
            ax.plot(*outline.T, "--", color=style.INK, linewidth=1.2, label=label)
    _legend_above(ax)
    return ax


def item_profile(valid: Population, contaminant: Population, *, ax: Axes | None = None) -> Axes:
    """Draw each item's mean, with a bar of one standard deviation either way."""
    ax = style.axes(ax, xlabel="Item", ylabel="Mean answer ± 1 SD")
    for role, population in enumerate((valid, contaminant)):
        name, colour = shapes.ROLES[role]
        places, mean, sd = shapes.profile(population, role)
        ax.vlines(places, mean - sd, mean + sd, color=colour, alpha=0.5, linewidth=2)
        marker = style.MARKERS[role]
        ax.plot(places, mean, marker=marker, markersize=4, color=colour, linewidth=1, label=name)
    ax.set_xlim(0.4, valid.items + 0.6)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _legend_above(ax)
    return ax


def _draw_pairs(ax: Axes, pairs: list[Population], outlines: list[Floats]) -> None:
    found = [shapes.pair_shape(pair) for pair in pairs]
    side = 72 * min(ax.bbox.size) / ax.figure.dpi
    sizes = shapes.diameters(found, side=side, outlines=outlines)
    for role, (shape, size) in enumerate(zip(found, sizes, strict=True)):
        name, colour = shapes.ROLES[role]
        face = to_rgba(colour, shapes.FILLS[role])
        x, y = shape.points.T
        dots = ax.scatter(x, y, s=size**2, color=face, ec=colour, lw=(size / 4).clip(0, 1.5))
        dots.set_rasterized(len(x) > MOST_VECTOR_DOTS)
        for outline in shape.ellipses:
            ax.fill(*outline.T, facecolor=to_rgba(colour, 0.18), edgecolor=colour)
        ax.add_line(Line2D([], [], ls="", marker="o", mec=colour, mfc=face, label=name))
    ax.margins(0.14)
    if not any(shape.ellipses or (shape.points % 1).any() for shape in found):
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def _legend_above(ax: Axes) -> None:
    """The marks fill these axes, which leaves no corner for a legend."""
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, fontsize="small", frameon=False)
