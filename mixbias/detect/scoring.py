"""How well flags match the truth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Bools
from mixbias.errors import InputError


@dataclass(frozen=True)
class Metrics:
    """The shares of random rows flagged, honest rows spared, and all rows called rightly.

    A share of no rows is NaN.
    """

    sensitivity: float
    specificity: float
    accuracy: float


def metrics(random: ArrayLike, flagged: ArrayLike) -> Metrics:
    """Score flags against which rows are truly random.

    >>> metrics(random=[1, 1, 0, 0], flagged=[1, 0, 0, 0])
    Metrics(sensitivity=0.5, specificity=1.0, accuracy=0.75)
    """
    truth, flags = _labels("random", random), _labels("flagged", flagged)
    if truth.shape != flags.shape:
        raise InputError(f"`random` has {len(truth)} rows and `flagged` has {len(flags)}.")
    return Metrics(_share(flags[truth]), _share(~flags[~truth]), _share(flags == truth))


def _labels(name: str, values: ArrayLike) -> Bools:
    labels = np.asarray(values)
    if labels.ndim != 1 or not np.isin(labels, (0, 1)).all():
        raise InputError(f"`{name}` must hold one True or False (or 1 or 0) for each row.")
    return labels.astype(bool)


def _share(hits: Bools) -> float:
    return float(hits.mean()) if hits.size else np.nan
