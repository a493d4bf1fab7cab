"""How well flags match the truth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Bools
from mixbias.errors import InputError


@dataclass(frozen=True)
class Metrics:
    """How well flags match the truth. A share of no rows is NaN.

    Attributes
    ----------
    sensitivity : float
        The share of random rows that are flagged.
    specificity : float
        The share of honest rows that are not.
    accuracy : float
        The share of all rows that are classified rightly.
    """

    sensitivity: float
    specificity: float
    accuracy: float


def metrics(random: ArrayLike, flagged: ArrayLike) -> Metrics:
    """Score flags against which rows are truly random.

    Parameters
    ----------
    random, flagged : (rows,)
        True or 1 for each row that is random, and for each that is flagged.

    Returns
    -------
    Metrics
        With r the share of random rows, accuracy = r sensitivity + (1 - r) specificity.

    Examples
    --------
    >>> metrics(random=[1, 1, 0, 0], flagged=[1, 0, 0, 0])
    Metrics(sensitivity=0.5, specificity=1.0, accuracy=0.75)
    """
    truth, flags = _labels("random", random), _labels("flagged", flagged)
    if truth.shape != flags.shape:
        raise InputError(f"`random` has {len(truth)} rows and `flagged` has {len(flags)}.")
    return Metrics(_share(flags[truth]), _share(~flags[~truth]), _share(flags == truth))


def _labels(name: str, values: ArrayLike) -> Bools:
    labels = np.asarray(values)
    if labels.ndim != 1 or not ((labels == 0) | (labels == 1)).all():
        raise InputError(f"`{name}` must hold one True or False (or 1 or 0) for each row.")
    return labels.astype(bool)


def _share(hits: Bools) -> float:
    return int(np.count_nonzero(hits)) / hits.size if hits.size else np.nan
