"""Figures of several axes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from math import ceil
from typing import TYPE_CHECKING

from mixbias.bias import BiasCurve, Simulation
from mixbias.errors import InputError, checked_count
from mixbias.plots import style
from mixbias.plots.checks import check_kind
from mixbias.plots.curves import bias_curve, sign_polynomial
from mixbias.plots.labels import heading
from mixbias.plots.mixtures import item_profile, mixture
from mixbias.plots.traces import polynomial_source

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def gallery(
    cases: Mapping[str, object],
    draw: Callable[..., object] = bias_curve,
    *,
    columns: int | None = None,
    figure: Figure | None = None,
) -> dict[str, Axes]:
    """Draw a panel for each of several cases, in a grid with one legend.

    Parameters
    ----------
    cases : dict
        What to draw, by the panel's title.
    draw : function
        Called as `draw(case, ax=ax)` for each. By default `bias_curve`.
    columns : int, optional
        By default at most four, in a grid that is about square.
    figure : Figure, optional
        Where to draw. It is resized. By default, a new pyplot figure.

    Returns
    -------
    dict of Axes
        By title.
    """
    check_kind(cases, Mapping, "a dictionary of cases by their titles")
    if not cases:
        raise InputError("A gallery needs at least one case.")
    if columns is None:
        columns = min(4, ceil(len(cases) ** 0.5)) if len(cases) > 3 else len(cases)
    columns = checked_count(columns, "columns")
    rows = ceil(len(cases) / columns)
    figure = _sized(figure, max(3 * columns, 6), 2.2 * rows + 0.8)
    panels: dict[str, Axes] = {}
    entries: dict[str, Artist] = {}
    for place, (title, case) in enumerate(cases.items(), start=1):
        panels[title] = ax = figure.add_subplot(rows, columns, place)
        draw(case, ax=ax)
        style.axes(ax, title=title)
        if legend := ax.get_legend():
            shown = zip(legend.get_texts(), legend.legend_handles, strict=True)
            entries |= {text.get_text(): handle for text, handle in shown if handle}
            legend.remove()
    _share_labels(figure, list(panels.values()))
    if entries:
        figure.legend(
            list(entries.values()),
            list(entries),
            loc="outside upper center",
            ncols=max(columns + 1, 3),
            fontsize="small",
            frameon=False,
        )
    return panels


def overview(
    curve: BiasCurve | Simulation,
    *,
    unrounded: BiasCurve | None = None,
    up_to: float = 1,
    figure: Figure | None = None,
) -> dict[str, Axes]:
    """Draw the explorer's figure: the bias, its sign polynomial, and the two populations.

    Parameters
    ----------
    curve, unrounded, up_to
        As for `bias_curve`.
    figure : Figure, optional
        Where to draw. It is resized. By default, a new pyplot figure.

    Returns
    -------
    dict of Axes
        "bias", "profile", "pair" and, if either curve has one, "polynomial".
    """
    check_kind(curve, BiasCurve | Simulation, "a bias curve or a simulation")
    exact = curve.curve if isinstance(curve, Simulation) else curve
    source = polynomial_source(exact, unrounded)
    corner = "bias" if source is None else "polynomial"
    mosaic = _sized(figure, 10, 6.8).subplot_mosaic(
        [["bias", corner], ["profile", "pair"]], width_ratios=(3, 2), height_ratios=(6, 5)
    )
    bias_curve(curve, unrounded=unrounded, up_to=up_to, ax=mosaic["bias"])
    style.axes(mosaic["bias"], title=heading(exact))
    if source is not None:
        sign_polynomial(source, ax=mosaic["polynomial"])
        if source is unrounded:
            mosaic["polynomial"].set_ylabel("Sign polynomial before rounding")
    item_profile(exact.valid, exact.contaminant, ax=mosaic["profile"])
    if exact.valid.items > 1:
        mixture(exact.valid, exact.contaminant, items=(0, 1), ax=mosaic["pair"])
    else:
        mosaic["pair"].set_axis_off()
    return mosaic


def _sized(figure: Figure | None, width: float, height: float) -> Figure:
    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure()
    figure.set_size_inches(width, height)
    figure.set_layout_engine("constrained")
    return figure


def _share_labels(figure: Figure, panels: list[Axes]) -> None:
    """Move to the figure's edge any axis label that every panel has."""
    for axes, label_figure in (
        ([ax.xaxis for ax in panels], figure.supxlabel),
        ([ax.yaxis for ax in panels], figure.supylabel),
    ):
        labels = {axis.get_label_text() for axis in axes}
        if len(labels) == 1:
            label_figure(labels.pop(), fontsize="medium", parse_math=False)
            for axis in axes:
                axis.set_label_text("")
