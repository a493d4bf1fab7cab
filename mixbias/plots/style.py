"""The look that every figure shares. It is set on each axes, never in the user's rcParams."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
CYCLE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#222222", "#F0E442")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")

INFLATING = "#D55E00"
DEFLATING = "#56B4E9"
HONEST = "#0072B2"
RANDOM = "#E69F00"
SIMULATED = "#009E73"
POLYNOMIAL = "#CC79A7"
INK = "#222222"
MUTED = "#6B6B6B"
GRID = "#E8E8E8"

SIZE = (6.4, 4.0)


def axes(
    ax: Axes | None = None,
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    title: str | None = None,
    size: tuple[float, float] = SIZE,
) -> Axes:
    """Give axes the look of the library's figures, for a plot of your own.

    Parameters
    ----------
    ax : Axes, optional
        By default, those of a new pyplot figure.
    xlabel, ylabel, title : str, optional
        Plain text, in which a dollar sign is not mathematics.
    size : (float, float)
        A new figure's width and height, in inches.

    Returns
    -------
    Axes
    """
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=size, layout="constrained").add_subplot()
    if not ax.has_data():
        ax.set_prop_cycle(color=CYCLE)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(color=MUTED, labelcolor=INK, labelsize="small")
    ax.grid(color=GRID, linewidth=0.8)
    ax.set_axisbelow(True)
    # Labels may hold users' names, in which a dollar sign is not mathematics.
    if xlabel is not None:
        ax.set_xlabel(xlabel, parse_math=False)
    if ylabel is not None:
        ax.set_ylabel(ylabel, parse_math=False)
    if title is not None:
        ax.set_title(title, loc="left", fontsize="medium", fontweight="bold", parse_math=False)
    return ax


def legend(ax: Axes, *, loc: Literal["best", "lower left"] = "best") -> None:
    """Add the legend of whatever is labelled, by default in the emptiest place."""
    if ax.get_legend_handles_labels()[0]:
        shown = ax.legend(loc=loc, fontsize="small", framealpha=0.85, edgecolor="none")
        for text in shown.get_texts():
            text.set_parse_math(False)


def legend_above(ax: Axes) -> None:
    """Add the legend in a row above the axes, for marks that leave no corner free."""
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, fontsize="small", frameon=False)


def percent(share: float, _: object = None) -> str:
    """A share as a tick's label, with no needless zeros.

    >>> percent(0.05), percent(0.975)
    ('5%', '97.5%')
    """
    return f"{round(100 * share, 6):zg}%"


def share_axis(ax: Axes) -> None:
    """Read the horizontal axis, which holds shares from 0 to 1, as percentages."""
    ax.xaxis.set_major_formatter(percent)
