"""One respondent among the rearrangements of their own answers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mixbias.detect import PermutationCloud
from mixbias.errors import InputError
from mixbias.plots import style
from mixbias.plots.checks import check_kind

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FEATURE_LABELS = {
    "mahalanobis": "Mahalanobis distance from the others",
    "correlation": "Correlation with the others' means",
    "cosine": "Cosine with the others' means",
}


def permutation_cloud(cloud: PermutationCloud, *, ax: Axes | None = None) -> Axes:
    """Draw a respondent's two features, those of their shuffled answers, and the ideal point.

    An honest respondent tends to stand outside the cloud, towards the ideal. A random one is just
    another point in it. The p-value is the share of all points, the respondent's own included, that
    are at least as near the ideal.

    Parameters
    ----------
    cloud : PermutationCloud
        From `mixbias.detect.permutation_cloud`, with two features.
    ax : Axes, optional
        Where to draw. By default, in a new pyplot figure.

    Returns
    -------
    Axes

    References
    ----------
    Ilagan, M. J., & Falk, C. F. Unsupervised detection of random responding for Likert-type
    inventories with varying numbers of response categories.
    """
    check_kind(cloud, PermutationCloud, "the result of `detect.permutation_cloud`")
    if len(cloud.names) != 2:
        raise InputError(f"A cloud is drawn from two features, not {len(cloud.names)}.")
    xlabel, ylabel = (FEATURE_LABELS.get(name, name) for name in cloud.names)
    ax = style.axes(ax, xlabel=xlabel, ylabel=ylabel, title=f"p = {cloud.pvalue:.3g}")
    # The p-value has settled the ties, so it says how many of the nearest shuffles count.
    shuffles = np.delete(cloud.features, cloud.own, axis=0)
    order = np.argsort(np.delete(cloud.distances, cloud.own))
    nearer, further = np.split(shuffles[order], [round(cloud.pvalue * len(cloud.distances)) - 1])
    own = cloud.features[cloud.own]
    ax.plot(*np.transpose([own, cloud.ideal]), ":", color=style.MUTED, linewidth=1)
    for points, marker, size, colour, label in (
        (further, "o", 3, "#BBBBBB", "Shuffled, further away"),
        (nearer, "^", 4, style.HONEST, "Shuffled, as near the ideal"),
        (own, "D", 8, style.INFLATING, "As answered"),
        (cloud.ideal, "*", 12, style.INK, "Ideal"),
    ):
        ax.plot(*np.transpose(points), marker, markersize=size, color=colour, label=label)
    style.legend(ax, loc="lower left")
    return ax
