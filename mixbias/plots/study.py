"""Ilagan and Falk's Figures 2 to 5, from a study's summary."""

from collections.abc import Mapping

from matplotlib.figure import Figure
from matplotlib.patches import Patch
from pandas import DataFrame

from mixbias.plots import style

MEASURES = ("sensitivity", "specificity", "accuracy")
COMPARED = ("pwp", "mcp", "fiaf", "sias")


def decision_regions(fiaf_threshold: float, sias_threshold: float) -> Figure:
    """Where two p-values flag a row under FIAF and under SIAS."""
    figure = Figure(figsize=(8, 4.7), layout="constrained")
    panels = (
        ("Flag if all flag", fiaf_threshold, (fiaf_threshold, 1), style.HONEST, style.RANDOM),
        ("Spare if all spare", sias_threshold, (0, sias_threshold), style.RANDOM, style.HONEST),
    )
    for ax, (name, threshold, square, outside, inside) in zip(
        figure.subplots(1, 2), panels, strict=True
    ):
        style.axes(ax, title=f"{name}: threshold {threshold:.3f}")
        ax.set(xlabel="p-value of the first point-scale", ylabel="p-value of the second")
        ax.set(xlim=(0, 1), ylim=(0, 1), aspect=1, facecolor=outside)
        ax.fill_between(square, *square, color=inside, linewidth=0)
        ax.grid(False)
    keys = [Patch(color=style.RANDOM, label="flagged"), Patch(color=style.HONEST, label="spared")]
    figure.legend(handles=keys, loc="outside lower center", ncols=2, frameon=False)
    return figure


def performance(lines: Mapping[str, DataFrame], title: str) -> Figure:
    """The three measures against contamination, a row of panels for each sample size."""
    sizes = sorted(set(next(iter(lines.values()))["rows"]))
    figure = Figure(figsize=(10, 1 + 2.3 * len(sizes)), layout="constrained")
    grid = figure.subplots(len(sizes), 3, sharex=True, sharey="col", squeeze=False)
    for size, panels in zip(sizes, grid, strict=True):
        for measure, ax in zip(MEASURES, panels, strict=True):
            style.axes(ax, title=f"{measure.capitalize()}, {size} rows")
            for (label, cells), marker in zip(lines.items(), style.MARKERS, strict=False):
                shown = cells[cells["rows"] == size]
                ax.plot(shown["share"], shown[measure], marker=marker, markersize=5, label=label)
            style.share_axis(ax)
            ax.yaxis.set_major_formatter(style.percent)
        panels[0].axhline(0.95, color=style.MUTED, linestyle="--", linewidth=1)
    figure.suptitle(title, fontweight="bold")
    grid[-1, 1].set_xlabel("Share of random responders")
    figure.legend(
        *grid[0, 0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=len(lines),
        frameon=False,
    )
    return figure


def study_figures(summary: DataFrame) -> dict[str, Figure]:
    """Figures 3 to 5, for uniform responders as in the paper, and the posterior beside PWP."""
    uniform = summary[summary["responders"] == "uniform"]

    def cells(method: str, items: str) -> DataFrame:
        return uniform[(uniform["method"] == method) & (uniform["items"] == items)]

    item_sets = ("all", "even")
    base = {f"{items} items": cells("l1p1", items) for items in item_sets}
    figures = {"figure-3": performance(base, "Base L1P1, uniform responders")}
    for number, items in enumerate(item_sets, start=4):
        lines = {method.upper(): cells(method, items) for method in COMPARED}
        title = f"{items.capitalize()} items, uniform responders"
        figures[f"figure-{number}"] = performance(lines, title)
    if "posterior" in set(summary["method"]):
        lines = {
            f"{label}, {items} items": cells(label.lower(), items)
            for label in ("Posterior", "PWP")
            for items in item_sets
        }
        figures["posterior"] = performance(lines, "The posterior beside PWP, uniform responders")
    return figures
